//! Rust's values and places while a kernel is translated. Since every call is inlined, tuples,
//! references and iterators mostly exist only here, and leave no trace in the IR.

use crate::codegen::{Place, Value};
use std::rc::Rc;

/// What an expression has given.
#[derive(Clone)]
pub(super) enum Term {
    /// A `bool`, a number or a vector.
    Value(Value),
    /// An array or a struct, in memory that is either its own or frozen.
    Aggregate(Place, Access),
    Tuple(Vec<Term>),
    Reference(Box<Slot>),
    Item,
    Range(Range),
    Sequence(Rc<Sequence>),
}

/// What an expression has named.
#[derive(Clone)]
pub(super) enum Slot {
    Memory(Place, Access),
    Slice(Slice),
    Tuple(Vec<Slot>),
    /// Variables that hold a reference, with a length if it is to a slice. The access is that of the reference.
    Pointer {
        pointer: Place,
        len: Option<Place>,
        access: Access,
    },
    /// Neither an aggregate nor a tuple.
    Fixed(Term),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Write,
    Read,
    /// Nothing writes it any more, so a copy may stay where it is.
    Frozen,
}

/// `len` elements lie behind the pointer. Guarantee 10 rests on every way to make one keeping that true.
#[derive(Clone, Copy)]
pub(super) struct Slice {
    pub pointer: Value,
    pub len: Value,
    pub access: Access,
}

#[derive(Clone, Copy)]
pub(super) struct Range {
    pub start: Option<Value>,
    pub end: Option<Value>,
    pub is_inclusive: bool,
}

/// An iterator, as a count and a way to the element at each place below it.
pub(super) struct Sequence {
    pub count: Value,
    pub source: Source,
    /// The count may be one too low, because its type cannot hold it.
    pub may_be_cut: bool,
}

pub(super) enum Source {
    Upwards {
        start: Value,
        end: Value,
        is_inclusive: bool,
    },
    /// From this value on.
    Downwards(Value),
    References(Slice),
    /// Parts of a slice that have up to `size` elements, and start `stride` apart.
    Parts {
        slice: Slice,
        size: Value,
        stride: Value,
        are_whole: bool,
    },
    Reversed(Rc<Sequence>),
    Stepped(Rc<Sequence>, Value),
    /// From this place on.
    Part(Rc<Sequence>, Value),
    Numbered(Rc<Sequence>),
    Zipped(Rc<Sequence>, Rc<Sequence>),
    Copied(Rc<Sequence>),
}

impl Term {
    pub const UNIT: Self = Self::Tuple(Vec::new());

    pub fn to(slot: Slot) -> Self {
        Self::Reference(Box::new(slot))
    }

    /// For an immutable variable.
    pub fn frozen(self) -> Self {
        match self {
            Self::Aggregate(place, _) => Self::Aggregate(place, Access::Frozen),
            Self::Tuple(parts) => Self::Tuple(parts.into_iter().map(Self::frozen).collect()),
            other => other,
        }
    }
}

impl Access {
    pub fn shared(self) -> Self {
        if self == Self::Write { Self::Read } else { self }
    }
}

impl Slice {
    pub fn shared(self) -> Self {
        Self { access: self.access.shared(), ..self }
    }
}

impl Slot {
    /// A temporary.
    pub fn of(term: Term) -> Self {
        match term {
            Term::Aggregate(place, access) => Self::Memory(place, access),
            Term::Tuple(parts) => Self::Tuple(parts.into_iter().map(Self::of).collect()),
            other => Self::Fixed(other),
        }
    }

    pub fn shared(self) -> Self {
        match self {
            Self::Memory(place, access) => Self::Memory(place, access.shared()),
            Self::Slice(slice) => Self::Slice(slice.shared()),
            Self::Tuple(parts) => Self::Tuple(parts.into_iter().map(Self::shared).collect()),
            other => other,
        }
    }
}
