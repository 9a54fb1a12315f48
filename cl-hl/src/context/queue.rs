use super::front::Context;
use super::profile::{Journal, Profile};
use crate::device::{Device, Limits};
use crate::engine::{Command, Fence, QueueState, leave_behind};
use crate::error::Result;
use crate::lock::{Mutex, rank};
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
    pub(crate) state: Arc<QueueState>,
    /// Into the context's devices.
    pub(crate) device_index: usize,
    /// Counts the clones, the last of which closes the queue.
    pub(super) share: Option<Arc<()>>,
    /// Only the clone that `record` hands out has this, and its own clones.
    pub(super) recorded: Option<Arc<Recording>>,
    /// Set with `profiling`.
    pub(super) journal: Option<Arc<Journal>>,
}

/// The commands so far, or `None` once `record` has returned.
type Recording = Mutex<rank::Fences, Option<Vec<Fence>>>;

impl<'ctx> Queue<'ctx> {
    /// The context that the queue belongs to.
    pub fn context(&self) -> &'ctx Context {
        self.ctx
    }

    /// The device that runs its commands.
    #[doc(alias = "clGetCommandQueueInfo")]
    #[inline]
    pub fn device(&self) -> &'ctx Device {
        &self.ctx.devices()[self.device_index]
    }

    /// The handle in the layer below. Commands enqueued on it are ordered against other queues only
    /// inside [`run_foreign`](Self::run_foreign).
    pub fn as_core(&self) -> &cl_core::Queue {
        self.state.driver.expose()
    }

    #[inline]
    pub(crate) fn limits(&self) -> &'ctx Limits {
        &self.ctx.limits[self.device_index]
    }

    /// See [`QueueState::submit`].
    pub(crate) fn submit(&self, command: &Command<'_>) -> Result<Option<Fence>> {
        self.submit_after(command, &[], false)
    }

    /// For a command that the host will wait for. It gets an event.
    #[inline(always)]
    pub(crate) fn submit_awaited(&self, command: &Command<'_>) -> Result<Option<Fence>> {
        self.ctx.lookout.read_ahead(&self.state);
        self.submit_after(command, &[], true)
    }

    #[inline(always)]
    pub(crate) fn submit_after(
        &self,
        command: &Command<'_>,
        after: &[Fence],
        wants_event: bool,
    ) -> Result<Option<Fence>> {
        let wants_event = wants_event || self.recorded.is_some() || self.journal.is_some();
        let fence = self.ctx.pool.with_room(
            #[inline(always)]
            || self.state.submit(command, after, wants_event),
        )?;
        Ok(fence.inspect(|fence| self.note(command, fence)))
    }

    /// Shows a command to `record` and the profile.
    #[inline(always)]
    pub(crate) fn note(&self, command: &Command<'_>, fence: &Fence) {
        if let Some(recorded) = &self.recorded {
            recorded.lock().iter_mut().for_each(|parts| parts.push(fence.clone()));
        }
        if let Some(journal) = &self.journal {
            journal.add(command, fence);
        }
    }
}

/// Profiling.
impl Queue<'_> {
    /// Waits for the commands issued so far, and returns their names and times. The queue must be
    /// [`profiling`](crate::QueueBuilder::profiling).
    pub fn profile(&self) -> Result<Profile> {
        let journal = self.journal.as_ref().ok_or_else(|| {
            error!(
                Unsupported,
                "this queue keeps no times; make it with `queue_builder().profiling(true)`"
            )
        })?;
        let (profile, suspected) = journal.profile()?;
        self.ctx.verdict(&suspected).map(|()| profile)
    }

    /// Leaves the commands issued so far, such as a warm-up, out of later profiles.
    pub fn clear_profile(&self) {
        self.journal.iter().for_each(|journal| journal.clear());
    }
}

impl Drop for Queue<'_> {
    fn drop(&mut self) {
        if self.share.take().and_then(Arc::into_inner).is_some() {
            leave_behind(&self.state);
            self.ctx.queues.close(&self.state);
        }
    }
}

debug_as!(for Queue<'_>, |queue|
    "Queue {{ device: {:?}, in_order: {} }}", queue.device(), queue.state.driver.in_order);
