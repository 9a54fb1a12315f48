//! From a kernel's twin to the IR, and on to its source.
//!
//! This checks the types once more and makes every check of an index itself, so guarantee 10 holds
//! also for a twin that no macro has written.

#[macro_use]
mod state;

mod builtins;
#[cfg(feature = "array")]
mod callable;
mod calls;
mod control;
mod entry;
mod expressions;
mod formats;
mod indexing;
mod memory;
mod operators;
mod patterns;
mod terms;

#[cfg(feature = "array")]
pub(crate) use callable::translate_function;
pub(super) use entry::{Parameter, Translation, translate};
pub(super) use state::Packed;
