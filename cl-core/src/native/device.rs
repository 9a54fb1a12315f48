use super::lists::{List, handles};
use crate::{AffinityDomain, Cause, Device, Error, Result, Status, info};
use cl_sys::*;

/// How to split a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Partition<'a> {
    /// As many sub-devices as fit, each with this many compute units.
    Equally(u32),
    /// One sub-device for each count of compute units.
    ByCounts(&'a [u32]),
    /// One sub-device for each group of compute units that share this.
    ByAffinity(AffinityDomain),
}

impl Partition<'_> {
    /// Its value in [`PARTITION_PROPERTIES`](info::device::PARTITION_PROPERTIES).
    pub fn property(self) -> isize {
        match self {
            Self::Equally(_) => CL_DEVICE_PARTITION_EQUALLY,
            Self::ByCounts(_) => CL_DEVICE_PARTITION_BY_COUNTS,
            Self::ByAffinity(_) => CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
        }
    }

    fn properties(self) -> Option<List<isize>> {
        // Zero would end the list early, and some drivers divide by it.
        let positive = |value: u64| isize::try_from(value).ok().filter(|&value| value > 0);
        let mut list = List::from_slice(&[self.property()]);
        match self {
            Self::Equally(units) => list.push(positive(units.into())?),
            Self::ByAffinity(domain) => list.push(positive(domain.bits())?),
            Self::ByCounts([]) => return None,
            Self::ByCounts(counts) => {
                for &units in counts {
                    list.push(positive(units.into())?);
                }
                list.push(CL_DEVICE_PARTITION_BY_COUNTS_LIST_END);
            }
        }
        list.push(0);
        Some(list)
    }
}

impl Device {
    query! {
        /// Answers a query from [`info::device`].
        #[doc(alias = "clGetDeviceInfo")]
        info(): Self = clGetDeviceInfo()
    }

    /// Splits the device. The parts last as long as the process, because drivers free a released
    /// one while its queues, commands and own parts still point to it.
    #[doc(alias = "clCreateSubDevices")]
    pub fn create_sub_devices(&self, partition: Partition<'_>) -> Result<Vec<Self>> {
        const CALL: &str = "clCreateSubDevices";
        // PoCL adds the counts in 32 bits.
        if let Partition::ByCounts(counts) = partition
            && counts.iter().try_fold(0u32, |sum, &units| sum.checked_add(units)).is_none()
        {
            Status::INVALID_DEVICE_PARTITION_COUNT.check(CALL)?;
        }
        let empty = Cause::BadInput("a partition needs at least one compute unit in each part");
        let properties = partition.properties().ok_or_else(|| Error::new(CALL, empty))?;
        // A driver without sub-devices may lack the entry point too, and loaders do not look.
        if !self.info(info::device::PARTITION_PROPERTIES)?.contains(&partition.property()) {
            return Err(Error::new(CALL, Cause::Status(Status::INVALID_VALUE)));
        }
        // SAFETY: the list is terminated, and `handles` supplies room that matches the capacity.
        let parts = handles(CALL, |capacity, items, len| unsafe {
            call!(
                self.origin(),
                clCreateSubDevices(self.as_raw(), properties.as_ptr(), capacity, items, len)
            )
        })?;
        // SAFETY: each new device comes with one reference, which is never released.
        parts.map(|raw| unsafe { Self::lent(raw, self.origin()) }.try_clone()).collect()
    }

    /// The device's and the host's clocks at one moment, in nanoseconds.
    #[doc(alias = "clGetDeviceAndHostTimer")]
    pub fn device_and_host_timer(&self) -> Result<(u64, u64)> {
        let (mut device, mut host) = (0, 0);
        // SAFETY: both pointers are to locals.
        unsafe {
            call!(
                self.origin(),
                clGetDeviceAndHostTimer(self.as_raw(), &raw mut device, &raw mut host)
            )
        }?;
        Ok((device, host))
    }

    /// The host's clock as the device sees it, in nanoseconds.
    #[doc(alias = "clGetHostTimer")]
    pub fn host_timer(&self) -> Result<u64> {
        let mut host = 0;
        // SAFETY: the pointer is to a local.
        unsafe { call!(self.origin(), clGetHostTimer(self.as_raw(), &raw mut host)) }?;
        Ok(host)
    }
}
