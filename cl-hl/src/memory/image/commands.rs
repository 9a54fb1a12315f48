use super::pixel::{Pixel, fill_color};
use super::region::{Region, RegionMut};
use crate::context::Queue;
use crate::driver::HostSlice;
use crate::engine::Command;
use crate::error::Result;
use crate::memory::buffer::{AsView, AsViewMut};
use crate::memory::lease::Lease;
use crate::memory::transfer::{HostSource, HostTarget, MappedImageMut, Scope, Transfer};
use crate::types::bytes_of;

/// Image transfers. Each takes a borrowed image or a region of one. In slices, pixels lie row after
/// row with no gaps.
impl Queue<'_> {
    /// Copies pixels from a slice, and returns when they are there.
    #[doc(alias = "clEnqueueWriteImage")]
    pub fn write_image<'a, P: Pixel, const N: usize>(
        &self,
        to: impl Into<RegionMut<'a, P, N>>,
        from: &[P],
    ) -> Result<()> {
        self.write_span(to.into().0.span(), from, None)
    }

    /// Copies pixels into a slice, and returns when they are there.
    #[doc(alias = "clEnqueueReadImage")]
    pub fn read_image<'a, P: Pixel, const N: usize>(
        &self,
        from: impl Into<Region<'a, P, N>>,
        to: &mut [P],
    ) -> Result<()> {
        self.read_span(from.into().0, to, None)
    }

    /// The pixels of an image or region.
    pub fn download_image<'a, P: Pixel, const N: usize>(
        &self,
        from: impl Into<Region<'a, P, N>>,
    ) -> Result<Vec<P>> {
        self.download_span(from.into().0)
    }

    /// The pixels of an image or region. This blocks until earlier commands on it have ended.
    #[doc(alias = "clEnqueueMapImage")]
    pub fn map_image<'a, P: Pixel, const N: usize>(
        &self,
        region: impl Into<RegionMut<'a, P, N>>,
    ) -> Result<MappedImageMut<'a, P, N>> {
        self.map_pixels(region.into().0)
    }
}

/// Image transfers that return at once, as [`write_async`](Self::write_async) and its kin do.
impl<'ctx> Queue<'ctx> {
    /// Starts a [`write_image`](Self::write_image), and gives `from` back.
    pub fn write_image_async<'a, P: Pixel, const N: usize, H: HostSource<P>>(
        &self,
        to: impl Into<RegionMut<'a, P, N>>,
        from: H,
    ) -> Result<Transfer<'ctx, H>> {
        self.future(self.start_write(to.into().0.span(), from)?)
    }

    /// Starts a [`read_image`](Self::read_image), and gives `to` back.
    pub fn read_image_async<'a, P: Pixel, const N: usize, H: HostTarget<P>>(
        &self,
        from: impl Into<Region<'a, P, N>>,
        to: H,
    ) -> Result<Transfer<'ctx, H>> {
        self.future(self.start_read(from.into().0, to)?)
    }

    /// Starts a [`download_image`](Self::download_image).
    pub fn download_image_async<'a, P: Pixel, const N: usize>(
        &self,
        from: impl Into<Region<'a, P, N>>,
    ) -> Result<Transfer<'ctx, Vec<P>>> {
        self.future(self.start_download(from.into().0)?)
    }
}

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
        self.copy_span::<P>(to.into().0.span(), from.into().0, None)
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
        let pixels = Lease::temporary(self, to.0.span().bytes())?;
        self.fill_span(pixels.span(), pixel)?;
        self.copy_span::<P>(to.0.span(), pixels.span(), None)
    }

    /// Copies pixels into a buffer or view of as many elements, without waiting.
    #[doc(alias = "clEnqueueCopyImageToBuffer")]
    pub fn copy_image_to_buffer<'a, P: Pixel, const N: usize>(
        &self,
        to: &mut impl AsViewMut<P>,
        from: impl Into<Region<'a, P, N>>,
    ) -> Result<()> {
        self.copy_span::<P>(to.as_view_mut().span, from.into().0, None)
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

impl<'scope> Scope<'scope, '_> {
    /// Starts a [`Queue::write_image`]. The image is borrowed for this call only.
    pub fn write_image<'a, P: Pixel, const N: usize>(
        &'scope self,
        queue: &Queue<'_>,
        to: impl Into<RegionMut<'a, P, N>>,
        from: &'scope [P],
    ) -> Result<()> {
        self.start(queue, to.into().0.span(), HostSlice::source(from), None)
    }

    /// Starts a [`Queue::read_image`]. The image is borrowed for this call only.
    pub fn read_image<'a, P: Pixel, const N: usize>(
        &'scope self,
        queue: &Queue<'_>,
        from: impl Into<Region<'a, P, N>>,
        to: &'scope mut [P],
    ) -> Result<()> {
        self.start(queue, from.into().0, HostSlice::target(to), None)
    }
}
