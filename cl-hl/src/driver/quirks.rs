//! Every fault of a particular driver that this crate works around, with its reason. What all drivers
//! get, such as never failing a user event, is explained where it is done.

use crate::device::Device;
use crate::error::Result;
use cl_core::{DeviceType, Status};

const POCL: &str = "Portable Computing Language";

/// Which driver a context has. PoCL can be given another's name, and then counts as both.
struct Is {
    amd: bool,
    apple: bool,
    apple_silicon: bool,
    apple_with_intel_gpu: bool,
    intel_cpu: bool,
    intel_gpu: bool,
    nvidia: bool,
    oclgrind: bool,
    pocl: bool,
    /// PoCL before 7.
    old_pocl: bool,
    rusticl: bool,
}

impl Is {
    /// There is at least one device.
    fn of(devices: &[Device]) -> Result<Self> {
        let platform = devices[0].platform()?;
        let version = platform.version_string().unwrap_or_default().to_lowercase();
        let name = platform.name()?;
        let (apple, pocl) = (name == "Apple", name == POCL || version.contains(" pocl "));
        let (mut apple_silicon, mut apple_with_intel_gpu) = (false, false);
        for device in devices.iter().filter(|_| apple) {
            apple_silicon |= device.name()?.starts_with("Apple");
            apple_with_intel_gpu |= device.vendor()?.starts_with("Intel")
                && device.device_type()?.contains(DeviceType::GPU);
        }
        Ok(Self {
            amd: name == "AMD Accelerated Parallel Processing",
            apple,
            apple_silicon,
            apple_with_intel_gpu,
            intel_cpu: name == "Intel(R) OpenCL",
            intel_gpu: name.starts_with("Intel(R) OpenCL") && name.ends_with("Graphics"),
            nvidia: name.contains("NVIDIA"),
            oclgrind: name.contains("Oclgrind"),
            pocl,
            old_pocl: pocl && (0..7).any(|major| version.contains(&format!("pocl {major}."))),
            rusticl: name == "rusticl",
        })
    }
}

