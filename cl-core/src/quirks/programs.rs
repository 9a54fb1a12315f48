//! What a program's handles know together, and the checks that drivers leave out. The specification
//! has drivers refuse nearly all of this, and the errors are the ones that it names.

use super::bitcode;
use super::registry::Registry;
use crate::{
    BinaryType, BuildStatus, Context, Device, Error, Kernel, Program, Result, Status, info,
};
use cl_sys::*;
use parking_lot::{ReentrantMutex, ReentrantMutexGuard};
use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::ffi::c_void;
use std::sync::Arc;

static HISTORIES: Registry<History> = Registry::new();

/// One for each program.
#[derive(Default)]
pub(crate) struct History {
    /// Drivers free what a query or a link reads when another thread builds the program again.
    locked: ReentrantMutex<Locked>,
    /// Each handle of a kernel has a share.
    kernels: Arc<()>,
}

#[derive(Default)]
pub(crate) struct Locked {
    is_linked: Cell<bool>,
    last_build: Cell<Option<Result<()>>>,
    /// The devices that the last compilation named, as the driver counts them.
    compiled_for: RefCell<Vec<Device>>,
    /// The kernels in the binary, once that has been read.
    entries: RefCell<Option<Vec<String>>>,
}

/// What a kernel has of its program.
#[derive(Clone, Default)]
pub(crate) struct Attachment {
    _program: Option<(Arc<History>, Arc<()>)>,
}

impl Attachment {
    fn to(program: &Arc<History>) -> Self {
        Self { _program: Some((Arc::clone(program), Arc::clone(&program.kernels))) }
    }

    /// Only the program's address is asked for: Intel's CPU runtime disowns one that was released.
    pub fn of_adopted(kernel: &Kernel) -> Result<Self> {
        // SAFETY: the query answers with one address.
        let key =
            unsafe { info::Key::<_, *mut c_void>::new("CL_KERNEL_PROGRAM", CL_KERNEL_PROGRAM) };
        Ok(Self::to(&History::of_adopted(kernel.info(key)?.cast())))
    }
}

impl History {
    pub fn of_new(raw: cl_program) -> Arc<Self> {
        HISTORIES.insert(raw.addr(), Self::default())
    }

    pub fn of_adopted(raw: cl_program) -> Arc<Self> {
        HISTORIES.get_or_insert(raw.addr(), Self::default())
    }
}

type Guard<'a> = ReentrantMutexGuard<'a, Locked>;

