//! The four ways between a span and the host. They differ in what keeps the host's memory valid.

mod blocking;
mod mapped;
mod owned;
mod scope;

pub use mapped::{Mapped, MappedImageMut, MappedMut};
pub use owned::{HostSource, HostTarget, Transfer};
pub(super) use owned::{InFlight, Owner, SoleOwner, owner};
pub use scope::Scope;
