//! What happens when a resource is dropped while commands use it.

use super::queue_state::QueueState;
use super::resource::{Command, Resource};
use super::watcher::keep_until_ended;
use crate::error::{Result, log_failure};
use std::sync::Arc;

impl Drop for Resource {
    fn drop(&mut self) {
        // An image may be dropped after its buffer has been mapped again.
        let unmap = || if self.lies_over_buffer { Ok(()) } else { self.end_mapping() };
        // The driver keeps a mapped object for ever, so one failure is not the last word.
        let mut outcome = unmap().or_else(|_| unmap());
        let bytes = self.capacity();
        if self.must_outlive_commands(self.host.is_some()) {
            outcome = self.release_after_commands(outcome);
        }
        log_failure(outcome, "dropping memory");
        if let Some(discards) = &self.discards {
            discards.add(bytes, self.hazards.unfinished());
        }
    }
}

impl Resource {
    /// An error leaks shared virtual memory.
    fn release_after_commands(&mut self, unmapped: Result<()>) -> Result<()> {
        let context = self.hazards.history.lock().all().next().map(|it| Arc::clone(it.context()));
        let unfinished = self.hazards.unfinished();
        if self.svm_address().is_none() || context.iter().any(|it| it.in_doubt.get().is_some()) {
            let kept =
                Arc::new(scopeguard::guard((self.take_handle(), self.host.take()), move |it| {
                    if let Some(in_doubt) = context.as_ref().and_then(|it| it.in_doubt.get()) {
                        in_doubt.lock().push(Box::new(it));
                    }
                }));
            unfinished.iter().for_each(|it| keep_until_ended(it, Arc::clone(&kept)));
            return unmapped;
        }
        // Shared virtual memory that is idle frees itself.
        if unmapped.is_ok() && unfinished.is_empty() {
            return Ok(());
        }
        let free = Command::free(self);
        unmapped?;
        let mut queues = unfinished.iter().filter_map(|fence| fence.queue());
        let queue = match queues.next() {
            Some(first) if queues.all(|queue| Arc::ptr_eq(queue, first)) => Arc::clone(first),
            // On one of the user's queues, waiting for the others would hold its work back.
            _ => QueueState::private(unfinished[0].context(), 0)?,
        };
        queue.submit(&free, &[], false)?;
        queue.driver.flush()
    }
}
