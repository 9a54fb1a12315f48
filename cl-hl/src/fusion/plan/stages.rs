//! A plan, and the ways to make and to run one.

use super::aliasing::can_make_in;
use super::cache::remembered;
use super::planner::{Goal, Planner};
use super::store::Store;
use crate::context::Queue;
use crate::error::Result;
use crate::fusion::device::{Runner, Stage};
use crate::fusion::graph::{Coordinate, Memory, Node};
use crate::memory::Buffer;
use crate::types::{ClType, zeroed};

pub(crate) struct Plan<'a> {
    pub(super) stages: Vec<Stage<'a>>,
    pub(super) result: Option<Memory<'a>>,
}

impl<'a> Plan<'a> {
    /// Computes nodes of one shape and type into a new buffer, their elements taking turns.
    pub fn evaluate(queue: &Queue<'_>, parts: &[Node<'a>]) -> Result<Self> {
        Self::evaluate_and_start(queue, parts, None)
    }

    fn evaluate_and_start(
        queue: &Queue<'_>,
        parts: &[Node<'a>],
        mut runner: Option<&mut Runner<'_, '_>>,
    ) -> Result<Self> {
        let (stages, result) = remembered(queue, None::<()>, parts.iter(), || {
            let mut start = |stage: &Stage<'a>| runner.as_mut().map_or(Ok(()), |it| it.run(stage));
            let mut planner = Planner::new(queue, parts.iter())?;
            planner.start = Some(&mut start);
            let result = planner.copy(parts, true)?[0].memory();
            Ok((planner.stages, result))
        })?;
        Ok(Self { stages, result })
    }

    /// The values are as if they had all been computed before any is stored.
    pub fn store(queue: &Queue<'_>, store: &Store<'a>) -> Result<Self> {
        let request = Some((store.condition.is_some(), store.adds));
        let plan = || Ok((Self::stages_of(queue, store)?, None));
        let (stages, result) = remembered(queue, request, store.nodes(), plan)?;
        Ok(Self { stages, result })
    }

    fn stages_of(queue: &Queue<'_>, store: &Store<'a>) -> Result<Vec<Stage<'a>>> {
        let mut planner = Planner::new(queue, store.nodes())?;
        match &store.outputs[..] {
            [[place, value]]
                if store.condition.is_none() && !store.adds && can_make_in(value, place) =>
            {
                planner.materialise(value, Some(place))?;
            }
            _ => _ = planner.store(store, Goal::Plain)?,
        }
        Ok(planner.stages)
    }

    /// Stores the elements of the parts for which a condition holds, each at its place in a new buffer.
    /// Those places are all the numbers below `len`.
    pub(super) fn scatter(
        queue: &Queue<'_>,
        parts: &[Node<'a>],
        [places, condition]: [&Node<'a>; 2],
        len: usize,
    ) -> Result<Self> {
        let mut planner = Planner::new(queue, parts.iter().chain([places, condition]))?;
        let rows = planner.places_for(parts, &[len]);
        let spread = |row: &Node<'a>| {
            row.view(&places.shape, [Coordinate::Computed(places.clone())].into_iter())
        };
        let store = Store::new(&Vec::from_iter(rows.iter().map(spread)), parts);
        planner.store(&Store { condition: Some(condition.clone()), ..store }, Goal::Plain)?;
        Ok(Self { stages: planner.stages, result: rows[0].memory() })
    }

    /// Of a store.
    pub fn run(&self, queue: &Queue<'_>) -> Result<()> {
        Runner::new(queue).finish(&self.stages, None).map(drop)
    }

    /// Of an evaluation, whose elements are `T`s.
    pub fn collect<'ctx, T: ClType>(&self, queue: &Queue<'ctx>) -> Result<Buffer<'ctx, T>> {
        typed(queue, Runner::new(queue).finish(&self.stages, self.result)?)
    }

    /// Plans and collects an evaluation. A long first stage starts at once, and hides the rest of the planning.
    pub fn compute<'ctx, T: ClType>(
        queue: &Queue<'ctx>,
        parts: &[Node<'a>],
    ) -> Result<Buffer<'ctx, T>> {
        let mut runner = Runner::new(queue);
        let Self { stages, result } = Self::evaluate_and_start(queue, parts, Some(&mut runner))?;
        typed(queue, runner.finish(&stages, result)?)
    }

    /// Of an evaluation with one element. It waits for that.
    pub fn item<T: ClType>(&self, queue: &Queue<'_>) -> Result<T> {
        let (buffer, mut value) = (self.collect::<T>(queue)?, [zeroed()]);
        // NVIDIA takes up to 70 µs longer to read even four bytes into plain memory, which is half the
        // time of a large sum. Beside the build that a first reduction needs, pinning costs little.
        queue.ctx.stager.waive_bounce_price();
        queue.read(&buffer, &mut value).map(|()| value[0])
    }
}

/// A result without elements has no buffer yet.
fn typed<'ctx, T: ClType>(
    queue: &Queue<'ctx>,
    bytes: Option<Buffer<'ctx, u8>>,
) -> Result<Buffer<'ctx, T>> {
    bytes.map_or_else(|| queue.zeros(0), |bytes| Ok(Buffer::new(bytes.lease)))
}
