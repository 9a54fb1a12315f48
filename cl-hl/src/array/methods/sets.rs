//! The distinct elements of an array.

use super::indexing::{filter, places_where};
use crate::array::element::{Element, Real};
use crate::array::graphs::Parts;
use crate::array::graphs::sorting::{argsort, is_end_of_run, order, sort};
use crate::array::owned::Array;
use crate::codegen::Operation;
use crate::context::Queue;
use crate::error::Result;
use crate::fusion::{Axes, Node, Type};

/// What [`unique_all`](Array::unique_all) finds.
#[non_exhaustive]
pub struct Unique<'ctx, T> {
    /// The distinct elements, in order.
    pub values: Array<'ctx, T>,
    /// The first place of each, in row-major order.
    pub indices: Array<'ctx, u32>,
    /// For each element of the array, its place among the values.
    pub inverse: Array<'ctx, u32>,
    /// How often each is there.
    pub counts: Array<'ctx, u32>,
}

debug_as!([T: Element] for Unique<'_, T>, |it| "Unique {{ values: {:?}, counts: {:?}, .. }}", it.values, it.counts);

fn compute<'ctx, T: Element>(queue: &Queue<'ctx>, node: Node<'_>) -> Result<Array<'ctx, T>> {
    Array::compute(queue, &Parts::real(node))
}

fn distinct<'ctx, T: Element>(sorted: &Array<'ctx, T>) -> Result<Array<'ctx, T>> {
    filter(sorted.queue(), &sorted.parts(), &is_end_of_run(&sorted.parts().re, false))
}

/// The place of each run of equal elements, and its length.
fn runs<'ctx, T: Element>(sorted: &Array<'ctx, T>) -> Result<[Array<'ctx, u32>; 2]> {
    let starts = places_where(sorted.queue(), &is_end_of_run(&sorted.parts().re, false))?;
    let (own, next) = (starts.parts().re, Node::counter(1, 0, starts.len()) + 1);
    let total = Node::number(Type::U32.with_bits(sorted.len() as u64));
    let ends = next.lt(Node::size(starts.len())).select(&own.gathered(0, &next), total);
    let counts = compute(sorted.queue(), ends - own)?;
    Ok([starts, counts])
}

/// As one row, in which both zeros are `0.0`. Which of the two a sort puts first would show otherwise.
fn members<'a>(x: &Node<'a>) -> Node<'a> {
    let row = x.flattened();
    if x.ty.is_float() { (row.computable() + 0).cast(x.ty) } else { row }
}

fn unique_all<'ctx, T: Element>(queue: &Queue<'ctx>, x: &Node<'_>) -> Result<Unique<'ctx, T>> {
    let places = compute::<u32>(queue, argsort(&x.flattened(), 0, false)?)?;
    let places = places.parts().re;
    let sorted = compute::<T>(queue, members(x).gathered(0, &places))?;
    let [starts, counts] = runs(&sorted)?;
    let (row, starts) = (sorted.parts().re, starts.parts().re);
    let ranks =
        is_end_of_run(&row, false).cast(Type::U32).scan(Axes::one(0), Operation::Add, true) - 1;
    Ok(Unique {
        values: compute(queue, row.gathered(0, &starts))?,
        indices: compute(queue, places.gathered(0, &starts))?,
        inverse: compute(queue, ranks.gathered(0, &order(&places, 0)?).reshaped(&x.shape))?,
        counts,
    })
}

methods! {
    /// Sets. Each waits for the number of distinct elements. Every NaN is distinct, and the two zeros are one `0.0`.
    for[T: Real] T;

    /// Its distinct elements, in order.
    #[doc(alias = "unique_values")]
    fn unique() -> Result<Array<'ctx, T>> = |x, call| distinct(&compute(call.queue()?, sort(&members(&x.re), 0)?)?);
    /// Its distinct elements, and how often each is there.
    fn unique_counts() -> Result<(Array<'ctx, T>, Array<'ctx, u32>)> = |x, call| {
        let sorted = compute(call.queue()?, sort(&members(&x.re), 0)?)?;
        let [_, counts] = runs(&sorted)?;
        Ok((distinct(&sorted)?, counts))
    };
    /// Its distinct elements, and for each of its elements the place among those.
    fn unique_inverse() -> Result<(Array<'ctx, T>, Array<'ctx, u32>)>
        = |x, call| unique_all(call.queue()?, &x.re).map(|it| (it.values, it.inverse));
    /// Its distinct elements, with their first places, their counts and the way back.
    fn unique_all() -> Result<Unique<'ctx, T>> = |x, call| unique_all(call.queue()?, &x.re);
}
