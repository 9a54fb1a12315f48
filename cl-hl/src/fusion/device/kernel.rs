//! A formula with its data. Making one checks that every access stays inside its memory.

use super::formula::{Address, EXTENT_AT, Formula, Variable, Work};
use super::geometry::{Extent, Form, longest_sorted_row, most_bins};
use super::hardware::{Hardware, NARROW};
use crate::codegen::Operation;
use crate::error::Result;
use crate::fusion::graph::{Linear, Memory, too_large};
use crate::fusion::number::Type;
use crate::launch::Grid;
use crate::lock::{Mutex, rank};
use crate::program::KernelCore;
use smallvec::SmallVec;
use std::ptr;
use std::sync::Arc;

/// The variables of an access are the kernel's axes, then this one, and then the formula's steps.
pub(crate) const SLICE: usize = 32;
pub(crate) const FIRST_STEP: usize = SLICE + 1;

/// Every device takes this many.
const MOST_PARAMETER_BYTES: usize = 1024;

/// A formula whose axes and addresses are not settled yet.
#[derive(Default)]
pub(crate) struct Draft<'a> {
    pub formula: Formula,
    /// One for each address that a step names.
    pub accesses: Vec<Access<'a>>,
    /// The arguments up to the last number.
    pub words: SmallVec<[u8; 256]>,
    pub carries: Option<Memory<'a>>,
}

#[derive(PartialEq)]
pub(crate) struct Access<'a> {
    /// A plain position has none.
    pub memory: Option<Memory<'a>>,
    pub ty: Type,
    pub sum: Linear,
    pub writes: bool,
}

/// The outer and the inner axes, each as a variable and its length. Every other axis stays at zero.
pub(crate) type Space = [SmallVec<[(usize, usize); 4]>; 2];

impl Extent {
    /// `span` is how much of a row a group takes, if not all.
    pub fn of(space: &Space, span: Option<usize>) -> Self {
        let count =
            |kind: usize| space[kind].iter().fold(1usize, |len, it| len.saturating_mul(it.1));
        Self { rows: count(0), len: count(1), span: span.unwrap_or(count(1)).max(1) }
    }
}

pub(crate) struct Kernel<'a> {
    body: Arc<Body>,
    buffers: SmallVec<[Memory<'a>; 4]>,
}

/// All of a kernel but its buffers.
pub(crate) struct Body {
    form: Form,
    extent: Extent,
    formula: Arc<Formula>,
    words: SmallVec<[u8; 256]>,
    pub(super) launched: Mutex<rank::Leaf, Option<Launched>>,
}

/// How a body was last launched.
#[derive(Clone)]
pub(super) struct Launched {
    /// The address of the driver's context, and the device's index.
    pub place: (usize, usize),
    pub core: Arc<KernelCore>,
    pub grid: Grid,
    /// The geometry's.
    pub share: usize,
}

impl<'a> Kernel<'a> {
    /// With bins, the output's memory has one set for each group.
    pub fn new(
        mut draft: Draft<'a>,
        space: &Space,
        (form, span): (Form, Option<usize>),
        hardware: &Hardware,
    ) -> Result<Self> {
        let mut extent = Extent::of(space, span);
        let largest = draft.check(space, form, &mut extent)?;
        hardware.check_reach(largest)?;
        // Only with indices that cannot wrap does a CPU's compiler vectorise, and NVIDIA's reach all terms
        // of a work item from one address. The latter pays where no index is divided or kept.
        let keeps_index = |&term: &u16| draft.formula.step(term).ty == Type::INDEX;
        let streams = extent.rows == 1
            && space[1].len() == 1
            && matches!(form, Form::Fold { spreads: false, .. } | Form::Scan { .. })
            && !draft.formula.passes.iter().flat_map(|it| &it.terms).any(keeps_index);
        let prefers_wide = hardware.is_cpu || hardware.has_warps && streams;
        draft.formula.is_narrow = largest < NARROW && !(prefers_wide && hardware.has_longs());
        let buffers = draft.settle(space, extent);
        if draft.formula.bytes + 8 * (buffers.len() + 1) > MOST_PARAMETER_BYTES {
            return Err(too_large(MOST_PARAMETER_BYTES, "bytes of buffers, numbers and strides"));
        }
        let (formula, words) = (Arc::new(draft.formula), draft.words);
        let body = Arc::new(Body { form, extent, formula, words, launched: Mutex::default() });
        Ok(Self { body, buffers })
    }

