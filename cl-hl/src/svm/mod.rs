//! Shared virtual memory.

mod block;
mod object;
mod slice;
mod transfer;

pub(crate) use block::SvmSpan;
pub use object::{Grain, Svm};
pub use slice::{SvmSlice, SvmSliceMut};
