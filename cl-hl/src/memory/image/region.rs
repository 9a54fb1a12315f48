use super::pixel::Pixel;
use crate::engine::Span;
use crate::memory::fronts::Part;
use std::marker::PhantomData;

/// Part of an image, for reading. Commands take `&image` for all of it.
#[derive(Clone, Copy)]
pub struct Region<'a, P, const N: usize = 2> {
    pub(crate) span: Span<'a>,
    pub(super) element: PhantomData<P>,
}

/// Part of an image, for writing. Commands take `&mut image` for all of it.
pub struct RegionMut<'a, P, const N: usize = 2>(pub(crate) Part<'a, P>);

impl<'a, P: Pixel, const N: usize> Region<'a, P, N> {
    /// The number of pixels on each axis.
    pub fn size(&self) -> [usize; N] {
        self.span.part().size()
    }
}

impl<P: Pixel, const N: usize> RegionMut<'_, P, N> {
    /// The number of pixels on each axis.
    pub fn size(&self) -> [usize; N] {
        self.0.span().part().size()
    }
}

debug_as!([P: Pixel, const N: usize] for Region<'_, P, N>, |region|
    "Region<{}>({:?})", P::LAYOUT, &region.span.part().ranges()[..N]);

debug_as!([P: Pixel, const N: usize] for RegionMut<'_, P, N>, |region|
    "RegionMut({:?})", Region::<P, N>::new(region.0.span()));
