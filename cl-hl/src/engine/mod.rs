//! The order of commands, their failure, and the life of work in flight.
//!
//! Each command leaves a [`Fence`] in the hazards of the [`Resource`]s that it uses, and a later
//! command waits for the fences that it conflicts with. The commands of an in-order queue that shares
//! no data form a **run**: they share one fence, which gets an event only when something needs one.

mod callers;
mod context_state;
mod discards;
mod fence;
mod hazards;
mod history;
mod ledger;
mod lookout;
mod overruns;
mod pool;
mod queue_list;
mod queue_state;
mod reading;
mod record;
mod release;
mod resource;
mod shutdown;
mod signal;
mod staging;
mod submit;
mod user_event;
mod watcher;

#[cfg(any(feature = "kernel", feature = "array"))]
pub(crate) use crate::driver::RECORD_WORDS;
pub(crate) use context_state::ContextState;
#[cfg(feature = "ops")]
pub(crate) use context_state::Explain;
pub(crate) use fence::Fence;
pub(crate) use lookout::Lookout;
pub(crate) use overruns::Overruns;
pub(crate) use pool::SizeClass;
pub use pool::{Pool, PoolStats};
pub(crate) use queue_list::QueueList;
pub(crate) use queue_state::QueueState;
pub(crate) use resource::{Command, Exclusive, HostTransfer, Resource, Span};
pub(crate) use shutdown::{Shutdown, leave_behind};
pub use staging::Staging;
pub(crate) use staging::{PinnedBlock, Stager, Way};
pub(crate) use watcher::{Watch, keep_until_ended};
