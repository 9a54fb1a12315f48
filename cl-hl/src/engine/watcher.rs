//! Acts when commands end, without blocking anybody.
//!
//! Drivers' callbacks may lie or never come, so they are only hints. One thread for the process
//! asks for the status of the hinted commands at once, and of all others now and then. Users'
//! callbacks run on a second thread, where they may block and call anything.

use super::stamp::Stamp;
use crate::error::{Result, contain_panic};
use cl_core::ExecutionStatus;
use parking_lot::{Condvar, Mutex};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{Sender, channel};
use std::task::Waker;
use std::time::{Duration, Instant};

const SHORTEST_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_millis(64);

type Job = Box<dyn FnOnce() + Send>;

enum Action {
    Wake(Waker),
    Call(Box<dyn FnOnce(Result<()>) + Send>),
    /// Memory that the command uses.
    Keep(#[expect(dead_code, reason = "only its drop matters")] Box<dyn Send>),
}

struct Entry {
    stamp: Arc<Stamp>,
    action: Action,
}

static ENTRIES: Mutex<BTreeMap<u64, Entry>> = Mutex::new(BTreeMap::new());
/// Has its own lock because drivers call back from inside their own.
static HINTS: Mutex<Vec<u64>> = Mutex::new(Vec::new());
static HINTED: Condvar = Condvar::new();
/// The way to the callback thread, once the threads have been started.
static CALLER: Mutex<Option<Sender<Job>>> = Mutex::new(None);

/// A task that is woken when a stamp ends or its context is lost. Dropping this ends the watch.
pub(crate) struct Watch(u64);

impl Watch {
    pub fn new(stamp: &Arc<Stamp>, waker: &Waker) -> Result<Self> {
        start()?;
        stamp.flush()?;
        Ok(Self(add(stamp, Action::Wake(waker.clone()))))
    }

    /// Changes who is woken. False if the watch is over.
    pub fn renew(&self, waker: &Waker) -> bool {
        let action = Action::Wake(waker.clone());
        let mut entries = ENTRIES.lock();
        let Some(entry) = entries.get_mut(&self.0) else {
            drop(entries);
            return false;
        };
        // A waker's drop is user code, which must not run under the lock.
        let _old = std::mem::replace(&mut entry.action, action);
        drop(entries);
        true
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _entry = ENTRIES.lock().remove(&self.0);
    }
}

/// Calls `callback` when the stamp ends or its context is lost.
pub(crate) fn call_when_ended(
    stamp: &Arc<Stamp>,
    callback: impl FnOnce(Result<()>) + Send + 'static,
) -> Result<()> {
    start()?;
    stamp.flush()?;
    add(stamp, Action::Call(Box::new(callback)));
    Ok(())
}

/// What a driver may call in the place of a user's `callback`: it only passes that on.
pub(crate) fn on_callback_thread(
    callback: impl FnOnce() + Send + 'static,
) -> Result<impl FnOnce() + Send + 'static> {
    let caller = start()?;
    Ok(move || _ = caller.send(Box::new(callback)))
}

/// Drops `memory` once the stamp has ended, and never if that cannot be found out.
pub(crate) fn keep_until_ended(stamp: &Arc<Stamp>, memory: impl Send + 'static) {
    if stamp.poll().unwrap_or(false) {
        return;
    }
    if let Err(error) = start().and_then(|_| stamp.flush().or_else(|_| stamp.flush())) {
        error.log("dropping memory that a command still uses");
    }
    add(stamp, Action::Keep(Box::new(memory)));
}

fn add(stamp: &Arc<Stamp>, action: Action) -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    let id = NEXT.fetch_add(1, Relaxed);
    ENTRIES.lock().insert(id, Entry { stamp: Arc::clone(stamp), action });
    if let Some(event) = stamp.event.get() {
        // Without the callback the command is only noticed later.
        _ = event.on_status(ExecutionStatus::COMPLETE, move |_| hint(id));
    }
    hint(id);
    id
}

fn hint(id: u64) {
    HINTS.lock().push(id);
    HINTED.notify_one();
}

fn start() -> Result<Sender<Job>> {
    let mut started = CALLER.lock();
    if let Some(caller) = &*started {
        return Ok(caller.clone());
    }
    let (caller, jobs) = channel::<Job>();
    let for_events = caller.clone();
    let thread = |name: &str| std::thread::Builder::new().name(name.to_owned());
    thread("cl-hl callbacks").spawn(move || jobs.into_iter().for_each(contain_panic))?;
    thread("cl-hl events").spawn(move || watch(&for_events))?;
    Ok(started.insert(caller).clone())
}

fn watch(caller: &Sender<Job>) {
    let (mut pause, mut next_sweep) = (SHORTEST_PAUSE, Instant::now());
    loop {
        let idle = ENTRIES.lock().is_empty();
        let mut hints = HINTS.lock();
        if hints.is_empty() && idle {
            HINTED.wait(&mut hints);
        } else if hints.is_empty() {
            HINTED.wait_until(&mut hints, next_sweep);
        }
        let hinted = std::mem::take(&mut *hints);
        drop(hints);

        if !hinted.is_empty() {
            pause = SHORTEST_PAUSE;
        }
        if idle {
            next_sweep = Instant::now() + pause;
        }
        hinted.into_iter().for_each(|id| look_at(id, caller));
        let began = Instant::now();
        if began >= next_sweep {
            let all: Vec<_> = ENTRIES.lock().keys().copied().collect();
            all.into_iter().for_each(|id| look_at(id, caller));
            // With very many entries, sweeping still takes a small share of the time.
            next_sweep = Instant::now() + pause.max(began.elapsed() * 20);
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }
}

fn look_at(id: u64, caller: &Sender<Job>) {
    let mut entries = ENTRIES.lock();
    let Some(Entry { stamp, action }) = entries.get(&id) else { return };
    let polled = stamp.poll();
    let is_due = match action {
        Action::Keep(_) => polled.unwrap_or(false),
        _ => {
            polled.map_err(|error| stamp.shared().lose(error)).unwrap_or(true)
                || stamp.shared().check().is_err()
        }
    };
    let Some(Entry { stamp, action }) = is_due.then(|| entries.remove(&id)).flatten() else {
        return;
    };
    // The stamp goes before anybody hears of it. Were it the last share of a context, this thread
    // could be inside the driver while the process exits. A future has a share of its own, so
    // nothing is released under the lock.
    match action {
        Action::Wake(waker) => {
            drop(stamp);
            drop(entries);
            contain_panic(|| waker.wake());
        }
        Action::Call(callback) => {
            drop(entries);
            let outcome = stamp.outcome();
            drop(stamp);
            _ = caller.send(Box::new(|| callback(outcome)));
        }
        Action::Keep(_) => drop(entries),
    }
}
