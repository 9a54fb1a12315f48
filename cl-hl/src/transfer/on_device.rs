use super::direct::check_lengths;
use crate::engine::Command;
use crate::error::Result;
use crate::memory::{AsView, AsViewMut, Span};
use crate::queue::Queue;
use crate::types::ClType;
use cl_core::MemFlags;

/// The largest pattern that drivers fill with.
pub(crate) const LARGEST_PATTERN: usize = 128;
/// How many bytes of any other pattern the host repeats before the device takes over.
pub(crate) const SEED_SIZE: usize = 4096;

/// Commands that stay on the device. They return at once.
impl Queue<'_> {
    /// Copies between buffers or views of the same length.
    #[doc(alias = "clEnqueueCopyBuffer")]
    pub fn copy<T: ClType>(&self, to: &mut impl AsViewMut<T>, from: &impl AsView<T>) -> Result<()> {
        let (to, from) = (to.as_view_mut(), from.as_view());
        self.ctx.check_owns(to.span.ctx, "the destination")?;
        self.ctx.check_owns(from.span.ctx, "the source")?;
        check_lengths("copy", to.len(), from.len())?;
        self.copy_span(to.span, from.span)
    }

    /// Sets every element of a buffer or view.
    #[doc(alias = "clEnqueueFillBuffer")]
    pub fn fill<T: ClType>(&self, to: &mut impl AsViewMut<T>, value: T) -> Result<()> {
        let to = to.as_view_mut().span;
        self.ctx.check_owns(to.ctx, "the buffer")?;
        if to.size == 0 || size_of::<T>().is_power_of_two() && size_of::<T>() <= LARGEST_PATTERN {
            return self.fill_span(to, &value);
        }
        let seed = vec![value; SEED_SIZE.min(to.size).div_ceil(size_of::<T>())];
        let (mut done, seed) = (
            size_of_val(&seed[..]),
            self.ctx.as_core().create_buffer_from(MemFlags::READ_ONLY, &seed)?,
        );
        let seed = self.ctx.shared.hold(seed);
        self.submit(
            Command::moving("fill", done, &[to.allocation.track.write()]),
            // SAFETY: nothing else knows the seed, it fits the span, and the command is ordered as a write.
            |core, events| unsafe {
                core.enqueue_copy_buffer((&to.allocation.mem, to.start), (&seed, 0), done, events)
            },
        )?;
        while done < to.size {
            let more = done.min(to.size - done);
            self.copy_span(to.part(done, more), to.part(0, more))?;
            done += more;
        }
        Ok(())
    }

    pub(super) fn fill_with_zeros(&self, to: Span<'_>) -> Result<()> {
        if (to.start | to.size).is_multiple_of(size_of::<u32>()) {
            self.fill_span(to, &0u32)
        } else {
            self.fill_span(to, &0u8)
        }
    }

    /// The span starts and ends on a whole pattern.
    fn fill_span<T: Copy>(
        &self,
        Span { allocation, start, size, .. }: Span<'_>,
        pattern: &T,
    ) -> Result<()> {
        if size > 0 {
            self.submit(
                Command::moving("fill", size, &[allocation.track.write()]),
                // SAFETY: the span lies inside its buffer, and the command is ordered as a write.
                |core, events| unsafe {
                    core.enqueue_fill_buffer(&allocation.mem, pattern, start, size, events)
                },
            )?;
        }
        Ok(())
    }

    /// The spans have one size and do not overlap.
    fn copy_span(&self, to: Span<'_>, from: Span<'_>) -> Result<()> {
        if to.size > 0 {
            let uses = [to.allocation.track.write(), from.allocation.track.read()];
            // SAFETY: both spans lie inside their buffers, and the command is ordered against both.
            self.submit(Command::moving("copy", to.size, &uses), |core, events| unsafe {
                core.enqueue_copy_buffer(
                    (&to.allocation.mem, to.start),
                    (&from.allocation.mem, from.start),
                    to.size,
                    events,
                )
            })?;
        }
        Ok(())
    }
}
