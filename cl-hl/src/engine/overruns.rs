//! The guards that are being read back after launches, until somebody looks at them.

use super::fence::Fence;
use crate::error::{Error, Result};
use crate::lock::{Mutex, rank};

#[derive(Default)]
pub(crate) struct Overruns(Mutex<rank::Overruns, State>);

/// Looks at a guard that has been read.
type Check = Box<dyn FnMut() -> Option<Error> + Send>;

#[derive(Default)]
struct State {
    pending: Vec<(Fence, Check)>,
    /// The first overrun that has not been reported.
    found: Option<Error>,
}

impl Overruns {
    /// `check` is called when `read` has ended.
    pub fn expect(&self, read: Fence, check: impl FnMut() -> Option<Error> + Send + 'static) {
        let mut state = self.0.lock();
        state.pending.push((read, Box::new(check)));
        if state.pending.len() >= 64 && state.pending.len().is_power_of_two() {
            state.look();
        }
    }

    /// Reports the first overrun since the last report, among the launches that have ended.
    pub fn report(&self) -> Result<()> {
        let mut state = self.0.lock();
        for (read, _) in &state.pending {
            if !read.context().driver.reports_in_order() && !read.context().is_gated() {
                read.drain();
            }
        }
        state.look();
        state.found.take().map_or(Ok(()), Err)
    }
}

impl State {
    fn look(&mut self) {
        self.pending.retain_mut(|(read, check)| {
            let ended = read.poll().unwrap_or(false);
            if ended && self.found.is_none() {
                self.found = check();
            }
            !ended
        });
    }
}
