//! Nodes, and what they can stand for.

use super::linear::Linear;
use super::routine::Routine;
use crate::codegen::Operation;
use crate::context::Queue;
use crate::engine::Span;
use crate::error::{Error, Result};
use crate::fusion::number::{Constant, Type};
use smallvec::SmallVec;
use std::hash::{Hash, Hasher};
use std::ptr;
use std::sync::Arc;

/// It bounds the recursion of planning and of `drop`.
const MOST_DEPTH: usize = 512;

/// It keeps the number of work-groups within what drivers can count.
const MOST_ELEMENTS: u64 = if usize::BITS > 38 { 1 << 38 } else { usize::MAX as u64 };

pub(crate) type Shape = SmallVec<[usize; 4]>;

/// A set of axes, a bit for each.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Axes(pub u32);

/// Nothing in it has a `Drop` that knows `'a`, so `x = (&x * 2.0).eval()?` compiles.
#[derive(Clone)]
pub(crate) struct Node<'a>(Arc<Contents<'a>>);

pub(crate) struct Contents<'a> {
    pub rule: Rule<'a>,
    pub ty: Type,
    pub shape: Shape,
    pub operands: Vec<Node<'a>>,
    /// How many nodes in it may need a kernel of their own, counting repeats.
    pub heavy: u8,
    /// It or a node in it is a call.
    pub has_calls: bool,
    depth: usize,
}

/// How the elements of a node come about.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Rule<'a> {
    /// The variables are its axes.
    Read(Memory<'a>, Linear),
    Position(Linear),
    /// Bits that are an argument of the kernel.
    Number(u64),
    /// Bits that are part of its source.
    Literal(u64),
    /// One of the values that a sweep combines.
    Parameter(u8),
    /// Of operands that broadcast to its shape.
    Map(Operation),
    Call(Routine),
    /// For each axis of the first operand, a sum over the node's own, or else the next operand.
    View(Vec<Option<Linear>>),
    /// Goes along these axes with a state of one or two members. The operands are a term for each
    /// member, then their first values, then how two states combine. The node is the first member.
    Sweep(Axes, Sweep),
    /// The second member of its operand.
    Second,
    /// Its operand, lying densely in memory.
    Stored,
    /// Its operands, one after another along this axis.
    Join(usize),
    /// For each element, the sum of the second operand where the first is its position and the third holds.
    Tally,
    Algorithm(Algorithm),
    Refused(Refusal),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Sweep {
    /// The last state. The order of the terms is open.
    Fold,
    /// A fold of each `span` terms, along a new last axis. That lies first in memory if rows do.
    Slices { span: usize, in_order: bool, is_across: bool },
    /// Every state. One that combines by an operation can be cut into tiles, and then has a further
    /// operand: the same scan of the tiles' totals.
    Scan { is_inclusive: bool, operation: Option<Operation>, tile: Option<usize> },
    /// Unsigned keys in order, and where each was. Equal keys keep their order.
    Sort,
}

#[derive(Clone, Copy)]
pub(crate) enum Memory<'a> {
    Given(Span<'a>),
    /// One of a plan's own buffers.
    Temporary {
        number: usize,
        bytes: usize,
    },
}

/// Work that another layer does on operands that lie in memory.
#[derive(Clone, Copy)]
pub(crate) struct Algorithm {
    /// No two have the same.
    pub name: &'static str,
    /// It gets dense copies of its operands, which it makes into its members. Otherwise it also gets a
    /// dense array, after the operands, and stores every element of that.
    pub is_in_place: bool,
    pub run: fn(&Queue<'_>, &[Strided<'_>]) -> Result<()>,
}

/// An array in memory. The address counts elements from the start of the span.
#[derive(Clone, Copy)]
pub(crate) struct Strided<'a> {
    pub span: Span<'a>,
    pub ty: Type,
    pub shape: &'a [usize],
    pub address: &'a Linear,
}

#[derive(Clone)]
pub(crate) struct Refusal(Error);

/// Compares and hashes a type by a key.
macro_rules! known_by {
    ($($type:ty, |$it:pat_param| $key:expr;)*) => {$(
        impl PartialEq for $type {
            fn eq(&self, other: &Self) -> bool {
                let key = |$it: &Self| $key;
                key(self) == key(other)
            }
        }

        impl Eq for $type {}

        impl Hash for $type {
            fn hash<H: Hasher>(&self, hasher: &mut H) {
                let $it = self;
                $key.hash(hasher);
            }
        }
    )*};
}

known_by! {
    Algorithm, |it| it.name;
    Refusal, |it| it.0.kind();
    Memory<'_>, |it| match *it {
        Memory::Given(span) => (ptr::from_ref(span.resource()).addr(), span.start(), span.width()),
        Memory::Temporary { number, bytes } => (0, number, bytes),
    };
}

