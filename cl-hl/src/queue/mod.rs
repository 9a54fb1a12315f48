//! Queues, and the commands that touch no memory. The others sit with what they work on.

mod builder;
mod profiling;
mod waiting;

pub use builder::QueueBuilder;

use crate::context::Context;
use crate::device::{Device, Limits};
use crate::engine::{Command, Lane, Stamp};
use crate::error::Result;
use crate::profile::Journal;
use cl_core::Events;
use parking_lot::Mutex;
use std::fmt;
use std::sync::Arc;

/// Sends commands to one device. Threads may share it, and a clone is the same queue.
///
/// Commands on the same buffer run in the order they were issued, on this and every other queue of
/// the context; commands that only read it may run together. Dropping a queue does not wait, and
/// its commands still run.
///
/// ```
/// let ctx = cl_hl::Context::new()?;
/// let (first, second) = (ctx.queue()?, ctx.queue()?);
/// let mut x = first.zeros::<u8>(4)?;
/// first.fill(&mut x.slice_mut(2..)?, 9)?;
/// assert_eq!(second.download(&x)?, [0, 0, 9, 9]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[derive(Clone)]
pub struct Queue<'ctx> {
    pub(crate) ctx: &'ctx Context,
    pub(crate) lane: Arc<Lane>,
    /// Into the context's devices.
    pub(crate) device_index: usize,
    /// Counts the clones, the last of which closes the lane.
    share: Option<Arc<()>>,
    /// Only the clone that `record` hands out has this, and its own clones.
    recorded: Option<Arc<Recording>>,
    /// Set with `profiling`.
    journal: Option<Arc<Journal>>,
}

/// The commands so far, or `None` once `record` has returned.
type Recording = Mutex<Option<Vec<Arc<Stamp>>>>;

impl<'ctx> Queue<'ctx> {
    /// The context that the queue belongs to.
    pub fn context(&self) -> &'ctx Context {
        self.ctx
    }

    /// The device that runs its commands.
    #[doc(alias = "clGetCommandQueueInfo")]
    pub fn device(&self) -> &'ctx Device {
        &self.ctx.devices()[self.device_index]
    }

    /// The handle in the layer below. Commands enqueued on it are ordered against other queues only
    /// inside [`run_foreign`](Self::run_foreign).
    pub fn as_core(&self) -> &cl_core::Queue {
        &self.lane.core
    }

    #[inline]
    pub(crate) fn limits(&self) -> &'ctx Limits {
        &self.ctx.limits[self.device_index]
    }

    /// Issues a command. `enqueue` makes the one driver call, passing the events on. After an error
    /// the command is not in flight.
    #[inline]
    pub(crate) fn submit(
        &self,
        mut command: Command<'_>,
        mut enqueue: impl FnMut(&cl_core::Queue, Events<'_>) -> cl_core::Result<()>,
    ) -> Result<Option<Arc<Stamp>>> {
        command.wants_event |= self.wants_events();
        let stamp = self.ctx.pool.with_room(|| self.lane.submit(&command, &mut enqueue))?;
        if let Some(stamp) = &stamp {
            self.note(&command, stamp);
        }
        Ok(stamp)
    }

    /// Whether `record` or the profile needs an event for every command.
    #[inline]
    pub(crate) fn wants_events(&self) -> bool {
        self.recorded.is_some() || self.journal.is_some()
    }

    /// Shows a command to `record` and the profile.
    pub(crate) fn note(&self, command: &Command<'_>, stamp: &Arc<Stamp>) {
        if let Some(recorded) = &self.recorded {
            recorded.lock().iter_mut().for_each(|parts| parts.push(Arc::clone(stamp)));
        }
        if let Some(journal) = &self.journal {
            journal.add(command, stamp);
        }
    }

    /// [`submit`](Self::submit) for a command that somebody will wait for.
    pub(crate) fn submit_with_event(
        &self,
        command: Command<'_>,
        enqueue: impl FnMut(&cl_core::Queue, Events<'_>) -> cl_core::Result<()>,
    ) -> Result<Arc<Stamp>> {
        let stamp = self.submit(Command { wants_event: true, ..command }, enqueue)?;
        stamp.ok_or_else(|| error!(Driver, "the driver made no event for {}", command.verb))
    }
}

impl Drop for Queue<'_> {
    fn drop(&mut self) {
        if self.share.take().and_then(Arc::into_inner).is_some() {
            self.ctx.shutdown.leave_behind(&self.lane);
            self.lane.close();
        }
    }
}

impl fmt::Debug for Queue<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Queue")
            .field("device", self.device())
            .field("in_order", &self.lane.in_order)
            .finish()
    }
}
