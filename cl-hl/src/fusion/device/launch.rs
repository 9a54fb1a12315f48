//! Runs the stages of a plan, and gives them their temporary memory.

use super::blueprint::{may_be_too_large, stepping_down};
use super::formula::SHARE_AT;
use super::hardware::Hardware;
use super::kernel::{Kernel, Launched};
use super::source::Fused;
use crate::context::Queue;
use crate::engine::Span;
use crate::error::Result;
use crate::fusion::graph::{Algorithm, Memory, Node, Rule, Strided};
use crate::launch::Packed;
use crate::memory::FirstUse::ThisQueue;
use crate::memory::{AsView, Buffer};
use crate::program;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;
use std::hash::BuildHasher;
use std::mem::MaybeUninit;
use std::sync::Arc;

pub(crate) enum Stage<'a> {
    Kernel(Kernel<'a>),
    /// With nodes that read memory.
    Algorithm(Algorithm, Vec<Node<'a>>),
}

impl<'a> Stage<'a> {
    /// Each with whether it is written.
    pub fn memories(&self) -> SmallVec<[(Memory<'a>, bool); 8]> {
        match self {
            Self::Kernel(kernel) => kernel.buffers().collect(),
            Self::Algorithm(algorithm, arrays) => {
                let writes = |at: usize| algorithm.is_in_place || at + 1 == arrays.len();
                let memory = |(at, node): (usize, &Node<'a>)| Some((node.memory()?, writes(at)));
                arrays.iter().enumerate().filter_map(memory).collect()
            }
        }
    }
}

/// By their numbers.
struct Temporaries<'ctx>(SmallVec<[(usize, Buffer<'ctx, u8>); 4]>);

impl Temporaries<'_> {
    fn span<'a>(&'a self, memory: Memory<'a>) -> Result<Span<'a>> {
        let (number, bytes) = match memory {
            Memory::Given(span) => return Ok(span),
            Memory::Temporary { number, bytes } => (number, bytes),
        };
        let found = self.0.iter().find(|it| it.0 == number && it.1.len() == bytes);
        found.map(|it| it.1.as_view().span).ok_or_else(|| error!(Range, "a stage has no input"))
    }
}

/// Runs the stages of one plan, in order.
pub(crate) struct Runner<'q, 'ctx> {
    queue: &'q Queue<'ctx>,
    temporaries: Temporaries<'ctx>,
    done: usize,
}

impl<'q, 'ctx> Runner<'q, 'ctx> {
    pub fn new(queue: &'q Queue<'ctx>) -> Self {
        Self { queue, temporaries: Temporaries(SmallVec::new()), done: 0 }
    }

    /// Runs those that are left, and gives the buffer of the `result`, if that is a temporary which one has
    /// written. Each other temporary goes back to the pool after its last use.
    pub fn finish(
        mut self,
        stages: &[Stage<'_>],
        result: Option<Memory<'_>>,
    ) -> Result<Option<Buffer<'ctx, u8>>> {
        let number_of = |memory| {
            if let Memory::Temporary { number, .. } = memory { Some(number) } else { None }
        };
        let (mut last_uses, result) = (SmallVec::<[usize; 8]>::new(), result.and_then(number_of));
        for (at, stage) in stages.iter().enumerate() {
            for number in stage.memories().into_iter().filter_map(|it| number_of(it.0)) {
                last_uses.resize(last_uses.len().max(number + 1), 0);
                last_uses[number] = at;
            }
        }
        while let Some(stage) = stages.get(self.done) {
            self.run(stage)?;
            self.temporaries.0.retain(|it| last_uses[it.0] >= self.done || Some(it.0) == result);
        }
        Ok(self.temporaries.0.into_iter().find(|it| Some(it.0) == result).map(|it| it.1))
    }

