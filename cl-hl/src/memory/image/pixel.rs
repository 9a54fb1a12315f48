//! How Rust types and image formats correspond.

use crate::driver::format_name;
use crate::error::Result;
use crate::types::vector::*;
use crate::types::{ClType, Layout, Number, Scalar};
use bytemuck::{Pod, pod_read_unaligned};
use cl_core::{ChannelOrder, ChannelType, ImageFormat};
use half::f16;

pub trait Sealed {}

/// One pixel as the host sees it: one, two or four channels of an integer of up to 32 bits, `f16`
/// or `f32`. Several channels are an array such as `[u8; 4]`, or a vector such as [`Float4`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a pixel",
    label = "not a `Pixel`",
    note = "use one, two or four channels of u8, i8, u16, i16, u32, i32, f16 or f32, such as `f32`, `[u8; 4]` or `Float4`"
)]
pub trait Pixel: ClType + Pod + Sealed {}

macro_rules! pixels {
    ($($channel:ty: $two:ty, $four:ty;)*) => {
        $(pixels!($channel, [$channel; 2], [$channel; 4], $two, $four);)*
    };
    ($($pixel:ty),*) => {$(
        impl Sealed for $pixel {}
        #[diagnostic::do_not_recommend]
        impl Pixel for $pixel {}
    )*};
}

pixels! {
    u8: Uchar2, Uchar4;
    i8: Char2, Char4;
    u16: Ushort2, Ushort4;
    i16: Short2, Short4;
    u32: Uint2, Uint4;
    i32: Int2, Int4;
    f16: Half2, Half4;
    f32: Float2, Float4;
}

/// How the host stores a channel, and its type as it is and normalised.
const CHANNELS: [(Scalar, ChannelType, Option<ChannelType>); 8] = [
    (Scalar::Uchar, ChannelType::UNSIGNED_INT8, Some(ChannelType::UNORM_INT8)),
    (Scalar::Char, ChannelType::SIGNED_INT8, Some(ChannelType::SNORM_INT8)),
    (Scalar::Ushort, ChannelType::UNSIGNED_INT16, Some(ChannelType::UNORM_INT16)),
    (Scalar::Short, ChannelType::SIGNED_INT16, Some(ChannelType::SNORM_INT16)),
    (Scalar::Uint, ChannelType::UNSIGNED_INT32, None),
    (Scalar::Int, ChannelType::SIGNED_INT32, None),
    (Scalar::Half, ChannelType::HALF_FLOAT, None),
    (Scalar::Float, ChannelType::FLOAT, None),
];

/// The format that a type of pixel has unless the user names another.
pub(super) fn format_of(pixel: &Layout, normalized: bool) -> Result<ImageFormat> {
    let format = pixel.as_number().and_then(|Number { scalar, lanes }| {
        let &(_, plain, scaled) = CHANNELS.iter().find(|channel| channel.0 == scalar)?;
        let order = match lanes {
            1 => ChannelOrder::R,
            2 => ChannelOrder::RG,
            _ => ChannelOrder::RGBA,
        };
        Some(ImageFormat { order, channel_type: if normalized { scaled? } else { plain } })
    });
    format.ok_or_else(|| {
        error!(
            Argument,
            "pixels of {pixel} cannot be normalized; only 8-bit and 16-bit integers can"
        )
    })
}

/// What the host stores a pixel of this format as, if the format is a known one.
fn storage_of(ImageFormat { order, channel_type }: ImageFormat) -> Option<Number> {
    use {ChannelOrder as O, ChannelType as T};
    let packed = |scalar| Some(Number { scalar, lanes: 1 });
    let lanes = match (order, channel_type) {
        (_, T::UNORM_SHORT_565 | T::UNORM_SHORT_555) => return packed(Scalar::Ushort),
        (_, T::UNORM_INT_101010 | T::UNORM_INT_101010_2) => return packed(Scalar::Uint),
        (O::R | O::A | O::INTENSITY | O::LUMINANCE | O::DEPTH, _) => 1,
        (O::RG | O::RA, _) => 2,
        (O::RGBA | O::BGRA | O::ARGB | O::ABGR | O::SRGBA | O::SBGRA, _) => 4,
        _ => return None,
    };
    let channel = CHANNELS.iter().find(|c| c.1 == channel_type || c.2 == Some(channel_type))?;
    Some(Number { scalar: channel.0, lanes })
}

/// Refuses a type of pixel that a known format is not stored as.
pub(crate) fn check_format(pixel: &Layout, format: ImageFormat) -> Result<()> {
    match storage_of(format) {
        Some(stored) if pixel.as_number() != Some(stored) => Err(error!(
            Argument,
            "pixels of the format {} are {}, not {pixel}",
            format_name(format),
            stored.rust_name()
        )),
        _ => Ok(()),
    }
}

/// Whether kernels read it with `read_imagei` or `read_imageui`.
pub(crate) fn holds_integers(format: ImageFormat) -> bool {
    CHANNELS.iter().any(|c| c.1 == format.channel_type && c.0.integer_max().is_some())
}

/// The colour that a driver turns into exactly these bytes, if one is sure to.
pub(super) fn fill_color(pixel: &[u8], format: ImageFormat) -> Option<[u32; 4]> {
    if pixel.iter().all(|&byte| byte == 0) {
        return Some([0; 4]);
    }
    if !matches!(format.order, ChannelOrder::R | ChannelOrder::RG | ChannelOrder::RGBA) {
        return None;
    }
    let (mut color, size) = ([0; 4], storage_of(format)?.scalar.size());
    for (lane, bytes) in color.iter_mut().zip(pixel.chunks_exact(size)) {
        *lane = match format.channel_type {
            ChannelType::UNSIGNED_INT8 => pod_read_unaligned::<u8>(bytes).into(),
            ChannelType::UNSIGNED_INT16 => pod_read_unaligned::<u16>(bytes).into(),
            ChannelType::SIGNED_INT8 => i32::from(pod_read_unaligned::<i8>(bytes)) as u32,
            ChannelType::SIGNED_INT16 => i32::from(pod_read_unaligned::<i16>(bytes)) as u32,
            ChannelType::UNSIGNED_INT32 | ChannelType::SIGNED_INT32 | ChannelType::FLOAT => {
                pod_read_unaligned(bytes)
            }
            // The others go through a float, and drivers may round it either way.
            _ => return None,
        };
    }
    Some(color)
}
