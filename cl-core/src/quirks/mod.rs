//! What keeps safe calls from crashing a driver: here which driver needs what and why, and in the
//! files beside this one how. A check that every driver gets is explained where it is made.

mod bitcode;
pub(crate) mod options;
pub(crate) mod programs;
mod registry;
pub(crate) mod stack;
pub(crate) mod sub_buffers;
pub(crate) mod turns;

use crate::handle::Origin;
use crate::{Context, Queue, Result};
use parking_lot::Mutex;
use registry::Registry;
use std::sync::Arc;

bitflags::bitflags! {
    /// The drivers that need a workaround. PoCL can be given another's name, and then counts as both.
    #[derive(Clone, Copy)]
    pub(crate) struct Driver: u8 {
        const AMD = 1;
        const INTEL_CPU = 1 << 1;
        const NVIDIA = 1 << 2;
        const OCLGRIND = 1 << 3;
        /// PoCL before 7.
        const OLD_POCL = 1 << 4;
        const NEW_POCL = 1 << 5;
        const RUSTICL = 1 << 6;

        const POCL = Self::OLD_POCL.bits() | Self::NEW_POCL.bits();
    }
}

impl Driver {
    pub fn of_platform(name: &str, version: &str) -> Self {
        let version = version.to_lowercase();
        let is_old = (0..7).any(|major| version.contains(&format!("pocl {major}.")));
        let is_pocl = name == "Portable Computing Language" || version.contains(" pocl ");
        let found = [
            (Self::AMD, name == "AMD Accelerated Parallel Processing"),
            (Self::INTEL_CPU, name == "Intel(R) OpenCL"),
            (Self::NVIDIA, name.contains("NVIDIA")),
            (Self::OCLGRIND, name.contains("Oclgrind")),
            (if is_old { Self::OLD_POCL } else { Self::NEW_POCL }, is_pocl),
            (Self::RUSTICL, name == "rusticl"),
        ];
        found.into_iter().filter_map(|(driver, is_it)| is_it.then_some(driver)).collect()
    }

    #[inline]
    fn is(self, any_of: Self) -> bool {
        self.intersects(any_of)
    }

    /// Oclgrind has no locks, not even for reference counts. Its calls take [`turns`].
    #[inline]
    pub fn lacks_locks(self) -> bool {
        self.is(Self::OCLGRIND)
    }

    /// Oclgrind runs commands inside the call that waits, a stack frame deeper for each pending one.
    pub fn recurses_over_commands(self) -> bool {
        self.is(Self::OCLGRIND)
    }

    /// Oclgrind's and AMD's events and samplers point to their context, but do not retain it.
    #[inline]
    fn forgets_contexts(self) -> bool {
        self.is(Self::OCLGRIND | Self::AMD)
    }

    /// On AMD a command's event points to its queue without retaining it, and a wait follows that.
    pub fn forgets_queues(self) -> bool {
        self.is(Self::AMD)
    }

    /// NVIDIA fails to allocate shared virtual memory, or crashes, while another thread frees some.
    fn svm_calls_race(self) -> bool {
        self.is(Self::NVIDIA)
    }

    /// Oclgrind throws a C++ exception for a buffer that the host has no room for, and makes
    /// sub-buffers of images.
    pub fn trusts_buffer_requests(self) -> bool {
        self.is(Self::OCLGRIND)
    }

    /// Where `clCreateKernel` fails, as for an undefined function, Oclgrind's
    /// `clCreateKernelsInProgram` hands out a handle with no kernel behind it.
    pub fn lists_hollow_kernels(self) -> bool {
        self.is(Self::OCLGRIND)
    }

    /// Oclgrind crashes on an input of a link that is not compiled, and NVIDIA on an executable. The
    /// check relies on the binary's type, which a driver that we do not know may get wrong.
    fn trusts_link_inputs(self) -> bool {
        !self.difference(Self::AMD).is_empty()
    }

