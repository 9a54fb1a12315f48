//! Decides what is stored on the way, and in which order.

use super::aliasing::{copied_temporary, has_overlap};
use super::lowering::{Appetite, Lowering, Stop};
use super::sharing::Sharing;
use super::space::Arranger;
use super::store::Store;
use crate::codegen::Operation;
use crate::context::Queue;
use crate::error::Result;
use crate::fusion::checks::check_readable;
use crate::fusion::device::{Extent, Form, Hardware, Kernel, Stage};
use crate::fusion::device::{most_bins, scan_tile};
use crate::fusion::graph::{
    Algorithm, Axes, Coordinate, Linear, Memory, Node, Rule, Sweep, elements_in,
};
use crate::fusion::number::Type;
use smallvec::SmallVec;

/// Up to this many elements, a kernel that is saved counts for more than a row that is read again.
const SMALL: usize = 1 << 16;

/// What a store is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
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
    /// A fold, and the steps that are to stand for it.
    Unrolls([Node<'a>; 2]),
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

type Start<'p, 'a> = dyn FnMut(&Stage<'a>) -> Result<()> + 'p;

pub(super) struct Planner<'p, 'a> {
    queue: &'p Queue<'p>,
    hardware: &'p Hardware,
    sharing: Sharing<'a>,
    pub stages: Vec<Stage<'a>>,
    /// It gets the first stage, if that is the slices of a long row.
    pub start: Option<&'p mut Start<'p, 'a>>,
    temporaries: usize,
}

impl<'p, 'a> Planner<'p, 'a> {
    pub fn new<'n>(
        queue: &'p Queue<'p>,
        roots: impl Iterator<Item = &'n Node<'a>> + Clone,
    ) -> Result<Self>
    where
        'a: 'n,
    {
        roots.clone().try_for_each(Node::check)?;
        let (hardware, sharing) = (Hardware::of(queue)?, Sharing::of(roots));
        Ok(Self { queue, hardware, sharing, stages: Vec::new(), start: None, temporaries: 0 })
    }

    fn memory(&mut self, ty: Type, len: usize) -> Memory<'a> {
        self.temporaries += 1;
        Memory::Temporary { number: self.temporaries - 1, bytes: len.saturating_mul(ty.size()) }
    }

    fn temporary(&mut self, like: &Node<'a>) -> Node<'a> {
        Node::dense(self.memory(like.ty, like.len()), like.ty, &like.shape)
    }

    /// A temporary in which the elements of the parts take turns.
    pub fn places_for(&mut self, parts: &[Node<'a>], shape: &[usize]) -> SmallVec<[Node<'a>; 2]> {
        let (ty, count) = (parts[0].ty, parts.len());
        let memory = self.memory(ty, elements_in(shape).saturating_mul(count));
        let address = |offset| Linear::row_major(shape).times(count as i64).shifted(offset as i64);
        (0..count).map(|offset| Node::read(memory, ty, shape, address(offset))).collect()
    }

    /// Stores parts in one temporary. It is a new one unless `may_share`.
    pub fn copy(&mut self, parts: &[Node<'a>], may_share: bool) -> Result<SmallVec<[Node<'a>; 2]>> {
        let (ty, shape) = (parts[0].ty, &parts[0].shape);
        let places = self.places_for(parts, shape);
        let goal = if may_share && parts.len() == 1 { Goal::AnyBuffer } else { Goal::Plain };
        Ok(match self.store(&Store::new(&places, parts), goal)? {
            Some(memory) => [Node::dense(memory, ty, shape)].into_iter().collect(),
            None => places,
        })
    }

    /// Gives the temporary that has the values already, if the goal allows that.
    pub fn store(&mut self, store: &Store<'a>, goal: Goal) -> Result<Option<Memory<'a>>> {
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
                Outcome::Unrolls([fold, steps]) => self.sharing.replace(&fold, vec![steps]),
                Outcome::RepeatsBadly => appetite = Appetite::OnePass,
                Outcome::Cut { sweep, span, is_across } => {
                    let slices = sweep.slices(span, is_across);
                    self.materialise(&slices, None)?;
                    self.sharing.replace(&sweep, sweep.by_way_of(&slices, span).members());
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
            Err(Stop::Unroll(nodes)) => return Ok(Outcome::Unrolls(nodes)),
            Ok(()) => {}
        }
        let Lowering { draft, axes, inner, sweep, .. } = lowering;
        if let Some(memory) = copied_temporary(&draft, &axes).filter(|_| goal == Goal::AnyBuffer) {
            return Ok(Outcome::IsStored(memory));
        }
        let sorts = sweep.as_ref().is_some_and(|it| matches!(it.rule, Rule::Sweep(_, Sweep::Sort)));
        if has_overlap(&draft, sorts) {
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
        if let (Form::Fold { is_across, .. }, Some(sweep), None) = (form, sweep, span) {
            let (formula, extent @ Extent { rows, len, .. }) =
                (&draft.formula, Extent::of(&space, None));
            if spreads || formula.passes.len() > 1 {
                if rows.saturating_mul(len) > SMALL && !form.keeps_rows(formula, extent, hardware) {
                    return Ok(Outcome::RepeatsBadly);
                }
            } else if let Some(span) =
                Some(form.best_span(formula, extent, hardware)).filter(|&it| it < len)
            {
                return Ok(Outcome::Cut { sweep, span, is_across });
            }
        }
        let kernel = Kernel::new(draft, &space, (form, span), hardware)?;
        self.stages.push(Stage::Kernel(kernel));
        if let ([first], Some(start), Goal::Slices { .. }) =
            (&self.stages[..], &mut self.start, goal)
        {
            start(first)?;
        }
        Ok(Outcome::Planned)
    }

    /// Plans a node into memory, which stands for it from then on. Only an algorithm takes a `place`.
    pub fn materialise(&mut self, node: &Node<'a>, place: Option<&Node<'a>>) -> Result<()> {
        // What stands for a node need not be memory yet. Storing that, and not the node again, ends the planning.
        let is_step = self.sharing.replacement(node).is_some()
            || matches!(node.rule, Rule::Map(_) | Rule::Call(_) | Rule::Second | Rule::View(_));
        if !is_step && !matches!(node.rule, Rule::Sweep(..)) {
            // Each operand has a kernel of its own.
            node.operands.iter().try_for_each(|it| self.store_shared_parts(it, true))?;
        }
        let members = match node.rule {
            _ if is_step => self.computed(node)?,
            Rule::Algorithm(algorithm) => self.algorithm(algorithm, node, place)?,
            Rule::Stored => self.copy(&node.operands, true)?.into_vec(),
            Rule::Join(axis) => vec![self.join(node, axis)?],
            Rule::Tally => vec![self.tally(node)?],
            Rule::Sweep(axes, sweep @ Sweep::Slices { span, is_across, .. }) => {
                self.slices(node, axes, (sweep, span), is_across)?
            }
            _ => self.computed(node)?,
        };
        self.sharing.replace(node, members);
        Ok(())
    }

    fn computed(&mut self, node: &Node<'a>) -> Result<Vec<Node<'a>>> {
        self.store_shared_parts(node, false)?;
        let values = node.members();
        let places = Vec::from_iter(values.iter().map(|it| self.temporary(it)));
        self.store(&Store::new(&places, &values), Goal::Plain).map(|_| places)
    }

    /// A fold that the kernel of `whole` would compute for itself alone is stored, if another needs it too.
    fn store_shared_parts(&mut self, whole: &Node<'a>, is_operand: bool) -> Result<()> {
        for part in self.sharing.parts_used_elsewhere(whole, is_operand) {
            if part.ty != Type::INDEX && self.sharing.is_costly(&part) {
                self.materialise(&part, None)?;
            }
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
