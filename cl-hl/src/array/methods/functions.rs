//! Steps and reductions that are the user's own functions.

use crate::array::axes::{Axes, axes_of};
use crate::array::element::Element;
use crate::array::expr::{Expr, IntoExpr, number};
use crate::array::function::Function;
use crate::array::graphs::{Parts, common_shape};
use crate::error::Result;
use crate::fusion::{self, Node, Sweep};

fn call_on<'a, A, R: Element>(
    function: Function<A, R>,
    operands: &[Parts<'a>],
) -> Result<Parts<'a>> {
    common_shape(operands.iter().map(Parts::shape))?;
    Ok(Parts::real(function.call(operands.iter().map(|it| it.re.clone()).collect())))
}

fn fold<'a, T: Element>(
    x: &Parts<'a>,
    axes: fusion::Axes,
    neutral: T,
    function: Function<(T, T), T>,
) -> Parts<'a> {
    let state =
        Node::state([x.re.clone()], [number(neutral).re], |[a], [b]| [function.call(vec![a, b])]);
    Parts::real(Node::sweep(axes, Sweep::Fold, state))
}

methods! {
    /// Your own functions; see [`Function`].
    for[T: Element] T;

    /// A function of each element.
    #[doc(alias = "mapv")]
    fn map[R: Element](function: Function<(T,), R>) -> Expr<'a, 'ctx, R> = |x, _| call_on(function, &[x]);
    /// A function of each element and of that of another array. The two broadcast.
    fn zip_map[U: Element, R: Element](other: impl IntoExpr<'a, 'ctx, U>, function: Function<(T, U), R>) -> Expr<'a, 'ctx, R>
        = |x, call| call_on(function, &[x, call.take(other)?]);
    /// The same with two other arrays.
    fn zip_map3[U: Element, V: Element, R: Element](
        second: impl IntoExpr<'a, 'ctx, U>,
        third: impl IntoExpr<'a, 'ctx, V>,
        function: Function<(T, U, V), R>
    ) -> Expr<'a, 'ctx, R> = |x, call| call_on(function, &[x, call.take(second)?, call.take(third)?]);
    /// Combines all elements, in any order and grouping, so the function must be commutative and associative.
    /// `neutral` may be combined in any number of times, so it must change nothing, as 0 does in a sum.
    #[doc(alias = "fold")]
    fn reduce(neutral: T, function: Function<(T, T), T>) -> Expr<'a, 'ctx, T>
        = |x, _| Ok(fold(&x, fusion::Axes::all(x.re.rank()), neutral, function));
    /// [`reduce`](Self::reduce) along these axes, which the result lacks.
    fn reduce_axis(axes: impl Axes, neutral: T, function: Function<(T, T), T>) -> Expr<'a, 'ctx, T>
        = |x, _| Ok(fold(&x, axes_of(axes, x.shape())?.into_iter().collect(), neutral, function));
}
