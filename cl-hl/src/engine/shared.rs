use super::callers::Caller;
use super::gates::{Gates, Held};
use super::lane::Lane;
use super::stamp::Stamp;
use crate::error::{Error, ErrorKind, Result};
use crate::quirks::Quirks;
use parking_lot::Mutex;
use std::sync::{Arc, OnceLock, Weak};

/// The part of a context that work in flight owns a share of.
pub(crate) struct Shared {
    pub core: Held<cl_core::Context>,
    pub quirks: Quirks,
    pub gates: Arc<Gates>,
    /// The lanes of users' queues, while anything refers to them.
    pub(super) lanes: Mutex<Vec<Weak<Lane>>>,
    /// The user events that queues have waited for, while anything refers to them.
    pub(super) awaited: Mutex<Vec<Weak<Stamp>>>,
    pub callbacks: Caller,
    /// A thread of their own, since a callback may block on a future.
    pub(super) wakers: Caller,
    lost: OnceLock<Error>,
}

impl Shared {
    pub fn new(core: cl_core::Context, quirks: Quirks) -> Arc<Self> {
        let gates = Arc::default();
        Arc::new(Self {
            core: Held::new(core, &gates),
            quirks,
            gates,
            lanes: Mutex::default(),
            awaited: Mutex::default(),
            callbacks: Caller::new("cl-hl callbacks"),
            wakers: Caller::new("cl-hl wakers"),
            lost: OnceLock::new(),
        })
    }

    /// Every object of this context but events is wrapped by this.
    pub fn hold<T: Send + 'static>(&self, object: T) -> Held<T> {
        Held::new(object, &self.gates)
    }

    /// Marks the context as lost, and returns the first cause.
    #[cold]
    pub fn lose(&self, cause: Error) -> Error {
        self.lost
            .get_or_init(|| cause.during("the context is lost").with_kind(ErrorKind::ContextLost))
            .clone()
    }

    #[inline]
    pub fn check(&self) -> Result<()> {
        self.lost.get().map_or(Ok(()), |cause| Err(cause.clone()))
    }

    /// Does to the unset user events what dropping them would have done.
    #[cfg(unix)]
    pub(super) fn abandon_gates(&self) {
        let awaited = std::mem::take(&mut *self.awaited.lock());
        for gate in awaited.iter().filter_map(Weak::upgrade) {
            _ = gate.set(Some(error!(ContextLost, "the process is exiting")));
        }
    }

    /// Counts one awaited user event as set.
    pub(super) fn remove_gate(&self) {
        if self.quirks.submits_late_behind_gates {
            // Of two threads that set the last two gates, the second to get this lock waits.
            let lanes = self.lanes.lock();
            if let Err(error) = Lane::submit_backlog(&lanes, || self.gates.count() == 1) {
                self.lose(error.during("setting a user event"));
            }
            return self.gates.remove();
        }
        self.gates.remove();
        if self.quirks.flush_runs_commands {
            let lanes: Vec<_> = self.lanes.lock().iter().filter_map(Weak::upgrade).collect();
            for error in lanes.iter().filter_map(|lane| lane.flush().err()) {
                self.lose(error);
            }
        }
    }
}
