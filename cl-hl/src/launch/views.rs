//! Views as arguments: each becomes a sub-buffer for the one launch.

use super::args::Value;
use super::check::Slot;
use crate::engine::{GUARD_SIZE, Held};
use crate::error::Result;
use crate::memory::{Borrow, Span};
use crate::program::Kernel;
use crate::queue::Queue;
use crate::types::Layout;
use cl_core::{Mem, MemFlags};
use parking_lot::MutexGuard;
use std::ops::Range;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

/// The sub-buffers of one launch. The command keeps them alive once it is enqueued.
#[derive(Default)]
pub(super) struct SubBuffers<'a> {
    parts: Vec<(Key, Held<Mem>)>,
    _turn: Option<MutexGuard<'a, ()>>,
}

/// An allocation's address and a range of its bytes.
type Key = (usize, Range<usize>);

fn key(span: Span<'_>) -> Key {
    (ptr::from_ref(span.allocation).addr(), span.start..span.start + span.size)
}

/// Whether the kernel gets the whole buffer's handle.
#[inline]
pub(super) fn uses_parent(span: Span<'_>, with_offset: bool) -> bool {
    with_offset || span.is_whole()
}

impl<'a> SubBuffers<'a> {
    pub fn make(queue: &Queue<'a>, kernel: &Kernel<'_>, values: &[Value<'_>]) -> Result<Self> {
        let ctx = queue.ctx;
        let turn = ctx.shared.quirks.nests_sub_buffers.then(|| ctx.sub_buffers.lock());
        let mut made = Self { parts: Vec::new(), _turn: turn };
        for (index, value) in values.iter().enumerate() {
            if let &Value::Memory { span, layout, borrow, with_offset } = value
                && !uses_parent(span, with_offset)
                && span.size > 0
            {
                let slot = Slot { queue, kernel, index };
                check_relatives(span, borrow, values)
                    .and_then(|()| made.add(span, layout))
                    .map_err(|error| slot.blame(error))?;
            }
        }
        Ok(made)
    }

    /// An empty view has none, and becomes a null pointer.
    pub fn of(&self, span: Span<'_>) -> Option<&Mem> {
        self.parts.iter().find(|(made, _)| *made == key(span)).map(|(_, part)| &**part)
    }

    fn add(&mut self, span: Span<'_>, element: &Layout) -> Result<()> {
        let Span { ctx, allocation, start, size } = span;
        if !start.is_multiple_of(ctx.alignment) {
            let unit = element.size.max(1);
            let step = (1..=ctx.alignment)
                .find(|count| (count * unit).is_multiple_of(ctx.alignment))
                .unwrap_or(ctx.alignment);
            return Err(error!(
                Argument,
                "got a view that starts at element {}, but here one must start at a multiple of {step} elements ({} bytes); \
                 pass `view.with_offset()` and add an offset parameter",
                start / unit,
                step * unit,
            ));
        }
        if self.of(span).is_none() {
            let guard =
                if allocation.guarded && start + size == allocation.size { GUARD_SIZE } else { 0 };
            if ctx.shared.quirks.keeps_sub_buffers && allocation.host.is_none() {
                allocation.exposed.store(true, Relaxed);
            }
            let part = allocation.mem.create_sub_buffer(MemFlags::empty(), start, size + guard)?;
            self.parts.push((key(span), ctx.shared.hold(part)));
        }
        Ok(())
    }
}

/// The specification lets a sub-buffer be used with its parent, or with one that it overlaps, only
/// for reading.
fn check_relatives(span: Span<'_>, borrow: Borrow, values: &[Value<'_>]) -> Result<()> {
    let (allocation, range) = key(span);
    for (index, value) in values.iter().enumerate() {
        let &Value::Memory { span: other, borrow: other_borrow, with_offset, .. } = value else {
            continue;
        };
        let (other_allocation, other_range) = key(other);
        let overlaps = other_range != range
            && !other_range.is_empty()
            && other_range.start < range.end
            && range.start < other_range.end;
        let is_written = borrow != Borrow::Shared || other_borrow != Borrow::Shared;
        if other_allocation == allocation
            && is_written
            && (overlaps || uses_parent(other, with_offset))
        {
            return Err(error!(
                Argument,
                "got a view that shares memory with argument {index}, and one of them is written; pass both `with_offset()`"
            ));
        }
    }
    Ok(())
}
