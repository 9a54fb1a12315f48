//! `check_overruns`: after a launch, the guards of the buffers it may have written are read back.

use super::args::Value;
use super::check::Slot;
use crate::engine::{Command, GUARD_SIZE, Overruns};
use crate::error::Result;
use crate::memory::{Borrow, Span};
use crate::program::Kernel;
use crate::queue::Queue;
use cl_core::Blocking;

pub(super) fn check_guards(
    queue: &Queue<'_>,
    kernel: &Kernel<'_>,
    values: &[Value<'_>],
    overruns: &Overruns,
) -> Result<()> {
    let written = values.iter().enumerate().filter_map(|(index, value)| match *value {
        Value::Memory { span, layout, borrow, .. }
            if borrow != Borrow::Shared && span.allocation.guarded =>
        {
            Some((index, span, layout))
        }
        _ => None,
    });
    // Of several views of one buffer, the one that ends last is the likely culprit.
    let mut written: Vec<_> = written.collect();
    written.sort_by_key(|(index, span, _)| {
        (std::ptr::from_ref(span.allocation), std::cmp::Reverse(span.start + span.size), *index)
    });
    written.dedup_by_key(|(_, span, _)| std::ptr::from_ref(span.allocation));
    written.sort_by_key(|(index, ..)| *index);

    for (index, Span { allocation, .. }, layout) in written {
        let culprit = Slot { queue, kernel, index }.describe();
        let (size, unit) = (allocation.size, layout.size.max(1));
        let mut guard = vec![0u8; GUARD_SIZE];
        // Ordered as a write, so that whatever waits for the buffer waits for this too.
        // SAFETY: the guard lies inside the buffer, and `overruns` keeps `guard` until the read has ended.
        let stamp = queue.submit_with_event(
            Command::new("reading a guard", &[allocation.track.write()]),
            |core, events| unsafe {
                core.enqueue_read_buffer(
                    &allocation.mem,
                    Blocking::No,
                    size,
                    &raw mut guard[..],
                    events,
                )
            },
        )?;
        overruns.expect(stamp, guard, move |last_byte| {
            let (len, reached) = (size / unit, (size + last_byte) / unit);
            error!(Overrun, "{culprit}: the kernel wrote past the end, up to element {reached} of a buffer of length {len}")
        });
        allocation.paint_guard(queue)?;
    }
    Ok(())
}
