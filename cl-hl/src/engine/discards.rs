//! Memory that has been dropped, but that the driver keeps because commands still use it.
//!
//! A host that runs ahead of the device would pile it up without end. `Drop` must not block, so it
//! is the next allocation that waits.

use super::fence::Fence;
use crate::lock::{Mutex, rank};
use std::collections::VecDeque;

/// How much may pile up before an allocation waits.
pub(super) const ALLOWANCE: usize = 32 << 20;
/// What even the smallest object costs the driver.
const LEAST_BYTES: usize = 16 << 10;
/// An allocation below this size does not wait for one large discard alone.
const SMALL: usize = 1 << 20;

#[derive(Default)]
pub(crate) struct Discards(Mutex<rank::Discards, State>);

#[derive(Default)]
struct State {
    /// The oldest first: its bytes, and the commands that use it.
    list: VecDeque<(usize, Vec<Fence>)>,
    bytes: usize,
}

fn has_ended(users: &[Fence]) -> bool {
    users.iter().all(|fence| fence.poll().unwrap_or(false))
}

impl Discards {
    pub fn add(&self, bytes: usize, users: Vec<Fence>) {
        // Commands without events get one now. A later one would wait for later work too.
        if users.is_empty() || users.iter().any(|fence| fence.seal().is_err()) {
            return;
        }
        let (bytes, mut state) = (bytes.max(LEAST_BYTES), self.0.lock());
        state.bytes = state.bytes.saturating_add(bytes);
        state.list.push_back((bytes, users));
        let count = state.list.iter().take_while(|(_, users)| has_ended(users)).count();
        let ended: Vec<_> = state.list.drain(..count).collect();
        state.bytes = state.bytes.saturating_sub(ended.iter().map(|(bytes, _)| bytes).sum());
        // A fence may be the last share of its queue, whose release can block.
        drop(state);
    }

    /// Before `size` more bytes are allocated, blocks while too much is in use, unless that depends
    /// on a user event.
    pub fn wait(&self, size: usize) {
        let mut state = self.0.lock();
        if state.bytes <= ALLOWANCE {
            return;
        }
        let is_gated = |(_, users): &(_, Vec<Fence>)| users[0].context().is_gated();
        if state.list.front().is_some_and(is_gated) {
            return;
        }
        let (_ended, pending): (Vec<_>, Vec<_>) =
            state.list.drain(..).partition(|(_, users)| has_ended(users));
        let mut left = pending.iter().fold(0usize, |sum, (bytes, _)| sum.saturating_add(*bytes));
        (state.list, state.bytes) = (pending.into(), left);
        let largest = state.list.iter().map(|(bytes, _)| *bytes).max().unwrap_or(0);
        let mut users = Vec::new();
        if left - if size < SMALL { largest } else { 0 } > ALLOWANCE {
            // Small ones would gain little, and may sit behind long work of another queue. Going
            // well below the allowance keeps the next allocations from coming back here.
            let least = left / state.list.len() / 2;
            for (bytes, own) in state.list.iter().filter(|(bytes, _)| *bytes >= least) {
                if left > ALLOWANCE / 2 {
                    left = left.saturating_sub(*bytes);
                    users.extend_from_slice(own);
                }
            }
        }
        drop(state);
        wait_for(&users);
    }
}

/// Gives up if a user event is in the way, or after a failure, which the next command reports.
pub(super) fn wait_for(users: &[Fence]) {
    // Commands that get their event only now must get it before a user event can come between.
    _ = users
        .iter()
        .all(|fence| fence.seal().is_ok() && !fence.context().is_gated() && fence.wait().is_ok());
}
