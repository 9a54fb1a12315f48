use super::block::{Address, COARSE};
use super::{SvmSpan, SvmView, SvmViewMut};
use crate::engine::{Command, Stamp, keep_until_ended};
use crate::error::Result;
use crate::memory::{Fillable, Filling, fill};
use crate::queue::Queue;
use crate::transfer::{Mapped, MappedMut, Scope, check_lengths, with_room};
use crate::types::{ClType, element_size};
use cl_core::{Blocking, MapFlags};
use std::ptr::{self, NonNull};
use std::sync::Arc;

/// Given the address of a coarse block, a driver copies the device's bytes, not the mapped ones.
fn check_is_plain<T>(verb: &str, host: *const [T]) -> Result<()> {
    if host.is_empty() || !COARSE.contains(host.addr()) {
        return Ok(());
    }
    Err(error!(
        Argument,
        "{verb}: the slice is itself mapped shared memory; drop its guard and use `copy_svm`"
    ))
}

/// Shared virtual memory. Each command takes a borrowed [`Svm`](crate::Svm) or a slice of one.
impl Queue<'_> {
    /// The elements as a host slice. This blocks until earlier commands on the memory have ended,
    /// and none can be issued while the guard lives.
    #[doc(alias = "clEnqueueSVMMap", alias = "clEnqueueSVMUnmap")]
    pub fn map_svm<'a, T: ClType>(
        &self,
        svm: impl Into<SvmViewMut<'a, T>>,
    ) -> Result<MappedMut<'a, T>> {
        let slice = svm.into().0;
        let (span, track) = (slice.span, &slice.span.block.track);
        self.check_owns_svm(span)?;
        let first = NonNull::new(span.address().cast::<T>()).unwrap_or(NonNull::dangling());
        let guard = Mapped { elements: NonNull::slice_from_raw_parts(first, slice.len()), track };
        if slice.is_empty() {
            return self.ctx.verdict().map(|()| MappedMut(guard));
        }
        let mut is_mapped = false;
        let submitted =
            self.submit_with_event(Command::new("map_svm", &[track.write()]), |core, events| {
                let flags = MapFlags::READ | MapFlags::WRITE;
                // SAFETY: the span lies inside its memory, and every later command ends the mapping first.
                unsafe {
                    core.enqueue_svm_map(Blocking::No, flags, span.address(), span.size, events)
                }?;
                is_mapped = true;
                Ok(())
            });
        if is_mapped {
            let address = Address(first.cast());
            track.note_mapping(&self.lane, move |core, events| {
                let Address(first) = { address };
                // SAFETY: this runs when the guard is gone, and not again after it has succeeded.
                unsafe { core.enqueue_svm_unmap(first.as_ptr(), events) }
            });
        }
        self.finish_transfer(Some(submitted?)).map(|()| MappedMut(guard))
    }

    /// Copies from a host slice of the same length, and returns when the data is there.
    pub fn write_svm<'a, T: ClType>(
        &self,
        to: impl Into<SvmViewMut<'a, T>>,
        from: &[T],
    ) -> Result<()> {
        // SAFETY: the transfer ends before this returns.
        self.finish_transfer(unsafe { self.start_svm_write(to.into().0.span, from) }?)
    }

    /// Copies into a host slice of the same length, and returns when the data is there.
    pub fn read_svm<'a, T: ClType>(
        &self,
        from: impl Into<SvmView<'a, T>>,
        to: &mut [T],
    ) -> Result<()> {
        // SAFETY: the slice is borrowed exclusively, and the transfer ends before this returns.
        self.finish_transfer(unsafe { self.start_svm_read(from.into(), to) }?)
    }

    /// The contents of shared virtual memory.
    pub fn download_svm<'a, T: ClType>(&self, from: impl Into<SvmView<'a, T>>) -> Result<Vec<T>> {
        let from = from.into();
        let mut values = with_room(from.len())?;
        let room = ptr::slice_from_raw_parts_mut(values.as_mut_ptr(), from.len());
        // SAFETY: the `Vec` has the room, and a read that succeeds has written every element.
        unsafe {
            self.finish_transfer(self.start_svm_read(from, room)?)?;
            values.set_len(from.len());
        }
        Ok(values)
    }

    /// Copies between shared virtual memory of the same length, without waiting.
    #[doc(alias = "clEnqueueSVMMemcpy")]
    pub fn copy_svm<'a, 'b, T: ClType>(
        &self,
        to: impl Into<SvmViewMut<'a, T>>,
        from: impl Into<SvmView<'b, T>>,
    ) -> Result<()> {
        let (to, from) = (to.into().0, from.into());
        self.ctx.check_owns(to.span.block.ctx, "the destination")?;
        self.ctx.check_owns(from.span.block.ctx, "the source")?;
        check_lengths("copy_svm", to.len(), from.len())?;
        self.copy_svm_span(to.span, from.span)
    }

    /// Sets every element, without waiting.
    #[doc(alias = "clEnqueueSVMMemFill")]
    pub fn fill_svm<'a, T: ClType>(
        &self,
        to: impl Into<SvmViewMut<'a, T>>,
        value: T,
    ) -> Result<()> {
        let to = to.into().0.span;
        self.check_owns_svm(to)?;
        fill(&Filling(self, "fill_svm", to), value)
    }

    fn check_owns_svm(&self, span: SvmSpan<'_>) -> Result<()> {
        self.ctx.check_owns(span.block.ctx, "the shared virtual memory")
    }

    /// # Safety
    /// As for [`start_write`](Self::start_write).
    unsafe fn start_svm_write<T: ClType>(
        &self,
        to: SvmSpan<'_>,
        from: *const [T],
    ) -> Result<Option<Arc<Stamp>>> {
        self.check_owns_svm(to)?;
        check_lengths("write_svm", to.size / element_size::<T>(), from.len())?;
        check_is_plain("write_svm", from)?;
        let uses = [to.block.track.write()];
        // SAFETY: by the caller's promise; the lengths agree, and the command is ordered as a write.
        self.start_transfer(Command::moving("write_svm", to.size, &uses), |core, events| unsafe {
            core.enqueue_svm_copy(Blocking::No, to.address(), from.cast(), to.size, events)
        })
    }

    /// # Safety
    /// As for [`start_read`](Self::start_read).
    unsafe fn start_svm_read<T: ClType>(
        &self,
        from: SvmView<'_, T>,
        to: *mut [T],
    ) -> Result<Option<Arc<Stamp>>> {
        self.check_owns_svm(from.span)?;
        check_lengths("read_svm", to.len(), from.len())?;
        check_is_plain("read_svm", to)?;
        let (uses, from) = ([from.span.block.track.read()], from.span);
        // SAFETY: by the caller's promise, and the lengths agree.
        self.start_transfer(Command::moving("read_svm", from.size, &uses), |core, events| unsafe {
            core.enqueue_svm_copy(Blocking::No, to.cast(), from.address(), from.size, events)
        })
    }

    /// The spans have one size and do not overlap.
    fn copy_svm_span(&self, to: SvmSpan<'_>, from: SvmSpan<'_>) -> Result<()> {
        if to.size > 0 {
            let uses = [to.block.track.write(), from.block.track.read()];
            // SAFETY: each span lies inside its memory, and the command is ordered against both.
            self.submit(Command::moving("copy_svm", to.size, &uses), |core, events| unsafe {
                core.enqueue_svm_copy(Blocking::No, to.address(), from.address(), to.size, events)
            })?;
        }
        Ok(())
    }
}

