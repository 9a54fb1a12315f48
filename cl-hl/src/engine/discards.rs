//! Memory that has been dropped, but that the driver keeps because commands still use it.
//!
//! A host that runs ahead of the device would pile it up without end. `Drop` must not block, so it
//! is the next allocation that waits.

use super::stamp::Stamp;
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::sync::Arc;

/// How much may pile up before an allocation waits.
pub(super) const ALLOWANCE: usize = 32 << 20;
/// What even the smallest object costs the driver.
const LEAST_BYTES: usize = 16 << 10;

#[derive(Default)]
pub(crate) struct Discards(Mutex<State>);

#[derive(Default)]
struct State {
    /// The oldest first: its bytes, and the commands that use it.
    list: VecDeque<(usize, Vec<Arc<Stamp>>)>,
    bytes: usize,
}

impl Discards {
    /// No lane or track may be locked.
    pub fn add(&self, bytes: usize, users: Vec<Arc<Stamp>>) {
        // Commands without events get one now. A later one would wait for later work too.
        if users.is_empty() || users.iter().any(|stamp| stamp.event().is_err()) {
            return;
        }
        let (bytes, mut state) = (bytes.max(LEAST_BYTES), self.0.lock());
        state.bytes = state.bytes.saturating_add(bytes);
        state.list.push_back((bytes, users));
        drop(state);
        self.forget_ended();
    }

    /// Blocks until no more than the allowance is in use, unless that depends on a user event.
    pub fn wait(&self) {
        loop {
            self.forget_ended();
            let state = self.0.lock();
            let Some((_, users)) = state.list.front().filter(|_| state.bytes > ALLOWANCE) else {
                return;
            };
            let users = users.clone();
            drop(state);
            if !wait_for(&users) {
                return;
            }
        }
    }

    fn forget_ended(&self) {
        let (mut state, mut ended) = (self.0.lock(), Vec::new());
        while let Some((bytes, users)) = state.list.front()
            && users.iter().all(|stamp| stamp.poll().unwrap_or(false))
        {
            state.bytes = state.bytes.saturating_sub(*bytes);
            ended.extend(state.list.pop_front());
        }
        // A stamp may be the last share of its queue, whose release can block.
        drop(state);
    }
}

/// False if a user event is in the way, or after a failure, which the next command reports.
pub(super) fn wait_for(users: &[Arc<Stamp>]) -> bool {
    // Commands that get their event only now must get it before a user event can come between.
    users.iter().all(|stamp| {
        stamp.event().is_ok() && !stamp.shared().gates.any_unset() && stamp.wait().is_ok()
    })
}
