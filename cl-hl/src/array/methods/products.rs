//! Products of matrices and vectors.

use crate::array::axes::{Axes, axes_of};
use crate::array::element::Number;
use crate::array::expr::{Expr, IntoExpr};
use crate::array::graphs::products;
use crate::fusion::Hardware;

methods! {
    /// Products. Integers wrap, and `f16` is multiplied and added as `f32`.
    for[T: Number] T;

    /// The products of the matrices in the last two axes; the axes before those broadcast. An array with
    /// one axis is a row on the left and a column on the right. A transposed view is not copied.
    fn matmul(other: impl IntoExpr<'a, 'ctx, T>) -> Expr<'a, 'ctx, T> = |x, call| {
        let other = call.take(other)?;
        products::matmul(Hardware::of(call.queue()?)?, &x, &other)
    };
    /// [`matmul`](Self::matmul) of vectors and matrices, by ndarray's name. Two vectors give their dot product.
    fn dot(other: impl IntoExpr<'a, 'ctx, T>) -> Expr<'a, 'ctx, T> = |x, call| {
        let other = call.take(other)?;
        // NumPy's `dot` does not broadcast them as `matmul` does.
        let (own, theirs) = (x.shape(), other.shape());
        refuse_if!(own.len().max(theirs.len()) > 2, Shape, "the shapes are {own:?} and {theirs:?}; for more than two axes use `matmul` or `tensordot`");
        products::matmul(Hardware::of(call.queue()?)?, &x, &other)
    };
    /// The dot products along the last axis, with `self` conjugated; the other axes broadcast.
    fn vecdot(other: impl IntoExpr<'a, 'ctx, T>) -> Expr<'a, 'ctx, T> = |x, call| products::vecdot(&x, &call.take(other)?);
    /// Sums products over pairs of axes, one of each array. The result has the other axes of `self`, and
    /// then those of `other`.
    fn tensordot(other: impl IntoExpr<'a, 'ctx, T>, own_axes: impl Axes, other_axes: impl Axes) -> Expr<'a, 'ctx, T> = |x, call| {
        let other = call.take(other)?;
        products::tensordot(Hardware::of(call.queue()?)?, &x, &other, &axes_of(own_axes, x.shape())?, &axes_of(other_axes, other.shape())?)
    };
}
