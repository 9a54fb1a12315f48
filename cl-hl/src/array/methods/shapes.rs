//! Views, and other operations that move elements.

use crate::array::axes::{Axes, Axis, axes_of, axis_of, new_axes_of};
use crate::array::element::{Element, Number};
use crate::array::expr::{Call, Expr, IntoExpr};
use crate::array::graphs::shapes::{self, first_shape, matrix_axis};
use crate::array::graphs::{Parts, check_rank, check_shape, common_shape};
use crate::array::shape::{IntoShape, lengths_of};
use crate::array::slices::{Slice, Slices, sliced, sliced_axis};
use crate::error::Result;
use crate::fusion::{Linear, Node, Shape};

/// Each takes the host's memory, and a broadcast axis can be of any length.
const MOST_VIEWS: usize = 1 << 20;

methods! {
    /// Views. None of them copies an element.
    for[T: Element] T;

    /// A part of it, such as `a.slice((0, 1..))`; see [`Slice`].
    fn slice(slices: impl Slices) -> Expr<'a, 'ctx, T> = |x, _| sliced(&x, slices);
    /// A part along one axis. A single index drops that axis.
    #[doc(alias = "index_axis")]
    fn slice_axis(axis: impl Axis, slice: impl Into<Slice>) -> Expr<'a, 'ctx, T>
        = |x, _| sliced_axis(&x, axis_of(axis, x.shape())?, slice.into());
    /// Its axes in reverse order, which transposes a matrix.
    fn t() -> Expr<'a, 'ctx, T> = |x, _| shapes::permute(&x, &Shape::from_iter((0..x.re.rank()).rev()));
    /// Its last two axes swapped, which transposes each matrix of a batch.
    fn matrix_transpose() -> Expr<'a, 'ctx, T>
        = |x, _| matrix_axis(x.shape()).and_then(|axis| shapes::swap(&x, axis, axis + 1));
    /// Its axes in another order: axis `i` of the result is its axis `order[i]`.
    #[doc(alias = "permute_dims")]
    fn permuted_axes(order: impl Axes) -> Expr<'a, 'ctx, T> = |x, _| shapes::permute(&x, &axes_of(order, x.shape())?);
    /// With two axes swapped.
    fn swap_axes(a: impl Axis, b: impl Axis) -> Expr<'a, 'ctx, T>
        = |x, _| shapes::swap(&x, axis_of(a, x.shape())?, axis_of(b, x.shape())?);
    /// With one axis in another place, and the others in their order.
    fn move_axis(from: impl Axis, to: impl Axis) -> Expr<'a, 'ctx, T> = |x, _| {
        let (from, to) = (axis_of(from, x.shape())?, axis_of(to, x.shape())?);
        Ok(x.each(|it| it.with_axis_moved(from, to)))
    };
    /// With axes of length one in these places of the result. After a reduction, that gives back its axes.
    #[doc(alias = "expand_dims", alias = "keepdims")]
    fn insert_axis(axes: impl Axes) -> Expr<'a, 'ctx, T> = |x, _| {
        let axes = new_axes_of(axes, x.shape())?.into_iter().collect();
        Ok(x.each(|it| it.with_new_axes(axes)))
    };
    /// Without these axes, which must have length one.
    #[doc(alias = "squeeze")]
    fn remove_axis(axes: impl Axes) -> Expr<'a, 'ctx, T>
        = |x, _| shapes::remove_axes(&x, axes_of(axes, x.shape())?.into_iter().collect());
    /// Its elements, in row-major order, in another shape that has as many.
    #[doc(alias = "to_shape")]
    fn reshape(shape: impl IntoShape) -> Expr<'a, 'ctx, T> = |x, _| shapes::reshape(&x, &lengths_of(shape));
    /// Its elements along one axis.
    fn flatten() -> Expr<'a, 'ctx, T> = |x, _| Ok(x.each(Node::flattened));
    /// Stretched to a shape: an axis of length one is repeated, and missing axes are added in front.
    #[doc(alias = "broadcast_to")]
    fn broadcast(shape: impl IntoShape) -> Expr<'a, 'ctx, T> = |x, _| {
        let shape = lengths_of(shape);
        check_shape(&shape).and_then(|()| x.broadcast(&shape))
    };
    /// Reversed along these axes.
    #[doc(alias = "invert_axis")]
    fn flip(axes: impl Axes) -> Expr<'a, 'ctx, T>
        = |x, _| Ok(shapes::flip(&x, axes_of(axes, x.shape())?.into_iter().collect()));
    /// Moved along an axis towards its end, where elements come round to the start.
    fn roll(axis: impl Axis, by: isize) -> Expr<'a, 'ctx, T> = |x, _| Ok(shapes::roll(&x, axis_of(axis, x.shape())?, by));
    /// With each element along an axis there several times in a row.
    fn repeat(axis: impl Axis, times: usize) -> Expr<'a, 'ctx, T>
        = |x, _| Ok(shapes::repeat(&x, axis_of(axis, x.shape())?, times));
    /// All of it several times along each of the last axes.
    fn tile(times: impl IntoShape) -> Expr<'a, 'ctx, T> = |x, _| shapes::tile(&x, &lengths_of(times));
    /// Each matrix with zeros above a diagonal. The main one is 0, and those above it are positive.
    fn tril(diagonal: isize) -> Expr<'a, 'ctx, T> = |x, _| shapes::triangle(&x, diagonal, true);
    /// Each matrix with zeros below a diagonal.
    fn triu(diagonal: isize) -> Expr<'a, 'ctx, T> = |x, _| shapes::triangle(&x, diagonal, false);
    /// A view for each place along an axis, without that axis.
    #[doc(alias = "axis_iter")]
    fn unstack(axis: impl Axis) -> Result<Vec<Expr<'a, 'ctx, T>>> = |x, call| {
        let axis = axis_of(axis, x.shape())?;
        let len = x.shape()[axis];
        refuse_if!(len > MOST_VIEWS, Unsupported, "that makes {len} views, but the limit is {MOST_VIEWS}; use `slice_axis`");
        (0..len).map(|at| Ok(call.expr(sliced_axis(&x, axis, at.into())?))).collect()
    };
}

