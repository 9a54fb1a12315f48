//! Parts of buffers, images and shared virtual memory. Every way to make one keeps it inside.

use super::cuboid::Cuboid;
use super::image::ImageKind;
use super::object::{GUARD_SIZE, Handle, Holder};
use crate::error::{Error, Result};
use crate::types::element_size;
use cl_core::Mem;
use std::ffi::c_void;
use std::ops::{Bound, Range, RangeBounds};

/// Some pixels of an image, or some bytes of other memory, which has only the first axis.
pub(crate) struct Span<'a, R> {
    resource: &'a R,
    part: Cuboid,
}

/// A span whose whole resource is borrowed exclusively, so that no command can be issued on it.
pub(crate) struct Exclusive<'a, R>(Span<'a, R>);

/// A span in the terms of the driver's calls.
#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    /// With the offset in bytes.
    Buffer(&'a Mem, usize),
    /// With the corner and the size.
    Image((&'a Mem, [usize; 3]), [usize; 3]),
    Svm(*mut c_void),
    Host(*mut c_void),
    Nowhere,
}

impl<R> Clone for Span<'_, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Span<'_, R> {}

/// `range` as numbers, if it lies inside `len` elements.
#[inline]
fn check_range(range: impl RangeBounds<usize>, len: usize) -> Result<Range<usize>> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start as u128,
        Bound::Excluded(&before) => before as u128 + 1,
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&last) => last as u128 + 1,
        Bound::Excluded(&end) => end as u128,
        Bound::Unbounded => len as u128,
    };
    let is_inside = start <= end && end <= len as u128;
    if is_inside { Ok(start as usize..end as usize) } else { Err(bad_range(start, end, len)) }
}

#[cold]
fn bad_range(start: u128, end: u128, len: usize) -> Error {
    if start.max(end) > len as u128 {
        return error!(Range, "the range {start}..{end} lies outside the length {len}");
    }
    error!(Range, "the range {start}..{end} ends before it starts")
}

impl<'a, R: Holder> Span<'a, R> {
    #[inline]
    pub fn whole(resource: &'a R) -> Self {
        let part = resource.image_shape().map_or(Cuboid::whole([resource.size()]), |it| it.whole);
        Self { resource, part }
    }

    /// What only a stray kernel can reach: the guard, or the pixel that stands in for an empty image.
    pub fn margin(resource: &'a R) -> Option<Self> {
        let part = match resource.image_shape() {
            Some(shape) => shape.whole.is_empty().then(|| Cuboid::whole([1]))?,
            None if !resource.is_guarded() => return None,
            None => Cuboid { origin: [resource.size(), 0, 0], size: [GUARD_SIZE, 1, 1] },
        };
        Some(Self { resource, part })
    }

    /// The elements in `range` of linear memory, if each has `unit` bytes.
    #[inline]
    pub fn slice(mut self, range: impl RangeBounds<usize>, unit: usize) -> Result<Self> {
        let range = check_range(range, self.width() / unit)?;
        self.part.origin[0] += range.start * unit;
        self.part.size[0] = range.len() * unit;
        Ok(self)
    }

    /// The pixels in `ranges` of a whole image.
    pub fn region<const N: usize>(resource: &'a R, ranges: [Range<usize>; N]) -> Result<Self> {
        let whole = Self::whole(resource).part;
        let mut part = Cuboid::inside(whole.size(), ranges)?;
        part.size[N..].copy_from_slice(&whole.size[N..]);
        Ok(Self { resource, part })
    }

    /// Counting row after row, as many of the bytes from `offset` on as make a span, up to `most`.
    /// It is empty if that is no whole pixel.
    pub fn piece(mut self, offset: usize, most: usize) -> Self {
        let (unit, [width, height, _]) = (self.unit(), self.part.size);
        let (first, count) = (offset / unit, most.min(self.bytes().saturating_sub(offset)) / unit);
        if count == 0 {
            self.part.size = [0, 1, 1];
            return self;
        }
        let at @ [x, y, _] = [first % width, first / width % height, first / width / height];
        self.part.origin = std::array::from_fn(|axis| self.part.origin[axis] + at[axis]);
        self.part.size = match count / width {
            rows if x > 0 || rows == 0 => [count.min(width - x), 1, 1],
            rows if y > 0 || rows < height => [width, rows.min(height - y), 1],
            rows => [width, height, rows / height],
        };
        self
    }

    #[inline]
    pub fn resource(self) -> &'a R {
        self.resource
    }

    pub fn part(self) -> Cuboid {
        self.part
    }

    /// On the first axis.
    #[inline]
    pub fn start(self) -> usize {
        self.part.origin[0]
    }

    /// On the first axis.
    #[inline]
    pub fn width(self) -> usize {
        self.part.size[0]
    }

    /// Which elements of linear memory it is.
    #[inline]
    pub fn elements<T>(self) -> Range<usize> {
        self.start() / element_size::<T>()..(self.start() + self.width()) / element_size::<T>()
    }

    #[inline]
    pub fn bytes(self) -> usize {
        match self.resource.image_shape() {
            Some(shape) => self.part.len().unwrap_or(0) * shape.pixel.size,
            None => self.width(),
        }
    }

    pub(super) fn unit(self) -> usize {
        self.resource.image_shape().map_or(1, |shape| shape.pixel.size)
    }

    #[inline]
    pub(super) fn is_guard(self) -> bool {
        self.resource.is_guarded() && self.start() + self.width() > self.resource.size()
    }

    #[inline(always)]
    pub(super) fn place(self) -> Place<'a> {
        match self.resource.handle() {
            Handle::Buffer(mem) => Place::Buffer(mem, self.start()),
            // Drivers crash on commands on a 1-D image over a buffer, or lose what they write.
            Handle::Image(_, shape, Some(buffer)) if shape.kind == ImageKind::D1Buffer => {
                Place::Buffer(buffer, self.start() * shape.pixel.size)
            }
            Handle::Image(mem, ..) => Place::Image((mem, self.part.origin), self.part.size),
            Handle::Svm(block) => {
                Place::Svm(block.start.0.as_ptr().wrapping_byte_add(self.start()))
            }
            _ => Place::Nowhere,
        }
    }
}

impl<'a, R: Holder> Exclusive<'a, R> {
    pub fn whole(resource: &'a mut R) -> Self {
        Self(Span::whole(resource))
    }

    /// See [`Span::region`].
    pub fn region<const N: usize>(resource: &'a mut R, ranges: [Range<usize>; N]) -> Result<Self> {
        Span::region(resource, ranges).map(Self)
    }

    /// See [`Span::slice`].
    pub fn slice(self, range: impl RangeBounds<usize>, unit: usize) -> Result<Self> {
        self.0.slice(range, unit).map(Self)
    }

    pub fn span(&self) -> Span<'_, R> {
        self.0
    }

    pub fn reborrow(&mut self) -> Exclusive<'_, R> {
        Exclusive(self.0)
    }
}