impl Fillable for Filling<'_, SvmSpan<'_>> {
    fn place(&self) -> (usize, usize) {
        (self.2.start, self.2.size)
    }

    fn fill<T: Copy>(&self, pattern: &T) -> Result<()> {
        let &Self(queue, verb, to) = self;
        let uses = [to.block.track.write()];
        // SAFETY: the span lies inside its memory, and the command is ordered as a write.
        let filled = queue.submit(Command::moving(verb, to.size, &uses), |core, events| unsafe {
            core.enqueue_svm_fill(to.address(), pattern, to.size, events)
        });
        filled.map(drop)
    }

    fn begin_with<T: ClType>(&self, seed: Vec<T>) -> Result<()> {
        let start = self.2.part(0, size_of_val(&seed[..]));
        // SAFETY: the seed fits the span, and is kept until the write has ended.
        if let Some(stamp) = unsafe { self.0.start_svm_write(start, &raw const seed[..]) }? {
            keep_until_ended(&stamp, seed);
        }
        Ok(())
    }

    fn repeat(&self, offset: usize, size: usize) -> Result<()> {
        self.0.copy_svm_span(self.2.part(offset, size), self.2.part(0, size))
    }
}

impl<'scope> Scope<'scope, '_> {
    /// Starts a [`Queue::write_svm`]. The shared memory is borrowed for this call only.
    pub fn write_svm<'a, T: ClType>(
        &'scope self,
        queue: &Queue<'_>,
        to: impl Into<SvmViewMut<'a, T>>,
        from: &'scope [T],
    ) -> Result<()> {
        // SAFETY: the slice is borrowed until the scope has drained the stamp.
        self.start(queue, || unsafe { queue.start_svm_write(to.into().0.span, from) })
    }

    /// Starts a [`Queue::read_svm`]. The shared memory is borrowed for this call only.
    pub fn read_svm<'a, T: ClType>(
        &'scope self,
        queue: &Queue<'_>,
        from: impl Into<SvmView<'a, T>>,
        to: &'scope mut [T],
    ) -> Result<()> {
        // SAFETY: the slice is borrowed exclusively until the scope has drained the stamp.
        self.start(queue, || unsafe { queue.start_svm_read(from.into(), to) })
    }
}
