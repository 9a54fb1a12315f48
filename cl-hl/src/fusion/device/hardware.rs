//! What decides the shape of a kernel, asked once for each context.

use crate::codegen::Target;
use crate::context::{Context, Queue};
use crate::device::Device;
use crate::driver;
use crate::error::Result;
use crate::fusion::number::{Class, Type};
use crate::program::optimiser_option;
use crate::system::is_switched_on;
use cl_core::{DeviceType, info};
use std::sync::OnceLock;

/// The smallest group that the kernels for GPUs work with.
const TEAM: usize = 32;

/// Fewer elements can be counted in 32 bits.
pub(super) const NARROW: i128 = 1 << 31;

/// How a device likes its work.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Style {
    /// One work-item runs loops that the compiler vectorises. It works on any device.
    Cpu,
    /// Work-groups of up to this size, a power of two, cooperate through local memory.
    Gpu(usize),
    /// The same with 512 work-items, warp votes and 48 KiB of local memory.
    Nvidia,
}

/// One device. Programs are built for all devices of a context, so limits are those of the weakest.
pub(crate) struct Hardware {
    pub is_cpu: bool,
    pub(super) has_warps: bool,
    /// NVIDIA's major compute capability, or zero.
    pub generation: u32,
    pub compute_units: usize,
    pub largest_group: usize,
    /// The size of a CPU's vector registers.
    pub vector_bytes: usize,
    pub target: Target,
    /// How often one work-item may go round its loops.
    pub loop_limit: Option<usize>,
    /// The build option for code with routines.
    pub optimiser_option: &'static str,
}

impl Hardware {
    pub fn of<'ctx>(queue: &Queue<'ctx>) -> Result<&'ctx Self> {
        let ctx = queue.context();
        let known = ctx.extras.get::<OnceLock<Vec<Self>>>();
        if let Some(all) = known.get() {
            return Ok(&all[queue.device_index]);
        }
        let all = ctx.devices().iter().map(|device| Self::ask(device, ctx));
        let all = all.collect::<Result<_>>()?;
        Ok(&known.get_or_init(|| all)[queue.device_index])
    }

    fn ask(device: &Device, ctx: &Context) -> Result<Self> {
        let all = ctx.devices();
        let mut has_warps = !is_switched_on("CL_HL_PORTABLE_KERNELS");
        let mut largest_group = usize::MAX;
        let mut generation = u32::MAX;
        for device in all {
            let along_x = device.max_work_item_sizes()?.first().copied().unwrap_or(1);
            largest_group = largest_group.min(device.max_work_group_size()?).min(along_x).max(1);
            // Only NVIDIA's own compiler has this extension, and it takes inline PTX.
            has_warps &= device.has_extension("cl_nv_compiler_options")?
                && device.local_mem_size()? >= 48 << 10;
            let asked = || device.as_core().info(info::device_nv::COMPUTE_CAPABILITY_MAJOR).ok();
            generation = generation.min(has_warps.then(asked).flatten().unwrap_or(0));
        }
        // Simulators and llvmpipe call themselves CPUs, but run kernels the way a GPU does.
        let (kind, loop_limit) = (device.device_type()?, driver::loop_limit(&device.name()?));
        Ok(Self {
            is_cpu: kind.contains(DeviceType::CPU)
                && !driver::is_simulator(kind)
                && loop_limit.is_none(),
            has_warps,
            generation,
            compute_units: (device.max_compute_units()? as usize).max(1),
            largest_group,
            vector_bytes: (device.native_vector_width_float()? as usize)
                .saturating_mul(size_of::<f32>()),
            target: Target::of(all)?,
            loop_limit,
            optimiser_option: optimiser_option(ctx),
        })
    }

    /// The best one with at most `group` work-items in a group.
    pub fn style(&self, group: usize) -> Style {
        match group {
            _ if self.is_cpu || group < TEAM => Style::Cpu,
            512.. if self.has_warps => Style::Nvidia,
            _ => Style::Gpu(1 << group.min(256).ilog2()),
        }
    }

    pub fn has_longs(&self) -> bool {
        self.target.without_longs.is_none()
    }

    /// Refuses an index that a device cannot count to.
    pub fn check_reach(&self, largest: i128) -> Result<()> {
        refuse_if!(
            largest >= NARROW && !self.has_longs(),
            Unsupported,
            "the expression reaches element {largest}, but the limit is {} without 64-bit integers; work in parts",
            NARROW - 1
        );
        Ok(())
    }

    /// Refuses a type that a device cannot compute with.
    pub fn check(&self, number: Type) -> Result<()> {
        let is_wide = number.bytes == 8 && !matches!(number.class, Class::Index | Class::Seed);
        if is_wide { self.target.check_wide(number.is_float()) } else { Ok(()) }
    }
}

impl Style {
    /// The size of a group whose work-items cooperate, where more than 256 gain nothing.
    pub fn usual_group(self) -> usize {
        match self {
            Self::Cpu => 1,
            Self::Gpu(group) => group,
            Self::Nvidia => 256,
        }
    }
}
