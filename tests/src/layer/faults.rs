//! Ready-made rules: failing calls, false answers and bad callbacks.

use std::ffi::c_void;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use cl_sys::*;

use super::{Call, Layer, Reply};
use crate::driver::real_api;

type EventCallback = unsafe extern "system" fn(cl_event, cl_int, *mut c_void);

impl Layer {
    /// From now on, every call that matches `pattern` fails with `status`.
    pub fn fail(&self, pattern: &'static str, status: cl_int) {
        self.on(pattern, move |call| call.reply(status));
    }

    /// Gives the platform NVIDIA's name, so that cl-hl uses its workarounds for that driver.
    pub fn pose_as_nvidia(&self) {
        super::skip_if_posing();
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
        self.on("clGetEventInfo", move |call| fail_if_ended(call, status));
    }

    /// The next launch is accepted, but does not run, and only its own event tells `status`. So
    /// commands fail on AMD.
    pub fn fail_next_launch_alone(&self, status: cl_int) {
        let failed = OnceLock::<usize>::new();
        self.on("*", move |call| {
            let is_failed = |event: cl_event| failed.get() == Some(&event.addr());
            match call.name() {
                "clEnqueueNDRangeKernel" if failed.get().is_none() => {
                    let reply = call.reply_as_marker();
                    // SAFETY: the marker has stored it. Our reference keeps its address its own.
                    let event = unsafe {
                        let event = call.get::<*const cl_event>("event").as_ref();
                        event.inspect(|&&it| _ = real_api().clRetainEvent.unwrap()(it))
                    };
                    failed.get_or_init(|| event.map_or(0, |it| it.addr()));
                    reply
                }
                "clWaitForEvents" if call.wait_list().into_iter().any(is_failed) => {
                    call.forward();
                    call.reply(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
                }
                "clGetEventInfo" if is_failed(call.get("event")) => fail_if_ended(call, status),
                _ => call.forward(),
            }
        });
    }

    /// From now on, build logs have the form of AMD's old compiler, which wraps long messages.
    pub fn log_as_old_amd(&self) {
        let reword = |line: &str| {
            let (severity, rest) = line.split_once(": ")?;
            let (place, message) = rest.split_once(": ")?;
            let mut place = place.split(':');
            let (file, number) = (place.next()?, place.next()?);
            let message = message.replacen(' ', "\n          ", 1);
            let quote = "          quoted(code);\n          ^";
            Some(format!("\"{file}\", line {number}: {severity}: {message}\n{quote}\n\n"))
        };
        self.on("clGetProgramBuildInfo", move |call| match call.key() {
            Some(CL_PROGRAM_BUILD_LOG) => call.rewrite(|log| {
                let log =
                    String::from_iter(String::from_utf8_lossy(&log).lines().filter_map(reword));
                (log + "\0").into()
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

fn fail_if_ended(query: &mut Call, status: cl_int) -> Reply {
    match query.key() {
        Some(CL_EVENT_COMMAND_EXECUTION_STATUS) => query.rewrite(|real| {
            if real == CL_COMPLETE.to_ne_bytes() { status.to_ne_bytes().into() } else { real }
        }),
        _ => query.forward(),
    }
}
