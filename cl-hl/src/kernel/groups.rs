//! The groups of a launch. A driver never chooses them, since it knows neither what the kernel's
//! variables need nor that the grid may be padded.

use super::lower::Translation;
use crate::device::Device;
use crate::driver::{is_simulator, loop_limit};
use crate::error::Result;
use crate::launch::Sizes;
use crate::program::{Kernel, enforces_kernel_limits};
use cl_core::DeviceType;

const USUAL_GROUP: usize = 256;
/// What a GPU runs in step, and reads with one access if it lies in a row.
const TEAM: usize = 32;
/// llvmpipe also runs loops in the lanes that a group leaves idle, where they may use up its limit on rounds.
const VECTOR_LANES: usize = 16;

/// For one kernel on one device.
pub(super) struct Chooser {
    /// A power of two.
    largest: usize,
    /// The least width of a padded group.
    narrowest: usize,
    extents: [usize; 3],
    compute_units: usize,
    is_cpu: bool,
}

impl Chooser {
    pub fn new(kernel: &Kernel<'_>, device: &Device, allowed: usize) -> Result<Self> {
        let (ctx, kind) = (kernel.context(), device.device_type()?);
        let limits = &ctx.limits[ctx.driver.index_of(device)?];
        let own = if enforces_kernel_limits(ctx) {
            kernel.max_work_group_size(device)?
        } else {
            USUAL_GROUP
        };
        Ok(Self {
            largest: 1 << USUAL_GROUP.min(allowed).min(own).min(limits.group_size).max(1).ilog2(),
            narrowest: if loop_limit(&device.name()?).is_some() { VECTOR_LANES } else { 1 },
            extents: limits.group_extent.map(|it| 1 << it.max(1).ilog2()),
            compute_units: (device.max_compute_units()? as usize).max(1),
            is_cpu: kind.contains(DeviceType::CPU) && !is_simulator(kind),
        })
    }

    /// Fills in the local size and pads the grid. It returns the size that the kernel sees.
    #[inline]
    pub fn complete(&self, sizes: &mut Sizes, kernel: &Translation) -> Result<[usize; 3]> {
        let given = sizes.local.or(kernel.local_size);
        let local = given.unwrap_or_else(|| self.choose(sizes.global, kernel.masks));
        refuse_if!(
            local[sizes.dimensions.min(3)..].iter().any(|&it| it != 1),
            Grid,
            "its `local_size` is {local:?}, but the grid is only {}-D",
            sizes.dimensions
        );
        let (items, most) = (
            local.iter().fold(1usize, |items, &it| items.saturating_mul(it)),
            kernel.largest_group,
        );
        refuse_if!(
            items > most && kernel.local_size.is_none(),
            Grid,
            "the local size makes groups of {items} work items, but with its variables and `group_` calls it may have {most}"
        );
        let before = sizes.global;
        for (size, group) in
            sizes.global.iter_mut().zip(local).filter(|_| given.is_none() || sizes.round_up)
        {
            // A size that cannot be rounded is refused as uneven.
            *size = match group.is_power_of_two() {
                true => size.checked_add(group - 1).map(|it| it & !(group - 1)),
                false => size.checked_next_multiple_of(group),
            }
            .unwrap_or(*size);
        }
        let largest = if usize::BITS == 64 { isize::MAX as usize } else { usize::MAX };
        refuse_if!(
            (0..3).any(|axis| sizes.global[axis]
                .checked_add(sizes.offset[axis])
                .is_none_or(|end| end > largest)),
            Grid,
            "the grid's ids are past the limit of {largest}"
        );
        sizes.local = sizes.local.or(given.is_none().then_some(local));
        Ok(if given.is_some() { sizes.global } else { before })
    }

    #[inline]
    fn choose(&self, global: [usize; 3], masks: [bool; 3]) -> [usize; 3] {
        // Small grids get small groups, so that all compute units have work. A CPU driver compiles for
        // each size anew, so it gets only a few.
        let share = global.iter().fold(1usize, |items, &it| items.saturating_mul(it)) / 2;
        let fills = |group: usize| share >= group * self.compute_units;
        let sizes: &[usize] =
            if self.is_cpu { &[USUAL_GROUP, 16, 1] } else { &[USUAL_GROUP, 128, 64, TEAM] };
        let budget = sizes.iter().copied().find(|&it| fills(it)).unwrap_or(sizes[sizes.len() - 1]);
        let budget =
            if masks[0] { budget.max(self.narrowest).min(self.largest) } else { self.largest };
        let side = |axis: usize, room: usize| {
            let (room, size) = (room.min(self.extents[axis]), global[axis].max(1));
            match (masks[axis], masks[0]) {
                (true, _) if axis == 0 => size.max(self.narrowest).min(room).next_power_of_two(),
                (true, _) => size.min(room).next_power_of_two(),
                (_, true) => 1,
                _ => (1..=room.min(size)).rfind(|it| size.is_multiple_of(*it)).unwrap_or(1),
            }
        };
        if global[1] | global[2] == 1 {
            return [side(0, budget), 1, 1];
        }
        let row = side(0, if self.is_cpu { budget } else { budget.min(TEAM) });
        let y = side(1, budget / row);
        let z = side(2, budget / row / y);
        [side(0, budget / y / z), y, z]
    }
}
