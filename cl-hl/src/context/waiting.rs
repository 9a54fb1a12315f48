use super::completion::Wait;
use super::event::Event;
use super::queue::Queue;
use crate::driver::no_event;
use crate::engine::{Command, Fence};
use crate::error::Result;
use crate::lock::Mutex;
use std::sync::Arc;
use std::time::Duration;

/// Waiting.
impl<'ctx> Queue<'ctx> {
    /// Sends the commands issued so far to the device, without waiting. Waits and reads do it too.
    #[doc(alias = "clFlush")]
    pub fn flush(&self) -> Result<()> {
        self.state.driver.flush()
    }

    /// Blocks until the commands issued so far have ended.
    #[doc(alias = "clFinish")]
    pub fn finish(&self) -> Result<()> {
        if self.state.has_nothing_to_report() {
            return self.ctx.verdict([]);
        }
        // clFinish reports success after a failed command; the wait for an event does not.
        self.marker()?.wait()
    }

    /// [`finish`](Self::finish) for at most `limit`. A time-out cancels nothing.
    pub fn finish_timeout(&self, limit: Duration) -> Result<Wait> {
        self.marker()?.wait_timeout(limit)
    }

    /// Waits for the commands issued so far, and makes the queue usable again if they came after a
    /// [kernel's panic](crate::ErrorKind::KernelPanic). What that kernel wrote stays incomplete.
    ///
    /// A panic of this queue's own kernels is cleared for every queue. One that it has only inherited,
    /// through memory or an event, is cleared for this queue alone, so the panicking queue's user
    /// still hears of it.
    pub fn clear_panic(&self) -> Result<()> {
        let Event { fence, .. } = self.marker()?;
        fence.wait()?;
        self.ctx.lookout.clear(&self.state, &fence)
    }

    /// An event for all commands issued so far.
    #[doc(alias = "clEnqueueMarkerWithWaitList")]
    pub fn marker(&self) -> Result<Event<'ctx>> {
        let fence = self.submit_awaited(&Command::marker())?;
        Ok(Event::new(self.ctx, fence.ok_or_else(no_event)?))
    }

    /// Holds later commands back until all earlier ones have ended, as an in-order queue does anyway.
    #[doc(alias = "clEnqueueBarrierWithWaitList")]
    pub fn barrier(&self) -> Result<()> {
        self.submit(&Command::barrier(&[])).map(drop)
    }

    /// Holds later commands back until `event` has ended. The host does not wait.
    pub fn wait_for(&self, event: &Event<'_>) -> Result<()> {
        self.ctx.check_owns(event.ctx, "the event")?;
        self.ctx.shutdown.expect_waiter(&event.fence)?;
        let after = std::slice::from_ref(&event.fence);
        self.submit_after(&Command::barrier(&[]), after, false).map(drop)
    }

    /// [`wait_for`](Self::wait_for) each of the events.
    pub fn wait_for_all<'a, 'e: 'a>(
        &self,
        events: impl IntoIterator<Item = &'a Event<'e>>,
    ) -> Result<()> {
        events.into_iter().try_for_each(|event| self.wait_for(event))
    }

    /// Runs `commands`, and returns an event for just what it issued through the queue it is given.
    pub fn record<R>(&self, commands: impl FnOnce(&Self) -> Result<R>) -> Result<(R, Event<'ctx>)> {
        let recording = Arc::new(Mutex::new(Some(Vec::new())));
        let mut recorder = self.clone();
        recorder.recorded = Some(Arc::clone(&recording));
        let result = commands(&recorder);
        let parts = recording.lock().take().unwrap_or_default();
        if let Some(outer) = &self.recorded {
            outer.lock().iter_mut().for_each(|all| all.extend_from_slice(&parts));
        }
        let result = result?;
        let is_suspected = parts.iter().any(Fence::is_suspected);
        let reads_ahead = is_suspected && self.ctx.lookout.read_ahead(&self.state);
        let end = match &parts[..] {
            [] => return Ok((result, Event::ended(self.ctx)?)),
            [.., last] if !is_suspected && parts.iter().all(Fence::has_ended) => last.clone(),
            [only] if !reads_ahead => only.clone(),
            // Threads may have shared the queue, so the last in the list need not be the last to run.
            all => self.state.submit(&Command::marker(), all, true)?.ok_or_else(no_event)?,
        };
        Ok((result, Event::joining(self.ctx, end, parts)))
    }
}
