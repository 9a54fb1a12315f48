//! The one path that every command takes: ordering, failure and the lifetime of work in flight.
//!
//! A [`Lane`] is a driver's queue. Each command leaves a [`Stamp`] on the [`Track`] of the memory
//! it uses, and a later command waits for the stamps that it conflicts with. While a context has
//! one in-order queue, commands share an open stamp that has no event; a marker seals it when
//! something first needs to wait for it.
//!
//! Locks are taken in this order: the turn with sub-buffers, a kernel, the staging ring, the pool, a
//! track's mapping, the list of lanes, one lane (or all, under the list's lock), tracks by address,
//! the gates. No user code runs under any of them.

mod callers;
mod discards;
mod gates;
mod kept;
mod lane;
mod overruns;
mod pool;
mod ranges;
mod shared;
mod shutdown;
mod stamp;
mod track;
mod watcher;

pub(crate) use gates::Held;
pub(crate) use kept::{Kept, keep_while_used};
pub(crate) use lane::{Command, Lane, OpenRun, enqueue_barrier, enqueue_marker};
pub(crate) use overruns::{GUARD_BYTE, GUARD_SIZE, Overruns};
pub(crate) use pool::{Class, Spare};
pub use pool::{Pool, PoolStats};
pub(crate) use ranges::AddressRanges;
pub(crate) use shared::Shared;
pub(crate) use shutdown::Shutdown;
pub(crate) use stamp::Stamp;
pub(crate) use track::{Track, Use};
pub(crate) use watcher::{Watch, call_when_ended, keep_until_ended};
