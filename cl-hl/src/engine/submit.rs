//! Puts a command in its place in the order, and has the driver issue it.

use super::fence::Fence;
use super::history::{History, Point, cover, is_covered};
use super::ledger::Ledger;
use super::queue_state::{QueueState, Run, Schedule};
use super::record::Suspects;
use super::resource::{Command, Resource};
use super::shutdown::watch_this_thread;
use super::signal::Signal;
use crate::driver::{Reach, Report};
use crate::error::Result;
use cl_core::Pitch;
use smallvec::SmallVec;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

/// As many as a tuple of arguments can name, so that a launch needs no heap.
type PerUse<T> = SmallVec<[T; 32]>;

impl QueueState {
    /// Enqueues a command behind `after` and behind everything that it conflicts with. It returns a
    /// fence if the command is not empty and has an event. After an error it is not in flight.
    ///
    /// A command that [blocks](Command::blocks) does so under locks. It is therefore left out, and has
    /// no fence, unless it would start at once.
    #[inline(always)]
    pub fn submit(
        self: &Arc<Self>,
        command: &Command<'_>,
        after: &[Fence],
        wants_event: bool,
    ) -> Result<Option<Fence>> {
        if command.is_empty() {
            return command.check_context(&self.driver.context).map(|()| None);
        }
        if !command.is_clean_up() {
            self.context.check()?;
        }
        let wants_event = wants_event || command.needs_event();
        if !wants_event
            && after.is_empty()
            && let Schedule { run: Some(run), ledger, .. } = &mut *self.schedule.lock()
            && command.all_uses(|it, writes| {
                is_covered(it.hazards.cover.load(Relaxed), run.number, writes)
            })
            && !command.has_new_view()
        {
            let report = self.enrol(command, ledger)?;
            run.followed_by = None;
            // SAFETY: each resource has been used like this in the run, so it is of this context and
            // not mapped, and its hazards name the run. Nothing else has come between.
            unsafe { self.driver.issue(command, &[], false, report) }?;
            return Ok(None);
        }
        self.submit_in_order(command, after, wants_event)
    }

