//! Running kernels: grids, arguments, and their checks.

mod args;
mod check;
mod fit;
mod grid;
mod guards;
mod indirect;
mod objects;
mod repeat;
mod run;
mod views;

pub use args::{Arg, ArgList, Args, Local};
pub use grid::{Extent, Grid, IntoGrid};
pub use indirect::Indirect;
pub use objects::Null;
