//! Decides what is stored on the way, and in which order.

use super::lowering::{Appetite, Lowering, Stop};
use super::sharing::Sharing;
use super::space::Arranger;
use super::store::Store;
use crate::codegen::Operation;
use crate::context::Queue;
use crate::error::Result;
use crate::fusion::checks::check_readable;
use crate::fusion::device::{Access, Draft, Extent, Form, Hardware, Kernel, SLICE, Stage, Work};
use crate::fusion::device::{most_bins, run, scan_tile};
use crate::fusion::graph::{
    Algorithm, Axes, Coordinate, Linear, Memory, Node, Rule, Sweep, elements_in,
};
use crate::fusion::number::Type;
use crate::memory::Buffer;
use crate::types::{ClType, zeroed};
use smallvec::SmallVec;

/// Up to this many elements, a kernel that is saved counts for more than a row that is read again.
const SMALL: usize = 1 << 16;

pub(crate) struct Plan<'a> {
    pub(super) stages: Vec<Stage<'a>>,
    pub(super) result: Option<Memory<'a>>,
}

impl<'a> Plan<'a> {
    /// Computes nodes of one shape and type into a new buffer, their elements taking turns.
    pub fn evaluate(queue: &Queue<'_>, parts: &[Node<'a>]) -> Result<Self> {
        let mut planner = Planner::new(queue, parts.iter())?;
        let places = planner.copy(parts, true)?;
        Ok(Self { stages: planner.stages, result: places[0].memory() })
    }

    /// The values are as if they had all been computed before any is stored.
    pub fn store(queue: &Queue<'_>, store: &Store<'a>) -> Result<Self> {
        let mut planner = Planner::new(queue, store.nodes())?;
        match &store.outputs[..] {
            [[place, value]]
                if store.condition.is_none() && !store.adds && can_make_in(value, place) =>
            {
                planner.materialise(value, Some(place))?;
            }
            _ => _ = planner.store(store, Goal::Plain)?,
        }
        Ok(Self { stages: planner.stages, result: None })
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
        run(queue, &self.stages, None).map(drop)
    }

    /// Of an evaluation, whose elements are `T`s.
    pub fn collect<'ctx, T: ClType>(&self, queue: &Queue<'ctx>) -> Result<Buffer<'ctx, T>> {
        let bytes = run(queue, &self.stages, self.result)?;
        bytes.map_or_else(|| queue.zeros(0), |bytes| Ok(Buffer::new(bytes.lease)))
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

/// Whether an algorithm can store its result straight in a place.
fn can_make_in(value: &Node<'_>, place: &Node<'_>) -> bool {
    let (Rule::Algorithm(algorithm), Rule::Read(to, address)) = (&value.rule, &place.rule) else {
        return false;
    };
    let is_apart = |it: &Node<'_>| it.memory().is_none_or(|from| !overlap(from, *to));
    !algorithm.is_in_place
        && value.shape == place.shape
        && address.is_dense(&place.shape)
        && value.operands.iter().all(is_apart)
}

fn overlap(a: Memory<'_>, b: Memory<'_>) -> bool {
    let ((a_start, a_size), (b_start, b_size)) = (a.start_and_size(), b.start_and_size());
    a.shares_buffer_with(b) && a_start < b_start + b_size && b_start < a_start + a_size
}

/// What a store is for.
#[derive(Clone, Copy, PartialEq)]
enum Goal {
    Plain,
    /// A new buffer, for which a temporary with the same contents will do.
    AnyBuffer,
    /// Its value is a fold, and the outputs of one slice are `stride` from those of the next.
    Slices {
        sweep: Sweep,
        span: usize,
        stride: i64,
    },
    Bins {
        span: usize,
    },
}

