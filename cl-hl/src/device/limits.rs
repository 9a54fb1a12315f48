use super::feature::Feature;
use super::handles::Device;
use crate::error::Result;
use cl_core::DeviceType;

/// What launches and allocations are checked against, asked once per context.
#[derive(Clone, Debug)]
pub(crate) struct Limits {
    pub group_size: usize,
    pub group_extent: [usize; 3],
    pub uneven_groups: bool,
    /// The largest value of the device's `size_t`.
    pub size_max: u64,
    pub local_bytes: u64,
    pub constant_bytes: u64,
    pub allocation_bytes: u64,
    pub global_bytes: u64,
    /// Transfers cross a bus.
    pub has_own_memory: bool,
    /// Of sub-buffers, in bytes.
    pub alignment: usize,
}

impl Limits {
    pub fn of(device: &Device) -> Result<Self> {
        let extents = device.max_work_item_sizes()?;
        let kind = device.device_type()?;
        Ok(Self {
            group_size: device.max_work_group_size()?,
            group_extent: std::array::from_fn(|axis| extents.get(axis).copied().unwrap_or(1)),
            uneven_groups: device.supports(Feature::UnevenGroups)?,
            size_max: if device.address_bits()? == 32 { u32::MAX.into() } else { u64::MAX },
            local_bytes: device.local_mem_size()?,
            constant_bytes: device.max_constant_buffer_size()?,
            allocation_bytes: device.max_mem_alloc_size()?,
            global_bytes: device.global_mem_size()?,
            // OpenCL 2.0 deprecates the query, so a driver may refuse it.
            has_own_memory: !kind.contains(DeviceType::CPU)
                && !device.host_unified_memory().unwrap_or(false),
            alignment: (device.mem_base_addr_align()? as usize / 8).max(1),
        })
    }
}
