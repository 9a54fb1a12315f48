//! From source to kernels with signatures.

mod builder;
mod built;
mod facts;
mod kernel;
mod log;
mod probe;
mod signature;
mod source;

pub use builder::ProgramBuilder;
pub use built::Program;
pub(crate) use facts::Fact;
pub use kernel::Kernel;
#[cfg(feature = "ops")]
pub(crate) use kernel::KernelCore;
pub(crate) use signature::{Kind, Type};
pub use signature::{Parameter, Signature};
