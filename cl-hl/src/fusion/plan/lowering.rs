//! Turns as much of a graph as fits into the steps of one kernel.
//!
//! A node is lowered under a **mapping**, which gives its coordinates as sums over the kernel's axes.
//! A view only changes the mapping, so it costs nothing. A sweep becomes a pass, if its axes can be the
//! kernel's inner ones.

use super::routines::register;
use super::sharing::Sharing;
use super::store::Store;
use crate::codegen::Operation;
use crate::context::Queue;
use crate::error::Error;
use crate::fusion::checks::{check_readable, check_writable};
use crate::fusion::device::{Access, Draft, FIRST_STEP, Hardware, LONGEST_ROW_ON_CHIP, NUMBERS_AT};
use crate::fusion::device::{Output, Pass, SLICE, Step, Steps, Work};
use crate::fusion::graph::{Axes, Linear, Memory, Node, Routine, Rule, Shape, Sweep};
use crate::fusion::graph::{elements_in, too_large};
use crate::fusion::number::{Class, Constant, Type};
use smallvec::SmallVec;

const MOST_STEPS: usize = 1024;
/// For the steps that an operation adds to the user's.
const SPARE_STEPS: usize = 128;
const MOST_INPUTS: usize = 48;
const MOST_PASSES: usize = 6;
/// Of all routines that one kernel calls.
const MOST_PRIVATE_BYTES: usize = 4096;

/// Why a kernel cannot be made yet.
pub(super) enum Stop<'a> {
    /// This must be stored first. While it `rises`, the steps after it are stored with it.
    Need {
        node: Node<'a>,
        rises: bool,
    },
    /// A short fold inside a pass, and the steps that are to stand for it.
    Unroll([Node<'a>; 2]),
    Refused(Error),
}

impl From<Error> for Stop<'_> {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

type Lowered<'a, T> = Result<T, Stop<'a>>;

/// The number of a mapping.
type Mapping = usize;
const ROOT: Mapping = 0;
/// Of a node without axes.
const NOWHERE: Mapping = usize::MAX;

/// What a kernel may take in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Appetite {
    NoSweep,
    OnePass,
    /// Several passes over a row, or one whose result is used along the row.
    Repeats,
}

pub(super) struct Lowering<'p, 'a> {
    queue: &'p Queue<'p>,
    hardware: &'p Hardware,
    sharing: &'p Sharing<'a>,
    store: &'p Store<'a>,
    appetite: Appetite,
    pub draft: Draft<'a>,
    /// Those of the outputs, and then any that only a fold has.
    pub axes: Shape,
    pub inner: Axes,
    /// The first that has become a pass.
    pub sweep: Option<Node<'a>>,
    mappings: Vec<SmallVec<[Linear; 2]>>,
    seen: Vec<(usize, Mapping, [u16; 2])>,
    passes: usize,
    inputs: usize,
    private_bytes: usize,
}

impl<'p, 'a> Lowering<'p, 'a> {
    pub fn new(
        (queue, hardware): (&'p Queue<'p>, &'p Hardware),
        sharing: &'p Sharing<'a>,
        store: &'p Store<'a>,
        appetite: Appetite,
    ) -> Self {
        let axes = Shape::from_slice(store.shape());
        let mut draft = Draft::default();
        draft.words.resize(NUMBERS_AT, 0);
        draft.formula.steps.reserve(16);
        Self {
            queue,
            hardware,
            sharing,
            store,
            appetite,
            draft,
            mappings: vec![coordinates(&axes).collect()],
            axes,
            inner: Axes::default(),
            sweep: None,
            seen: Vec::with_capacity(16),
            passes: 0,
            inputs: 0,
            private_bytes: 0,
        }
    }

    /// Lowers the store. With a `stride`, each slice of a row has its own outputs, that far apart.
    pub fn lower(&mut self, stride: i64) -> Lowered<'a, ()> {
        let (store, shape) = (self.store, self.store.shape());
        for [place, value] in &store.outputs {
            let value = self.broadcast(value, shape, ROOT)?;
            let place = self.place(place, ROOT)?;
            self.draft.formula.outputs.push(Output { value, place });
        }
        if let Some(condition) = &store.condition {
            self.draft.formula.condition = Some(self.broadcast(condition, shape, ROOT)?);
        }
        self.draft.formula.adds = store.adds;
        // Every fold has the variable, so that one program serves those that are sliced and the others.
        if self.axes.len() > shape.len() {
            let outputs = self.draft.accesses.iter_mut().filter(|it| it.writes);
            outputs.for_each(|it| it.sum.add(SLICE, stride));
        }
        Ok(())
    }

