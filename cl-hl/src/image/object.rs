use super::pixel::{check_format, describe};
use super::{ImageKind, Pixel, Region, RegionMut};
use crate::context::Context;
use crate::engine::{Held, Track};
use crate::error::Result;
use crate::memory::{Permissions, Span};
use crate::rect::Cuboid;
use cl_core::{ImageFormat, Mem, info};
use std::fmt;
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
    pub(crate) core: ImageCore<'ctx>,
    pixel: PhantomData<P>,
}

/// An image without its type of pixel.
pub struct ImageCore<'ctx> {
    pub(crate) ctx: &'ctx Context,
    /// Dropped first: a leaked mapping ends before the memory is released.
    own_track: Track,
    /// The buffer that holds the pixels. Commands on either are ordered as on one allocation.
    pub(super) buffer: Option<Span<'ctx>>,
    pub(crate) mem: Held<Mem>,
    pub(crate) shape: Shape,
    pub(crate) permissions: Permissions,
}

#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub kind: ImageKind,
    pub format: ImageFormat,
    /// If it is empty, the driver's image is a single pixel.
    pub whole: Cuboid,
}

impl ImageCore<'_> {
    pub(crate) fn track(&self) -> &Track {
        self.buffer.map_or(&self.own_track, |buffer| &buffer.allocation.track)
    }
}

impl<'ctx, P: Pixel, const N: usize> Image<'ctx, P, N> {
    /// The sizes of all transfers rest on the driver's size of a pixel, so this checks it.
    pub(super) fn new(
        ctx: &'ctx Context,
        mem: Held<Mem>,
        shape: Shape,
        permissions: Permissions,
        buffer: Option<Span<'ctx>>,
    ) -> Result<Self> {
        let size = mem.image_info(info::image::ELEMENT_SIZE)?;
        if size != size_of::<P>() {
            return Err(error!(
                Argument,
                "pixels of the format {} have {size} bytes, but {} has {}",
                describe(shape.format),
                P::LAYOUT,
                size_of::<P>()
            ));
        }
        let own_track = ctx.pool.track(shape.whole.len().unwrap_or(0).saturating_mul(size));
        let core = ImageCore { ctx, own_track, buffer, mem, shape, permissions };
        Ok(Self { core, pixel: PhantomData })
    }

    /// The number of pixels on each axis. The last axis of an array counts its layers.
    #[doc(alias = "clGetImageInfo")]
    pub fn size(&self) -> [usize; N] {
        self.core.shape.whole.size()
    }

    /// Its type in kernels.
    pub fn kind(&self) -> ImageKind {
        self.core.shape.kind
    }

    /// How its pixels are stored.
    pub fn format(&self) -> ImageFormat {
        self.core.shape.format
    }

    /// The context that the image belongs to.
    pub fn context(&self) -> &'ctx Context {
        self.core.ctx
    }

    /// The pixels in `ranges`, one for each axis, for reading.
    pub fn region(&self, ranges: [Range<usize>; N]) -> Result<Region<'_, P, N>> {
        Ok(Region::new(&self.core, Cuboid::inside(self.size(), ranges)?))
    }

    /// The pixels in `ranges`, one for each axis, for writing.
    pub fn region_mut(&mut self, ranges: [Range<usize>; N]) -> Result<RegionMut<'_, P, N>> {
        self.region(ranges).map(RegionMut)
    }

    /// The handle in the layer below. Commands on it are ordered against this crate's only inside
    /// [`Queue::run_foreign`](crate::Queue::run_foreign).
    pub fn as_core(&self) -> &Mem {
        &self.core.mem
    }

    /// Adopts an image of this context, if it has `N` axes and pixels of type `P`.
    ///
    /// # Safety
    /// Its pixels are initialised. While the result or its commands use them, nothing else does:
    /// no mapping, no command that is not ordered against them, no other adopted object.
    pub unsafe fn from_core(ctx: &'ctx Context, mem: Mem) -> Result<Self> {
        let mem = ctx.shared.hold(mem);
        ctx.check_adoptable(mem.info(info::mem::CONTEXT)?, "image")?;
        let code = mem.info(info::mem::TYPE)?;
        let kind = ImageKind::ALL.into_iter().find(|kind| kind.code() == code && kind.axes() == N);
        let kind = kind.ok_or_else(|| {
            error!(Argument, "the object is a {code:?}, not an image with {N} axes")
        })?;
        if kind == ImageKind::D1Buffer {
            return Err(error!(
                Argument,
                "commands on an {kind} need its buffer; adopt that, and make the image `over` it"
            ));
        }
        let format = mem.image_info(info::image::FORMAT)?;
        check_format(P::LAYOUT, format)?;
        let mut size = [1; N];
        let keys = [info::image::WIDTH, info::image::HEIGHT, info::image::DEPTH];
        for (axis, (len, key)) in size.iter_mut().zip(keys).enumerate() {
            let counts_layers = kind.layer_axis() == Some(axis);
            *len = mem.image_info(if counts_layers { info::image::ARRAY_SIZE } else { key })?;
        }
        let permissions = Permissions::from_flags(mem.info(info::mem::FLAGS)?);
        Self::new(ctx, mem, Shape { kind, format, whole: Cuboid::whole(size) }, permissions, None)
    }
}

impl<P: Pixel, const N: usize> fmt::Debug for Image<'_, P, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, format) = (self.kind(), describe(self.format()));
        write!(f, "Image<{}>({kind}, {:?}, {format})", P::LAYOUT, self.size())
    }
}
