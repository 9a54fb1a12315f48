//! Platforms and devices: finding them and asking them.

mod feature;
mod handles;
mod hardware;
mod limits;
mod queries;

pub use feature::Feature;
pub use handles::{Device, Platform};
pub use hardware::Timers;
pub(crate) use limits::Limits;
