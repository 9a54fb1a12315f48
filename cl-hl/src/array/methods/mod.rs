//! The public operations, as tables. Each row gives a method to `Expr` and the same one to `Array`.

#[macro_use]
mod table;

mod changes;
mod elementwise;
#[cfg(feature = "kernel")]
mod functions;
mod indexing;
mod operators;
mod products;
mod reading;
mod reductions;
mod sets;
mod shapes;
mod sorting;

pub use sets::Unique;
pub use shapes::{broadcast_arrays, broadcast_shapes, concatenate, meshgrid, stack};