    /// For the plan of a graph with the same description, whose spans have the same starts and sizes.
    pub(in crate::fusion) fn on_like_memory(
        body: &Arc<Body>,
        buffers: impl Iterator<Item = Memory<'a>>,
    ) -> Self {
        Self { body: Arc::clone(body), buffers: buffers.collect() }
    }

    pub(in crate::fusion) fn body(&self) -> &Arc<Body> {
        &self.body
    }

    pub fn form(&self) -> Form {
        self.body.form
    }

    pub fn extent(&self) -> Extent {
        self.body.extent
    }

    pub fn formula(&self) -> &Arc<Formula> {
        &self.body.formula
    }

    /// Each with whether it is written.
    pub fn buffers(&self) -> impl Iterator<Item = (Memory<'a>, bool)> {
        self.buffers.iter().copied().zip(self.body.formula.buffers.iter().copied())
    }

    pub(super) fn words(&self) -> &[u8] {
        &self.body.words
    }
}

impl Memory<'_> {
    /// In bytes of its buffer.
    pub(in crate::fusion) fn start_and_size(self) -> (usize, usize) {
        match self {
            Self::Given(span) => (span.start(), span.width()),
            Self::Temporary { bytes, .. } => (0, bytes),
        }
    }

    pub(in crate::fusion) fn shares_buffer_with(self, other: Self) -> bool {
        match (self, other) {
            (Self::Given(a), Self::Given(b)) => ptr::eq(a.resource(), b.resource()),
            _ => self == other,
        }
    }
}

impl<'a> Draft<'a> {
    /// Gives the largest index. For bins it puts their number into the extent.
    fn check(&self, space: &Space, form: Form, extent: &mut Extent) -> Result<i128> {
        let Extent { rows, len, span } = *extent;
        let (slices, widest) = (len.div_ceil(span), self.formula.widest());
        let mut largest = rows.max(len) as i128 - 1;
        let mut fits = rows > 0 && len > 0;
        for access in &self.accesses {
            let stores_slices = access.writes && matches!(form, Form::Fold { spreads: false, .. });
            let (least, most) = access.sum.range(|variable| match variable {
                ..SLICE => space.iter().flatten().find(|it| it.0 == variable).map_or(1, |it| it.1),
                SLICE => {
                    if stores_slices {
                        slices
                    } else {
                        len
                    }
                }
                _ => self.count_of((variable - FIRST_STEP) as u16),
            });
            let (start, size) = access.memory.map_or((0, usize::MAX), Memory::start_and_size);
            let mut count = if access.memory.is_some() { size / access.ty.size() } else { size };
            if access.writes && form == Form::Bins {
                count /= slices.max(1);
                extent.rows = count;
                fits &= start == 0 && count <= most_bins(widest) && self.formula.outputs.len() == 1;
            }
            fits &= least >= 0 && most < count as i128 && start.is_multiple_of(access.ty.size());
            largest = largest.max(most + (start / access.ty.size()) as i128);
        }
        let carried = self
            .carries
            .map_or(0, |it| if it.start_and_size().0 == 0 { it.start_and_size().1 } else { 0 });
        fits &= match form {
            Form::Scan { .. } => {
                span.is_power_of_two()
                    && span >= 256
                    && (slices == 1 || carried / widest >= rows * slices)
            }
            Form::Sort => len <= longest_sorted_row(widest),
            Form::Fold { spreads: false, .. } if self.formula.passes.len() == 1 => true,
            Form::Bins => true,
            _ => span >= len,
        };
        refuse_if!(!fits, Range, "a kernel of the expression would reach outside its memory");
        let sizes = (0..self.formula.steps.len() as u16).filter_map(|step| self.size_in(step));
        Ok(sizes.fold(largest, |largest, size| largest.max(size.into())))
    }

