//! All that decides the generated part of a kernel's source, and none of its data.
//!
//! A kernel works on rows, and on the elements along each. A row's number stands for its coordinates on
//! the outer axes, and an element's for those on the inner axes.

use crate::codegen::Operation;
use crate::fusion::graph::Routine;
use crate::fusion::number::{Class, Type};
use smallvec::SmallVec;

/// The arguments start with the launch's ticket, two words of zero and a word for the template.
pub(crate) const SHARE_AT: usize = 12;
/// Then come the number of rows, their length, and how much of a row a group takes.
pub(crate) const EXTENT_AT: usize = 16;
pub(crate) const NUMBERS_AT: usize = 40;

#[derive(Default, PartialEq, Eq, Hash)]
pub(crate) struct Formula {
    /// Each uses only earlier ones.
    pub steps: Vec<Step>,
    pub addresses: Vec<Address>,
    pub routines: Vec<Routine>,
    pub passes: Vec<Pass>,
    pub outputs: SmallVec<[Output; 2]>,
    /// Outputs are stored only where it holds.
    pub condition: Option<u16>,
    /// Outputs are added to what is there.
    pub adds: bool,
    /// Whether each is written.
    pub buffers: SmallVec<[bool; 8]>,
    /// The buffer with a scan's carries.
    pub carries: Option<u8>,
    /// How many outer and inner axes there are.
    pub axes: [u8; 2],
    /// Where the arguments that divide by their lengths start: see [`Formula::divisor_bytes`].
    pub divisors_at: usize,
    /// Of all arguments.
    pub bytes: usize,
    /// Indices have 32 bits.
    pub is_narrow: bool,
}

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Step {
    pub ty: Type,
    pub work: Work,
}

pub(crate) type Steps = SmallVec<[u16; 4]>;

#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Work {
    /// From the address with this number.
    Load(u16),
    /// That address itself.
    Position(u16),
    /// The argument at this byte.
    Number(u16),
    Literal(u64),
    Parameter(u8),
    Apply(Operation, Steps),
    /// Of the routine with this number. The first operand is what its panics report.
    Call(u16, Steps),
    /// A member of the state that a pass has found.
    Found {
        pass: u8,
        member: u8,
    },
}

/// An argument plus multiples of variables. The factors that are not one are the next arguments.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Address {
    pub buffer: u8,
    pub at: u16,
    /// Each with whether its factor is one.
    pub variables: SmallVec<[(Variable, bool); 3]>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Variable {
    Outer(u8),
    Inner(u8),
    /// The part of a row that has been folded.
    Slice,
    Step(u16),
}

/// One way along the rows. It has a step of each kind for each member of its state.
#[derive(Default, PartialEq, Eq, Hash)]
pub(crate) struct Pass {
    pub terms: Steps,
    pub start: Steps,
    pub combined: Steps,
}

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Output {
    pub value: u16,
    /// A step that is a position.
    pub place: u16,
}

impl Formula {
    pub fn index_bytes(&self) -> usize {
        if self.is_narrow { 4 } else { 8 }
    }

    /// For each axis but the first of its kind: the length, and if narrow a multiplier and a shift.
    pub fn divisor_bytes(&self) -> usize {
        if self.is_narrow { 12 } else { 8 }
    }

    pub fn step(&self, step: u16) -> &Step {
        &self.steps[usize::from(step)]
    }

    /// The address of a step that has one.
    pub fn address(&self, step: u16) -> Option<&Address> {
        let (Work::Load(it) | Work::Position(it)) = self.step(step).work else { return None };
        self.addresses.get(usize::from(it))
    }

    /// The steps that a step uses.
    pub fn operands(&self, step: u16) -> Steps {
        let computed =
            |it: &(Variable, bool)| if let Variable::Step(it) = it.0 { Some(it) } else { None };
        match &self.step(step).work {
            Work::Apply(_, operands) | Work::Call(_, operands) => operands.clone(),
            _ => self
                .address(step)
                .iter()
                .flat_map(|it| &it.variables)
                .filter_map(computed)
                .collect(),
        }
    }

    pub fn is_random(&self) -> bool {
        self.steps.iter().any(|step| step.ty.class == Class::Seed)
    }

    /// The bytes of the widest member of a state, or else of an output.
    pub fn widest(&self) -> usize {
        let terms = self.passes.iter().flat_map(|pass| &pass.terms);
        let widest = terms.map(|&step| self.step(step).ty.size()).max();
        widest.unwrap_or_else(|| self.outputs.iter().map(|it| self.step(it.value).ty.size()).sum())
    }
}
