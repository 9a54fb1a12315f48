//! From a stage of a plan to a running kernel.

mod blueprint;
mod formula;
mod functions;
mod geometry;
mod hardware;
mod kernel;
mod launch;
mod source;

pub(crate) use blueprint::{Attempt, Blueprint, Tile, stepping_down};
pub(super) use formula::{NUMBERS_AT, Output, Pass, Step, Steps, Work};
pub(super) use geometry::{Extent, Form, LONGEST_ROW_ON_CHIP, STRIP_ROWS};
pub(crate) use geometry::{longest_sorted_row, most_bins, scan_tile};
pub(crate) use hardware::{Hardware, Style};
pub(super) use kernel::{Access, Body, Draft, FIRST_STEP, Kernel, SLICE, Space};
pub(super) use launch::{Runner, Stage};
pub(crate) use source::GROUP_SCAN;
