//! Making buffers, and moving data to, from and between them.

mod blocking;
mod create;
mod direct;
mod map;
mod on_device;
mod owned;
mod scope;
mod staged;

pub(crate) use blocking::with_room;
pub use create::BufferBuilder;
pub(crate) use direct::check_lengths;
pub use map::{Mapped, MappedMut};
pub use owned::{HostSource, HostTarget, Transfer};
pub use scope::Scope;
