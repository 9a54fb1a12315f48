//! Owning handles: `Clone` retains, `Drop` releases and never panics.

use crate::callback::contain_panic;
use crate::{Result, Version, info};
use cl_sys::*;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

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
                self.version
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
    ($($(#[$meta:meta])* $name:ident($raw:ty): $retain:ident, $release:ident, $version:expr;)*) => {$(
        $(#[$meta])*
        pub struct $name {
            raw: $raw,
            version: Version,
            /// Cleared when a retain fails: leaking this reference keeps the clone valid.
            releases: AtomicBool,
        }

        identity!($name, $raw);

        impl $name {
            /// # Safety
            /// The caller gives away one reference to a valid object of this version.
            #[inline]
            pub(crate) unsafe fn own(raw: $raw, version: Version) -> Self {
                let (major, minor) = since::$release;
                Self { raw, version, releases: AtomicBool::new(version >= Version::new(major, minor)) }
            }

            /// Adopts a C handle by retaining it. The caller keeps its own reference.
            ///
            /// # Safety
            /// `raw` is a valid handle from the library that `cl-sys` loaded.
            pub unsafe fn from_raw(raw: $raw) -> Result<Self> {
                // SAFETY: `raw` is valid, and this stand-in is never dropped.
                let borrowed = ManuallyDrop::new(unsafe { Self::own(raw, Version::V1_2) });
                let find_version: fn(&Self) -> Result<Version> = $version;
                // SAFETY: as above.
                ManuallyDrop::new(unsafe { Self::own(raw, find_version(&borrowed)?) }).try_clone()
            }

            /// Gives this handle's reference to the caller, who must release it.
            pub fn into_raw(self) -> $raw {
                ManuallyDrop::new(self).raw
            }

            /// Like `clone`, but reports a driver that refuses to retain.
            pub fn try_clone(&self) -> Result<Self> {
                let (major, minor) = since::$retain;
                if self.version >= Version::new(major, minor) {
                    // SAFETY: `self` keeps the object alive.
                    unsafe { call!(self.version, $retain(self.raw)) }?;
                }
                // SAFETY: the new handle owns the reference just taken.
                Ok(unsafe { Self::own(self.raw, self.version) })
            }
        }

        impl Clone for $name {
            fn clone(&self) -> Self {
                self.try_clone().unwrap_or_else(|error| {
                    log::warn!("{error}; {self:?} will never be released");
                    self.releases.store(false, Relaxed);
                    Self { raw: self.raw, version: self.version, releases: AtomicBool::new(false) }
                })
            }
        }

        impl Drop for $name {
            fn drop(&mut self) {
                // SAFETY: this handle owns one reference and is not used again.
                if *self.releases.get_mut() && let Err(error) = unsafe { call!(self.version, $release(self.raw)) } {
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
    version: Version,
}

identity!(Platform, cl_platform_id);

impl Platform {
    /// Adopts a C handle. A platform that does not tell its version counts as the oldest.
    ///
    /// # Safety
    /// `raw` is a valid handle from the library that `cl-sys` loaded.
    pub unsafe fn from_raw(raw: cl_platform_id) -> Self {
        let text = Self { raw, version: Version::V1_2 }.info(info::platform::VERSION);
        Self { raw, version: Version::reported(&text.unwrap_or_default()) }
    }
}

handles! {
    /// A device or sub-device.
    #[doc(alias = "cl_device_id", alias = "clRetainDevice", alias = "clReleaseDevice")]
    Device(cl_device_id): clRetainDevice, clReleaseDevice,
        |device| Ok(device.version_on(device.info(info::device::PLATFORM)?.version));

    /// A set of devices that share memory objects, programs and events.
    #[doc(alias = "cl_context", alias = "clRetainContext", alias = "clReleaseContext")]
    Context(cl_context): clRetainContext, clReleaseContext,
        |context| Ok(Version::lowest(&context.info(info::context::DEVICES)?));

    /// A command queue.
    #[doc(alias = "cl_command_queue", alias = "clRetainCommandQueue", alias = "clReleaseCommandQueue")]
    Queue(cl_command_queue): clRetainCommandQueue, clReleaseCommandQueue,
        |queue| Ok(queue.info(info::queue::DEVICE)?.version);

    /// A buffer, sub-buffer, image or pipe.
    #[doc(alias = "cl_mem", alias = "clRetainMemObject", alias = "clReleaseMemObject")]
    Mem(cl_mem): clRetainMemObject, clReleaseMemObject,
        |mem| Ok(mem.info(info::mem::CONTEXT)?.version);

    /// How kernels read an image.
    #[doc(alias = "cl_sampler", alias = "clRetainSampler", alias = "clReleaseSampler")]
    Sampler(cl_sampler): clRetainSampler, clReleaseSampler,
        |sampler| Ok(sampler.info(info::sampler::CONTEXT)?.version);

    /// Source or binaries, built or not.
    #[doc(alias = "cl_program", alias = "clRetainProgram", alias = "clReleaseProgram")]
    Program(cl_program): clRetainProgram, clReleaseProgram,
        |program| Ok(program.info(info::program::CONTEXT)?.version);

    /// A kernel function and its arguments. Clones share the arguments.
    #[doc(alias = "cl_kernel", alias = "clRetainKernel", alias = "clReleaseKernel")]
    Kernel(cl_kernel): clRetainKernel, clReleaseKernel,
        |kernel| Ok(kernel.info(info::kernel::CONTEXT)?.version);

    /// The progress of one command, or a user event.
    #[doc(alias = "cl_event", alias = "clRetainEvent", alias = "clReleaseEvent")]
    Event(cl_event): clRetainEvent, clReleaseEvent,
        |event| Ok(event.info(info::event::CONTEXT)?.version);
}

impl Device {
    pub(crate) fn version_on(&self, platform: Version) -> Version {
        Version::reported(&self.info(info::device::VERSION).unwrap_or_default()).min(platform)
    }
}

impl Version {
    pub(crate) fn lowest(devices: &[Device]) -> Self {
        devices.iter().map(Device::version).min().unwrap_or(Self::V1_2)
    }
}
