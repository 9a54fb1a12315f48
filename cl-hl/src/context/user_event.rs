use super::event::Event;
use super::front::Context;
use crate::engine::Fence;
use crate::error::{Result, log_failure};
use std::fmt;

/// An event that the host ends, to hold queues back until then.
///
/// Failing or dropping it while something waits for it loses the context: waits and reads return
/// [`ContextLost`](crate::ErrorKind::ContextLost) from then on. The commands behind it still run,
/// because drivers cannot be trusted to cancel them.
///
/// While a queue waits for it, the context's dropped objects are not released, as the
/// specification demands.
///
/// ```
/// let ctx = cl_hl::Context::new()?;
/// let queue = ctx.queue()?;
/// let mut x = queue.zeros::<i32>(2)?;
/// let gate = ctx.user_event()?;
/// queue.wait_for(gate.event())?;
/// queue.fill(&mut x, 7)?; // held back
/// gate.complete()?;
/// assert_eq!(queue.download(&x)?, [7, 7]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "dropping a user event fails it"]
pub struct UserEvent<'ctx>(Event<'ctx>);

impl Context {
    /// A new, unset user event.
    #[doc(alias = "clCreateUserEvent")]
    pub fn user_event(&self) -> Result<UserEvent<'_>> {
        Ok(UserEvent(Event::new(self, Fence::user_event(&self.queues)?)))
    }
}

impl<'ctx> UserEvent<'ctx> {
    /// What queues and threads wait for. Clone it to keep it past [`complete`](Self::complete).
    pub fn event(&self) -> &Event<'ctx> {
        &self.0
    }

    /// Lets everything that waits go on. On NVIDIA it returns when the driver has passed the
    /// commands that it sets free on to the device.
    #[doc(alias = "clSetUserEventStatus")]
    pub fn complete(self) -> Result<()> {
        self.0.fence.set(None)
    }

    /// Gives everything that waits, now or later, an error with this reason.
    pub fn fail(self, reason: impl fmt::Display) -> Result<()> {
        self.0.fence.set(Some(error!(ContextLost, "a user event was failed: {reason}")))
    }
}

impl Drop for UserEvent<'_> {
    fn drop(&mut self) {
        let dropped =
            error!(ContextLost, "a user event was dropped while awaited; call `complete` on it");
        log_failure(self.0.fence.set(Some(dropped)), "dropping a user event");
        self.0.ctx.shutdown.forget_gate(&self.0.fence);
    }
}
