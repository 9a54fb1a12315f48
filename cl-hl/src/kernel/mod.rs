//! Kernels written in Rust: what they may call, and how they are launched.
//!
//! ```
//! use cl_hl::kernel::{Atomic, Item};
//! use cl_hl::{Context, kernel};
//!
//! #[kernel]
//! fn count(item: Item, bytes: &[u8], bins: &[Atomic<u32>]) {
//!     bins[bytes[item.global_id(0)] as usize].fetch_add(1);
//! }
//!
//! # fn main() -> cl_hl::Result<()> {
//! let ctx = Context::new()?;
//! let queue = ctx.queue()?;
//! let (bytes, mut bins) = (queue.upload(b"hello")?, queue.zeros::<u32>(256)?);
//! count(&queue, bytes.len(), &bytes, &mut bins)?;
//! assert_eq!(queue.download(&bins)?[b'l' as usize], 2);
//! # Ok(())
//! # }
//! ```
//!
//! A kernel cannot touch memory outside its arguments, so launching it is safe. It means what Rust
//! means in a release build. What would panic there makes later waits and reads fail with
//! [`KernelPanic`](crate::ErrorKind::KernelPanic), until [`clear_panic`](crate::Queue::clear_panic).
//! The manual's page `docs/kernels.md` lists the part of Rust that kernels may use.

#[allow(missing_docs)]
mod built;
mod device;
mod groups;
#[allow(missing_docs)]
mod launch;
mod lower;
mod message;
mod numbers;
mod twin;

pub use cl_hl_derive::source_of;
pub use device::{Atomic, AtomicElement, Item};
pub use numbers::{Float, Integer, Number};
#[cfg(feature = "array")]
pub(crate) use {lower::translate_function, twin::facts::Function as FunctionId};

#[doc(hidden)]
#[allow(missing_docs)]
pub mod expansion {
    pub use super::built::Definition;
    pub use super::launch::Argument;
    pub use super::twin::*;
}
