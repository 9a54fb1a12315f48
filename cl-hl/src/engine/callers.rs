//! The threads on which a context runs users' code, so that none of it holds up another context.

use crate::error::{Result, contain_panic};
use crate::lock::{Mutex, rank};
use std::sync::mpsc::{Sender, channel};

pub(super) type Job = Box<dyn FnOnce() + Send>;

/// One thread, which starts when it is first needed and ends when nobody can send it more.
pub(crate) struct Caller {
    name: &'static str,
    jobs: Mutex<rank::Leaf, Option<Sender<Job>>>,
}

impl Caller {
    pub(super) const fn new(name: &'static str) -> Self {
        Self { name, jobs: Mutex::new(None) }
    }

    pub(super) fn sender(&self) -> Result<Sender<Job>> {
        let mut started = self.jobs.lock();
        if let Some(sender) = &*started {
            return Ok(sender.clone());
        }
        let (sender, jobs) = channel::<Job>();
        let thread = std::thread::Builder::new().name(self.name.to_owned());
        thread.spawn(move || jobs.into_iter().for_each(contain_panic))?;
        Ok(started.insert(sender).clone())
    }

    /// What a driver may call in the place of a user's `callback`: it only passes that on.
    pub fn defer<F: FnOnce() + Send + 'static>(
        &self,
        callback: F,
    ) -> Result<impl FnOnce() + Send + use<F>> {
        let sender = self.sender()?;
        Ok(move || _ = sender.send(Box::new(callback)))
    }
}
