//! The guard bytes that were read back after launches, until somebody looks at them.

use super::stamp::Stamp;
use super::watcher::keep_until_ended;
use crate::error::{Error, Result};
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::sync::Arc;

/// Bytes of guard after a buffer: one work-group of 256 `float4`s.
pub(crate) const GUARD_SIZE: usize = 4096;
pub(crate) const GUARD_BYTE: u8 = 0xa5;

#[derive(Default)]
pub(crate) struct Overruns(Mutex<State>);

#[derive(Default)]
struct State {
    pending: VecDeque<Check>,
    /// The first overrun that has not been reported.
    found: Option<Error>,
}

struct Check {
    /// Of the read into `guard`.
    stamp: Arc<Stamp>,
    guard: Vec<u8>,
    blame: Box<dyn Fn(usize) -> Error + Send>,
}

impl Overruns {
    /// `blame` makes the error from the offset of the last guard byte that changed.
    pub fn expect(
        &self,
        stamp: Arc<Stamp>,
        guard: Vec<u8>,
        blame: impl Fn(usize) -> Error + Send + 'static,
    ) {
        let mut state = self.0.lock();
        state.pending.push_back(Check { stamp, guard, blame: Box::new(blame) });
        if state.pending.len().is_multiple_of(64) && state.pending.len().is_power_of_two() {
            state.look();
        }
    }

    /// Reports the first overrun since the last report, among the launches that have ended.
    pub fn report(&self) -> Result<()> {
        let mut state = self.0.lock();
        for Check { stamp, .. } in &state.pending {
            if stamp.shared().quirks.statuses_lag && !stamp.shared().gates.any_unset() {
                stamp.drain();
            }
        }
        state.look();
        state.found.take().map_or(Ok(()), Err)
    }
}

impl State {
    fn look(&mut self) {
        self.pending.retain(|check| {
            let ended = check.stamp.poll().unwrap_or(false);
            if ended && self.found.is_none() {
                self.found =
                    check.guard.iter().rposition(|&byte| byte != GUARD_BYTE).map(&check.blame);
            }
            !ended
        });
    }
}

impl Drop for Check {
    fn drop(&mut self) {
        keep_until_ended(&self.stamp, std::mem::take(&mut self.guard));
    }
}
