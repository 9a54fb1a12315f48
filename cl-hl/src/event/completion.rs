use super::Event;
use crate::engine::Watch;
use crate::error::Result;
use std::fmt;
use std::pin::Pin;
use std::task::{self, Poll};

/// The future of an [`Event`]. It works on any executor and does not spin.
#[must_use = "futures do nothing unless awaited"]
pub struct Completion<'ctx> {
    watch: Option<Watch>,
    pub(crate) event: Event<'ctx>,
}

impl Future for Completion<'_> {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, task: &mut task::Context<'_>) -> Poll<Result<()>> {
        let stamp = &self.event.stamp;
        let ended = stamp.poll()?;
        stamp.outcome()?;
        if ended {
            return Poll::Ready(self.event.ctx.verdict());
        }
        if !self.watch.as_ref().is_some_and(|watch| watch.renew(task.waker())) {
            self.watch = Some(Watch::new(stamp, task.waker())?);
        }
        Poll::Pending
    }
}

impl<'ctx> IntoFuture for Event<'ctx> {
    type Output = Result<()>;
    type IntoFuture = Completion<'ctx>;

    fn into_future(self) -> Completion<'ctx> {
        Completion { watch: None, event: self }
    }
}

impl<'ctx> IntoFuture for &Event<'ctx> {
    type Output = Result<()>;
    type IntoFuture = Completion<'ctx>;

    fn into_future(self) -> Completion<'ctx> {
        self.clone().into_future()
    }
}

impl fmt::Debug for Completion<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Completion").field(&self.event).finish()
    }
}
