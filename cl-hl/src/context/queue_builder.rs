use super::front::Context;
use super::profile::Journal;
use super::queue::Queue;
use crate::device::Device;
use crate::driver;
use crate::error::Result;
use cl_core::QueueProperties;
use std::sync::Arc;

/// The device and settings of a new [`Queue`].
///
/// ```
/// let ctx = cl_hl::Context::new()?;
/// let queue = ctx.queue_builder().device(ctx.device()).profiling(true).build()?;
/// let (_, filled) = queue.record(|queue| queue.zeros::<f32>(1024))?;
/// println!("the fill took {:?}", filled.duration()?);
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct QueueBuilder<'ctx> {
    ctx: &'ctx Context,
    device: Device,
    properties: QueueProperties,
    name: Option<String>,
}

impl Context {
    /// An in-order queue on the first device.
    #[doc(alias = "clCreateCommandQueue", alias = "clCreateCommandQueueWithProperties")]
    pub fn queue(&self) -> Result<Queue<'_>> {
        self.queue_builder().build()
    }

    /// Starts a queue with a chosen device or settings.
    pub fn queue_builder(&self) -> QueueBuilder<'_> {
        QueueBuilder {
            ctx: self,
            device: self.device().clone(),
            properties: QueueProperties::empty(),
            name: None,
        }
    }
}

impl<'ctx> QueueBuilder<'ctx> {
    setters! { self;
        /// Uses this one of the context's devices.
        fn device(device: &Device) => self.device = device.clone();
        /// Names the queue's track in a [trace](crate::Profile::write_trace).
        fn name(name: impl Into<String>) => self.name = Some(name.into());
        /// Has the device time each command, for [`Queue::profile`] and
        /// [`Event::duration`](crate::Event::duration).
        fn profiling(profiling: bool) => self.properties.set(QueueProperties::PROFILING, profiling);
        /// Lets commands on different buffers overtake each other. Results stay the same, so a device
        /// that cannot do this gets an in-order queue.
        fn out_of_order(out_of_order: bool) =>
            self.properties.set(QueueProperties::OUT_OF_ORDER, out_of_order);
    }

    /// Creates the queue.
    pub fn build(self) -> Result<Queue<'ctx>> {
        let Self { ctx, device, properties, name } = self;
        let queue = driver::Queue::new(&ctx.driver, ctx.driver.index_of(&device)?, properties)?;
        Ok(Queue::open(ctx, queue, properties.contains(QueueProperties::PROFILING), name))
    }
}

impl<'ctx> Queue<'ctx> {
    pub(crate) fn open(
        ctx: &'ctx Context,
        queue: driver::Queue,
        profiles: bool,
        name: Option<String>,
    ) -> Self {
        let (journal, device_index) =
            (profiles.then(|| Journal::new(name, queue.device())), queue.device_index);
        let state = ctx.queues.open(queue);
        Queue { ctx, state, device_index, share: Some(Arc::default()), recorded: None, journal }
    }
}
