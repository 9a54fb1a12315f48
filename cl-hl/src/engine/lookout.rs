//! Finds out whether a launch that a fence comes after has panicked.
//!
//! An in-order queue reads its record just ahead of a command that the host will wait for. What that
//! does not settle is read on a private queue once the fence has ended, so no gate is in the way.

use super::context_state::ContextState;
use super::fence::Fence;
use super::history::Point;
use super::queue_state::QueueState;
use super::reading::{Reading, Room};
use super::record::{Horizon, Record, Step, Suspect};
use super::signal::Signal;
use super::watcher::call_when_ended;
use crate::error::{Result, log_failure};
use crate::lock::{Mutex, rank};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// With this many readings under way, no queue reads ahead.
const MOST_AHEAD: usize = 32;
/// Pinning is slow, and few waits are under way together.
const MOST_PINNED: usize = 4;

pub(crate) struct Lookout {
    state: Mutex<rank::Readings, State>,
    context: Arc<ContextState>,
}

#[derive(Default)]
struct State {
    pending: Vec<Pending>,
    /// How many readings have been started.
    started: u64,
    rooms: Vec<Room>,
    /// How many more rooms may be pinned.
    pins_left: usize,
    /// By the index of their device, made at first use.
    queues: BTreeMap<usize, Arc<QueueState>>,
}

struct Pending {
    reading: Reading,
    record: Arc<Record>,
    horizon: Horizon,
    number: u64,
    is_private: bool,
}

impl Lookout {
    /// `pins` where a read into plain memory is slow.
    pub fn new(context: &Arc<ContextState>, pins: bool) -> Arc<Self> {
        let state = State { pins_left: if pins { MOST_PINNED } else { 0 }, ..State::default() };
        Arc::new(Self { state: Mutex::new(state), context: Arc::clone(context) })
    }

    /// Has an in-order queue read its record, if it has new launches. True if it does.
    #[inline]
    pub fn read_ahead(&self, queue: &Arc<QueueState>) -> bool {
        queue.driver.in_order && self.context.has_records.load(Relaxed) && self.read_own(queue)
    }

    fn read_own(&self, queue: &Arc<QueueState>) -> bool {
        let own = queue.schedule.lock().ledger.own();
        let Some(own) = own.filter(|it| !it.is_settled() && it.panic().is_none()) else {
            return false;
        };
        let mut state = self.state.lock();
        let reaches = |it: &Pending| it.is_of(&own) && it.horizon.ended >= own.ticket;
        if state.pending.iter().any(reaches) {
            return false;
        }
        // After a failure here the wait reads for itself, and reports what it meets.
        if state.rooms.is_empty() {
            _ = state.harvest(&self.context, |_| true);
        }
        state.pending.len() < MOST_AHEAD
            && state.start(&self.context, Some(queue), &own.record, own.horizon()).is_ok()
    }

    /// For a fence that has ended: an error if it comes after a panic, or what must end before that
    /// can be told. It does not block.
    pub fn look(&self, fence: &Fence) -> Result<Option<Fence>> {
        for suspect in fence.signal.suspects().iter().filter(|it| counts(fence, it)) {
            if let Some(awaited) = self.examine(fence, suspect)? {
                return Ok(Some(awaited));
            }
            suspect.panic().map_or(Ok(()), |panic| Err(panic.clone()))?;
        }
        Ok(None)
    }

    /// [`look`](Self::look)s until it can be told.
    #[inline(always)]
    pub fn check(&self, fence: &Fence) -> Result<()> {
        while !fence.signal.suspects().is_empty()
            && let Some(awaited) = self.look(fence)?
        {
            during!(awaited.wait(), "looking for a kernel's panic")?;
        }
        Ok(())
    }

    /// Clears, for `queue`, the panics that its ended `marker` comes after.
    pub fn clear(&self, queue: &QueueState, marker: &Fence) -> Result<()> {
        for suspect in marker.signal.suspects() {
            while let Some(awaited) = self.examine(marker, suspect)? {
                during!(awaited.wait(), "looking for a kernel's panic")?;
            }
            if suspect.panic().is_some() {
                queue.schedule.lock().ledger.forgive(suspect);
            }
        }
        Ok(())
    }

    /// Calls `callback` when the fence has ended and has been checked, or its context is lost.
    pub fn call_when_checked(
        self: &Arc<Self>,
        fence: &Fence,
        callback: impl FnOnce(Result<()>) + Send + 'static,
    ) -> Result<()> {
        let shares = || (Arc::clone(self), fence.clone(), Arc::clone(&self.context.kept));
        let shares = fence.is_suspected().then(shares);
        call_when_ended(fence, move |outcome| {
            // The shares go before anybody hears of it, and the context's end waits for that.
            let check = move || shares.map_or(Ok(()), |it| it.0.check(&it.1));
            callback(outcome.and_then(|()| check()));
        })
    }

