//! Making buffers, and moving data to, from and between them.

mod blocking;
mod create;
mod direct;
mod map;
mod on_device;
mod owned;
mod scope;
mod staged;

pub use create::BufferBuilder;
pub use map::{Mapped, MappedRef};
pub use owned::{HostSource, HostTarget, Transfer};
pub use scope::Scope;
