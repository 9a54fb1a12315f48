use super::cache_folder::CacheFolder;
use crate::device::{Device, Feature, Limits};
use crate::driver::{self, DeferredRelease};
use crate::engine::{ContextState, Fence, Lookout, Overruns, Pool, QueueList, Shutdown, Stager};
use crate::error::Result;
use crate::lock::{Mutex, rank};
use std::sync::Arc;

/// Devices of one platform that share memory and programs. Queues, buffers and kernels borrow it.
///
/// Dropping it waits for its commands, unless a queue waits for a user event; so does the end of the
/// process. Neither waits for more than a minute.
///
/// ```
/// let ctx = cl_hl::Context::new()?;
/// println!("running on {}", ctx.device());
/// let queue = ctx.queue()?;
/// assert_eq!(queue.download(&queue.zeros::<u32>(3)?)?, [0, 0, 0]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
pub struct Context {
    /// Dropped first, so that the rest is released with no work under way.
    pub(crate) shutdown: Shutdown,
    pub(crate) extras: super::extras::Extras,
    /// Set with `check_overruns`.
    pub(crate) overruns: Option<Overruns>,
    pub(crate) lookout: Arc<Lookout>,
    /// A share of each program, where releasing one would block.
    pub(crate) programs: Mutex<rank::Programs, Vec<Arc<dyn Send + Sync>>>,
    pub(crate) pool: Pool,
    pub(crate) stager: Stager,
    pub(crate) queues: Arc<QueueList>,
    pub(crate) state: Arc<ContextState>,
    pub(crate) driver: Arc<driver::Context>,
    /// One for each device.
    pub(crate) limits: Vec<Limits>,
    /// Allocations have no spare bytes, so that guards or a simulator catch the first one too many.
    pub(crate) allocates_exactly: bool,
    pub(crate) cache: Option<CacheFolder>,
}

impl Context {
    /// Keeps the context until the process ends, so that what borrows it is `'static` and can live
    /// in structs, threads and tasks.
    pub fn leak(self) -> &'static Self {
        Box::leak(Box::new(self))
    }

    /// The context's devices.
    #[doc(alias = "clGetContextInfo")]
    pub fn devices(&self) -> &[Device] {
        &self.driver.devices
    }

    /// The first device, which queues use unless told otherwise.
    pub fn device(&self) -> &Device {
        &self.devices()[0]
    }

    /// Calls `callback` when the driver has destroyed the context, which is after its drop and the
    /// end of all its commands. It runs where those of
    /// [`Event::on_complete`](crate::Event::on_complete) do, and needs
    /// [`Feature::DestructorCallbacks`].
    #[doc(alias = "clSetContextDestructorCallback")]
    pub fn on_destroyed(&self, callback: impl FnOnce() + Send + 'static) -> Result<()> {
        self.require(Feature::DestructorCallbacks)?;
        Ok(self.as_core().on_destroyed(self.state.callbacks.defer(callback)?)?)
    }

    /// The memory of dropped buffers.
    pub fn pool(&self) -> &Pool {
        &self.pool
    }

    /// The handle in the layer below.
    pub fn as_core(&self) -> &cl_core::Context {
        &self.driver.core
    }

    /// See [`driver::Context::defer`].
    pub(crate) fn defer<T: Send + 'static>(&self, object: T) -> DeferredRelease<T> {
        self.driver.defer(object)
    }

    /// Whether every device has this feature.
    pub fn supports(&self, feature: Feature) -> Result<bool> {
        self.devices().iter().try_fold(true, |all, device| Ok(all && device.supports(feature)?))
    }

    /// Refuses a feature that any of the devices lacks.
    pub(crate) fn require(&self, feature: Feature) -> Result<()> {
        self.devices().iter().try_for_each(|device| device.require(feature))
    }

    /// Refuses an object, described by `what`, whose context is `owner`.
    #[inline]
    pub(crate) fn check_owns(&self, owner: &Self, what: &str) -> Result<()> {
        self.driver.check_owns(&owner.driver, what)
    }

    /// What every wait and read ends with: whether its result can be trusted. `awaited` are the
    /// fences that have ended for it.
    pub(crate) fn verdict<'a>(&self, awaited: impl IntoIterator<Item = &'a Fence>) -> Result<()> {
        awaited.into_iter().try_for_each(|fence| self.lookout.check(fence))?;
        let overrun = self.overruns.as_ref().map_or(Ok(()), Overruns::report);
        self.state.check().and(overrun)
    }
}

debug_as!(for Context, |ctx| "Context {{ devices: {:?}, .. }}", ctx.devices());
