//! What the calls of `ops` share.

use super::element::Element;
use super::expr::{IntoExpr, memory_of};
use crate::context::Queue;
use crate::error::Result;
use crate::fusion::{Node, Plan, Store, check_writable};
use crate::memory::{View, ViewMut};

/// Runs an operation and puts its name in front of any error.
pub(super) fn named<T>(name: &str, operation: impl FnOnce() -> Result<T>) -> Result<T> {
    during!(operation(), "ops::{name}")
}

/// Stores what `work` makes of an expression, in a destination of the same length.
pub(super) fn store<'a, E: Element>(
    queue: &Queue<'_>,
    out: ViewMut<'_, E>,
    expr: impl IntoExpr<'a, E::Value>,
    work: impl for<'n> FnOnce(&Node<'n>) -> Node<'n>,
) -> Result<()> {
    let (expr, place) = (expr.into_expr(), memory_of(View::<E>::new(out.span)));
    let (values, destination) = (expr.node(), out.len());
    values.check()?;
    check_writable(queue, out.span, "the destination")?;
    let len = values.shape.first().copied().unwrap_or(destination);
    refuse_if!(
        len != destination,
        Range,
        "the destination has {destination} elements, but the expression has {len}; `slice` the longer one"
    );
    let values = work(&values.broadcast(&place.shape)).cast(E::TYPE);
    Plan::store(queue, &Store::new([&place], [&values]))?.run(queue)
}
