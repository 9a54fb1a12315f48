//! Owning handles: `Clone` retains, `Drop` releases and never panics.

use crate::callback::contain_panic;
use crate::{Cause, Error, Result, Version, info};
use cl_sys::*;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// What a handle passes on to the objects that are made from it.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    /// The address of the platform's handle.
    platform: usize,
    pub version: Version,
}

impl Origin {
    /// For a handle whose origin is being asked for.
    const UNKNOWN: Self = Self { platform: 0, version: Version::V1_2 };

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
            #[allow(dead_code, reason = "nothing is made from a sampler")]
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
    ($($(#[$meta:meta])* $name:ident($raw:ty): $retain:ident, $release:ident, $origin:expr;)*) => {$(
        $(#[$meta])*
        pub struct $name {
            raw: $raw,
            origin: Origin,
            /// Cleared when a retain fails: leaking this reference keeps the clone valid.
            releases: AtomicBool,
        }

        identity!($name, $raw);

        impl $name {
            /// # Safety
            /// The caller gives away one reference to a valid object of this origin.
            #[inline]
            pub(crate) unsafe fn own(raw: $raw, origin: Origin) -> Self {
                let (major, minor) = since::$release;
                Self { raw, origin, releases: AtomicBool::new(origin.version >= Version::new(major, minor)) }
            }

            /// Adopts a C handle by retaining it. The caller keeps its own reference.
            ///
            /// # Safety
            /// `raw` is a valid handle from the library that `cl-sys` loaded.
            pub unsafe fn from_raw(raw: $raw) -> Result<Self> {
                // SAFETY: `raw` is valid, and this stand-in is never dropped.
                let borrowed = ManuallyDrop::new(unsafe { Self::own(raw, Origin::UNKNOWN) });
                let find_origin: fn(&Self) -> Result<Origin> = $origin;
                // SAFETY: as above.
                ManuallyDrop::new(unsafe { Self::own(raw, find_origin(&borrowed)?) }).try_clone()
            }

            /// Gives this handle's reference to the caller, who must release it.
            pub fn into_raw(self) -> $raw {
                ManuallyDrop::new(self).raw
            }

            /// Like `clone`, but reports a driver that refuses to retain.
            pub fn try_clone(&self) -> Result<Self> {
                let (major, minor) = since::$retain;
                if self.version() >= Version::new(major, minor) {
                    // SAFETY: `self` keeps the object alive.
                    unsafe { call!(self.version(), $retain(self.raw)) }?;
                }
                // SAFETY: the new handle owns the reference just taken.
                Ok(unsafe { Self::own(self.raw, self.origin) })
            }
        }

        impl Clone for $name {
            fn clone(&self) -> Self {
                self.try_clone().unwrap_or_else(|error| {
                    log::warn!("{error}; {self:?} will never be released");
                    self.releases.store(false, Relaxed);
                    Self { raw: self.raw, origin: self.origin, releases: AtomicBool::new(false) }
                })
            }
        }

        impl Drop for $name {
            fn drop(&mut self) {
                // SAFETY: this handle owns one reference and is not used again.
                if *self.releases.get_mut() && let Err(error) = unsafe { call!(self.version(), $release(self.raw)) } {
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
        let text = Self { raw, origin: Origin::UNKNOWN }.info(info::platform::VERSION);
        let version = Version::reported(&text.unwrap_or_default());
        Self { raw, origin: Origin { platform: raw.addr(), version } }
    }
}

handles! {
    /// A device or sub-device.
    #[doc(alias = "cl_device_id", alias = "clRetainDevice", alias = "clReleaseDevice")]
    Device(cl_device_id): clRetainDevice, clReleaseDevice,
        |device| Ok(device.origin_on(device.info(info::device::PLATFORM)?));

    /// A set of devices that share memory objects, programs and events.
    #[doc(alias = "cl_context", alias = "clRetainContext", alias = "clReleaseContext")]
    Context(cl_context): clRetainContext, clReleaseContext,
        |context| Ok(Origin::lowest(&context.info(info::context::DEVICES)?));

    /// A command queue.
    #[doc(alias = "cl_command_queue", alias = "clRetainCommandQueue", alias = "clReleaseCommandQueue")]
    Queue(cl_command_queue): clRetainCommandQueue, clReleaseCommandQueue,
        |queue| Ok(queue.info(info::queue::DEVICE)?.origin);

    /// A buffer, sub-buffer, image or pipe.
    #[doc(alias = "cl_mem", alias = "clRetainMemObject", alias = "clReleaseMemObject")]
    Mem(cl_mem): clRetainMemObject, clReleaseMemObject,
        |mem| Ok(mem.info(info::mem::CONTEXT)?.origin);

    /// How kernels read an image.
    #[doc(alias = "cl_sampler", alias = "clRetainSampler", alias = "clReleaseSampler")]
    Sampler(cl_sampler): clRetainSampler, clReleaseSampler,
        |sampler| Ok(sampler.info(info::sampler::CONTEXT)?.origin);

    /// Source or binaries, built or not.
    #[doc(alias = "cl_program", alias = "clRetainProgram", alias = "clReleaseProgram")]
    Program(cl_program): clRetainProgram, clReleaseProgram,
        |program| Ok(program.info(info::program::CONTEXT)?.origin);

    /// A kernel function and its arguments. Clones share the arguments.
    #[doc(alias = "cl_kernel", alias = "clRetainKernel", alias = "clReleaseKernel")]
    Kernel(cl_kernel): clRetainKernel, clReleaseKernel,
        |kernel| Ok(kernel.info(info::kernel::CONTEXT)?.origin);

    /// The progress of one command, or a user event.
    #[doc(alias = "cl_event", alias = "clRetainEvent", alias = "clReleaseEvent")]
    Event(cl_event): clRetainEvent, clReleaseEvent,
        |event| Ok(event.info(info::event::CONTEXT)?.origin);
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
