use crate::engine::{Command, Track};
use crate::error::Result;
use crate::memory::{Buffer, HostAccess, Span, View};
use crate::queue::Queue;
use crate::types::ClType;
use cl_core::{Blocking, MapFlags};
use std::fmt;
use std::ops::{Deref, DerefMut, RangeBounds};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

/// Device memory that the host may read. It derefs to a slice, and dropping it ends the mapping.
#[doc(alias = "clEnqueueUnmapMemObject")]
pub struct Mapped<'a, T> {
    pub(crate) elements: NonNull<[T]>,
    /// Of the memory, which is borrowed exclusively for `'a`.
    pub(crate) track: &'a Track,
}

/// Device memory that the host may read and write. It derefs to a slice, and dropping it ends the
/// mapping. If it is leaked, the memory's next use does that.
///
/// ```
/// let ctx = cl_hl::Context::new()?;
/// let queue = ctx.queue()?;
/// let mut x = queue.zeros::<f32>(2)?;
/// queue.map(&mut x)?[0] = 7.0;
/// assert_eq!(queue.download(&x)?, [7.0, 0.0]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
pub struct MappedMut<'a, T>(pub(crate) Mapped<'a, T>);

// SAFETY: a guard is a borrow of a slice, and any thread may end a mapping.
unsafe impl<T: ClType> Send for Mapped<'_, T> {}
// SAFETY: as for `Send`.
unsafe impl<T: ClType> Sync for Mapped<'_, T> {}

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
        let view = Buffer::slice(buffer, range)?;
        self.check_host_use("map", view.span, HostAccess::ReadWrite)?;
        self.begin_mapping(view, MapFlags::READ | MapFlags::WRITE).map(MappedMut)
    }

    /// The elements in `range` for reading, which saves the copy back to the device.
    pub fn map_read<'a, T: ClType>(
        &self,
        buffer: &'a mut Buffer<'_, T>,
        range: impl RangeBounds<usize>,
    ) -> Result<Mapped<'a, T>> {
        let view = Buffer::slice(buffer, range)?;
        self.check_host_use("map", view.span, HostAccess::ReadOnly)?;
        self.begin_mapping(view, MapFlags::READ)
    }

    /// The view's whole buffer is this context's and is borrowed exclusively for `'a`.
    pub(crate) fn begin_mapping<'a, T: ClType>(
        &self,
        view: View<'a, T>,
        flags: MapFlags,
    ) -> Result<Mapped<'a, T>> {
        let Span { allocation, start, size, .. } = view.span;
        let mut guard = Mapped {
            elements: NonNull::slice_from_raw_parts(NonNull::dangling(), 0),
            track: &allocation.track,
        };
        if view.is_empty() {
            return self.ctx.verdict().map(|()| guard);
        }
        let mem = self.ctx.shared.hold(allocation.mem.try_clone()?);
        let mut address = std::ptr::null_mut();
        let submitted = self.submit_with_event(
            Command::new("map", &[allocation.track.write()]),
            |core, events| {
                // SAFETY: the span lies inside the buffer, and every later command ends the mapping first.
                address = unsafe {
                    core.enqueue_map_buffer(&mem, Blocking::No, flags, start, size, events)
                }?;
                Ok(())
            },
        );
        if !address.is_null() {
            let address = AtomicPtr::new(address);
            // SAFETY: this runs when the guard is gone, and not again after it has succeeded.
            allocation.track.note_mapping(&self.lane, move |core, events| unsafe {
                core.enqueue_unmap(&mem, address.load(Relaxed), events)
            });
        }
        self.finish_transfer(Some(submitted?))?;
        let Some(first) = NonNull::new(address.cast::<T>()).filter(|first| first.is_aligned())
        else {
            return Err(error!(
                Driver,
                "map: the driver's address {address:p} is not aligned for {}; use `read` and `write`",
                T::LAYOUT
            ));
        };
        guard.elements = NonNull::slice_from_raw_parts(first, view.len());
        Ok(guard)
    }
}

impl<T> Deref for Mapped<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the elements are mapped and aligned, and no command can be issued on them.
        unsafe { self.elements.as_ref() }
    }
}

impl<T> Deref for MappedMut<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for MappedMut<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for `deref`, and they are mapped for writing.
        unsafe { self.0.elements.as_mut() }
    }
}

impl<T> Drop for Mapped<'_, T> {
    fn drop(&mut self) {
        // After a failure the memory's next use tries again, and reports it.
        if let Err(error) = self.track.end_mapping() {
            error.log("ending a mapping");
        }
    }
}

impl<T: fmt::Debug> fmt::Debug for Mapped<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self[..].fmt(f)
    }
}

impl<T: fmt::Debug> fmt::Debug for MappedMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