deref_to!(['a] Node<'a> => Contents<'a>, |node| &node.0);

impl Axes {
    pub fn all(rank: usize) -> Self {
        (0..rank).collect()
    }

    pub fn one(axis: usize) -> Self {
        Self(1 << axis)
    }

    pub fn has(self, axis: usize) -> bool {
        self.0 >> axis & 1 == 1
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        (0..(u32::BITS - self.0.leading_zeros()) as usize).filter(move |&axis| self.has(axis))
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// The lengths of these axes.
    pub fn of(self, shape: &[usize]) -> Shape {
        self.iter().map(|axis| shape[axis]).collect()
    }

    /// The lengths of the other axes.
    pub fn beside(self, shape: &[usize]) -> Shape {
        Self::all(shape.len()).without(self).of(shape)
    }
}

impl FromIterator<usize> for Axes {
    fn from_iter<I: IntoIterator<Item = usize>>(axes: I) -> Self {
        Self(axes.into_iter().fold(0, |bits, axis| bits | 1 << axis))
    }
}

pub(crate) fn elements_in(shape: &[usize]) -> usize {
    shape.iter().fold(1, |len, &it| len.saturating_mul(it))
}

/// An empty axis counts as one, so that no part of a shape that passes can overflow.
pub(crate) fn check_size(shape: &[usize]) -> Result<()> {
    let len = shape.iter().fold(1u128, |len, &it| len.saturating_mul(it.max(1) as u128));
    require!(
        len <= MOST_ELEMENTS.into(),
        Unsupported,
        "the shape {shape:?} has too many elements: the limit is {MOST_ELEMENTS}; work in parts"
    )
}

pub(crate) fn too_large(limit: usize, what: &str) -> Error {
    error!(
        Unsupported,
        "the expression has more than {limit} {what}; compute a part of it first with `eval`"
    )
}

/// The shape that both stretch to. Their last axes are set side by side, and a length of one fits any.
pub(crate) fn broadcast_shapes(a: &[usize], b: &[usize]) -> Option<Shape> {
    let (long, short) = if a.len() < b.len() { (b, a) } else { (a, b) };
    let mut shape = Shape::from_slice(long);
    for (len, &other) in shape.iter_mut().rev().zip(short.iter().rev()) {
        match (*len, other) {
            (_, 1) => {}
            (1, _) => *len = other,
            _ => (*len == other).then_some(())?,
        }
    }
    Some(shape)
}

impl<'a> Node<'a> {
    /// It is refused if an operand is, or if it is too deep or too large.
    pub fn new(rule: Rule<'a>, ty: Type, shape: Shape, operands: Vec<Self>) -> Self {
        let depth = operands.iter().map(|it| it.depth + 1).max().unwrap_or(0);
        let checked = operands.iter().try_for_each(Self::check).and_then(|()| check_size(&shape));
        match checked {
            Err(error) => Self::refused(error, ty, shape),
            _ if depth > MOST_DEPTH => {
                Self::refused(too_large(MOST_DEPTH, "operations in a chain"), ty, shape)
            }
            _ => {
                let heavy = operands
                    .iter()
                    .fold(rule.is_heavy().into(), |n: u8, it| n.saturating_add(it.heavy));
                let has_calls =
                    matches!(rule, Rule::Call(_)) || operands.iter().any(|it| it.has_calls);
                Self(Arc::new(Contents { rule, ty, shape, operands, heavy, has_calls, depth }))
            }
        }
    }

    /// Planning it gives the error.
    pub fn refused(error: Error, ty: Type, shape: Shape) -> Self {
        let rule = Rule::Refused(Refusal(error));
        Self(Arc::new(Contents {
            rule,
            ty,
            shape,
            operands: Vec::new(),
            heavy: 0,
            has_calls: false,
            depth: 0,
        }))
    }

    pub fn check(&self) -> Result<()> {
        if let Rule::Refused(Refusal(error)) = &self.rule { Err(error.clone()) } else { Ok(()) }
    }

    pub fn read(memory: Memory<'a>, ty: Type, shape: &[usize], address: Linear) -> Self {
        Self::new(Rule::Read(memory, address), ty, shape.into(), Vec::new())
    }

    /// Elements that lie one after another.
    pub fn dense(memory: Memory<'a>, ty: Type, shape: &[usize]) -> Self {
        Self::read(memory, ty, shape, Linear::row_major(shape))
    }

    /// An index that is a sum over the axes.
    pub fn position(shape: &[usize], sum: Linear) -> Self {
        Self::new(Rule::Position(sum), Type::INDEX, shape.into(), Vec::new())
    }

    pub fn number(Constant { ty, bits }: Constant) -> Self {
        Self::new(Rule::Number(bits), ty, Shape::new(), Vec::new())
    }

    pub fn literal(Constant { ty, bits }: Constant) -> Self {
        Self::new(Rule::Literal(bits), ty, Shape::new(), Vec::new())
    }

    /// An index that is an argument.
    pub fn size(size: usize) -> Self {
        Self::number(Type::INDEX.with_bits(size as u64))
    }

    /// A node that works element by element.
    pub fn each(rule: Rule<'a>, ty: Type, operands: Vec<Self>) -> Self {
        let widen = |shape: Shape, it: &Self| broadcast_shapes(&shape, &it.shape);
        match operands.iter().try_fold(Shape::new(), widen) {
            Some(shape) => Self::new(rule, ty, shape, operands),
            None => {
                let shapes = Vec::from_iter(operands.iter().map(|it| &it.shape));
                let error = error!(Shape, "the shapes {shapes:?} do not broadcast");
                Self::refused(error, ty, shapes[0].clone())
            }
        }
    }

    pub fn second(&self, ty: Type) -> Self {
        Self::new(Rule::Second, ty, self.shape.clone(), vec![self.clone()])
    }

    pub fn stored(&self) -> Self {
        match &self.rule {
            Rule::Read(_, address) if address.is_dense(&self.shape) => self.clone(),
            _ => Self::new(Rule::Stored, self.ty, self.shape.clone(), vec![self.clone()]),
        }
    }

    /// Of a node that reads it.
    pub fn memory(&self) -> Option<Memory<'a>> {
        if let Rule::Read(memory, _) = self.rule { Some(memory) } else { None }
    }

    pub fn len(&self) -> usize {
        elements_in(&self.shape)
    }

    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    /// It differs from that of every other node that is alive.
    pub fn id(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

impl Rule<'_> {
    fn is_heavy(&self) -> bool {
        matches!(
            self,
            Self::Sweep(..) | Self::Stored | Self::Join(_) | Self::Tally | Self::Algorithm(_)
        )
    }
}
