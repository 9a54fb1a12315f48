use crate::context::{Context, Queue};
use crate::device::{Device, Feature};
use crate::driver::{Handle, Object};
use crate::engine::Resource;
use crate::error::Result;
use cl_core::QueueProperties;

/// A queue that kernels enqueue kernels on. A launch ends when all that it enqueued has.
///
/// `&device_queue` is the argument for a `queue_t` parameter. A launch whose kernel finds it with
/// `get_default_queue()` names it as [`Indirect`](crate::Indirect).
pub struct DeviceQueue<'ctx> {
    ctx: &'ctx Context,
    pub(crate) resource: Resource,
}

/// Queues on this queue's device. Their size counts bytes.
impl<'ctx> Queue<'ctx> {
    /// A new on-device queue.
    pub fn device_queue(&self, size: usize) -> Result<DeviceQueue<'ctx>> {
        self.create_device_queue(size, QueueProperties::empty())
    }

    /// The on-device queue that `get_default_queue()` returns, made with this size if there is none.
    pub fn default_device_queue(&self, size: usize) -> Result<DeviceQueue<'ctx>> {
        self.create_device_queue(size, QueueProperties::ON_DEVICE_DEFAULT)
    }

    fn create_device_queue(&self, size: usize, more: QueueProperties) -> Result<DeviceQueue<'ctx>> {
        let (ctx, device) = (self.ctx, self.device());
        device.require(Feature::DeviceQueues)?;
        let limit = device.queue_on_device_max_size()?;
        refuse_if!(
            size > limit as usize,
            OutOfMemory,
            "an on-device queue of {size} bytes: on {device} it has at most {limit}"
        );
        let object = Object::device_queue(&ctx.driver, self.device_index, more, size.max(1) as u32)
            .map_err(|error| error.during(format_args!("making an on-device queue on {device}")))?;
        Ok(DeviceQueue { ctx, resource: Resource::new(object) })
    }
}

impl<'ctx> DeviceQueue<'ctx> {
    /// The device whose kernels may use it.
    pub fn device(&self) -> &'ctx Device {
        let Handle::DeviceQueue(_, index) = self.resource.handle() else { unreachable!() };
        &self.ctx.devices()[*index]
    }

    /// Makes this the queue that `get_default_queue()` returns in later launches.
    #[doc(alias = "clSetDefaultDeviceCommandQueue")]
    pub fn make_default(&self) -> Result<()> {
        let (ctx, device) = (self.ctx.as_core(), self.device());
        let made = ctx.set_default_device_queue(device.as_core(), self.as_core());
        during!(made, "replacing the default queue of {device}")
    }

    /// The handle in the layer below. It takes no commands from the host.
    pub fn as_core(&self) -> &cl_core::Queue {
        let Handle::DeviceQueue(queue, _) = self.resource.handle() else { unreachable!() };
        queue
    }

    /// Adopts an on-device queue of this context.
    pub fn from_core(ctx: &'ctx Context, queue: cl_core::Queue) -> Result<Self> {
        Ok(Self { ctx, resource: Resource::new(Object::adopt_device_queue(&ctx.driver, queue)?) })
    }
}

debug_as!(for DeviceQueue<'_>, |queue| "DeviceQueue {{ device: {:?} }}", queue.device());
