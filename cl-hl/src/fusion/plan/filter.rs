//! The one plan that needs an answer of the device before it can be made.

use super::stages::Plan;
use crate::codegen::Operation;
use crate::context::Queue;
use crate::error::Result;
use crate::fusion::device::{Hardware, scan_tile};
use crate::fusion::graph::{Axes, Memory, Node, Rule};
use crate::fusion::number::Type;
use crate::memory::{AsView, Buffer};
use std::collections::HashSet;

/// The elements of the parts where a mask of their shape holds, taking turns, and how many each part has.
/// The mask has at most `u32::MAX` elements.
///
/// A scan of the mask gives each element its place. The totals of its tiles also add up to the count.
pub(crate) fn filter<'ctx>(
    queue: &Queue<'ctx>,
    parts: &[Node<'_>],
    mask: &Node<'_>,
) -> Result<(Buffer<'ctx, u8>, usize)> {
    if mask.len() == 0 {
        return Ok((queue.zeros(0)?, 0));
    }
    // Two kernels need it, and must agree on it.
    let stored = (mask.heavy > 0 || may_round_otherwise(mask))
        .then(|| Plan::evaluate(queue, std::slice::from_ref(mask))?.collect::<u8>(queue));
    let stored = stored.transpose()?;
    let mask = stored.as_ref().map_or(mask.clone(), |it| {
        Node::dense(Memory::Given(it.as_view().span), mask.ty, &mask.shape)
    });
    let mask = if mask.rank() == 0 { mask.flattened() } else { mask };

    let span = scan_tile(Hardware::of(queue)?, Type::U32.size());
    let places = mask.cast(Type::U32).scan(Axes::all(mask.rank()), Operation::Add, false);
    let totals = Plan::evaluate(queue, &[places.slices(span, false)])?.collect::<u32>(queue)?;
    let totals = Node::dense(Memory::Given(totals.as_view().span), Type::U32, &[totals.len()]);
    let count = Plan::evaluate(queue, &[totals.fold(Axes::one(0), Operation::Add)])?
        .item::<u32>(queue)? as usize;
    if count == 0 {
        return Ok((queue.zeros(0)?, 0));
    }
    let places = places.by_way_of(&totals, span);
    let plan = Plan::scatter(queue, parts, [&places, &mask], count)?;
    Ok((plan.collect(queue)?, count))
}

/// Whether it has a function or a quotient of floats, whose last bit OpenCL leaves to each compilation.
fn may_round_otherwise(node: &Node<'_>) -> bool {
    let (mut seen, mut pending) = (HashSet::new(), vec![node]);
    while let Some(part) = pending.pop() {
        let is_inexact = matches!(part.rule, Rule::Map(Operation::Call(_) | Operation::Div));
        if part.has_calls || is_inexact && part.ty.is_float() {
            return true;
        }
        pending.extend(part.operands.iter().filter(|it| seen.insert(it.id())));
    }
    false
}
