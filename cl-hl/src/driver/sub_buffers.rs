//! A view that is a kernel argument needs a sub-buffer. Making one costs a third as much as a launch,
//! so each buffer keeps those of its last views.

use super::context::Context;
use super::launch::{Argument, ResourceArgument};
use super::object::{GUARD_SIZE, Holder, SubBuffer};
use crate::error::Result;
use cl_core::{Mem, MemFlags};
use smallvec::SmallVec;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

const MOST_KEPT: usize = 32;

/// The sub-buffers of one launch. The command keeps them alive once it is enqueued.
#[derive(Default)]
pub(super) struct SubBuffersInUse {
    list: SmallVec<[SubBuffer; 8]>,
}

impl SubBuffersInUse {
    /// The sub-buffer for one of `arguments`. An empty view has none, and becomes a null pointer.
    pub fn add<R: Holder>(
        &mut self,
        context: &Context,
        view: &ResourceArgument<'_, R>,
        arguments: &[Argument<'_, R>],
    ) -> Result<Option<&Mem>> {
        let (buffer, mut bytes, quirks) = (&**view.resource, view.bytes.clone(), &context.quirks);
        if bytes.is_empty() {
            return Ok(None);
        }
        if self.list.is_empty() {
            // Dropping only the oldest, or any while this launch holds one, would free nothing
            // where the driver nests them.
            let is_full = |it: &&ResourceArgument<'_, R>| it.resource.has_many_views.load(Relaxed);
            for it in arguments.iter().filter_map(Argument::as_resource).filter(is_full) {
                it.resource.sub_buffers.lock().drain(..).rev().for_each(drop);
                it.resource.has_many_views.store(false, Relaxed);
            }
        }
        // A view that ends with its buffer takes the guard along.
        bytes.end += if buffer.is_guarded() && bytes.end == buffer.size() { GUARD_SIZE } else { 0 };
        let mut kept = buffer.sub_buffers.lock();
        if let Some((_, known)) = kept.iter().find(|(own, _)| *own == bytes) {
            self.list.push(Arc::clone(known));
        } else {
            buffer.is_tied.fetch_or(quirks.keeps_sub_buffers, Relaxed);
            let new =
                buffer.mem().create_sub_buffer(MemFlags::empty(), bytes.start, bytes.len())?;
            let new = Arc::new(context.defer(new));
            kept.extend((!quirks.keeps_sub_buffers).then(|| (bytes, Arc::clone(&new))));
            buffer.has_many_views.store(kept.len() > MOST_KEPT, Relaxed);
            self.list.push(new);
        }
        Ok(self.list.last().map(|it| &***it))
    }
}