    /// `None` once the suspect is known to have panicked, or not to have before the fence ended.
    fn examine(&self, fence: &Fence, suspect: &Suspect) -> Result<Option<Fence>> {
        let (context, record, mut state) = (&self.context, &suspect.record, self.state.lock());
        let readings_before = *fence.signal.first_examined.get_or_init(|| state.started);
        // Not every driver reports the ends of commands in their order.
        let of_record = state.pending.iter().filter(|it| it.is_of(suspect));
        of_record
            .map(|it| it.reading.fence())
            .filter(|it| precedes(it, fence))
            .for_each(Fence::drain);
        let harvested = state.harvest(context, |it| it.is_of(suspect));
        context.check()?;
        if suspect.panic().is_some()
            || suspect.is_settled()
            || record.was_clean_after(readings_before)
        {
            return Ok(None);
        }
        let next = harvested.and_then(|()| suspect.next_step()).and_then(|step| {
            let under_way = state.pending.iter().find(|it| it.is_of(suspect) && it.is_private);
            match (under_way, step) {
                (Some(pending), _) => Ok(pending.reading.fence().clone()),
                (None, Step::Read(horizon)) => state.start(context, None, record, horizon),
                (None, Step::WaitFor(launch)) => {
                    let queue = state.queue(context, record.device_index)?;
                    Ok(Fence::on(&queue, Arc::new(Signal::of("a kernel", launch))))
                }
            }
        });
        during!(next.map(Some), "looking for a kernel's panic")
    }
}

/// Whether a panic of the suspect would poison the fence.
fn counts(fence: &Fence, suspect: &Suspect) -> bool {
    !suspect.is_settled()
        && fence.queue().is_none_or(|queue| !queue.schedule.lock().ledger.has_forgiven(suspect))
}

/// `reading` is on an in-order queue.
fn precedes(reading: &Fence, fence: &Fence) -> bool {
    fence.queue().is_some_and(|queue| reading.is_on(queue.id()))
        && reading.signal.serial < fence.signal.serial
}

impl Pending {
    fn is_of(&self, suspect: &Suspect) -> bool {
        Arc::ptr_eq(&self.record, &suspect.record)
    }
}

impl State {
    fn queue(&mut self, context: &Arc<ContextState>, device: usize) -> Result<Arc<QueueState>> {
        if let Some(queue) = self.queues.get(&device) {
            return Ok(Arc::clone(queue));
        }
        Ok(Arc::clone(self.queues.entry(device).or_insert(QueueState::private(context, device)?)))
    }

    fn room(&mut self, context: &Arc<ContextState>, device: usize) -> Room {
        let spare = self.rooms.pop();
        if spare.is_some() || self.pins_left == 0 || context.is_gated() {
            return spare.unwrap_or_else(Room::plain);
        }
        self.pins_left -= 1;
        let pinned = self.queue(context, device).and_then(Room::pinned);
        log_failure(pinned, "pinning memory for reports of panics").unwrap_or_else(Room::plain)
    }

    /// Starts a reading on the record's own queue, if that is given, or else on a private one.
    fn start(
        &mut self,
        context: &Arc<ContextState>,
        own: Option<&Arc<QueueState>>,
        record: &Arc<Record>,
        horizon: Horizon,
    ) -> Result<Fence> {
        let queue = own.cloned().map_or_else(|| self.queue(context, record.device_index), Ok)?;
        let reading = Reading::start(&queue, record, self.room(context, record.device_index))?;
        let (fence, record) = (reading.fence().clone(), Arc::clone(record));
        self.started += 1;
        let (number, is_private) = (self.started, own.is_none());
        self.pending.push(Pending { reading, record, horizon, number, is_private });
        Ok(fence)
    }

    /// Tells the records what those of the `wanted` readings that have ended have found.
    fn harvest(&mut self, context: &ContextState, wanted: impl Fn(&Pending) -> bool) -> Result<()> {
        let mut outcome = Ok(());
        self.pending.retain_mut(|it| {
            let taken = if wanted(it) { it.reading.take() } else { Ok(None) };
            let Ok(Some((words, room))) = taken.map_err(|error| outcome = Err(error)) else {
                return true;
            };
            it.record.learn(it.number, it.horizon, &words, || context.explain(&words));
            self.rooms.push(room);
            false
        });
        outcome
    }
}

impl Drop for Lookout {
    /// The end of a context waits only for its users' queues.
    fn drop(&mut self) {
        let pending = self.state.get_mut().pending.iter();
        pending.filter(|it| it.is_private).for_each(|it| it.reading.fence().drain());
    }
}
