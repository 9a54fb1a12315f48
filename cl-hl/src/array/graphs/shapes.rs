//! Operations that move elements and compute none.

use super::parts::{Parts, check_rank, check_shape};
use crate::error::Result;
use crate::fusion::{Axes, Coordinate, Linear, Node, Rule, Shape, elements_in};

pub fn reshape<'a>(x: &Parts<'a>, shape: &[usize]) -> Result<Parts<'a>> {
    check_shape(shape)?;
    let own = x.shape();
    refuse_if!(
        elements_in(shape) != x.re.len(),
        Shape,
        "the shapes {own:?} and {shape:?} differ in their number of elements"
    );
    Ok(x.each(|it| it.reshaped(shape)))
}

pub fn permute<'a>(x: &Parts<'a>, order: &[usize]) -> Result<Parts<'a>> {
    let shape = x.shape();
    refuse_if!(
        order.len() != shape.len(),
        Shape,
        "{order:?} does not name every axis of the shape {shape:?}"
    );
    Ok(x.each(|it| it.permuted(order)))
}

pub fn swap<'a>(x: &Parts<'a>, a: usize, b: usize) -> Result<Parts<'a>> {
    let mut order = Shape::from_iter(0..x.re.rank());
    order.swap(a, b);
    permute(x, &order)
}

/// Gives the first of the last two axes.
pub fn matrix_axis(shape: &[usize]) -> Result<usize> {
    shape
        .len()
        .checked_sub(2)
        .ok_or_else(|| error!(Shape, "it needs two axes or more, but the shape is {shape:?}"))
}

pub fn remove_axes<'a>(x: &Parts<'a>, axes: Axes) -> Result<Parts<'a>> {
    let shape = x.shape();
    if let Some(axis) = axes.iter().find(|&axis| shape[axis] != 1) {
        return Err(error!(Shape, "axis {axis} of the shape {shape:?} is not of length one"));
    }
    reshape(x, &axes.beside(shape))
}

pub fn flip<'a>(x: &Parts<'a>, axes: Axes) -> Parts<'a> {
    let shape = x.shape();
    let sum = |axis: usize| match axes.has(axis) && shape[axis] > 1 {
        true => Linear::constant(shape[axis] as i64 - 1).plus(axis, -1),
        false => Linear::of(axis),
    };
    x.each(|it| it.linear_view(shape, sum))
}

/// `len` elements along an axis, each from the place that `from` makes of its own.
fn rearranged<'a>(
    x: &Parts<'a>,
    axis: usize,
    len: usize,
    from: impl Fn(Node<'a>) -> Node<'a>,
) -> Parts<'a> {
    let places = from(Node::counter(x.re.rank(), axis, len));
    x.each(|it| it.gathered(axis, &places))
}

pub fn roll<'a>(x: &Parts<'a>, axis: usize, by: isize) -> Parts<'a> {
    let len = x.shape()[axis];
    let back = Node::size((-(by as i128)).rem_euclid(len.max(1) as i128) as usize);
    rearranged(x, axis, len, |place| {
        let (moved, len) = (place + &back, Node::size(len));
        moved.lt(&len).select(&moved, &moved - len)
    })
}

pub fn repeat<'a>(x: &Parts<'a>, axis: usize, times: usize) -> Parts<'a> {
    rearranged(x, axis, x.shape()[axis].saturating_mul(times), |place| place / Node::size(times))
}

pub fn tile<'a>(x: &Parts<'a>, times: &[usize]) -> Result<Parts<'a>> {
    let rank = x.re.rank().max(times.len());
    check_rank(rank)?;
    let x = x.each(|it| it.with_new_axes(Axes::all(rank - it.rank())));
    let times = |axis: usize| (axis + times.len()).checked_sub(rank).map_or(1, |at| times[at]);
    let shape = Shape::from_iter((0..rank).map(|axis| x.shape()[axis].saturating_mul(times(axis))));
    let coordinate = |axis: usize| match (times(axis), x.shape()[axis]) {
        (1, _) => Coordinate::Linear(Linear::of(axis)),
        (_, 1) => Coordinate::Linear(Linear::default()),
        (_, len) => Coordinate::Computed(Node::counter(rank, axis, shape[axis]) % Node::size(len)),
    };
    Ok(x.each(|it| it.view(&shape, (0..rank).map(coordinate))))
}

/// Keeps the elements of each matrix on one side of a diagonal, and on it.
pub fn triangle<'a>(x: &Parts<'a>, diagonal: isize, is_lower: bool) -> Result<Parts<'a>> {
    let sides = &x.shape()[matrix_axis(x.shape())?..];
    let shift = |by: isize, most: usize| Node::size((by.max(0) as usize).min(most));
    let row = Node::counter(2, 0, sides[0]) + shift(diagonal, sides[1]);
    let column = Node::counter(2, 1, sides[1]) + shift(diagonal.saturating_neg(), sides[0]);
    let is_kept = if is_lower { column.le(row) } else { column.ge(row) };
    Ok(x.each(|it| is_kept.select(it, 0)))
}

/// Gives the shape of the first.
pub fn first_shape<'p>(arrays: &'p [Parts<'_>]) -> Result<&'p [usize]> {
    arrays.first().map(Parts::shape).ok_or_else(|| error!(Shape, "there is no array to join"))
}

pub fn concatenate<'a>(arrays: &[Parts<'a>], axis: usize) -> Result<Parts<'a>> {
    let (first, others) = (first_shape(arrays)?, Axes::one(axis));
    if let Some(shape) = arrays
        .iter()
        .map(Parts::shape)
        .find(|it| it.len() != first.len() || others.beside(it) != others.beside(first))
    {
        return Err(error!(
            Shape,
            "the shapes {first:?} and {shape:?} may differ only along axis {axis}"
        ));
    }
    let mut shape = Shape::from_slice(first);
    shape[axis] = arrays.iter().fold(0, |len, it| len.saturating_add(it.shape()[axis]));
    let join =
        |nodes: Vec<Node<'a>>| Node::new(Rule::Join(axis), nodes[0].ty, shape.clone(), nodes);
    let im = arrays.iter().map(|it| it.im.clone()).collect::<Option<_>>();
    Ok(Parts { re: join(arrays.iter().map(|it| it.re.clone()).collect()), im: im.map(join) })
}

pub fn stack<'a>(arrays: &[Parts<'a>], axis: usize) -> Result<Parts<'a>> {
    let first = first_shape(arrays)?;
    if let Some(shape) = arrays.iter().map(Parts::shape).find(|&it| it != first) {
        return Err(error!(Shape, "the shapes {first:?} and {shape:?} differ"));
    }
    concatenate(
        &Vec::from_iter(arrays.iter().map(|it| it.each(|it| it.with_new_axes(Axes::one(axis))))),
        axis,
    )
}

pub fn diff<'a>(x: &Parts<'a>, times: usize, axis: usize) -> Result<Parts<'a>> {
    let mut x = x.clone();
    for done in 0..times.min(x.shape()[axis]) {
        let len = x.shape()[axis] - 1;
        // Each round reads one more neighbour, and a kernel has only so many inputs.
        let last = if done % 8 == 7 { x.each(Node::stored) } else { x };
        let [later, earlier] = [1, 0].map(|start| last.each(|it| it.part(axis, start, len, 1)));
        x = later.compute_with(&earlier, |a, b| a - b)?;
        x.check()?;
    }
    Ok(x)
}
