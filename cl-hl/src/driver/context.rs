use super::backlog::Backlog;
use super::failures::Failures;
use super::gates::{DeferredRelease, Gates};
use super::quirks::Quirks;
use crate::device::Device;
use crate::error::Result;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

/// A driver's context, and what the layers above may count on in it.
pub(crate) struct Context {
    pub(super) failures: Failures,
    pub(super) backlog: Backlog,
    pub core: DeferredRelease<cl_core::Context>,
    /// Never empty.
    pub devices: DeferredRelease<Vec<Device>>,
    /// In bytes: where a sub-buffer may start on every device.
    pub alignment: usize,
    pub gates: Arc<Gates>,
    pub quirks: Quirks,
    /// Shared virtual memory spoils parameters, and the context has had some.
    pub(super) sets_svm_apart: AtomicBool,
}

impl Context {
    pub fn new(
        core: cl_core::Context,
        devices: Vec<Device>,
        alignment: usize,
    ) -> Result<Arc<Self>> {
        refuse_if!(devices.is_empty(), NoDevice, "the driver made a context without devices");
        let gates = Arc::default();
        Ok(Arc::new(Self {
            failures: Failures::default(),
            backlog: Backlog::default(),
            quirks: Quirks::of(&devices)?,
            core: DeferredRelease::new(core, &gates),
            devices: DeferredRelease::new(devices, &gates),
            alignment,
            gates,
            sets_svm_apart: AtomicBool::new(false),
        }))
    }

    /// Every object of this context but events is wrapped by this.
    pub fn defer<T: Send + 'static>(&self, object: T) -> DeferredRelease<T> {
        DeferredRelease::new(object, &self.gates)
    }

    pub fn index_of(&self, device: &Device) -> Result<usize> {
        let position = self.devices.iter().position(|own| own == device);
        position.ok_or_else(|| error!(ForeignContext, "{device} is not a device of this context"))
    }

    /// Refuses an object, described by `what`, whose context is `owner`.
    #[inline]
    pub fn check_owns(&self, owner: &Self, what: &str) -> Result<()> {
        require!(
            std::ptr::eq(self, owner),
            ForeignContext,
            "{what} belongs to another context; create it in this one, or go through the host"
        )
    }

    /// [`check_owns`](Self::check_owns) for an object from the layer below.
    pub fn check_adoptable(&self, owner: cl_core::Context, what: &str) -> Result<()> {
        require!(
            *self.defer(owner) == *self.core,
            ForeignContext,
            "the {what} belongs to another context; adopt that one with `Context::from_core`"
        )
    }

    /// After a command has ended, reports any failure before it that its own event does not show.
    #[inline]
    pub fn check_earlier_commands(&self) -> Result<()> {
        if self.quirks.fails_commands_alone { self.failures.check() } else { Ok(()) }
    }

    /// One of an event's profiling times.
    pub fn time_of(&self, ticks: u64) -> Duration {
        Duration::from_nanos(ticks) * 1000 / self.quirks.ticks_per_microsecond
    }

    pub fn allows_out_of_order(&self) -> bool {
        !self.quirks.in_order_only
    }

    /// Whether a queue must be flushed before another one waits for its event.
    pub fn needs_flush_between_queues(&self) -> bool {
        !self.quirks.flush_runs_commands
    }

    /// Whether a command that is reported as ended is behind none that is reported as pending.
    pub fn reports_in_order(&self) -> bool {
        !self.quirks.statuses_lag
    }

    /// Whether a buffer that is dropped now, with its commands ended, is destroyed soon.
    pub fn destroys_promptly(&self) -> bool {
        !self.quirks.kernels_keep_arguments && !self.gates.any()
    }

    /// Whether an image can be passed for a parameter whose type has this name.
    pub fn takes_image_as(&self, type_name: &str) -> bool {
        !self.quirks.knows_images_by_name
            || ["image1d_", "image2d_", "image3d_"].iter().any(|start| type_name.starts_with(start))
    }

    pub fn takes_sampler_behind_typedef(&self) -> bool {
        !self.quirks.knows_samplers_by_name
    }
}
