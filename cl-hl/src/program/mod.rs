//! From source to kernels with signatures.

mod advice;
mod binaries;
mod builder;
mod built;
mod built_in;
mod define;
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

pub use builder::ProgramBuilder;
pub use built::Program;
pub(crate) use facts::{Fact, TypeFacts};
pub(crate) use kernel::Fit;
pub use kernel::Kernel;
#[cfg(feature = "ops")]
pub(crate) use kernel::KernelCore;
pub use link::{CompiledObject, Linker};
pub(crate) use signature::{Kind, Type};
pub use signature::{Parameter, Signature};
pub use spirv::SpirvBuilder;
