use super::context_state::ContextState;
use super::history::{Point, QueueId};
use super::queue_list::QueueList;
use super::queue_state::QueueState;
use super::signal::Signal;
use super::user_event::{TRIES, UserEventState};
use crate::driver::{no_event, status_error};
use crate::error::{Error, Result};
use cl_core::{ExecutionStatus, info};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::time::Duration;

/// The end of one command, of a run of commands without events, or of a user event.
#[derive(Clone)]
pub(crate) struct Fence {
    /// Dropped first: an event may keep its queue, whose release only the origin can defer.
    pub(super) signal: Arc<Signal>,
    origin: Origin,
}

#[derive(Clone)]
enum Origin {
    Queue(Arc<QueueState>),
    Host(Arc<UserEventState>),
}

impl Point for Fence {
    fn is_on(&self, queue: QueueId) -> bool {
        self.queue().is_some_and(|own| own.id() == queue)
    }

    fn is_known_ended(&self) -> bool {
        self.has_ended()
    }

    fn is_found_ended(&self) -> bool {
        self.poll().unwrap_or(false)
    }

    fn is_suspected(&self) -> bool {
        Fence::is_suspected(self)
    }
}

impl Fence {
    pub(super) fn on(queue: &Arc<QueueState>, signal: Arc<Signal>) -> Self {
        Self { origin: Origin::Queue(Arc::clone(queue)), signal }
    }

    /// A new user event. It must be [`set`](Self::set).
    pub fn user_event(queues: &Arc<QueueList>) -> Result<Self> {
        let signal = Arc::new(Signal::of("", queues.context.driver.core.create_user_event()?));
        Ok(Self { origin: Origin::Host(UserEventState::new(queues, false)), signal })
    }

    /// Somebody else's event. Its queue, if it has one, is flushed for those who wait.
    pub fn adopt(
        queues: &Arc<QueueList>,
        queue: Option<Arc<QueueState>>,
        event: cl_core::Event,
    ) -> Self {
        let origin =
            queue.map_or_else(|| Origin::Host(UserEventState::new(queues, true)), Origin::Queue);
        Self { origin, signal: Arc::new(Signal::of("a foreign command", event)) }
    }

    pub fn context(&self) -> &Arc<ContextState> {
        match &self.origin {
            Origin::Queue(queue) => &queue.context,
            Origin::Host(state) => &state.queues.context,
        }
    }

    pub fn queue(&self) -> Option<&Arc<QueueState>> {
        if let Origin::Queue(queue) = &self.origin { Some(queue) } else { None }
    }

    /// Only a run can lack one.
    pub fn event(&self) -> Result<&cl_core::Event> {
        self.signal.event.get().ok_or_else(no_event)
    }

    /// Closes an open run, so that its end can be found out.
    pub(super) fn seal(&self) -> Result<()> {
        let queue = self.queue().filter(|_| !self.signal.is_sealed());
        queue.map_or(Ok(()), |queue| queue.seal(&self.signal))
    }

    /// Seals a run that another queue conflicts with. That one waits for the whole run, so unless
    /// it has ended, the run's queue makes events from now on.
    pub(super) fn share(&self) -> Result<()> {
        self.poll()?;
        self.seal()?;
        if let Some(queue) = self.queue().filter(|_| !self.has_ended()) {
            queue.share_data(&mut queue.schedule.lock())?;
        }
        self.signal.is_unshared_run.store(false, Release);
        Ok(())
    }

    /// Makes sure that the command will run without anybody blocking on it.
    pub fn flush(&self) -> Result<()> {
        if let Some(queue) = self.queue().filter(|_| !self.signal.flushed.load(Acquire)) {
            self.seal()?;
            queue.driver.flush()?;
            self.signal.flushed.store(true, Release);
        }
        Ok(())
    }

    /// Whether it is known to have ended, without asking the driver.
    pub fn has_ended(&self) -> bool {
        self.signal.has_ended()
    }

    /// Whether it may come after a panic.
    pub fn is_suspected(&self) -> bool {
        self.signal.suspects().iter().any(|it| !it.is_settled())
    }

    /// Whether any panic that `other` comes after shows in this one too.
    pub fn answers_for(&self, other: &Self) -> bool {
        let is_included = |theirs| self.signal.suspects().iter().any(|it| it.includes(theirs));
        other.queue().is_some_and(|queue| self.is_on(queue.id()))
            && other.signal.suspects().iter().all(|it| it.is_settled() || is_included(it))
    }

