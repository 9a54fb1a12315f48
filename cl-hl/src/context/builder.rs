use super::cache_folder::CacheFolder;
use super::device_choice::{best_of_kind, default_device};
use super::front::Context;
use crate::device::{Device, Limits, Platform};
use crate::driver;
use crate::engine::{ContextState, Lookout, Overruns, Pool, QueueList, Shutdown, Stager, Staging};
use crate::error::Result;
use crate::lock::{Mutex, rank};
use crate::system::is_switched_on;
use cl_core::{DeviceType, ErrorCallback, info};
use std::path::{Path, PathBuf};

const DEFAULT_CACHE_LIMIT: u64 = 256 << 20;

/// The devices and settings of a new [`Context`].
///
/// ```
/// use cl_hl::{Context, Device};
///
/// let devices = Device::all()?;
/// let ctx = Context::builder().devices(&devices[..1]).on_error(|text| eprintln!("{text}")).build()?;
/// assert_eq!(ctx.device(), &devices[0]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct ContextBuilder {
    devices: Option<Vec<Device>>,
    platform: Option<Platform>,
    device_type: Option<DeviceType>,
    on_error: Option<ErrorCallback>,
    check_overruns: bool,
    cache_dir: Option<PathBuf>,
    cache_limit: Option<u64>,
    pool_limit: Option<usize>,
    staging: Option<Staging>,
    staging_threads: Option<usize>,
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
        static CURRENT: Mutex<rank::SharedContext, Option<&'static Context>> = Mutex::new(None);
        let mut current = CURRENT.lock();
        if let Some(ctx) = current.filter(|ctx| ctx.state.check().is_ok()) {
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
}

