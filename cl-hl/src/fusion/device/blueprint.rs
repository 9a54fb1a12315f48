//! Builds each program once for a context, with the largest groups that its devices take.

use super::hardware::Hardware;
use crate::context::Queue;
use crate::driver::may_blame_local_size;
use crate::error::{Error, ErrorKind, Result};
use crate::launch::Grid;
use crate::lock::{Mutex, rank};
use crate::program::{Kernel, KernelCore, ProgramBuilder, enforces_kernel_limits, quiet_option};
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::hash::Hash;
use std::sync::Arc;

/// For each kernel's name. A program that makes up expressions as it runs would grow for ever.
const MAX_KEPT: usize = 512;

/// Everything that decides the source of a program.
pub(crate) trait Blueprint: Clone + Eq + Hash + Send + Sync + 'static {
    fn tile(&self) -> Tile;

    /// Whether 32 bits are enough to count its elements.
    fn is_narrow(&self) -> bool {
        false
    }

    /// Adds the defines, and the sources that follow common.cl.
    fn complete<'ctx>(
        &self,
        hardware: &Hardware,
        program: ProgramBuilder<'ctx>,
    ) -> Result<ProgramBuilder<'ctx>>;
}

/// What one work-group handles: `GROUP` and `ITEMS` of common.cl.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Tile {
    pub group: usize,
    pub items: usize,
}

impl Tile {
    /// How many tiles cover `len` elements.
    pub fn count(self, len: usize) -> usize {
        len.div_ceil(self.group * self.items)
    }
}

/// By the kernel's name, and then by its program.
type BuiltKernels<B> = FxHashMap<String, FxHashMap<B, Arc<KernelCore>>>;

/// For a blueprint that a device has refused, the limit on a group with which it took another.
type Fallbacks<B> = FxHashMap<B, usize>;

/// Does `work` with the blueprint that `design` makes for a limit on the size of a group. While the
/// driver refuses a build or a launch, it starts again with a lower limit, down to one.
pub(crate) fn stepping_down<'ctx, B: Blueprint, T>(
    queue: &Queue<'ctx>,
    design: impl Fn(&Hardware, usize) -> B,
    mut work: impl FnMut(&Attempt<'_, 'ctx>, &B) -> Result<T>,
) -> Result<T> {
    let hardware = Hardware::of(queue)?;
    let fallbacks = queue.context().extras.get::<Mutex<rank::BuiltKernels, Fallbacks<B>>>();
    let best = design(hardware, hardware.largest_group);
    let (mut limit, mut first_refusal) = (fallbacks.lock().get(&best).copied(), None);
    loop {
        let lesser = limit.map(|limit| design(hardware, limit));
        let blueprint = lesser.as_ref().unwrap_or(&best);
        let attempt = Attempt {
            queue,
            limit: limit.unwrap_or(hardware.largest_group),
            next_limit: Cell::new(None),
        };
        let (outcome, half) =
            (work(&attempt, blueprint), blueprint.tile().group.min(attempt.limit) / 2);
        match (outcome, attempt.next_limit.get().map(|next| next.min(half))) {
            (Err(error), Some(0)) => return Err(first_refusal.unwrap_or(error)),
            (Err(error), Some(next)) => {
                log::debug!("trying groups of at most {next} work items after this: {error}");
                (limit, first_refusal) = (Some(next), first_refusal.or(Some(error)));
            }
            (outcome, _) => {
                // A driver that has refused every size was more likely short of something else.
                if let (Ok(_), Some(limit), Some(_)) = (&outcome, limit, first_refusal) {
                    keep(&mut fallbacks.lock(), best, limit);
                }
                return outcome;
            }
        }
    }
}

fn keep<B: Blueprint, V>(kept: &mut FxHashMap<B, V>, blueprint: B, value: V) {
    if kept.len() == MAX_KEPT {
        kept.clear();
    }
    kept.insert(blueprint, value);
}

/// One try at an operation, which notes whether smaller groups might fare better.
pub(crate) struct Attempt<'a, 'ctx> {
    pub queue: &'a Queue<'ctx>,
    /// What the blueprint was designed for.
    pub limit: usize,
    next_limit: Cell<Option<usize>>,
}

