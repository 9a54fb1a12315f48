//! Shared virtual memory.

mod block;
mod object;
mod transfer;
mod view;

pub(crate) use block::SvmSpan;
pub use object::{Grain, Svm};
pub use view::{SvmView, SvmViewMut};
