//! Statements over values that never change and variables that do. There are no calls.

use super::types::{Region, Space, Type, Variable};
use smallvec::SmallVec;

/// A `bool`, a number or a pointer that is computed once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Value(pub(super) usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Label(pub(super) usize);

/// The number of a message, which the front end keeps.
pub(crate) type Site = u32;

/// The device has cut a loop short.
pub(crate) const CUT_LOOP: Site = 0;

pub(crate) type Values = SmallVec<[Value; 3]>;

/// In the user's source.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Location {
    pub file: &'static str,
    pub line: u32,
    pub column: u32,
}

print_as!(Display for Location, |it, f| write!(f, "{}:{}:{}", it.file, it.line, it.column));

/// The word of the user's that a statement stands for, such as `return`, and where it is.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Origin(pub &'static str, pub Location);

/// Memory with a type. Whoever makes one has seen to it that its indices are in range.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub(super) base: Base,
    pub(super) steps: Vec<Step>,
    pub ty: Type,
    pub region: Region,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Base {
    Variable(Variable),
    /// With an index, if it is not the first element.
    Pointer(Value, Option<Value>),
}

#[derive(Clone, Debug)]
pub(super) enum Step {
    /// Of this type.
    Field(Type, usize),
    Index(Value),
}

/// Each is defined for all operands, which have the result's type unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    Add,
    Sub,
    Mul,
    /// For integers, `x / 0` is 0 and `MIN / -1` is `MIN`.
    Div,
    /// For integers, `x % 0` is `x` and `MIN % -1` is 0.
    Rem,
    Neg,
    Abs,
    /// A NaN loses to a number.
    Min,
    Max,
    /// The upper bound wins, and a NaN stays one.
    #[cfg_attr(not(feature = "ops"), allow(dead_code))]
    Clamp,
    Not,
    And,
    Or,
    Xor,
    /// By any integer, modulo the width.
    Shl,
    Shr,
    Lt,
    Le,
    Gt,
    Ge,
    Eq,
    Ne,
    /// By a `bool`, which comes first.
    Select,
    /// As `as` does. It also converts between `f16` and `f32`, and between pointers.
    Cast,
    /// To a number of the same size.
    Reinterpret,
    Lane(u8),
    /// Of its lanes.
    Vector,
    /// A function of OpenCL C, or of a source file that comes with the generated code.
    Call(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Query {
    GlobalId,
    GlobalSize,
    LocalId,
    LocalSize,
    GroupId,
    NumGroups,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AtomicOperation {
    Load,
    Swap,
    CompareAndSwap,
    /// With `Add`, `Sub`, `Min`, `Max`, `And`, `Or` or `Xor`.
    Fetch(Operation),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GroupOperation {
    /// With `Add`, `Min` or `Max`.
    Reduce(Operation),
    ExclusiveScan,
    /// Its second operand is the place of an item in the group.
    Broadcast,
}

#[derive(Clone, Debug)]
pub(crate) enum Expression {
    Apply(Operation, Values),
    /// Of one of the three axes.
    Query(Query, u8),
    /// The number at this byte of a kernel's packed arguments.
    Argument(usize),
    Address(Place),
    /// The first value again, but only once the check that gave the second has passed.
    Checked(Value, Value),
    Load(Place),
    Atomic(AtomicOperation, Place, Values),
    Group(GroupOperation, Values, Origin),
}

#[derive(Clone, Debug)]
pub(crate) struct Statement {
    /// Counts a function's statements.
    pub(super) number: usize,
    pub action: Action,
}

#[derive(Clone, Debug)]
pub(crate) enum Action {
    Let(Value, Expression),
    Store(Place, Value),
    /// To the first from the second, which are the same or apart.
    Copy(Place, Place),
    /// Panics unless the condition holds, with values for the message.
    Check {
        proof: Value,
        holds: Value,
        site: Site,
        shown: Values,
        line: u32,
    },
    If(Value, Vec<Statement>, Vec<Statement>, Origin),
    Block(Label, Vec<Statement>),
    Loop(Loop),
    /// Goes to the end of a block, a loop or a round.
    Exit(Label, Origin),
    Barrier(Origin),
    /// A format string for `printf`, and its values.
    Print(String, Values),
    /// What a work item skips once it has panicked, if it may have.
    Region {
        body: Vec<Statement>,
        may_have_failed: bool,
    },
    /// A barrier at which the group learns whether one of its items has panicked.
    Vote {
        /// If so, all of them skip regions from then on.
        spreads: bool,
    },
    /// Ends the group if a vote has found a panic.
    Stop,
}

#[derive(Clone, Debug)]
pub(crate) struct Loop {
    pub exit: Label,
    pub next: Label,
    pub rounds: Rounds,
    pub body: Vec<Statement>,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Rounds {
    /// With the message for a loop that never ends.
    UntilExit(Site),
    /// The step is positive, and one if there is none.
    Counted { index: Value, start: Value, end: Value, step: Option<Value> },
}

impl Place {
    /// The pointer and the indices.
    pub(super) fn values(&self) -> impl Iterator<Item = Value> {
        let base = match self.base {
            Base::Variable(_) => [None; 2],
            Base::Pointer(pointer, index) => [Some(pointer), index],
        };
        let index = |step: &Step| if let Step::Index(it) = step { Some(*it) } else { None };
        base.into_iter().flatten().chain(self.steps.iter().filter_map(index))
    }

    fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let base = match &mut self.base {
            Base::Variable(_) => [None, None],
            Base::Pointer(pointer, index) => [Some(pointer), index.as_mut()],
        };
        let steps = self.steps.iter_mut();
        base.into_iter()
            .flatten()
            .chain(steps.filter_map(|it| if let Step::Index(it) = it { Some(it) } else { None }))
    }

    /// Whether it is all of a work item's own variable.
    pub fn is_variable(&self) -> bool {
        matches!(self.base, Base::Variable(_))
            && self.steps.is_empty()
            && self.region.space == Space::Private
    }

    pub fn field(&self, index: usize) -> Option<Self> {
        let (.., ty) = self.ty.fields().into_iter().nth(index)?;
        Some(self.step(Step::Field(self.ty.clone(), index), ty))
    }

    /// Of an array.
    pub fn element(&self, index: Value) -> Option<Self> {
        let Type::Array(element, _) = &self.ty else { return None };
        Some(self.step(Step::Index(index), Type::clone(element)))
    }

    fn step(&self, step: Step, ty: Type) -> Self {
        Self { steps: self.steps.iter().cloned().chain([step]).collect(), ty, ..*self }
    }
}

impl Expression {
    /// Whether it gives the same wherever it is computed, and does nothing else.
    pub fn is_pure(&self) -> bool {
        !matches!(self, Self::Load(_) | Self::Atomic(..) | Self::Group(..))
    }
}

impl Action {
    /// The places that it reads, and the one that it writes.
    pub fn accesses(&self) -> [Option<&Place>; 2] {
        match self {
            Self::Let(_, Expression::Load(from)) => [Some(from), None],
            Self::Let(_, Expression::Atomic(_, place, _)) => [Some(place); 2],
            Self::Store(to, _) => [None, Some(to)],
            Self::Copy(to, from) => [Some(from), Some(to)],
            _ => [None; 2],
        }
    }

    /// The values that say where it reads, writes or points.
    pub(super) fn addresses(&self) -> Vec<Value> {
        let pointee =
            if let Self::Let(_, Expression::Address(it)) = self { Some(it) } else { None };
        self.accesses().into_iter().chain([pointee]).flatten().flat_map(Place::values).collect()
    }

    /// All values that it uses, without those of statements inside it.
    pub(super) fn operands(&self) -> Vec<Value> {
        use Expression::{Apply, Atomic, Checked, Group};
        let mut all = self.addresses();
        match self {
            Self::Let(_, Apply(_, values) | Atomic(.., values) | Group(_, values, _))
            | Self::Print(_, values) => all.extend(values),
            Self::Let(_, Checked(value, proof)) => all.extend([value, proof]),
            Self::Store(_, value) | Self::If(value, ..) => all.push(*value),
            Self::Check { holds, shown, .. } => all.extend([holds].into_iter().chain(shown)),
            Self::Loop(Loop { rounds: Rounds::Counted { start, end, step, .. }, .. }) => {
                all.extend([start, end].into_iter().chain(step));
            }
            _ => {}
        }
        all
    }

    pub(super) fn operands_mut(&mut self) -> Vec<&mut Value> {
        use Expression::{Address, Apply, Argument, Atomic, Checked, Group, Load, Query};
        match self {
            Self::Let(_, Apply(_, values) | Group(_, values, _)) | Self::Print(_, values) => {
                values.iter_mut().collect()
            }
            Self::Let(_, Address(place) | Load(place)) => place.values_mut().collect(),
            Self::Let(_, Atomic(_, place, values)) => place.values_mut().chain(values).collect(),
            Self::Let(_, Checked(value, proof)) => vec![value, proof],
            Self::Store(place, value) => place.values_mut().chain([value]).collect(),
            Self::Copy(to, from) => to.values_mut().chain(from.values_mut()).collect(),
            Self::Check { holds, shown, .. } => [holds].into_iter().chain(shown).collect(),
            Self::If(value, ..) => vec![value],
            Self::Loop(Loop { rounds: Rounds::Counted { start, end, step, .. }, .. }) => {
                [start, end].into_iter().chain(step).collect()
            }
            Self::Let(_, Query(..) | Argument(_))
            | Self::Loop(_)
            | Self::Block(..)
            | Self::Exit(..)
            | Self::Barrier(_)
            | Self::Region { .. }
            | Self::Vote { .. }
            | Self::Stop => Vec::new(),
        }
    }

    pub(super) fn bodies(&self) -> [&[Statement]; 2] {
        match self {
            Self::If(_, yes, no, _) => [yes, no],
            Self::Block(_, body) | Self::Loop(Loop { body, .. }) | Self::Region { body, .. } => {
                [body, &[]]
            }
            _ => [&[], &[]],
        }
    }

    pub(super) fn bodies_mut(&mut self) -> impl Iterator<Item = &mut Vec<Statement>> {
        let bodies = match self {
            Self::If(_, yes, no, _) => [Some(yes), Some(no)],
            Self::Block(_, body) | Self::Loop(Loop { body, .. }) | Self::Region { body, .. } => {
                [Some(body), None]
            }
            _ => [None, None],
        };
        bodies.into_iter().flatten()
    }

    pub(super) fn may_fail(&self) -> bool {
        matches!(self, Self::Check { .. } | Self::Loop(Loop { rounds: Rounds::UntilExit(_), .. }))
    }
}

/// Whether `test` holds for one of the statements, at any depth.
pub(crate) fn any<'a>(body: &'a [Statement], test: &mut impl FnMut(&'a Action) -> bool) -> bool {
    body.iter().any(|it| test(&it.action) || it.action.bodies().iter().any(|it| any(it, test)))
}
