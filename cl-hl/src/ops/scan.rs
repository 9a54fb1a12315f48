//! Running sums.

use super::calls::{named, store};
use super::element::Element;
use super::expr::IntoExpr;
use crate::codegen::Operation;
use crate::context::Queue;
use crate::error::Result;
use crate::fusion::{Axes, Node};
use crate::memory::AsViewMut;

/// Stores running sums: `out[i]` is the sum of `expr[..=i]`.
///
/// Integers wrap. Floats are added in an order that is the same on every run, and if none is
/// negative the sums never go down.
///
/// ```
/// use cl_hl::{Context, ops};
///
/// let ctx = Context::new()?;
/// let queue = ctx.queue()?;
/// let (x, mut sums) = (queue.upload(&[3u32, 1, 4])?, queue.zeros::<u32>(3)?);
/// ops::inclusive_scan(&queue, &mut sums, &x)?;
/// assert_eq!(queue.download(&sums)?, [3, 4, 8]);
/// ops::exclusive_scan(&queue, &mut sums, &x * 10)?;
/// assert_eq!(queue.download(&sums)?, [0, 30, 40]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[doc(alias = "cumsum", alias = "prefix_sum")]
pub fn inclusive_scan<'a, E: Element>(
    queue: &Queue<'_>,
    out: &mut impl AsViewMut<E>,
    expr: impl IntoExpr<'a, E::Value>,
) -> Result<()> {
    named("inclusive_scan", || store(queue, out.as_view_mut(), expr, |it| sums(it, true)))
}

/// Stores running sums: `out[i]` is the sum of `expr[..i]`. See [`inclusive_scan`].
pub fn exclusive_scan<'a, E: Element>(
    queue: &Queue<'_>,
    out: &mut impl AsViewMut<E>,
    expr: impl IntoExpr<'a, E::Value>,
) -> Result<()> {
    named("exclusive_scan", || store(queue, out.as_view_mut(), expr, |it| sums(it, false)))
}

pub(super) fn sums<'a>(values: &Node<'a>, is_inclusive: bool) -> Node<'a> {
    values.scan(Axes::one(0), Operation::Add, is_inclusive)
}
