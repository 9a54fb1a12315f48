use super::pixel::Pixel;
use crate::engine::{Exclusive, Span};
use std::fmt;
use std::marker::PhantomData;

/// Part of an image, for reading. Commands take `&image` for all of it.
#[derive(Clone, Copy)]
pub struct Region<'a, P, const N: usize = 2>(pub(super) Span<'a>, pub(super) PhantomData<P>);

/// Part of an image, for writing. Commands take `&mut image` for all of it.
pub struct RegionMut<'a, P, const N: usize = 2>(
    pub(super) Exclusive<'a>,
    pub(super) PhantomData<P>,
);

impl<'a, P: Pixel, const N: usize> Region<'a, P, N> {
    /// The number of pixels on each axis.
    pub fn size(&self) -> [usize; N] {
        self.0.part().size()
    }
}

impl<P: Pixel, const N: usize> RegionMut<'_, P, N> {
    /// The number of pixels on each axis.
    pub fn size(&self) -> [usize; N] {
        self.0.span().part().size()
    }
}

impl<P: Pixel, const N: usize> fmt::Debug for Region<'_, P, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ranges =
            self.0.part().origin.into_iter().zip(self.size()).map(|(at, len)| at..at + len);
        write!(f, "Region<{}>({:?})", P::LAYOUT, ranges.collect::<Vec<_>>())
    }
}

impl<P: Pixel, const N: usize> fmt::Debug for RegionMut<'_, P, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RegionMut").field(&Region::<P, N>(self.0.span(), PhantomData)).finish()
    }
}
