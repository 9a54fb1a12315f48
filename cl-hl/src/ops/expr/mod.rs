//! Expressions: what users write, kept as a graph until an operation lowers it to a formula.

pub(super) mod formula;
mod functions;
mod operators;
mod source;

use super::element::{Constant, Element, Number, Type, Typed};
use crate::codegen::Operation;
use crate::engine::Span;
use crate::launch::ArgList;
use crate::memory::{AsView, Buffer, View, ViewMut};
use std::marker::PhantomData;
use std::sync::Arc;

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
    node: Arc<Node<'a>>,
    value: PhantomData<T>,
}

struct Node<'a> {
    action: Action<'a>,
    result: Type,
    operands: Vec<Arc<Node<'a>>>,
    depth: usize,
}

enum Action<'a> {
    Load(Input<'a>),
    Constant(Constant),
    /// The element's position in an array of this length.
    Index(usize),
    /// Of random numbers. It is passed in halves, so that it needs no 64-bit integers.
    Seed(u64),
    Call(Operation),
    /// Stands for what was too deep, which bounds the recursion of lowering and of `drop`.
    TooDeep,
}

/// Device memory whose element type is known at run time only.
#[derive(Clone, Copy)]
struct Input<'a> {
    span: Span<'a>,
    element: Type,
    push: for<'b> fn(Span<'b>, &mut ArgList<'b>),
}

impl<'a, T: Typed> Expr<'a, T> {
    fn leaf(action: Action<'a>) -> Self {
        Self::from_node(Node { action, result: T::TYPE, operands: Vec::new(), depth: 0 })
    }

    fn call<const N: usize>(operation: Operation, operands: [Arc<Node<'a>>; N]) -> Self {
        let depth = 1 + operands.iter().map(|operand| operand.depth).max().unwrap_or(0);
        let (action, operands) = match depth {
            ..=MAX_DEPTH => (Action::Call(operation), operands.into()),
            _ => (Action::TooDeep, Vec::new()),
        };
        Self::from_node(Node { action, result: T::TYPE, operands, depth })
    }

    fn from_node(node: Node<'a>) -> Self {
        Self { node: Arc::new(node), value: PhantomData }
    }

    /// `len` values of one of random.cl's distributions.
    pub(super) fn random(distribution: &'static str, len: usize, seed: u64) -> Self {
        let seed = Expr::<u64>::leaf(Action::Seed(seed));
        Self::call(Operation::Call(distribution), [seed.node, index(len).node])
    }
}

impl<T> Clone for Expr<'_, T> {
    fn clone(&self) -> Self {
        Self { node: Arc::clone(&self.node), value: PhantomData }
    }
}

debug_as!([T] for Expr<'_, T>, |it| "Expr({}, depth {})", it.node.result.name(), it.node.depth);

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
        Expr::leaf(Action::Constant(self.into_constant()))
    }
}

impl<E> sealed::Sealed for View<'_, E> {}

impl<'a, E: Element> IntoExpr<'a, E::Value> for View<'a, E> {
    fn into_expr(self) -> Expr<'a, E::Value> {
        Expr::leaf(Action::Load(Input {
            span: self.span,
            element: E::TYPE,
            push: |span, args| _ = args.push(View::<E>::new(span).with_offset()),
        }))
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
    Expr::leaf(Action::Index(len))
}