impl Program {
    /// Keeps other threads from using or changing the program.
    pub(crate) fn lock(&self) -> Guard<'_> {
        self.ties().locked.lock()
    }

    pub(crate) fn attachment(&self) -> Attachment {
        Attachment::to(self.ties())
    }

    pub(crate) fn note_linked(&self) {
        self.lock().is_linked.set(true);
    }

    /// Locks the program for a build or compilation. Oclgrind would free the code of its kernels,
    /// and Intel's CPU runtime crashes on another's device, or later on a library that was built.
    pub(crate) fn begin_change(&self, call: &'static str, devices: &[Device]) -> Result<Guard<'_>> {
        let locked = self.lock();
        if locked.is_linked.get() || Arc::strong_count(&self.ties().kernels) > 1 {
            Status::INVALID_OPERATION.check(call)?;
        }
        let devices = among(call, devices, || self.info(info::program::DEVICES))?;
        locked.compiled_for.replace(devices);
        locked.entries.take();
        Ok(locked)
    }

    /// Calls `build`, unless that [may happen only once](super::Driver::builds_binaries_once) and has.
    pub(crate) fn build_with(&self, build: impl FnOnce() -> Result<()>) -> Result<()> {
        let locked = self.lock();
        if let Some(result) = locked.last_build.get()
            && self.origin().driver.builds_binaries_once()
            && !self.has(info::program::SOURCE)?
            && (self.version() < crate::Version::V2_1 || !self.has(info::program::IL)?)
        {
            return result;
        }
        let result = build();
        locked.last_build.set(Some(result));
        result
    }

    /// Refuses the query `id`, or answers it, if the driver would crash on it.
    pub(crate) fn answer_for_driver(&self, call: &'static str, id: u32) -> Result<Option<Vec<u8>>> {
        match id {
            CL_PROGRAM_BINARY_SIZES => self.check_kernel_names(call).map(|()| None),
            CL_PROGRAM_NUM_KERNELS => {
                self.check_has_kernels(call)?;
                Ok(self.unlistable_kernels()?.map(|names| names.len().to_ne_bytes().into()))
            }
            // Asked for the names of no kernels, NVIDIA corrupts the heap.
            CL_PROGRAM_KERNEL_NAMES if self.info(info::program::NUM_KERNELS)? == 0 => {
                Ok(Some(Vec::new()))
            }
            CL_PROGRAM_KERNEL_NAMES => {
                Ok(self.unlistable_kernels()?.map(|names| (names.join(";") + "\0").into_bytes()))
            }
            _ => Ok(None),
        }
    }

    /// Refuses a query about kernels that the driver [would crash on](super::Driver::counts_unbuilt_kernels).
    fn check_has_kernels(&self, call: &'static str) -> Result<()> {
        let locked = self.lock();
        let is_built = locked.is_linked.get() || matches!(locked.last_build.get(), Some(Ok(())));
        if is_built || !self.origin().driver.counts_unbuilt_kernels() {
            return Ok(());
        }
        // Only this call tells.
        match self.create_kernel("").err().and_then(|error| error.status()) {
            Some(status @ Status::INVALID_PROGRAM_EXECUTABLE) => status.check(call),
            _ => Ok(()),
        }
    }

    /// The names of the kernels, read from the binary, if the driver [cannot](super::Driver::overruns_kernel_names)
    /// list them.
    pub(crate) fn unlistable_kernels(&self) -> Result<Option<Vec<String>>> {
        if !self.origin().driver.overruns_kernel_names() {
            return Ok(None);
        }
        let locked = self.lock();
        if locked.entries.borrow().is_none() {
            let binaries = match self.binaries() {
                // There is no binary, and the driver will say so again.
                Err(error)
                    if matches!(
                        error.status(),
                        Some(Status::INVALID_PROGRAM | Status::INVALID_PROGRAM_EXECUTABLE)
                    ) =>
                {
                    return Ok(None);
                }
                binaries => binaries?,
            };
            let ptx = binaries.iter().map(|(_, bytes)| bytes).find(|bytes| !bytes.is_empty());
            locked.entries.replace(ptx.map(|ptx| entries(&String::from_utf8_lossy(ptx))));
        }
        let entries = locked.entries.borrow();
        Ok(entries.as_ref().filter(|names| names.iter().any(|name| name.len() >= 255)).cloned())
    }

    /// Refuses to have code made for a kernel whose name is [too long](super::Driver::longest_kernel_name).
    pub(crate) fn check_kernel_name(&self, call: &'static str, name: &str) -> Result<()> {
        if self.origin().driver.longest_kernel_name().is_some_and(|limit| name.len() > limit) {
            return Error::bad_input(call, "a kernel's name has over 252 bytes, this PoCL's limit");
        }
        Ok(())
    }

    /// As [`check_kernel_name`](Self::check_kernel_name), for all kernels.
    pub(crate) fn check_kernel_names(&self, call: &'static str) -> Result<()> {
        if self.origin().driver.longest_kernel_name().is_none() {
            return Ok(());
        }
        match self.info(info::program::KERNEL_NAMES) {
            Err(error) if error.status() == Some(Status::INVALID_PROGRAM_EXECUTABLE) => Ok(()),
            names => names?.split(';').try_for_each(|name| self.check_kernel_name(call, name)),
        }
    }

    fn is_linkable(&self, device: &Device) -> Result<bool> {
        let kind = self.build_info(device, info::build::BINARY_TYPE)?;
        Ok(matches!(kind, BinaryType::COMPILED_OBJECT | BinaryType::LIBRARY)
            && self.build_info(device, info::build::STATUS)? != BuildStatus::ERROR)
    }
}

