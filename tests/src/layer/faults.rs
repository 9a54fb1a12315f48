//! Ready-made rules: failing calls, false answers and bad callbacks.

use std::ffi::c_void;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use cl_sys::*;

use super::Layer;

type EventCallback = unsafe extern "system" fn(cl_event, cl_int, *mut c_void);

impl Layer {
    /// From now on, every call that matches `pattern` fails with `status`.
    pub fn fail(&self, pattern: &'static str, status: cl_int) {
        self.on(pattern, move |call| call.reply(status));
    }

    /// Gives the platform NVIDIA's name, so that cl-hl uses its workarounds for that driver.
    pub fn pose_as_nvidia(&self) {
        self.answer("clGetPlatformInfo", cl_sys::CL_PLATFORM_NAME, b"NVIDIA CUDA\0");
        self.on("clGetPlatformInfo", |call| match call.key() {
            Some(CL_PLATFORM_VERSION) => {
                call.rewrite(|text| String::from_utf8_lossy(&text).replace("PoCL", "CUDA").into())
            }
            _ => call.forward(),
        });
    }

    /// Lets `skip` calls that match `pattern` pass, and fails the next one alone with `status`. The
    /// cell that is returned gets that call's name.
    pub fn fail_nth(
        &self,
        pattern: &'static str,
        skip: usize,
        status: cl_int,
    ) -> Arc<OnceLock<&'static str>> {
        let (seen, failed) = (AtomicUsize::new(0), Arc::new(OnceLock::new()));
        let name = Arc::clone(&failed);
        self.on(pattern, move |call| {
            if seen.fetch_add(1, Relaxed) != skip {
                return call.forward();
            }
            name.get_or_init(|| call.name());
            call.reply(status)
        });
        failed
    }

    /// From now on, the `clGet*Info` call `query` answers `bytes` for `key`. Text needs its NUL.
    pub fn answer(&self, query: &'static str, key: cl_uint, bytes: impl Into<Vec<u8>>) {
        let bytes = bytes.into();
        self.on(query, move |c| if c.key() == Some(key) { c.answer(&bytes) } else { c.forward() });
    }

    /// From now on, every event reports that its command failed with `status`, once it has ended.
    pub fn fail_commands(&self, status: cl_int) {
        self.on("clWaitForEvents", |call| {
            call.forward();
            call.reply(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        });
        self.on("clGetEventInfo", move |call| match call.key() {
            Some(CL_EVENT_COMMAND_EXECUTION_STATUS) => call.rewrite(|real| {
                if real == CL_COMPLETE.to_ne_bytes() { status.to_ne_bytes().into() } else { real }
            }),
            _ => call.forward(),
        });
    }

    /// From now on, event callbacks are accepted and never called.
    pub fn drop_callbacks(&self) {
        self.fail("clSetEventCallback", CL_SUCCESS);
    }

    /// From now on, event callbacks are told `status`, whatever became of the command.
    pub fn falsify_callbacks(&self, status: cl_int) {
        struct Lie(EventCallback, *mut c_void, cl_int);

        /// # Safety
        /// `data` is a leaked `Box<Lie>`, and this is its only call.
        unsafe extern "system" fn tell(event: cl_event, _: cl_int, data: *mut c_void) {
            // SAFETY: as the caller promises; the callback and its data were registered together.
            unsafe {
                let Lie(callback, data, status) = *Box::from_raw(data.cast());
                callback(event, status, data);
            }
        }

        self.on("clSetEventCallback", move |call| {
            // SAFETY: `pfn_notify` has this type, and `tell` gets the data that it asks for.
            unsafe {
                let theirs =
                    std::mem::transmute::<usize, Option<EventCallback>>(call.get("pfn_notify"));
                if let Some(theirs) = theirs {
                    let lie = Box::new(Lie(theirs, call.get("user_data"), status));
                    call.set("pfn_notify", tell as *const ());
                    call.set("user_data", Box::into_raw(lie));
                }
            }
            call.forward()
        });
    }
}
