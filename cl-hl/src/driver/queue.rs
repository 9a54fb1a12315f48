use super::context::Context;
use super::gates::DeferredRelease;
use crate::device::Device;
use crate::error::Result;
use cl_core::{QueueProperties, info};
use std::sync::Arc;

/// A driver's queue on the host.
pub(crate) struct Queue {
    pub core: DeferredRelease<cl_core::Queue>,
    pub context: Arc<Context>,
    /// Into the context's devices.
    pub device_index: usize,
    pub in_order: bool,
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
        Ok(Self { core, context: Arc::clone(context), device_index, in_order })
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
        let in_order = !properties.contains(QueueProperties::OUT_OF_ORDER);
        Ok(Self { core, context: Arc::clone(context), device_index, in_order })
    }

    pub fn device(&self) -> &Device {
        &self.context.devices[self.device_index]
    }

    pub fn flush(&self) -> Result<()> {
        // `remove_gate` catches up on what is skipped here.
        if self.context.quirks.flush_runs_commands && self.context.gates.any() {
            return Ok(());
        }
        Ok(self.core.flush()?)
    }
}

impl Context {
    /// Counts one gate as set. `queues` are all that may have commands behind it, and what
    /// `keep_out` returns keeps new commands off them.
    pub fn remove_gate<G>(&self, queues: &[&Queue], keep_out: impl FnOnce() -> G) -> Result<()> {
        if self.quirks.submits_late_behind_gates {
            // Of two threads that set the last two gates, the second to get this lock waits.
            let _opening = self.opening_gate.lock();
            let submitted = self.submit_backlog(queues, keep_out);
            self.gates.remove();
            return submitted;
        }
        self.gates.remove();
        let skipped = queues.iter().filter(|_| self.quirks.flush_runs_commands);
        skipped.map(|queue| queue.flush()).fold(Ok(()), Result::and)
    }

    /// At the last gate, blocks until the driver has passed every command on to the device.
    fn submit_backlog<G>(&self, queues: &[&Queue], keep_out: impl FnOnce() -> G) -> Result<()> {
        use cl_core::{ExecutionStatus, info::event::COMMAND_EXECUTION_STATUS as STATUS};
        let is_last = || self.gates.count() == 1;
        if !is_last() {
            return Ok(());
        }
        let _kept_out = keep_out();
        let markers =
            queues.iter().map(|queue| queue.marker().and_then(|it| queue.flush().map(|()| it)));
        for marker in markers.collect::<Result<Vec<_>>>()? {
            while is_last() && marker.info(STATUS)? == ExecutionStatus::QUEUED {
                std::thread::sleep(std::time::Duration::from_micros(20));
            }
        }
        Ok(())
    }
}
