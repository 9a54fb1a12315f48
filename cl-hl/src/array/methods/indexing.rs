//! Elements that indices or conditions choose.

use crate::array::axes::{Axis, axis_of};
use crate::array::element::{Element, Float, Integer};
use crate::array::expr::{Expr, IntoExpr};
use crate::array::graphs::sorting::{check_countable, search};
use crate::array::graphs::{Parts, indexing, reductions};
use crate::array::owned::Array;
use crate::codegen::Operation;
use crate::context::Queue;
use crate::error::Result;
use crate::fusion::{self, Axes, Linear, Node, Plan, Type};
use std::ops::RangeInclusive;

/// The parts are those of a `T`, in the shape of the mask.
pub(super) fn filter<'ctx, T: Element>(
    queue: &Queue<'ctx>,
    x: &Parts<'_>,
    mask: &Node<'_>,
) -> Result<Array<'ctx, T>> {
    check_countable(mask.len())?;
    let (bytes, len) = fusion::filter(queue, &x.nodes(), mask)?;
    Ok(Array::new(queue, &[len], bytes))
}

/// In row-major order.
pub(super) fn places_where<'ctx>(queue: &Queue<'ctx>, mask: &Node<'_>) -> Result<Array<'ctx, u32>> {
    let places = Node::position(&mask.shape, Linear::row_major(&mask.shape));
    filter(queue, &Parts::real(places.cast(Type::U32)), mask)
}

/// The elements along an axis at places that are in range.
fn chosen<'ctx, T: Element>(
    queue: &Queue<'ctx>,
    x: &Parts<'_>,
    axis: usize,
    places: &Node<'_>,
) -> Result<Array<'ctx, T>> {
    let shape = indexing::taken_shape(x.shape(), axis, &places.shape)?;
    Array::compute(queue, &x.each(|it| indexing::at_places(it, axis, places, &shape)))
}

fn along_axis<'a>(given: &Parts<'a>, x: &Parts<'_>, axis: usize) -> Result<Node<'a>> {
    given.broadcast(&x.shape()[axis..=axis]).map(|it| it.re)
}

fn repeat_by<'ctx, T: Element>(
    queue: &Queue<'ctx>,
    x: &Parts<'_>,
    axis: usize,
    counts: &Node<'_>,
) -> Result<Array<'ctx, T>> {
    let ends = Array::<u32>::compute(
        queue,
        &reductions::combine(&Parts::real(counts.clone()), Axes::one(0), Operation::Add, true),
    )?;
    let ends = ends.parts().re;
    // A sum that has wrapped is less than its last term.
    let total = ends
        .lt(counts)
        .select(&Node::literal(Type::U32.greatest()), &ends)
        .fold(Axes::one(0), Operation::Max);
    let total = Plan::evaluate(queue, &[total])?.item::<u32>(queue)?;
    refuse_if!(total == u32::MAX, Unsupported, "the counts must add up to less than {total}");
    chosen(
        queue,
        x,
        axis,
        &search(&ends, &Node::counter(1, 0, total as usize).cast(Type::U32), true)?,
    )
}

methods! {
    /// Choosing elements. A negative index counts from the end, and one that is out of range is a `KernelPanic`.
    for[T: Element] T;

    /// The elements at these indices along an axis. The axes of the indices take the place of that axis.
    #[doc(alias = "gather", alias = "index_select")]
    fn take[I: Integer](axis: impl Axis, indices: impl IntoExpr<'a, 'ctx, I>) -> Expr<'a, 'ctx, T>
        = |x, call| indexing::take(&x, axis_of(axis, x.shape())?, &call.take(indices)?.re, call.caller);
    /// For each index, the element there along an axis, in the index's own place along the others. That
    /// is what the result of [`argsort`](Self::argsort) needs.
    fn take_along_axis[I: Integer](axis: impl Axis, indices: impl IntoExpr<'a, 'ctx, I>) -> Expr<'a, 'ctx, T>
        = |x, call| indexing::take_along(&x, axis_of(axis, x.shape())?, &call.take(indices)?.re, call.caller);
    /// The elements where a mask holds, in row-major order along one axis. It waits for their number.
    fn filter(mask: impl IntoExpr<'a, 'ctx, bool>) -> Result<Array<'ctx, T>> = |x, call| {
        let mask = call.take(mask)?.broadcast(x.shape())?;
        filter(call.queue()?, &x, &mask.re)
    };
    /// The places along an axis where a mask of that length holds, such as some rows. It waits for their number.
    #[doc(alias = "compress")]
    fn filter_axis(axis: impl Axis, mask: impl IntoExpr<'a, 'ctx, bool>) -> Result<Array<'ctx, T>> = |x, call| {
        let (axis, mask, queue) = (axis_of(axis, x.shape())?, call.take(mask)?, call.queue()?);
        chosen(queue, &x, axis, &places_where(queue, &along_axis(&mask, &x, axis)?)?.parts().re)
    };
    /// With each place along an axis there as often as its count says. It waits for their sum.
    fn repeat_by(axis: impl Axis, counts: impl IntoExpr<'a, 'ctx, u32>) -> Result<Array<'ctx, T>> = |x, call| {
        let (axis, counts) = (axis_of(axis, x.shape())?, call.take(counts)?);
        repeat_by(call.queue()?, &x, axis, &along_axis(&counts, &x, axis)?)
    };
    /// The coordinates of the elements that are not `false` or zero, in row-major order: an array for each
    /// axis. It waits for their number.
    fn nonzero() -> Result<Vec<Array<'ctx, u32>>> = |x, call| {
        let (queue, strides) = (call.queue()?, Linear::row_major(x.shape()));
        let places = places_where(queue, &x.truth())?;
        if x.re.rank() == 1 {
            return Ok(vec![places]);
        }
        let number = |value: u64| Node::number(Type::U32.with_bits(value));
        let along = |(axis, &len): (usize, &usize)| {
            let coordinates = places.parts().re / number(strides.factor(axis) as u64) % number(len as u64);
            Array::compute(queue, &Parts::real(coordinates))
        };
        x.shape().iter().enumerate().map(along).collect()
    };
}

methods! {
    /// Counting integers.
    for[T: Integer] T;

    /// How often each of the numbers below `len` is among its elements. Those are indices, as for [`take`](Self::take).
    fn bincount(len: usize) -> Expr<'a, 'ctx, u32> = |x, call| indexing::bincount(&x.re, len, call.caller);
}

methods! {
    /// Counting floats.
    for[T: Float] T;

    /// How many elements lie in each of `bins` equal parts of a range. A part has its lower end, and the last
    /// also its upper one. NaN and elements outside the range are not counted.
    fn histogram(bins: usize, range: RangeInclusive<f64>) -> Expr<'a, 'ctx, u32>
        = |x, _| indexing::histogram(&x.re, bins, [*range.start(), *range.end()]);
}