/// What has come of a try at a kernel.
enum Outcome<'a> {
    Planned,
    IsStored(Memory<'a>),
    Needs(Node<'a>),
    /// Its rows do not stay on the chip.
    RepeatsBadly,
    /// This sweep must go by way of its slices.
    Cut {
        sweep: Node<'a>,
        span: usize,
        is_across: bool,
    },
    /// A work item would read what another writes.
    Overlaps,
}

struct Planner<'p, 'a> {
    queue: &'p Queue<'p>,
    hardware: &'p Hardware,
    sharing: Sharing<'a>,
    stages: Vec<Stage<'a>>,
    temporaries: usize,
}

impl<'p, 'a> Planner<'p, 'a> {
    fn new<'n>(
        queue: &'p Queue<'p>,
        roots: impl Iterator<Item = &'n Node<'a>> + Clone,
    ) -> Result<Self>
    where
        'a: 'n,
    {
        roots.clone().try_for_each(Node::check)?;
        let (hardware, sharing) = (Hardware::of(queue)?, Sharing::of(roots));
        Ok(Self { queue, hardware, sharing, stages: Vec::new(), temporaries: 0 })
    }

    fn memory(&mut self, ty: Type, len: usize) -> Memory<'a> {
        self.temporaries += 1;
        Memory::Temporary { number: self.temporaries - 1, bytes: len.saturating_mul(ty.size()) }
    }

    fn temporary(&mut self, like: &Node<'a>) -> Node<'a> {
        Node::dense(self.memory(like.ty, like.len()), like.ty, &like.shape)
    }

    /// A temporary in which the elements of the parts take turns.
    fn places_for(&mut self, parts: &[Node<'a>], shape: &[usize]) -> SmallVec<[Node<'a>; 2]> {
        let (ty, count) = (parts[0].ty, parts.len());
        let memory = self.memory(ty, elements_in(shape).saturating_mul(count));
        let address = |offset| Linear::row_major(shape).times(count as i64).shifted(offset as i64);
        (0..count).map(|offset| Node::read(memory, ty, shape, address(offset))).collect()
    }

    /// Stores parts in one temporary. It is a new one unless `may_share`.
    fn copy(&mut self, parts: &[Node<'a>], may_share: bool) -> Result<SmallVec<[Node<'a>; 2]>> {
        let (ty, shape) = (parts[0].ty, &parts[0].shape);
        let places = self.places_for(parts, shape);
        let goal = if may_share && parts.len() == 1 { Goal::AnyBuffer } else { Goal::Plain };
        Ok(match self.store(&Store::new(&places, parts), goal)? {
            Some(memory) => [Node::dense(memory, ty, shape)].into_iter().collect(),
            None => places,
        })
    }

    /// Gives the temporary that has the values already, if the goal allows that.
    fn store(&mut self, store: &Store<'a>, goal: Goal) -> Result<Option<Memory<'a>>> {
        let mut appetite = match goal {
            Goal::Slices { .. } => Appetite::OnePass,
            Goal::Bins { .. } => Appetite::NoSweep,
            _ => Appetite::Repeats,
        };
        loop {
            match self.attempt(store, goal, appetite)? {
                Outcome::Planned => return Ok(None),
                Outcome::IsStored(memory) => return Ok(Some(memory)),
                Outcome::Needs(node) => self.materialise(&node, None)?,
                Outcome::RepeatsBadly => appetite = Appetite::OnePass,
                Outcome::Cut { sweep, span, is_across } => {
                    let longer_way = sweep.by_way_of(&sweep.slices(span, is_across), span);
                    self.sharing.replace(&sweep, longer_way.members());
                }
                Outcome::Overlaps => return self.store_later(store),
            }
        }
    }

    fn store_later(&mut self, store: &Store<'a>) -> Result<Option<Memory<'a>>> {
        let mut later = store.clone();
        for node in later.outputs.iter_mut().map(|[_, value]| value).chain(&mut later.condition) {
            *node = self.copy(std::slice::from_ref(node), true)?.swap_remove(0);
        }
        self.store(&later, Goal::Plain)
    }

    /// Apart from `store`, whose frames pile up.
    #[inline(never)]
    fn attempt(
        &mut self,
        store: &Store<'a>,
        goal: Goal,
        appetite: Appetite,
    ) -> Result<Outcome<'a>> {
        let (hardware, is_empty) = (self.hardware, store.shape().contains(&0));
        let mut lowering = Lowering::new((self.queue, hardware), &self.sharing, store, appetite);
        match lowering.lower(if let Goal::Slices { stride, .. } = goal { stride } else { 1 }) {
            Err(Stop::Refused(error)) => return Err(error),
            _ if is_empty => return Ok(Outcome::Planned),
            Err(Stop::Need { node, .. }) => return Ok(Outcome::Needs(node)),
            Ok(()) => {}
        }
        let Lowering { draft, axes, inner, sweep, .. } = lowering;
        if let Some(memory) = copied_temporary(&draft, &axes).filter(|_| goal == Goal::AnyBuffer) {
            return Ok(Outcome::IsStored(memory));
        }
        if has_overlap(&draft) {
            return Ok(Outcome::Overlaps);
        }
        let arranger = Arranger { accesses: &draft.accesses, lengths: &axes, hardware };
        let spreads = axes.len() == store.shape().len();
        let ((space, form), span) = match (goal, sweep.as_ref().map(|it| (&it.rule, it))) {
            (Goal::Bins { span }, _) => ((arranger.one_row(), Form::Bins), Some(span)),
            (Goal::Slices { sweep, span, .. }, _) => {
                (arranger.rows(inner, sweep, false), Some(span))
            }
            (_, Some((&Rule::Sweep(_, sweep), node))) => {
                let (space, form) = arranger.rows(inner, sweep, spreads);
                let given = if let Sweep::Scan { tile, .. } = sweep { tile } else { None };
                let span = matches!(form, Form::Scan { .. })
                    .then(|| given.unwrap_or(scan_tile(hardware, node.ty.size())));
                let len = inner.of(&axes).iter().product::<usize>();
                if let (Some(span), None) = (span.filter(|&it| it < len), given) {
                    return Ok(Outcome::Cut { sweep: node.clone(), span, is_across: false });
                }
                ((space, form), span)
            }
            _ => (arranger.elements(), None),
        };
        let kernel = Kernel::new(draft, &space, (form, span), hardware)?;
        if let (Form::Fold { is_across, .. }, Some(sweep), None) = (form, sweep, span) {
            let (formula, extent @ Extent { rows, len, .. }) = (kernel.formula(), kernel.extent());
            if spreads || formula.passes.len() > 1 {
                if rows * len > SMALL && !form.keeps_rows(formula, extent, hardware) {
                    return Ok(Outcome::RepeatsBadly);
                }
            } else if let Some(span) =
                Some(form.best_span(formula, extent, hardware)).filter(|&it| it < len)
            {
                return Ok(Outcome::Cut { sweep, span, is_across });
            }
        }
        self.stages.push(Stage::Kernel(kernel));
        Ok(Outcome::Planned)
    }

    /// Plans a node into memory, which stands for it from then on. Only an algorithm takes a `place`.
    fn materialise(&mut self, node: &Node<'a>, place: Option<&Node<'a>>) -> Result<()> {
        if !matches!(node.rule, Rule::Sweep(..) | Rule::Map(_) | Rule::Call(_) | Rule::Second) {
            // Each operand has a kernel of its own.
            node.operands.iter().try_for_each(|it| self.store_shared_parts(it))?;
        }
        let members = match node.rule {
            Rule::Algorithm(algorithm) => self.algorithm(algorithm, node, place)?,
            Rule::Stored => self.copy(&node.operands, true)?.into_vec(),
            Rule::Join(axis) => vec![self.join(node, axis)?],
            Rule::Tally => vec![self.tally(node)?],
            Rule::Sweep(axes, sweep @ Sweep::Slices { span, is_across, .. }) => {
                self.slices(node, axes, (sweep, span), is_across)?
            }
            _ => {
                self.store_shared_parts(node)?;
                let values = node.members();
                let places = Vec::from_iter(values.iter().map(|it| self.temporary(it)));
                self.store(&Store::new(&places, &values), Goal::Plain)?;
                places
            }
        };
        self.sharing.replace(node, members);
        Ok(())
    }

    /// A fold that the kernel of `whole` would compute for itself alone is stored, if another needs it too.
    fn store_shared_parts(&mut self, whole: &Node<'a>) -> Result<()> {
        while let Some(part) = self.sharing.part_used_elsewhere(whole) {
            self.materialise(&part, None)?;
        }
        Ok(())
    }

    fn algorithm(
        &mut self,
        algorithm: Algorithm,
        node: &Node<'a>,
        place: Option<&Node<'a>>,
    ) -> Result<Vec<Node<'a>>> {
        let mut arrays = Vec::new();
        for operand in &node.operands {
            arrays.push(match operand.rule {
                _ if algorithm.is_in_place => {
                    self.copy(std::slice::from_ref(operand), false)?.swap_remove(0)
                }
                Rule::Read(Memory::Given(span), _) => {
                    check_readable(self.queue, span, "a buffer in the expression")
                        .map(|()| operand.clone())?
                }
                _ => self.copy(std::slice::from_ref(operand), true)?.swap_remove(0),
            });
        }
        let results = match place {
            _ if algorithm.is_in_place => arrays.clone(),
            Some(place) => vec![place.clone()],
            None => vec![self.temporary(node)],
        };
        arrays.extend(results.iter().filter(|_| !algorithm.is_in_place).cloned());
        self.stages.extend((node.len() > 0).then_some(Stage::Algorithm(algorithm, arrays)));
        Ok(results)
    }

    fn join(&mut self, node: &Node<'a>, axis: usize) -> Result<Node<'a>> {
        let (whole, mut start) = (self.temporary(node), 0);
        for operand in &node.operands {
            let place = whole.part(axis, start, operand.shape[axis], 1);
            self.store(&Store::new([&place], [operand]), Goal::Plain)?;
            start += operand.shape[axis];
        }
        Ok(whole)
    }

    fn slices(
        &mut self,
        node: &Node<'a>,
        axes: Axes,
        (sweep, span): (Sweep, usize),
        is_across: bool,
    ) -> Result<Vec<Node<'a>>> {
        let (rank, fold) = (node.rank(), Node::sweep(axes, Sweep::Fold, node.operands.clone()));
        // The next fold then reads in the direction in which this one writes.
        let address = match is_across {
            true => Linear::counting(&node.shape, [rank - 1].into_iter().chain(0..rank - 1)),
            false => Linear::row_major(&node.shape),
        };
        let values = fold.members();
        let all = |it: &Node<'a>| {
            Node::read(self.memory(it.ty, node.len()), it.ty, &node.shape, address.clone())
        };
        let members = Vec::from_iter(values.iter().map(all));
        let first = |it: &Node<'a>| it.part(rank - 1, 0, 1, 1).reshaped(&fold.shape);
        let goal = Goal::Slices { sweep, span, stride: address.factor(rank - 1) };
        self.store(&Store::new(&Vec::from_iter(members.iter().map(first)), &values), goal)?;
        Ok(members)
    }

    /// With few bins each group has its own, which are then added up. Many are added to atomically.
    fn tally(&mut self, node: &Node<'a>) -> Result<Node<'a>> {
        let ([bin, value, condition], bins) = ([0, 1, 2].map(|at| &node.operands[at]), node.len());
        let add_to = |all: &Node<'a>| {
            let place = all.view(&bin.shape, [Coordinate::Computed(bin.clone())].into_iter());
            Store {
                condition: Some(condition.clone()),
                adds: true,
                ..Store::new([&place], [value])
            }
        };
        if bins > most_bins(node.ty.size()) || bin.len() == 0 {
            let all = self.temporary(node);
            self.store(&Store::new([&all], [&all.alike(0.0)]), Goal::Plain)?;
            return self.store(&add_to(&all.flattened()), Goal::Plain).map(|_| all);
        }
        let span = Form::span_of_bins(self.hardware, bin.len(), bins);
        let groups = bin.len().div_ceil(span);
        let all = Node::dense(self.memory(node.ty, groups * bins), node.ty, &[groups, bins]);
        self.store(&add_to(&all.part(0, 0, 1, 1).flattened()), Goal::Bins { span })?;
        let sums = if groups == 1 { all } else { all.fold(Axes::one(0), Operation::Add) };
        Ok(sums.reshaped(&node.shape))
    }
}

/// The temporary whose elements the kernel would only copy, all and in order.
fn copied_temporary<'a>(draft: &Draft<'a>, shape: &[usize]) -> Option<Memory<'a>> {
    let ([from, to], [first, _]) = (&draft.accesses[..], &draft.formula.steps[..]) else {
        return None;
    };
    let memory @ Memory::Temporary { bytes, .. } = from.memory? else { return None };
    let is_whole =
        bytes == to.memory?.start_and_size().1 && from.sum.offset == 0 && from.sum.is_dense(shape);
    (is_whole && matches!(first.work, Work::Load(_))).then_some(memory)
}

/// An element may be read by the work item that then writes it, and by no other.
fn has_overlap(draft: &Draft<'_>) -> bool {
    let outputs = || draft.accesses.iter().filter(|it| it.writes);
    let is_own = |input: &Access<'_>| {
        let is_same =
            |it: &Access<'_>| (it.memory, it.ty, &it.sum) == (input.memory, input.ty, &input.sum);
        draft.formula.passes.is_empty()
            && input.sum.factors().all(|it| it.0 < SLICE)
            && outputs().any(is_same)
    };
    draft.accesses.iter().filter(|it| !it.writes).any(|input| {
        let meets = |output: &Access<'_>| {
            input.memory.zip(output.memory).is_some_and(|(a, b)| overlap(a, b))
        };
        outputs().any(meets) && !is_own(input)
    })
}
