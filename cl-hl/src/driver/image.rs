use super::cuboid::Cuboid;
use crate::device::Device;
use crate::error::Result;
use crate::types::Layout;
use cl_core::{ImageFormat, Mem, MemType, info};

/// The shapes of image. Each prints as its type in OpenCL C.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ImageKind {
    /// `[width]`.
    D1,
    /// `[width]`, [`over`](crate::ImageBuilder::over) a buffer.
    D1Buffer,
    /// `[width, layers]`.
    D1Array,
    /// `[width, height]`.
    D2,
    /// `[width, height, layers]`.
    D2Array,
    /// `[width, height, depth]`.
    D3,
}

/// The name of an axis, and the query for its limit.
type Axis = (&'static str, fn(&Device) -> Result<usize>);

const WIDTH: Axis = ("width", Device::image2d_max_width);
const HEIGHT: Axis = ("height", Device::image2d_max_height);
const LAYERS: Axis = ("number of layers", Device::image_max_array_size);
const TEXELS: Axis = ("width", Device::image_max_buffer_size);
const VOLUME: [Axis; 3] = [
    ("width", Device::image3d_max_width),
    ("height", Device::image3d_max_height),
    ("depth", Device::image3d_max_depth),
];

impl ImageKind {
    pub(crate) const ALL: [Self; 6] =
        [Self::D1, Self::D1Buffer, Self::D1Array, Self::D2, Self::D2Array, Self::D3];

    fn facts(self) -> (MemType, &'static str, &'static [Axis]) {
        match self {
            Self::D1 => (MemType::IMAGE1D, "image1d_t", &[WIDTH]),
            Self::D1Buffer => (MemType::IMAGE1D_BUFFER, "image1d_buffer_t", &[TEXELS]),
            Self::D1Array => (MemType::IMAGE1D_ARRAY, "image1d_array_t", &[WIDTH, LAYERS]),
            Self::D2 => (MemType::IMAGE2D, "image2d_t", &[WIDTH, HEIGHT]),
            Self::D2Array => (MemType::IMAGE2D_ARRAY, "image2d_array_t", &[WIDTH, HEIGHT, LAYERS]),
            Self::D3 => (MemType::IMAGE3D, "image3d_t", &VOLUME),
        }
    }

    pub(crate) fn code(self) -> MemType {
        self.facts().0
    }

    pub(crate) fn c_name(self) -> &'static str {
        self.facts().1
    }

    pub(crate) fn axes(self) -> usize {
        self.facts().2.len()
    }

    /// The axis that counts layers, in an array.
    pub(crate) fn layer_axis(self) -> Option<usize> {
        matches!(self, Self::D1Array | Self::D2Array).then(|| self.axes() - 1)
    }

    pub(crate) fn check_limits(self, device: &Device, size: &[usize]) -> Result<()> {
        for (&(axis, limit), &asked) in self.facts().2.iter().zip(size) {
            let limit = limit(device)?;
            refuse_if!(
                asked > limit,
                OutOfMemory,
                "an {self} of size {size:?}: on {device} the {axis} is at most {limit}"
            );
        }
        Ok(())
    }
}

print_as!(Display for ImageKind, |kind, f| f.write_str(kind.c_name()));

#[derive(Clone, Copy)]
pub(crate) struct ImageShape {
    pub kind: ImageKind,
    pub format: ImageFormat,
    /// If it is empty, the driver's image is a single pixel.
    pub whole: Cuboid,
    pub pixel: &'static Layout,
}

impl ImageShape {
    pub fn bytes(&self) -> usize {
        self.whole.len().unwrap_or(usize::MAX).saturating_mul(self.pixel.size)
    }

    /// The sizes of all transfers rest on the driver's size of a pixel.
    pub fn check_pixel_size(&self, image: &Mem) -> Result<()> {
        let (size, pixel) = (image.image_info(info::image::ELEMENT_SIZE)?, self.pixel);
        let (format, ours) = (format_name(self.format), pixel.size);
        require!(
            size == ours,
            Argument,
            "pixels of the format {format} have {size} bytes, but {pixel} has {ours}"
        )
    }
}

pub(crate) fn format_name(format: ImageFormat) -> String {
    format!("{:?} {:?}", format.order, format.channel_type)
}

/// Refuses the command `verb` unless `other`, which has `len` elements, holds exactly the pixels of
/// an image of this size.
pub(crate) fn check_pixel_count(verb: &str, size: &[usize], other: &str, len: usize) -> Result<()> {
    let start = usize::from(!size.contains(&0));
    let pixels = match size.iter().copied().try_fold(start, usize::checked_mul) {
        Some(pixels) if pixels == len => return Ok(()),
        Some(pixels) if (2..=4).any(|channels| pixels.checked_mul(channels) == Some(len)) => {
            return Err(error!(
                Range,
                "{verb}: the size {size:?} has {pixels} pixels, but the {other} has {len}; if those are channels, make each element a whole pixel of 1, 2 or 4, such as `[u8; 4]` from `bytes.as_chunks::<4>().0`"
            ));
        }
        Some(pixels) => pixels.to_string(),
        None => "too many".to_owned(),
    };
    Err(error!(Range, "{verb}: the size {size:?} has {pixels} pixels, but the {other} has {len}"))
}