impl ContextBuilder {
    setters! { self;
        /// Uses exactly these devices, which share a platform.
        #[doc(alias = "clCreateContext")]
        fn devices(devices: &[Device]) => self.devices = Some(devices.to_vec());
        /// Uses all devices of this platform, or all of the [`device_type`](Self::device_type).
        #[doc(alias = "clCreateContextFromType")]
        fn platform(platform: &Platform) => self.platform = Some(*platform);
        /// Uses all devices of this type on the [`platform`](Self::platform), which by default is the
        /// one with the best of them.
        fn device_type(device_type: DeviceType) => self.device_type = Some(device_type);
        /// Passes on what the driver reports about the context. The driver calls it from inside its own
        /// functions, on any thread, so it must not block or use the context.
        fn on_error(callback: impl Fn(&str) + Send + Sync + 'static) =>
            self.on_error = Some(Box::new(callback));
        /// Puts 4 KiB of guard bytes after each buffer and checks them after each launch. The next wait
        /// or read then names the kernel and argument that wrote past the end, once, as an
        /// [`Overrun`](crate::ErrorKind::Overrun). `CL_HL_CHECK_OVERRUNS=1` switches it on too.
        fn check_overruns(check: bool) => self.check_overruns = check;
        /// Keeps built programs in this folder, so that later processes need not compile them. The
        /// default is `CL_HL_CACHE_DIR`, or else no cache; an empty path is no cache either.
        ///
        /// The folder is created private. Entries are machine code that will be run, so a folder
        /// that others can write is not used. No problem with the cache is an error: it is logged, and
        /// costs a rebuild.
        fn cache_dir(folder: impl AsRef<Path>) => self.cache_dir = Some(folder.as_ref().to_owned());
        /// The most bytes that the cache keeps, 256 MiB by default. What was used longest ago goes first.
        fn cache_limit(bytes: u64) => self.cache_limit = Some(bytes);
        /// Lets the [`Pool`](crate::Pool) keep at most this many bytes of dropped buffers, in place of
        /// a sixteenth of the device's memory. Zero turns it off.
        fn pool_limit(bytes: usize) => self.pool_limit = Some(bytes);
        /// Chooses when transfers of plain slices go through pinned memory, of which they use at most
        /// 34 MiB. If this is not called, `CL_HL_STAGING` may say `auto`, `always` or `never`.
        fn staging(staging: Staging) => self.staging = Some(staging);
        /// Lets a staged transfer use at most this many threads, the caller's included. It never uses
        /// more than 16, or than the process has cores.
        fn staging_threads(threads: usize) => self.staging_threads = Some(threads);
    }

    fn checks_overruns(&self) -> bool {
        self.check_overruns || is_switched_on("CL_HL_CHECK_OVERRUNS")
    }

    fn cache_folder(&self) -> Option<CacheFolder> {
        let from_environment = || std::env::var_os("CL_HL_CACHE_DIR").map(PathBuf::from);
        let folder = self.cache_dir.clone().or_else(from_environment)?;
        CacheFolder::new(&folder, self.cache_limit.unwrap_or(DEFAULT_CACHE_LIMIT))
    }

    fn staging_mode(&self) -> Result<Staging> {
        let variable = std::env::var_os("CL_HL_STAGING").unwrap_or_default();
        match (self.staging, variable.to_str()) {
            (Some(staging), _) => Ok(staging),
            (None, Some("" | "auto")) => Ok(Staging::Auto),
            (None, Some("always")) => Ok(Staging::Always),
            (None, Some("never")) => Ok(Staging::Never),
            _ => Err(error!(
                Argument,
                "CL_HL_STAGING is {variable:?}; set it to auto, always or never"
            )),
        }
    }

    /// Creates the context.
    pub fn build(mut self) -> Result<Context> {
        let (core, devices) = match (self.devices.take(), self.platform, self.device_type) {
            (None, None, None) => self.over(vec![default_device()?]),
            (Some(devices), None, None) => self.over(devices),
            (None, Some(platform), kind) => self.on(platform, kind.unwrap_or(DeviceType::ALL)),
            (None, None, Some(kind)) => self.on(best_of_kind(kind)?.platform()?, kind),
            (Some(_), ..) => Err(error!(
                Argument,
                "give a context either `devices`, or a `platform` and `device_type`, not both"
            )),
        }?;
        self.assemble(core, devices)
    }

    pub(crate) fn assemble(&self, core: cl_core::Context, devices: Vec<Device>) -> Result<Context> {
        let limits = devices.iter().map(Limits::of).collect::<Result<Vec<_>>>()?;
        let memory = limits.iter().map(|limits| limits.global_bytes).min().unwrap_or(0);
        let share = usize::try_from(memory / 16).unwrap_or(usize::MAX);
        let alignment = limits.iter().map(|limits| limits.alignment).max().unwrap_or(1);
        let mut allocates_exactly = self.checks_overruns();
        for device in &devices {
            allocates_exactly |= driver::is_simulator(device.device_type()?);
        }
        let driver = driver::Context::new(core, devices, alignment)?;
        let state = ContextState::new(&driver);
        let queues = QueueList::new(&state);
        let staging = self.staging_mode()?;
        let is_across_bus = limits.iter().any(|limits| limits.has_own_memory);
        let pins = staging == Staging::Always || staging == Staging::Auto && is_across_bus;
        Ok(Context {
            lookout: Lookout::new(&state, pins),
            stager: Stager::new(&state, staging, self.staging_threads),
            shutdown: Shutdown::new(&queues),
            extras: Default::default(),
            overruns: self.checks_overruns().then(Overruns::default),
            programs: Mutex::default(),
            pool: Pool::new(self.pool_limit.unwrap_or(share)),
            cache: self.cache_folder(),
            queues,
            state,
            driver,
            limits,
            allocates_exactly,
        })
    }

    fn over(&mut self, listed: Vec<Device>) -> Result<(cl_core::Context, Vec<Device>)> {
        let mut devices = Vec::new();
        for device in listed {
            if !devices.contains(&device) {
                devices.push(device);
            }
        }
        refuse_if!(devices.is_empty(), NoDevice, "a context needs a device, but the list is empty");
        let cores: Result<Vec<_>, _> = devices.iter().map(|it| it.as_core().try_clone()).collect();
        let core = cl_core::Context::new(&cores?, self.on_error.take());
        let core = during!(core, "creating a context on {devices:?}")?;
        Ok((core, devices))
    }

    fn on(
        &mut self,
        platform: Platform,
        kind: DeviceType,
    ) -> Result<(cl_core::Context, Vec<Device>)> {
        refuse_if!(
            platform.as_core().devices(kind)?.is_empty(),
            NoDevice,
            "{platform} has no device of {kind:?}; it has {:?}",
            platform.devices()?
        );
        let core = cl_core::Context::from_type(*platform.as_core(), kind, self.on_error.take())?;
        let devices = core.info(info::context::DEVICES)?;
        Ok((core, devices.into_iter().map(Device::from_core).collect()))
    }
}

debug_as!(for ContextBuilder, |it| "ContextBuilder {{ devices: {:?}, .. }}", it.devices);
