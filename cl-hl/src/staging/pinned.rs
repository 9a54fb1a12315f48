//! Host memory that the driver has pinned. OpenCL's way to it is to map an `ALLOC_HOST_PTR` buffer
//! and never use that buffer for anything else.

use crate::engine::{AddressRanges, Command, Lane, Track};
use crate::error::Result;
use cl_core::{Blocking, MapFlags, MemFlags};
use std::sync::Arc;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

/// Pinned bytes. They need no context to stay valid.
pub(crate) struct PinnedBlock {
    /// Its mapping owns the buffer.
    track: Track,
    start: AtomicPtr<u8>,
    lane: Arc<Lane>,
    ranges: Arc<AddressRanges>,
}

impl PinnedBlock {
    pub(super) fn new(lane: &Arc<Lane>, ranges: &Arc<AddressRanges>, size: usize) -> Result<Self> {
        let flags = MemFlags::READ_WRITE | MemFlags::ALLOC_HOST_PTR;
        let mem = lane.shared.hold(lane.shared.core.create_buffer(flags, size)?);
        let (track, mut start) = (Track::default(), std::ptr::null_mut());
        let mapped =
            lane.submit(&Command::new("pinning memory", &[track.write()]), |core, events| {
                let flags = MapFlags::READ | MapFlags::WRITE;
                // SAFETY: no other command ever uses the buffer.
                start =
                    unsafe { core.enqueue_map_buffer(&mem, Blocking::No, flags, 0, size, events) }?;
                Ok(())
            });
        if start.is_null() {
            return mapped.and(Err(error!(Driver, "the driver mapped pinned memory at null")));
        }
        let address = AtomicPtr::new(start);
        // SAFETY: this runs when the block is dropped, and whatever uses the bytes owns or borrows it.
        track.note_mapping(lane, move |core, events| unsafe {
            core.enqueue_unmap(&mem, address.load(Relaxed), events)
        });
        ranges.insert(start.addr(), size);
        let (start, lane, ranges) =
            (AtomicPtr::new(start.cast()), Arc::clone(lane), Arc::clone(ranges));
        let block = Self { track, start, lane, ranges };
        mapped?.map_or(Ok(()), |stamp| stamp.wait())?;
        Ok(block)
    }

    pub fn start(&self) -> *mut u8 {
        self.start.load(Relaxed)
    }
}

impl Drop for PinnedBlock {
    fn drop(&mut self) {
        self.ranges.remove(self.start().addr());
        // Nobody waits on this lane for the unmap, which must run for the memory to be freed.
        if let Err(error) = self.track.end_mapping().and_then(|()| self.lane.flush()) {
            error.log("dropping pinned memory");
        }
    }
}
