//! Running kernels: grids, arguments, and their checks.

mod args;
mod binding;
mod check;
mod fit;
mod grid;
mod guards;
mod list;
mod packed;
mod run;

pub use args::{Arg, ArgList, Args, Indirect, Local, Null};
#[cfg(feature = "kernel")]
pub(crate) use grid::Sizes;
pub use grid::{Extent, Grid, IntoGrid};
#[cfg(any(feature = "kernel", feature = "ops"))]
pub(crate) use packed::Packed;
