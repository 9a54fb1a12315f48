//! Cuts a graph into stages. A stage is one kernel, or an algorithm of the layer above.
//!
//! The planner tries to lower a whole expression into one kernel. Where a part does not fit, it first
//! plans that part into temporary memory, and tries again.

mod aliasing;
mod cache;
mod filter;
mod lowering;
mod planner;
mod routines;
mod sharing;
mod space;
mod stages;
mod store;
mod text;

pub(crate) use filter::filter;
pub(crate) use stages::Plan;
pub(crate) use store::Store;
