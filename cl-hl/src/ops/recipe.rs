//! Builds each program once for a context, and launches its kernels over tiles.

use super::hardware::Hardware;
use crate::error::Result;
use crate::program::KernelCore;
use crate::{Args, Grid, Kernel, ProgramBuilder, Queue};
use parking_lot::RwLock;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

/// For each kind of recipe. A program that makes up expressions as it runs would grow for ever.
const MAX_KEPT: usize = 512;

/// Everything that decides the source of a program.
pub(super) trait Recipe: Clone + Eq + Hash + Send + Sync + 'static {
    /// They start with `ops_`, so that a profile does not add them up with the user's own.
    const KERNELS: &'static [&'static str];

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

struct Kept<R>(RwLock<HashMap<R, Vec<Arc<KernelCore>>>>);

impl<R> Default for Kept<R> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

/// Runs `groups` work-groups of the kernel `name`, which is one of `R::KERNELS`.
///
/// # Safety
/// As for [`Queue::launch`].
pub(super) unsafe fn run<R: Recipe>(
    queue: &Queue<'_>,
    recipe: &R,
    name: &str,
    groups: usize,
    args: impl Args,
) -> Result<()> {
    let group = recipe.tile().group;
    let grid = Grid::new((groups as u64).saturating_mul(group as u64)).local(group);
    let kernel = kernel(queue, recipe, name)?;
    // SAFETY: by the caller's promise.
    unsafe { queue.launch(&kernel, grid, args) }
}

fn kernel<'ctx, R: Recipe>(queue: &Queue<'ctx>, recipe: &R, name: &str) -> Result<Kernel<'ctx>> {
    let ctx = queue.context();
    let kept = &ctx.extra::<Kept<R>>().0;
    let pick = |kernels: &[Arc<KernelCore>]| {
        let core = kernels.iter().find(|kernel| &*kernel.name == name).cloned();
        core.map(|core| Kernel { ctx, core })
            .ok_or_else(|| error!(UnknownKernel, "no kernel `{name}`"))
    };
    if let Some(kernels) = kept.read().get(recipe) {
        return pick(kernels);
    }
    // Without the lock, so that a build holds up no other thread. Two may build the same.
    let kernels = build(queue, recipe)?;
    let mut kept = kept.write();
    if kept.len() == MAX_KEPT {
        kept.clear();
    }
    pick(kept.entry(recipe.clone()).or_insert(kernels))
}

fn build<R: Recipe>(queue: &Queue<'_>, recipe: &R) -> Result<Vec<Arc<KernelCore>>> {
    let Tile { group, items } = recipe.tile();
    let mut program = queue.context().program().define("GROUP", group).define("ITEMS", items);
    if Hardware::of(queue)?.rounds_division {
        program = program.option("-cl-fp32-correctly-rounded-divide-sqrt");
    }
    // Some drivers print warnings, such as that a loop was not unrolled, to the user's terminal.
    let program = program.option(queue.context().shared.quirks.no_warnings);
    let program = program.source("common.cl", include_str!("kernels/common.cl"));
    let program = recipe.complete(program).build()?;
    R::KERNELS.iter().map(|name| Ok(program.kernel(name)?.core)).collect()
}
