//! Arrays with shapes, as in NumPy, on any device.
//!
//! ```
//! use cl_hl::Context;
//! use cl_hl::array::Array;
//!
//! let queue = Context::shared()?.queue()?;
//! let a = Array::from_slice(&queue, [2, 3], &[1.0f32, 2.0, 3.0, 3.0, 6.0, 9.0])?;
//!
//! let shares = &a / a.sum_axis(0);
//! assert_eq!(shares.eval()?.to_string(), "[[0.25, 0.25, 0.25],\n [0.75, 0.75, 0.75]]");
//! assert_eq!(a.matmul(a.t()).to_vec()?, [14.0, 42.0, 42.0, 126.0]);
//! assert_eq!(a.filter(a.gt(2.5))?.to_vec()?, [3.0, 3.0, 6.0, 9.0]);
//! # Ok::<(), cl_hl::Error>(())
//! ```
//!
//! An [`Array`] owns device memory. Operators and methods give an [`Expr`], which only describes a
//! result. Nothing runs, and no error shows, until [`eval`](Expr::eval), [`assign`](Array::assign),
//! [`update`](Array::update) or a read. The whole expression is then planned at once, in as few kernels
//! as possible; [`plan`](Expr::plan) shows them.
//!
//! Names follow the crate ndarray where it has one, and meanings follow the Python array API standard.
//! Types never mix silently. The manual's page `docs/arrays.md` has the rules and a table of names.

mod axes;
mod buffers;
mod complex;
mod creation;
mod element;
mod expr;
#[cfg(feature = "kernel")]
mod function;
mod graphs;
mod methods;
#[cfg(feature = "ndarray-0_17")]
mod ndarray;
mod owned;
mod plan;
mod print;
mod shape;
mod slices;
mod view_mut;

pub use axes::{Axes, Axis};
#[cfg(feature = "kernel")]
pub use cl_hl_derive::function;
pub use complex::Complex;
pub use element::{Bits, Element, Float, Inexact, Integer, Number, Real};
pub use expr::{Expr, IntoExpr};
#[cfg(feature = "kernel")]
pub use function::Function;
pub use methods::{Unique, broadcast_arrays, broadcast_shapes, concatenate, meshgrid, stack};
pub use owned::Array;
pub use plan::Plan;
pub use shape::IntoShape;
pub use slices::{AxisRange, NewAxis, Slice, Slices, step};
pub use view_mut::ArrayViewMut;
