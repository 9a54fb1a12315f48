use super::record::{Suspect, Suspects};
use std::sync::atomic::{AtomicBool, Ordering::Acquire};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// What the copies of one fence share.
#[derive(Default)]
pub(super) struct Signal {
    /// A run has none while it is open, nor if it was known to have ended when it was sealed.
    pub event: OnceLock<cl_core::Event>,
    pub verb: &'static str,
    pub kernel: Option<Arc<str>>,
    /// Counts the queue's commands with events, from one.
    pub serial: u64,
    /// It is a run that no other queue has conflicted with.
    pub is_unshared_run: AtomicBool,
    pub flushed: AtomicBool,
    /// It has completed or failed, and its writes to host memory are visible.
    pub ended: AtomicBool,
    /// The time of the work that the host did when this marker had ended.
    pub stands_for: OnceLock<Duration>,
    /// The launches that can panic and that it comes after. A run gets them as it is sealed.
    pub suspects: OnceLock<Suspects>,
    /// How many readings of records had been started when it was first examined, having ended.
    pub first_examined: OnceLock<u64>,
}

impl Signal {
    pub fn of(verb: &'static str, event: cl_core::Event) -> Self {
        Self { verb, event: event.into(), ..Self::default() }
    }

    pub fn suspects(&self) -> &[Suspect] {
        self.suspects.get().map_or(&[], |suspects| suspects)
    }

    pub fn suspect(&self, suspects: Suspects) {
        if !suspects.is_empty() {
            _ = self.suspects.set(suspects);
        }
    }

    pub fn has_ended(&self) -> bool {
        self.ended.load(Acquire)
    }

    /// Whether it can be waited for without its queue's help.
    pub fn is_sealed(&self) -> bool {
        self.event.get().is_some() || self.has_ended()
    }
}
