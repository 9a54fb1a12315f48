use super::event::Event;
use crate::engine::{Fence, Watch};
use crate::error::Result;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{self, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

/// The future of an [`Event`]. It works on any executor and does not spin.
#[must_use = "futures do nothing unless awaited"]
pub struct Completion<'ctx> {
    watch: Option<Watch>,
    /// What is watched once the commands have ended, until it is known whether one has panicked.
    reading: Option<Fence>,
    pub(crate) event: Event<'ctx>,
}

impl Future for Completion<'_> {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, task: &mut task::Context<'_>) -> Poll<Result<()>> {
        let fence = &self.event.fence;
        let ended = fence.poll()?;
        fence.outcome()?;
        if ended {
            let Some(reading) = self.event.ctx.lookout.look(fence)? else {
                return Poll::Ready(self.event.ctx.verdict([]));
            };
            self.watch = Some(Watch::new(&reading, task.waker())?);
            self.reading = Some(reading);
        } else if !self.watch.as_ref().is_some_and(|watch| watch.renew(task.waker())) {
            self.watch = Some(Watch::new(fence, task.waker())?);
        }
        Poll::Pending
    }
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

impl Event<'_> {
    /// [`wait`](Self::wait) for at most `limit`. A time-out cancels nothing,
    /// and the event can be waited for again.
    ///
    /// ```
    /// use cl_hl::Wait;
    /// use std::time::Duration;
    ///
    /// let ctx = cl_hl::Context::new()?;
    /// let gate = ctx.user_event()?;
    /// let event = gate.event().clone();
    /// assert_eq!(event.wait_timeout(Duration::from_millis(1))?, Wait::TimedOut);
    /// gate.complete()?;
    /// assert!(event.wait_timeout(Duration::from_secs(60))?.has_ended());
    /// # Ok::<(), cl_hl::Error>(())
    /// ```
    pub fn wait_timeout(&self, limit: Duration) -> Result<Wait> {
        match Instant::now().checked_add(limit) {
            Some(deadline) => self.into_future().block_until(deadline),
            None => self.wait().map(|()| Wait::Ended),
        }
    }
}

/// How a wait with a time-out has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use = "after a time-out the commands are still under way"]
pub enum Wait {
    /// The commands have ended.
    Ended,
    /// The time has run out first. The commands go on.
    TimedOut,
}

impl Wait {
    /// Whether it is [`Ended`](Self::Ended).
    pub fn has_ended(self) -> bool {
        self == Self::Ended
    }
}

impl Completion<'_> {
    /// OpenCL has no wait with a time-out, so this sleeps until the future is woken.
    fn block_until(mut self, deadline: Instant) -> Result<Wait> {
        let waker = Waker::from(Arc::new(Unpark(thread::current())));
        while Pin::new(&mut self).poll(&mut task::Context::from_waker(&waker))?.is_pending() {
            let Some(left) = deadline.checked_duration_since(Instant::now()) else {
                return Ok(Wait::TimedOut);
            };
            thread::park_timeout(left);
        }
        Ok(Wait::Ended)
    }
}

impl<'ctx> IntoFuture for Event<'ctx> {
    type Output = Result<()>;
    type IntoFuture = Completion<'ctx>;

    fn into_future(self) -> Completion<'ctx> {
        Completion { watch: None, reading: None, event: self }
    }
}

impl<'ctx> IntoFuture for &Event<'ctx> {
    type Output = Result<()>;
    type IntoFuture = Completion<'ctx>;

    fn into_future(self) -> Completion<'ctx> {
        self.clone().into_future()
    }
}

debug_as!(for Completion<'_>, |it| "Completion({:?})", it.event);