    /// Whether it has ended. A failure that this finds loses the context.
    pub fn poll(&self) -> Result<bool> {
        Ok(self.has_ended() || self.status()?.has_ended())
    }

    pub fn status(&self) -> Result<ExecutionStatus> {
        let Some(event) = self.signal.event.get() else { return Ok(ExecutionStatus::QUEUED) };
        let status = event.info(info::event::COMMAND_EXECUTION_STATUS)?;
        if status.has_ended() && !self.has_ended() {
            match status.failure() {
                Some(code) => {
                    self.context().in_doubt.get_or_init(Default::default);
                    self.fail(status_error(code))
                }
                // Only a wait makes the command's writes visible; this one returns at once.
                None => event.wait().unwrap_or_else(|error| self.fail(error.into())),
            }
            self.note_ended();
        }
        Ok(status)
    }

    fn note_ended(&self) {
        if let Err(cause) = self.context().driver.check_earlier_commands() {
            self.context().in_doubt.get_or_init(Default::default);
            self.context().lose(cause);
        }
        let queue = self.queue().filter(|queue| queue.context.check().is_ok());
        queue.inspect(|queue| _ = queue.ended_up_to.fetch_max(self.signal.serial, Release));
        self.signal.ended.store(true, Release);
    }

    #[cold]
    fn fail(&self, cause: Error) {
        let Signal { verb, kernel, .. } = &*self.signal;
        self.context().lose(match (self.queue(), kernel) {
            (None, _) => cause.during("waiting for a user event failed"),
            (_, Some(kernel)) => cause.during(format_args!("{verb} `{kernel}` failed")),
            (_, None) => cause.during(format_args!("{verb} or a command before it failed")),
        });
    }

    /// Blocks until the driver is done with the command's memory, whatever fails on the way. It must
    /// not be an open run.
    pub fn drain(&self) {
        let Some(event) = self.signal.event.get().filter(|_| !self.has_ended()) else { return };
        if let Err(error) = event.wait() {
            // The command's own status names the cause best. A failed wait does not prove that the
            // command has ended, so this gives up only on a driver that answers nothing any more.
            let mut silences = 0;
            while silences < TRIES {
                match self.poll() {
                    Ok(true) => break,
                    Ok(false) => _ = self.flush(),
                    Err(_) if event.wait().is_ok() => break,
                    Err(_) if self.queue().is_some_and(|it| it.driver.core.finish().is_ok()) => {
                        break;
                    }
                    Err(_) => silences += 1,
                }
                std::thread::sleep(Duration::from_millis(1));
            }
            self.fail(error.into());
        }
        self.note_ended();
    }

    /// Blocks until it has ended, unless the context is lost already.
    pub fn wait(&self) -> Result<()> {
        self.outcome()?;
        self.seal()?;
        self.drain();
        self.outcome()
    }

    /// Gives an ended marker the time of the work that followed it.
    pub fn stand_for(&self, work: Duration) {
        _ = self.signal.stands_for.set(work);
    }

    /// When an ended command was issued, began and ended, by the device's clock.
    pub fn times(&self) -> Result<[Duration; 3]> {
        let event = self.event()?;
        let time = |key| event.profiling_info(key).map(|it| self.context().driver.time_of(it));
        let (queued, end) = (time(info::profiling::QUEUED)?, time(info::profiling::END)?);
        Ok(match self.signal.stands_for.get() {
            Some(&work) => [queued, end, end.saturating_add(work)],
            None => [queued, time(info::profiling::START)?, end],
        })
    }

    /// What somebody who waits for this is told.
    pub fn outcome(&self) -> Result<()> {
        if let Origin::Host(state) = &self.origin
            && let Some(failure) = state.failure()
        {
            self.context().lose(failure);
        }
        self.context().check()
    }

    /// Notes that a queue is about to wait for this. True if that makes it a gate.
    pub(super) fn expect_waiter(&self) -> bool {
        matches!(&self.origin, Origin::Host(state) if state.expect_waiter())
    }

    /// Ends a user event.
    pub fn set(&self, failure: Option<Error>) -> Result<()> {
        let Origin::Host(state) = &self.origin else { return Ok(()) };
        state.set(self.event()?, failure)
    }
}
