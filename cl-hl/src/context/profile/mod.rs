//! Where the device's time went.

mod journal;
mod report;
mod table;
mod trace;

pub(super) use journal::Journal;
pub use report::{Profile, ProfileTotal, TimedCommand};
