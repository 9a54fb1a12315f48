//! What each operation is made of, as nodes of `fusion`. Nothing here knows the Rust type of an element.

pub(super) mod changes;
pub(super) mod complex;
pub(super) mod elementwise;
pub(super) mod indexing;
mod parts;
pub(super) mod products;
pub(super) mod reductions;
pub(super) mod sequences;
pub(super) mod shapes;
pub(super) mod sorting;

pub(super) use indexing::Caller;
pub(super) use parts::{Parts, check_rank, check_shape, common_shape};
