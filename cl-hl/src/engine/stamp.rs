use super::lane::Lane;
use super::shared::Shared;
use crate::error::{Error, Result};
use cl_core::{ExecutionStatus, info};
use parking_lot::Mutex;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// How often a call is tried whose failure would leave work in flight for ever.
const TRIES: u32 = 3;

/// One command, a run of commands that have no events, or a user event.
pub(crate) struct Stamp {
    origin: Origin,
    /// Unset while the run is open.
    pub(super) event: OnceLock<cl_core::Event>,
    flushed: AtomicBool,
    /// It has completed or failed, and its writes to host memory are visible.
    ended: AtomicBool,
    /// The time of the work that the host did when this marker had ended.
    stands_for: OnceLock<Duration>,
}

enum Origin {
    Lane { lane: Arc<Lane>, what: Option<Arc<str>>, verb: &'static str },
    Host { shared: Arc<Shared>, gate: Mutex<Gate> },
}

#[derive(Default)]
struct Gate {
    set: bool,
    /// A queue waits for it, so it counts among the context's gates until it is set.
    awaited: bool,
    failure: Option<Error>,
}

impl Stamp {
    fn new(origin: Origin, event: Option<cl_core::Event>) -> Arc<Self> {
        let event = event.map_or_else(OnceLock::new, OnceLock::from);
        Arc::new(Self {
            origin,
            event,
            flushed: AtomicBool::new(false),
            ended: AtomicBool::new(false),
            stands_for: OnceLock::new(),
        })
    }

    pub(super) fn on_lane(
        lane: &Arc<Lane>,
        verb: &'static str,
        what: Option<&Arc<str>>,
        event: Option<cl_core::Event>,
    ) -> Arc<Self> {
        Self::new(Origin::Lane { lane: Arc::clone(lane), what: what.cloned(), verb }, event)
    }

    /// A new user event. It must be [`set`](Self::set).
    pub fn gate(shared: &Arc<Shared>) -> Result<Arc<Self>> {
        let event = shared.core.create_user_event()?;
        Ok(Self::new(
            Origin::Host { shared: Arc::clone(shared), gate: Mutex::default() },
            Some(event),
        ))
    }

    /// Somebody else's event. Its queue, if it has one, is flushed for those who wait.
    ///
    /// # Safety
    /// That queue has not been released.
    pub unsafe fn adopt(shared: &Arc<Shared>, event: cl_core::Event) -> Result<Arc<Self>> {
        Ok(match NonNull::new(event.info(info::event::COMMAND_QUEUE)?) {
            Some(queue) => {
                // SAFETY: by the caller's promise.
                let queue = unsafe { cl_core::Queue::from_raw(queue.as_ptr().cast()) }?;
                let lane = Lane::private(shared, queue, false);
                Self::on_lane(&lane, "a foreign command", None, Some(event))
            }
            None => {
                let gate = Mutex::new(Gate { set: true, ..Gate::default() });
                Self::new(Origin::Host { shared: Arc::clone(shared), gate }, Some(event))
            }
        })
    }

    pub fn shared(&self) -> &Shared {
        match &self.origin {
            Origin::Lane { lane, .. } => &lane.shared,
            Origin::Host { shared, .. } => shared,
        }
    }

    pub fn lane(&self) -> Option<&Arc<Lane>> {
        match &self.origin {
            Origin::Lane { lane, .. } => Some(lane),
            Origin::Host { .. } => None,
        }
    }

    pub fn is_on(&self, lane: &Lane) -> bool {
        self.lane().is_some_and(|own| std::ptr::eq(&**own, lane))
    }

    /// The event, sealing an open run for it. No lane or track may be locked unless it is sealed.
    pub fn event(&self) -> Result<&cl_core::Event> {
        if let (None, Some(lane)) = (self.event.get(), self.lane()) {
            lane.seal(self)?;
        }
        self.event.get().ok_or_else(|| error!(Driver, "the driver made no event for a marker"))
    }

    /// Makes sure that the command will run without anybody blocking on it.
    pub fn flush(&self) -> Result<()> {
        if let Some(lane) = self.lane()
            && !self.flushed.load(Ordering::Acquire)
        {
            self.event()?;
            lane.flush()?;
            self.flushed.store(true, Ordering::Release);
        }
        Ok(())
    }

    /// Whether it is known to have ended, without asking the driver.
    pub fn has_ended(&self) -> bool {
        self.ended.load(Ordering::Acquire)
    }

    /// Whether it has ended. A failure that this finds loses the context.
    pub fn poll(&self) -> Result<bool> {
        Ok(self.has_ended() || self.status()?.has_ended())
    }

