//! What the code from `cl-hl-build` is written in.
//!
//! That crate turns OpenCL C files into Rust functions and structs, in a build script, and
//! [`include_kernels!`](crate::include_kernels) brings them in:
//!
//! ```ignore
//! mod gpu { cl_hl::include_kernels!("blur"); }
//!
//! let weights = gpu::Weights { centre: 0.5, edge: 0.125 };
//! unsafe { gpu::blur(&queue, [w, h], &input, &mut output, weights, width) }?;
//! ```
//!
//! | In a generated signature | Pass |
//! |---|---|
//! | [`impl Target`](Target) | `&queue`, or [`variant.on(&queue)`](Variant::on) |
//! | [`impl Readable<T>`](Readable) | `&buffer`, or a view |
//! | [`impl Writable<T>`](Writable) | `&mut buffer`, a mutable view, or `buffer.aliased()` |
//!
//! The generated module also has `KERNELS`, whose type [`Kernels`] builds the program early or with
//! other defines.

mod arguments;
mod kernels;
mod variant;

pub use crate::types::overlay::Overlay;
pub use crate::types::unaligned::Unaligned;
pub use crate::types::zeroed;
pub use arguments::{ArgTuple, Readable, Writable};
pub use kernels::Kernels;
pub use variant::{On, Target, Variant};

/// Brings in the functions and types that `cl_hl_build::Kernels::new(name)` has generated in this
/// crate's build script. Give each a module of its own; see [`typed`](crate::typed).
#[macro_export]
macro_rules! include_kernels {
    ($name:literal) => {
        ::core::include!(::core::concat!(
            ::core::env!(
                "OUT_DIR",
                "`include_kernels!` needs a build.rs that calls `cl_hl_build::Kernels::generate`"
            ),
            "/",
            $name,
            "_kernels.rs"
        ));
    };
}
