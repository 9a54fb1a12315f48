use crate::error::Result;
use crate::memory::{AsView, AsViewMut, View};
use crate::queue::Queue;
use crate::staging::{Direction, prefer_huge_pages};
use crate::types::ClType;
use std::ptr;

/// An empty `Vec` with room for `len` elements.
pub(crate) fn with_room<T: ClType>(len: usize) -> Result<Vec<T>> {
    let mut values = Vec::<T>::new();
    values.try_reserve_exact(len).map_err(|_| {
        error!(OutOfMemory, "the host cannot allocate {len} elements of {}", T::LAYOUT)
    })?;
    prefer_huge_pages(values.as_mut_ptr().cast(), len * size_of::<T>());
    Ok(values)
}

/// Transfers that return when the data is there. They may be [staged](crate::Staging); if the
/// driver refuses a large one half-way, its destination holds a part of the data.
impl Queue<'_> {
    /// Copies `from` into a buffer or view of the same length.
    #[doc(alias = "clEnqueueWriteBuffer")]
    pub fn write<T: ClType>(&self, to: &mut impl AsViewMut<T>, from: &[T]) -> Result<()> {
        let to = to.as_view_mut();
        // SAFETY: the slice is only read, and this blocks until the driver is done with it.
        let stamp = unsafe {
            if self.stage(Direction::Write, to.as_view(), ptr::from_ref(from).cast_mut())? {
                None
            } else {
                self.start_write(&to, from)?
            }
        };
        self.finish_transfer(stamp)
    }

    /// Copies a buffer or view into a slice of the same length.
    #[doc(alias = "clEnqueueReadBuffer")]
    pub fn read<T: ClType>(&self, from: &impl AsView<T>, to: &mut [T]) -> Result<()> {
        // SAFETY: the slice is borrowed exclusively.
        unsafe { self.read_into(Direction::Read, from.as_view(), to) }
    }

    /// The contents of a buffer or view.
    pub fn download<T: ClType>(&self, from: &impl AsView<T>) -> Result<Vec<T>> {
        let from = from.as_view();
        let mut values = with_room(from.len())?;
        let room = ptr::slice_from_raw_parts_mut(values.as_mut_ptr(), from.len());
        // SAFETY: the `Vec` has the room, and after a successful read every element is written.
        unsafe {
            self.read_into(Direction::Download, from, room)?;
            values.set_len(from.len());
        }
        Ok(values)
    }

    /// # Safety
    /// `to` is valid for writes, and nothing else uses it during the call.
    unsafe fn read_into<T: ClType>(
        &self,
        direction: Direction,
        from: View<'_, T>,
        to: *mut [T],
    ) -> Result<()> {
        // SAFETY: by the caller's promise, and this blocks until the driver is done with `to`.
        let stamp = unsafe {
            if self.stage(direction, from, to)? { None } else { self.start_read(from, to)? }
        };
        self.finish_transfer(stamp)
    }
}
