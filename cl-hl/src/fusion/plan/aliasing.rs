//! Whether what a stage reads and what it writes are the same memory.

use crate::fusion::device::{Access, Draft, SLICE, Work};
use crate::fusion::graph::{Memory, Node, Rule};

/// Whether an algorithm can store its result straight in a place.
pub(super) fn can_make_in(value: &Node<'_>, place: &Node<'_>) -> bool {
    let (Rule::Algorithm(algorithm), Rule::Read(to, address)) = (&value.rule, &place.rule) else {
        return false;
    };
    let is_apart = |it: &Node<'_>| it.memory().is_none_or(|from| !overlap(from, *to));
    !algorithm.is_in_place
        && value.shape == place.shape
        && address.is_dense(&place.shape)
        && value.operands.iter().all(is_apart)
}

fn overlap(a: Memory<'_>, b: Memory<'_>) -> bool {
    let ((a_start, a_size), (b_start, b_size)) = (a.start_and_size(), b.start_and_size());
    a.shares_buffer_with(b) && a_start < b_start + b_size && b_start < a_start + a_size
}

/// The temporary whose elements the kernel would only copy, all and in order.
pub(super) fn copied_temporary<'a>(draft: &Draft<'a>, shape: &[usize]) -> Option<Memory<'a>> {
    let ([from, to], [first, _]) = (&draft.accesses[..], &draft.formula.steps[..]) else {
        return None;
    };
    let memory @ Memory::Temporary { bytes, .. } = from.memory? else { return None };
    let is_whole =
        bytes == to.memory?.start_and_size().1 && from.sum.offset == 0 && from.sum.is_dense(shape);
    (is_whole && matches!(first.work, Work::Load(_))).then_some(memory)
}

/// An element may be read by the work item that then writes it, and by no other. A sort reads
/// and writes an element in one work item too.
pub(super) fn has_overlap(draft: &Draft<'_>, sorts: bool) -> bool {
    let outputs = || draft.accesses.iter().filter(|it| it.writes);
    let is_own = |input: &Access<'_>| {
        let is_same =
            |it: &Access<'_>| (it.memory, it.ty, &it.sum) == (input.memory, input.ty, &input.sum);
        (sorts || draft.formula.passes.is_empty())
            && input.sum.factors().all(|it| it.0 < SLICE)
            && outputs().any(is_same)
    };
    draft.accesses.iter().filter(|it| !it.writes).any(|input| {
        let meets = |output: &Access<'_>| {
            input.memory.zip(output.memory).is_some_and(|(a, b)| overlap(a, b))
        };
        outputs().any(meets) && !is_own(input)
    })
}
