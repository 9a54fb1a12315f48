//! The error handler: every driver call goes through the macros here.

use crate::{Status, Version};

/// The result of a checked call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A call that failed, and why.
#[derive(Clone, Copy, thiserror::Error)]
#[error("{call}: {cause}")]
pub struct Error {
    call: &'static str,
    cause: Cause,
}

/// Why a call failed.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The driver returned this code.
    #[error("{0}")]
    Status(Status),
    /// The OpenCL library could not be loaded.
    #[error("{0}")]
    NoLibrary(&'static cl_sys::LoadError),
    /// The library lacks the entry point.
    #[error("the OpenCL library does not export this function")]
    Missing,
    /// The call is newer than the driver, and was not made.
    #[error("needs OpenCL {needs}, but the driver offers {has}")]
    TooNew {
        /// The first version with this call or query.
        needs: Version,
        /// The version of the driver.
        has: Version,
    },
    /// The input cannot be expressed in C or is not safe to pass on, and the call was not made.
    #[error("{0}")]
    BadInput(&'static str),
    /// The driver reported success with an answer that makes no sense.
    #[error("the driver answered with {0}")]
    BadAnswer(&'static str),
}

impl Error {
    #[cold]
    pub(crate) const fn new(call: &'static str, cause: Cause) -> Self {
        Self { call, cause }
    }

    /// For input that some driver would crash on, or wrongly accept.
    pub(crate) const fn bad_input<T>(call: &'static str, why: &'static str) -> Result<T> {
        Err(Self::new(call, Cause::BadInput(why)))
    }

    /// The C name of the call or query.
    pub fn call(&self) -> &'static str {
        self.call
    }

    /// Why it failed.
    pub fn cause(&self) -> Cause {
        self.cause
    }

    /// The driver's code, if the driver refused the call.
    pub fn status(&self) -> Option<Status> {
        match self.cause {
            Cause::Status(status) => Some(status),
            _ => None,
        }
    }
}

impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

/// An [`Error`] from a call that has more to say about its failure.
#[derive(Debug, thiserror::Error)]
#[error("{error}")]
#[non_exhaustive]
pub struct Failure<T> {
    /// What failed.
    pub error: Error,
    /// What else the driver handed back; each call says what.
    pub detail: T,
}

impl<T> From<Failure<T>> for Error {
    fn from(failure: Failure<T>) -> Self {
        failure.error
    }
}

impl Status {
    /// Turns the code of a call made by hand, such as an extension function, into a [`Result`].
    #[inline]
    pub fn check(self, call: &'static str) -> Result<()> {
        if self == Self::SUCCESS { Ok(()) } else { Err(Error::new(call, Cause::Status(self))) }
    }
}

#[inline]
pub(crate) fn require(call: &'static str, needs: Version, has: Version) -> Result<()> {
    if has < needs { Err(Error::new(call, Cause::TooNew { needs, has })) } else { Ok(()) }
}

/// Loaders forward a call without asking whether the driver has it, hence the version check.
#[inline]
pub(crate) fn entry_point<F>(
    call: &'static str,
    (major, minor): (u16, u16),
    has: Version,
    pick: impl FnOnce(&cl_sys::Api) -> Option<F>,
) -> Result<F> {
    require(call, Version::new(major, minor), has)?;
    let api = cl_sys::api().map_err(|error| Error::new(call, Cause::NoLibrary(error)))?;
    pick(api).ok_or_else(|| Error::new(call, Cause::Missing))
}

/// The function pointer of an entry point, if a driver of this version may be given the call.
macro_rules! entry {
    ($version:expr, $name:ident) => {
        $crate::error::entry_point(stringify!($name), cl_sys::since::$name, $version, |api| {
            api.$name
        })
    };
}

/// Calls an entry point that returns a status.
macro_rules! call {
    ($origin:expr, $name:ident($($argument:expr),* $(,)?)) => {
        match entry!($origin.version, $name) {
            Ok(function) => {
                let _turn = $crate::quirks::turns::take($origin);
                $crate::Status(function($($argument),*)).check(stringify!($name))
            }
            Err(error) => Err(error),
        }
    };
}

/// Calls an entry point that returns a pointer and takes `errcode_ret` last.
macro_rules! create {
    ($origin:expr, $name:ident($($argument:expr),* $(,)?)) => {
        match entry!($origin.version, $name) {
            Ok(function) => {
                let _turn = $crate::quirks::turns::take($origin);
                let mut status = cl_sys::CL_SUCCESS;
                let raw = function($($argument,)* &raw mut status);
                $crate::error::created(stringify!($name), status, raw)
            }
            Err(error) => Err(error),
        }
    };
}

pub(crate) fn created<T>(call: &'static str, status: i32, raw: *mut T) -> Result<*mut T> {
    Status(status).check(call)?;
    if raw.is_null() { Err(Error::new(call, Cause::BadAnswer("a null pointer"))) } else { Ok(raw) }
}
