//! Builds each program once for a context, and lays its kernels out over tiles.

use super::hardware::Hardware;
use crate::context::Queue;
use crate::error::Result;
use crate::launch::Grid;
use crate::lock::{Mutex, rank};
use crate::program::{Kernel, KernelCore, ProgramBuilder, quiet_option};
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

/// For each kernel's name. A program that makes up expressions as it runs would grow for ever.
const MAX_KEPT: usize = 512;

/// Everything that decides the source of a program.
pub(super) trait Blueprint: Clone + Eq + Hash + Send + Sync + 'static {
    fn tile(&self) -> Tile;

    /// Adds the defines, and the sources that follow common.cl.
    fn complete<'ctx>(&self, program: ProgramBuilder<'ctx>) -> ProgramBuilder<'ctx>;
}

/// What one work-group handles: `GROUP` and `ITEMS` of common.cl.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Tile {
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
type BuiltKernels<B> = HashMap<String, HashMap<B, Arc<KernelCore>>>;

/// The kernel `name` of the blueprint's program, and the grid of `groups` of its work-groups. Names
/// start with `ops_`, so that a profile does not add them up with the user's own.
pub(super) fn prepare<'ctx, B: Blueprint>(
    queue: &Queue<'ctx>,
    blueprint: &B,
    name: &str,
    groups: usize,
) -> Result<(Kernel<'ctx>, Grid)> {
    let (ctx, group) = (queue.context(), blueprint.tile().group);
    let grid = Grid::new((groups as u64).saturating_mul(group as u64)).local(group);
    let built = ctx.extras.get::<Mutex<rank::BuiltKernels, BuiltKernels<B>>>();
    let find = |built: &BuiltKernels<B>| {
        Some((Kernel { ctx, core: Arc::clone(built.get(name)?.get(blueprint)?) }, grid))
    };
    if let Some(found) = find(&built.lock()) {
        return Ok(found);
    }
    // Without the lock, so that a build holds up no other thread. Two may build the same.
    let kernels = build(queue, blueprint)?;
    let mut built = built.lock();
    for kernel in kernels {
        let namesakes = built.entry(kernel.name().to_owned()).or_default();
        if namesakes.len() == MAX_KEPT {
            namesakes.clear();
        }
        namesakes.entry(blueprint.clone()).or_insert(kernel.core);
    }
    find(&built).ok_or_else(|| error!(UnknownKernel, "no kernel `{name}`"))
}

fn build<'ctx>(queue: &Queue<'ctx>, blueprint: &impl Blueprint) -> Result<Vec<Kernel<'ctx>>> {
    let Tile { group, items } = blueprint.tile();
    let mut program = queue.context().program().define("GROUP", group).define("ITEMS", items);
    if Hardware::of(queue)?.rounds_division {
        program = program.option("-cl-fp32-correctly-rounded-divide-sqrt");
    }
    // Some drivers print warnings, such as that a loop was not unrolled, to the user's terminal.
    let program = program.option(quiet_option(queue.context()));
    let program = program.source("common.cl", include_str!("kernels/common.cl"));
    blueprint.complete(program).build()?.kernels()
}
