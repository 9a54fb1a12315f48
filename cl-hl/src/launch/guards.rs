//! `check_overruns`: after a launch, the guards of the memory it may have written are read back.

use super::binding::Binding;
use super::list::Argument;
use crate::context::Queue;
use crate::driver::{Borrow, GUARD_SIZE, Passing};
use crate::engine::{Overruns, Span};
use crate::error::Result;
use crate::memory::GUARD_BYTE;
use crate::program::Kernel;
use std::cmp::Reverse;
use std::ptr;

pub(super) fn check_guards(
    queue: &Queue<'_>,
    kernel: &Kernel<'_>,
    arguments: &[Argument<'_>],
    overruns: &Overruns,
) -> Result<()> {
    let given =
        arguments.iter().enumerate().filter_map(|(index, it)| Some((index, it.as_resource()?)));
    let mut written: Vec<_> =
        given.filter(|(_, it)| it.resource.is_guarded() && it.borrow != Borrow::Shared).collect();
    // Of several views of one buffer, the one that ends last is the likely culprit.
    written.sort_by_key(|&(index, it)| (ptr::from_ref(it.resource), Reverse(it.bytes.end), index));
    written.dedup_by_key(|(_, it)| ptr::from_ref(it.resource));
    written.sort_by_key(|&(index, _)| index);

    for (index, given) in written {
        let culprit = match given.passing {
            Passing::Indirect => format!("kernel `{}`, indirect argument {index}", kernel.name()),
            _ => Binding { queue, kernel, index }.describe(),
        };
        let (size, unit) = (given.resource.size(), given.layout.size.max(1));
        let Some(guard) = Span::margin(given.resource) else { continue };
        let mut read = queue.start_read(guard, vec![0u8; GUARD_SIZE])?;
        let Some(fence) = read.fence().cloned() else { continue };
        overruns.expect(fence, move || {
            let last_byte = read.take().ok()?.iter().rposition(|&byte| byte != GUARD_BYTE)?;
            let (len, reached) = (size / unit, (size + last_byte) / unit);
            Some(error!(Overrun, "{culprit}: the kernel wrote past the end, up to element {reached} of a buffer of length {len}"))
        });
        queue.paint_guard(given.resource)?;
    }
    Ok(())
}