    fn place(&mut self, node: &Node<'a>, mapping: Mapping) -> Lowered<'a, u16> {
        match &node.rule {
            Rule::View(sums) => {
                let inner = self.look_through(node, sums, mapping)?;
                self.place(&node.operands[0], inner)
            }
            Rule::Read(memory, sum) => {
                if let Memory::Given(span) = *memory {
                    check_writable(self.queue, span, "the destination")?;
                }
                self.hardware.check(node.ty)?;
                let address = self.access(Some(*memory), node.ty, sum, mapping, true);
                self.push(Type::INDEX, Work::Position(address))
            }
            _ => Err(error!(Argument, "the destination is not in memory").into()),
        }
    }

    /// An operand of something with this shape.
    fn broadcast(
        &mut self,
        node: &Node<'a>,
        shape: &[usize],
        mapping: Mapping,
    ) -> Lowered<'a, u16> {
        let mapping = match node.rank() {
            0 => NOWHERE,
            _ if *node.shape == *shape => mapping,
            _ => self.stretch(&node.shape, shape, mapping),
        };
        self.visit(node, mapping).map(|members| members[0])
    }

    fn stretch(&mut self, from: &[usize], to: &[usize], mapping: Mapping) -> Mapping {
        let added = to.len().saturating_sub(from.len());
        let sums = from.iter().zip(&to[added..]).zip(self.sums(mapping).iter().skip(added));
        let sums =
            sums.map(|((from, to), sum)| if from == to { sum.clone() } else { Linear::default() });
        self.mapping(sums.collect())
    }

    fn sums(&self, mapping: Mapping) -> &[Linear] {
        self.mappings.get(mapping).map_or(&[], |it| it)
    }

    fn mapping(&mut self, sums: SmallVec<[Linear; 2]>) -> Mapping {
        match self.mappings.iter().position(|it| *it == sums) {
            _ if sums.is_empty() => NOWHERE,
            Some(known) => known,
            None => {
                self.mappings.push(sums);
                self.mappings.len() - 1
            }
        }
    }

    /// Gives a step for each member. A node that is seen again under one mapping keeps its steps.
    fn visit(&mut self, node: &Node<'a>, mapping: Mapping) -> Lowered<'a, [u16; 2]> {
        let key = self.sharing.key(node);
        if let Some(seen) = self.seen.iter().find(|it| (it.0, it.1) == (key, mapping)) {
            return Ok(seen.2);
        }
        let mut members = self.members(node, mapping);
        if let Err(Stop::Need { node: needed, rises: rises @ true }) = &mut members {
            let is_root = self.store.nodes().any(|it| it.id() == node.id());
            *rises =
                node.len() == needed.len() && !is_root && !matches!(node.rule, Rule::Sweep(..))
                    || node.id() == needed.id();
            // An index has no width of its own to be stored in.
            if *rises && !matches!(node.rule, Rule::View(_)) && node.ty != Type::INDEX {
                *needed = node.clone();
            }
        }
        members.inspect(|&members| self.seen.push((key, mapping, members)))
    }

    fn members(&mut self, node: &Node<'a>, mapping: Mapping) -> Lowered<'a, [u16; 2]> {
        if let Some(members) = self.sharing.replacement(node) {
            let first = self.visit(&members[0], mapping)?[0];
            let second = members.get(1).map(|it| self.visit(it, mapping)).transpose()?;
            return Ok([first, second.map_or(first, |it| it[0])]);
        }
        let step = match &node.rule {
            Rule::Map(_) | Rule::Call(_) => {
                let mut operands = Steps::new();
                for operand in &node.operands {
                    operands.push(self.broadcast(operand, &node.shape, mapping)?);
                }
                self.step(node, operands, mapping)?
            }
            Rule::View(sums) => {
                let inner = self.look_through(node, sums, mapping)?;
                self.visit(&node.operands[0], inner)?[0]
            }
            Rule::Second => self.visit(&node.operands[0], mapping)?[1],
            Rule::Sweep(axes, sweep) => return self.pass(node, *axes, *sweep, mapping),
            _ => self.step(node, Steps::new(), mapping)?,
        };
        Ok([step; 2])
    }

    /// Apart from `members`, whose frames pile up.
    #[inline(never)]
    fn step(&mut self, node: &Node<'a>, operands: Steps, mapping: Mapping) -> Lowered<'a, u16> {
        self.hardware.check(node.ty)?;
        let work = match &node.rule {
            Rule::Map(operation) => Work::Apply(*operation, operands),
            Rule::Call(routine) => self.call(routine, operands)?,
            Rule::Read(memory, sum) => return self.load(*memory, node.ty, sum, mapping),
            Rule::Position(sum) => Work::Position(self.access(None, node.ty, sum, mapping, false)),
            &Rule::Number(bits) => {
                self.inputs += usize::from(node.ty.class != Class::Index);
                return self.number(node.ty.with_bits(bits));
            }
            &Rule::Literal(bits) => Work::Literal(bits),
            &Rule::Parameter(number) => Work::Parameter(number),
            _ => {
                return node
                    .check()
                    .map_err(Stop::from)
                    .and(Err(Stop::Need { node: node.clone(), rises: false }));
            }
        };
        self.push(node.ty, work)
    }

    fn push(&mut self, ty: Type, work: Work) -> Lowered<'a, u16> {
        let steps = &mut self.draft.formula.steps;
        if steps.len() == MOST_STEPS + SPARE_STEPS {
            return Err(too_large(MOST_STEPS, "steps").into());
        }
        if self.inputs > MOST_INPUTS {
            return Err(too_large(MOST_INPUTS, "buffers and numbers").into());
        }
        steps.push(Step { ty, work });
        Ok(steps.len() as u16 - 1)
    }

    fn number(&mut self, Constant { ty, bits }: Constant) -> Lowered<'a, u16> {
        let words = &mut self.draft.words;
        let at = words.len() as u16;
        match ty.bytes {
            8 => words.extend_from_slice(&bits.to_ne_bytes()),
            _ => words.extend_from_slice(&(bits as u32).to_ne_bytes()),
        }
        self.push(ty, Work::Number(at))
    }

    fn access(
        &mut self,
        memory: Option<Memory<'a>>,
        ty: Type,
        sum: &Linear,
        mapping: Mapping,
        writes: bool,
    ) -> u16 {
        let sum = sum.substitute(self.sums(mapping));
        self.draft.accesses.push(Access { memory, ty, sum, writes });
        self.draft.accesses.len() as u16 - 1
    }

    fn load(
        &mut self,
        memory: Memory<'a>,
        ty: Type,
        sum: &Linear,
        mapping: Mapping,
    ) -> Lowered<'a, u16> {
        let address = self.access(Some(memory), ty, sum, mapping, false);
        let Draft { accesses, formula, .. } = &mut self.draft;
        let is_same = |step: &Step| matches!(step.work, Work::Load(it) if accesses[usize::from(it)] == accesses[usize::from(address)]);
        if let Some(step) = formula.steps.iter().position(is_same) {
            accesses.pop();
            return Ok(step as u16);
        }
        if let Memory::Given(span) = memory {
            check_readable(self.queue, span, "a buffer in the expression")?;
        }
        self.inputs += 1;
        self.push(ty, Work::Load(address))
    }

