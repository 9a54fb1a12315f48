use super::fence::Fence;
use super::history::{History, Point};
use super::queue_state::QueueState;
use crate::driver::Mapping;
use crate::lock::{Mutex, rank};
use parking_lot::Condvar;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

/// All that a new command on some memory may have to wait for.
#[derive(Default)]
pub(crate) struct Hazards {
    pub(super) history: Mutex<rank::Hazards, History<Fence>>,
    /// The [cover](super::history::cover) of the open run that the history already names, or zero.
    /// That run's commands need not lock the history. Another queue can conflict with the run only
    /// by sealing it, which retires its number under the lock of its queue. It is zero while there
    /// is a mapping.
    pub(super) cover: AtomicU64,
    /// With the queue that made it. If its guard is leaked, the next use or the drop ends it.
    pub(super) mapping: Mutex<rank::Mapping, Option<(Arc<QueueState>, Mapping)>>,
    unclaimed: Condvar,
}

impl Hazards {
    /// For [`claim`](Self::claim).
    pub fn writes_so_far(&self) -> u64 {
        self.history.lock().writes
    }

    /// For a use that the host [carries out](History::try_claim) with commands of its own. Issuing one
    /// that conflicts blocks until the result is dropped, so its holder must not wait for users' commands.
    pub fn claim(&self, writes: bool, writes_before: u64) -> Option<impl Sized> {
        self.history.lock().try_claim(writes, writes_before).then_some(())?;
        Some(scopeguard::guard(self, |hazards| {
            hazards.history.lock().claim = None;
            hazards.unclaimed.notify_all();
        }))
    }

    #[cold]
    pub(super) fn wait_for_claim(&self, writes: bool) {
        self.unclaimed.wait_while(&mut self.history.lock().inner, |it| it.is_claimed(writes));
    }

    /// The commands that are not known to have ended.
    pub fn unfinished(&self) -> Vec<Fence> {
        let mut fences: Vec<_> = self.history.lock().all().cloned().collect();
        fences.retain(|fence| !fence.is_found_ended());
        fences
    }
}
