use crate::error::Result;
use crate::memory::{AsView, AsViewMut};
use crate::queue::Queue;
use crate::types::ClType;
use std::ptr;

/// An empty `Vec` with room for `len` elements.
pub(crate) fn with_room<T: ClType>(len: usize) -> Result<Vec<T>> {
    let mut values = Vec::new();
    values.try_reserve_exact(len).map_err(|_| {
        error!(OutOfMemory, "the host cannot allocate {len} elements of {}", T::LAYOUT)
    })?;
    Ok(values)
}

/// Transfers that return when the data is there.
impl Queue<'_> {
    /// Copies `from` into a buffer or view of the same length.
    #[doc(alias = "clEnqueueWriteBuffer")]
    pub fn write<T: ClType>(&self, to: &mut impl AsViewMut<T>, from: &[T]) -> Result<()> {
        // SAFETY: the next line blocks until the driver is done with the slice.
        let stamp = unsafe { self.start_write(&to.as_view_mut(), from) }?;
        self.finish_transfer(stamp)
    }

    /// Copies a buffer or view into a slice of the same length.
    #[doc(alias = "clEnqueueReadBuffer")]
    pub fn read<T: ClType>(&self, from: &impl AsView<T>, to: &mut [T]) -> Result<()> {
        // SAFETY: the next line blocks until the driver is done with the slice.
        let stamp = unsafe { self.start_read(from.as_view(), to) }?;
        self.finish_transfer(stamp)
    }

    /// The contents of a buffer or view.
    pub fn download<T: ClType>(&self, from: &impl AsView<T>) -> Result<Vec<T>> {
        let from = from.as_view();
        let mut values = with_room(from.len())?;
        // SAFETY: the `Vec` has the room, and the next line blocks until the driver is done with it.
        let stamp = unsafe {
            self.start_read(from, ptr::slice_from_raw_parts_mut(values.as_mut_ptr(), from.len()))
        }?;
        self.finish_transfer(stamp)?;
        // SAFETY: the read has succeeded, so every element is written.
        unsafe { values.set_len(from.len()) };
        Ok(values)
    }
}
