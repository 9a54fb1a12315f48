//! From source to kernels with signatures.

mod advice;
mod binaries;
mod builder;
mod built;
mod built_in;
mod core;
mod define;
#[allow(missing_docs, reason = "it is for cl-hl-build alone")]
pub mod embedding;
mod facts;
mod groups;
mod kernel;
mod link;
mod log;
mod options;
mod probe;
mod saved;
mod signature;
mod source;
mod spirv;
mod unit;
mod workarounds;

pub use builder::ProgramBuilder;
pub use built::Program;
pub(crate) use core::ProgramCore;
pub(crate) use facts::{Fact, TypeFacts};
pub use kernel::Kernel;
pub(crate) use kernel::{KernelCore, LastFit};
pub use link::{CompiledObject, Linker};
pub use signature::{Parameter, Signature};
pub(crate) use signature::{ParameterKind, Type};
pub(crate) use source::Embedded;
pub use spirv::SpirvBuilder;
#[cfg(any(feature = "kernel", feature = "ops"))]
pub(crate) use workarounds::optimiser_option;
#[cfg(any(feature = "kernel", feature = "ops"))]
pub(crate) use workarounds::{enforces_kernel_limits, quiet_option};