methods! {
    /// Differences.
    for[T: Number] T;

    /// Each element along an axis less the one before it, `times` over.
    fn diff(axis: impl Axis, times: usize) -> Expr<'a, 'ctx, T> = |x, _| shapes::diff(&x, times, axis_of(axis, x.shape())?);
}

/// Joins arrays along an axis that they have. Their other axes must agree.
///
/// ```
/// use cl_hl::Context;
/// use cl_hl::array::{Array, concatenate, stack};
///
/// let queue = Context::shared()?.queue()?;
/// let x = Array::from_slice(&queue, [2], &[1, 2])?;
/// assert_eq!(concatenate(0, [x.view(), &x * 10]).to_vec()?, [1, 2, 10, 20]);
/// assert_eq!(stack(1, [&x, &x]).to_vec()?, [1, 1, 2, 2]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[track_caller]
#[doc(alias = "concat")]
pub fn concatenate<'a, 'ctx, T: Element>(
    axis: impl Axis,
    arrays: impl IntoIterator<Item: IntoExpr<'a, 'ctx, T>>,
) -> Expr<'a, 'ctx, T> {
    Call::run("concatenate", |call| {
        let arrays = call.take_all(arrays)?;
        shapes::concatenate(&arrays, axis_of(axis, first_shape(&arrays)?)?)
    })
}

/// Joins arrays of one shape along a new axis.
#[track_caller]
pub fn stack<'a, 'ctx, T: Element>(
    axis: impl Axis,
    arrays: impl IntoIterator<Item: IntoExpr<'a, 'ctx, T>>,
) -> Expr<'a, 'ctx, T> {
    Call::run("stack", |call| {
        let arrays = call.take_all(arrays)?;
        shapes::stack(&arrays, new_axes_of(axis, first_shape(&arrays)?)?[0])
    })
}

/// The shape that all these broadcast to.
#[track_caller]
pub fn broadcast_shapes(shapes: &[&[usize]]) -> Result<Vec<usize>> {
    Call::run("broadcast_shapes", |_| common_shape(shapes.iter().copied()).map(Shape::into_vec))
}

/// Stretches arrays to the shape that they all broadcast to.
#[track_caller]
pub fn broadcast_arrays<'a, 'ctx, T: Element, const N: usize>(
    arrays: [impl IntoExpr<'a, 'ctx, T>; N],
) -> Result<[Expr<'a, 'ctx, T>; N]> {
    Call::run("broadcast_arrays", |call| {
        let arrays = call.take_all(arrays)?;
        let shape = common_shape(arrays.iter().map(Parts::shape))?;
        Ok(std::array::from_fn(|at| call.expr(arrays[at].each(|it| it.broadcast(&shape)))))
    })
}

/// The coordinates of a grid, from those along each of its axes. Result `i` has the elements of array `i`
/// along axis `i`, as with NumPy's `indexing="ij"`.
#[track_caller]
pub fn meshgrid<'a, 'ctx, T: Element, const N: usize>(
    arrays: [impl IntoExpr<'a, 'ctx, T>; N],
) -> Result<[Expr<'a, 'ctx, T>; N]> {
    Call::run("meshgrid", |call| {
        check_rank(N)?;
        let arrays = call.take_all(arrays)?;
        let shape = Shape::from_iter(arrays.iter().map(|it| it.re.len()));
        let along = |axis: usize| {
            arrays[axis].each(|it| it.flattened().linear_view(&shape, |_| Linear::of(axis)))
        };
        Ok(std::array::from_fn(|axis| call.expr(along(axis))))
    })
}
