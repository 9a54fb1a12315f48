use super::direct::check_lengths;
use crate::error::Result;
use crate::memory::{AsView, AsViewMut, Filling, fill};
use crate::queue::Queue;
use crate::types::ClType;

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
        fill(&Filling(self, "fill", to), value)
    }
}
