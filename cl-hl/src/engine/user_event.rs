use super::queue_list::QueueList;
use crate::driver::complete_user_event;
use crate::error::{Error, Result};
use crate::lock::{Mutex, rank};
use std::sync::Arc;

/// How often a call is tried whose failure would leave work in flight for ever.
pub(super) const TRIES: u32 = 3;

/// What is known about an event that the host ends.
pub(super) struct UserEventState {
    pub queues: Arc<QueueList>,
    progress: Mutex<rank::UserEvent, Progress>,
}

#[derive(Default)]
struct Progress {
    is_set: bool,
    /// A queue waits for it, so it is one of the context's gates until it is set.
    is_awaited: bool,
    failure: Option<Error>,
}

impl UserEventState {
    pub fn new(queues: &Arc<QueueList>, is_set: bool) -> Arc<Self> {
        let progress = Mutex::new(Progress { is_set, ..Progress::default() });
        Arc::new(Self { queues: Arc::clone(queues), progress })
    }

    pub fn failure(&self) -> Option<Error> {
        self.progress.lock().failure.clone()
    }

    /// Notes that a queue is about to wait for it. True if that makes it a gate.
    pub fn expect_waiter(&self) -> bool {
        let mut progress = self.progress.lock();
        let is_new = !progress.is_set && !std::mem::replace(&mut progress.is_awaited, true);
        if is_new {
            self.queues.context.driver.gates.add();
        }
        is_new
    }

    /// Only the first call counts. A failure loses the context, if anything waits, and completes the
    /// event all the same.
    pub fn set(&self, event: &cl_core::Event, failure: Option<Error>) -> Result<()> {
        let (mut progress, context) = (self.progress.lock(), &self.queues.context);
        if std::mem::replace(&mut progress.is_set, true) {
            return Ok(());
        }
        if let Some(failure) = failure.as_ref().filter(|_| progress.is_awaited) {
            context.lose(failure.clone());
        }
        progress.failure = failure;
        let complete = || complete_user_event(event);
        let set = || Ok((1..TRIES).fold(complete(), |result, _| result.or_else(|_| complete()))?);
        let outcome = if progress.is_awaited {
            let queues = self.queues.all();
            context.driver.open_gate(&Vec::from_iter(queues.iter().map(|it| &it.driver)), || {
                set().map(|()| drop(progress))
            })
        } else {
            set()
        };
        outcome.map_err(|error| context.lose(error.during("setting a user event")))
    }
}
