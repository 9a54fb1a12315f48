//! Finding the OpenCL library, and the table that the whole process shares.

use std::error::Error;
use std::ffi::{OsStr, OsString, c_void};
use std::sync::OnceLock;
use std::{env, fmt, mem, ptr};

use libloading::Library;

use crate::Api;

const OVERRIDE: &str = "CL_SYS_LIBRARY";

const NAMES: &[&str] = if cfg!(windows) {
    &["OpenCL.dll"]
} else if cfg!(target_vendor = "apple") {
    &["/System/Library/Frameworks/OpenCL.framework/OpenCL", "libOpenCL.dylib"]
} else if cfg!(all(target_os = "android", target_pointer_width = "64")) {
    &["libOpenCL.so", "/vendor/lib64/libOpenCL.so", "/vendor/lib64/egl/libGLES_mali.so"]
} else if cfg!(target_os = "android") {
    &["libOpenCL.so", "/vendor/lib/libOpenCL.so", "/vendor/lib/egl/libGLES_mali.so"]
} else {
    // The unversioned name comes only with development packages.
    &["libOpenCL.so.1", "libOpenCL.so"]
};

static SHARED: OnceLock<Result<Api, LoadError>> = OnceLock::new();

/// The table that the whole process shares, loaded at first use.
///
/// # Errors
/// No OpenCL library could be opened. The outcome is kept, so later calls do not search again.
#[inline]
pub fn api() -> Result<&'static Api, &'static LoadError> {
    // SAFETY: the system's OpenCL library and the one that `CL_SYS_LIBRARY` names are trusted.
    SHARED.get_or_init(|| unsafe { Api::load() }).as_ref()
}

/// Makes `api` the table that [`api()`] returns. Returns false, and changes nothing, if a table was
/// already loaded or installed.
///
/// # Safety
/// Every entry of `api` behaves as the OpenCL specification says, on any thread, until the process
/// ends.
pub unsafe fn install(api: Api) -> bool {
    SHARED.set(Ok(api)).is_ok()
}

impl Api {
    /// Opens the library that `CL_SYS_LIBRARY` names, or else the system's, and resolves its entry
    /// points. The library is never unloaded, because drivers leave threads running.
    ///
    /// # Errors
    /// No name could be opened as a library that exports `clGetPlatformIDs`.
    ///
    /// # Safety
    /// Opening a library runs its code. It must be a sound implementation of OpenCL.
    pub unsafe fn load() -> Result<Self, LoadError> {
        let chosen = env::var_os(OVERRIDE).filter(|name| !name.is_empty());
        let mut error = LoadError { overridden: chosen.is_some(), attempts: Vec::new() };
        let names = chosen.map_or_else(|| NAMES.iter().map(OsString::from).collect(), |n| vec![n]);
        for name in names {
            // SAFETY: the caller trusts these libraries.
            match unsafe { open(&name) } {
                Ok(api) => return Ok(api),
                Err(reason) => error.attempts.push((name, reason)),
            }
        }
        Err(error)
    }
}

/// # Safety
/// As [`Api::load`], for the library `name`.
unsafe fn open(name: &OsStr) -> Result<Api, String> {
    // On Unix this is RTLD_LOCAL, without which Oclgrind's own symbols resolve to the loader's.
    // SAFETY: the caller trusts the library's initialisers.
    let library = unsafe { Library::new(name) }.map_err(|error| match error.source() {
        Some(cause) => format!("{error}: {cause}"),
        None => error.to_string(),
    })?;
    // SAFETY: a symbol with an OpenCL name has that signature, and the library is leaked below.
    let api = unsafe {
        Api::resolve(|name| {
            library.get::<*mut c_void>(name.to_bytes_with_nul()).map_or(ptr::null_mut(), |s| *s)
        })
    };
    if api.clGetPlatformIDs.is_none() {
        return Err("it does not export clGetPlatformIDs".into());
    }
    mem::forget(library);
    Ok(api)
}

/// No OpenCL library could be opened. Its message lists each name tried and why it failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadError {
    overridden: bool,
    attempts: Vec<(OsString, String)>,
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.overridden {
            write!(f, "cannot load the OpenCL library that {OVERRIDE} names; tried:")?;
        } else {
            write!(f, "cannot load an OpenCL library ({OVERRIDE} can name one); tried:")?;
        }
        self.attempts.iter().try_for_each(|(name, why)| write!(f, "\n  {}: {why}", name.display()))
    }
}

impl Error for LoadError {}
