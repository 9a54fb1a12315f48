//! A view that is a kernel argument needs a sub-buffer. Making one costs half as much as a launch,
//! so each buffer keeps those of its last views.

use super::context::Context;
use super::gates::DeferredRelease;
use crate::error::Result;
use crate::lock::{Mutex, rank};
use cl_core::{Mem, MemFlags};
use std::ops::Range;
use std::sync::Arc;

const MOST_KEPT: usize = 32;

/// A command keeps it alive once it is enqueued.
pub(super) type SubBuffer = Arc<DeferredRelease<Mem>>;

/// Each with its bytes, the oldest first.
#[derive(Default)]
pub(super) struct SubBuffers(Mutex<rank::SubBuffers, Vec<(Range<usize>, SubBuffer)>>);

impl SubBuffers {
    pub fn get(&self, context: &Context, parent: &Mem, bytes: Range<usize>) -> Result<SubBuffer> {
        let mut kept = self.0.lock();
        if let Some((_, known)) = kept.iter().find(|(own, _)| *own == bytes) {
            return Ok(Arc::clone(known));
        }
        let new = parent.create_sub_buffer(MemFlags::empty(), bytes.start, bytes.len())?;
        let new = Arc::new(context.defer(new));
        kept.push((bytes, Arc::clone(&new)));
        Ok(new)
    }

    /// Drops all if they are too many. Dropping only the oldest, or any while a launch holds one,
    /// would free nothing where the driver [nests](super::quirks::Quirks::nests_sub_buffers) them.
    pub fn limit(&self, context: &Context) {
        let mut kept = self.0.lock();
        if kept.len() > if context.quirks.keeps_sub_buffers { 0 } else { MOST_KEPT } {
            kept.drain(..).rev().for_each(drop);
        }
    }

    pub fn clear(&mut self) {
        self.0.get_mut().drain(..).rev().for_each(drop);
    }
}
