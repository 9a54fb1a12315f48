use super::gates::Held;
use super::shared::Shared;
use super::shutdown::watch_this_thread;
use super::stamp::Stamp;
use super::track::Use;
use crate::error::{Error, Result};
use cl_core::{Events, ExecutionStatus, info};
use parking_lot::{Mutex, MutexGuard};
use smallvec::SmallVec;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::Duration;

/// As many as a tuple of arguments can name, so that a launch needs no heap.
type PerUse<T> = SmallVec<[T; 32]>;

/// A driver's queue, and the order of its commands against those of others.
pub(crate) struct Lane {
    pub core: Held<cl_core::Queue>,
    pub shared: Arc<Shared>,
    pub in_order: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// A user's queue refers to the lane.
    in_use: bool,
    /// It is the context's only queue, and in order: commands need no events.
    alone: bool,
    has_worked: bool,
    /// The stamp of the commands without events, and its number, which is even and never reused.
    run: Option<(Arc<Stamp>, u64)>,
}

/// A locked lane whose commands need no events. One whose every use it covers may be enqueued as
/// it is.
pub(crate) struct OpenRun<'a> {
    number: u64,
    _state: MutexGuard<'a, State>,
}

impl OpenRun<'_> {
    #[inline]
    pub fn covers(&self, using: Use<'_>) -> bool {
        using.is_covered_by(self.number)
    }
}

/// All that the engine needs to know about a command.
#[derive(Clone, Copy)]
pub(crate) struct Command<'a> {
    /// What kind of command it is, for messages and profiles.
    pub verb: &'static str,
    pub kernel: Option<&'a Arc<str>>,
    /// What it copies or fills, for profiles.
    pub bytes: usize,
    pub uses: &'a [Use<'a>],
    /// Stamps with events to wait for, besides those that `uses` conflict with.
    pub after: &'a [Arc<Stamp>],
    pub wants_event: bool,
    /// Unmapping is clean-up: it goes ahead on mapped memory and in a lost context.
    pub ends_mapping: bool,
}

