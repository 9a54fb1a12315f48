//! Platforms and devices: finding them, asking them, choosing one.

mod choice;
mod feature;
mod handles;
mod hardware;
mod limits;
mod queries;

pub(crate) use choice::{best_of_kind, default_device};
pub use feature::Feature;
pub use handles::{Device, Platform};
pub use hardware::Timers;
pub(crate) use limits::Limits;
