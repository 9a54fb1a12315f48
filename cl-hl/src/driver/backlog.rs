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
use std::time::Duration;

#[derive(Default)]
pub(super) struct Backlog {
    queues: Mutex<rank::Backlog, Vec<HeldQueue>>,
    /// It changes only under that lock. Who issues a command on a queue has seen the queue's earlier ones.
    has_commands: AtomicBool,
    failure: OnceLock<Error>,
}

struct HeldQueue {
    /// The event of each, and its wait list.
    commands: VecDeque<(Event, Vec<Event>)>,
    queue: DeferredRelease<Queue>,
}

/// While there is one, the driver's thread has nothing to submit, and no gate is set.
pub(super) struct Turn<'a> {
    backlog: &'a Backlog,
    queues: Guard<'a, rank::Backlog, Vec<HeldQueue>>,
}

impl Backlog {
    #[inline]
    pub fn has_commands(&self) -> bool {
        self.has_commands.load(Relaxed)
    }

    pub fn turn(&self) -> Turn<'_> {
        Turn { backlog: self, queues: self.queues.lock() }
    }
}

impl Turn<'_> {
    /// Notes a command that has just been issued, if the driver may be holding it back. It is in
    /// flight by now, so a failure to note it is reported when a gate is set.
    pub fn follow(&mut self, queue: &DeferredRelease<Queue>, event: &Event, after: &[&Event]) {
        let command = || -> Result<_> {
            let after = after.iter().map(|it| it.try_clone()).collect::<cl_core::Result<_>>()?;
            Ok((event.try_clone()?, after))
        };
        let mut add = || -> Result<()> {
            if let Some(held) = self.queues.iter_mut().find(|it| *it.queue == **queue) {
                held.commands.push_back(command()?);
            } else if any_holds_back(after.iter().copied())? {
                let (commands, queue) = ([command()?].into(), queue.beside(queue.try_clone()?));
                self.queues.push(HeldQueue { commands, queue });
                self.backlog.has_commands.store(true, Relaxed);
            }
            Ok(())
        };
        if let Err(error) = add() {
            _ = self.backlog.failure.set(error);
        }
    }

    /// After a gate was set, blocks until the driver has submitted all that no other gate holds back.
    pub fn settle(mut self) -> Result<()> {
        self.queues.iter().try_for_each(|it| it.queue.flush())?;
        // What one queue lets go of may free another.
        while self
            .queues
            .iter_mut()
            .try_fold(false, |moved, it| it.advance().map(|it| it | moved))?
        {}
        self.queues.retain(|it| !it.commands.is_empty());
        self.backlog.has_commands.store(!self.queues.is_empty(), Relaxed);
        self.backlog.failure.get().cloned().map_or(Ok(()), Err)
    }
}

impl HeldQueue {
    /// Sees the first commands out, up to one that is still held back. True if there were any.
    fn advance(&mut self) -> Result<bool> {
        let before = self.commands.len();
        while let Some((event, after)) = self.commands.front()
            && !any_holds_back(after)?
        {
            while event.info(COMMAND_EXECUTION_STATUS)? == ExecutionStatus::QUEUED {
                std::thread::sleep(Duration::from_micros(20));
            }
            self.commands.pop_front();
        }
        Ok(self.commands.len() < before)
    }
}

/// Whether one is an unset user event, or of a command that has not been submitted.
fn any_holds_back<'a>(events: impl IntoIterator<Item = &'a Event>) -> cl_core::Result<bool> {
    for event in events {
        let status = event.info(COMMAND_EXECUTION_STATUS)?;
        if status == ExecutionStatus::QUEUED
            || !status.has_ended() && event.info(COMMAND_TYPE)? == CommandType::USER
        {
            return Ok(true);
        }
    }
    Ok(false)
}
