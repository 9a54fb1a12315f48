use super::{Image, ImageCore, ImageKind, Pixel};
use crate::error::Result;
use crate::memory::Span;
use crate::rect::Cuboid;
use cl_core::Mem;
use std::fmt;
use std::marker::PhantomData;

/// Part of an image, for reading. Commands take `&image` for all of it.
#[derive(Clone, Copy)]
pub struct Region<'a, P, const N: usize = 2> {
    pub(super) image: &'a ImageCore<'a>,
    /// Lies inside the image.
    pub(super) part: Cuboid,
    pixel: PhantomData<P>,
}

/// Part of an image, for writing. Commands take `&mut image` for all of it.
// It borrows the whole image exclusively, which mapping relies on.
pub struct RegionMut<'a, P, const N: usize = 2>(pub(super) Region<'a, P, N>);

impl<'a, P: Pixel, const N: usize> Region<'a, P, N> {
    pub(super) fn new(image: &'a ImageCore<'a>, part: Cuboid) -> Self {
        Self { image, part, pixel: PhantomData }
    }

    /// The number of pixels on each axis.
    pub fn size(&self) -> [usize; N] {
        self.part.size()
    }

    /// The number of pixels, or more than any memory holds.
    pub(super) fn len(self) -> usize {
        self.part.len().unwrap_or(usize::MAX)
    }

    pub(super) fn bytes(self) -> usize {
        self.len().saturating_mul(size_of::<P>())
    }

    /// The pixels of a 1-D image as part of the buffer under it. Commands use that in its place,
    /// because drivers crash on such images or lose what is written to them.
    pub(super) fn in_buffer(self) -> Option<Span<'a>> {
        let buffer = self.image.buffer.filter(|_| self.image.shape.kind == ImageKind::D1Buffer)?;
        Some(buffer.part(self.part.origin[0] * size_of::<P>(), self.bytes()))
    }

    pub(super) fn corner(self) -> (&'a Mem, [usize; 3]) {
        (&self.image.mem, self.part.origin)
    }
}

impl<P: Pixel, const N: usize> RegionMut<'_, P, N> {
    /// The number of pixels on each axis.
    pub fn size(&self) -> [usize; N] {
        self.0.size()
    }
}

/// Refuses the command `verb` unless `other`, which has `len` elements, holds exactly these pixels.
pub(super) fn check_len<const N: usize>(
    verb: &str,
    size: [usize; N],
    other: &str,
    len: usize,
) -> Result<()> {
    let pixels = match Cuboid::whole(size).len() {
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

/// Implements `From` for each way to name a region.
macro_rules! conversions {
    ($($region:ident from $source:ty, |$it:ident| $value:expr;)*) => {$(
        impl<'a, P: Pixel, const N: usize> From<$source> for $region<'a, P, N> {
            fn from($it: $source) -> Self {
                $value
            }
        }
    )*};
}

conversions! {
    Region from &'a Image<'_, P, N>, |image| Self::new(&image.core, image.core.shape.whole);
    Region from &'a Region<'_, P, N>, |region| *region;
    Region from &'a RegionMut<'_, P, N>, |region| region.0;
    RegionMut from &'a mut Image<'_, P, N>, |image| Self(Region::from(&*image));
    RegionMut from &'a mut RegionMut<'_, P, N>, |region| Self(region.0);
}

impl<P: Pixel, const N: usize> fmt::Debug for Region<'_, P, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ranges = self.part.origin.iter().zip(self.size()).map(|(&at, len)| at..at + len);
        write!(f, "Region<{}>({:?})", P::LAYOUT, ranges.collect::<Vec<_>>())
    }
}

impl<P: Pixel, const N: usize> fmt::Debug for RegionMut<'_, P, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RegionMut").field(&self.0).finish()
    }
}
