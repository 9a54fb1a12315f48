//! Owning handles: `Clone` retains, `Drop` releases and never panics.

use crate::callback::contain_panic;
use crate::quirks::programs::{Attachment, History};
use crate::quirks::stack::running_commands;
use crate::quirks::sub_buffers::Kin;
use crate::quirks::{Driver, Parent, keep_context, keep_queue, turns};
use crate::{Cause, Error, Result, Version, info};
use cl_sys::*;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// What a handle passes on to the objects that are made from it.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    /// The address of the platform's handle.
    platform: usize,
    /// The address of the context's handle, for a context and what belongs to one.
    pub context: usize,
    pub version: Version,
    pub driver: Driver,
}

impl Origin {
    /// For a handle whose origin is being asked for.
    pub const UNKNOWN: Self =
        Self { platform: 0, context: 0, version: Version::V1_2, driver: Driver::empty() };

    /// That of what is made in `context` for a device of this origin.
    pub fn within(self, context: cl_context) -> Self {
        Self { context: context.expose_provenance(), ..self }
    }

    /// # Safety
    /// There is a context, and it outlives the handle.
    pub unsafe fn context(self) -> Context {
        // SAFETY: by the caller's promise.
        unsafe { Context::lent(std::ptr::with_exposed_provenance_mut(self.context), self) }
    }

    /// That of the device with the lowest version.
    pub fn lowest(devices: &[Device]) -> Self {
        let origins = devices.iter().map(Device::origin);
        origins.min_by_key(|origin| origin.version).unwrap_or(Self::UNKNOWN)
    }
}

macro_rules! identity {
    ($name:ident, $raw:ty) => {
        // SAFETY: OpenCL objects may be used from any thread. The exception, a kernel's arguments,
        // is behind unsafe functions.
        unsafe impl Send for $name {}
        // SAFETY: as for `Send`.
        unsafe impl Sync for $name {}
        // No user code runs while a handle's ties are being changed.
        impl std::panic::UnwindSafe for $name {}
        impl std::panic::RefUnwindSafe for $name {}

        impl $name {
            /// The C handle, valid while `self` lives.
            #[inline]
            pub fn as_raw(&self) -> $raw {
                self.raw
            }

            /// The newest OpenCL version whose calls this object accepts: the lowest among its
            /// platform and devices.
            #[inline]
            pub fn version(&self) -> Version {
                self.origin.version
            }

            #[inline]
            pub(crate) fn origin(&self) -> Origin {
                self.origin
            }
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                self.raw == other.raw
            }
        }

        impl Eq for $name {}

        impl Hash for $name {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.raw.hash(state);
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({:p})", stringify!($name), self.raw)
            }
        }
    };
}

