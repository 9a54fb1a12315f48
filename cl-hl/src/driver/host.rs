//! The host's side of a transfer. Elements may have padding, so its bytes never get a Rust type.

use super::access::HostAccess;
use super::image::check_pixel_count;
use super::object::{COARSE, Object};
use super::rect::Rectangles;
use super::span::{Place, Span};
use crate::error::Result;
use crate::types::{ClType, element_size};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Deref;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Write,
    Read,
    /// A read into memory that has never been touched.
    Download,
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

pub(crate) fn check_lengths(verb: &str, destination: usize, source: usize) -> Result<()> {
    if destination == source {
        return Ok(());
    }
    // An empty destination is most likely a `Vec` that was expected to grow.
    let way_out =
        if destination == 0 { "make the destination that long" } else { "slice the longer one" };
    Err(error!(
        Range,
        "{verb}: the destination has {destination} elements and the source has {source}; {way_out}"
    ))
}

/// A span and a host slice that fit each other: whole, or in a rectangle of each.
pub(crate) struct HostTransfer<'a, 'h, R> {
    span: Span<'a, R>,
    host: HostSlice<'h>,
    pub(super) rectangles: Option<Rectangles>,
}

impl<'a, 'h, R: Deref<Target = Object>> HostTransfer<'a, 'h, R> {
    pub fn new(
        span: Span<'a, R>,
        host: HostSlice<'h>,
        rectangles: Option<Rectangles>,
    ) -> Result<Self> {
        let (len, size) = (host.len, host.len * host.unit);
        let transfer = Self { span, host, rectangles };
        let (verb, writes) = (transfer.verb(), transfer.direction() == Direction::Write);
        if !span.is_guard() {
            let needs = if writes { HostAccess::WriteOnly } else { HostAccess::ReadOnly };
            span.resource().permissions.host.check(verb, needs)?;
        }
        let in_order = |device, host| if writes { [device, host] } else { [host, device] };
        if let Some(rectangles) = &rectangles {
            return rectangles.check_extents(in_order(span.bytes(), size)).map(|()| transfer);
        }
        if let Some(shape) = span.resource().image_shape() {
            check_pixel_count(verb, &span.part().size[..shape.kind.axes()], "slice", len)?;
        }
        let [to, from] = in_order(span.bytes() / transfer.host.unit, len);
        check_lengths(verb, to, from).and_then(|()| check_lengths(verb, span.bytes(), size))?;
        // Given the address of a coarse block, a driver copies the device's bytes, not the mapped ones.
        let is_svm = matches!(span.place(), Place::Svm(_));
        if is_svm && size > 0 && COARSE.contains(transfer.host().addr()) {
            return Err(error!(
                Argument,
                "{verb}: the slice is itself mapped shared memory; drop its guard and use `copy_svm`"
            ));
        }
        Ok(transfer)
    }

    pub fn span(&self) -> Span<'a, R> {
        self.span
    }

    pub fn host(&self) -> *mut u8 {
        self.host.start
    }

    pub fn direction(&self) -> Direction {
        self.host.direction
    }

    pub fn bytes(&self) -> usize {
        self.rectangles.map_or_else(|| self.span.bytes(), |rectangles| rectangles.bytes())
    }

    /// Whether it moves all of the host's slice, and the device's copy of it is not the host's own.
    pub fn can_be_staged(&self) -> bool {
        let is_fine = matches!(self.span.place(), Place::Svm(at) if !COARSE.contains(at.addr()));
        self.rectangles.is_none() && !is_fine
    }

    pub(super) fn verb(&self) -> &'static str {
        match (self.direction(), &self.rectangles) {
            _ if self.span.is_guard() => "reading a guard",
            (Direction::Write, Some(_)) => "write_rect",
            (Direction::Write, None) => self.span.choose(["write", "write_image", "write_svm"]),
            (_, Some(_)) => "read_rect",
            (_, None) => self.span.choose(["read", "read_image", "read_svm"]),
        }
    }
}
