//! Operations that combine the elements along some axes.

use super::complex;
use super::elementwise::extreme;
use super::parts::Parts;
use super::sorting::{check_countable, order_key};
use crate::codegen::Operation;
use crate::error::Result;
use crate::fusion::{Axes, Linear, Node, Sweep, Type, elements_in};

fn count(x: &Parts<'_>, axes: Axes) -> usize {
    elements_in(&axes.of(x.shape()))
}

/// Sums or products: the last, or for a scan each.
pub fn combine<'a>(x: &Parts<'a>, axes: Axes, operation: Operation, is_scan: bool) -> Parts<'a> {
    let wide = x.computable();
    let apart = |it: &Node<'a>| {
        if is_scan { it.scan(axes, operation, true) } else { it.fold(axes, operation) }
    };
    // The parts of a sum can be scanned apart, which allows tiles.
    let Some(z) = x.pair().filter(|_| operation == Operation::Mul || !is_scan) else {
        return wide.each(apart).rounded_like(x);
    };
    let (one, combine) = match operation {
        Operation::Add => (0.0, complex::add as fn(&_, &_) -> _),
        _ => (1.0, complex::mul as _),
    };
    let state = Node::state(z, [x.re.alike(one), x.re.alike(0.0)], |a, b| combine(&a, &b));
    let sweep = if is_scan {
        Sweep::Scan { is_inclusive: true, operation: None, tile: None }
    } else {
        Sweep::Fold
    };
    let re = Node::sweep(axes, sweep, state);
    Parts::complex(re.clone(), re.second(re.ty))
}

fn check_filled(x: &Parts<'_>, axes: Axes) -> Result<()> {
    let (shape, empty) = (x.shape(), axes.iter().find(|&axis| x.shape()[axis] == 0));
    empty.map_or(Ok(()), |axis| {
        Err(error!(Shape, "axis {axis} of the shape {shape:?} has no element to choose"))
    })
}

/// `Max` or `Min`.
pub fn extremes<'a>(x: &Parts<'a>, axes: Axes, operation: Operation) -> Result<Parts<'a>> {
    check_filled(x, axes)?;
    x.compute(|it| {
        let start = Node::literal(if operation == Operation::Max {
            it.ty.least()
        } else {
            it.ty.greatest()
        });
        Node::sweep(
            axes,
            Sweep::Fold,
            Node::state([it.clone()], [start], |[a], [b]| [extreme(&a, operation, &b)]),
        )
    })
}

/// The first place of the `Max` or the `Min`, counted in row-major order among the axes.
pub fn places_of_extremes<'a>(
    x: &Parts<'a>,
    axes: Axes,
    operation: Operation,
) -> Result<Parts<'a>> {
    check_filled(x, axes)?;
    check_countable(count(x, axes))?;
    let key = order_key(&x.re, operation == Operation::Max, true);
    let place = Node::position(x.shape(), Linear::counting(x.shape(), axes.iter())).cast(Type::U32);
    let start = [key.ty.greatest(), Type::U32.greatest()].map(Node::literal);
    let state = Node::state([key, place], start, |[a, at], [b, bt]| {
        let stays = a.lt(&b) | a.eq(&b) & at.lt(&bt);
        [stays.select(&a, &b), stays.select(&at, &bt)]
    });
    Ok(Parts::real(Node::sweep(axes, Sweep::Fold, state).second(Type::U32)))
}

/// By `Min` whether all are not zero, and by `Max` whether any is.
pub fn truth<'a>(x: &Parts<'a>, axes: Axes, operation: Operation) -> Parts<'a> {
    Parts::real(x.truth().cast(Type::U32).fold(axes, operation).cast(Type::BOOL))
}

pub fn count_nonzero<'a>(x: &Parts<'a>, axes: Axes) -> Result<Parts<'a>> {
    check_countable(count(x, axes))?;
    Ok(Parts::real(x.truth().cast(Type::U32).fold(axes, Operation::Add)))
}

pub fn mean<'a>(x: &Parts<'a>, axes: Axes) -> Parts<'a> {
    let sum = combine(&x.computable(), axes, Operation::Add, false);
    let count = Node::number(sum.re.ty.constant(count(x, axes) as f64));
    sum.each(|it| it / &count).rounded_like(x)
}

/// From the distances to the mean, so that large values lose no digits. Their sum would be zero if the mean
/// were exact, and corrects for its rounding.
pub fn variance<'a>(x: &Parts<'a>, axes: Axes, correction: f64, is_root: bool) -> Parts<'a> {
    let (wide, count) = (x.computable(), count(x, axes) as f64);
    let distance = &wide.re - mean(&wide, axes).re.with_new_axes(axes);
    let sums =
        combine(&Parts::complex(&distance * &distance, distance), axes, Operation::Add, false);
    let (squares, drift) = (&sums.re, sums.im.as_ref().unwrap_or(&sums.re));
    let free = if count > correction { count - correction } else { f64::NAN };
    let [count, free] = [count, free].map(|it| Node::number(squares.ty.constant(it)));
    let spread = squares - drift * (drift / count);
    let variance = spread.lt(0).select(&spread.alike(0.0), spread) / free;
    Parts::real(if is_root { variance.call("sqrt") } else { variance }).rounded_like(x)
}

/// Less the greatest element, so that no power overflows.
pub fn softmax<'a>(x: &Parts<'a>, axes: Axes) -> Parts<'a> {
    let wide = x.computable().re;
    let powers = (&wide - wide.fold(axes, Operation::Max).with_new_axes(axes)).call("exp");
    Parts::real(&powers / powers.fold(axes, Operation::Add).with_new_axes(axes)).rounded_like(x)
}
