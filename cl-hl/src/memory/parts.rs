//! The sub-buffers of an allocation.

use super::Allocation;
use crate::engine::Held;
use crate::error::Result;
use crate::queue::Queue;
use cl_core::{Mem, MemFlags, info};
use parking_lot::Mutex;
use std::ops::Range;
use std::sync::Arc;

/// Sub-buffers that are kept before those that nothing uses are released.
const PARTS_BEFORE_THINNING: usize = 16;

/// A sub-buffer, which a command keeps alive once it is enqueued.
pub(crate) type Part = Arc<Held<Mem>>;

/// Where releasing a sub-buffer races with commands on its parent, those made so far. The first
/// one covers all of the parent.
#[derive(Default)]
pub(crate) struct Parts(Mutex<Vec<(Range<usize>, Part)>>);

impl Parts {
    pub fn is_empty(&mut self) -> bool {
        self.0.get_mut().is_empty()
    }
}

impl Allocation {
    /// A sub-buffer of these bytes, for a command on `queue`.
    pub fn part(&self, queue: &Queue<'_>, bytes: Range<usize>) -> Result<Part> {
        let shared = &queue.ctx.shared;
        let make = |bytes: &Range<usize>| -> Result<_> {
            let mem = self.mem.create_sub_buffer(MemFlags::empty(), bytes.start, bytes.len())?;
            Ok(Arc::new(shared.hold(mem)))
        };
        // Between memories, the driver would migrate a stale sub-buffer over one that it overlaps.
        if !shared.quirks.sub_buffer_release_races
            || queue.ctx.limits.iter().any(|limits| limits.has_own_memory)
        {
            return make(&bytes);
        }
        let mut parts = self.parts.0.lock();
        if parts.is_empty() {
            let whole = 0..self.mem.info(info::mem::SIZE)?;
            let mem = make(&whole)?;
            parts.push((whole, mem));
        }
        if let Some((_, mem)) = parts.iter().find(|(kept, _)| *kept == bytes) {
            return Ok(Arc::clone(mem));
        }
        if (parts.len() + 1).is_multiple_of(PARTS_BEFORE_THINNING) {
            let _whole_stays = Arc::clone(&parts[0].1);
            // The count of 1 is ours, so the driver frees the sub-buffer here and now.
            queue.lane.between_commands(&self.track, || {
                parts.retain(|(_, mem)| {
                    Arc::strong_count(mem) > 1
                        || !matches!(mem.info(info::mem::REFERENCE_COUNT), Ok(1))
                });
            });
        }
        let mem = make(&bytes)?;
        parts.push((bytes, Arc::clone(&mem)));
        Ok(mem)
    }
}
