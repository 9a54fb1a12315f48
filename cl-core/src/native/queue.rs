use super::lists::{count, pointer, raw_events, terminated};
use crate::quirks::stack::running_commands;
use crate::quirks::turns;
use crate::{Context, Device, Error, Event, Events, Queue, QueueProperties, Result};
use cl_sys::*;

/// Whether an enqueue returns only when its command has ended.
///
/// Several drivers report success for a blocking command that never ran because its dependency
/// failed. [`Blocking::No`] followed by [`Event::wait`] reports that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocking {
    /// Return at once.
    No = CL_FALSE as isize,
    /// Return when the command has ended.
    Yes = CL_TRUE as isize,
}

impl Context {
    /// A queue on the host, made with the newest call that both the library and the driver have.
    #[doc(alias = "clCreateCommandQueue")]
    pub fn create_queue(&self, device: &Device, properties: QueueProperties) -> Result<Queue> {
        if properties.intersects(QueueProperties::ON_DEVICE | QueueProperties::ON_DEVICE_DEFAULT) {
            let why = "a queue on the device needs `create_device_queue`";
            return Error::bad_input("clCreateCommandQueue", why);
        }
        if entry!(self.version(), clCreateCommandQueueWithProperties).is_ok() {
            // SAFETY: the one property is a plain number.
            return unsafe {
                self.create_queue_with_properties(
                    device,
                    &[(CL_QUEUE_PROPERTIES.into(), properties.bits())],
                )
            };
        }
        // SAFETY: both handles are alive, and the new queue comes with one reference.
        unsafe {
            create!(
                self.origin(),
                clCreateCommandQueue(
                    self.as_raw(),
                    device.raw_for(self.origin())?,
                    properties.bits()
                )
            )
            .map(|raw| Queue::own(raw, device.origin().within(self.as_raw()), None))
            .and_then(Queue::kept_by_events)
        }
    }

    /// A queue on the host or on the device, from a list of properties.
    ///
    /// # Safety
    /// Each value is what its property asks for. A queue on the device gets no host commands.
    #[doc(alias = "clCreateCommandQueueWithProperties")]
    pub unsafe fn create_queue_with_properties(
        &self,
        device: &Device,
        properties: &[(u64, u64)],
    ) -> Result<Queue> {
        let properties = terminated(properties);
        // SAFETY: the list is terminated, and the new queue comes with one reference.
        unsafe {
            create!(
                device.origin(),
                clCreateCommandQueueWithProperties(
                    self.as_raw(),
                    device.raw_for(self.origin())?,
                    pointer(&properties)
                )
            )
            .map(|raw| Queue::own(raw, device.origin().within(self.as_raw()), None))
            .and_then(Queue::kept_by_events)
        }
    }

    /// A queue of `size` bytes on the device. `more` may add profiling, or make it the default.
    ///
    /// # Safety
    /// It gets no host commands.
    pub unsafe fn create_device_queue(
        &self,
        device: &Device,
        more: QueueProperties,
        size: u32,
    ) -> Result<Queue> {
        let properties = QueueProperties::ON_DEVICE | QueueProperties::OUT_OF_ORDER | more;
        let list =
            [(CL_QUEUE_PROPERTIES.into(), properties.bits()), (CL_QUEUE_SIZE.into(), size.into())];
        // SAFETY: both properties are plain numbers, and the caller promises the rest.
        unsafe { self.create_queue_with_properties(device, &list) }
    }

    /// Makes an on-device queue the one that `get_default_queue()` returns in kernels.
    #[doc(alias = "clSetDefaultDeviceCommandQueue")]
    pub fn set_default_device_queue(&self, device: &Device, queue: &Queue) -> Result<()> {
        // SAFETY: all three handles are alive.
        unsafe {
            call!(
                queue.origin(),
                clSetDefaultDeviceCommandQueue(
                    self.as_raw(),
                    device.raw_for(self.origin())?,
                    queue.raw_for(self.origin())?
                )
            )
        }
    }
}

impl Queue {
    fn kept_by_events(self) -> Result<Self> {
        crate::quirks::keep_queue(&self).map(|share| self.with_ties(share))
    }

    query! {
        /// Answers a query from [`info::queue`](crate::info::queue).
        #[doc(alias = "clGetCommandQueueInfo")]
        info(): Self = clGetCommandQueueInfo()
    }

    /// Sends the commands enqueued so far to the device.
    #[doc(alias = "clFlush")]
    pub fn flush(&self) -> Result<()> {
        // SAFETY: the queue is alive.
        unsafe { running_commands(self.origin(), || call!(self.origin(), clFlush(self.as_raw()))) }
    }

    /// Waits until the commands enqueued so far have ended.
    #[doc(alias = "clFinish")]
    pub fn finish(&self) -> Result<()> {
        // SAFETY: the queue is alive.
        unsafe { running_commands(self.origin(), || call!(self.origin(), clFinish(self.as_raw()))) }
    }

    /// A command that ends after the given events, or with none, after all earlier commands.
    ///
    /// # Safety
    /// Only what [`Events`] asks of every command.
    #[doc(alias = "clEnqueueMarkerWithWaitList")]
    pub unsafe fn enqueue_marker(&self, events: Events<'_>) -> Result<()> {
        // SAFETY: by the caller's promise; the command touches no memory.
        unsafe { enqueue!(self, events, clEnqueueMarkerWithWaitList()) }
    }

    /// A marker that also holds back all later commands.
    ///
    /// # Safety
    /// Only what [`Events`] asks of every command.
    #[doc(alias = "clEnqueueBarrierWithWaitList")]
    pub unsafe fn enqueue_barrier(&self, events: Events<'_>) -> Result<()> {
        // SAFETY: by the caller's promise; the command touches no memory.
        unsafe { enqueue!(self, events, clEnqueueBarrierWithWaitList()) }
    }

    /// The marker of OpenCL 1.1.
    #[deprecated = "since OpenCL 1.2; use `enqueue_marker`"]
    #[doc(alias = "clEnqueueMarker")]
    pub fn enqueue_marker_1_1(&self) -> Result<Event> {
        let mut raw = std::ptr::null_mut();
        // SAFETY: the pointer is to a local, and the new event comes with one reference.
        unsafe {
            call!(self.origin(), clEnqueueMarker(self.as_raw(), &raw mut raw))?;
            crate::error::created("clEnqueueMarker", CL_SUCCESS, raw)
                .map(|raw| Event::of_command(raw, self))
        }
    }

    /// The barrier of OpenCL 1.1.
    #[deprecated = "since OpenCL 1.2; use `enqueue_barrier`"]
    #[doc(alias = "clEnqueueBarrier")]
    pub fn enqueue_barrier_1_1(&self) -> Result<()> {
        // SAFETY: the queue is alive.
        unsafe { call!(self.origin(), clEnqueueBarrier(self.as_raw())) }
    }

    /// Holds back later commands until the events have ended.
    ///
    /// # Safety
    /// As for [`enqueue_barrier`](Self::enqueue_barrier), and the driver has this call: several
    /// lack it and crash.
    #[deprecated = "since OpenCL 1.2; use `enqueue_barrier`"]
    #[doc(alias = "clEnqueueWaitForEvents")]
    pub unsafe fn enqueue_wait_for_events(&self, events: &[&Event]) -> Result<()> {
        let raw = raw_events(events, self.origin())?;
        events.iter().copied().for_each(turns::note_awaited);
        // SAFETY: by the caller's promise; the list matches its count.
        unsafe {
            call!(self.origin(), clEnqueueWaitForEvents(self.as_raw(), count(&raw)?, pointer(&raw)))
        }
    }
}
