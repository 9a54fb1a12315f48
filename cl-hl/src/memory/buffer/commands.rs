use super::front::Buffer;
use super::view::{AsView, AsViewMut};
use crate::context::Queue;
use crate::driver::HostSlice;
use crate::error::Result;
use crate::memory::transfer::{HostSource, HostTarget, Mapped, MappedMut, Scope, Transfer};
use crate::types::ClType;
use std::ops::RangeBounds;

/// Transfers that return when the data is there. They may be [staged](crate::Staging); if the
/// driver refuses a large one half-way, its destination holds a part of the data.
impl Queue<'_> {
    /// Copies `from` into a buffer or view of the same length.
    #[doc(alias = "clEnqueueWriteBuffer")]
    pub fn write<T: ClType>(&self, to: &mut impl AsViewMut<T>, from: &[T]) -> Result<()> {
        self.write_span(to.as_view_mut().span, from, None)
    }

    /// Copies a buffer or view into a slice of the same length.
    #[doc(alias = "clEnqueueReadBuffer")]
    pub fn read<T: ClType>(&self, from: &impl AsView<T>, to: &mut [T]) -> Result<()> {
        self.read_span(from.as_view().span, to, None)
    }

    /// The contents of a buffer or view.
    pub fn download<T: ClType>(&self, from: &impl AsView<T>) -> Result<Vec<T>> {
        self.download_span(from.as_view().span)
    }
}

/// Transfers that return at once. Only if dropped transfers and buffers that are still under way have
/// [piled up](crate::Pool) do they first wait for the device.
impl<'ctx> Queue<'ctx> {
    /// Starts copying `from` into a buffer or view of the same length, and gives `from` back.
    pub fn write_async<T: ClType, H: HostSource<T>>(
        &self,
        to: &mut impl AsViewMut<T>,
        from: H,
    ) -> Result<Transfer<'ctx, H>> {
        self.future(self.start_write(to.as_view_mut().span, from)?)
    }

    /// Starts copying a buffer or view into `to`, which has the same length, and gives `to` back.
    pub fn read_async<T: ClType, H: HostTarget<T>>(
        &self,
        from: &impl AsView<T>,
        to: H,
    ) -> Result<Transfer<'ctx, H>> {
        self.future(self.start_read(from.as_view().span, to)?)
    }

    /// Starts copying a buffer or view into a new `Vec`.
    pub fn download_async<T: ClType>(
        &self,
        from: &impl AsView<T>,
    ) -> Result<Transfer<'ctx, Vec<T>>> {
        self.future(self.start_download(from.as_view().span)?)
    }
}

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

impl<'scope> Scope<'scope, '_> {
    /// Starts copying `from` into a buffer or view, which is borrowed for this call only.
    pub fn write<T: ClType>(
        &'scope self,
        queue: &Queue<'_>,
        to: &mut impl AsViewMut<T>,
        from: &'scope [T],
    ) -> Result<()> {
        self.start(queue, to.as_view_mut().span, HostSlice::source(from), None)
    }

    /// Starts copying a buffer or view, which is borrowed for this call only, into `to`.
    pub fn read<T: ClType>(
        &'scope self,
        queue: &Queue<'_>,
        from: &impl AsView<T>,
        to: &'scope mut [T],
    ) -> Result<()> {
        self.start(queue, from.as_view().span, HostSlice::target(to), None)
    }
}
