//! Whether a queue's commands get events, and the run that they form while they do not.

use super::context_state::ContextState;
use super::history::QueueId;
use super::ledger::Ledger;
use super::record::Suspects;
use super::signal::Signal;
use crate::driver;
use crate::error::Result;
use crate::lock::{Mutex, rank};
use cl_core::QueueProperties;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

pub(crate) struct QueueState {
    /// Dropped before the driver's queue, which its events may keep.
    pub(super) schedule: Mutex<rank::Queue, Schedule>,
    pub driver: driver::Queue,
    pub context: Arc<ContextState>,
    /// The highest serial among its commands that are known to have ended.
    pub(super) ended_up_to: AtomicU64,
    /// It is in use, and no other is. This changes only under the lock of the schedule.
    pub(super) alone: AtomicBool,
}

#[derive(Default)]
pub(super) struct Schedule {
    /// A user's queue refers to it.
    pub in_use: bool,
    /// It has had to wait for another queue, or another for it, since it was last alone.
    pub shares_data: bool,
    pub has_worked: bool,
    pub last_serial: u64,
    pub run: Option<Run>,
    pub ledger: Ledger,
}

/// The commands without events since the last run was sealed.
pub(super) struct Run {
    pub signal: Arc<Signal>,
    /// Even, and never reused.
    pub number: u64,
    /// The serial of the first command with an event that came after all of them.
    pub followed_by: Option<u64>,
    /// The queue's suspects just before that command.
    pub suspects: Suspects,
}

impl Run {
    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(2);
        let signal = Signal { verb: "a marker", is_unshared_run: true.into(), ..Signal::default() };
        let (signal, number) = (Arc::new(signal), NEXT.fetch_add(2, Relaxed));
        Self { signal, number, followed_by: None, suspects: Suspects::default() }
    }
}

impl QueueState {
    /// Until it is put in the list of queues, each of its commands has an event.
    pub fn new(context: &Arc<ContextState>, driver: driver::Queue) -> Arc<Self> {
        let (schedule, ended_up_to, alone) = Default::default();
        Arc::new(Self { driver, context: Arc::clone(context), schedule, ended_up_to, alone })
    }

    /// An in-order queue for the library's own commands.
    pub fn private(context: &Arc<ContextState>, device_index: usize) -> Result<Arc<Self>> {
        let driver = driver::Queue::new(&context.driver, device_index, QueueProperties::empty())?;
        Ok(Self::new(context, driver))
    }

    pub(super) fn id(&self) -> QueueId {
        QueueId { address: std::ptr::from_ref(self).addr(), in_order: self.driver.in_order }
    }

    pub fn is_alone(&self) -> bool {
        self.alone.load(Relaxed)
    }

    /// Whether it is known that a new command would wait for none of this queue.
    pub(super) fn is_idle(&self, schedule: &Schedule) -> bool {
        schedule.last_serial <= self.ended_up_to.load(Acquire)
            && schedule.run.as_ref().is_none_or(|run| run.followed_by.is_some())
            && self.driver.holds_nothing_back()
    }

    /// Whether it is known that all its commands have ended, and that none came after a panic.
    pub fn has_nothing_to_report(&self) -> bool {
        let mut schedule = self.schedule.lock();
        self.is_idle(&schedule) && schedule.ledger.all().iter().all(|it| it.is_settled())
    }

    /// Seals the open run, if anything refers to it. After an error it is still open.
    pub(super) fn end_run(&self, schedule: &mut Schedule) -> Result<()> {
        let Schedule { run, ledger, last_serial, .. } = schedule;
        if let Some(run) = run.as_ref().filter(|run| Arc::strong_count(&run.signal) > 1) {
            let has_ended = run.followed_by.is_some_and(|it| it <= self.ended_up_to.load(Acquire));
            let marker = (!has_ended).then(|| self.driver.marker()).transpose()?;
            let is_followed = run.followed_by.is_some();
            run.signal.suspect(if is_followed { run.suspects.clone() } else { ledger.all() });
            match marker {
                Some(marker) => _ = run.signal.event.set(marker),
                None => run.signal.ended.store(true, Release),
            }
        }
        // Only the end of a later command shows that the queue is idle.
        *last_serial += u64::from(run.take().is_some_and(|run| run.followed_by.is_none()));
        Ok(())
    }

    /// Makes sure that a run of this queue takes no more commands, and can be waited for.
    pub(super) fn seal(&self, run: &Arc<Signal>) -> Result<()> {
        let mut schedule = self.schedule.lock();
        let is_open = schedule.run.as_ref().is_some_and(|open| Arc::ptr_eq(&open.signal, run));
        if is_open { self.end_run(&mut schedule) } else { Ok(()) }
    }

    /// From now on each command has an event of its own, so that others wait for no more than it.
    pub(super) fn share_data(&self, schedule: &mut Schedule) -> Result<()> {
        schedule.shares_data = !self.is_alone();
        self.end_run(schedule)
    }
}
