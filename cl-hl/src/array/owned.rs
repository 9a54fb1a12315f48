//! Arrays that own their memory.

use super::element::Element;
use super::expr::{Expr, operands};
use super::graphs::Parts;
use super::view_mut::ArrayViewMut;
use crate::context::Queue;
use crate::error::Result;
use crate::fusion::{Plan, Shape, elements_in};
use crate::memory::{AsView, Buffer};
use std::marker::PhantomData;

/// Elements in device memory, with a shape of up to 8 axes. They lie in row-major order: neighbours along
/// the last axis are neighbours in memory.
///
/// It keeps the queue that it was made with, and has all the methods of an [`Expr`]. Kernels and
/// transfers take it as they take a buffer.
///
/// ```
/// use cl_hl::Context;
/// use cl_hl::array::Array;
///
/// let queue = Context::shared()?.queue()?;
/// let mut x = Array::range(&queue, 0, 6, 1)?.into_shape([2, 3])?;
/// x.update(|x| &x * 10 + x.flip(1))?;
/// x.slice_mut((.., 0))?.assign(-1)?;
/// assert_eq!(x.to_string(), "[[-1, 11, 20],\n [-1, 44, 53]]");
/// # Ok::<(), cl_hl::Error>(())
/// ```
pub struct Array<'ctx, T> {
    pub(super) queue: Queue<'ctx>,
    pub(super) bytes: Buffer<'ctx, u8>,
    pub(super) shape: Shape,
    element: PhantomData<T>,
}

impl<'ctx, T: Element> Array<'ctx, T> {
    /// The buffer has the elements of the shape.
    pub(super) fn new<S>(queue: &Queue<'ctx>, shape: &[usize], buffer: Buffer<'ctx, S>) -> Self {
        Self {
            queue: queue.clone(),
            bytes: Buffer::new(buffer.lease),
            shape: shape.into(),
            element: PhantomData,
        }
    }

    /// The parts are those of a `T`.
    pub(super) fn compute(queue: &Queue<'ctx>, parts: &Parts<'_>) -> Result<Self> {
        let bytes = Plan::compute::<u8>(queue, &parts.nodes())?;
        Ok(Self::new(queue, parts.shape(), bytes))
    }

    pub(super) fn parts(&self) -> Parts<'_> {
        Parts::in_memory(self.bytes.as_view().span, T::PART, T::IS_COMPLEX, &self.shape)
    }

    /// The length of each axis. An array without axes has one element.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The number of axes.
    pub fn ndim(&self) -> usize {
        self.shape.len()
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        elements_in(&self.shape)
    }

    /// Whether an axis has length zero.
    pub fn is_empty(&self) -> bool {
        self.shape.contains(&0)
    }

    /// The queue that its work goes to.
    pub fn queue(&self) -> &Queue<'ctx> {
        &self.queue
    }

    /// All of it, as an expression.
    pub fn view(&self) -> Expr<'_, 'ctx, T> {
        Expr::new(&self.queue, self.parts())
    }

    /// All of it, to be changed.
    pub fn view_mut(&mut self) -> ArrayViewMut<'_, 'ctx, T> {
        ArrayViewMut::new(&self.queue, self.parts())
    }

    /// Its memory, for a program that goes on without shapes.
    pub fn into_buffer(self) -> Buffer<'ctx, T::Stored> {
        Buffer::new(self.bytes.lease)
    }
}

operands! {
    &'a Array<'ctx, T>, |it| it.view();
    &&'a Array<'ctx, T>, |it| it.view();
}
