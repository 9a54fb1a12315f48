use super::lists::{counted, pointer, terminated};
use super::memory::create_mem;
use crate::{
    Blocking, ChannelOrder, ChannelType, Context, Events, ImageFormat, MapFlags, Mem, MemFlags,
    MemType, Pitch, Queue, Result, info,
};
use cl_sys::{cl_image_desc, cl_image_format};
use std::ffi::c_void;

/// The kind and size of an image. Sizes that its kind lacks are ignored.
#[derive(Clone, Copy, Debug)]
#[doc(alias = "cl_image_desc")]
#[non_exhaustive]
pub struct ImageDesc<'a> {
    /// One of the image kinds.
    pub kind: MemType,
    /// Width, height and depth in pixels.
    pub size: [usize; 3],
    /// The number of images in an array.
    pub layers: usize,
    /// The layout of the host memory or buffer behind the image.
    pub pitch: Pitch,
    /// The buffer or image that holds the pixels.
    pub backing: Option<&'a Mem>,
}

/// A mapped part of an image.
#[derive(Clone, Copy, Debug)]
pub struct ImageMapping {
    /// The first mapped pixel.
    pub pixels: *mut c_void,
    /// The layout that the driver chose.
    pub pitch: Pitch,
}

impl ImageDesc<'_> {
    /// An image without layers, pitches or backing. Set those fields afterwards.
    pub fn new(kind: MemType, size: [usize; 3]) -> Self {
        Self { kind, size, layers: 0, pitch: Pitch::default(), backing: None }
    }

    /// An image leads back to the object behind it, so that one's family lasts as long.
    fn tie(self, image: Mem) -> Mem {
        match self.backing {
            Some(backing) => image.with_ties(backing.ties().clone()),
            None => image,
        }
    }

    fn to_raw(self) -> cl_image_desc {
        // SAFETY: the struct holds only numbers and a pointer.
        let mut raw: cl_image_desc = unsafe { std::mem::zeroed() };
        raw.image_type = self.kind.0;
        [raw.image_width, raw.image_height, raw.image_depth] = self.size;
        raw.image_array_size = self.layers;
        (raw.image_row_pitch, raw.image_slice_pitch) = (self.pitch.row, self.pitch.slice);
        raw.mem_object = self.backing.map_or(std::ptr::null_mut(), Mem::as_raw);
        raw
    }
}

impl ImageFormat {
    fn to_raw(self) -> cl_image_format {
        cl_image_format {
            image_channel_order: self.order.0,
            image_channel_data_type: self.channel_type.0,
        }
    }
}

impl Context {
    /// The formats that all devices offer for images of this kind and access.
    #[doc(alias = "clGetSupportedImageFormats")]
    pub fn supported_image_formats(
        &self,
        flags: MemFlags,
        kind: MemType,
    ) -> Result<Vec<ImageFormat>> {
        // SAFETY: a format is two `u32`s, and `counted` supplies room that matches the capacity.
        let pairs =
            counted("clGetSupportedImageFormats", |capacity, items: *mut [u32; 2], len| unsafe {
                call!(
                    self.origin(),
                    clGetSupportedImageFormats(
                        self.as_raw(),
                        flags.bits(),
                        kind.0,
                        capacity,
                        items.cast(),
                        len
                    )
                )
            })?;
        let format = |[order, channel_type]: [u32; 2]| ImageFormat {
            order: ChannelOrder(order),
            channel_type: ChannelType(channel_type),
        };
        Ok(pairs.into_iter().map(format).collect())
    }

    /// An image; `host` may be null.
    ///
    /// # Safety
    /// `host` or the backing object covers the whole image. With `USE_HOST_PTR`, `host` is aligned
    /// and is the driver's until [`Mem::on_destroyed`] calls back.
    #[doc(alias = "clCreateImage")]
    pub unsafe fn create_image(
        &self,
        flags: MemFlags,
        format: ImageFormat,
        desc: ImageDesc<'_>,
        host: *mut c_void,
    ) -> Result<Mem> {
        // SAFETY: by the caller's promise; the new image comes with one reference.
        unsafe {
            create_mem!(self, clCreateImage(flags.bits(), &format.to_raw(), &desc.to_raw(), host))
        }
        .map(|image| desc.tie(image))
    }

