//! The ways between a span and the host. They differ in what keeps the host's memory valid.

mod borrowed;
mod mapped;
mod owned;

pub use borrowed::Scope;
pub use mapped::{Mapped, MappedImageMut, MappedMut};
pub use owned::{HostSource, HostTarget, Transfer};
pub(super) use owned::{InFlight, Owner, SoleOwner, owner};
