use super::view::{AsView, AsViewMut};
use crate::context::Queue;
use crate::driver::{HostSlice, Rect, Rectangles};
use crate::error::Result;
use crate::memory::transfer::Scope;
use crate::types::ClType;

/// Rectangles. Each side is some memory and a [`Rect`] in it, and both rectangles have one size.
impl Queue<'_> {
    /// Copies a rectangle of a slice into a buffer or view, and returns when it is there.
    #[doc(alias = "clEnqueueWriteBufferRect")]
    pub fn write_rect<T: ClType, const N: usize, const M: usize>(
        &self,
        to: &mut impl AsViewMut<T>,
        to_rect: impl Into<Rect<N>>,
        from: &[T],
        from_rect: impl Into<Rect<M>>,
    ) -> Result<()> {
        let to = to.as_view_mut();
        let sides = ((to_rect, to.len()), (from_rect, from.len()));
        let rectangles = Rectangles::new::<T, N, M>("write_rect", sides)?;
        self.write_span(to.span, from, Some(rectangles))
    }

    /// Copies a rectangle of a buffer or view into a slice, and returns when it is there.
    #[doc(alias = "clEnqueueReadBufferRect")]
    pub fn read_rect<T: ClType, const N: usize, const M: usize>(
        &self,
        from: &impl AsView<T>,
        from_rect: impl Into<Rect<M>>,
        to: &mut [T],
        to_rect: impl Into<Rect<N>>,
    ) -> Result<()> {
        let from = from.as_view();
        let sides = ((to_rect, to.len()), (from_rect, from.len()));
        let rectangles = Rectangles::new::<T, N, M>("read_rect", sides)?;
        self.read_span(from.span, to, Some(rectangles))
    }

    /// Copies a rectangle between buffers or views, without waiting.
    #[doc(alias = "clEnqueueCopyBufferRect")]
    pub fn copy_rect<T: ClType, const N: usize, const M: usize>(
        &self,
        to: &mut impl AsViewMut<T>,
        to_rect: impl Into<Rect<N>>,
        from: &impl AsView<T>,
        from_rect: impl Into<Rect<M>>,
    ) -> Result<()> {
        let (to, from) = (to.as_view_mut(), from.as_view());
        let sides = ((to_rect, to.len()), (from_rect, from.len()));
        let rectangles = Rectangles::new::<T, N, M>("copy_rect", sides)?;
        self.copy_span::<T>(to.span, from.span, Some(&rectangles))
    }
}

impl<'scope> Scope<'scope, '_> {
    /// Starts a [`Queue::write_rect`]. The buffer is borrowed for this call only.
    pub fn write_rect<T: ClType, const N: usize, const M: usize>(
        &'scope self,
        queue: &Queue<'_>,
        to: &mut impl AsViewMut<T>,
        to_rect: impl Into<Rect<N>>,
        from: &'scope [T],
        from_rect: impl Into<Rect<M>>,
    ) -> Result<()> {
        let to = to.as_view_mut();
        let sides = ((to_rect, to.len()), (from_rect, from.len()));
        let rectangles = Rectangles::new::<T, N, M>("write_rect", sides)?;
        self.start(queue, to.span, HostSlice::source(from), Some(rectangles))
    }

    /// Starts a [`Queue::read_rect`]. The buffer is borrowed for this call only.
    pub fn read_rect<T: ClType, const N: usize, const M: usize>(
        &'scope self,
        queue: &Queue<'_>,
        from: &impl AsView<T>,
        from_rect: impl Into<Rect<M>>,
        to: &'scope mut [T],
        to_rect: impl Into<Rect<N>>,
    ) -> Result<()> {
        let from = from.as_view();
        let sides = ((to_rect, to.len()), (from_rect, from.len()));
        let rectangles = Rectangles::new::<T, N, M>("read_rect", sides)?;
        self.start(queue, from.span, HostSlice::target(to), Some(rectangles))
    }
}
