//! Running kernels: grids, arguments, and their checks.

mod args;
mod check;
mod fit;
mod grid;
mod guards;
mod run;
mod views;

pub use args::{Arg, ArgList, Args, Local};
pub use grid::{Extent, Grid, IntoGrid};
