//! The commands that a driver holds back on the host behind gates, and submits from a thread of its
//! own once those are set. Nothing that would race with that thread may happen until it is done.
//! It submits the commands of a queue in order, also of one that runs them out of order.

use super::gates::DeferredRelease;
use crate::error::{Error, Result};
use crate::lock::{Guard, Mutex, rank};
use cl_core::info::event::{COMMAND_EXECUTION_STATUS, COMMAND_TYPE};
use cl_core::{CommandType, Event, ExecutionStatus, Queue};
use std::collections::VecDeque;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Where a command may be behind a user event that only other code knows, a wait for it must end.
const PATIENCE: Duration = Duration::from_secs(1);
/// Short commands end sooner than a sleep would.
const SPIN: Duration = Duration::from_micros(100);

#[derive(Default)]
pub(super) struct Backlog {
    held: Mutex<rank::Backlog, Held>,
    /// It changes only under that lock. Who issues a command on a queue has seen the queue's earlier ones.
    has_commands: AtomicBool,
    /// Other code has a queue of the context, or has given it an event.
    may_have_unknown_gates: AtomicBool,
    failure: OnceLock<Error>,
}

#[derive(Default)]
struct Held {
    /// The commands that held ones come after, but that no gate holds back.
    ahead: Vec<Event>,
    queues: Vec<HeldQueue>,
}

struct HeldQueue {
    /// The event of each, and its wait list.
    commands: VecDeque<(Event, Vec<Event>)>,
    queue: DeferredRelease<Queue>,
}

/// While there is one, no gate is set and no command is added.
pub(super) struct Turn<'a> {
    backlog: &'a Backlog,
    held: Guard<'a, rank::Backlog, Held>,
}

impl Backlog {
    #[inline]
    pub fn has_commands(&self) -> bool {
        self.has_commands.load(Relaxed)
    }

    pub fn expect_unknown_gates(&self) {
        self.may_have_unknown_gates.store(true, Relaxed);
    }

    /// Giving up risks the race, since the driver's thread may be busy for any length of time.
    fn patience(&self) -> Duration {
        if self.may_have_unknown_gates.load(Relaxed) { PATIENCE } else { Duration::MAX }
    }

    pub fn turn(&self) -> Turn<'_> {
        Turn { backlog: self, held: self.held.lock() }
    }
}

impl Turn<'_> {
    /// Before a command is issued, notes what is ahead of it if it will be held back.
    pub fn prepare(
        &mut self,
        queue: &Queue,
        after: &[&Event],
        marker: impl FnOnce() -> Result<Event>,
    ) -> Result<()> {
        if !self.held.queues.iter().any(|it| *it.queue == *queue) {
            if !any_holds_back(after.iter().copied())? {
                return Ok(());
            }
            self.held.ahead.push(marker()?);
            queue.flush()?;
        }
        for event in after {
            if is_pending(event)? && !is_user_event(event)? && !self.held.has(event) {
                self.held.ahead.push(event.try_clone()?);
            }
        }
        Ok(())
    }

    /// Notes a command that has just been issued, if the driver may be holding it back. It is in
    /// flight by now, so a failure to note it is reported when a gate is set.
    pub fn follow(&mut self, queue: &DeferredRelease<Queue>, event: &Event, after: &[&Event]) {
        let command = || -> Result<_> {
            let after = after.iter().map(|it| it.try_clone()).collect::<cl_core::Result<_>>()?;
            Ok((event.try_clone()?, after))
        };
        let mut add = || -> Result<()> {
            if let Some(held) = self.held.queues.iter_mut().find(|it| *it.queue == **queue) {
                held.commands.push_back(command()?);
            } else if any_holds_back(after.iter().copied())? {
                let (commands, queue) = ([command()?].into(), queue.beside(queue.try_clone()?));
                self.held.queues.push(HeldQueue { commands, queue });
                self.backlog.has_commands.store(true, Relaxed);
            }
            Ok(())
        };
        if let Err(error) = add() {
            _ = self.backlog.failure.set(error);
        }
    }

    /// Blocks until the driver has submitted all of the backlog that no gate holds back any more.
    pub fn settle(&mut self) -> Result<()> {
        let Held { ahead, queues } = &mut *self.held;
        queues.iter().try_for_each(|it| it.queue.flush())?;
        wait_while(is_queued, &*ahead, self.backlog.patience())?;
        // What one queue lets go of may free another.
        while queues
            .iter_mut()
            .try_fold(false, |moved, it| it.advance(ahead).map(|it| it | moved))?
        {}
        queues.retain(|it| !it.commands.is_empty());
        ahead.retain(|it| !queues.is_empty() && is_pending(it).unwrap_or(true));
        self.backlog.has_commands.store(!queues.is_empty(), Relaxed);
        self.backlog.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// Blocks until each of these flushed commands, and each that they come after, has ended or is
    /// held back by a gate. True if all have ended.
    pub fn wait_for_all_free(&mut self, events: &[&Event]) -> Result<bool> {
        self.settle()?;
        let (held, free): (Vec<&Event>, Vec<_>) = events.iter().partition(|it| self.held.has(it));
        let ahead = self.held.ahead.iter().filter(|_| !held.is_empty());
        let have_ended =
            wait_while(is_pending, free.into_iter().chain(ahead), self.backlog.patience())?;
        Ok(have_ended && held.is_empty())
    }
}

impl Held {
    fn has(&self, event: &Event) -> bool {
        self.queues.iter().any(|it| it.commands.iter().rev().any(|(own, _)| own == event))
    }
}

impl HeldQueue {
    /// Sees the first commands out, up to one that is still held back. True if there were any.
    fn advance(&mut self, freed: &mut Vec<Event>) -> Result<bool> {
        let before = self.commands.len();
        while let Some((event, after)) = self.commands.front()
            && !any_holds_back(after)?
        {
            wait_while(is_queued, [event], Duration::MAX)?;
            freed.extend(self.commands.pop_front().map(|(event, _)| event));
        }
        Ok(self.commands.len() < before)
    }
}

fn is_queued(event: &Event) -> cl_core::Result<bool> {
    Ok(event.info(COMMAND_EXECUTION_STATUS)? == ExecutionStatus::QUEUED)
}

fn is_pending(event: &Event) -> cl_core::Result<bool> {
    Ok(!event.info(COMMAND_EXECUTION_STATUS)?.has_ended())
}

fn is_user_event(event: &Event) -> cl_core::Result<bool> {
    Ok(event.info(COMMAND_TYPE)? == CommandType::USER)
}

/// False if it gave up after `limit`.
fn wait_while<'a>(
    test: fn(&Event) -> cl_core::Result<bool>,
    events: impl IntoIterator<Item = &'a Event>,
    limit: Duration,
) -> cl_core::Result<bool> {
    let start = Instant::now();
    for event in events {
        while test(event)? {
            match start.elapsed() {
                time if time > limit => return Ok(false),
                time if time > SPIN => std::thread::sleep(Duration::from_micros(20)),
                _ => std::thread::yield_now(),
            }
        }
    }
    Ok(true)
}

/// Whether one is an unset user event, or of a command that has not been submitted.
fn any_holds_back<'a>(events: impl IntoIterator<Item = &'a Event>) -> cl_core::Result<bool> {
    for event in events {
        let status = event.info(COMMAND_EXECUTION_STATUS)?;
        if status == ExecutionStatus::QUEUED || !status.has_ended() && is_user_event(event)? {
            return Ok(true);
        }
    }
    Ok(false)
}
