//! Operations that store into an array. Each stores nothing if one of its indices is out of range.

use super::indexing::{Caller, all_in_range, at_places, checked, spread, taken_shape, tally};
use super::parts::Parts;
use super::sorting::{is_end_of_run, order};
use crate::codegen::Operation;
use crate::error::Result;
use crate::fusion::{Linear, Node, Store, Type, most_bins};

fn store<'a>(places: &Parts<'a>, values: &Parts<'a>, condition: Option<Node<'a>>) -> Store<'a> {
    let store = Store::new(&places.nodes(), &values.nodes());
    let is_in_range = all_in_range(store.outputs.iter().flatten().cloned());
    let condition = condition.into_iter().chain(is_in_range).reduce(|a, b| a & b);
    Store { condition, ..store }
}

pub fn assign<'a>(x: &Parts<'a>, values: &Parts<'a>) -> Result<Store<'a>> {
    // As in NumPy, the values may have further axes of length one in front.
    let (extra, rest) = values.shape().split_at(values.re.rank().saturating_sub(x.re.rank()));
    let values = if extra.iter().all(|&len| len == 1) && !extra.is_empty() {
        values.each(|it| it.reshaped(rest))
    } else {
        values.clone()
    };
    Ok(store(x, &values.broadcast(x.shape())?, None))
}

/// The places are sorted, so that the last value for each can be told from the others.
pub fn put<'a>(
    x: &Parts<'a>,
    axis: usize,
    indices: &Node<'a>,
    values: &Parts<'a>,
    caller: Caller,
) -> Result<Store<'a>> {
    let values = values.broadcast(&taken_shape(x.shape(), axis, &indices.shape)?)?;
    let places = checked(&indices.flattened(), x.shape()[axis], caller)?;
    let (shape, order) =
        (taken_shape(x.shape(), axis, &places.shape)?, order(&places, 0)?.stored());
    let places = places.gathered(0, &order).stored();
    let values = values.each(|it| at_places(&it.reshaped(&shape), axis, &order, &shape));
    let is_last = spread(&is_end_of_run(&places, true), x.shape(), axis);
    Ok(store(&x.each(|it| at_places(it, axis, &places, &shape)), &values, Some(is_last)))
}

pub fn scatter_add<'a>(
    x: &Parts<'a>,
    axis: usize,
    indices: &Node<'a>,
    values: &Parts<'a>,
    caller: Caller,
) -> Result<Store<'a>> {
    let (own, ty) = (x.shape(), x.re.ty);
    let shape = taken_shape(own, axis, &indices.shape)?;
    let (values, places) = (values.broadcast(&shape)?, checked(indices, own[axis], caller)?);
    // Many work items would meet at the few elements of a small array, and small types have no atomics.
    if x.re.len() > most_bins(ty.size()) && ty == ty.widened() {
        return Ok(Store {
            adds: true,
            ..store(&x.each(|it| at_places(it, axis, &places, &shape)), &values, None)
        });
    }
    let bins = at_places(&Node::position(own, Linear::row_major(own)), axis, &places, &shape);
    let always = Node::literal(Type::BOOL.constant(1.0));
    let add = |old: &Node<'a>, values: &Node<'a>| {
        let sums = tally(own, &bins, &values.cast(ty.widened()), &always);
        old.cast(sums.ty).with(Operation::Add, sums).cast(ty)
    };
    Ok(store(x, &x.zip(&values, add), None))
}