    pub fn status(&self) -> Result<ExecutionStatus> {
        let Some(event) = self.event.get() else { return Ok(ExecutionStatus::QUEUED) };
        let status = event.info(info::event::COMMAND_EXECUTION_STATUS)?;
        if status.has_ended() && !self.has_ended() {
            match status.failure() {
                Some(code) => {
                    self.fail(Error::new(crate::ErrorKind::Driver, code).with_status(Some(code)))
                }
                // Only a wait makes the command's writes visible; this one returns at once.
                None => event.wait().unwrap_or_else(|error| self.fail(error.into())),
            }
            self.ended.store(true, Ordering::Release);
        }
        Ok(status)
    }

    #[cold]
    fn fail(&self, cause: Error) {
        self.shared().lose(match &self.origin {
            Origin::Lane { what: Some(what), verb, .. } => {
                cause.during(format_args!("{verb} `{what}` failed"))
            }
            Origin::Lane { verb, .. } => {
                cause.during(format_args!("{verb} or a command before it failed"))
            }
            Origin::Host { .. } => cause.during("waiting for a user event failed"),
        });
    }

    /// Blocks until the driver is done with the command's memory, whatever fails on the way. The
    /// stamp must have an event.
    pub fn drain(&self) {
        let Some(event) = self.event.get().filter(|_| !self.has_ended()) else { return };
        if let Err(error) = event.wait() {
            // The command's own status names the cause best. A failed wait does not prove that the
            // command has ended, so this gives up only on a driver that answers nothing any more.
            let mut silences = 0;
            while silences < TRIES {
                match self.poll() {
                    Ok(true) => break,
                    Ok(false) => _ = self.flush(),
                    Err(_) if event.wait().is_ok() => break,
                    Err(_) if self.lane().is_some_and(|lane| lane.core.finish().is_ok()) => break,
                    Err(_) => silences += 1,
                }
                std::thread::sleep(Duration::from_millis(1));
            }
            self.fail(error.into());
        }
        self.ended.store(true, Ordering::Release);
    }

    /// Blocks until it has ended, unless the context is lost already.
    pub fn wait(&self) -> Result<()> {
        self.outcome()?;
        self.event()?;
        self.drain();
        self.outcome()
    }

    /// Gives an ended marker the time of the work that followed it.
    pub fn stand_for(&self, work: Duration) {
        _ = self.stands_for.set(work);
    }

    /// When an ended command was issued, began and ended, by the device's clock.
    pub fn times(&self) -> Result<[Duration; 3]> {
        let event = self.event()?;
        let time = |key| event.profiling_info(key).map(Duration::from_nanos);
        let (queued, end) = (time(info::profiling::QUEUED)?, time(info::profiling::END)?);
        Ok(match self.stands_for.get() {
            Some(&work) => [queued, end, end.saturating_add(work)],
            None => [queued, time(info::profiling::START)?, end],
        })
    }

    /// What somebody who waits for this is told.
    pub fn outcome(&self) -> Result<()> {
        if let Origin::Host { shared, gate } = &self.origin
            && let Some(failure) = &gate.lock().failure
        {
            shared.lose(failure.clone());
        }
        self.shared().check()
    }

    /// Notes that a queue is about to wait for this.
    pub(super) fn expect_waiter(self: &Arc<Self>) -> Result<()> {
        if let Origin::Host { shared, gate } = &self.origin {
            let mut gate = gate.lock();
            if !gate.set && !std::mem::replace(&mut gate.awaited, true) {
                shared.gates.add();
                let mut awaited = shared.awaited.lock();
                awaited.retain(|stamp| stamp.strong_count() > 0);
                awaited.push(Arc::downgrade(self));
            }
        }
        self.outcome()
    }

    /// Ends a user event; only the first call counts. Drivers abort or lie after a negative status,
    /// so a failure loses the context, if anything waits, and completes the event all the same.
    pub fn set(&self, failure: Option<Error>) -> Result<()> {
        let (Origin::Host { shared, gate }, Some(event)) = (&self.origin, self.event.get()) else {
            return Ok(());
        };
        let mut gate = gate.lock();
        if std::mem::replace(&mut gate.set, true) {
            return Ok(());
        }
        if let Some(failure) = &failure
            && gate.awaited
        {
            shared.lose(failure.clone());
        }
        gate.failure = failure;
        // SAFETY: the commands behind the event own a share of all they touch.
        let complete = || unsafe { event.set_status(ExecutionStatus::COMPLETE) };
        (1..TRIES)
            .fold(complete(), |result, _| result.or_else(|_| complete()))
            .map_err(|error| shared.lose(Error::from(error).during("setting a user event")))?;
        if gate.awaited {
            drop(gate);
            shared.remove_gate();
        }
        Ok(())
    }
}
