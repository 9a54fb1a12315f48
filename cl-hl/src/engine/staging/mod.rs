//! Moving plain host memory at nearly the rate of pinned memory.
//!
//! A device with its own memory copies quickly only to and from pinned memory. A large transfer
//! therefore goes through a ring of pinned chunks: threads copy between the user's
//! slice and the ring while the device copies between the ring and its memory. A small one is
//! bounced off one block by the caller alone.

mod pinned;
mod relay;
mod stager;

pub(crate) use pinned::PinnedBlock;
pub use stager::Staging;
pub(crate) use stager::{Stager, Way};
