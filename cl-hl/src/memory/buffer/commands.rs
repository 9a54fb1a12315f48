use super::front::Buffer;
use super::view::{AsView, AsViewMut};
use crate::context::Queue;
use crate::error::Result;
use crate::memory::transfer::{Mapped, MappedMut};
use crate::types::ClType;
use std::ops::RangeBounds;

/// Commands that stay on the device. They return at once.
impl Queue<'_> {
    /// Copies between buffers or views of the same length.
    #[doc(alias = "clEnqueueCopyBuffer")]
    pub fn copy<T: ClType>(&self, to: &mut impl AsViewMut<T>, from: &impl AsView<T>) -> Result<()> {
        self.copy_span::<T>(to.as_view_mut().span, from.as_view().span, None)
    }

    /// Sets every element of a buffer or view.
    #[doc(alias = "clEnqueueFillBuffer")]
    pub fn fill<T: ClType>(&self, to: &mut impl AsViewMut<T>, value: T) -> Result<()> {
        self.fill_span(to.as_view_mut().span, value)
    }
}

/// Mapping. These block until earlier commands on the buffer have ended.
impl Queue<'_> {
    /// The buffer's elements as a slice.
    #[doc(alias = "clEnqueueMapBuffer")]
    pub fn map<'a, T: ClType>(&self, buffer: &'a mut Buffer<'_, T>) -> Result<MappedMut<'a, T>> {
        self.map_range(buffer, ..)
    }

    /// The elements in `range` as a slice.
    pub fn map_range<'a, T: ClType>(
        &self,
        buffer: &'a mut Buffer<'_, T>,
        range: impl RangeBounds<usize>,
    ) -> Result<MappedMut<'a, T>> {
        self.map_span_mut(buffer.lease.exclusive().slice(range, size_of::<T>())?)
    }

    /// The elements in `range` for reading, which saves the copy back to the device.
    pub fn map_read<'a, T: ClType>(
        &self,
        buffer: &'a mut Buffer<'_, T>,
        range: impl RangeBounds<usize>,
    ) -> Result<Mapped<'a, T>> {
        self.map_span(buffer.lease.exclusive().slice(range, size_of::<T>())?)
    }
}
