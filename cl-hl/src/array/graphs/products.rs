//! Sums of products.

use super::complex;
use super::parts::{Parts, check_rank, common_shape};
use super::reductions::combine;
use crate::codegen::Operation;
use crate::error::Result;
use crate::fusion::{Axes, Hardware, Node, Shape, elements_in};
use crate::ops::product;

/// Of batches of matrices that fit.
fn multiply<'a>(hardware: &Hardware, a: &Parts<'a>, b: &Parts<'a>) -> Parts<'a> {
    let product = |a: &Node<'a>, b: &Node<'a>| product(hardware, a, b);
    match a.pair().zip(b.pair()) {
        Some(([a, b], [c, d])) => {
            Parts::complex(product(&a, &c) - product(&b, &d), product(&a, &d) + product(&b, &c))
        }
        None => Parts::real(product(&a.re, &b.re)),
    }
}

pub fn matmul<'a>(hardware: &Hardware, a: &Parts<'a>, b: &Parts<'a>) -> Result<Parts<'a>> {
    let misfit = |why: &str| {
        error!(Shape, "the shapes {:?} and {:?} do not fit: {why}", a.shape(), b.shape())
    };
    if a.re.rank() == 0 || b.re.rank() == 0 {
        return Err(misfit("each needs an axis"));
    }
    // A vector is a row on the left and a column on the right, and its new axis is dropped again.
    let as_matrix = |x: &Parts<'a>, new| {
        if x.re.rank() == 1 { x.each(|it| it.with_new_axes(Axes::one(new))) } else { x.clone() }
    };
    let (left, right) = (as_matrix(a, 0), as_matrix(b, 1));
    let [(a_batch, a_sides), (b_batch, b_sides)] =
        [&left, &right].map(|it| it.shape().split_at(it.re.rank() - 2));
    if a_sides[1] != b_sides[0] {
        return Err(misfit(&format!(
            "the first has {} columns, and the second {} rows",
            a_sides[1], b_sides[0]
        )));
    }
    let mut shape = common_shape([a_batch, b_batch])
        .map_err(|_| misfit("the axes before the matrices do not broadcast"))?;
    shape.extend(
        (a.re.rank() > 1)
            .then_some(a_sides[0])
            .into_iter()
            .chain((b.re.rank() > 1).then_some(b_sides[1])),
    );
    Ok(multiply(hardware, &left, &right).each(|it| it.reshaped(&shape)))
}

pub fn vecdot<'a>(a: &Parts<'a>, b: &Parts<'a>) -> Result<Parts<'a>> {
    let (a_shape, b_shape) = (a.shape(), b.shape());
    refuse_if!(
        a_shape.is_empty() || a_shape.last() != b_shape.last(),
        Shape,
        "the shapes {a_shape:?} and {b_shape:?} must have last axes of one length"
    );
    let terms = a.conj().computable().binary(&b.computable(), |a, b| a * b, complex::mul)?;
    Ok(combine(&terms, Axes::one(terms.re.rank() - 1), Operation::Add, false).rounded_like(a))
}

/// Each axis of `a_axes` is summed over together with the one of `b_axes` in its place.
pub fn tensordot<'a>(
    hardware: &Hardware,
    a: &Parts<'a>,
    b: &Parts<'a>,
    a_axes: &[usize],
    b_axes: &[usize],
) -> Result<Parts<'a>> {
    let lengths =
        |x: &Parts<'a>, axes: &[usize]| Shape::from_iter(axes.iter().map(|&axis| x.shape()[axis]));
    let summed = lengths(a, a_axes);
    refuse_if!(
        summed != lengths(b, b_axes),
        Shape,
        "the axes {a_axes:?} of the shape {:?} and the axes {b_axes:?} of {:?} differ in their lengths",
        a.shape(),
        b.shape()
    );
    // Each becomes a matrix whose rows are what is summed over.
    let [(a_kept, left), (b_kept, right)] = [(a, a_axes), (b, b_axes)].map(|(x, axes)| {
        let others = Axes::all(x.re.rank()).without(axes.iter().copied().collect());
        let (order, kept) =
            (Shape::from_iter(others.iter().chain(axes.iter().copied())), others.of(x.shape()));
        let sides = [elements_in(&kept), elements_in(&summed)];
        (kept, x.each(|it| it.permuted(&order).reshaped(&sides)))
    });
    let shape = Shape::from_iter(a_kept.into_iter().chain(b_kept));
    check_rank(shape.len())?;
    Ok(multiply(hardware, &left, &right.each(|it| it.permuted(&[1, 0])))
        .each(|it| it.reshaped(&shape)))
}
