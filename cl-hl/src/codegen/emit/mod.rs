//! The IR as OpenCL C 1.2.

mod cooperation;
mod hiding;
#[cfg(feature = "ops")]
mod inline;
mod kernel;
mod names;
mod operations;
mod prelude;
mod statements;
mod tables;
mod uses;
mod writer;

pub(crate) use kernel::{Interface, Source, emit_kernel};
#[cfg(feature = "ops")]
pub(crate) use {
    inline::{Callable, Functions, Inline},
    writer::word,
};
