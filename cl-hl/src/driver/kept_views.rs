//! The sub-buffers that a buffer keeps for its views. Making one costs a third as much as a launch.

use super::gates::{DeferredRelease, Gates};
use crate::error::Result;
use crate::lock::{Mutex, rank};
use cl_core::Mem;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

/// Most programs cut a buffer into a few fixed parts.
const LASTING: usize = 4;
const MOST_KEPT: usize = 32;

pub(super) type SubBuffer = Arc<DeferredRelease<Mem>>;

/// Each sub-buffer comes with its bytes, and the oldest is first.
#[derive(Default)]
pub(super) struct KeptViews {
    /// Those of the first views. They stay, so a launch needs neither a lock nor a share of them.
    lasting: [OnceLock<(Range<usize>, SubBuffer)>; LASTING],
    /// Those of later views. Either kind is added under this lock.
    passing: Mutex<rank::SubBuffers, Vec<(Range<usize>, SubBuffer)>>,
    has_many: AtomicBool,
}

impl KeptViews {
    #[inline(always)]
    pub fn lasting(&self, bytes: &Range<usize>) -> Option<&SubBuffer> {
        self.lasting.iter().map_while(OnceLock::get).find(|it| it.0 == *bytes).map(|it| &it.1)
    }

    #[inline]
    pub fn has(&self, bytes: &Range<usize>) -> bool {
        self.lasting(bytes).is_some() || self.passing.lock().iter().any(|it| it.0 == *bytes)
    }

    pub fn is_empty(&self) -> bool {
        self.lasting[0].get().is_none()
    }

    pub fn get_or_make(
        &self,
        bytes: &Range<usize>,
        make: impl FnOnce() -> Result<SubBuffer>,
    ) -> Result<SubBuffer> {
        let mut passing = self.passing.lock();
        let find_passing = || passing.iter().find(|it| it.0 == *bytes).map(|it| &it.1);
        if let Some(known) = self.lasting(bytes).or_else(find_passing) {
            return Ok(Arc::clone(known));
        }
        let new = make()?;
        let kept = (bytes.clone(), Arc::clone(&new));
        match self.lasting.iter().find(|it| it.get().is_none()) {
            Some(free) => _ = free.set(kept),
            None => passing.push(kept),
        }
        self.has_many.store(LASTING + passing.len() > MOST_KEPT, Relaxed);
        Ok(new)
    }

    /// Drops all the passing ones if they are too many. Dropping only the oldest, or any while a launch
    /// holds one, would free nothing where the driver nests them.
    #[inline]
    pub fn shed(&self, gates: &Gates) {
        if self.has_many.load(Relaxed) {
            let mut passing = self.passing.lock();
            // Parked ones would be released at a time when the buffer may have commands again.
            gates.unless_any(|| passing.drain(..).rev().for_each(drop));
            self.has_many.store(!passing.is_empty(), Relaxed);
        }
    }
}
