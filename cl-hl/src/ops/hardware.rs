//! What decides the shape of a kernel, asked once for each context.

use crate::context::Queue;
use crate::device::{Device, Feature};
use crate::driver;
use crate::error::Result;
use cl_core::{DeviceType, FpConfig};
use std::sync::OnceLock;

/// What the kernels for GPUs need. OpenCL promises this much local memory.
const GPU_GROUP: usize = 256;
const GPU_LOCAL_BYTES: u64 = 32 << 10;

/// How a device likes its work.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Style {
    /// One work-item runs loops that the compiler vectorises. It works on any device.
    Cpu,
    /// Work-groups cooperate through local memory.
    Gpu,
    /// The same, with warp votes and 48 KiB of local memory.
    Nvidia,
}

/// One device. Programs are built for all devices of a context, so limits are those of the weakest.
pub(super) struct Hardware {
    pub style: Style,
    pub compute_units: usize,
    pub largest_group: usize,
    /// The size of a CPU's vector registers.
    pub vector_bytes: usize,
    pub rounds_division: bool,
    /// How often one work-item may go round its loops.
    pub loop_limit: Option<usize>,
    without_doubles: Option<String>,
}

impl Hardware {
    pub fn of<'ctx>(queue: &Queue<'ctx>) -> Result<&'ctx Self> {
        let ctx = queue.context();
        let known = ctx.extras.get::<OnceLock<Vec<Self>>>();
        if let Some(all) = known.get() {
            return Ok(&all[queue.device_index]);
        }
        let all = ctx.devices().iter().map(|device| Self::ask(device, ctx.devices()));
        let all = all.collect::<Result<_>>()?;
        Ok(&known.get_or_init(|| all)[queue.device_index])
    }

    fn ask(device: &Device, all: &[Device]) -> Result<Self> {
        let (mut largest_group, mut local_bytes) = (usize::MAX, u64::MAX);
        let (mut rounds_division, mut has_warps, mut without_doubles) = (true, true, None);
        for device in all {
            let along_x = device.max_work_item_sizes()?.first().copied().unwrap_or(1);
            largest_group = largest_group.min(device.max_work_group_size()?).min(along_x).max(1);
            local_bytes = local_bytes.min(device.local_mem_size()?);
            rounds_division &=
                device.single_fp_config()?.contains(FpConfig::CORRECTLY_ROUNDED_DIVIDE_SQRT);
            // Only NVIDIA's own compiler has this extension, and it takes inline PTX.
            has_warps &= device.has_extension("cl_nv_compiler_options")?;
            if !device.supports(Feature::Fp64)? {
                without_doubles = Some(device.to_string());
            }
        }
        // Simulators and llvmpipe call themselves CPUs, but run kernels the way a GPU does.
        let (kind, loop_limit) = (device.device_type()?, driver::loop_limit(&device.name()?));
        let is_cpu =
            kind.contains(DeviceType::CPU) && !driver::is_simulator(kind) && loop_limit.is_none();
        let style = if is_cpu || largest_group < GPU_GROUP || local_bytes < GPU_LOCAL_BYTES {
            Style::Cpu
        } else if has_warps && largest_group >= 2 * GPU_GROUP && local_bytes >= 48 << 10 {
            Style::Nvidia
        } else {
            Style::Gpu
        };
        Ok(Self {
            style,
            compute_units: (device.max_compute_units()? as usize).max(1),
            largest_group,
            vector_bytes: (device.native_vector_width_float()? as usize)
                .saturating_mul(size_of::<f32>()),
            rounds_division,
            loop_limit,
            without_doubles,
        })
    }

    pub fn check_doubles(&self) -> Result<()> {
        match &self.without_doubles {
            Some(device) => Err(error!(
                Unsupported,
                "{device} has no f64 arithmetic; use f32, or ask `device.supports(Feature::Fp64)` first"
            )),
            None => Ok(()),
        }
    }
}
