//! New arrays.

use super::element::{Element, Float, Number, Real};
use super::expr::{Call, Expr, number};
use super::graphs::{Parts, check_shape, sequences};
use super::owned::Array;
use super::shape::{IntoShape, lengths_of};
use crate::context::Queue;
use crate::error::Result;
use crate::fusion::{Node, elements_in};
use crate::memory::{AsView, Buffer};
use crate::types::ClType;

fn check_fits(shape: &[usize], len: usize) -> Result<()> {
    check_shape(shape)?;
    let needed = elements_in(shape);
    require!(needed == len, Shape, "the shape {shape:?} has {needed} elements, but there are {len}")
}

/// Making arrays.
impl<'ctx, T: Element> Array<'ctx, T> {
    /// Uploads elements that are in row-major order.
    #[track_caller]
    #[doc(alias = "asarray", alias = "from_shape_vec")]
    pub fn from_slice(queue: &Queue<'ctx>, shape: impl IntoShape, elements: &[T]) -> Result<Self> {
        let shape = &lengths_of(shape);
        Call::run("from_slice", |_| {
            check_fits(shape, elements.len())?;
            Ok(Self::new(queue, shape, queue.upload(&T::to_stored(elements))?))
        })
    }

    /// Gives a shape to a buffer of the queue's context, without a copy. An error drops the buffer;
    /// [`Expr::from_buffer`] only borrows it.
    #[track_caller]
    pub fn from_buffer(
        queue: &Queue<'ctx>,
        shape: impl IntoShape,
        buffer: Buffer<'ctx, T>,
    ) -> Result<Self>
    where
        T: ClType,
    {
        let shape = &lengths_of(shape);
        Call::run("from_buffer", |_| {
            queue
                .ctx
                .driver
                .check_owns(buffer.as_view().span.resource().context(), "the buffer")?;
            check_fits(shape, buffer.len()).map(|()| Self::new(queue, shape, buffer))
        })
    }

    /// Gives it another shape that has as many elements, without a copy. After an error it is as it was.
    #[track_caller]
    pub fn set_shape(&mut self, shape: impl IntoShape) -> Result<()> {
        let shape = lengths_of(shape);
        Call::run("set_shape", |_| check_fits(&shape, self.len()).map(|()| self.shape = shape))
    }

    /// [`set_shape`](Self::set_shape) for a chain of calls. An error drops the array.
    #[track_caller]
    pub fn into_shape(mut self, shape: impl IntoShape) -> Result<Self> {
        self.set_shape(shape).map(|()| self)
    }

    /// Full of zeros, or of `false`.
    #[track_caller]
    pub fn zeros(queue: &Queue<'ctx>, shape: impl IntoShape) -> Result<Self> {
        let shape = &lengths_of(shape);
        Call::run("zeros", |_| {
            check_shape(shape)?;
            Ok(Self::new(queue, shape, queue.zeros::<T::Stored>(elements_in(shape))?))
        })
    }

    /// Full of ones, or of `true`.
    #[track_caller]
    pub fn ones(queue: &Queue<'ctx>, shape: impl IntoShape) -> Result<Self> {
        let one =
            Parts::real(Node::literal(T::PART.constant(1.0))).with_imaginary_part(T::IS_COMPLEX);
        Self::make("ones", queue, shape, |shape| one.each(|it| it.broadcast(shape)))
    }

    /// Full of one value.
    #[track_caller]
    #[doc(alias = "full")]
    pub fn from_elem(queue: &Queue<'ctx>, shape: impl IntoShape, value: T) -> Result<Self> {
        Self::make("from_elem", queue, shape, |shape| number(value).each(|it| it.broadcast(shape)))
    }

    /// The `n` x `n` matrix with ones on its diagonal.
    #[track_caller]
    pub fn eye(queue: &Queue<'ctx>, n: usize) -> Result<Self>
    where
        T: Number,
    {
        let ones = || Node::counter(2, 0, n).eq(Node::counter(2, 1, n)).cast(T::PART);
        Self::make("eye", queue, [n, n], |_| Parts::real(ones()).with_imaginary_part(T::IS_COMPLEX))
    }

    /// `start`, `start + step` and so on, while that is before `end`.
    #[track_caller]
    #[doc(alias = "arange")]
    pub fn range(queue: &Queue<'ctx>, start: T, end: T, step: T) -> Result<Self>
    where
        T: Real,
    {
        let [start, end, step] = [start, end, step].map(|it| T::constants(it).0);
        Call::run("range", |_| Self::compute(queue, &sequences::range(start, end, step)?))
    }

    /// `len` evenly spaced numbers from `start` to `end`, with both.
    #[track_caller]
    pub fn linspace(queue: &Queue<'ctx>, start: T, end: T, len: usize) -> Result<Self>
    where
        T: Float,
    {
        let [start, end] = [start, end].map(|it| T::constants(it).0);
        Self::make("linspace", queue, len, |_| sequences::linspace(start, end, len))
    }

    /// Random floats from 0 up to but without 1, or integers over their whole range. They are those of
    /// [`ops::uniform`](crate::ops::uniform): the same for a seed on every device, and not for cryptography.
    #[track_caller]
    #[doc(alias = "random", alias = "rand")]
    pub fn uniform(queue: &Queue<'ctx>, shape: impl IntoShape, seed: u64) -> Result<Self>
    where
        T: Real,
    {
        Self::make("uniform", queue, shape, |shape| sequences::uniform(T::PART, shape, seed))
    }

    /// Normally distributed numbers with mean 0 and variance 1.
    #[track_caller]
    #[doc(alias = "randn")]
    pub fn normal(queue: &Queue<'ctx>, shape: impl IntoShape, seed: u64) -> Result<Self>
    where
        T: Float,
    {
        let values = |shape: &[usize]| Node::normal(T::PART.widened(), shape, seed).cast(T::PART);
        Self::make("normal", queue, shape, |shape| Parts::real(values(shape)))
    }

    #[track_caller]
    fn make(
        name: &'static str,
        queue: &Queue<'ctx>,
        shape: impl IntoShape,
        values: impl FnOnce(&[usize]) -> Parts<'static>,
    ) -> Result<Self> {
        let shape = &lengths_of(shape);
        Call::run(name, |_| check_shape(shape).and_then(|()| Self::compute(queue, &values(shape))))
    }
}

impl<'a, 'ctx, T: Element + ClType> Expr<'a, 'ctx, T> {
    /// Reads a buffer or a view as an array of this shape, without a copy.
    #[track_caller]
    pub fn from_buffer(
        queue: &'a Queue<'ctx>,
        shape: impl IntoShape,
        buffer: &'a impl AsView<T>,
    ) -> Self {
        let (view, shape) = (buffer.as_view(), &lengths_of(shape));
        Call::run("from_buffer", |call| {
            check_fits(shape, view.len())?;
            call.take(Self::new(queue, Parts::in_memory(view.span, T::PART, T::IS_COMPLEX, shape)))
        })
    }
}
