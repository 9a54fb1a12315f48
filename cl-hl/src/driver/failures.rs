//! Finds the commands that have failed, on a driver whose later commands succeed all the same.

use super::gates::DeferredRelease;
use crate::error::{Error, ErrorKind, Result};
use crate::lock::{Mutex, rank};
use cl_core::info::event::COMMAND_EXECUTION_STATUS;
use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

/// It is the context's, since a wait on one queue may be for the work of another.
#[derive(Default)]
pub(super) struct Failures {
    backlogs: Mutex<rank::Failures, Vec<Backlog>>,
    first: OnceLock<Error>,
}

/// The commands of a queue that are not known to have ended. That driver ends them in order.
struct Backlog {
    commands: VecDeque<Followed>,
    /// An event keeps its queue there, and must not be the last to let go of it behind a gate.
    queue: DeferredRelease<cl_core::Queue>,
}

struct Followed {
    event: cl_core::Event,
    verb: &'static str,
    kernel: Option<Arc<str>>,
}

impl Failures {
    /// Follows a command that has just been issued. One that cannot be followed counts as failed.
    pub fn follow(
        &self,
        queue: &DeferredRelease<cl_core::Queue>,
        event: Option<&cl_core::Event>,
        (verb, kernel): (&'static str, Option<&Arc<str>>),
    ) {
        let add = || -> Result<()> {
            let event = event.ok_or_else(|| error!(Driver, "the driver made no event"))?;
            let command = Followed { event: event.try_clone()?, verb, kernel: kernel.cloned() };
            let mut backlogs = self.backlogs.lock();
            match backlogs.iter_mut().find(|it| *it.queue == **queue) {
                Some(backlog) => {
                    self.trim(backlog);
                    backlog.commands.push_back(command);
                }
                None => {
                    let queue = queue.beside(queue.try_clone()?);
                    backlogs.push(Backlog { commands: [command].into(), queue });
                }
            }
            Ok(())
        };
        if let Err(error) = during!(add(), "following {verb}") {
            _ = self.first.set(error);
        }
    }

    /// The first failure among the commands that have ended.
    pub fn check(&self) -> Result<()> {
        let mut backlogs = self.backlogs.lock();
        backlogs.iter_mut().for_each(|backlog| self.trim(backlog));
        let emptied: Vec<_> = backlogs.extract_if(.., |it| it.commands.is_empty()).collect();
        drop(backlogs);
        drop(emptied);
        self.first.get().map_or(Ok(()), |failure| Err(failure.clone()))
    }

    fn trim(&self, backlog: &mut Backlog) {
        while let Some(Followed { event, verb, kernel }) = backlog.commands.front() {
            let failure = match event.info(COMMAND_EXECUTION_STATUS) {
                Ok(status) if !status.has_ended() => return,
                Ok(status) => status.failure().map(status_error),
                Err(error) => Some(error.into()),
            };
            if let Some(cause) = failure {
                _ = self.first.set(match kernel {
                    Some(kernel) => cause.during(format_args!("{verb} `{kernel}` failed")),
                    None => cause.during(format_args!("{verb} failed")),
                });
            }
            backlog.commands.pop_front();
        }
    }
}

/// For a command that has ended with this code.
pub(crate) fn status_error(code: cl_core::Status) -> Error {
    Error::new(ErrorKind::Driver, code).with_status(Some(code))
}
