//! An array as one node, or a complex one as two.

use crate::engine::Span;
use crate::error::Result;
use crate::fusion::{Linear, Memory, Node, Rule, Shape, Type, broadcast_shapes, check_size};
use smallvec::SmallVec;

const MOST_AXES: usize = 8;

/// Both have one shape and type.
#[derive(Clone)]
pub(in crate::array) struct Parts<'a> {
    pub re: Node<'a>,
    pub im: Option<Node<'a>>,
}

pub(in crate::array) fn check_rank(rank: usize) -> Result<()> {
    require!(rank <= MOST_AXES, Shape, "that makes {rank} axes, but an array may have {MOST_AXES}")
}

pub(in crate::array) fn check_shape(shape: &[usize]) -> Result<()> {
    check_rank(shape.len()).and_then(|()| check_size(shape))
}

/// The shape that all broadcast to.
pub(in crate::array) fn common_shape<'s>(
    shapes: impl IntoIterator<Item = &'s [usize]>,
) -> Result<Shape> {
    shapes.into_iter().try_fold(Shape::new(), |common, shape| {
        broadcast_shapes(&common, shape).ok_or_else(|| {
            error!(
                Shape,
                "the shapes {common:?} and {shape:?} do not broadcast; counted from the last axis, lengths must be equal or one"
            )
        })
    })
}

impl<'a> Parts<'a> {
    pub fn real(re: Node<'a>) -> Self {
        Self { re, im: None }
    }

    /// Each is stretched to the shape of both.
    pub fn complex(re: Node<'a>, im: Node<'a>) -> Self {
        match broadcast_shapes(&re.shape, &im.shape).filter(|_| re.shape != im.shape) {
            Some(shape) => Self { re: re.broadcast(&shape), im: Some(im.broadcast(&shape)) },
            None => Self { re, im: Some(im) },
        }
    }

    /// With one that is zero, if it `is_wanted` and missing.
    pub fn with_imaginary_part(self, is_wanted: bool) -> Self {
        if is_wanted && self.im.is_none() {
            Self::complex(self.re.clone(), self.re.alike(0.0))
        } else {
            self
        }
    }

    /// Elements that lie one after another, the two parts of each side by side.
    pub fn in_memory(span: Span<'a>, ty: Type, is_complex: bool, shape: &[usize]) -> Self {
        let (memory, address) = (Memory::Given(span), Linear::row_major(shape));
        if !is_complex {
            return Self::real(Node::read(memory, ty, shape, address));
        }
        let part = |offset| Node::read(memory, ty, shape, address.times(2).shifted(offset));
        Self::complex(part(0), part(1))
    }

    /// The memory of one that lies so.
    pub fn span(&self) -> Result<Span<'a>> {
        let (count, shape) = (self.nodes().len(), self.shape());
        let start_of = |node: &Node<'a>| {
            let Rule::Read(memory @ Memory::Given(span), address) = &node.rule else { return None };
            let dense = Linear::row_major(shape).times(count as i64);
            let agrees =
                |axis: usize| shape[axis] == 1 || address.factor(axis) == dense.factor(axis);
            let start = if node.len() == 0 { 0 } else { address.offset as usize };
            (node.len() == 0 || (0..shape.len()).all(agrees)).then_some((*memory, *span, start))
        };
        let is_pair = |&(memory, _, start): &(Memory<'a>, Span<'a>, usize)| match self
            .im
            .as_ref()
            .map(start_of)
        {
            Some(next) => {
                next.is_some_and(|it| it.0 == memory && (it.2 == start + 1 || self.re.len() == 0))
                    && start % 2 == 0
            }
            None => true,
        };
        let (_, span, start) = start_of(&self.re).filter(is_pair).ok_or_else(|| {
            error!(Shape, "its elements do not lie one after another in memory; `eval` it first")
        })?;
        span.slice(start..start + count * self.re.len(), self.re.ty.size())
    }

    pub fn shape(&self) -> &[usize] {
        &self.re.shape
    }

    pub fn nodes(&self) -> SmallVec<[Node<'a>; 2]> {
        [&self.re].into_iter().chain(&self.im).cloned().collect()
    }

    pub fn check(&self) -> Result<()> {
        self.re.check().and_then(|()| self.im.iter().try_for_each(Node::check))
    }

    pub fn each(&self, change: impl Fn(&Node<'a>) -> Node<'a>) -> Self {
        Self { re: change(&self.re), im: self.im.as_ref().map(change) }
    }

    /// The other is complex if this is.
    pub fn zip(&self, other: &Self, combine: impl Fn(&Node<'a>, &Node<'a>) -> Node<'a>) -> Self {
        let im = self.im.as_ref().zip(other.im.as_ref());
        Self { re: combine(&self.re, &other.re), im: im.map(|(a, b)| combine(a, b)) }
    }

    /// With `f16` as `f32`.
    pub fn computable(&self) -> Self {
        self.each(Node::computable)
    }

    /// Undoes [`computable`](Self::computable) on a result, if `like` needed it.
    pub fn rounded_like(self, like: &Self) -> Self {
        if like.re.ty == Type::F16 && self.re.ty == Type::F32 {
            self.each(|it| it.cast(Type::F16))
        } else {
            self
        }
    }

    /// Stretched to a shape, if it broadcasts to that.
    pub fn broadcast(&self, shape: &[usize]) -> Result<Self> {
        let own = self.shape();
        refuse_if!(
            broadcast_shapes(own, shape).is_none_or(|common| *common != *shape),
            Shape,
            "the shape {own:?} does not broadcast to {shape:?}"
        );
        Ok(self.each(|it| it.broadcast(shape)))
    }
}
