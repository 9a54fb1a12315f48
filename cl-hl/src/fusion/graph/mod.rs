//! Expressions as graphs. A node is an array that is described but not computed.

mod algebra;
mod linear;
mod node;
mod routine;
mod sweeps;
mod views;

pub(crate) use linear::Linear;
pub(crate) use node::{Algorithm, Axes, Memory, Node, Rule, Shape, Strided, Sweep};
pub(crate) use node::{broadcast_shapes, check_size, elements_in, too_large};
pub(crate) use routine::{Routine, RoutineKey};
pub(crate) use views::Coordinate;
