use super::backlog::Turn;
use super::context::Context;
use super::gates::DeferredRelease;
use crate::device::Device;
use crate::error::Result;
use cl_core::{QueueProperties, info};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// A driver's queue on the host.
pub(crate) struct Queue {
    pub core: DeferredRelease<cl_core::Queue>,
    pub context: Arc<Context>,
    /// Into the context's devices.
    pub device_index: usize,
    pub in_order: bool,
    /// Other code has its handle, so it may have commands that the engine does not know.
    is_exposed: AtomicBool,
}

impl Queue {
    pub fn new(
        context: &Arc<Context>,
        device_index: usize,
        mut properties: QueueProperties,
    ) -> Result<Self> {
        let device = &context.devices[device_index];
        if !context.allows_out_of_order() {
            properties.remove(QueueProperties::OUT_OF_ORDER);
        } else if properties.contains(QueueProperties::OUT_OF_ORDER) {
            properties &= device.queue_on_host_properties()? | QueueProperties::PROFILING;
        }
        let core = context.defer(context.core.create_queue(device.as_core(), properties)?);
        let in_order = !properties.contains(QueueProperties::OUT_OF_ORDER);
        Ok(Self {
            core,
            context: Arc::clone(context),
            device_index,
            in_order,
            is_exposed: false.into(),
        })
    }

    /// Refuses anything but a host queue of this context.
    pub fn adopt(
        context: &Arc<Context>,
        core: cl_core::Queue,
        device_index: usize,
    ) -> Result<Self> {
        let core = context.defer(core);
        context.check_adoptable(core.info(info::queue::CONTEXT)?, "queue")?;
        let properties = core.info(info::queue::PROPERTIES)?;
        let is_on_device = properties.contains(QueueProperties::ON_DEVICE);
        refuse_if!(is_on_device, Argument, "an on-device queue takes no commands from the host");
        context.backlog.expect_unknown_gates();
        let in_order = !properties.contains(QueueProperties::OUT_OF_ORDER);
        Ok(Self {
            core,
            context: Arc::clone(context),
            device_index,
            in_order,
            is_exposed: true.into(),
        })
    }

    pub fn device(&self) -> &Device {
        &self.context.devices[self.device_index]
    }

    /// What a command must hold while it is issued, on a driver that submits late behind gates.
    #[inline(always)]
    pub(super) fn turn_for(&self, after: &[&cl_core::Event]) -> Option<Turn<'_>> {
        let Context { quirks, backlog, gates, .. } = &*self.context;
        let is_needed = quirks.submits_late_behind_gates
            && (backlog.has_commands() || !after.is_empty() && gates.any());
        is_needed.then(|| backlog.turn())
    }

    /// Whether a command would start at once, if those that the engine has issued here have ended.
    pub fn holds_nothing_back(&self) -> bool {
        let Context { backlog, gates, .. } = &*self.context;
        self.in_order && !self.is_exposed.load(Relaxed) && !gates.any() && !backlog.has_commands()
    }

    /// The handle, for other code.
    pub fn expose(&self) -> &cl_core::Queue {
        self.is_exposed.store(true, Relaxed);
        self.context.backlog.expect_unknown_gates();
        &self.core
    }

    pub fn flush(&self) -> Result<()> {
        // `open_gate` catches up on what is skipped here.
        if self.context.quirks.flush_runs_commands && self.context.gates.any() {
            return Ok(());
        }
        Ok(self.core.flush()?)
    }
}

impl Context {
    /// Refuses an event of another context.
    pub fn adopt_event(&self, event: &cl_core::Event) -> Result<()> {
        self.check_adoptable(event.info(info::event::CONTEXT)?, "event")?;
        self.backlog.expect_unknown_gates();
        Ok(())
    }

    /// Has `set` complete a gate, and counts it as gone. `queues` are all that may have commands
    /// behind it.
    pub fn open_gate(&self, queues: &[&Queue], set: impl FnOnce() -> Result<()>) -> Result<()> {
        let turn = self.quirks.submits_late_behind_gates.then(|| self.backlog.turn());
        set()?;
        let submitted = turn.map_or(Ok(()), |mut turn| turn.settle());
        self.gates.remove();
        let skipped = queues.iter().filter(|_| self.quirks.flush_runs_commands);
        skipped.map(|queue| queue.flush()).fold(submitted, Result::and)
    }
}
