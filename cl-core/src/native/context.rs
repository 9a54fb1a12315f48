use super::lists::{List, count, pointer, raw_devices, terminated};
use crate::callback::{give, on_context_error, on_destroyed};
use crate::handle::Origin;
use crate::{Context, Device, DeviceType, ErrorCallback, Platform, Result, info};
use cl_sys::{CL_CONTEXT_PLATFORM, cl_context};
use std::ffi::{c_char, c_void};

type Notify = Option<unsafe extern "system" fn(*const c_char, *const c_void, usize, *mut c_void)>;

/// The error callback of a context, which the driver may call until the context is destroyed.
struct Lent(*mut ErrorCallback);

// SAFETY: an `ErrorCallback` is `Send`.
unsafe impl Send for Lent {}

impl Lent {
    /// # Safety
    /// The driver will not call it again.
    unsafe fn free(self) {
        // SAFETY: the pointer came from `Box::into_raw`, and nobody else uses it now.
        drop(unsafe { Box::from_raw(self.0) });
    }
}

fn with_callback(
    on_error: Option<ErrorCallback>,
    create: impl FnOnce(Notify, *mut c_void) -> Result<Context>,
) -> Result<Context> {
    let Some(callback) = on_error else { return create(None, std::ptr::null_mut()) };
    let lent = Lent(Box::into_raw(Box::new(callback)));
    let created = create(Some(on_context_error), lent.0.cast());
    match &created {
        // Before OpenCL 3.0 nothing tells when a context is gone, so the callback stays allocated.
        // SAFETY: a destroyed context reports no errors.
        Ok(context) => _ = context.on_destroyed(move || unsafe { lent.free() }),
        // SAFETY: there is no context to call it.
        Err(_) => unsafe { lent.free() },
    }
    created
}

impl Context {
    /// A context over devices of one platform.
    #[doc(alias = "clCreateContext")]
    pub fn new(devices: &[Device], on_error: Option<ErrorCallback>) -> Result<Self> {
        // SAFETY: there are no properties.
        unsafe { Self::with_properties(devices, &[], on_error) }
    }

    /// A context with further properties, such as those for OpenGL sharing. The platform is added.
    ///
    /// # Safety
    /// Each value is what its property asks for; handles among them outlive the context.
    pub unsafe fn with_properties(
        devices: &[Device],
        properties: &[(isize, isize)],
        on_error: Option<ErrorCallback>,
    ) -> Result<Self> {
        let mut pairs = List::from_slice(properties);
        if let Some(first) = devices.first() {
            let platform = first.info(info::device::PLATFORM)?;
            pairs.push((CL_CONTEXT_PLATFORM, platform.as_raw() as isize));
        }
        let (properties, origin) = (terminated(&pairs), Origin::lowest(devices));
        let raw = raw_devices(devices, origin)?;
        // SAFETY: the lists match their counts, and the new context comes with one reference.
        with_callback(on_error, |notify, data| unsafe {
            create!(
                origin,
                clCreateContext(pointer(&properties), count(&raw)?, pointer(&raw), notify, data)
            )
            .map(|raw| Self::own(raw, origin.within(raw), ()))
        })
    }

    /// A context over all of a platform's devices of the given kinds.
    #[doc(alias = "clCreateContextFromType")]
    pub fn from_type(
        platform: Platform,
        kinds: DeviceType,
        on_error: Option<ErrorCallback>,
    ) -> Result<Self> {
        let mut origin = platform.origin();
        origin.version = origin.version.min(Origin::lowest(&platform.devices(kinds)?).version);
        let properties = [CL_CONTEXT_PLATFORM, platform.as_raw() as isize, 0];
        // SAFETY: the list is terminated, and the new context comes with one reference.
        with_callback(on_error, |notify, data| unsafe {
            create!(
                origin,
                clCreateContextFromType(properties.as_ptr(), kinds.bits(), notify, data)
            )
            .map(|raw| Self::own(raw, origin.within(raw), ()))
        })
    }

    query! {
        /// Answers a query from [`info::context`].
        #[doc(alias = "clGetContextInfo")]
        info(): Self = clGetContextInfo()
    }

    /// Calls `callback`, on any thread, when the driver destroys the context. It must not block.
    #[doc(alias = "clSetContextDestructorCallback")]
    pub fn on_destroyed<F: FnOnce() + Send + 'static>(&self, callback: F) -> Result<()> {
        // SAFETY: the driver calls back once, with `data`.
        give(callback, |data| unsafe {
            call!(
                self.origin(),
                clSetContextDestructorCallback(
                    self.as_raw(),
                    Some(on_destroyed::<cl_context, F>),
                    data
                )
            )
        })
    }
}
