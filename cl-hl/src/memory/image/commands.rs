use super::pixel::{Pixel, fill_color};
use super::region::{Region, RegionMut};
use crate::context::Queue;
use crate::engine::Command;
use crate::error::Result;
use crate::memory::buffer::{AsView, AsViewMut};
use crate::memory::contents::Repeated;
use crate::memory::transfer::MappedImageMut;
use crate::types::bytes_of;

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
        self.copy_span::<P>(to.into().0.span(), from.into().span, None)
    }

    /// Sets every pixel to exactly these bits, without waiting.
    #[doc(alias = "clEnqueueFillImage")]
    pub fn fill_image<'a, P: Pixel, const N: usize>(
        &self,
        to: impl Into<RegionMut<'a, P, N>>,
        pixel: P,
    ) -> Result<()> {
        let to = to.into();
        let format = to.0.span().resource().image_shape().map(|shape| shape.format);
        let color = format.and_then(|format| fill_color(bytemuck::bytes_of(&pixel), format));
        if let Some(fill) = Command::fill(to.0.span(), bytes_of(&[pixel]), color) {
            return self.submit(&fill).map(drop);
        }
        let pixels = self.temporary(to.0.span().bytes(), Repeated(pixel))?;
        self.copy_span::<P>(to.0.span(), pixels.span(), None)
    }

    /// Copies pixels into a buffer or view of as many elements, without waiting.
    #[doc(alias = "clEnqueueCopyImageToBuffer")]
    pub fn copy_image_to_buffer<'a, P: Pixel, const N: usize>(
        &self,
        to: &mut impl AsViewMut<P>,
        from: impl Into<Region<'a, P, N>>,
    ) -> Result<()> {
        self.copy_span::<P>(to.as_view_mut().span, from.into().span, None)
    }

    /// Copies pixels from a buffer or view of as many elements, without waiting.
    #[doc(alias = "clEnqueueCopyBufferToImage")]
    pub fn copy_buffer_to_image<'a, P: Pixel, const N: usize>(
        &self,
        to: impl Into<RegionMut<'a, P, N>>,
        from: &impl AsView<P>,
    ) -> Result<()> {
        self.copy_span::<P>(to.into().0.span(), from.as_view().span, None)
    }
}

impl Queue<'_> {
    /// The pixels of an image or region. This blocks until earlier commands on it have ended.
    #[doc(alias = "clEnqueueMapImage")]
    pub fn map_image<'a, P: Pixel, const N: usize>(
        &self,
        region: impl Into<RegionMut<'a, P, N>>,
    ) -> Result<MappedImageMut<'a, P, N>> {
        self.map_pixels(region.into().0.0)
    }
}
