use super::view::{Aliased, AsView, AsViewMut, View, ViewMut, WithOffset, viewable};
use crate::error::Result;
use crate::memory::fronts::lengths;
use crate::memory::lease::Lease;
use crate::types::ClType;
use bytemuck::Pod;
use std::marker::PhantomData;
use std::ops::RangeBounds;

/// Elements of type `T` in device memory, made by a [`Queue`](crate::Queue).
///
/// Commands read it through `&` and write it through `&mut`. It may be dropped while commands still
/// use it.
///
/// ```
/// let ctx = cl_hl::Context::new()?;
/// let queue = ctx.queue()?;
/// let x = queue.upload(&[1, 2, 3, 4])?;
/// let mut y = queue.zeros::<i32>(4)?;
/// queue.copy(&mut y.slice_mut(..2)?, &x.slice(2..)?)?;
/// assert_eq!(queue.download(&y)?, [3, 4, 0, 0]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
pub struct Buffer<'ctx, T> {
    pub(crate) lease: Lease<'ctx>,
    element: PhantomData<T>,
}

impl<'ctx, T: ClType> Buffer<'ctx, T> {
    /// The lease's size is a multiple of `T`'s, and its alignment suits `T`.
    pub(crate) fn new(lease: Lease<'ctx>) -> Self {
        Self { lease, element: PhantomData }
    }

    /// A kernel argument that may be written without an exclusive borrow.
    #[inline]
    pub fn aliased(&self) -> Aliased<'_, T> {
        self.as_view().aliased()
    }

    /// [`View::with_offset`] of the whole buffer.
    pub fn with_offset(&self) -> WithOffset<'_, T> {
        self.as_view().with_offset()
    }

    /// The same bytes as elements of another type. An error drops the buffer; to keep it, cast a
    /// view instead.
    pub fn cast<U: ClType + Pod>(self) -> Result<Buffer<'ctx, U>>
    where
        T: Pod,
    {
        self.as_view().cast::<U>()?;
        Ok(Buffer::new(self.lease))
    }
}

lengths!(['ctx] Buffer<'ctx, T>, |buffer| buffer.lease.span());
viewable!(mut Buffer, |buffer| buffer.lease.span());
debug_as!([T: ClType] for Buffer<'_, T>, |it| "Buffer<{}>({} elements)", T::LAYOUT, it.len());
