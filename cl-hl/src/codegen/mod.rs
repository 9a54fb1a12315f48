//! One typed intermediate representation (IR), its checks, and the one emitter of OpenCL C.
//!
//! Rust kernels and expressions are both built as a [`Function`]. Every operation of the IR is total
//! and means what it means in Rust, so no front end has to know where C is undefined.

#![cfg_attr(not(feature = "kernel"), allow(dead_code, unused_imports))]

mod builder;
mod dependence;
mod emit;
mod ir;
mod ranges;
mod regions;
mod schedule;
mod target;
mod types;
mod unroll;

pub(crate) use builder::Function;
#[cfg(feature = "ops")]
pub(crate) use emit::{Callable, Functions, Inline, word};
pub(crate) use emit::{Interface, Source, emit_kernel};
pub(crate) use ir::*;
pub(crate) use target::Target;
pub(crate) use types::{Region, Space, Type};