/// The kernels that NVIDIA's assembly defines, each on a line such as `.entry name(`.
fn entries(ptx: &str) -> Vec<String> {
    let entry = |line: &str| {
        let mut words = line.split([' ', '\t', '(']).skip_while(|&word| word == ".visible");
        words.next().filter(|&word| word == ".entry").and(words.next()).map(str::to_owned)
    };
    ptx.lines().map(str::trim).filter_map(entry).collect()
}

/// `devices` as the driver counts them, if each is among the `own` ones.
fn among(
    call: &'static str,
    devices: &[Device],
    own: impl FnOnce() -> Result<Vec<Device>>,
) -> Result<Vec<Device>> {
    let devices = as_counted(devices)?;
    if !devices.is_empty() {
        let own = as_counted(&own()?)?;
        if !devices.iter().all(|device| own.contains(device)) {
            Status::INVALID_DEVICE.check(call)?;
        }
    }
    Ok(devices)
}

/// Each device once, and its root in its place where the driver [builds for that](super::Driver::builds_for_roots).
fn as_counted(devices: &[Device]) -> Result<Vec<Device>> {
    let mut counted = Vec::new();
    for mut device in devices.iter().cloned() {
        while device.origin().driver.builds_for_roots()
            && let Some(parent) = device.info(info::device::PARENT_DEVICE)?
        {
            device = parent;
        }
        if !counted.contains(&device) {
            counted.push(device);
        }
    }
    Ok(counted)
}

/// Checks and locks the inputs of a link. rusticl hangs on one that comes twice, and Oclgrind crashes
/// later on one from another context.
pub(crate) fn begin_link<'a>(
    context: &Context,
    devices: &[Device],
    inputs: &[&'a Program],
) -> Result<Vec<Guard<'a>>> {
    const CALL: &str = "clLinkProgram";
    let mut inputs = inputs.to_vec();
    // Every thread locks in this order.
    inputs.sort_by_key(|input| input.as_raw());
    if inputs.is_empty() {
        Status::INVALID_VALUE.check(CALL)?;
    }
    if inputs.iter().any(|input| input.origin().context != context.origin().context) {
        return Error::bad_input(CALL, "an input belongs to another context");
    }
    if inputs.windows(2).any(|pair| pair[0] == pair[1]) {
        return Error::bad_input(CALL, "an input is given twice");
    }
    let guards: Vec<_> = inputs.iter().map(|input| input.lock()).collect();

    let all = context.info(info::context::DEVICES)?;
    let devices = among(CALL, if devices.is_empty() { &all } else { devices }, || Ok(all.clone()))?;
    let driver = context.origin().driver;
    if driver.trusts_link_inputs() && !are_linkable(&inputs, &devices)? {
        Status::INVALID_OPERATION.check(CALL)?;
    }
    if driver.links_by_position() {
        for (input, locked) in inputs.iter().zip(&guards) {
            let mut made_for = locked.compiled_for.borrow().clone();
            if made_for.is_empty() {
                made_for = as_counted(&input.info(info::program::DEVICES)?)?;
            }
            if !made_for.starts_with(&devices) {
                let why = "PoCL links only for the devices of each input, in their order";
                return Error::bad_input(CALL, why);
            }
        }
    }
    if driver.exits_on_double_definitions() {
        let binaries = inputs.iter().map(|input| input.binaries()).collect::<Result<Vec<_>>>()?;
        let modules = binaries.iter().flatten().filter_map(|(_, it)| bitcode::definitions(it));
        let mut defined = HashSet::new();
        if !modules.flatten().all(|name| defined.insert(name)) {
            Status::LINK_PROGRAM_FAILURE.check(CALL)?;
        }
    }
    Ok(guards)
}

/// Whether all inputs are compiled for some of the devices, and none for the rest.
fn are_linkable(inputs: &[&Program], devices: &[Device]) -> Result<bool> {
    let mut is_any_linked = false;
    for device in devices {
        let mut linkable = 0;
        for input in inputs {
            let is_for_device = input.info(info::program::DEVICES)?.contains(device);
            linkable += usize::from(is_for_device && input.is_linkable(device)?);
        }
        if linkable != 0 && linkable != inputs.len() {
            return Ok(false);
        }
        is_any_linked |= linkable != 0;
    }
    Ok(is_any_linked)
}
