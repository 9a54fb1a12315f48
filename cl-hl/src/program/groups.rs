//! What a kernel's work-groups and sub-groups may be on one device.

use super::kernel::Kernel;
use crate::device::{Device, Feature};
use crate::error::Result;
use cl_core::info::{self, Key, OfSubGroup, OfWorkGroup, sub_group, work_group};

/// Work-groups, on one of the context's devices.
impl Kernel<'_> {
    /// The most work items in a group that the driver promises to run. Some run more.
    #[doc(alias = "clGetKernelWorkGroupInfo", alias = "CL_KERNEL_WORK_GROUP_SIZE")]
    pub fn max_work_group_size(&self, device: &Device) -> Result<usize> {
        self.ask_group(device, work_group::WORK_GROUP_SIZE)
    }

    /// Groups run best when their size is a multiple of this.
    #[doc(alias = "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE")]
    pub fn preferred_work_group_size_multiple(&self, device: &Device) -> Result<usize> {
        self.ask_group(device, work_group::PREFERRED_WORK_GROUP_SIZE_MULTIPLE)
    }

    /// The local size that `reqd_work_group_size` demands, if any.
    #[doc(alias = "CL_KERNEL_COMPILE_WORK_GROUP_SIZE")]
    pub fn required_local_size(&self, device: &Device) -> Result<Option<[usize; 3]>> {
        Ok(self.core.needs[self.ctx.driver.index_of(device)?].local_size)
    }

    /// The bytes of local memory that a group uses besides its [`Local`](crate::Local) arguments.
    #[doc(alias = "CL_KERNEL_LOCAL_MEM_SIZE")]
    pub fn local_mem_size(&self, device: &Device) -> Result<u64> {
        Ok(self.core.needs[self.ctx.driver.index_of(device)?].local_bytes)
    }

    /// The bytes of private memory that a work item uses at least.
    #[doc(alias = "CL_KERNEL_PRIVATE_MEM_SIZE")]
    pub fn private_mem_size(&self, device: &Device) -> Result<u64> {
        self.ask_group(device, work_group::PRIVATE_MEM_SIZE)
    }

    /// The attributes in the kernel's source, separated by spaces.
    #[doc(alias = "CL_KERNEL_ATTRIBUTES")]
    pub fn attributes(&self) -> Result<String> {
        Ok(self.as_core().info(info::kernel::ATTRIBUTES)?)
    }

    fn ask_group<T>(&self, device: &Device, key: Key<OfWorkGroup, T>) -> Result<T> {
        self.ctx.driver.index_of(device)?;
        Ok(self.as_core().work_group_info(device.as_core(), key)?)
    }
}

/// Sub-groups, on a device with [`Feature::SubGroups`].
impl Kernel<'_> {
    /// The size of the largest sub-group in a group of this local size.
    #[doc(alias = "clGetKernelSubGroupInfo")]
    pub fn sub_group_size(&self, device: &Device, local: &[usize]) -> Result<usize> {
        self.ask_sub_group(device, check_local(local)?, sub_group::MAX_SUB_GROUP_SIZE_FOR_NDRANGE)
    }

    /// The number of sub-groups in a group of this local size.
    pub fn sub_group_count(&self, device: &Device, local: &[usize]) -> Result<usize> {
        self.ask_sub_group(device, check_local(local)?, sub_group::SUB_GROUP_COUNT_FOR_NDRANGE)
    }

    /// The most sub-groups that a group can have.
    pub fn max_num_sub_groups(&self, device: &Device) -> Result<usize> {
        self.ask_sub_group(device, &[], sub_group::MAX_NUM_SUB_GROUPS)
    }

    /// The number of sub-groups that the kernel demands, if any.
    pub fn required_sub_groups(&self, device: &Device) -> Result<Option<usize>> {
        let count = self.ask_sub_group(device, &[], sub_group::COMPILE_NUM_SUB_GROUPS)?;
        Ok((count > 0).then_some(count))
    }

    /// A local size that gives `count` whole sub-groups, if there is one.
    pub fn local_size_for_sub_groups(
        &self,
        device: &Device,
        count: usize,
    ) -> Result<Option<[usize; 3]>> {
        if !(1..=self.max_num_sub_groups(device)?).contains(&count) {
            return Ok(None);
        }
        let size =
            self.ask_sub_group(device, &[count], sub_group::LOCAL_SIZE_FOR_SUB_GROUP_COUNT)?;
        Ok(Some(size).filter(|size| !size.contains(&0)))
    }

    fn ask_sub_group<T>(
        &self,
        device: &Device,
        input: &[usize],
        key: Key<OfSubGroup, T>,
    ) -> Result<T> {
        self.ctx.driver.index_of(device)?;
        device.require(Feature::SubGroups)?;
        Ok(self.as_core().sub_group_info(device.as_core(), input, key)?)
    }
}

/// Drivers divide by these sizes.
fn check_local(local: &[usize]) -> Result<&[usize]> {
    let items = local.iter().try_fold(1usize, |items, &size| items.checked_mul(size));
    if (1..=3).contains(&local.len()) && items.is_some_and(|items| items > 0) {
        return Ok(local);
    }
    Err(error!(Grid, "{local:?} is not a local size, which has one to three sizes above zero"))
}
