//! Rust closures as C callbacks. Nothing unwinds into the driver.

use crate::Result;
use crate::quirks::turns::call_back;
use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Receives the messages that a driver reports about a context, on any thread. It must not block,
/// nor use a program that is being built.
pub type ErrorCallback = Box<dyn Fn(&str) + Send + Sync>;

/// For code that must not unwind. The panic hook has already reported the panic.
pub(crate) fn contain_panic(callback: impl FnOnce()) {
    if let Err(payload) = catch_unwind(AssertUnwindSafe(callback)) {
        // Dropping the payload could panic again.
        std::mem::forget(payload);
    }
}

/// Hands `callback` to the driver as user data, and takes it back if `register` fails.
pub(crate) fn give<F>(callback: F, register: impl FnOnce(*mut c_void) -> Result<()>) -> Result<()> {
    let data = Box::into_raw(Box::new(callback));
    register(data.cast()).inspect_err(|_| {
        // SAFETY: the driver refused the callback, so the box is still ours alone.
        drop(unsafe { Box::from_raw(data) });
    })
}

/// # Safety
/// `data` comes from [`give`] with an `F`, and is used once.
pub(crate) unsafe fn take<F>(data: *mut c_void) -> F {
    // SAFETY: by the caller's promise.
    *unsafe { Box::from_raw(data.cast::<F>()) }
}

/// # Safety
/// As for [`take`].
pub(crate) unsafe extern "system" fn on_destroyed<H, F>(_: H, data: *mut c_void)
where
    F: FnOnce() + Send + 'static,
{
    // SAFETY: by the caller's promise.
    call_back(unsafe { take::<F>(data) });
}

/// # Safety
/// `data` is null or points to a live [`ErrorCallback`], and `message` is null or a C string.
pub(crate) unsafe extern "system" fn on_context_error(
    message: *const c_char,
    _: *const c_void,
    _: usize,
    data: *mut c_void,
) {
    // Oclgrind passes null for the user data.
    if !message.is_null() && !data.is_null() {
        // SAFETY: by the caller's promise.
        let (message, callback) =
            unsafe { (CStr::from_ptr(message), &*data.cast::<ErrorCallback>()) };
        contain_panic(|| callback(&message.to_string_lossy()));
    }
}
