use super::front::Image;
use super::pixel::{Pixel, check_format, format_of};
use crate::context::{Context, Queue};
use crate::device::Feature;
use crate::driver::{
    Access, Cuboid, ImageKind, ImageShape, Object, Permissions, check_pixel_count, format_name,
};
use crate::engine::{Resource, Span};
use crate::error::Result;
use crate::memory::buffer::Buffer;
use crate::memory::contents::{Contents, Owned, Zeros};
use crate::memory::lease::byte_size;
use crate::memory::transfer::{HostSource, Transfer};
use cl_core::{ImageFormat, Version, info};

/// The format and access of a new [`Image`].
///
/// The size has one number for each axis: `[width]`, `[width, height]` or `[width, height, depth]`.
/// The format follows from the type of pixel: `[u8; 4]` is RGBA, and kernels read it with
/// `read_imageui`, or with `read_imagef` if it is [`normalized`](Self::normalized).
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ImageBuilder<'q, 'ctx> {
    queue: &'q Queue<'ctx>,
    access: Option<Access>,
    format: Option<ImageFormat>,
    normalized: bool,
    array: bool,
}

impl<'ctx> Queue<'ctx> {
    /// Starts an image.
    #[doc(alias = "clCreateImage")]
    pub fn image(&self) -> ImageBuilder<'_, 'ctx> {
        ImageBuilder { queue: self, access: None, format: None, normalized: false, array: false }
    }
}

impl Context {
    /// The formats that images of this kind and access can have.
    #[doc(alias = "clGetSupportedImageFormats")]
    pub fn image_formats(&self, kind: ImageKind, access: Access) -> Result<Vec<ImageFormat>> {
        self.require(Feature::Images)?;
        Ok(self.as_core().supported_image_formats(access.flags(), kind.code())?)
    }
}

impl<'ctx> ImageBuilder<'_, 'ctx> {
    setters! { self;
        /// Has kernels see integer channels as floats from 0 to 1, or from -1 to 1 if they are signed.
        fn normalized() => self.normalized = true;
        /// Stores pixels in this format, such as BGRA or a packed one, in place of that of their type.
        fn format(format: ImageFormat) => self.format = Some(format);
        /// Makes an array of images. The last axis of the size counts its layers.
        fn array() => self.array = true;
        /// Limits what kernels may do with the image. Some formats exist only with such a limit.
        fn kernel_access(access: Access) => self.access = Some(access);
    }

    /// An image with a copy of `pixels`, which lie row after row.
    pub fn upload<P: Pixel, const N: usize>(
        self,
        size: [usize; N],
        pixels: &[P],
    ) -> Result<Image<'ctx, P, N>> {
        check_pixel_count("upload", &size, "slice", pixels.len())?;
        self.make(size, pixels).map(|(image, ())| image)
    }

    /// Starts an [`upload`](Self::upload), and gives the image when the pixels are there.
    pub fn upload_async<P: Pixel, const N: usize>(
        self,
        size: [usize; N],
        pixels: impl HostSource<P>,
    ) -> Result<Transfer<'ctx, Image<'ctx, P, N>>> {
        check_pixel_count("upload", &size, "slice", pixels.elements().len())?;
        let (image, write) = self.make(size, Owned(pixels))?;
        self.queue.future(write.giving(image))
    }

    /// An image whose bits are all zero.
    pub fn zeros<P: Pixel, const N: usize>(self, size: [usize; N]) -> Result<Image<'ctx, P, N>> {
        self.make(size, Zeros).map(|(image, ())| image)
    }

    /// An image of one or two axes whose pixels are the elements of `buffer`, with no copy. It has
    /// the buffer's access flags. The buffer holds one row for each row of the image; where its
    /// rows are longer, as [`Device::image_pitch_alignment`](crate::Device::image_pitch_alignment)
    /// may ask, the image shows their start.
    pub fn over<'a, P: Pixel, const N: usize>(
        self,
        buffer: &'a mut Buffer<'_, P>,
        size: [usize; N],
    ) -> Result<Image<'a, P, N>>
    where
        'ctx: 'a,
    {
        let ctx = self.queue.ctx;
        ctx.check_owns(buffer.lease.ctx, "the buffer")?;
        let kind = match (N, self.array) {
            (1, false) => ImageKind::D1Buffer,
            (2, false) => ImageKind::D2,
            _ => return Err(error!(Argument, "only a 1-D or 2-D image can lie over a buffer")),
        };
        if kind == ImageKind::D2 {
            ctx.require(Feature::Image2dFromBuffer)?;
        }
        let mut permissions = buffer.lease.permissions;
        let (has, asked) = (permissions.kernel, self.access.unwrap_or(permissions.kernel));
        refuse_if!(
            has != asked && has != Access::ReadWrite,
            Argument,
            "an image with Access::{asked:?} cannot lie over a buffer made with Access::{has:?}"
        );
        permissions.kernel = asked;
        let shape = self.shape::<P, N>(kind, size, permissions.kernel)?;
        let lay_over = |buffer: &mut Buffer<'_, P>, pitch: usize| {
            let mut image =
                create(ctx, shape, permissions, Some((&buffer.lease, pitch * size_of::<P>())))?;
            image.lay_over(buffer.lease.exclusive());
            Ok(Image::new(ctx, image, shape))
        };
        if shape.whole.is_empty() {
            let len = row_alignment(ctx, kind)?;
            return lay_over(&mut self.queue.zeros(len)?, len);
        }
        lay_over(buffer, row_pitch(ctx, kind, size, buffer.len())?)
    }

    fn make<P: Pixel, const N: usize, C: Contents<P>>(
        self,
        size: [usize; N],
        contents: C,
    ) -> Result<(Image<'ctx, P, N>, C::Pending)> {
        refuse_if!(
            N == 1 && self.array,
            Argument,
            "the size of an array ends with its number of layers"
        );
        let kind = match (N, self.array) {
            (1, _) => ImageKind::D1,
            (2, true) => ImageKind::D1Array,
            (2, false) => ImageKind::D2,
            (_, true) => ImageKind::D2Array,
            (_, false) => ImageKind::D3,
        };
        let (ctx, kernel) = (self.queue.ctx, self.access.unwrap_or_default());
        let shape = self.shape::<P, N>(kind, size, kernel)?;
        let image = create(ctx, shape, Permissions { kernel, ..Permissions::default() }, None)?;
        // A sampler can still reach the pixel that stands in for an empty image.
        Span::margin(&image).map_or(Ok(()), |pixel| self.queue.clear_span(pixel))?;
        let pending = contents.store(self.queue, Span::whole(&image))?;
        Ok((Image::new(ctx, image, shape), pending))
    }

    /// Checks the format and size against the context's devices.
    fn shape<P: Pixel, const N: usize>(
        self,
        kind: ImageKind,
        size: [usize; N],
        access: Access,
    ) -> Result<ImageShape> {
        let (ctx, whole) = (self.queue.ctx, Cuboid::whole(size));
        let format = self.format.map_or_else(|| format_of(P::LAYOUT, self.normalized), Ok)?;
        check_format(P::LAYOUT, format)?;
        refuse_if!(
            !ctx.image_formats(kind, access)?.contains(&format),
            Unsupported,
            "{} has no {kind} of the format {} with Access::{access:?}; `Context::image_formats` lists what it has",
            ctx.device(),
            format_name(format)
        );
        ctx.devices().iter().try_for_each(|device| kind.check_limits(device, &size))?;
        during!(
            byte_size::<P>(ctx, whole.len().unwrap_or(usize::MAX)),
            "an {kind} of size {size:?}"
        )?;
        Ok(ImageShape { kind, format, whole, pixel: P::LAYOUT })
    }
}

