//! One call at a time, for a driver that [lacks locks](super::Driver::lacks_locks).
//!
//! That driver spins inside a call until a user event is set. So while a command waits for an unset
//! one, which only unsafe code can bring about, calls take no turns.

use crate::callback::contain_panic;
use crate::handle::Origin;
use crate::{Event, Result, info};
use parking_lot::{Mutex, ReentrantMutex, ReentrantMutexGuard};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::Duration;

type Callbacks = RefCell<Vec<Box<dyn FnOnce() + Send>>>;

/// Holds the callbacks that the driver has made in this turn.
static TURN: ReentrantMutex<Callbacks> = ReentrantMutex::new(RefCell::new(Vec::new()));
/// The addresses of the unset user events, and whether a command waits for each.
static UNSET: Mutex<BTreeMap<usize, bool>> = Mutex::new(BTreeMap::new());

pub(crate) struct Turn(Option<ReentrantMutexGuard<'static, Callbacks>>);

/// Keeps other threads out of the driver, if it needs that.
#[inline]
pub(crate) fn take(origin: Origin) -> Option<Turn> {
    origin.driver.lacks_locks().then(wait_for_turn)
}

#[cold]
fn wait_for_turn() -> Turn {
    let guard = TURN.lock();
    Turn(UNSET.lock().values().all(|awaited| !awaited).then_some(guard))
}

impl Drop for Turn {
    #[cold]
    fn drop(&mut self) {
        let callbacks = self.0.take().map(|guard| guard.take());
        callbacks.into_iter().flatten().for_each(contain_panic);
    }
}

/// Runs a user's callback, after this thread's turn if it has one: the callback may want a lock
/// whose holder waits for a turn.
pub(crate) fn call_back(callback: impl FnOnce() + Send + 'static) {
    if TURN.is_owned_by_current_thread() {
        TURN.lock().borrow_mut().push(Box::new(callback));
    } else {
        contain_panic(callback);
    }
}

/// Notes whether `event`, which may have the address of an earlier one, is an unset user event.
#[inline]
pub(crate) fn note(event: &Event, is_unset: bool) {
    if event.origin().driver.lacks_locks() {
        let (mut unset, address) = (UNSET.lock(), event.as_raw().addr());
        _ = if is_unset { unset.insert(address, false) } else { unset.remove(&address) };
    }
}

/// As [`note`], for an event that was made elsewhere.
pub(crate) fn note_adopted(event: &Event) -> Result<()> {
    if event.origin().driver.lacks_locks()
        && event.info(info::event::COMMAND_TYPE)? == crate::CommandType::USER
        && !has_ended(event)?
    {
        UNSET.lock().entry(event.as_raw().addr()).or_default();
    }
    Ok(())
}

/// Notes that a command is about to wait for `event`.
#[inline]
pub(crate) fn note_awaited(event: &Event) {
    if event.origin().driver.lacks_locks() {
        UNSET.lock().entry(event.as_raw().addr()).and_modify(|awaited| *awaited = true);
    }
}

/// If `event` is a user event, waits for it between turns, so that another thread can set it.
#[inline]
pub(crate) fn wait_until_set(event: &Event) -> Result<()> {
    let is_unset = || UNSET.lock().contains_key(&event.as_raw().addr());
    while event.origin().driver.lacks_locks() && is_unset() && !has_ended(event)? {
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(())
}

fn has_ended(event: &Event) -> Result<bool> {
    Ok(event.info(info::event::COMMAND_EXECUTION_STATUS)?.has_ended())
}
