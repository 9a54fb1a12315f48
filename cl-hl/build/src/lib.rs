//! Turns OpenCL C files into Rust functions and structs for [`cl_hl`], so that `cargo build` finds a
//! wrong call. It needs libclang 13 or later, and no OpenCL driver.
//!
//! ```no_run
//! // build.rs
//! fn main() -> cl_hl_build::Result<()> {
//!     cl_hl_build::Kernels::new("blur")
//!         .file("kernels/common.cl")
//!         .file("kernels/blur.cl")
//!         .include_dir("kernels/my headers")
//!         .define("TILE", 16)
//!         .generate()
//! }
//! ```
//!
//! ```ignore
//! // main.rs, for `kernel void blur(global const float *in, global float *out, Weights w, uint width)`
//! mod gpu { cl_hl::include_kernels!("blur"); }
//!
//! let weights = gpu::Weights { centre: 0.5, edge: 0.125 };
//! unsafe { gpu::blur(&queue, [w, h], &input, &mut output, weights, width) }?;
//! ```
//!
//! [`Kernels`] has the settings, and [`cl_hl::typed`] says what the functions take.

#![forbid(unsafe_code)]
#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used, clippy::panic))]

/// An [`Error`] of the kind `Build`.
macro_rules! error {
    ($($message:tt)+) => {
        cl_hl::__build::error(cl_hl::ErrorKind::Build, format!($($message)+))
    };
}

mod cargo;
mod kernels;
mod model;
mod read;
mod write;

pub use cl_hl::{Error, ErrorKind, Result};
pub use kernels::Kernels;
