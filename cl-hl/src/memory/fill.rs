//! Filling, for any memory that the driver can fill, write and copy within.

use super::Span;
use crate::engine::Command;
use crate::error::Result;
use crate::queue::Queue;
use crate::quirks::MOST_FILL_PATTERNS;
use crate::types::ClType;
use cl_core::MemFlags;

/// The largest pattern that drivers fill with.
const LARGEST_PATTERN: usize = 128;
/// How many bytes of a pattern the host repeats before the device takes over.
const SEED_SIZE: usize = 4096;

/// A queue, the name of its commands, and the bytes that they are to fill.
pub(crate) struct Filling<'a, S>(pub &'a Queue<'a>, pub &'static str, pub S);

/// The commands that a fill is made of. Offsets count from the start of the bytes.
pub(crate) trait Fillable {
    /// Where the bytes start in their allocation, and how many they are.
    fn place(&self) -> (usize, usize);

    /// The driver's own fill, of all the bytes.
    fn fill<T: Copy>(&self, pattern: &T) -> Result<()>;

    /// Writes the first bytes, without waiting.
    fn begin_with<T: ClType>(&self, seed: Vec<T>) -> Result<()>;

    /// Copies the first `size` bytes to `offset`, which is not less than that.
    fn repeat(&self, offset: usize, size: usize) -> Result<()>;
}

/// The bytes start and end on a whole `value`.
pub(crate) fn fill<T: ClType>(to: &impl Fillable, value: T) -> Result<()> {
    let ((start, size), unit) = (to.place(), size_of::<T>());
    if size == 0 {
        return Ok(());
    }
    if unit.is_power_of_two()
        && unit <= LARGEST_PATTERN
        && (start + size) / unit <= MOST_FILL_PATTERNS
    {
        return to.fill(&value);
    }
    let seed = vec![value; SEED_SIZE.min(size).div_ceil(unit)];
    let mut done = size_of_val(&seed[..]);
    to.begin_with(seed)?;
    while done < size {
        let more = done.min(size - done);
        to.repeat(done, more)?;
        done += more;
    }
    Ok(())
}

pub(crate) fn fill_with_zeros(to: &impl Fillable) -> Result<()> {
    let (start, size) = to.place();
    if (start | size).is_multiple_of(size_of::<u32>()) { fill(to, 0u32) } else { fill(to, 0u8) }
}

impl Fillable for Filling<'_, Span<'_>> {
    fn place(&self) -> (usize, usize) {
        (self.2.start, self.2.size)
    }

    fn fill<T: Copy>(&self, pattern: &T) -> Result<()> {
        let &Self(queue, verb, Span { allocation, start, size, .. }) = self;
        let uses = [allocation.track.write()];
        // SAFETY: the span lies inside its buffer, and the command is ordered as a write.
        let filled = queue.submit(Command::moving(verb, size, &uses), |core, events| unsafe {
            core.enqueue_fill_buffer(&allocation.mem, pattern, start, size, events)
        });
        filled.map(drop)
    }

    fn begin_with<T: ClType>(&self, seed: Vec<T>) -> Result<()> {
        let &Self(queue, verb, Span { allocation, start, ctx, .. }) = self;
        let (uses, size) = ([allocation.track.write()], size_of_val(&seed[..]));
        let seed = ctx.shared.hold(ctx.as_core().create_buffer_from(MemFlags::READ_ONLY, &seed)?);
        // SAFETY: nothing else knows the seed, it fits the span, and the command is ordered as a write.
        let copied = queue.submit(Command::moving(verb, size, &uses), |core, events| unsafe {
            core.enqueue_copy_buffer((&allocation.mem, start), (&seed, 0), size, events)
        });
        copied.map(drop)
    }

    fn repeat(&self, offset: usize, size: usize) -> Result<()> {
        self.0.copy_span(self.2.part(offset, size), self.2.part(0, size))
    }
}

impl Queue<'_> {
    /// The spans have one size and do not overlap.
    pub(crate) fn copy_span(&self, to: Span<'_>, from: Span<'_>) -> Result<()> {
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