    /// Oclgrind ends the process when two inputs of a link define one name.
    fn exits_on_double_definitions(self) -> bool {
        self.is(Self::OCLGRIND)
    }

    /// A command makes PoCL 7 walk its buffer's sub-buffers without a lock, so none may be freed
    /// meanwhile, least of all by the worker thread whose command has just ended. The driver also
    /// fills the gaps between them with sub-buffers that a command releases after they were freed
    /// with their parent. A first one over the whole buffer leaves no gaps.
    #[inline]
    fn sub_buffer_release_races(self) -> bool {
        self.is(Self::NEW_POCL)
    }

    /// NVIDIA makes a new sub-buffer part of a live one that overlaps it, and crashes if that one is
    /// released first.
    fn nests_sub_buffers(self) -> bool {
        self.is(Self::NVIDIA)
    }

    /// To list or count kernels, NVIDIA joins their names in a block with 256 bytes for each.
    fn overruns_kernel_names(self) -> bool {
        self.is(Self::NVIDIA)
    }

    /// NVIDIA crashes on a sampler's mode that it does not know.
    pub fn trusts_sampler_modes(self) -> bool {
        self.is(Self::NVIDIA)
    }

    /// rusticl finishes compiling a kernel when it is made, and so may a driver that we do not know.
    pub fn compiles_in_new_kernels(self) -> bool {
        self.difference(Self::AMD | Self::RUSTICL).is_empty()
    }

    /// Intel's CPU runtime crashes when asked for the kernels of a binary that is not built yet, and
    /// says that its build has succeeded.
    fn counts_unbuilt_kernels(self) -> bool {
        self.is(Self::INTEL_CPU)
    }

    /// PoCL before 7 names a file `KERNEL.so`, and aborts when that takes more than 255 bytes.
    fn longest_kernel_name(self) -> Option<usize> {
        self.is(Self::OLD_POCL).then_some(252)
    }

    /// PoCL copies the path of a header's file to an array of 1,024 bytes or more.
    pub fn longest_header_name(self) -> Option<usize> {
        self.is(Self::POCL).then_some(512)
    }

    /// PoCL aborts in the second build of a binary, in which it would have nothing to do.
    fn builds_binaries_once(self) -> bool {
        self.is(Self::POCL)
    }

    /// PoCL builds for a sub-device's root, and lists that in its place.
    fn builds_for_roots(self) -> bool {
        self.is(Self::POCL)
    }

    /// PoCL takes a link's nth device to be the nth that each input was made for.
    fn links_by_position(self) -> bool {
        self.is(Self::POCL)
    }
}

/// A share of a reference to the context or queue that an object needs, where the driver forgets to
/// retain it. Dropping an event behind a user event thus releases nothing else while that is in use.
pub(crate) type Parent = Option<Arc<dyn Send + Sync>>;

/// # Safety
/// The context of `origin` is alive.
#[inline]
pub(crate) unsafe fn keep_context(origin: Origin) -> Parent {
    static KEPT: Registry<Context> = Registry::new();
    if !origin.driver.forgets_contexts() {
        return None;
    }
    // SAFETY: by the caller's promise.
    let retain = || unsafe { origin.context() }.try_clone().ok();
    let insert = || Some(KEPT.get_or_insert(origin.context, retain()?));
    Some(KEPT.get(origin.context).or_else(insert)?)
}

/// What a queue's handles share with the events of its commands.
pub(crate) fn keep_queue(queue: &Queue) -> Result<Parent> {
    Ok(if queue.origin().driver.forgets_queues() {
        Some(Arc::new(queue.try_clone()?))
    } else {
        None
    })
}

/// Held while shared virtual memory is allocated or freed.
pub(crate) fn svm_turn(origin: Origin) -> Option<impl Sized> {
    static TURN: Mutex<()> = Mutex::new(());
    origin.driver.svm_calls_race().then(|| TURN.lock())
}
