mod builder;
mod cache_folder;
#[cfg(feature = "ops")]
mod extras;

pub use builder::ContextBuilder;
pub(crate) use cache_folder::CacheFolder;

use crate::device::{Device, Feature, Limits};
use crate::engine::{GUARD_SIZE, Held, Overruns, Pool, Shared, Shutdown};
use crate::error::Result;
use crate::quirks::Quirks;
use crate::staging::Stager;
use parking_lot::Mutex;
use std::fmt;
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
    /// It holds kernels, so it is dropped before `shared`.
    #[cfg(feature = "ops")]
    extras: extras::Extras,
    /// Set with `check_overruns`.
    pub(crate) overruns: Option<Overruns>,
    /// A share of each program, where the quirk `program_release_blocks` asks for it.
    pub(crate) programs: Mutex<Vec<Arc<dyn Send + Sync>>>,
    /// Used where the quirk `nests_sub_buffers` asks for it.
    pub(crate) sub_buffers: Mutex<()>,
    pub(crate) pool: Pool,
    pub(crate) stager: Stager,
    pub(crate) shared: Arc<Shared>,
    /// Never empty.
    devices: Held<Vec<Device>>,
    /// One for each device.
    pub(crate) limits: Vec<Limits>,
    /// In bytes: where a sub-buffer may start on every device.
    pub(crate) alignment: usize,
    pub(crate) cache: Option<CacheFolder>,
}

impl Context {
    /// A context on the best device: a discrete GPU, then any GPU, an accelerator, a CPU.
    ///
    /// The environment variable `CL_HL_DEVICE` overrides the choice: `gpu`, `cpu`, an index into
    /// [`Device::all`], or part of the name of a device or platform.
    pub fn new() -> Result<Self> {
        Self::builder().build()
    }