    /// It is the next of the plan.
    pub fn run(&mut self, stage: &Stage<'_>) -> Result<()> {
        let Self { queue, temporaries, done } = self;
        *done += 1;
        for (memory, writes) in stage.memories() {
            if let Memory::Temporary { number, bytes } = memory
                && writes
                && temporaries.0.iter().all(|it| it.0 != number)
            {
                // SAFETY: a plan reads a temporary, or gives it away, only once its stages have stored
                // every element. They get it first as one that they write.
                let buffer = unsafe { queue.buffer().unwritten(bytes, ThisQueue) };
                temporaries.0.push((
                    number,
                    during!(buffer, "storing a result of step {done} of its `plan()`, as bytes")?,
                ));
            }
        }
        let (algorithm, nodes) = match stage {
            Stage::Kernel(kernel) => return launch(queue, kernel, temporaries),
            Stage::Algorithm(algorithm, nodes) => (algorithm, nodes),
        };
        let mut arrays = Vec::new();
        for node in nodes {
            if let Rule::Read(memory, address) = &node.rule {
                let span = temporaries.span(*memory)?;
                arrays.push(Strided { span, ty: node.ty, shape: &node.shape, address });
            }
        }
        (algorithm.run)(queue, &arrays)
    }
}

fn launch(queue: &Queue<'_>, kernel: &Kernel<'_>, temporaries: &Temporaries<'_>) -> Result<()> {
    let (form, formula, launched) = (kernel.form(), kernel.formula(), &kernel.body().launched);
    let run = |built: &program::Kernel<'_>, grid, share: usize| {
        let mut packed = Packed { reports: !formula.routines.is_empty(), ..Packed::default() };
        for (memory, writes) in kernel.buffers() {
            packed.buffers.push((temporaries.span(memory)?, writes));
        }
        packed.words.extend(kernel.words().iter().copied().map(MaybeUninit::new));
        let share = (share as u32).to_ne_bytes().map(MaybeUninit::new);
        packed.words[SHARE_AT..][..4].copy_from_slice(&share);
        // SAFETY: a `Kernel` proves that each address stays inside its memory for every row and element of
        // its extent, which are all that a template passes in the geometry of this program, grid and share.
        // The source has the parameters of these buffers and words. A plan gives each element of an output
        // to one work item, unless it adds atomically, and lets only that item read it.
        unsafe { queue.launch_packed(built, grid, &mut packed) }
    };
    let place = (std::ptr::from_ref(&*queue.ctx.driver).addr(), queue.device_index);
    let (last, mut refusal) = (launched.lock().clone().filter(|it| it.place == place), None);
    if let Some(Launched { core, grid, share, .. }) = last {
        let built = program::Kernel { ctx: queue.context(), core };
        match run(&built, grid, share) {
            Err(error) if may_be_too_large(queue, &error) => refusal = Some((built.core, error)),
            outcome => return outcome,
        }
    }
    let (hardware, hash) = (Hardware::of(queue)?, FxBuildHasher.hash_one(formula));
    let geometry =
        |hardware: &Hardware, limit| form.geometry(formula, kernel.extent(), hardware, limit);
    let design = |hardware: &Hardware, limit| Fused {
        hash,
        form,
        design: geometry(hardware, limit).design,
        formula: Arc::clone(formula),
    };
    stepping_down(queue, design, |attempt, blueprint| {
        let geometry = geometry(hardware, attempt.limit);
        if let Some(limit) = hardware.loop_limit.filter(|&limit| geometry.rounds > limit / 2) {
            return Err(error!(
                Unsupported,
                "the rows are too long for {}, which ends the loops of a work item after {limit} rounds; work in parts",
                queue.device()
            ));
        }
        let name = blueprint.design.template.kernel(form);
        let (built, grid) = attempt.prepare(blueprint, name, geometry.groups)?;
        attempt.launched(match refusal.take_if(|it| Arc::ptr_eq(&it.0, &built.core)) {
            Some((_, error)) => Err(error),
            None => run(&built, grid, geometry.share),
        })?;
        let new = Launched { place, core: built.core, grid, share: geometry.share };
        // A kernel is released after the lock.
        let _old = launched.lock().replace(new);
        Ok(())
    })
}
