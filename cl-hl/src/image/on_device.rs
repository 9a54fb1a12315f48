//! Copies and fills of images.

use super::pixel::{describe, fill_color};
use super::region::check_len;
use super::{Pixel, Region, RegionMut};
use crate::engine::Command;
use crate::error::Result;
use crate::memory::{AsView, AsViewMut, Span, View, ViewMut};
use crate::queue::Queue;
use crate::rect::check_same_size;

/// Image commands that stay on the device. Each takes a borrowed image or a region of one. In
/// buffers, pixels lie row after row with no gaps.
impl Queue<'_> {
    /// Copies between regions of one size and format, without waiting. Their kinds may differ: a
    /// 2-D image fits one layer of an array.
    #[doc(alias = "clEnqueueCopyImage")]
    pub fn copy_image<'a, 'b, P: Pixel, const N: usize, const M: usize>(
        &self,
        to: impl Into<RegionMut<'a, P, N>>,
        from: impl Into<Region<'b, P, M>>,
    ) -> Result<()> {
        let (verb, to, from) = ("copy_image", to.into().0, from.into());
        self.ctx.check_owns(to.image.ctx, "the destination")?;
        self.ctx.check_owns(from.image.ctx, "the source")?;
        check_same_size::<N, M>(verb, to.part, from.part)?;
        let (to_shape, from_shape) = (to.image.shape, from.image.shape);
        if to_shape.format != from_shape.format {
            return Err(error!(
                Argument,
                "{verb}: the destination has the format {} and the source has {}; convert with a kernel, or copy through a buffer",
                describe(to_shape.format),
                describe(from_shape.format)
            ));
        }
        if to.part.is_empty() {
            return Ok(());
        }
        if let Some(to) = to.in_buffer() {
            return self.copy_image_to_buffer(&mut ViewMut::new(to), from);
        }
        if let Some(from) = from.in_buffer() {
            return self.copy_buffer_to_image(RegionMut(to), &View::new(from));
        }
        if to_shape.kind != from_shape.kind {
            // Between kinds the specification copies only one row or slice at a time.
            // SAFETY: the first copy writes every element.
            let mut between = unsafe { self.uninit(from.len()) }?;
            self.copy_image_to_buffer(&mut between, from)?;
            return self.copy_buffer_to_image(RegionMut(to), &between);
        }
        let uses = [to.image.track().write(), from.image.track().read()];
        // SAFETY: each region lies inside its image, and the command is ordered against both.
        self.submit(Command::moving(verb, to.bytes(), &uses), |core, events| unsafe {
            core.enqueue_copy_image(to.corner(), from.corner(), to.part.size, events)
        })
        .map(drop)
    }

    /// Sets every pixel to exactly these bits, without waiting.
    #[doc(alias = "clEnqueueFillImage")]
    pub fn fill_image<'a, P: Pixel, const N: usize>(
        &self,
        to: impl Into<RegionMut<'a, P, N>>,
        pixel: P,
    ) -> Result<()> {
        let to = to.into().0;
        self.ctx.check_owns(to.image.ctx, "the image")?;
        if to.part.is_empty() {
            return Ok(());
        }
        if let Some(to) = to.in_buffer() {
            return self.fill(&mut ViewMut::new(to), pixel);
        }
        let Some(color) = fill_color(bytemuck::bytes_of(&pixel), to.image.shape.format) else {
            // SAFETY: the fill writes every element.
            let mut pixels = unsafe { self.uninit(to.len()) }?;
            self.fill(&mut pixels, pixel)?;
            return self.copy_buffer_to_image(RegionMut(to), &pixels);
        };
        let uses = [to.image.track().write()];
        // SAFETY: the region lies inside its image, and the command is ordered as a write.
        self.submit(Command::moving("fill_image", to.bytes(), &uses), |core, events| unsafe {
            core.enqueue_fill_image(to.corner(), color, to.part.size, events)
        })
        .map(drop)
    }

    /// Copies pixels into a buffer or view of as many elements, without waiting.
    #[doc(alias = "clEnqueueCopyImageToBuffer")]
    pub fn copy_image_to_buffer<'a, P: Pixel, const N: usize>(
        &self,
        to: &mut impl AsViewMut<P>,
        from: impl Into<Region<'a, P, N>>,
    ) -> Result<()> {
        let (verb, to, from) = ("copy_image_to_buffer", to.as_view_mut(), from.into());
        let Span { ctx, allocation, start, .. } = to.span;
        self.ctx.check_owns(ctx, "the buffer")?;
        self.ctx.check_owns(from.image.ctx, "the image")?;
        check_len(verb, from.size(), "buffer", to.len())?;
        if let Some(from) = from.in_buffer() {
            return self.copy(&mut { to }, &View::new(from));
        }
        if to.is_empty() {
            return Ok(());
        }
        if self.must_relay(from) {
            return self.relay_to_buffer(to, from);
        }
        let (uses, to) =
            ([allocation.track.write(), from.image.track().read()], (&*allocation.mem, start));
        // SAFETY: the view is as large as the region, and the command is ordered against both.
        self.submit(Command::moving(verb, from.bytes(), &uses), |core, events| unsafe {
            core.enqueue_copy_image_to_buffer(to, from.corner(), from.part.size, events)
        })
        .map(drop)
    }

    /// Copies pixels from a buffer or view of as many elements, without waiting.
    #[doc(alias = "clEnqueueCopyBufferToImage")]
    pub fn copy_buffer_to_image<'a, P: Pixel, const N: usize>(
        &self,
        to: impl Into<RegionMut<'a, P, N>>,
        from: &impl AsView<P>,
    ) -> Result<()> {
        let (verb, to, from) = ("copy_buffer_to_image", to.into().0, from.as_view());
        let Span { ctx, allocation, start, .. } = from.span;
        self.ctx.check_owns(to.image.ctx, "the image")?;
        self.ctx.check_owns(ctx, "the buffer")?;
        check_len(verb, to.size(), "buffer", from.len())?;
        if let Some(to) = to.in_buffer() {
            return self.copy(&mut ViewMut::new(to), &from);
        }
        if from.is_empty() {
            return Ok(());
        }
        if self.must_relay(to) {
            return self.relay_to_image(to, from);
        }
        let (uses, from) =
            ([to.image.track().write(), allocation.track.read()], (&*allocation.mem, start));
        // SAFETY: the view is as large as the region, and the command is ordered against both.
        self.submit(Command::moving(verb, to.bytes(), &uses), |core, events| unsafe {
            core.enqueue_copy_buffer_to_image(to.corner(), from, to.part.size, events)
        })
        .map(drop)
    }
}
