//! Reductions to one value, which goes to the host.

use super::calls::named;
use super::element::Number;
use super::expr::{Expr, IntoExpr};
use crate::codegen::Operation;
use crate::context::Queue;
use crate::error::Result;
use crate::fusion::{Axes, Plan};
use crate::types::zeroed;

/// Adds up an array or expression, and waits for the result. An empty one gives zero.
///
/// Integers wrap; [`cast`](Expr::cast) to a wider type first if that matters. Floats are added
/// pairwise, in an order that is the same on every run.
///
/// ```
/// use cl_hl::{Context, ops};
///
/// let ctx = Context::new()?;
/// let queue = ctx.queue()?;
/// let (x, y) = (queue.upload(&[1.0f32, 2.0, 3.0])?, queue.upload(&[4.0f32, 5.0, 6.0])?);
/// assert_eq!(ops::sum(&queue, &x * &y)?, 32.0);
/// assert_eq!(ops::sum(&queue, ops::expr(&x).gt(1.5).cast::<u32>())?, 2);
/// # Ok::<(), cl_hl::Error>(())
/// ```
pub fn sum<'a, T: Number>(queue: &Queue<'_>, expr: impl IntoExpr<'a, T>) -> Result<T> {
    named("sum", || Ok(reduce(queue, &expr.into_expr(), Operation::Add)?.unwrap_or_else(zeroed)))
}

/// The smallest element, or `None` if there is none. It is NaN only if all are. Waits for the result.
pub fn min<'a, T: Number>(queue: &Queue<'_>, expr: impl IntoExpr<'a, T>) -> Result<Option<T>> {
    named("min", || reduce(queue, &expr.into_expr(), Operation::Min))
}

/// The largest element, or `None` if there is none. It is NaN only if all are. Waits for the result.
pub fn max<'a, T: Number>(queue: &Queue<'_>, expr: impl IntoExpr<'a, T>) -> Result<Option<T>> {
    named("max", || reduce(queue, &expr.into_expr(), Operation::Max))
}

fn reduce<T: Number>(queue: &Queue<'_>, expr: &Expr<'_, T>, fold: Operation) -> Result<Option<T>> {
    let values = expr.array()?;
    if values.len() == 0 {
        // Planning it checks its buffers.
        return Plan::evaluate(queue, std::slice::from_ref(values)).map(|_| None);
    }
    Plan::evaluate(queue, &[values.fold(Axes::one(0), fold)])?.item(queue).map(Some)
}
