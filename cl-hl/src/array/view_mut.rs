//! Parts of arrays that can be changed.

use super::element::Element;
use super::expr::{Expr, operands};
use super::graphs::Parts;
use crate::context::Queue;
use std::marker::PhantomData;

/// A part of an [`Array`](super::Array) that can be changed. [`slice_mut`](super::Array::slice_mut) makes one.
pub struct ViewMut<'a, 'ctx, T> {
    pub(super) queue: &'a Queue<'ctx>,
    pub(super) parts: Parts<'a>,
    element: PhantomData<&'a mut T>,
}

impl<'a, 'ctx, T: Element> ViewMut<'a, 'ctx, T> {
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

    /// The same, for a shorter time.
    pub(super) fn view_mut(&mut self) -> ViewMut<'_, 'ctx, T> {
        ViewMut::new(self.queue, self.parts.clone())
    }
}

debug_as!([T] for ViewMut<'_, '_, T>, |it| "ViewMut(shape={:?})", it.parts.shape());

operands! {
    &'a ViewMut<'_, 'ctx, T>, |it| it.view();
}
