use super::pixel::Pixel;
use super::region::{Region, RegionMut};
use crate::context::Context;
use crate::driver::{ImageKind, ImageShape, format_name};
use crate::engine::{Exclusive, Resource, Span};
use crate::error::Result;
use crate::memory::fronts::parts;
use cl_core::ImageFormat;
use std::marker::PhantomData;
use std::ops::Range;

/// Pixels of type `P` on `N` axes in device memory, made by [`Queue::image`](crate::Queue::image).
///
/// Commands read it through `&` and write it through `&mut`, and are ordered as on a buffer. It may
/// be dropped while they still use it.
///
/// ```
/// let ctx = cl_hl::Context::new()?;
/// let queue = ctx.queue()?;
/// let mut image = queue.image().zeros([3, 2])?;
/// queue.fill_image(image.region_mut([1..3, 1..2])?, [9u8; 4])?;
/// assert_eq!(queue.download_image(&image)?[3..], [[0; 4], [9; 4], [9; 4]]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
pub struct Image<'ctx, P, const N: usize = 2> {
    pub(crate) ctx: &'ctx Context,
    pub(crate) resource: Resource,
    shape: ImageShape,
    pixel: PhantomData<P>,
}

impl<'ctx, P: Pixel, const N: usize> Image<'ctx, P, N> {
    pub(crate) fn new(ctx: &'ctx Context, resource: Resource, shape: ImageShape) -> Self {
        Self { ctx, resource, shape, pixel: PhantomData }
    }

    /// The number of pixels on each axis. The last axis of an array counts its layers.
    #[doc(alias = "clGetImageInfo")]
    pub fn size(&self) -> [usize; N] {
        self.shape.whole.size()
    }

    /// Its type in kernels.
    pub fn kind(&self) -> ImageKind {
        self.shape.kind
    }

    /// How its pixels are stored.
    pub fn format(&self) -> ImageFormat {
        self.shape.format
    }

    /// The pixels in `ranges`, one for each axis, for reading.
    pub fn region(&self, ranges: [Range<usize>; N]) -> Result<Region<'_, P, N>> {
        Span::region(&self.resource, ranges).map(Region::new)
    }

    /// The pixels in `ranges`, one for each axis, for writing.
    pub fn region_mut(&mut self, ranges: [Range<usize>; N]) -> Result<RegionMut<'_, P, N>> {
        Exclusive::region(&mut self.resource, ranges).map(RegionMut::new)
    }
}

debug_as!([P: Pixel, const N: usize] for Image<'_, P, N>, |it|
    "Image<{}>({}, {:?}, {})", P::LAYOUT, it.kind(), it.size(), format_name(it.format()));

parts!([P: Pixel, const N: usize] [P, N] Image, Region, RegionMut, |image|
    Span::whole(&image.resource), Exclusive::whole(&mut image.resource));
