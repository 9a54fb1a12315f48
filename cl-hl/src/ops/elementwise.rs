//! Stores an expression.

use super::calls::{named, store};
use super::element::{Element, Number};
use super::expr::{Expr, IntoExpr};
use crate::context::Queue;
use crate::error::Result;
use crate::fusion::Plan;
use crate::memory::{AsViewMut, Buffer, View};

/// Computes an expression into a new buffer.
///
/// ```
/// use cl_hl::{Context, ops};
///
/// let ctx = Context::new()?;
/// let queue = ctx.queue()?;
/// let x = queue.upload(&[1.0f32, 4.0, 9.0])?;
/// let steps = ops::eval(&queue, x.slice(1..)? - x.slice(..2)?)?;
/// assert_eq!(queue.download(&steps)?, [3.0, 5.0]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
pub fn eval<'ctx, 'a, T: Number>(
    queue: &Queue<'ctx>,
    expr: impl IntoExpr<'a, T>,
) -> Result<Buffer<'ctx, T>> {
    named("eval", || {
        Plan::evaluate(queue, std::slice::from_ref(expr.into_expr().array()?))?.collect(queue)
    })
}

/// Computes an expression into a buffer or view of the same length.
///
/// ```
/// let queue = cl_hl::Context::shared()?.queue()?;
/// let (x, mut y) = (queue.upload(&[1.0f32, 2.0])?, queue.zeros::<f32>(2)?);
/// cl_hl::ops::assign(&queue, &mut y, &x * &x + 1.0)?;
/// assert_eq!(queue.download(&y)?, [2.0, 5.0]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
pub fn assign<'a, E: Element>(
    queue: &Queue<'_>,
    out: &mut impl AsViewMut<E>,
    expr: impl IntoExpr<'a, E::Value>,
) -> Result<()> {
    named("assign", || store(queue, out.as_view_mut(), expr, |it| it.clone()))
}

/// Replaces the elements of a buffer or view by an expression of themselves.
///
/// ```
/// use cl_hl::{Context, ops};
///
/// let ctx = Context::new()?;
/// let queue = ctx.queue()?;
/// let (x, mut y) = (queue.upload(&[1.0f32, 2.0])?, queue.upload(&[10.0f32, 20.0])?);
/// ops::update(&queue, &mut y, |y| y + 3.0 * &x)?;
/// assert_eq!(queue.download(&y)?, [13.0, 26.0]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
pub fn update<'a, E: Element, R: IntoExpr<'a, E::Value>>(
    queue: &Queue<'_>,
    out: &'a mut impl AsViewMut<E>,
    change: impl FnOnce(Expr<'a, E::Value>) -> R,
) -> Result<()> {
    let out = out.as_view_mut();
    let new = change(View::<E>::new(out.span).into_expr());
    named("update", || store(queue, out, new, |it| it.clone()))
}
