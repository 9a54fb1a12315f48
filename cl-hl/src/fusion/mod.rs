//! The engine under `ops` and `array`: expressions as graphs, their plans, and the kernels that run them.
//!
//! `graph/` is what has been written. `plan/` cuts a graph into as few stages as it can. `device/`
//! makes a kernel of each stage, from a template and generated functions, and launches it.

#![cfg_attr(not(feature = "array"), allow(dead_code, unused_imports))]

mod checks;
mod device;
mod graph;
mod number;
mod plan;

pub(crate) use checks::{check_readable, check_writable};
pub(crate) use device::{Attempt, Blueprint, GROUP_SCAN, Hardware, Style, Tile, stepping_down};
pub(crate) use device::{longest_sorted_row, most_bins};
pub(crate) use graph::*;
pub(crate) use number::Class;
pub use number::{Constant, Type};
pub(crate) use plan::{Plan, Store, filter};
