//! Host memory that the driver has pinned. OpenCL's way to it is to map an `ALLOC_HOST_PTR` buffer
//! and never use that buffer for anything else.

use crate::driver::{AddressRanges, Object};
use crate::engine::queue_state::QueueState;
use crate::engine::resource::{Command, Exclusive, Resource};
use crate::engine::shutdown::leave_behind;
use crate::error::{Result, log_failure};
use cl_core::{MapFlags, MemFlags};
use std::sync::Arc;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

/// Pinned bytes. They need no context to stay valid.
pub(crate) struct PinnedBlock {
    buffer: Resource,
    start: AtomicPtr<u8>,
    queue: Arc<QueueState>,
    ranges: Arc<AddressRanges>,
}

impl PinnedBlock {
    /// `size` is not zero.
    pub(in crate::engine) fn new(
        queue: Arc<QueueState>,
        ranges: &Arc<AddressRanges>,
        size: usize,
    ) -> Result<Self> {
        let flags = MemFlags::READ_WRITE | MemFlags::ALLOC_HOST_PTR;
        let buffer = Resource::new(Object::buffer(&queue.driver.context, flags, size)?);
        let mut block =
            Self { buffer, start: AtomicPtr::default(), queue, ranges: Arc::clone(ranges) };
        let whole = Exclusive::whole(&mut block.buffer);
        let map = Command::map(&whole, MapFlags::READ | MapFlags::WRITE);
        block.queue.submit(&map, &[], true)?.map_or(Ok(()), |fence| fence.wait())?;
        drop(map);
        let (start, ..) =
            block.buffer.mapped().ok_or_else(|| error!(Driver, "nothing was pinned"))?;
        ranges.insert(start.addr(), size);
        block.start = AtomicPtr::new(start);
        Ok(block)
    }

    pub fn start(&self) -> *mut u8 {
        self.start.load(Relaxed)
    }
}

impl Drop for PinnedBlock {
    fn drop(&mut self) {
        self.ranges.remove(self.start().addr());
        // The unmap must run for the memory to be freed.
        let unmapped = self.buffer.end_mapping().and_then(|()| self.queue.driver.flush());
        log_failure(unmapped, "dropping pinned memory");
        // Intel's runtime crashes if the process exits while it is still unmapping.
        leave_behind(&self.queue);
    }
}
