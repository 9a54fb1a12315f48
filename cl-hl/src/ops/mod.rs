//! Array operations that need no kernel source and no `unsafe`.
//!
//! ```
//! use cl_hl::{Context, ops};
//!
//! let ctx = Context::new()?;
//! let queue = ctx.queue()?;
//! let (x, y) = (queue.upload(&[3.0f32, 1.0, 2.0])?, queue.upload(&[1.0f32, 1.0, 2.0])?);
//!
//! assert_eq!(ops::sum(&queue, &x * &y)?, 8.0);
//! let mut z = ops::eval(&queue, 2.0 * &x + &y)?;
//! ops::update(&queue, &mut z, |z| z * &x - 1.0)?;
//! ops::sort(&queue, &mut z)?;
//! assert_eq!(queue.download(&z)?, [2.0, 11.0, 20.0]);
//! # Ok::<(), cl_hl::Error>(())
//! ```
//!
//! Arithmetic on borrowed buffers and views gives an [`Expr`], which runs as one kernel however long
//! it is. That kernel is built the first time that a context meets an expression of its shape;
//! other buffers, lengths and numbers build nothing.
//!
//! Operations are ordinary commands of the queue. Only [`sum`], [`min`] and [`max`] wait. Views may
//! start at any element, and lengths that differ are a `Range` error.

mod calls;
mod element;
mod elementwise;
mod expr;
mod matmul;
mod random;
mod reduce;
mod scan;
mod sort;

pub use element::{Element, Float, Key, MatrixElement, Number};
pub use elementwise::{assign, eval, update};
pub use expr::{Expr, IntoExpr, expr, index};
pub use matmul::{matmul, matmul_f16};
pub use random::{fill_normal, fill_uniform, normal, uniform};
pub use reduce::{max, min, sum};
pub use scan::{exclusive_scan, inclusive_scan};
pub use sort::{sort, sort_by_key};

#[cfg(feature = "array")]
pub(crate) use {
    element::IntoConstant,
    element::Typed,
    matmul::product,
    sort::{SORT, sorted_bits},
};
