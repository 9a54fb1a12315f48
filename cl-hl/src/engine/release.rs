//! What happens when a resource is dropped while commands use it.

use super::resource::Resource;
use super::watcher::keep_until_ended;
use crate::error::log_failure;
use std::sync::Arc;

impl Drop for Resource {
    fn drop(&mut self) {
        // An image may be dropped after its buffer has been mapped again.
        let unmap = || if self.lies_over_buffer { Ok(()) } else { self.end_mapping() };
        // The driver keeps a mapped object for ever, so one failure is not the last word.
        let unmapped = unmap().or_else(|_| unmap());
        let has_host_memory = self.host.is_some();
        if unmapped.is_err() && self.svm_address().is_some() {
            std::mem::forget(self.take_handle());
        } else if self.must_outlive_commands(has_host_memory) {
            self.release_after_commands();
        }
        log_failure(unmapped, "dropping memory");
        if let Some(discards) = &self.discards {
            discards.add(self.capacity(), self.hazards.unfinished());
        }
    }
}

impl Resource {
    fn release_after_commands(&mut self) {
        let context = self.hazards.history.lock().all().next().map(|it| Arc::clone(it.context()));
        let kept = Arc::new(scopeguard::guard((self.take_handle(), self.host.take()), move |it| {
            if let Some(in_doubt) = context.as_ref().and_then(|it| it.in_doubt.get()) {
                in_doubt.lock().push(Box::new(it));
            }
        }));
        self.hazards.unfinished().iter().for_each(|it| keep_until_ended(it, Arc::clone(&kept)));
    }
}