    /// One context for the whole process, made as [`new`](Self::new) does on first use. Libraries
    /// that all use it can pass buffers to each other, and none has to leak a context of its own.
    ///
    /// Once it is [lost](crate::ErrorKind::ContextLost), the next call makes a new one.
    ///
    /// ```
    /// let ctx: &'static cl_hl::Context = cl_hl::Context::shared()?;
    /// assert!(std::ptr::eq(ctx, cl_hl::Context::shared()?));
    /// # Ok::<(), cl_hl::Error>(())
    /// ```
    pub fn shared() -> Result<&'static Self> {
        static CURRENT: Mutex<Option<&'static Context>> = Mutex::new(None);
        let mut current = CURRENT.lock();
        if let Some(ctx) = current.filter(|ctx| ctx.shared.check().is_ok()) {
            return Ok(ctx);
        }
        if let Some(lost) = current.take() {
            lost.pool.trim();
        }
        Ok(*current.insert(Self::new()?.leak()))
    }

    /// Starts a context with chosen devices or settings.
    pub fn builder() -> ContextBuilder {
        ContextBuilder::default()
    }

    pub(crate) fn assemble(
        core: cl_core::Context,
        devices: Vec<Device>,
        settings: &ContextBuilder,
    ) -> Result<Self> {
        let first = devices
            .first()
            .ok_or_else(|| error!(NoDevice, "the driver made a context without devices"))?;
        let platform = first.platform()?;
        let quirks =
            Quirks::of_platform(&platform.name()?, &platform.version_string().unwrap_or_default());
        let shared = Shared::new(core, quirks);
        let limits = devices.iter().map(Limits::of).collect::<Result<Vec<_>>>()?;
        let memory = limits.iter().map(|limits| limits.global_bytes).min().unwrap_or(0);
        let share = usize::try_from(memory / 16).unwrap_or(usize::MAX);
        Ok(Self {
            shutdown: Shutdown::new(&shared),
            programs: Mutex::default(),
            sub_buffers: Mutex::default(),
            pool: Pool::new(settings.pool_limit.unwrap_or(share)),
            stager: Stager::new(&shared, settings.staging_mode()?, settings.staging_threads),
            #[cfg(feature = "ops")]
            extras: extras::Extras::default(),
            overruns: settings.checks_overruns().then(Overruns::default),
            alignment: limits.iter().map(|limits| limits.alignment).max().unwrap_or(1),
            devices: shared.hold(devices),
            cache: settings.cache_folder(),
            limits,
            shared,
        })
    }

    /// Keeps the context until the process ends, so that what borrows it is `'static` and can live
    /// in structs, threads and tasks.
    pub fn leak(self) -> &'static Self {
        Box::leak(Box::new(self))
    }

    /// The context's devices.
    #[doc(alias = "clGetContextInfo")]
    pub fn devices(&self) -> &[Device] {
        &self.devices
    }

    /// The first device, which queues use unless told otherwise.
    pub fn device(&self) -> &Device {
        &self.devices[0]
    }

    /// Calls `callback` when the driver has destroyed the context, which is after its drop and the
    /// end of all its commands. It runs where those of
    /// [`Event::on_complete`](crate::Event::on_complete) do, and needs
    /// [`Feature::DestructorCallbacks`].
    #[doc(alias = "clSetContextDestructorCallback")]
    pub fn on_destroyed(&self, callback: impl FnOnce() + Send + 'static) -> Result<()> {
        self.require(Feature::DestructorCallbacks)?;
        Ok(self.as_core().on_destroyed(self.shared.callbacks.defer(callback)?)?)
    }

    /// The memory of dropped buffers.
    pub fn pool(&self) -> &Pool {
        &self.pool
    }

    /// The handle in the layer below.
    pub fn as_core(&self) -> &cl_core::Context {
        &self.shared.core
    }

    /// This context's one value of type `T`, made on first use.
    #[cfg(feature = "ops")]
    pub(crate) fn extra<T: std::any::Any + Default + Send + Sync>(&self) -> &T {
        self.extras.get()
    }

    /// Whether memory of `size` bytes gets a guard, and how many bytes to allocate for it.
    pub(crate) fn room_for(&self, size: usize) -> (bool, usize) {
        let fits = |limits: &Limits| (size + GUARD_SIZE) as u64 <= limits.allocation_bytes;
        let guarded = self.overruns.is_some() && self.limits.iter().all(fits);
        // Drivers refuse a size of zero.
        (guarded, if guarded { size + GUARD_SIZE } else { size.max(1) })
    }

    pub(crate) fn index_of(&self, device: &Device) -> Result<usize> {
        let position = self.devices.iter().position(|own| own == device);
        position.ok_or_else(|| error!(ForeignContext, "{device} is not a device of this context"))
    }

    /// Whether every device has this feature.
    pub fn supports(&self, feature: Feature) -> Result<bool> {
        self.devices.iter().try_fold(true, |all, device| Ok(all && device.supports(feature)?))
    }

    /// Refuses a feature that any of the devices lacks.
    pub(crate) fn require(&self, feature: Feature) -> Result<()> {
        self.devices.iter().try_for_each(|device| device.require(feature))
    }

    /// Refuses an object, described by `what`, whose context is `owner`.
    #[inline]
    pub(crate) fn check_owns(&self, owner: &Self, what: &str) -> Result<()> {
        if std::ptr::eq(self, owner) {
            return Ok(());
        }
        Err(error!(
            ForeignContext,
            "{what} belongs to another context; create it in this one, or go through the host"
        ))
    }

    /// [`check_owns`](Self::check_owns) for an object from the layer below.
    pub(crate) fn check_adoptable(&self, owner: cl_core::Context, what: &str) -> Result<()> {
        if *self.shared.hold(owner) == *self.as_core() {
            return Ok(());
        }
        Err(error!(
            ForeignContext,
            "the {what} belongs to another context; adopt that one with `Context::from_core`"
        ))
    }

    /// What every wait and read ends with: whether its result can be trusted.
    pub(crate) fn verdict(&self) -> Result<()> {
        let overrun = self.overruns.as_ref().map_or(Ok(()), Overruns::report);
        self.shared.check().and(overrun)
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").field("devices", &self.devices()).finish_non_exhaustive()
    }
}
