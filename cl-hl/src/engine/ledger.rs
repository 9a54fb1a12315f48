//! The launches that can panic, and that a queue's commands come after.

use super::record::{Record, Spares, Suspect, Suspects};
use crate::driver::{self, Reach};
use crate::error::Result;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

pub(super) struct Ledger {
    number: u64,
    /// Made by the first launch that can panic, and by the first after a panic has been cleared.
    record: Option<Arc<Record>>,
    /// Of other queues, and of its own earlier records.
    others: Suspects,
    /// Those that every new command of an out-of-order queue comes after.
    before_barrier: Suspects,
    /// Other queues' records with a ticket, whose panics have been cleared for this queue alone.
    forgiven: Vec<(Weak<Record>, u32)>,
}

impl Default for Ledger {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let (record, others, before_barrier, forgiven) = Default::default();
        Self { number: NEXT.fetch_add(1, Relaxed), record, others, before_barrier, forgiven }
    }
}

impl Ledger {
    /// Where a launch that is issued now reports, and its ticket.
    #[inline(always)]
    pub fn enrol(
        &mut self,
        queue: &driver::Queue,
        spares: &Arc<Spares>,
    ) -> Result<driver::Report<'_>> {
        if self.record.as_ref().is_some_and(|it| it.is_full()) {
            self.retire();
        }
        let record = match &mut self.record {
            Some(record) => record,
            none => none.insert(Record::new(queue, self.number, spares)?),
        };
        Ok((&record.buffer, record.take_ticket()))
    }

    #[cold]
    fn retire(&mut self) {
        self.record.take().inspect(|record| self.others.add(&record.suspect()));
    }

    /// The launches into its present record.
    pub fn own(&self) -> Option<Suspect> {
        self.record.as_ref().map(Record::suspect)
    }

    /// Those of a command that comes after all others.
    pub fn all(&mut self) -> Suspects {
        self.others.retain(|_| true);
        let mut all = self.others.clone();
        self.own().inspect(|own| all.add(own));
        all
    }

    /// Notes one that a new command comes after.
    pub fn inherit(&mut self, suspect: &Suspect) {
        if !self.has_forgiven(suspect) {
            self.others.add(suspect);
        }
    }

    /// Those of a new command of an out-of-order queue, which waits for `awaited`.
    pub fn place(&mut self, mut awaited: Suspects, reach: Reach) -> Suspects {
        awaited.retain(|it| !self.has_forgiven(it));
        awaited.iter().for_each(|it| self.others.add(it));
        self.before_barrier.iter().for_each(|it| awaited.add(it));
        // Whatever is issued once a wait has shown a panic comes after that.
        for suspect in self.all().iter().filter(|it| reach.follows_all || it.panic().is_some()) {
            awaited.add(suspect);
        }
        if reach.precedes_all {
            self.before_barrier = awaited.clone();
        }
        awaited
    }

    pub fn has_forgiven(&self, suspect: &Suspect) -> bool {
        (self.forgiven.iter())
            .any(|it| it.0.as_ptr() == Arc::as_ptr(&suspect.record) && it.1 >= suspect.ticket)
    }

    /// Clears the panic of launches that have ended: its own for everybody, and others for itself.
    pub fn forgive(&mut self, guilty: &Suspect) {
        let Suspect { record, ticket } = guilty;
        if record.owner == self.number {
            // Launches that other threads have issued since found the record taken, and stay guilty.
            record.settle(*ticket);
            if self.record.as_ref().is_some_and(|own| Arc::ptr_eq(own, record)) {
                self.retire();
            }
        } else if !self.has_forgiven(guilty) {
            self.forgiven
                .retain(|it| it.0.strong_count() > 0 && it.0.as_ptr() != Arc::as_ptr(record));
            self.forgiven.push((Arc::downgrade(record), *ticket));
        }
        self.others.retain(|it| !guilty.includes(it));
        self.before_barrier.retain(|it| !guilty.includes(it));
    }
}