/// The pixels that a row of a buffer must be a multiple of.
fn row_alignment(ctx: &Context, kind: ImageKind) -> Result<usize> {
    let mut devices = ctx.devices().iter().filter(|_| kind == ImageKind::D2);
    // Before OpenCL 2.0 the query comes with the extension for such images.
    let key = info::device::IMAGE_PITCH_ALIGNMENT.since(Version::V1_2);
    devices.try_fold(1, |most, device| Ok(most.max(device.as_core().info(key)? as usize)))
}

/// The length of the rows of a buffer under an image that is not empty.
fn row_pitch<const N: usize>(
    ctx: &Context,
    kind: ImageKind,
    size: [usize; N],
    len: usize,
) -> Result<usize> {
    let [width, height, _] = Cuboid::whole(size).size;
    let (pitch, alignment) = (len / height, row_alignment(ctx, kind)?);
    if pitch >= width && len.is_multiple_of(height) && pitch.is_multiple_of(alignment) {
        return Ok(pitch);
    }
    refuse_if!(
        kind == ImageKind::D1Buffer,
        Range,
        "an image of size {size:?} does not fit in a buffer of {len} elements"
    );
    let least = width.next_multiple_of(alignment);
    Err(error!(
        Range,
        "an image of size {size:?} over a buffer of {len} elements: on {} it needs {height} rows of at least {least} elements, and a multiple of {alignment}",
        ctx.device()
    ))
}

/// `backing` is a buffer that covers the image, and the bytes of each of its rows.
fn create(
    ctx: &Context,
    shape: ImageShape,
    permissions: Permissions,
    backing: Option<(&Object, usize)>,
) -> Result<Resource> {
    let make = || Object::image(&ctx.driver, shape, permissions, backing);
    let size = &shape.whole.size[..shape.kind.axes()];
    during!(ctx.pool.allocate(shape.bytes(), make), "making an {} of size {size:?}", shape.kind)
}
