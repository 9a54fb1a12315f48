#[macro_use]
mod macros;
mod diagnostic;

pub use diagnostic::{BuildLog, Diagnostic, Severity};

use cl_core::{Cause, Status};
use std::fmt;
use std::sync::Arc;

/// The result of everything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. The message says what was done, what was expected and given, and the way out.
/// `Debug` prints the same, so that returning it from `main` reads well.
///
/// ```
/// let ctx = cl_hl::Context::new()?;
/// let error = ctx.queue()?.zeros::<f32>(4)?.slice(2..9).unwrap_err();
/// assert_eq!(error.kind(), cl_hl::ErrorKind::Range);
/// assert_eq!(error.to_string(), "the range 2..9 lies outside the length 4");
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[derive(Clone)]
pub struct Error(Arc<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    status: Option<Status>,
    message: String,
    logs: Vec<BuildLog>,
    binary_statuses: Vec<Status>,
}

/// The kinds of [`Error`].
///
/// ```
/// let queue = cl_hl::Context::shared()?.queue()?;
/// let error = queue.zeros::<f32>(4)?.slice(2..9).unwrap_err();
/// assert_eq!(error.kind(), cl_hl::ErrorKind::Range);
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// There is no OpenCL library, no device, or none that matches.
    NoDevice,
    /// The device or driver lacks a feature.
    Unsupported,
    /// A program does not build; see [`Error::build_logs`].
    Build,
    /// A program has no kernel of that name.
    UnknownKernel,
    /// An argument does not fit its parameter, or memory is used against its access flags.
    Argument,
    /// The global size, local size or offset of a launch is not possible.
    Grid,
    /// A range lies outside its buffer, or two lengths differ.
    Range,
    /// An object belongs to another context.
    ForeignContext,
    /// The memory cannot be had, on the device or on the host.
    OutOfMemory,
    /// A saved program or binary is damaged, or is for another device.
    Binary,
    /// A kernel wrote past the end of a buffer.
    Overrun,
    /// A command or an awaited user event failed. No result of this context can be trusted now.
    ContextLost,
    /// The operating system refused something, such as reading a file.
    Io,
    /// The driver refused a call for another reason; see [`Error::status`].
    Driver,
    /// A kernel written in Rust has panicked, and what it wrote is incomplete; see
    /// [`Queue::clear_panic`](crate::Queue::clear_panic).
    KernelPanic,
    /// The shapes of arrays do not fit each other or an operation, or an array lacks an axis.
    Shape,
}

impl Error {
    #[cold]
    #[inline(never)]
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self(Arc::new(Details {
            kind,
            status: None,
            message: message.to_string(),
            logs: Vec::new(),
            binary_statuses: Vec::new(),
        }))
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The driver's code, if a driver's answer is behind this error.
    pub fn status(&self) -> Option<Status> {
        self.0.status
    }

    /// For a failed build, what each device's compiler said.
    pub fn build_logs(&self) -> &[BuildLog] {
        &self.0.logs
    }

    /// For binaries that the driver refused, the status of each, in the order they were given.
    pub fn binary_statuses(&self) -> &[Status] {
        &self.0.binary_statuses
    }

    fn edit(mut self, change: impl FnOnce(&mut Details)) -> Self {
        change(Arc::make_mut(&mut self.0));
        self
    }

    /// Puts what was being done in front of the message.
    #[cold]
    pub(crate) fn during(self, action: impl fmt::Display) -> Self {
        self.edit(|details| details.message = format!("{action}: {}", details.message))
    }

    /// Puts a way out after the message.
    pub(crate) fn with_help(self, help: impl fmt::Display) -> Self {
        self.edit(|details| details.message = format!("{}\nhelp: {help}", details.message))
    }

    pub(crate) fn with_kind(self, kind: ErrorKind) -> Self {
        self.edit(|details| details.kind = kind)
    }

    pub(crate) fn with_status(self, status: Option<Status>) -> Self {
        self.edit(|details| details.status = status)
    }

    pub(crate) fn with_logs(self, logs: Vec<BuildLog>) -> Self {
        self.edit(|details| details.logs = logs)
    }

    pub(crate) fn with_binary_statuses(self, statuses: Vec<Status>) -> Self {
        self.edit(|details| details.binary_statuses = statuses)
    }
}

/// For a failure that has no caller to go to.
pub(crate) fn log_failure<T>(result: Result<T>, action: &str) -> Option<T> {
    result.inspect_err(|error| contain_panic(|| log::error!("while {action}: {error}"))).ok()
}

/// Runs users' code where nothing may unwind. The panic hook has already reported a panic.
pub(crate) fn contain_panic(code: impl FnOnce()) {
    if let Err(payload) = std::panic::catch_unwind(std::panic::AssertUnwindSafe(code)) {
        // Dropping the payload could panic again.
        std::mem::forget(payload);
    }
}

impl From<cl_core::Error> for Error {
    #[cold]
    fn from(error: cl_core::Error) -> Self {
        let kind = match error.cause() {
            Cause::NoLibrary(_) | Cause::Status(Status::DEVICE_NOT_FOUND) => ErrorKind::NoDevice,
            Cause::Missing | Cause::TooNew { .. } => ErrorKind::Unsupported,
            Cause::BadInput(_) => ErrorKind::Argument,
            Cause::Status(Status::MEM_OBJECT_ALLOCATION_FAILURE | Status::OUT_OF_HOST_MEMORY) => {
                ErrorKind::OutOfMemory
            }
            _ => ErrorKind::Driver,
        };
        Self::new(kind, error).with_status(error.status())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, error)
    }
}

print_as!(Display for Error, |error, f| f.write_str(&error.0.message));
debug_as!(for Error, |error| "{error}");

impl std::error::Error for Error {}
