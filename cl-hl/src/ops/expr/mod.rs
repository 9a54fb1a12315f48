//! Expressions: what users write, as a graph whose nodes have one axis, or none for a number.

mod functions;
mod operators;

use super::element::{Element, Number, Typed};
use crate::codegen::Operation;
use crate::error::Result;
use crate::fusion::{Linear, Memory, Node, Rule, Type, too_large};
use crate::memory::{AsView, Buffer, View, ViewMut};
use std::marker::PhantomData;

/// The longest chain of operations in an expression.
const MAX_DEPTH: usize = 256;

/// An array of `T` that is described but not yet computed. It borrows the buffers that it reads.
///
/// Operators on `&buffer`, on views and on other expressions make one; so do [`expr`], [`index`],
/// [`uniform`](super::uniform) and [`normal`](super::normal). A number stands for an array of any
/// length that is full of it. A clone is cheap, and is computed only once where both copies are used.
///
/// ```
/// use cl_hl::{Context, ops};
///
/// let ctx = Context::new()?;
/// let queue = ctx.queue()?;
/// let x = queue.upload(&[-3i32, 4, 12])?;
/// let size = ops::expr(&x).abs();
/// let capped = size.clone().gt(10).select(0, size * 2);
/// assert_eq!(queue.download(&ops::eval(&queue, capped)?)?, [6, 8, 0]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
///
/// # Arithmetic
/// Integers wrap. `x / 0` is 0 and `x % 0` is `x`; `MIN / -1` is `MIN` and `MIN % -1` is 0. Floats
/// round after each operation, as in Rust.
///
/// # Limits
/// An expression may be 256 operations deep, have 1,024 steps in all, and read 48 inputs (distinct
/// buffers, and numbers). Running a larger one is an `Unsupported` error.
#[must_use = "an expression computes nothing until an operation such as `ops::eval` runs it"]
pub struct Expr<'a, T> {
    part: Part<'a>,
    value: PhantomData<T>,
}

#[derive(Clone)]
struct Part<'a> {
    node: Node<'a>,
    /// In the user's operations.
    depth: usize,
}

impl Part<'_> {
    /// An [`index`] as wide as the device allows, and anything else as it is.
    fn narrowed(self) -> Self {
        match &self.node.operands[..] {
            [index] if index.ty == Type::INDEX && self.depth == 0 => {
                Self { node: index.clone(), ..self }
            }
            _ => self,
        }
    }
}

impl<'a, T: Typed> Expr<'a, T> {
    pub(super) fn leaf(node: Node<'a>) -> Self {
        Self { part: Part { node: node.cast(T::TYPE), depth: 0 }, value: PhantomData }
    }

    fn call<const N: usize>(operation: Operation, operands: [Part<'a>; N]) -> Self {
        let depth = 1 + operands.iter().map(|operand| operand.depth).max().unwrap_or(0);
        let operands = operands.map(|operand| operand.node);
        let node = match check(&operands, depth) {
            Ok(()) => Node::each(Rule::Map(operation), T::TYPE, operands.into()),
            Err(error) => Node::refused(error, T::TYPE, operands[0].shape.clone()),
        };
        Self { part: Part { node, depth }, value: PhantomData }
    }

    pub(super) fn node(&self) -> &Node<'a> {
        &self.part.node
    }

    /// Its node, unless that has no length.
    pub(super) fn array(&self) -> Result<&Node<'a>> {
        self.node().check()?;
        refuse_if!(
            self.node().rank() == 0,
            Range,
            "the expression has only numbers, so it has no length; use a buffer or `ops::index(len)` in it"
        );
        Ok(self.node())
    }
}

fn check(operands: &[Node<'_>], depth: usize) -> Result<()> {
    operands.iter().try_for_each(Node::check)?;
    let mut lengths = operands.iter().flat_map(|it| it.shape.first());
    if let Some((first, other)) =
        lengths.next().and_then(|first| Some((first, lengths.find(|&it| it != first)?)))
    {
        return Err(error!(
            Range,
            "the expression combines arrays of {first} and {other} elements; `slice` the longer one"
        ));
    }
    if depth > MAX_DEPTH { Err(too_large(MAX_DEPTH, "operations in a chain")) } else { Ok(()) }
}

/// The elements of a view, as they lie in memory.
pub(super) fn memory_of<'a, E: Element>(view: View<'a, E>) -> Node<'a> {
    Node::dense(Memory::Given(view.span), E::TYPE, &[view.len()])
}

impl<T> Clone for Expr<'_, T> {
    fn clone(&self) -> Self {
        Self { part: self.part.clone(), value: PhantomData }
    }
}

debug_as!([T] for Expr<'_, T>, |it| "Expr({}, depth {})", it.part.node.ty.name(), it.part.depth);

/// What can stand for an array of `T`: an [`Expr`], a `&Buffer`, a view or a number.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an array or a number of the type that is needed here",
    note = "borrow a buffer (`&x`), upload a slice or `Vec` first, and convert other elements with `ops::expr(&x).cast()`"
)]
pub trait IntoExpr<'a, T>: sealed::Sealed {
    /// The same, as an expression.
    fn into_expr(self) -> Expr<'a, T>;
}

mod sealed {
    pub trait Sealed {}
}

impl<T> sealed::Sealed for Expr<'_, T> {}

impl<'a, T> IntoExpr<'a, T> for Expr<'a, T> {
    fn into_expr(self) -> Self {
        self
    }
}

impl<T: Number> sealed::Sealed for T {}

#[diagnostic::do_not_recommend]
impl<'a, T: Number> IntoExpr<'a, T> for T {
    fn into_expr(self) -> Expr<'a, T> {
        Expr::leaf(Node::number(self.into_constant()))
    }
}

impl<E> sealed::Sealed for View<'_, E> {}

impl<'a, E: Element> IntoExpr<'a, E::Value> for View<'a, E> {
    fn into_expr(self) -> Expr<'a, E::Value> {
        Expr::leaf(memory_of(self))
    }
}

macro_rules! borrowed_arrays {
    ($($array:ident)*) => {$(
        impl<E> sealed::Sealed for &$array<'_, E> {}

        impl<'a, E: Element> IntoExpr<'a, E::Value> for &'a $array<'_, E> {
            fn into_expr(self) -> Expr<'a, E::Value> {
                self.as_view().into_expr()
            }
        }
    )*};
}
borrowed_arrays!(Buffer View ViewMut);

/// A buffer, view or number as an expression, to call [`Expr`]'s methods on.
pub fn expr<'a, T>(array: impl IntoExpr<'a, T>) -> Expr<'a, T> {
    array.into_expr()
}

/// The array `0, 1, .. len - 1`, which takes no memory. On a device without
/// [64-bit integers](crate::Feature::Int64), [`cast`](Expr::cast) it first.
///
/// ```
/// use cl_hl::{Context, ops};
///
/// let ctx = Context::new()?;
/// let queue = ctx.queue()?;
/// let steps = ops::eval(&queue, ops::index(3).cast::<f32>() * 0.5)?;
/// assert_eq!(queue.download(&steps)?, [0.0, 0.5, 1.0]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
pub fn index<'a>(len: usize) -> Expr<'a, u64> {
    Expr::leaf(Node::position(&[len], Linear::of(0)))
}