impl<'a> Command<'a> {
    #[inline]
    pub fn new(verb: &'static str, uses: &'a [Use<'a>]) -> Self {
        Self {
            verb,
            kernel: None,
            bytes: 0,
            uses,
            after: &[],
            wants_event: false,
            ends_mapping: false,
        }
    }

    #[inline]
    pub fn moving(verb: &'static str, bytes: usize, uses: &'a [Use<'a>]) -> Self {
        Self { bytes, ..Self::new(verb, uses) }
    }
}

pub(crate) fn enqueue_marker(core: &cl_core::Queue, events: Events<'_>) -> cl_core::Result<()> {
    // SAFETY: what is `Held` is not released while a command waits for an unset user event.
    unsafe { core.enqueue_marker(events) }
}

pub(crate) fn enqueue_barrier(core: &cl_core::Queue, events: Events<'_>) -> cl_core::Result<()> {
    // SAFETY: as for a marker.
    unsafe { core.enqueue_barrier(events) }
}

impl Lane {
    /// A lane for the library's own commands. It does not make users' queues pay for events.
    pub fn private(shared: &Arc<Shared>, core: cl_core::Queue, in_order: bool) -> Arc<Self> {
        Arc::new(Self {
            core: shared.hold(core),
            shared: Arc::clone(shared),
            in_order,
            state: Mutex::default(),
        })
    }

    /// A lane for a user's queue, until [`close`](Self::close).
    pub fn open(shared: &Arc<Shared>, core: cl_core::Queue, in_order: bool) -> Result<Arc<Self>> {
        let lane = Self::private(shared, core, in_order);
        lane.state.lock().in_use = true;
        let mut lanes = shared.lanes.lock();
        lanes.retain(|lane| lane.strong_count() > 0);
        lanes.push(Arc::downgrade(&lane));
        let counted = Self::count(&lanes);
        drop(lanes);
        counted.inspect_err(|_| lane.close())?;
        Ok(lane)
    }

    /// The user's queue is gone. Its commands still run, and others still wait for them.
    pub fn close(self: &Arc<Self>) {
        self.state.lock().in_use = false;
        if self.shared.quirks.submits_late_behind_gates {
            // Behind a gate this keeps the lane on the list, for `submit_backlog`.
            drop(self.shared.hold(Arc::clone(self)));
        }
        let counted = Self::count(&self.shared.lanes.lock());
        if let Err(error) = counted.and(self.flush()) {
            error.log("dropping a queue");
        }
    }

    /// Tells each lane whether it is alone now.
    fn count(lanes: &[Weak<Self>]) -> Result<()> {
        let lanes: Vec<_> = lanes.iter().filter_map(Weak::upgrade).collect();
        let in_use = lanes.iter().filter(|lane| lane.state.lock().in_use).count();
        let mut result = Ok(());
        for lane in &lanes {
            let mut state = lane.state.lock();
            state.alone = state.in_use && in_use == 1 && lane.in_order;
            if !state.alone {
                result = result.and(lane.end_run(&mut state));
            }
        }
        result
    }

    /// Blocks until the driver has passed every command on to the device, and keeps new ones out
    /// meanwhile. It gives up once `can_run` is false.
    pub(super) fn submit_backlog(lanes: &[Weak<Self>], can_run: impl Fn() -> bool) -> Result<()> {
        if !can_run() {
            return Ok(());
        }
        let lanes: Vec<_> = lanes.iter().filter_map(Weak::upgrade).collect();
        let _states: Vec<_> = lanes.iter().map(|lane| lane.state.lock()).collect();
        let markers =
            lanes.iter().map(|lane| lane.marker().and_then(|it| lane.flush().map(|()| it)));
        for marker in markers.collect::<Result<Vec<_>>>()? {
            let status = || marker.info(info::event::COMMAND_EXECUTION_STATUS);
            while can_run() && status()? == ExecutionStatus::QUEUED {
                std::thread::sleep(Duration::from_micros(20));
            }
        }
        Ok(())
    }

    pub(super) fn is_in_use(&self) -> bool {
        self.state.lock().in_use
    }

    /// A marker behind all its commands, also in a context that is lost. `None` if there were none.
    pub(super) fn end_of_work(self: &Arc<Self>) -> Option<Arc<Stamp>> {
        self.state.lock().has_worked.then_some(())?;
        let marker = self.marker().or_else(|_| self.marker()).ok()?;
        Some(Stamp::on_lane(self, "a marker", None, Some(marker)))
    }

    /// Whether it is the context's only queue, and in order.
    pub fn is_alone(&self) -> bool {
        self.state.lock().alone
    }

    pub fn flush(&self) -> Result<()> {
        // `Shared::remove_gate` catches up on what is skipped here.
        if self.shared.quirks.flush_runs_commands && self.shared.gates.any_unset() {
            return Ok(());
        }
        Ok(self.core.flush()?)
    }

    fn marker(&self) -> Result<cl_core::Event> {
        let mut event = None;
        enqueue_marker(&self.core, Events::none().signal(&mut event))?;
        event.ok_or_else(|| error!(Driver, "the driver made no event for a marker"))
    }

    /// If the marker fails, the run stays without an event until [`seal`](Self::seal) is asked.
    fn end_run(&self, state: &mut State) -> Result<()> {
        if let Some((run, _)) = state.run.take()
            && Arc::strong_count(&run) > 1
        {
            _ = run.event.set(self.marker()?);
        }
        Ok(())
    }

    /// Gives a run of this lane its event.
    pub(super) fn seal(&self, run: &Stamp) -> Result<()> {
        let mut state = self.state.lock();
        state.run.take_if(|(open, _)| std::ptr::eq(&**open, run));
        if run.event.get().is_none() {
            _ = run.event.set(self.marker()?);
        }
        Ok(())
    }

    /// Prepares for a barrier on `stamp`. Earlier work gets its event first: a marker placed later
    /// would sit behind the barrier, and another queue that waits for it could deadlock.
    pub fn prepare_to_wait_for(&self, stamp: &Arc<Stamp>) -> Result<()> {
        self.end_run(&mut self.state.lock())?;
        stamp.expect_waiter()
    }

    /// `None` if there is no such run, or the context is lost.
    #[inline]
    pub fn open_run(&self) -> Option<OpenRun<'_>> {
        self.shared.check().ok()?;
        let state = self.state.lock();
        Some(OpenRun { number: state.run.as_ref()?.1, _state: state })
    }

    /// Enqueues a command after everything it conflicts with, and returns its stamp if it has an
    /// event. After an error the command is not in flight.
    #[inline]
    pub fn submit(
        self: &Arc<Self>,
        command: &Command<'_>,
        mut enqueue: impl FnMut(&cl_core::Queue, Events<'_>) -> cl_core::Result<()>,
    ) -> Result<Option<Arc<Stamp>>> {
        if !command.ends_mapping {
            self.shared.check()?;
        }
        if !command.wants_event
            && command.after.is_empty()
            && let Some(run) = self.open_run()
            && command.uses.iter().all(|&using| run.covers(using))
        {
            enqueue(&self.core, Events::none())?;
            return Ok(None);
        }
        self.submit_in_order(command, &mut enqueue)
    }

    fn submit_in_order(
        self: &Arc<Self>,
        command: &Command<'_>,
        enqueue: &mut dyn FnMut(&cl_core::Queue, Events<'_>) -> cl_core::Result<()>,
    ) -> Result<Option<Arc<Stamp>>> {
        watch_this_thread();
        let mut uses = PerUse::from_slice(command.uses);
        uses.sort_unstable_by_key(|using| (std::ptr::from_ref(using.track), !using.writes));
        uses.dedup_by_key(|using| std::ptr::from_ref(using.track));
        if !command.ends_mapping {
            uses.iter().try_for_each(|using| using.track.end_mapping())?;
        }
        loop {
            let mut state = self.state.lock();
            let mut histories: PerUse<_> =
                uses.iter().map(|using| using.track.history.lock()).collect();
            if let Some(index) = (0..uses.len()).find(|&i| histories[i].is_claimed(uses[i].writes))
            {
                drop((histories, state));
                uses[index].wait_for_claim();
                continue;
            }
            let mut conflicts: SmallVec<[_; 8]> = (uses.iter().zip(&histories))
                .flat_map(|(using, history)| {
                    history.conflicts(using.writes).chain(history.displaced_on(self))
                })
                .filter(|stamp| !(stamp.has_ended() || self.in_order && stamp.is_on(self)))
                .collect();
            if let Some(run) = conflicts
                .iter()
                .find(|stamp| stamp.event.get().is_none())
                .map(|run| Arc::clone(run))
            {
                // Sealing takes the other lane's lock.
                drop(conflicts);
                drop((histories, state));
                run.event()?;
                continue;
            }
            conflicts.sort_unstable_by_key(|stamp| Arc::as_ptr(stamp));
            conflicts.dedup_by_key(|stamp| Arc::as_ptr(stamp));
            let wait_list = self.wait_list(&conflicts, command)?;

            let has_event = command.wants_event || !state.alone;
            let mut event = None;
            let events = Events::after(&wait_list);
            enqueue(&self.core, if has_event { events.signal(&mut event) } else { events })?;
            state.has_worked = true;
            drop(wait_list);
            drop(conflicts);

            let (stamp, run) = match event {
                Some(event) => (Stamp::on_lane(self, command.verb, command.kernel, Some(event)), 0),
                None if has_event => return Err(self.abandon(command)),
                None => state.run.get_or_insert_with(|| self.new_run()).clone(),
            };
            for (using, history) in uses.iter().zip(&mut histories) {
                if run == 0 || !using.is_covered_by(run) {
                    history.add(&stamp, self, using.writes);
                    let is_covered = run != 0 && !command.ends_mapping;
                    using
                        .track
                        .covered_by
                        .store(if is_covered { run | u64::from(using.writes) } else { 0 }, Relaxed);
                }
            }
            return Ok(has_event.then_some(stamp));
        }
    }

    /// Drivers hang or run a command that is enqueued behind a failed one, so each stamp is polled.
    fn wait_list<'a>(
        &self,
        conflicts: &[&'a Arc<Stamp>],
        command: &Command<'a>,
    ) -> Result<SmallVec<[&'a cl_core::Event; 8]>> {
        let mut events = SmallVec::new();
        for (index, stamp) in command.after.iter().chain(conflicts.iter().copied()).enumerate() {
            let ended = stamp.poll()?;
            if !ended && !stamp.is_on(self) && !self.shared.quirks.flush_runs_commands {
                stamp.flush()?;
            }
            // A marker or barrier whose list became empty would wait for everything.
            if !ended || index < command.after.len() {
                events.extend(stamp.event.get());
            }
        }
        if !command.ends_mapping {
            self.shared.check()?;
        }
        Ok(events)
    }

    fn new_run(self: &Arc<Self>) -> (Arc<Stamp>, u64) {
        static NEXT: AtomicU64 = AtomicU64::new(2);
        (Stamp::on_lane(self, "a marker", None, None), NEXT.fetch_add(2, Relaxed))
    }

    /// A command without the event that was asked for cannot be followed, only sat out.
    #[cold]
    fn abandon(&self, command: &Command<'_>) -> Error {
        _ = self.core.finish();
        self.shared.lose(error!(Driver, "the driver made no event for {}", command.verb))
    }
}
