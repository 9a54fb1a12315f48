use crate::error::Result;
use cl_core::{Cause, DeviceType, Version};
use std::sync::Arc;

/// One vendor's driver.
///
/// ```
/// let mut devices = Vec::new();
/// for platform in cl_hl::Platform::all()? {
///     println!("{platform}");
///     devices.extend(platform.devices()?);
/// }
/// assert!(devices.contains(cl_hl::Context::new()?.device()));
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[doc(alias = "clGetPlatformInfo")]
pub struct Platform(cl_core::Platform);

/// A GPU, CPU or accelerator. It prints as its name.
///
/// ```
/// for device in cl_hl::Device::all()? {
///     println!("{device}: {} compute units", device.max_compute_units()?);
/// }
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
#[doc(alias = "clGetDeviceInfo")]
pub struct Device(Arc<cl_core::Device>);

impl Platform {
    /// Every platform. With no OpenCL library or no driver the list is empty.
    #[doc(alias = "clGetPlatformIDs")]
    pub fn all() -> Result<Vec<Self>> {
        match cl_core::Platform::all() {
            Err(error) if matches!(error.cause(), Cause::NoLibrary(_)) => Ok(Vec::new()),
            platforms => Ok(platforms?.into_iter().map(Self).collect()),
        }
    }

    /// The platform's devices; there may be none.
    #[doc(alias = "clGetDeviceIDs")]
    pub fn devices(&self) -> Result<Vec<Device>> {
        Ok(self.0.devices(DeviceType::ALL)?.into_iter().map(Device::from_core).collect())
    }

    /// The OpenCL version of the platform; 1.2 if it does not say.
    pub fn version(&self) -> Version {
        self.0.version()
    }

    /// The handle in the layer below.
    pub fn as_core(&self) -> &cl_core::Platform {
        &self.0
    }

    /// Wraps a handle of the layer below.
    pub fn from_core(platform: cl_core::Platform) -> Self {
        Self(platform)
    }
}

impl Device {
    /// The devices of every platform. A platform that fails is logged and left out, so that one
    /// broken driver does not hide the others.
    pub fn all() -> Result<Vec<Self>> {
        let listed = |platform: &Platform| {
            platform
                .devices()
                .inspect_err(|error| log::warn!("leaving out {platform}: {error}"))
                .unwrap_or_default()
        };
        Ok(Platform::all()?.iter().flat_map(listed).collect())
    }

    /// The lower of the device's and its platform's OpenCL versions; 1.2 if they do not say.
    pub fn version(&self) -> Version {
        self.0.version()
    }

    /// Whether the device lists this extension, such as `cl_khr_fp64`.
    pub fn has_extension(&self, name: &str) -> Result<bool> {
        Ok(self.extensions()?.split_whitespace().any(|listed| listed == name))
    }

    /// The handle in the layer below.
    pub fn as_core(&self) -> &cl_core::Device {
        &self.0
    }

    /// Wraps a handle of the layer below.
    pub fn from_core(device: cl_core::Device) -> Self {
        Self(Arc::new(device))
    }
}

fn shown(name: &Result<String>) -> &str {
    name.as_deref().map_or("(no name)", str::trim)
}

print_as!(Display for Platform, |platform, f| f.pad(shown(&platform.name())));
print_as!(Display for Device, |device, f| f.pad(shown(&device.name())));
debug_as!(for Platform, |platform| "Platform({platform})");
debug_as!(for Device, |device| "Device({device})");