    #[inline(always)]
    fn enrol<'a>(
        &self,
        command: &Command<'_>,
        ledger: &'a mut Ledger,
    ) -> Result<Option<Report<'a>>> {
        if !command.reports() {
            return Ok(None);
        }
        if !self.context.has_records.load(Relaxed) {
            self.context.has_records.store(true, Relaxed);
        }
        ledger.enrol(&self.driver, &self.context.spare_records).map(Some)
    }

    /// Every transfer comes here, so work on lists is left out where they are empty or have one entry.
    fn submit_in_order(
        self: &Arc<Self>,
        command: &Command<'_>,
        after: &[Fence],
        wants_event: bool,
    ) -> Result<Option<Fence>> {
        watch_this_thread();
        command.check_context(&self.driver.context)?;
        let mut uses = PerUse::new();
        command.all_uses(|resource, writes| {
            uses.push((resource, writes));
            true
        });
        if uses.len() > 1 {
            uses.sort_unstable_by_key(|&(it, writes)| (Arc::as_ptr(&it.hazards), !writes));
            uses.dedup_by_key(|(it, _)| Arc::as_ptr(&it.hazards));
        }
        let uses = &uses[..];
        if !command.is_clean_up() {
            uses.iter().try_for_each(|(resource, _)| resource.end_mapping())?;
        }
        loop {
            let mut schedule = self.schedule.lock();
            // These lists are filled in place, because moving one costs more than all else that is done with it.
            let (mut histories, mut with_new_views) = (PerUse::new(), PerUse::new());
            for (index, (resource, _)) in uses.iter().enumerate() {
                histories.push(resource.hazards.history.lock());
                if command.has_new_view_of(resource) {
                    with_new_views.push(index);
                }
            }
            // To make a view, the host needs the buffer to itself as a writer would.
            let excludes = |index: usize| uses[index].1 || with_new_views.contains(&index);
            if let Some(index) = (0..uses.len()).find(|&i| histories[i].is_claimed(excludes(i))) {
                drop((histories, schedule));
                uses[index].0.hazards.wait_for_claim(excludes(index));
                continue;
            }
            let mut conflicts = SmallVec::<[_; 8]>::new();
            for (&(_, writes), history) in uses.iter().zip(&histories[..]) {
                for conflict in history.conflicts(self.id(), writes) {
                    conflicts.push(conflict);
                }
            }
            if command.blocks()
                && !(self.is_idle(&schedule) && conflicts.iter().all(|it| it.has_ended()))
            {
                return Ok(None);
            }
            let viewed = with_new_views.iter().flat_map(|&i| histories[i].all());
            let unshared = (conflicts.iter().copied())
                .chain(viewed.filter(|it| !it.is_on(self.id())))
                .find(|it| it.signal.is_unshared_run.load(Acquire));
            if let Some(run) = unshared.cloned() {
                // Sealing takes the other queue's lock.
                drop(conflicts);
                drop((histories, schedule));
                run.share()?;
                continue;
            }
            for &index in &with_new_views {
                self.make_views(command, uses[index].0, &histories[index], &mut schedule)?;
            }
            // Earlier work gets its event before the queue waits: a marker placed later would wait
            // too, and a queue that needs only that work could deadlock.
            if !conflicts.is_empty() {
                conflicts.sort_unstable_by_key(|fence| Arc::as_ptr(&fence.signal));
                conflicts.dedup_by_key(|fence| Arc::as_ptr(&fence.signal));
                self.share_data(&mut schedule)?;
            } else if !after.is_empty() {
                self.end_run(&mut schedule)?;
            }
            let mut wait_list = SmallVec::new();
            if !(after.is_empty() && conflicts.is_empty()) {
                wait_list = self.wait_list(after, &conflicts)?;
            }
            if !command.is_clean_up() {
                self.context.check()?;
            }

            let has_event =
                wants_event || !self.driver.in_order || !schedule.in_use || schedule.shares_data;
            let Schedule { run, ledger, .. } = &mut *schedule;
            if let Some(run) = run.as_mut().filter(|run| has_event && run.followed_by.is_none()) {
                run.suspects = ledger.all();
            }
            let (report, reach) =
                (self.enrol(command, ledger)?, command.reach(!wait_list.is_empty()));
            // SAFETY: the context and the mappings were seen to above, and each conflict has ended,
            // is earlier on this in-order queue, or is in the wait list. The hazards get the
            // command's fence below, by which a dropped resource outlives it.
            let event = unsafe { self.driver.issue(command, &wait_list, has_event, report) }?;
            drop(wait_list);
            drop(conflicts);

            if has_event && event.is_none() {
                // It cannot be followed, only sat out.
                _ = self.driver.core.finish();
                let verb = command.verb();
                self.context.lose(error!(Driver, "the driver made no event for {verb}"));
            }
            let is_followed = !has_event || event.is_some();
            let (fence, run) = self.fence_of(command, event, &mut schedule);
            if self.context.has_records.load(Relaxed) {
                let earlier = (uses.iter().zip(&histories))
                    .flat_map(|(&(_, writes), history)| history.before(self.id(), writes));
                self.pass_on(earlier.chain(after), (command, &fence), reach, &mut schedule.ledger);
            }
            for (&(resource, writes), history) in uses.iter().zip(&mut histories) {
                history.add(&fence, self.id(), writes);
                let run = run.filter(|_| !has_event && !command.is_clean_up());
                let noted = &resource.hazards.cover;
                if run.is_none_or(|run| !is_covered(noted.load(Relaxed), run, writes)) {
                    noted.store(run.map_or(0, |run| cover(run, writes)), Relaxed);
                }
            }
            histories.clear();
            drop(schedule);
            if let Some(mapping) = command.take_mapping() {
                *uses[0].0.hazards.mapping.lock() = Some((Arc::clone(self), mapping));
            }
            return if is_followed {
                Ok(has_event.then_some(fence))
            } else {
                self.context.check().map(|()| None)
            };
        }
    }

    /// No other queue has an open run in `history`, which is the locked one of `buffer`.
    #[cold]
    fn make_views(
        &self,
        command: &Command<'_>,
        buffer: &Resource,
        history: &History<Fence>,
        schedule: &mut Schedule,
    ) -> Result<()> {
        if history.all().any(|it| !it.signal.is_sealed()) {
            self.end_run(schedule)?;
        }
        let pending = history.all().filter(|it| !it.has_ended());
        let users = pending.map(|it| it.flush().and_then(|()| it.event()));
        command.make_views(buffer, &users.collect::<Result<PerUse<_>>>()?)
    }

    /// Gives a command that has just been issued the suspects of what it comes after.
    fn pass_on<'a>(
        &self,
        earlier: impl Iterator<Item = &'a Fence>,
        (command, fence): (&Command<'_>, &Fence),
        reach: Reach,
        ledger: &mut Ledger,
    ) {
        let (inherited, event) =
            (earlier.flat_map(|it| it.signal.suspects()), fence.signal.event.get());
        if self.driver.in_order {
            inherited.for_each(|it| ledger.inherit(it));
            event.inspect(|_| fence.signal.suspect(ledger.all()));
            return;
        }
        let mut awaited = Suspects::default();
        inherited.for_each(|it| awaited.add(it));
        if let Some((own, event)) = ledger.own().filter(|_| command.reports()).zip(event) {
            if let Err(error) = own.record.follow(event) {
                self.context.lose(error.during("following a kernel"));
            }
            awaited.add(&own);
        }
        fence.signal.suspect(ledger.place(awaited, reach));
    }

    /// Drivers hang or run a command that is enqueued behind a failed one, so each fence is polled.
    fn wait_list<'a>(
        &self,
        after: &'a [Fence],
        conflicts: &[&'a Fence],
    ) -> Result<SmallVec<[&'a cl_core::Event; 8]>> {
        let mut events = SmallVec::new();
        for (index, fence) in after.iter().chain(conflicts.iter().copied()).enumerate() {
            let ended = fence.poll()?;
            if !ended && !fence.is_on(self.id()) && self.driver.context.needs_flush_between_queues()
            {
                fence.flush()?;
            }
            // A marker or barrier whose list became empty would wait for everything.
            if !ended || index < after.len() {
                events.push(fence.event()?);
            }
        }
        Ok(events)
    }

    /// The fence of a command that has just been issued, and the number of the run if it joins one.
    #[inline(always)]
    fn fence_of(
        self: &Arc<Self>,
        command: &Command<'_>,
        event: Option<cl_core::Event>,
        schedule: &mut Schedule,
    ) -> (Fence, Option<u64>) {
        schedule.has_worked = true;
        let Some(event) = event else {
            let run = schedule.run.get_or_insert_with(Run::new);
            run.followed_by = None;
            return (Fence::on(self, Arc::clone(&run.signal)), Some(run.number));
        };
        schedule.last_serial += 1;
        let (serial, kernel) = (schedule.last_serial, command.kernel_name().cloned());
        schedule.run.iter_mut().for_each(|run| _ = run.followed_by.get_or_insert(serial));
        let signal = Signal {
            serial,
            kernel,
            verb: command.verb(),
            event: event.into(),
            ..Signal::default()
        };
        (Fence::on(self, Arc::new(signal)), None)
    }
}

impl Resource {
    /// Where the host finds what is mapped: its start, its pitch, and the rows to skip.
    pub fn mapped(&self) -> Option<(*mut u8, Pitch, usize)> {
        let mapping = self.hazards.mapping.lock();
        mapping.as_ref().map(|(_, it)| (it.start.0.as_ptr().cast(), it.pitch, it.skipped_rows))
    }

    /// Ends the mapping, if there is one. After an error it is still there.
    pub fn end_mapping(&self) -> Result<()> {
        // A map ends the cover, and the next command ends the mapping before it makes a new one.
        if self.hazards.cover.load(Relaxed) != 0 {
            return Ok(());
        }
        let mut noted = self.hazards.mapping.lock();
        if let Some((queue, mapping)) = &*noted {
            // SAFETY: the mapping is forgotten once it has ended. Whatever lets the host use it
            // borrows or owns the resource exclusively, so that is gone or is the caller.
            queue.submit(&unsafe { Command::unmap(self, mapping) }, &[], false)?;
            *noted = None;
        }
        Ok(())
    }
}
