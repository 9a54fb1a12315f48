//! Sorting and searching.

use crate::array::axes::{Axis, axis_of};
use crate::array::element::Real;
use crate::array::expr::{Expr, IntoExpr};
use crate::array::graphs::sorting::{self, argsort, places_of_greatest, search};
use crate::array::graphs::{Parts, shapes};
use crate::fusion::Axes;

methods! {
    /// Orders. In them NaN is greater than every number, and the two zeros are equal.
    for[T: Real] T;

    /// Sorted along an axis, from the least on. The two zeros may come in either order, and a NaN may
    /// become another NaN.
    fn sort(axis: impl Axis) -> Expr<'a, 'ctx, T> = |x, _| sorting::sort(&x.re, axis_of(axis, x.shape())?).map(Parts::real);
    /// Sorted along an axis, from the greatest on.
    fn sort_descending(axis: impl Axis) -> Expr<'a, 'ctx, T> = |x, _| {
        let axis = axis_of(axis, x.shape())?;
        Ok(shapes::flip(&Parts::real(sorting::sort(&x.re, axis)?), Axes::one(axis)))
    };
    /// The places along an axis, from that of the least element on. Equal elements keep their order.
    fn argsort(axis: impl Axis) -> Expr<'a, 'ctx, u32>
        = |x, _| argsort(&x.re, axis_of(axis, x.shape())?, false).map(Parts::real);
    /// The same from the greatest on. Equal elements keep their order here too.
    fn argsort_descending(axis: impl Axis) -> Expr<'a, 'ctx, u32>
        = |x, _| argsort(&x.re, axis_of(axis, x.shape())?, true).map(Parts::real);
    /// The `k` greatest elements along an axis, from the greatest on. For a small `k` it costs little more
    /// than `max_axis`.
    fn top_k(axis: impl Axis, k: usize) -> Expr<'a, 'ctx, T> = |x, _| {
        let axis = axis_of(axis, x.shape())?;
        Ok(Parts::real(x.re.gathered(axis, &places_of_greatest(&x.re, axis, k)?)))
    };
    /// The places of [`top_k`](Self::top_k)'s elements. Of equal ones the first wins.
    fn argtop_k(axis: impl Axis, k: usize) -> Expr<'a, 'ctx, u32>
        = |x, _| places_of_greatest(&x.re, axis_of(axis, x.shape())?, k).map(Parts::real);
    /// For each value, how many elements are less. `self` has one axis and is sorted.
    fn searchsorted(values: impl IntoExpr<'a, 'ctx, T>) -> Expr<'a, 'ctx, u32>
        = |x, call| search(&x.re, &call.take(values)?.re, false).map(Parts::real);
    /// The same for the elements that are less or equal.
    fn searchsorted_right(values: impl IntoExpr<'a, 'ctx, T>) -> Expr<'a, 'ctx, u32>
        = |x, call| search(&x.re, &call.take(values)?.re, true).map(Parts::real);
    /// Whether each element equals one of `set`. A NaN equals none.
    #[doc(alias = "isin")]
    fn is_in(set: impl IntoExpr<'a, 'ctx, T>) -> Expr<'a, 'ctx, bool> = |x, call| sorting::is_in(&x.re, &call.take(set)?.re);
}
