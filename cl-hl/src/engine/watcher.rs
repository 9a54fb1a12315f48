//! Acts when commands end, without blocking anybody.
//!
//! Drivers' callbacks may lie or never come, so they are only hints. One thread for the process
//! asks for the status of the hinted commands at once, and of all others now and then. Users'
//! callbacks and wakers run on their context's [threads](super::callers).

use super::callers::{Caller, Job};
use super::fence::Fence;
use crate::error::{Result, log_failure};
use crate::lock::{Mutex, rank};
use cl_core::ExecutionStatus;
use parking_lot::Condvar;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Once};
use std::task::Waker;
use std::time::{Duration, Instant};

const SHORTEST_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_millis(64);

enum Action {
    Wake(Waker, Sender<Job>),
    Call(Box<dyn FnOnce(Result<()>) + Send>, Sender<Job>),
    /// Memory that the command uses, and the context's count of such.
    Keep(Box<dyn Send>, Arc<()>),
}

struct Entry {
    fence: Fence,
    action: Action,
}

static ENTRIES: Mutex<rank::Watched, BTreeMap<u64, Entry>> = Mutex::new(BTreeMap::new());
/// Has its own lock because drivers call back from inside their own.
static HINTS: Mutex<rank::Leaf, Vec<u64>> = Mutex::new(Vec::new());
static HINTED: Condvar = Condvar::new();

/// A task that is woken when a fence ends or its context is lost. Dropping this ends the watch.
pub(crate) struct Watch(u64);

impl Watch {
    pub fn new(fence: &Fence, waker: &Waker) -> Result<Self> {
        start()?;
        fence.flush()?;
        Ok(Self(add(fence, Action::Wake(waker.clone(), fence.context().wakers.sender()?))))
    }

    /// Changes who is woken. False if the watch is over.
    pub fn renew(&self, waker: &Waker) -> bool {
        let waker = waker.clone();
        let mut entries = ENTRIES.lock();
        let Some(Entry { action: Action::Wake(known, _), .. }) = entries.get_mut(&self.0) else {
            drop(entries);
            return false;
        };
        // A waker's drop is user code, which must not run under the lock.
        let _old = std::mem::replace(known, waker);
        drop(entries);
        true
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _entry = ENTRIES.lock().remove(&self.0);
    }
}

/// Calls `callback` when the fence ends or its context is lost.
pub(crate) fn call_when_ended(
    fence: &Fence,
    callback: impl FnOnce(Result<()>) + Send + 'static,
) -> Result<()> {
    start()?;
    fence.flush()?;
    add(fence, Action::Call(Box::new(callback), fence.context().callbacks.sender()?));
    Ok(())
}

/// Drops `memory` once the fence has ended, and never if that cannot be found out.
pub(crate) fn keep_until_ended(fence: &Fence, memory: impl Send + 'static) {
    // Only sealing shows that an open run has been waited for.
    if fence.seal().and_then(|()| fence.poll()).unwrap_or(false) {
        return;
    }
    let started = start().and_then(|()| fence.flush().or_else(|_| fence.flush()));
    log_failure(started, "dropping memory that a command still uses");
    add(fence, Action::Keep(Box::new(memory), Arc::clone(&fence.context().kept)));
}

fn add(fence: &Fence, action: Action) -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    let id = NEXT.fetch_add(1, Relaxed);
    ENTRIES.lock().insert(id, Entry { fence: fence.clone(), action });
    if let Some(event) = fence.signal.event.get() {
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

fn start() -> Result<()> {
    static WATCHER: Caller = Caller::new("cl-hl events");
    static ONCE: Once = Once::new();
    WATCHER.sender().map(|jobs| ONCE.call_once(|| _ = jobs.send(Box::new(watch))))
}

fn watch() {
    let (mut pause, mut next_sweep) = (SHORTEST_PAUSE, Instant::now());
    loop {
        let idle = ENTRIES.lock().is_empty();
        let mut hints = HINTS.lock();
        if hints.is_empty() && idle {
            HINTED.wait(&mut hints.inner);
        } else if hints.is_empty() {
            HINTED.wait_until(&mut hints.inner, next_sweep);
        }
        let hinted = std::mem::take(&mut *hints);
        drop(hints);

        if !hinted.is_empty() {
            pause = SHORTEST_PAUSE;
        }
        if idle {
            next_sweep = Instant::now() + pause;
        }
        hinted.into_iter().for_each(look_at);
        let began = Instant::now();
        if began >= next_sweep {
            let all: Vec<_> = ENTRIES.lock().keys().copied().collect();
            all.into_iter().for_each(look_at);
            // With very many entries, sweeping still takes a small share of the time.
            next_sweep = Instant::now() + pause.max(began.elapsed() * 20);
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }
}

fn look_at(id: u64) {
    let mut entries = ENTRIES.lock();
    let Some(Entry { fence, action }) = entries.get(&id) else { return };
    let polled = fence.poll();
    let is_due = match action {
        Action::Keep(..) => polled.unwrap_or(false),
        _ => {
            polled.map_err(|error| fence.context().lose(error)).unwrap_or(true)
                || fence.context().check().is_err()
        }
    };
    let Some(Entry { fence, action }) = is_due.then(|| entries.remove(&id)).flatten() else {
        return;
    };
    // The fence goes before anybody hears of it. Were it the last share of a context, this thread
    // could be inside the driver while the process exits. A future has a share of its own, so
    // nothing is released under the lock.
    match action {
        Action::Wake(waker, caller) => {
            drop(fence);
            drop(entries);
            _ = caller.send(Box::new(|| waker.wake()));
        }
        Action::Call(callback, caller) => {
            drop(entries);
            let outcome = fence.outcome();
            drop(fence);
            _ = caller.send(Box::new(|| callback(outcome)));
        }
        Action::Keep(memory, count) => drop((entries, memory, fence, count)),
    }
}
