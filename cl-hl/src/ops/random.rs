//! Random arrays. Element `i` is a function of the seed and `i` alone (Philox4x32-10), so they are
//! expressions like any other and take no memory. They are not for cryptography.

use super::element::{Element, Float, Number};
use super::elementwise::assign;
use super::expr::Expr;
use crate::context::Queue;
use crate::error::Result;
use crate::fusion::Node;
use crate::memory::AsViewMut;

/// `len` random numbers: floats from 0 up to but without 1, or integers over their whole range.
///
/// A seed gives the same numbers on every device, and a longer array starts with the shorter one.
/// Use another seed for each array that should be independent.
///
/// ```
/// use cl_hl::{Context, ops};
///
/// let ctx = Context::new()?;
/// let queue = ctx.queue()?;
/// let dice = ops::uniform::<u32>(6000, 7) % 6 + 1;
/// let sixes = ops::sum(&queue, dice.eq(6).cast::<u32>())?;
/// assert!((900..1100).contains(&sixes));
/// # Ok::<(), cl_hl::Error>(())
/// ```
pub fn uniform<'a, T: Number>(len: usize, seed: u64) -> Expr<'a, T> {
    Expr::leaf(Node::uniform(T::TYPE, &[len], seed))
}

/// `len` normally distributed numbers with mean 0 and variance 1. Between devices they differ
/// by rounding.
pub fn normal<'a, T: Float>(len: usize, seed: u64) -> Expr<'a, T> {
    Expr::leaf(Node::normal(T::TYPE, &[len], seed))
}

/// Fills a buffer or view with [`uniform`] numbers.
pub fn fill_uniform<T: Number>(
    queue: &Queue<'_>,
    out: &mut impl AsViewMut<T>,
    seed: u64,
) -> Result<()> {
    let len = out.as_view().len();
    assign(queue, out, uniform::<T>(len, seed))
}

/// Fills a buffer or view with [`normal`] numbers.
pub fn fill_normal<E: Element<Value: Float>>(
    queue: &Queue<'_>,
    out: &mut impl AsViewMut<E>,
    seed: u64,
) -> Result<()> {
    let len = out.as_view().len();
    assign(queue, out, normal::<E::Value>(len, seed))
}