impl<'ctx> Attempt<'_, 'ctx> {
    /// The kernel `name` of the blueprint's program, and the grid of `groups` of its work-groups.
    /// Names start with `ops_`, so that a profile does not add them up with the user's own.
    pub fn prepare<B: Blueprint>(
        &self,
        blueprint: &B,
        name: &str,
        groups: usize,
    ) -> Result<(Kernel<'ctx>, Grid)> {
        let (ctx, group) = (self.queue.context(), blueprint.tile().group);
        let grid = Grid::new((groups as u64).saturating_mul(group as u64)).local(group);
        let built = ctx.extras.get::<Mutex<rank::BuiltKernels, BuiltKernels<B>>>();
        if let Some(core) = built.lock().get(name).and_then(|namesakes| namesakes.get(blueprint)) {
            return Ok((Kernel { ctx, core: Arc::clone(core) }, grid));
        }
        // Without the lock, so that a build holds up no other thread. Two may build the same.
        let kernels = build(self.queue, blueprint).inspect_err(|error| {
            let is_refusal =
                error.kind() == ErrorKind::Build || may_blame_local_size(error.status());
            self.next_limit.set(is_refusal.then_some(group));
        })?;
        kernels.iter().try_for_each(|kernel| self.check_fit(kernel, group))?;
        let mut built = built.lock();
        for kernel in &kernels {
            let namesakes = built.entry(kernel.name().to_owned()).or_default();
            keep(namesakes, blueprint.clone(), Arc::clone(&kernel.core));
        }
        let kernel = kernels.into_iter().find(|kernel| kernel.name() == name);
        Ok((kernel.ok_or_else(|| error!(UnknownKernel, "no kernel `{name}`"))?, grid))
    }

    /// Refuses a kernel that says itself that it cannot run.
    fn check_fit(&self, kernel: &Kernel<'_>, group: usize) -> Result<()> {
        let (ctx, name) = (self.queue.context(), kernel.name());
        for (device, limits) in ctx.devices().iter().zip(&ctx.limits) {
            let is_asked = group > 1 && enforces_kernel_limits(ctx);
            let most = if is_asked { kernel.max_work_group_size(device)?.max(1) } else { group };
            let bytes = kernel.local_mem_size(device)?;
            if most < group || bytes > limits.local_bytes {
                self.next_limit.set(Some(most));
                return Err(error!(
                    Unsupported,
                    "`{name}` needs groups of {group} and {bytes} bytes of local memory, but gets {most} and {} on {device}",
                    limits.local_bytes
                ));
            }
        }
        Ok(())
    }

    /// Passes on what a launch has returned.
    pub fn launched(&self, outcome: Result<()>) -> Result<()> {
        outcome.inspect_err(|error| {
            self.next_limit.set(may_be_too_large(self.queue, error).then_some(usize::MAX));
        })
    }
}

/// Whether a launch has not run, and smaller groups might fare better.
pub(super) fn may_be_too_large(queue: &Queue<'_>, error: &Error) -> bool {
    // An overrun check can fail in the same way after the kernel has run.
    let has_not_run = error.kind() == ErrorKind::Grid
        || error.kind() == ErrorKind::Driver && queue.ctx.overruns.is_none();
    has_not_run && may_blame_local_size(error.status())
}

fn build<'ctx>(queue: &Queue<'ctx>, blueprint: &impl Blueprint) -> Result<Vec<Kernel<'ctx>>> {
    let (Tile { group, items }, hardware) = (blueprint.tile(), Hardware::of(queue)?);
    let mut program = queue.context().program().define("GROUP", group).define("ITEMS", items);
    program = program.define("HAS_LONG", u8::from(hardware.has_longs()));
    program = program.define("IS_NARROW", u8::from(blueprint.is_narrow()));
    program = program.option(hardware.target.float_option());
    // Some drivers print warnings, such as that a loop was not unrolled, to the user's terminal.
    let program = program.option(quiet_option(queue.context()));
    let program = program.source("common.cl", include_str!("kernels/common.cl"));
    blueprint.complete(hardware, program)?.build()?.kernels()
}
