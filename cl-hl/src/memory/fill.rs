use crate::context::Queue;
use crate::driver::Route;
use crate::engine::{Command, Resource, Span};
use crate::error::Result;
use crate::types::{ClType, bytes_of};

pub(crate) const GUARD_BYTE: u8 = 0xa5;
/// How many bytes of a pattern the host repeats before the device takes over.
const SEED_SIZE: usize = 4096;

impl Queue<'_> {
    /// Fills a buffer or shared virtual memory, which starts and ends on a whole `value`.
    pub(super) fn fill_span<T: ClType>(&self, to: Span<'_>, value: T) -> Result<()> {
        if let Some(fill) = Command::fill(to, bytes_of(&[value]), None) {
            return self.submit(&fill).map(drop);
        }
        let seed = vec![value; SEED_SIZE.min(to.bytes()).div_ceil(size_of::<T>())];
        let mut done = size_of_val(&seed[..]);
        match Command::fill(to.piece(0, done), bytes_of(&seed), None) {
            Some(fill) => _ = self.submit(&fill)?,
            None => _ = self.start_write(to.piece(0, done), seed.clone())?,
        }
        while done < to.bytes() {
            let next = to.piece(done, done);
            let spans = (next, to.piece(0, next.bytes()));
            let Route::Direct(copy) = Command::copy(&self.ctx.driver, spans, size_of::<T>(), None)?
            else {
                return Err(error!(Unsupported, "this memory cannot be filled with {}", T::LAYOUT));
            };
            self.submit(&copy)?;
            done += next.bytes();
        }
        Ok(())
    }

    pub(super) fn clear_span(&self, to: Span<'_>) -> Result<()> {
        match Command::fill(to, bytes_of(&[0u32]), Some([0; 4])) {
            Some(fill) => self.submit(&fill).map(drop),
            None => self.fill_span(to, 0u8),
        }
    }

    pub(crate) fn paint_guard(&self, resource: &Resource) -> Result<()> {
        Span::margin(resource).map_or(Ok(()), |guard| self.fill_span(guard, GUARD_BYTE))
    }
}