    /// The value of a step that is an index and an argument.
    fn size_in(&self, step: u16) -> Option<u64> {
        let step = self.formula.step(step);
        let (Type::INDEX, &Work::Number(at)) = (step.ty, &step.work) else { return None };
        self.words.get(at.into()..)?.first_chunk().copied().map(u64::from_ne_bytes)
    }

    /// How many values a step can have. Only one that has been clamped has few.
    fn count_of(&self, step: u16) -> usize {
        let step = self.formula.step(step);
        let last = match (step.ty, &step.work) {
            (Type::INDEX, Work::Apply(Operation::Min, operands)) => self.size_in(operands[1]),
            _ => None,
        };
        last.and_then(|last| usize::try_from(last).ok())
            .map_or(usize::MAX, |last| last.saturating_add(1))
    }

    /// Completes the formula and the arguments, and gives the buffers.
    fn settle(&mut self, space: &Space, extent: Extent) -> SmallVec<[Memory<'a>; 4]> {
        let Self { formula, accesses, words, carries } = self;
        let (is_narrow, width) = (formula.is_narrow, formula.index_bytes());
        let push = |words: &mut SmallVec<[u8; 256]>, index: u64| match is_narrow {
            true => words.extend_from_slice(&(index as u32).to_ne_bytes()),
            false => words.extend_from_slice(&index.to_ne_bytes()),
        };
        for (size, at) in
            [extent.rows, extent.len, extent.span].into_iter().zip((EXTENT_AT..).step_by(8))
        {
            let mut bytes = SmallVec::new();
            push(&mut bytes, size as u64);
            words[at..at + width].copy_from_slice(&bytes);
        }
        (formula.axes, formula.divisors_at) =
            ([0, 1].map(|kind| space[kind].len() as u8), words.len());
        for &(_, len) in space.iter().flat_map(|axes| axes.iter().skip(1).rev()) {
            push(words, len as u64);
            if is_narrow {
                // For n < 2³¹, n / len is (mul_hi(n, multiplier) + n) >> shift (Granlund and Montgomery).
                let (len, power) = (len as u64, (len as u64).next_power_of_two());
                push(words, ((power - len) << 32) / len + 1);
                push(words, power.ilog2().into());
            }
        }
        let mut buffers = SmallVec::<[Memory<'a>; 4]>::new();
        let mut buffer_for = |memory: Memory<'a>, writes: bool| {
            let number =
                buffers.iter().position(|it| it.shares_buffer_with(memory)).unwrap_or_else(|| {
                    buffers.push(memory);
                    formula.buffers.push(false);
                    buffers.len() - 1
                });
            formula.buffers[number] |= writes;
            number as u8
        };
        formula.addresses.reserve(accesses.len());
        for &Access { memory, ty, ref sum, writes } in accesses.iter() {
            let (at, mut variables) = (words.len() as u16, SmallVec::new());
            let start = memory.map_or(0, |it| it.start_and_size().0 / ty.size());
            push(words, sum.offset.wrapping_add(start as i64) as u64);
            let axes = |kind: usize, variable: fn(u8) -> Variable| {
                (0..).zip(&space[kind]).map(move |(axis, it)| (variable(axis), sum.factor(it.0)))
            };
            let others = sum.factors().filter_map(|(variable, factor)| match variable {
                ..SLICE => None,
                SLICE => Some((Variable::Slice, factor)),
                _ => Some((Variable::Step((variable - FIRST_STEP) as u16), factor)),
            });
            for (variable, factor) in
                axes(0, Variable::Outer).chain(axes(1, Variable::Inner)).chain(others)
            {
                let is_one = factor == 1 && variable != Variable::Slice;
                variables.extend((factor != 0).then_some((variable, is_one)));
                if factor != 0 && !is_one {
                    push(words, factor as u64);
                }
            }
            let buffer = memory.map_or(0, |it| buffer_for(it, writes));
            formula.addresses.push(Address { buffer, at, variables });
        }
        formula.carries = carries.map(|it| buffer_for(it, false));
        formula.bytes = words.len().next_multiple_of(if (1..=32).contains(&(words.len() % 64)) {
            16
        } else {
            64
        });
        words.resize(formula.bytes, 0);
        buffers
    }
}
