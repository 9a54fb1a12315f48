//! The host's side of a transfer. Elements may have padding, so its bytes never get a Rust type.

use super::access::HostAccess;
use super::image::check_pixel_count;
use super::object::{COARSE, Holder};
use super::rect::Rectangles;
use super::span::{Place, Span};
use crate::error::Result;
use crate::types::{ClType, element_size};
use std::marker::PhantomData;
use std::mem::MaybeUninit;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Write,
    Read,
    /// A read into memory that has never been touched.
    Download,
}

impl Direction {
    /// The destination and the source.
    pub fn ends<T>(self, device: T, host: T) -> [T; 2] {
        if self == Self::Write { [device, host] } else { [host, device] }
    }
}

/// Host memory that is borrowed for `'a`: exclusively, unless the direction is `Write`.
pub(crate) struct HostSlice<'a> {
    start: *mut u8,
    len: usize,
    unit: usize,
    direction: Direction,
    borrow: PhantomData<&'a ()>,
}

impl<'a> HostSlice<'a> {
    pub fn source<T: ClType>(from: &'a [T]) -> Self {
        Self::new(from.as_ptr().cast_mut(), from.len(), Direction::Write)
    }

    pub fn target<T: ClType>(to: &'a mut [T]) -> Self {
        Self::new(to.as_mut_ptr(), to.len(), Direction::Read)
    }

    pub fn fresh<T: ClType>(to: &'a mut [MaybeUninit<T>]) -> Self {
        Self::new(to.as_mut_ptr(), to.len(), Direction::Download)
    }

    fn new<T>(start: *mut T, len: usize, direction: Direction) -> Self {
        Self { start: start.cast(), len, unit: element_size::<T>(), direction, borrow: PhantomData }
    }
}

#[inline]
pub(crate) fn check_lengths(verb: &str, destination: usize, source: usize) -> Result<()> {
    // An empty destination is most likely a `Vec` that was expected to grow.
    let way_out =
        if destination == 0 { "make the destination that long" } else { "slice the longer one" };
    require!(
        destination == source,
        Range,
        "{verb}: the destination has {destination} elements and the source has {source}; {way_out}"
    )
}

/// A span and a host slice that fit each other: whole, or in a rectangle of each.
pub(crate) struct HostTransfer<'a, 'h, R> {
    span: Span<'a, R>,
    host: HostSlice<'h>,
    pub(super) rectangles: Option<Rectangles>,
    bytes: usize,
}

impl<'a, 'h, R: Holder> HostTransfer<'a, 'h, R> {
    #[inline(always)]
    pub fn new(
        span: Span<'a, R>,
        host: HostSlice<'h>,
        rectangles: Option<Rectangles>,
    ) -> Result<Self> {
        let (len, size) = (host.len, host.len * host.unit);
        let bytes = rectangles.as_ref().map_or(size, Rectangles::bytes);
        let transfer = Self { span, host, rectangles, bytes };
        let (verb, direction) = (transfer.verb(), transfer.direction());
        if !span.is_guard() {
            let [needs, _] = direction.ends(HostAccess::WriteOnly, HostAccess::ReadOnly);
            span.resource().permissions.host.check(verb, needs)?;
        }
        if let Some(rectangles) = &rectangles {
            return rectangles.check_extents(direction.ends(span.bytes(), size)).map(|()| transfer);
        }
        if let Some(shape) = span.resource().image_shape() {
            check_pixel_count(verb, &span.part().size[..shape.kind.axes()], "slice", len)?;
        }
        if span.bytes() != size {
            let [to, from] = direction.ends(span.bytes() / transfer.host.unit, len);
            check_lengths(verb, to, from).and_then(|()| check_lengths(verb, span.bytes(), size))?;
        }
        // Given the address of a coarse block, a driver copies the device's bytes, not the mapped ones.
        let is_svm = span.resource().svm_address().is_some();
        refuse_if!(
            is_svm && size > 0 && COARSE.contains(transfer.host().addr()),
            Argument,
            "{verb}: the slice is itself mapped shared memory; drop its guard and use `copy_svm`"
        );
        Ok(transfer)
    }

    pub fn span(&self) -> Span<'a, R> {
        self.span
    }

    pub fn host(&self) -> *mut u8 {
        self.host.start
    }

    /// Of the whole slice, of which a rectangle moves a part.
    pub(super) fn host_bytes(&self) -> usize {
        self.host.len * self.host.unit
    }

    pub fn direction(&self) -> Direction {
        self.host.direction
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Whether it moves all of the host's slice, and the device's copy of it is not the host's own.
    pub fn can_be_staged(&self) -> bool {
        let is_fine = matches!(self.span.place(), Place::Svm(at) if !COARSE.contains(at.addr()));
        self.rectangles.is_none() && !is_fine
    }

    pub fn is_of_buffer(&self) -> bool {
        matches!(self.span.place(), Place::Buffer(..))
    }

    #[inline]
    pub(super) fn verb(&self) -> &'static str {
        match (self.direction(), &self.rectangles) {
            _ if self.span.is_guard() => "reading a guard",
            (Direction::Write, Some(_)) => "write_rect",
            (Direction::Write, None) => {
                self.span.resource().choose(["write", "write_image", "write_svm"])
            }
            (_, Some(_)) => "read_rect",
            (_, None) => self.span.resource().choose(["read", "read_image", "read_svm"]),
        }
    }
}
