//! `check_overruns`: after a launch, the guards of the memory it may have written are read back.

use super::args::Value;
use super::check::Slot;
use super::objects::Object;
use crate::engine::{Command, GUARD_SIZE, Overruns, Track};
use crate::error::Result;
use crate::memory::{Borrow, Span};
use crate::program::Kernel;
use crate::queue::Queue;
use crate::svm::SvmSpan;
use crate::types::Layout;
use cl_core::Blocking;
use std::cmp::Reverse;

/// An argument that the kernel may write, in memory that has a guard.
#[derive(Clone, Copy)]
enum Guarded<'a> {
    Buffer(Span<'a>),
    Svm(SvmSpan<'a>),
}

impl<'a> Guarded<'a> {
    fn of(value: &Value<'a>) -> Option<(Self, &'static Layout)> {
        let (memory, is_guarded, layout, borrow) = match *value {
            Value::Memory { span, layout, borrow, .. } => {
                (Self::Buffer(span), span.allocation.guarded, layout, borrow)
            }
            Value::Object(Object::Svm { span, layout, borrow })
            | Value::Indirect(Object::Svm { span, layout, borrow }) => {
                (Self::Svm(span), span.block.guarded, layout, borrow)
            }
            _ => return None,
        };
        (is_guarded && borrow != Borrow::Shared).then_some((memory, layout))
    }

    fn track(self) -> &'a Track {
        match self {
            Self::Buffer(span) => &span.allocation.track,
            Self::Svm(span) => &span.block.track,
        }
    }

    /// The bytes at which the argument ends and the guard starts.
    fn ends(self) -> (usize, usize) {
        match self {
            Self::Buffer(span) => (span.start + span.size, span.allocation.size),
            Self::Svm(span) => (span.start + span.size, span.block.size),
        }
    }
}

pub(super) fn check_guards(
    queue: &Queue<'_>,
    kernel: &Kernel<'_>,
    values: &[Value<'_>],
    overruns: &Overruns,
) -> Result<()> {
    let written =
        values.iter().enumerate().filter_map(|(index, value)| Some((index, Guarded::of(value)?)));
    // Of several views of one buffer, the one that ends last is the likely culprit.
    let mut written: Vec<_> = written.collect();
    written.sort_by_key(|(index, (memory, _))| {
        (std::ptr::from_ref(memory.track()), Reverse(memory.ends().0), *index)
    });
    written.dedup_by_key(|(_, (memory, _))| std::ptr::from_ref(memory.track()));
    written.sort_by_key(|(index, _)| *index);

    for (index, (memory, layout)) in written {
        let culprit = match values[index] {
            Value::Indirect(_) => format!("kernel `{}`, indirect argument {index}", kernel.name()),
            _ => Slot { queue, kernel, index }.describe(),
        };
        let (size, unit) = (memory.ends().1, layout.size.max(1));
        let mut guard = vec![0u8; GUARD_SIZE];
        // Ordered as a write, so that whatever waits for the memory waits for this too.
        let (uses, host) = ([memory.track().write()], &raw mut guard[..]);
        let command = Command::new("reading a guard", &uses);
        // SAFETY: the guard lies inside the memory, and `overruns` keeps `guard` until the read has ended.
        let stamp = queue.submit_with_event(command, |core, events| unsafe {
            match memory {
                Guarded::Buffer(span) => {
                    core.enqueue_read_buffer(&span.allocation.mem, Blocking::No, size, host, events)
                }
                Guarded::Svm(span) => core.enqueue_svm_copy(
                    Blocking::No,
                    host.cast(),
                    span.block.end(),
                    GUARD_SIZE,
                    events,
                ),
            }
        })?;
        overruns.expect(stamp, guard, move |last_byte| {
            let (len, reached) = (size / unit, (size + last_byte) / unit);
            error!(Overrun, "{culprit}: the kernel wrote past the end, up to element {reached} of a buffer of length {len}")
        });
        match memory {
            Guarded::Buffer(span) => span.allocation.paint_guard(queue)?,
            Guarded::Svm(span) => span.block.paint_guard(queue)?,
        }
    }
    Ok(())
}
