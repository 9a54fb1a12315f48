//! Shared virtual memory.

mod commands;
mod front;
mod view;

pub use front::{Grain, Svm};
pub use view::{SvmView, SvmViewMut};
