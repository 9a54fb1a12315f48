//! What keeps safe calls from crashing a driver: here which driver needs what and why, and in the
//! files beside this one how. A check that every driver gets is explained where it is made.

mod bitcode;
pub(crate) mod options;
pub(crate) mod programs;
mod registry;
pub(crate) mod stack;
pub(crate) mod sub_buffers;
pub(crate) mod turns;

use crate::Context;
use crate::handle::Origin;
use registry::Registry;
use std::sync::Arc;

/// The drivers that need a workaround.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Driver {
    Intel,
    Nvidia,
    Oclgrind,
    /// PoCL before 7.
    OldPocl,
    Pocl,
    Rusticl,
    Other,
}

impl Driver {
    pub fn of_platform(name: &str, version: &str) -> Self {
        let version = version.to_lowercase();
        let is_old = (0..7).any(|major| version.contains(&format!("pocl {major}.")));
        match name {
            "Portable Computing Language" if is_old => Self::OldPocl,
            "Portable Computing Language" => Self::Pocl,
            "Intel(R) OpenCL" => Self::Intel,
            "rusticl" => Self::Rusticl,
            _ if name.contains("NVIDIA") => Self::Nvidia,
            _ if name.contains("Oclgrind") => Self::Oclgrind,
            _ => Self::Other,
        }
    }

    /// Oclgrind has no locks, not even for reference counts. Its calls take [`turns`].
    #[inline]
    pub fn lacks_locks(self) -> bool {
        self == Self::Oclgrind
    }

    /// Oclgrind runs commands inside the call that waits, a stack frame deeper for each pending one.
    pub fn recurses_over_commands(self) -> bool {
        self == Self::Oclgrind
    }

    /// Oclgrind's events and samplers point to their context, but do not retain it.
    #[inline]
    fn forgets_contexts(self) -> bool {
        self == Self::Oclgrind
    }

    /// Oclgrind throws a C++ exception for a buffer that the host has no room for, and makes
    /// sub-buffers of images.
    pub fn trusts_buffer_requests(self) -> bool {
        self == Self::Oclgrind
    }

    /// Where `clCreateKernel` fails, as for an undefined function, Oclgrind's
    /// `clCreateKernelsInProgram` hands out a handle with no kernel behind it.
    pub fn lists_hollow_kernels(self) -> bool {
        self == Self::Oclgrind
    }

    /// Oclgrind crashes on an input of a link that is not compiled, and NVIDIA on an executable. The
    /// check relies on the binary's type, which a driver that we do not know may get wrong.
    fn trusts_link_inputs(self) -> bool {
        self != Self::Other
    }

    /// Oclgrind ends the process when two inputs of a link define one name.
    fn exits_on_double_definitions(self) -> bool {
        self == Self::Oclgrind
    }

    /// A command makes PoCL 7 walk its buffer's sub-buffers without a lock, so none may be freed
    /// meanwhile, least of all by the worker thread whose command has just ended. The driver also
    /// fills the gaps between them with sub-buffers that a command releases after they were freed
    /// with their parent. A first one over the whole buffer leaves no gaps.
    #[inline]
    fn sub_buffer_release_races(self) -> bool {
        self == Self::Pocl
    }

    /// NVIDIA makes a new sub-buffer part of a live one that overlaps it, and crashes if that one is
    /// released first.
    fn nests_sub_buffers(self) -> bool {
        self == Self::Nvidia
    }

    /// To list or count kernels, NVIDIA joins their names in a block with 256 bytes for each.
    fn overruns_kernel_names(self) -> bool {
        self == Self::Nvidia
    }

    /// NVIDIA crashes on a sampler's mode that it does not know.
    pub fn trusts_sampler_modes(self) -> bool {
        self == Self::Nvidia
    }

    /// rusticl finishes compiling a kernel when it is made, and so may a driver that we do not know.
    pub fn compiles_in_new_kernels(self) -> bool {
        matches!(self, Self::Rusticl | Self::Other)
    }

    /// Intel's CPU runtime crashes when asked for the kernels of a binary that is not built yet, and
    /// says that its build has succeeded.
    fn counts_unbuilt_kernels(self) -> bool {
        self == Self::Intel
    }

    /// PoCL before 7 names a file `KERNEL.so`, and aborts when that takes more than 255 bytes.
    fn longest_kernel_name(self) -> Option<usize> {
        (self == Self::OldPocl).then_some(252)
    }

    /// PoCL copies the path of a header's file to an array of 1,024 bytes or more.
    pub fn longest_header_name(self) -> Option<usize> {
        matches!(self, Self::OldPocl | Self::Pocl).then_some(512)
    }

    /// PoCL aborts in the second build of a binary, in which it would have nothing to do.
    fn builds_binaries_once(self) -> bool {
        matches!(self, Self::OldPocl | Self::Pocl)
    }

    /// PoCL builds for a sub-device's root, and lists that in its place.
    fn builds_for_roots(self) -> bool {
        matches!(self, Self::OldPocl | Self::Pocl)
    }

    /// PoCL takes a link's nth device to be the nth that each input was made for.
    fn links_by_position(self) -> bool {
        matches!(self, Self::OldPocl | Self::Pocl)
    }
}

/// The context of an event or sampler, where the driver [forgets](Driver::forgets_contexts) it. All
/// share one reference, so that dropping an event behind a user event releases nothing else.
pub(crate) type KeptContext = Option<Arc<Context>>;

/// # Safety
/// The context of `origin` is alive.
#[inline]
pub(crate) unsafe fn keep_context(origin: Origin) -> KeptContext {
    static KEPT: Registry<Context> = Registry::new();
    if !origin.driver.forgets_contexts() {
        return None;
    }
    // SAFETY: by the caller's promise.
    let retain = || unsafe { origin.context() }.try_clone();
    KEPT.get(origin.context).or_else(|| Some(KEPT.get_or_insert(origin.context, retain().ok()?)))
}