    /// An image with a list of properties.
    ///
    /// # Safety
    /// As for [`create_image`](Self::create_image); each value is what its property asks for.
    #[doc(alias = "clCreateImageWithProperties")]
    pub unsafe fn create_image_with_properties(
        &self,
        properties: &[(u64, u64)],
        flags: MemFlags,
        format: ImageFormat,
        desc: ImageDesc<'_>,
        host: *mut c_void,
    ) -> Result<Mem> {
        let (properties, format) = (terminated(properties), format.to_raw());
        // SAFETY: by the caller's promise; the new image comes with one reference.
        unsafe {
            create_mem!(
                self,
                clCreateImageWithProperties(
                    pointer(&properties),
                    flags.bits(),
                    &format,
                    &desc.to_raw(),
                    host
                )
            )
        }
        .map(|image| desc.tie(image))
    }

    /// The 2-D image of OpenCL 1.1.
    ///
    /// # Safety
    /// As for [`create_image`](Self::create_image).
    #[deprecated = "since OpenCL 1.2; use `create_image`"]
    #[doc(alias = "clCreateImage2D")]
    pub unsafe fn create_image_2d(
        &self,
        flags: MemFlags,
        format: ImageFormat,
        [width, height]: [usize; 2],
        row_pitch: usize,
        host: *mut c_void,
    ) -> Result<Mem> {
        // SAFETY: by the caller's promise; the new image comes with one reference.
        unsafe {
            create_mem!(
                self,
                clCreateImage2D(flags.bits(), &format.to_raw(), width, height, row_pitch, host)
            )
        }
    }

    /// The 3-D image of OpenCL 1.1.
    ///
    /// # Safety
    /// As for [`create_image`](Self::create_image).
    #[deprecated = "since OpenCL 1.2; use `create_image`"]
    #[doc(alias = "clCreateImage3D")]
    pub unsafe fn create_image_3d(
        &self,
        flags: MemFlags,
        format: ImageFormat,
        [width, height, depth]: [usize; 3],
        Pitch { row, slice }: Pitch,
        host: *mut c_void,
    ) -> Result<Mem> {
        // SAFETY: by the caller's promise; the new image comes with one reference.
        unsafe {
            create_mem!(
                self,
                clCreateImage3D(
                    flags.bits(),
                    &format.to_raw(),
                    width,
                    height,
                    depth,
                    row,
                    slice,
                    host
                )
            )
        }
    }
}

impl Mem {
    query! {
        /// Answers a query from [`info::image`].
        #[doc(alias = "clGetImageInfo")]
        image_info(): info::OfImage = clGetImageInfo(), after |mem: &Self, key: info::Key<_, _>| {
            mem.check_kind(key.name(), |kind| !matches!(kind, MemType::BUFFER | MemType::PIPE))
        }
    }
}

