//! Parts of arrays that can be changed.

use super::element::Element;
use super::expr::{Call, Expr, operands};
use super::graphs::Parts;
use crate::context::Queue;
use crate::error::Result;
use crate::memory::ViewMut;
use std::marker::PhantomData;

/// A part of an [`Array`](super::Array) that can be changed. [`slice_mut`](super::Array::slice_mut) makes one.
///
/// ```
/// let queue = cl_hl::Context::shared()?.queue()?;
/// let mut x = cl_hl::array::Array::<i32>::ones(&queue, [2, 2])?;
/// x.slice_mut((.., 1))?.update(|column| column + 4)?;
/// assert_eq!(x.to_vec()?, [1, 5, 1, 5]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
pub struct ArrayViewMut<'a, 'ctx, T> {
    pub(super) queue: &'a Queue<'ctx>,
    pub(super) parts: Parts<'a>,
    element: PhantomData<&'a mut T>,
}

impl<'a, 'ctx, T: Element> ArrayViewMut<'a, 'ctx, T> {
    /// The parts read memory that is borrowed exclusively, and no element twice.
    pub(super) fn new(queue: &'a Queue<'ctx>, parts: Parts<'a>) -> Self {
        Self { queue, parts, element: PhantomData }
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        self.parts.shape()
    }

    /// Its elements, as an expression.
    pub fn view(&self) -> Expr<'_, 'ctx, T> {
        Expr::new(self.queue, self.parts.clone())
    }

    /// Its memory, for kernels and `ops` to write. A view with gaps has none, which is a `Shape` error.
    #[track_caller]
    pub fn into_buffer_mut(self) -> Result<ViewMut<'a, T::Stored>> {
        Call::run("into_buffer_mut", |_| self.parts.span().map(ViewMut::new))
    }

    /// The same, for a shorter time.
    pub(super) fn view_mut(&mut self) -> ArrayViewMut<'_, 'ctx, T> {
        ArrayViewMut::new(self.queue, self.parts.clone())
    }
}

debug_as!([T] for ArrayViewMut<'_, '_, T>, |it| "ArrayViewMut(shape={:?})", it.parts.shape());

operands! {
    &'a ArrayViewMut<'_, 'ctx, T>, |it| it.view();
}
