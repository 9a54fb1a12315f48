//! Sub-devices, timers and hardware addresses.

use super::feature::Feature;
use super::handles::{Device, Platform};
use crate::error::{Error, ErrorKind, Result};
use cl_core::{Cause, Partition, PciAddress, Status, Version, info};
use std::time::Duration;

/// The readings of two clocks at one moment, from [`Device::timers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timers {
    /// The clock that times the device's commands.
    pub device: Duration,
    /// The clock of [`Device::host_timer`].
    pub host: Duration,
}

impl Device {
    /// Splits the device into sub-devices, each of which can have contexts and queues of its own. It
    /// needs [`Feature::SubDevices`]. The driver keeps their handles until the process ends.
    ///
    /// ```
    /// use cl_hl::{Context, Feature, Partition};
    ///
    /// let device = Context::new()?.device().clone();
    /// if device.supports(Feature::SubDevices)? {
    ///     let parts = device.partition(Partition::Equally(1))?;
    ///     let ctx = Context::builder().devices(&parts[..1]).build()?;
    ///     assert_eq!(ctx.device().max_compute_units()?, 1);
    /// }
    /// # Ok::<(), cl_hl::Error>(())
    /// ```
    #[doc(alias = "clCreateSubDevices")]
    pub fn partition(&self, partition: Partition<'_>) -> Result<Vec<Self>> {
        self.require(Feature::SubDevices)?;
        let split = || {
            self.check_partition(partition)?;
            self.as_core().create_sub_devices(partition).map_err(|error| match error.cause() {
                Cause::Status(Status::DEVICE_PARTITION_FAILED | Status::INVALID_VALUE) => {
                    Error::from(error).with_kind(ErrorKind::Unsupported)
                }
                _ => error.into(),
            })
        };
        let parts = during!(split(), "splitting {self} {partition:?}")?;
        Ok(parts.into_iter().map(Self::from_core).collect())
    }

    fn check_partition(&self, partition: Partition<'_>) -> Result<()> {
        let asked = match partition {
            Partition::Equally(units) => units.into(),
            Partition::ByCounts(counts) => counts.iter().copied().map(u64::from).sum(),
            Partition::ByAffinity(domain) => {
                let offered = self.partition_affinity_domain()?;
                refuse_if!(
                    !offered.contains(domain),
                    Unsupported,
                    "the domains that it offers are {offered:?}"
                );
                0
            }
            _ => 0,
        };
        refuse_if!(
            !self.partition_properties()?.contains(&partition.property()),
            Unsupported,
            "it does not offer this kind of partition"
        );
        let has = self.max_compute_units()?;
        require!(
            asked <= has.into(),
            Argument,
            "that takes {asked} compute units, but it has {has}"
        )
    }

    fn having(&self, feature: Feature) -> Result<&cl_core::Device> {
        self.require(feature).map(|()| self.as_core())
    }

    /// The device's and the host's clocks at one moment. It needs [`Feature::Timers`].
    #[doc(alias = "clGetDeviceAndHostTimer")]
    pub fn timers(&self) -> Result<Timers> {
        let (device, host) = self.having(Feature::Timers)?.device_and_host_timer()?;
        Ok(Timers { device: Duration::from_nanos(device), host: Duration::from_nanos(host) })
    }

    /// The host's clock as the driver reads it, which is quicker than [`timers`](Self::timers).
    #[doc(alias = "clGetHostTimer")]
    pub fn host_timer(&self) -> Result<Duration> {
        Ok(Duration::from_nanos(self.having(Feature::Timers)?.host_timer()?))
    }

    /// The identifier that CUDA and Vulkan give the same device. It needs [`Feature::Uuid`].
    #[doc(alias = "CL_DEVICE_UUID", alias = "CL_DEVICE_UUID_KHR")]
    pub fn uuid(&self) -> Result<[u8; 16]> {
        Ok(self.having(Feature::Uuid)?.info(info::device_khr::UUID)?)
    }

    /// The identifier of the driver. It needs [`Feature::Uuid`].
    #[doc(alias = "CL_DRIVER_UUID", alias = "CL_DRIVER_UUID_KHR")]
    pub fn driver_uuid(&self) -> Result<[u8; 16]> {
        Ok(self.having(Feature::Uuid)?.info(info::device_khr::DRIVER_UUID)?)
    }

    /// Where the device sits on the PCI bus. It needs [`Feature::PciAddress`].
    #[doc(alias = "CL_DEVICE_PCI_BUS_INFO_KHR")]
    pub fn pci_address(&self) -> Result<PciAddress> {
        Ok(self.having(Feature::PciAddress)?.info(info::device_khr::PCI_BUS_INFO)?)
    }

    /// Whether OpenCL 3.1's call, or the extension's form of it, can be reached.
    pub(super) fn suggests_local_sizes(&self) -> Result<bool> {
        let is_exported =
            cl_core::sys::api().is_ok_and(|api| api.clGetKernelSuggestedLocalWorkSize.is_some());
        Ok(is_exported && self.version() >= Version::V3_1
            || self.has_extension("cl_khr_suggested_local_work_size")?
                && self
                    .platform()?
                    .extension_function("clGetKernelSuggestedLocalWorkSizeKHR")
                    .is_ok())
    }
}

impl Platform {
    /// Hints that the compiler's memory may be freed. A later build loads it again.
    #[doc(alias = "clUnloadPlatformCompiler")]
    pub fn unload_compiler(&self) -> Result<()> {
        Ok(self.as_core().unload_compiler()?)
    }

    /// The address of this platform's version of an extension function.
    #[doc(alias = "clGetExtensionFunctionAddressForPlatform")]
    pub fn extension_function(&self, name: &str) -> Result<std::ptr::NonNull<std::ffi::c_void>> {
        self.as_core().extension_function(name)?.ok_or_else(|| {
            error!(Unsupported, "{self} does not offer the extension function `{name}`")
        })
    }
}
