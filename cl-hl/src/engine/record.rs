//! Where launches report a panic, and what the host knows about it.
//!
//! Each launch that can panic takes the next **ticket** of its queue's record. A **suspect** is a
//! record with a ticket, and stands for the launches up to that one.

use crate::driver::{self, DeferredRelease, Object, RECORD_WORDS};
use crate::error::{Error, Result};
use crate::lock::{Mutex, rank};
use cl_core::info::event::COMMAND_EXECUTION_STATUS;
use std::collections::VecDeque;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, OnceLock};

pub(super) type Words = [u32; RECORD_WORDS];

/// Clean buffers of dropped records, by their devices. NVIDIA waits for all work when one is freed.
pub(super) type Spares = Mutex<rank::Leaf, Vec<(usize, Arc<Object>)>>;

pub(super) struct Record {
    pub buffer: Arc<Object>,
    pub device_index: usize,
    /// The number of its queue's ledger.
    pub owner: u64,
    in_order: bool,
    /// The last ticket. It changes only under the lock of its queue.
    issued: AtomicU32,
    /// The launches up to this ticket have ended without a panic, or that has been cleared.
    settled: AtomicU32,
    /// The first panic hides all others, so it counts for every launch that is not settled.
    panic: OnceLock<Error>,
    progress: Mutex<rank::Record, Progress>,
    spares: Arc<Spares>,
}

#[derive(Default)]
struct Progress {
    /// The launches up to this ticket have ended.
    ended: u32,
    /// The others of an out-of-order queue, the oldest first. An event may keep its queue.
    running: VecDeque<(u32, DeferredRelease<cl_core::Event>)>,
    /// The number of the last reading that found no panic.
    clean_at: u64,
    /// A launch of an out-of-order queue that was seen to panic, and may still have been writing why.
    culprit: Option<u32>,
}

/// What is known when a reading starts.
#[derive(Clone, Copy)]
pub(super) struct Horizon {
    /// The launches up to this ticket end before it.
    pub ended: u32,
    /// So does this one.
    culprit: Option<u32>,
}

/// What must happen before more is known about a suspect.
pub(super) enum Step {
    Read(Horizon),
    WaitFor(cl_core::Event),
}

fn has_ended(event: &cl_core::Event) -> Result<bool> {
    Ok(event.info(COMMAND_EXECUTION_STATUS)?.has_ended())
}

impl Record {
    #[cold]
    pub fn new(queue: &driver::Queue, owner: u64, spares: &Arc<Spares>) -> Result<Arc<Self>> {
        let driver::Queue { ref context, device_index, in_order, .. } = *queue;
        let spare = spares.lock().extract_if(.., |it| it.0 == device_index).next();
        let make = || Object::buffer_with(context, &Words::default()).map(Arc::new);
        let buffer = spare.map_or_else(make, |(_, buffer)| Ok(buffer));
        let buffer = during!(buffer, "making room for the report of a panic")?;
        let (issued, settled, panic, progress) = Default::default();
        let spares = Arc::clone(spares);
        Ok(Arc::new(Self {
            buffer,
            device_index,
            owner,
            in_order,
            issued,
            settled,
            panic,
            progress,
            spares,
        }))
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.issued.load(Relaxed) == u32::MAX
    }

    /// It is not full, and its queue is locked.
    #[inline]
    pub fn take_ticket(&self) -> u32 {
        let ticket = self.issued.load(Relaxed) + 1;
        self.issued.store(ticket, Release);
        ticket
    }

    /// All its launches so far.
    pub fn suspect(self: &Arc<Self>) -> Suspect {
        Suspect { record: Arc::clone(self), ticket: self.issued.load(Relaxed) }
    }

    /// Notes the event of the last launch, which tickets alone do not put in order.
    pub fn follow(&self, event: &cl_core::Event) -> Result<()> {
        let event = self.buffer.context().defer(event.try_clone()?);
        let mut progress = self.progress.lock();
        progress.catch_up();
        progress.running.push_back((self.issued.load(Relaxed), event));
        Ok(())
    }

    /// Whether a reading that came after this many others has found no panic.
    pub fn was_clean_after(&self, readings: u64) -> bool {
        self.progress.lock().clean_at > readings
    }

    /// Takes in what the reading with this number has found.
    pub fn learn(
        &self,
        number: u64,
        horizon: Horizon,
        words: &Words,
        explain: impl FnOnce() -> Error,
    ) {
        let (found, mut progress) = (words[0], self.progress.lock());
        let is_ticket = found <= self.issued.load(Acquire);
        if found == 0 {
            progress.clean_at = progress.clean_at.max(number);
            self.settle(horizon.ended);
        } else if found <= horizon.ended || Some(found) == horizon.culprit || !is_ticket {
            if self.in_order && is_ticket {
                self.settle(found - 1);
            }
            self.panic.get_or_init(explain);
        } else if self.in_order {
            self.settle(horizon.ended);
        } else {
            progress.culprit = Some(found);
        }
    }

    pub fn settle(&self, ticket: u32) {
        self.settled.fetch_max(ticket, Release);
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        if self.panic.get().is_none() && self.settled.get_mut() == self.issued.get_mut() {
            self.spares.lock().push((self.device_index, Arc::clone(&self.buffer)));
        }
    }
}

impl Progress {
    fn catch_up(&mut self) {
        while let Some((ticket, event)) = self.running.front()
            && has_ended(event).unwrap_or(false)
        {
            self.ended = *ticket;
            self.running.pop_front();
        }
    }
}

#[derive(Clone)]
pub(super) struct Suspect {
    pub record: Arc<Record>,
    pub ticket: u32,
}

impl Suspect {
    pub fn is_settled(&self) -> bool {
        self.ticket <= self.record.settled.load(Acquire)
    }

    /// The panic that is known to count for it.
    pub fn panic(&self) -> Option<&Error> {
        self.record.panic.get().filter(|_| !self.is_settled())
    }

    pub fn includes(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.record, &other.record) && self.ticket >= other.ticket
    }

    /// For a reading that follows it on its in-order queue.
    pub fn horizon(&self) -> Horizon {
        Horizon { ended: self.ticket, culprit: None }
    }

    /// For a suspect of a fence that has ended.
    pub fn next_step(&self) -> Result<Step> {
        let mut progress = self.record.progress.lock();
        if self.record.in_order {
            progress.ended = progress.ended.max(self.ticket);
        }
        progress.catch_up();
        // It has started, so no gate holds it back.
        let culprit = progress.running.iter().find(|it| Some(it.0) == progress.culprit);
        Ok(match culprit {
            Some((_, event)) if !has_ended(event)? => Step::WaitFor(event.try_clone()?),
            _ => Step::Read(Horizon { ended: progress.ended, culprit: culprit.map(|it| it.0) }),
        })
    }
}

/// At most one for each record.
#[derive(Clone, Default)]
pub(super) struct Suspects(Vec<Suspect>);

impl Suspects {
    /// Forgets those that are settled, whenever it takes a new record.
    pub fn add(&mut self, new: &Suspect) {
        match self.0.iter_mut().find(|it| Arc::ptr_eq(&it.record, &new.record)) {
            Some(known) => known.ticket = known.ticket.max(new.ticket),
            None if new.is_settled() => {}
            None => {
                self.retain(|_| true);
                self.0.push(new.clone());
            }
        }
    }

    /// Those that are settled go in any case.
    pub fn retain(&mut self, keep: impl Fn(&Suspect) -> bool) {
        self.0.retain(|it| !it.is_settled() && keep(it));
    }
}

deref_to!([] Suspects => [Suspect], |suspects| &suspects.0);
