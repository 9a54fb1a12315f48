use super::lists::{c_string, handles};
use crate::handle::Origin;
use crate::{Device, DeviceType, Platform, Result, Status, Version};
use std::ffi::c_void;
use std::ptr::NonNull;

/// Some loaders and drivers set themselves up in their first listing and show a half-made list to
/// a second thread.
static LISTING: parking_lot::Mutex<()> = parking_lot::Mutex::new(());

impl Platform {
    /// Every platform. A loader without drivers gives an empty list; no loader at all is an error.
    #[doc(alias = "clGetPlatformIDs")]
    pub fn all() -> Result<Vec<Self>> {
        let _one_at_a_time = LISTING.lock();
        // SAFETY: `handles` supplies room that matches the capacity.
        let found = handles("clGetPlatformIDs", |capacity, items, len| unsafe {
            call!(Origin::UNKNOWN, clGetPlatformIDs(capacity, items, len))
        });
        match found {
            Err(error) if error.status() == Some(Status::PLATFORM_NOT_FOUND_KHR) => Ok(Vec::new()),
            // SAFETY: the driver has just listed these.
            found => Ok(found?.map(|raw| unsafe { Self::from_raw(raw) }).collect()),
        }
    }

    /// The platform's devices of the given kinds; there may be none.
    #[doc(alias = "clGetDeviceIDs")]
    pub fn devices(&self, kinds: DeviceType) -> Result<Vec<Device>> {
        let _one_at_a_time = LISTING.lock();
        // SAFETY: `handles` supplies room that matches the capacity.
        let found = handles("clGetDeviceIDs", |capacity, items, len| unsafe {
            call!(self.origin(), clGetDeviceIDs(self.as_raw(), kinds.bits(), capacity, items, len))
        });
        let adopt = |raw| {
            // SAFETY: root devices are always valid.
            let lent = |origin| unsafe { Device::lent(raw, origin) };
            lent(lent(self.origin()).origin_on(*self)).try_clone()
        };
        match found {
            Err(error) if error.status() == Some(Status::DEVICE_NOT_FOUND) => Ok(Vec::new()),
            found => found?.map(adopt).collect(),
        }
    }

    query! {
        /// Answers a query from [`info::platform`](crate::info::platform).
        #[doc(alias = "clGetPlatformInfo")]
        info(): Self = clGetPlatformInfo()
    }

    /// The address of this platform's version of an extension function, if it has one.
    #[doc(alias = "clGetExtensionFunctionAddressForPlatform")]
    pub fn extension_function(&self, name: &str) -> Result<Option<NonNull<c_void>>> {
        let name = c_string("clGetExtensionFunctionAddressForPlatform", name)?;
        let resolve = entry!(self.version(), clGetExtensionFunctionAddressForPlatform)?;
        // SAFETY: the platform is valid and the name is a C string.
        Ok(NonNull::new(unsafe { resolve(self.as_raw(), name.as_ptr()) }))
    }

    /// Every extension function of the Khronos headers that this platform has. A function may be
    /// called only for devices that list its extension.
    pub fn extension_functions(&self) -> Result<cl_sys::Extensions> {
        let resolve = entry!(self.version(), clGetExtensionFunctionAddressForPlatform)?;
        // SAFETY: the driver answers each name with that function or with null.
        Ok(unsafe { cl_sys::Extensions::resolve(|name| resolve(self.as_raw(), name.as_ptr())) })
    }

    /// The address of an extension function, from whichever platform the loader picks.
    #[deprecated = "since OpenCL 1.2; use `extension_function`"]
    #[doc(alias = "clGetExtensionFunctionAddress")]
    pub fn any_extension_function(name: &str) -> Result<Option<NonNull<c_void>>> {
        let name = c_string("clGetExtensionFunctionAddress", name)?;
        let resolve = entry!(Version::V1_2, clGetExtensionFunctionAddress)?;
        // SAFETY: the name is a C string.
        Ok(NonNull::new(unsafe { resolve(name.as_ptr()) }))
    }

    /// Hints that this platform's compiler is no longer needed.
    #[doc(alias = "clUnloadPlatformCompiler")]
    pub fn unload_compiler(&self) -> Result<()> {
        // SAFETY: the platform is valid.
        unsafe { call!(self.origin(), clUnloadPlatformCompiler(self.as_raw())) }
    }

    /// Hints that no compiler is needed any longer.
    #[deprecated = "since OpenCL 1.2; use `unload_compiler`"]
    #[doc(alias = "clUnloadCompiler")]
    pub fn unload_all_compilers() -> Result<()> {
        // SAFETY: the call has no arguments.
        unsafe { call!(Origin::UNKNOWN, clUnloadCompiler()) }
    }
}
