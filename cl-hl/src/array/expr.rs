//! Expressions, and how a call adds to one.

use super::element::{Element, Sealed};
use super::graphs::{Caller, Parts, check_rank};
use crate::context::Queue;
use crate::error::{Error, Result};
use crate::fusion::Node;
use std::marker::PhantomData;
use std::panic::Location;

/// An array that is described but not yet computed, or a view of one that is. It borrows the arrays
/// that it reads.
///
/// Its methods take `&self`, so a part can be used twice. A mistake, such as shapes
/// that do not fit, is kept in the expression and reported by whatever runs it.
///
/// ```
/// use cl_hl::array::Array;
/// use cl_hl::{Context, ErrorKind};
///
/// let queue = Context::shared()?.queue()?;
/// let x = Array::from_slice(&queue, [2, 2], &[0.0f32, 0.0, 5.0, 5.0])?;
/// let e = (&x - x.max_axis(1).insert_axis(1)).exp();
/// let softmax = &e / e.sum_axis(1).insert_axis(1);
/// assert_eq!(softmax.to_vec()?, [0.5; 4]);
///
/// let wrong = softmax + x.flatten();
/// assert_eq!(wrong.eval().unwrap_err().kind(), ErrorKind::Shape);
/// # Ok::<(), cl_hl::Error>(())
/// ```
///
/// It runs on the queue of the first array in it.
#[must_use = "an expression computes nothing until `eval`, `assign` or a read runs it"]
pub struct Expr<'a, 'ctx, T> {
    /// A plain number has none.
    queue: Option<&'a Queue<'ctx>>,
    parts: Result<Parts<'a>>,
    element: PhantomData<T>,
}

impl<'a, 'ctx, T> Expr<'a, 'ctx, T> {
    pub(super) fn new(queue: &'a Queue<'ctx>, parts: Parts<'a>) -> Self {
        Self { queue: Some(queue), parts: Ok(parts), element: PhantomData }
    }

    /// The length of each axis, or the mistake that it holds.
    pub fn shape(&self) -> Result<&[usize]> {
        self.parts.as_ref().map(Parts::shape).map_err(Error::clone)
    }
}

impl<T> Clone for Expr<'_, '_, T> {
    fn clone(&self) -> Self {
        Self { parts: self.parts.clone(), ..*self }
    }
}

print_as!(Debug[T] for Expr<'_, '_, T>, |it, f| match it.shape() {
    Ok(shape) => write!(f, "Expr(shape={shape:?})"),
    Err(error) => write!(f, "Expr({error})"),
});

/// What can stand for an array of `T`: an `&Array`, an [`Expr`] or a reference to one, or a single `T`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an array or a number of the type that is needed here",
    note = "borrow an array (`&a`), and convert other elements with `.cast()`"
)]
pub trait IntoExpr<'a, 'ctx, T>: Operand<'a, 'ctx, T> {
    /// Lets a function of your own take whatever the library's methods take.
    fn into_expr(self) -> Expr<'a, 'ctx, T>;
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an array or a number of the type that is needed here"
)]
pub trait Operand<'a, 'ctx, T> {}

macro_rules! operands {
    ($($type:ty, |$it:ident| $expr:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, 'ctx, T: Element> $crate::array::expr::Operand<'a, 'ctx, T> for $type {}

        #[diagnostic::do_not_recommend]
        impl<'a, 'ctx, T: Element> $crate::array::expr::IntoExpr<'a, 'ctx, T> for $type {
            fn into_expr(self) -> Expr<'a, 'ctx, T> {
                let $it = self;
                $expr
            }
        }
    )*};
}
pub(super) use operands;

operands! {
    Expr<'a, 'ctx, T>, |it| it;
    &Expr<'a, 'ctx, T>, |it| it.clone();
    T, |it| Expr { queue: None, parts: Ok(number(it)), element: PhantomData };
}

pub(super) fn number<'a, T: Sealed>(value: T) -> Parts<'a> {
    let (re, im) = T::constants(value);
    Parts { re: Node::number(re), im: im.map(Node::number) }
}

/// One operation of the user's. It finds the queue among the operands, and says where an error comes from.
pub(super) struct Call<'a, 'ctx> {
    pub caller: Caller,
    queue: Option<&'a Queue<'ctx>>,
    /// An operand has brought the error, which says where it comes from already.
    is_inherited: bool,
}

impl<'a, 'ctx> Call<'a, 'ctx> {
    #[track_caller]
    pub fn new(name: &'static str) -> Self {
        Self { caller: Caller { name, at: Location::caller() }, queue: None, is_inherited: false }
    }

    /// Runs `work`, and makes an expression or a result of what it gives.
    #[track_caller]
    pub fn run<R: Outcome<'a, 'ctx>>(
        name: &'static str,
        work: impl FnOnce(&mut Self) -> Result<R::Inner>,
    ) -> R {
        let mut call = Self::new(name);
        let inner = work(&mut call);
        R::finish(call, inner)
    }

    pub fn take<T, E: IntoExpr<'a, 'ctx, T>>(&mut self, operand: E) -> Result<Parts<'a>> {
        let Expr { queue, parts, .. } = operand.into_expr();
        (self.queue, self.is_inherited) = (self.queue.or(queue), parts.is_err());
        parts
    }

    pub fn take_all<T, E: IntoExpr<'a, 'ctx, T>>(
        &mut self,
        operands: impl IntoIterator<Item = E>,
    ) -> Result<Vec<Parts<'a>>> {
        operands.into_iter().map(|it| self.take(it)).collect()
    }

    pub fn queue(&self) -> Result<&'a Queue<'ctx>> {
        self.queue.ok_or_else(|| error!(Argument, "it has only numbers, and needs an array"))
    }

    /// One of several expressions that it gives.
    pub fn expr<T>(&self, parts: Parts<'a>) -> Expr<'a, 'ctx, T> {
        let parts = check_rank(parts.shape().len()).and_then(|()| parts.check()).map(|()| parts);
        Expr {
            queue: self.queue,
            parts: parts.map_err(|error| self.blame(error)),
            element: PhantomData,
        }
    }

    fn blame(&self, error: Error) -> Error {
        if self.is_inherited { error } else { error.during(self.caller) }
    }
}

/// What a call gives: an expression, or the result of work that is done at once.
pub(super) trait Outcome<'a, 'ctx> {
    type Inner;

    fn finish(call: Call<'a, 'ctx>, inner: Result<Self::Inner>) -> Self;
}

impl<'a, 'ctx, T> Outcome<'a, 'ctx> for Expr<'a, 'ctx, T> {
    type Inner = Parts<'a>;

    fn finish(call: Call<'a, 'ctx>, parts: Result<Parts<'a>>) -> Self {
        match parts {
            Ok(parts) => call.expr(parts),
            Err(error) => {
                Self { queue: call.queue, parts: Err(call.blame(error)), element: PhantomData }
            }
        }
    }
}

impl<'a, 'ctx, R> Outcome<'a, 'ctx> for Result<R> {
    type Inner = R;

    fn finish(call: Call<'a, 'ctx>, result: Self) -> Self {
        result.map_err(|error| call.blame(error))
    }
}