macro_rules! quirks {
    ($is:ident; $($(#[$doc:meta])* $name:ident: $type:ty = $value:expr;)*) => {
        /// How the driver of one platform departs from the others.
        pub(crate) struct Quirks {
            $($(#[$doc])* pub $name: $type,)*
        }

        impl Quirks {
            pub fn of(devices: &[Device]) -> Result<Self> {
                let $is = Is::of(devices)?;
                Ok(Self { $($name: $value,)* })
            }
        }
    };
}

quirks! {
    is;
    /// Oclgrind runs commands inside `clFlush`, which therefore never returns behind an unset user
    /// event. It needs no flush for another queue to wait on an event.
    flush_runs_commands: bool = is.oclgrind;
    /// PoCL knows an image by the name of its type. It takes one behind a typedef for a buffer, and
    /// the kernel reads other memory.
    knows_images_by_name: bool = is.pocl;
    /// The same for samplers: PoCL crashes or hangs, and Oclgrind samples wrongly.
    knows_samplers_by_name: bool = is.pocl || is.oclgrind;
    /// PoCL reads a sampler only when the kernel runs, and does not retain it until then.
    launches_forget_samplers: bool = is.pocl;
    /// For a 1-D image over a buffer, a launch on PoCL retains the buffer but reads the image.
    launches_forget_buffer_images: bool = is.pocl;
    /// A launch on rusticl 22.3 does not retain an image, and writes to freed memory if it is released.
    launches_forget_images: bool = is.rusticl;
    /// A launch on rusticl 22.3 retains a buffer's storage but not the buffer, whose destructor
    /// callback may therefore come before the kernel has run on its host memory.
    launches_forget_host_memory: bool = is.rusticl;
    /// On PoCL 7 cl-core keeps sub-buffers with their buffer, where they slow its commands down. Such
    /// a buffer does not go to the pool, and keeps none of its own.
    keeps_sub_buffers: bool = is.pocl && !is.old_pocl;
    /// PoCL before 7 crashes on a launch whose only memory object is a 1-D image over a buffer.
    crashes_on_lone_buffer_image: bool = is.old_pocl;
    /// Intel's CPU runtime deadlocks a worker thread for good when that thread is the last to let go
    /// of an out-of-order queue, as after a release with work pending. Oclgrind's markers and barriers
    /// order nothing on such a queue, so a wait would return before the commands have run. Both get
    /// in-order queues.
    in_order_only: bool = is.intel_cpu || is.oclgrind;
    /// rusticl may report a command as complete before the ones ahead of it, although they have run.
    /// A wait there cannot tell which overrun checks came before it, so it waits for all.
    statuses_lag: bool = is.rusticl;
    /// NVIDIA holds launches behind a user event back on the host, and submits them from a thread of
    /// its own once that is set. Releasing their kernel before then crashes it. Setting a user event
    /// therefore waits for that thread; see [`Backlog`](super::backlog::Backlog).
    submits_late_behind_gates: bool = is.nvidia;
    /// That thread submits other commands too, and is not done with one when its status says so.
    /// NVIDIA crashes, often much later, if a sub-buffer comes or goes meanwhile on the same buffer.
    /// A new view therefore waits for its buffer's commands, and none is released before those end.
    sub_buffers_race_with_commands: bool = is.nvidia;
    /// Once a kernel object has had shared virtual memory for a parameter, NVIDIA fails every launch
    /// with a buffer there. Launches with such memory use a twin, which is made anew for other parameters.
    svm_spoils_parameters: bool = is.nvidia;
    /// rusticl's kernels keep their last arguments alive, so waiting for the destructor callback of
    /// a dropped buffer may be in vain.
    kernels_keep_arguments: bool = is.rusticl;
    /// rusticl 22.3 maps an array of 1-D images from its first layer, whichever is asked for.
    maps_start_at_first_layer: bool = is.rusticl;
    /// NVIDIA refuses a copy from an array of 1-D images to a buffer with `CL_INVALID_VALUE`. Copies
    /// in both directions go through host memory, and block.
    cannot_copy_line_arrays: bool = is.nvidia;
    /// NVIDIA keeps a launch's offset in a signed 32-bit number, so a larger one gives other ids. It
    /// cuts long second and third axes into launches with such offsets.
    largest_grid_start: usize = if is.nvidia { i32::MAX as usize } else { usize::MAX };
    /// NVIDIA keeps the bytes along a rectangle's row in 32 bits, and silently moves other data.
    largest_rect_coordinate: usize = if is.nvidia { u32::MAX as usize } else { usize::MAX };
    /// On AMD a command that fails marks only its own event, and later markers succeed. Every command
    /// gets an event there, which [`Failures`](super::failures::Failures) follows.
    fails_commands_alone: bool = is.amd;
    /// AMD keeps each axis of a global size in 32 bits, and cuts it unless there is a local size.
    largest_global_size: usize = if is.amd { u32::MAX as usize } else { usize::MAX };
    /// On Intel's GPUs, releasing memory waits for its commands if it lies over host memory, has a
    /// destructor callback or has ever been mapped. Any is therefore released after its commands.
    memory_release_blocks: bool = is.intel_gpu;
    /// On Apple a fill that has no event may not happen.
    fills_need_events: bool = is.apple;
    /// Apple's driver for Intel's GPUs fails a write from a program's constants. Such a write becomes
    /// a copy from a new buffer.
    cannot_write_constants: bool = is.apple_with_intel_gpu;
    /// On Apple Silicon, profiling times count the ticks of a 24 MHz clock instead of nanoseconds.
    ticks_per_microsecond: u32 = if is.apple_silicon { 24 } else { 1000 };

    // These are about builds, and program/workarounds.rs has their reasons.
    builds_built_in_kernels: bool = is.pocl;
    kernel_prefix: &'static str = if is.pocl { "_cl_" } else { "" };
    quotes_lines_by_number: bool = is.oclgrind;
    no_warnings: &'static str = if is.nvidia { "" } else { "-w" };
    program_release_blocks: bool = is.nvidia;
    links_need_fillers: bool = is.nvidia;
    doubles_local_memory: bool = is.rusticl;
    refuses_quoted_folders: bool = is.apple;
    #[cfg_attr(not(any(feature = "kernel", feature = "ops")), expect(dead_code))]
    lacks_intrinsics: bool = is.oclgrind;
    understates_device_groups: bool = is.amd;
    #[cfg_attr(not(any(feature = "kernel", feature = "ops")), expect(dead_code))]
    understates_kernel_groups: bool = is.nvidia || is.rusticl;
}

/// NVIDIA counts a fill's patterns in 32 bits, from the start of the allocation. Past that it kills
/// the queue, or fills a part and reports success. No driver is trusted with more.
pub(crate) const MOST_FILL_PATTERNS: usize = i32::MAX as usize;

/// What else a platform without devices may need. PoCL shows none if it cannot make its cache folder.
pub(crate) fn cure_for_empty_platform(name: &str) -> Option<&'static str> {
    match name {
        POCL => Some(
            "PoCL needs a cache folder that it can write: check POCL_CACHE_DIR, or else XDG_CACHE_HOME, or else HOME; POCL_DEVICES must name a device too, if it is set",
        ),
        "rusticl" => Some("rusticl shows only the devices in RUSTICL_ENABLE"),
        _ => None,
    }
}

/// Oclgrind says that it is every kind of device at once. It must not win as a GPU.
pub(crate) fn is_simulator(kind: DeviceType) -> bool {
    kind.contains(DeviceType::CPU | DeviceType::GPU)
}

/// Whether a refused launch may be about its local size. NVIDIA and rusticl report a kernel's limit
/// too low, so that limit only explains a refusal; NVIDIA refuses with `CL_OUT_OF_RESOURCES`.
pub(crate) fn may_blame_local_size(status: Option<Status>) -> bool {
    matches!(status, Some(Status::INVALID_WORK_GROUP_SIZE | Status::OUT_OF_RESOURCES))
}

/// llvmpipe silently ends a work item's loops once they have gone round this often in all.
#[cfg(any(feature = "kernel", feature = "ops"))]
pub(crate) fn loop_limit(device_name: &str) -> Option<usize> {
    device_name.contains("llvmpipe").then_some(65_535)
}

/// When PoCL can see that a math function gets NaN, infinity or a huge number, it may drop the code that follows.
#[cfg(any(feature = "kernel", feature = "ops"))]
pub(crate) fn misfolds_functions(devices: &[Device]) -> Result<bool> {
    Is::of(devices).map(|is| is.pocl)
}

/// NVIDIA takes the negative of the least `short` for 32,768 when it widens the result.
#[cfg(any(feature = "kernel", feature = "ops"))]
pub(crate) fn misnegates_shorts(devices: &[Device]) -> Result<bool> {
    Is::of(devices).map(|is| is.nvidia)
}