macro_rules! handles {
    ($($(#[$meta:meta])* $name:ident($raw:ty, $ties:ty): $retain:ident, $release:ident $(by $way:ident)?, $adopt:expr;)*) => {$(
        $(#[$meta])*
        pub struct $name {
            raw: $raw,
            origin: Origin,
            /// Clear if the reference is lent, or once a retain fails: leaking it keeps the clone valid.
            releases: AtomicBool,
            /// What workarounds keep for the object. It is dropped after the release.
            ties: $ties,
        }

        identity!($name, $raw);

        impl $name {
            /// # Safety
            /// The caller gives away one reference to a valid object of this origin.
            #[inline]
            pub(crate) unsafe fn own(raw: $raw, origin: Origin, ties: $ties) -> Self {
                let (major, minor) = since::$release;
                let releases = AtomicBool::new(origin.version >= Version::new(major, minor));
                Self { raw, origin, releases, ties }
            }

            /// A handle without a reference of its own.
            ///
            /// # Safety
            /// The object is valid, is of this origin, and outlives the handle.
            pub(crate) unsafe fn lent(raw: $raw, origin: Origin) -> Self {
                Self { raw, origin, releases: AtomicBool::new(false), ties: Default::default() }
            }

            #[allow(dead_code, reason = "most kinds never look at theirs")]
            pub(crate) fn ties(&self) -> &$ties {
                &self.ties
            }

            pub(crate) fn with_ties(mut self, ties: $ties) -> Self {
                self.ties = ties;
                self
            }

            /// Adopts a C handle by retaining it. The caller keeps its own reference.
            ///
            /// # Safety
            /// `raw` is a valid handle from the library that `cl-sys` loaded.
            pub unsafe fn from_raw(raw: $raw) -> Result<Self> {
                let adopt: fn(&Self) -> Result<(Origin, $ties)> = $adopt;
                // SAFETY: by the caller's promise.
                let lent = |origin| unsafe { Self::lent(raw, origin) };
                let (origin, ties) = adopt(&lent(Origin::UNKNOWN))?;
                lent(origin).with_ties(ties).try_clone()
            }

            /// Gives this handle's reference to the caller, who must release it.
            pub fn into_raw(mut self) -> $raw {
                let raw = self.raw;
                if !std::mem::take(self.releases.get_mut()) {
                    // It has none to give, so a clone's is taken.
                    *self.clone().releases.get_mut() = false;
                }
                raw
            }

            /// Like `clone`, but reports a driver that refuses to retain.
            pub fn try_clone(&self) -> Result<Self> {
                let (major, minor) = since::$retain;
                if self.version() >= Version::new(major, minor) {
                    // SAFETY: `self` keeps the object alive.
                    unsafe { call!(self.origin(), $retain(self.raw)) }?;
                }
                // SAFETY: the new handle owns the reference just taken.
                Ok(unsafe { Self::own(self.raw, self.origin, self.ties.clone()) })
            }
        }

        impl Clone for $name {
            fn clone(&self) -> Self {
                self.try_clone().unwrap_or_else(|error| {
                    log::warn!("{error}; {self:?} will never be released");
                    self.releases.store(false, Relaxed);
                    // The ties may own the reference.
                    let _leaked = std::mem::ManuallyDrop::new(self.ties.clone());
                    // SAFETY: the reference that `self` relies on is never released now.
                    unsafe { Self::lent(self.raw, self.origin) }.with_ties(self.ties.clone())
                })
            }
        }

        impl Drop for $name {
            fn drop(&mut self) {
                // SAFETY: this handle owns one reference and is not used again.
                let release = || unsafe { call!(self.origin, $release(self.raw)) };
                // SAFETY: the closure only makes a driver call.
                $(let release = || unsafe { $way(self.origin, release) };)?
                if self.releases.load(Relaxed) && let Err(error) = release() {
                    contain_panic(|| log::error!("while dropping {self:?}: {error}"));
                }
            }
        }
    )*};
}

/// One vendor's driver. Platforms live as long as the process.
#[derive(Clone, Copy)]
#[doc(alias = "cl_platform_id")]
pub struct Platform {
    raw: cl_platform_id,
    origin: Origin,
}

identity!(Platform, cl_platform_id);

impl Platform {
    /// Adopts a C handle. A platform that does not tell its version counts as the oldest.
    ///
    /// # Safety
    /// `raw` is a valid handle from the library that `cl-sys` loaded.
    pub unsafe fn from_raw(raw: cl_platform_id) -> Self {
        let text = |key| Self { raw, origin: Origin::UNKNOWN }.info(key).unwrap_or_default();
        let (name, version) = (text(info::platform::NAME), text(info::platform::VERSION));
        let (driver, version) = (Driver::of_platform(&name, &version), Version::reported(&version));
        Self { raw, origin: Origin { platform: raw.addr(), context: 0, version, driver } }
    }
}

handles! {
    /// A device or sub-device.
    #[doc(alias = "cl_device_id", alias = "clRetainDevice", alias = "clReleaseDevice")]
    Device(cl_device_id, ()): clRetainDevice, clReleaseDevice,
        |device| Ok((device.origin_on(device.info(info::device::PLATFORM)?), ()));

    /// A set of devices that share memory objects, programs and events.
    #[doc(alias = "cl_context", alias = "clRetainContext", alias = "clReleaseContext")]
    Context(cl_context, ()): clRetainContext, clReleaseContext,
        |context| Ok((Origin::lowest(&context.info(info::context::DEVICES)?).within(context.raw), ()));

    /// A command queue.
    #[doc(alias = "cl_command_queue", alias = "clRetainCommandQueue", alias = "clReleaseCommandQueue")]
    Queue(cl_command_queue, Parent): clRetainCommandQueue, clReleaseCommandQueue by running_commands,
        |queue| {
            let context = queue.info(info::queue::CONTEXT)?;
            let origin = queue.info(info::queue::DEVICE)?.origin.within(context.raw);
            // SAFETY: `queue` is valid for as long.
            Ok((origin, keep_queue(&unsafe { Queue::lent(queue.raw, origin) })?))
        };

    /// A buffer, sub-buffer, image or pipe.
    #[doc(alias = "cl_mem", alias = "clRetainMemObject", alias = "clReleaseMemObject")]
    Mem(cl_mem, Kin): clRetainMemObject, clReleaseMemObject,
        |mem| {
            let origin = mem.info(info::mem::CONTEXT)?.origin;
            Ok((origin, Kin::of_adopted(mem.raw, origin)))
        };

    /// How kernels read an image.
    #[doc(alias = "cl_sampler", alias = "clRetainSampler", alias = "clReleaseSampler")]
    Sampler(cl_sampler, Parent): clRetainSampler, clReleaseSampler,
        |sampler| Ok(sampler.info(info::sampler::CONTEXT)?.kept());

    /// Source or binaries, built or not.
    #[doc(alias = "cl_program", alias = "clRetainProgram", alias = "clReleaseProgram")]
    Program(cl_program, Arc<History>): clRetainProgram, clReleaseProgram,
        |program| Ok((program.info(info::program::CONTEXT)?.origin, History::of_adopted(program.raw)));

    /// A kernel function and its arguments. Clones share the arguments.
    #[doc(alias = "cl_kernel", alias = "clRetainKernel", alias = "clReleaseKernel")]
    Kernel(cl_kernel, Attachment): clRetainKernel, clReleaseKernel,
        |kernel| Ok((kernel.info(info::kernel::CONTEXT)?.origin, Attachment::of_adopted(kernel)?));

    /// The progress of one command, or a user event.
    #[doc(alias = "cl_event", alias = "clRetainEvent", alias = "clReleaseEvent")]
    Event(cl_event, Parent): clRetainEvent, clReleaseEvent,
        |event| {
            let (origin, context) = event.info(info::event::CONTEXT)?.kept();
            // SAFETY: `event` is valid for as long.
            turns::note_adopted(&unsafe { Event::lent(event.raw, origin) })?;
            let queue: cl_command_queue = match origin.driver.forgets_queues() {
                true => event.info(info::event::COMMAND_QUEUE)?.cast(),
                false => std::ptr::null_mut(),
            };
            // SAFETY: such a driver's event is valid only while its queue is. A user event has none.
            let queue = (!queue.is_null()).then(|| unsafe { Queue::lent(queue, origin) });
            Ok((origin, queue.as_ref().map_or(Ok(context), keep_queue)?))
        };
}

impl Context {
    /// The origin and ties of an event or sampler in this context.
    pub(crate) fn kept(&self) -> (Origin, Parent) {
        // SAFETY: `self` is that context.
        (self.origin, unsafe { keep_context(self.origin) })
    }
}

impl Device {
    pub(crate) fn origin_on(&self, platform: Platform) -> Origin {
        let own = Version::reported(&self.info(info::device::VERSION).unwrap_or_default());
        Origin { version: own.min(platform.version()), ..platform.origin }
    }
}

macro_rules! arguments {
    ($($name:ident($raw:ty))*) => {$(
        impl $name {
            /// The C handle for a call on an object of `origin`. A loader picks the driver by the
            /// first handle of a call, and that driver follows the others as if they were its own.
            #[inline]
            pub(crate) fn raw_for(&self, origin: Origin) -> Result<$raw> {
                if self.origin.platform == origin.platform {
                    return Ok(self.raw);
                }
                let mixed = Cause::BadInput("the objects belong to different platforms");
                Err(Error::new(concat!("passing a ", stringify!($raw)), mixed))
            }
        }
    )*};
}
arguments!(Device(cl_device_id) Queue(cl_command_queue) Program(cl_program) Event(cl_event));