    fn call(&mut self, routine: &Routine, mut operands: Steps) -> Lowered<'a, Work> {
        let registered = register(self.queue, routine)?;
        self.private_bytes = self.private_bytes.saturating_add(registered.private_bytes);
        if self.private_bytes > MOST_PRIVATE_BYTES {
            return Err(
                too_large(MOST_PRIVATE_BYTES, "bytes in the variables of its functions").into()
            );
        }
        operands.insert(0, self.number(Type::U32.with_bits(registered.number.into()))?);
        let routines = &mut self.draft.formula.routines;
        let number = routines.iter().position(|it| it == routine).unwrap_or_else(|| {
            routines.push(routine.clone());
            routines.len() - 1
        });
        Ok(Work::Call(number as u16, operands))
    }

    /// The mapping of a view's first operand.
    #[inline(never)]
    fn look_through(
        &mut self,
        view: &Node<'a>,
        sums: &[Option<Linear>],
        mapping: Mapping,
    ) -> Lowered<'a, Mapping> {
        let (mut indices, mut inner) = (view.operands[1..].iter(), SmallVec::new());
        for (sum, &len) in sums.iter().zip(&view.operands[0].shape) {
            if let Some(sum) = sum {
                inner.push(sum.substitute(self.sums(mapping)));
            } else if let Some(index) = indices.next() {
                let index = self.broadcast(index, &view.shape, mapping)?;
                let last = self.number(Type::INDEX.with_bits(len.saturating_sub(1) as u64))?;
                let clamped =
                    self.push(Type::INDEX, Work::Apply(Operation::Min, [index, last][..].into()))?;
                inner.push(Linear::of(FIRST_STEP + usize::from(clamped)));
            }
        }
        Ok(self.mapping(inner))
    }

    /// Makes a sweep into a pass.
    #[inline(never)]
    fn pass(
        &mut self,
        node: &Node<'a>,
        axes: Axes,
        sweep: Sweep,
        mapping: Mapping,
    ) -> Lowered<'a, [u16; 2]> {
        let (members, shape) = (node.operands.len() / 3, &node.operands[0].shape);
        let inner = match sweep {
            _ if self.appetite == Appetite::NoSweep => None,
            Sweep::Fold => self.admit_fold(shape, axes, mapping),
            Sweep::Slices { .. } => None,
            _ if self.sweep.is_some() || mapping != ROOT || **shape != *self.store.shape() => None,
            _ => {
                self.inner = axes;
                Some(mapping)
            }
        };
        let Some(inner) = inner else {
            // The steps after a fold are worth storing if this kernel would repeat them.
            let is_in_pass = self.passes > self.draft.formula.passes.len();
            let uses = elements_in(if is_in_pass { &self.axes } else { self.store.shape() });
            let rises = sweep == Sweep::Fold && node.len() < uses;
            let may_unroll = is_in_pass && !rises && self.inputs < MOST_INPUTS / 4;
            return Err(match may_unroll.then(|| node.unrolled()).flatten() {
                Some(steps) => Stop::Unroll([node.clone(), steps]),
                None => Stop::Need { node: node.clone(), rises },
            });
        };
        self.sweep.get_or_insert_with(|| node.clone());
        self.passes += 1;
        if let Some(carries) = node.operands.get(3 * members) {
            let stored = self.sharing.replacement(carries).and_then(|it| it[0].memory());
            self.draft.carries =
                Some(stored.ok_or_else(|| Stop::Need { node: carries.clone(), rises: false })?);
        }
        let mut pass = Pass::default();
        for (at, operand) in node.operands[..3 * members].iter().enumerate() {
            let steps = match at / members {
                // The fold of nothing is its first value, and `admit_fold` has given it one element.
                0 if operand.len() == 0 => (&node.operands[members + at], &mut pass.terms),
                0 => (operand, &mut pass.terms),
                1 => (operand, &mut pass.start),
                _ => (operand, &mut pass.combined),
            };
            steps.1.push(self.broadcast(steps.0, shape, inner)?);
        }
        let number = self.draft.formula.passes.len() as u8;
        self.draft.formula.passes.push(pass);
        let mut found = [0; 2];
        for (member, term) in node.operands[..members].iter().enumerate() {
            found[member] =
                self.push(term.ty, Work::Found { pass: number, member: member as u8 })?;
        }
        Ok(found)
    }

    /// The mapping of its terms, if the kernel can compute each result once, where it is used.
    fn admit_fold(&mut self, shape: &[usize], folded: Axes, mapping: Mapping) -> Option<Mapping> {
        let rank = self.store.shape().len();
        let variables = self.sums(mapping).iter().flat_map(Linear::factors).map(|it| it.0);
        let used = variables.map(|it| (it < rank).then_some(it)).collect::<Option<Axes>>()?;
        let unused = Axes::from_iter((0..rank).filter(|&axis| self.axes[axis] != 1)).without(used);
        // The fold of nothing has one term, however long its other axes are.
        let has_terms = !folded.of(shape).contains(&0);
        let long = Axes::from_iter(folded.iter().filter(|&axis| has_terms && shape[axis] != 1));
        let lengths = long.of(shape);
        let may_repeat = self.appetite == Appetite::Repeats
            && (2..=LONGEST_ROW_ON_CHIP).contains(&elements_in(&lengths))
            && self.passes < MOST_PASSES;
        let along = match &self.sweep {
            None if unused == Axes::default() => {
                // It keeps an axis of length one, so that such a fold needs no kernel of its own.
                let along = if lengths.is_empty() {
                    folded.iter().last().into_iter().collect()
                } else {
                    long
                };
                self.axes.extend(along.iter().map(|axis| if has_terms { shape[axis] } else { 1 }));
                self.axes.extend((along == Axes::default()).then_some(1));
                self.inner = (rank..self.axes.len()).collect();
                along
            }
            None if may_repeat && unused.of(&self.axes) == lengths => {
                self.inner = unused;
                long
            }
            Some(first)
                if may_repeat
                    && matches!(first.rule, Rule::Sweep(_, Sweep::Fold))
                    && unused == Axes(self.inner.0 & Axes::all(rank).0)
                    && self.inner.of(&self.axes) == lengths =>
            {
                long
            }
            _ => return None,
        };
        let (mut outer, mut inner) = (self.sums(mapping).iter().cloned(), self.inner.iter());
        let sums = (0..shape.len()).map(|axis| match (folded.has(axis), along.has(axis)) {
            (false, _) => outer.next().unwrap_or_default(),
            (_, true) => inner.next().map(Linear::of).unwrap_or_default(),
            _ => Linear::default(),
        });
        let sums = sums.collect();
        Some(self.mapping(sums))
    }
}

/// Each axis is its own variable. One of length one stays at zero, unless all are: then the last is kept,
/// so that a single element needs no kernel of its own.
fn coordinates(shape: &[usize]) -> impl Iterator<Item = Linear> {
    let is_kept =
        |axis: usize| shape[axis] != 1 || axis + 1 == shape.len() && elements_in(shape) == 1;
    (0..shape.len())
        .map(move |axis| if is_kept(axis) { Linear::of(axis) } else { Linear::default() })
}
