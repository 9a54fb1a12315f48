//! Waiting for commands: by blocking, by `await`, by callback, and from another queue.

use super::front::Context;
use crate::engine::Fence;
use crate::error::Result;
use cl_core::{ExecutionStatus, QueueProperties, info};
use std::sync::Arc;
use std::time::Duration;

/// The end of some commands. [`wait`](Self::wait) for it, or `.await` it on any executor.
///
/// Events are for the host to know when work is done. Commands need none to be ordered.
///
/// ```
/// let ctx = cl_hl::Context::new()?;
/// let queue = ctx.queue_builder().profiling(true).build()?;
/// let mut x = queue.zeros::<f32>(1 << 16)?;
/// let ((), filled) = queue.record(|queue| queue.fill(&mut x, 1.0))?;
/// println!("the fill took {:?}", filled.duration()?);
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[derive(Clone)]
pub struct Event<'ctx> {
    pub(crate) ctx: &'ctx Context,
    /// Has an event.
    pub(crate) fence: Fence,
    /// The commands whose time counts, where that is not the fence's own.
    parts: Option<Arc<[Fence]>>,
}

impl<'ctx> Event<'ctx> {
    pub(crate) fn new(ctx: &'ctx Context, fence: Fence) -> Self {
        Self { ctx, fence, parts: None }
    }

    /// An event whose `fence` ends after all `parts`.
    pub(crate) fn joining(ctx: &'ctx Context, fence: Fence, parts: Vec<Fence>) -> Self {
        Self { ctx, fence, parts: Some(parts.into()) }
    }

    /// The event of no commands at all.
    pub(crate) fn ended(ctx: &'ctx Context) -> Result<Self> {
        let fence = Fence::user_event(&ctx.queues)?;
        fence.set(None)?;
        Ok(Self::joining(ctx, fence, Vec::new()))
    }

    /// Blocks until the commands have ended.
    #[doc(alias = "clWaitForEvents")]
    pub fn wait(&self) -> Result<()> {
        self.fence.wait()?;
        self.ctx.verdict([&self.fence])
    }

    /// Blocks until all the events, of any contexts, have ended.
    pub fn wait_all<'a>(events: impl IntoIterator<Item = &'a Self>) -> Result<()>
    where
        'ctx: 'a,
    {
        let events: Vec<_> = events.into_iter().collect();
        events.iter().try_for_each(|event| event.fence.flush())?;
        events.iter().try_for_each(|event| event.wait())
    }

    /// How far the commands have come. They are flushed, so asking again and again ends in
    /// `COMPLETE` or an error.
    #[doc(alias = "clGetEventInfo")]
    pub fn status(&self) -> Result<ExecutionStatus> {
        self.fence.flush()?;
        let status = self.fence.status()?;
        self.fence.outcome()?;
        if status.has_ended() {
            if let Some(reading) = self.ctx.lookout.look(&self.fence)? {
                return reading.flush().map(|()| ExecutionStatus::RUNNING);
            }
            self.ctx.verdict([])?;
        }
        Ok(status)
    }

    /// Calls `callback` when the commands have ended or the context is lost.
    ///
    /// A context's callbacks run one after another, on a thread that is its own. They may block and
    /// use any part of this library, and a panic ends only that callback.
    #[doc(alias = "clSetEventCallback")]
    pub fn on_complete(&self, callback: impl FnOnce(Result<()>) + Send + 'static) -> Result<()> {
        self.ctx.lookout.call_when_checked(&self.fence, callback)
    }

    /// Waits, and returns the sum of the commands' times on the device. The queue must be
    /// [`profiling`](crate::QueueBuilder::profiling).
    #[doc(alias = "clGetEventProfilingInfo")]
    pub fn duration(&self) -> Result<Duration> {
        let parts = self.parts.as_deref().unwrap_or(std::slice::from_ref(&self.fence));
        for part in parts {
            // Some drivers answer for any queue, with made-up times.
            let properties = part
                .queue()
                .map(|queue| queue.driver.core.info(info::queue::PROPERTIES))
                .transpose()?;
            refuse_if!(
                !properties.unwrap_or_default().contains(QueueProperties::PROFILING),
                Unsupported,
                "this event has no times; make its queue with `queue_builder().profiling(true)`"
            );
        }
        self.wait()?;
        let mut total = Duration::ZERO;
        for part in parts {
            let [_, start, end] = part.times()?;
            total = total.saturating_add(end.saturating_sub(start));
        }
        Ok(total)
    }
}

debug_as!(for Event<'_>, |it| "Event {{ known_to_have_ended: {} }}", it.fence.has_ended());