/// An image comes with the corner to start at. Corners and regions count pixels.
impl Queue {
    /// Copies pixels to host memory.
    ///
    /// # Safety
    /// The image belongs to this context. The host memory covers `region` at its pitch, and is the
    /// driver's until the command has ended.
    #[doc(alias = "clEnqueueReadImage")]
    pub unsafe fn enqueue_read_image(
        &self,
        (image, origin): (&Mem, [usize; 3]),
        blocking: Blocking,
        (host, pitch): (*mut c_void, Pitch),
        region: [usize; 3],
        events: Events<'_>,
    ) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe {
            enqueue!(
                self,
                events,
                clEnqueueReadImage(
                    image.as_raw(),
                    blocking as u32,
                    origin.as_ptr(),
                    region.as_ptr(),
                    pitch.row,
                    pitch.slice,
                    host,
                )
            )
        }
    }

    /// Copies pixels from host memory.
    ///
    /// # Safety
    /// The image belongs to this context, and no mapping or unordered command uses it. The host
    /// memory covers `region` at its pitch, and stays unchanged until the command has ended.
    #[doc(alias = "clEnqueueWriteImage")]
    pub unsafe fn enqueue_write_image(
        &self,
        (image, origin): (&Mem, [usize; 3]),
        blocking: Blocking,
        (host, pitch): (*const c_void, Pitch),
        region: [usize; 3],
        events: Events<'_>,
    ) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe {
            enqueue!(
                self,
                events,
                clEnqueueWriteImage(
                    image.as_raw(),
                    blocking as u32,
                    origin.as_ptr(),
                    region.as_ptr(),
                    pitch.row,
                    pitch.slice,
                    host,
                )
            )
        }
    }

    /// Fills pixels with a colour: the bits of four floats, or four integers, as the format asks.
    ///
    /// # Safety
    /// The image belongs to this context, and no mapping or unordered command uses it.
    #[doc(alias = "clEnqueueFillImage")]
    pub unsafe fn enqueue_fill_image(
        &self,
        (image, origin): (&Mem, [usize; 3]),
        color: [u32; 4],
        region: [usize; 3],
        events: Events<'_>,
    ) -> Result<()> {
        /// Drivers load the colour as a vector.
        #[repr(align(16))]
        struct Aligned([u32; 4]);
        let color = Aligned(color);
        // SAFETY: by the caller's promise; the driver copies the colour during the call.
        unsafe {
            enqueue!(
                self,
                events,
                clEnqueueFillImage(
                    image.as_raw(),
                    color.0.as_ptr().cast(),
                    origin.as_ptr(),
                    region.as_ptr()
                )
            )
        }
    }

    /// Copies pixels between images of one format.
    ///
    /// # Safety
    /// Both images belong to this context, and no mapping or unordered command conflicts.
    #[doc(alias = "clEnqueueCopyImage")]
    pub unsafe fn enqueue_copy_image(
        &self,
        (to, to_origin): (&Mem, [usize; 3]),
        (from, from_origin): (&Mem, [usize; 3]),
        region: [usize; 3],
        events: Events<'_>,
    ) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe {
            enqueue!(
                self,
                events,
                clEnqueueCopyImage(
                    from.as_raw(),
                    to.as_raw(),
                    from_origin.as_ptr(),
                    to_origin.as_ptr(),
                    region.as_ptr(),
                )
            )
        }
    }

    /// Copies pixels to a buffer, tightly packed.
    ///
    /// # Safety
    /// As for [`enqueue_copy_image`](Self::enqueue_copy_image).
    #[doc(alias = "clEnqueueCopyImageToBuffer")]
    pub unsafe fn enqueue_copy_image_to_buffer(
        &self,
        (buffer, offset): (&Mem, usize),
        (image, origin): (&Mem, [usize; 3]),
        region: [usize; 3],
        events: Events<'_>,
    ) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe {
            enqueue!(
                self,
                events,
                clEnqueueCopyImageToBuffer(
                    image.as_raw(),
                    buffer.as_raw(),
                    origin.as_ptr(),
                    region.as_ptr(),
                    offset
                )
            )
        }
    }

    /// Copies tightly packed pixels from a buffer.
    ///
    /// # Safety
    /// As for [`enqueue_copy_image`](Self::enqueue_copy_image).
    #[doc(alias = "clEnqueueCopyBufferToImage")]
    pub unsafe fn enqueue_copy_buffer_to_image(
        &self,
        (image, origin): (&Mem, [usize; 3]),
        (buffer, offset): (&Mem, usize),
        region: [usize; 3],
        events: Events<'_>,
    ) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe {
            enqueue!(
                self,
                events,
                clEnqueueCopyBufferToImage(
                    buffer.as_raw(),
                    image.as_raw(),
                    offset,
                    origin.as_ptr(),
                    region.as_ptr()
                )
            )
        }
    }

    /// Maps pixels into the host's address space, from when the command has ended.
    ///
    /// # Safety
    /// As for [`enqueue_map_buffer`](Self::enqueue_map_buffer).
    #[doc(alias = "clEnqueueMapImage")]
    pub unsafe fn enqueue_map_image(
        &self,
        (image, origin): (&Mem, [usize; 3]),
        blocking: Blocking,
        flags: MapFlags,
        region: [usize; 3],
        events: Events<'_>,
    ) -> Result<ImageMapping> {
        let mut pitch = Pitch::default();
        // SAFETY: by the caller's promise.
        let pixels = unsafe {
            events.pass(self, |waits, wait_list, event| {
                create!(
                    self.origin(),
                    clEnqueueMapImage(
                        self.as_raw(),
                        image.as_raw(),
                        blocking as u32,
                        flags.bits(),
                        origin.as_ptr(),
                        region.as_ptr(),
                        &raw mut pitch.row,
                        &raw mut pitch.slice,
                        waits,
                        wait_list,
                        event,
                    )
                )
            })
        }?;
        Ok(ImageMapping { pixels, pitch })
    }
}
