use super::{ImageKind, Pixel, Region, RegionMut};
use crate::engine::Command;
use crate::error::Result;
use crate::memory::{HostAccess, View};
use crate::queue::Queue;
use crate::rect::{Cuboid, three_axes};
use crate::transfer::Mapped;
use cl_core::{Blocking, ImageMapping, MapFlags, Pitch};
use std::fmt;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

const READ_WRITE: MapFlags = MapFlags::READ.union(MapFlags::WRITE);

/// Pixels that the host may read and write. The driver may leave gaps between rows, so they come
/// row by row. Dropping it ends the mapping; if it is leaked, the image's next use does that.
///
/// ```
/// let ctx = cl_hl::Context::new()?;
/// let queue = ctx.queue()?;
/// let mut image = queue.image().zeros::<[u8; 4], 2>([3, 2])?;
/// for row in queue.map_image(image.region_mut([2..3, 0..2])?)?.rows_mut() {
///     row.fill([7; 4]);
/// }
/// assert_eq!(queue.download_image(&image)?[3..], [[0; 4], [0; 4], [7; 4]]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
pub struct MappedImageMut<'a, P, const N: usize = 2> {
    /// Only its address counts, which is that of the first pixel.
    guard: Mapped<'a, P>,
    part: Cuboid,
    /// Checked: rows are aligned and apart.
    pitch: Pitch,
}

impl Queue<'_> {
    /// The pixels of an image or region. This blocks until earlier commands on it have ended.
    #[doc(alias = "clEnqueueMapImage")]
    pub fn map_image<'a, P: Pixel, const N: usize>(
        &self,
        region: impl Into<RegionMut<'a, P, N>>,
    ) -> Result<MappedImageMut<'a, P, N>> {
        let region = region.into().0;
        self.check_host_use_of_image("map_image", region, HostAccess::ReadWrite)?;
        let (guard, pitch) = match region.in_buffer() {
            Some(span) => (self.begin_mapping(View::new(span), READ_WRITE)?, Pitch::default()),
            None => self.begin_image_mapping(region)?,
        };
        Ok(MappedImageMut { guard, part: region.part, pitch })
    }

    /// The region's whole image is this context's and is borrowed exclusively for `'a`.
    fn begin_image_mapping<'a, P: Pixel, const N: usize>(
        &self,
        region: Region<'a, P, N>,
    ) -> Result<(Mapped<'a, P>, Pitch)> {
        let (verb, track, mut part) = ("map_image", region.image.track(), region.part);
        let at = |first| NonNull::slice_from_raw_parts(first, 0);
        let mut guard = Mapped { elements: at(NonNull::dangling()), track };
        if part.is_empty() {
            return self.ctx.verdict().map(|()| (guard, Pitch::default()));
        }
        let rows_are_layers = region.image.shape.kind == ImageKind::D1Array;
        let mut extra_rows = 0;
        if rows_are_layers && self.ctx.shared.quirks.maps_start_at_first_layer {
            extra_rows = std::mem::take(&mut part.origin[1]);
            part.size[1] += extra_rows;
        }
        let mem = self.ctx.shared.hold(region.image.mem.try_clone()?);
        let mut mapping = ImageMapping { pixels: std::ptr::null_mut(), pitch: Pitch::default() };
        let submitted =
            self.submit_with_event(Command::new(verb, &[track.write()]), |core, events| {
                // SAFETY: the region lies inside the image, and every later command ends the mapping first.
                mapping = unsafe {
                    core.enqueue_map_image(
                        (&mem, part.origin),
                        Blocking::No,
                        READ_WRITE,
                        part.size,
                        events,
                    )
                }?;
                Ok(())
            });
        let ImageMapping { pixels, pitch: reported } = mapping;
        if !pixels.is_null() {
            let pixels = AtomicPtr::new(pixels);
            // SAFETY: this runs when the guard is gone, and not again after it has succeeded.
            track.note_mapping(&self.lane, move |core, events| unsafe {
                core.enqueue_unmap(&mem, pixels.load(Relaxed), events)
            });
        }
        self.finish_transfer(Some(submitted?))?;
        let mut pitch = reported;
        if rows_are_layers && pitch.slice != 0 {
            pitch.row = pitch.slice;
        }
        let first = NonNull::new(pixels.cast::<P>()).filter(|first| {
            first.is_aligned() && keeps_rows_apart::<P>(pixels.addr(), pitch, part)
        });
        let first = first.ok_or_else(|| {
            error!(
                Driver,
                "{verb}: the driver's address {pixels:p} and {reported:?} cannot hold {:?} pixels of {}; use `read_image` and `write_image`",
                region.size(),
                P::LAYOUT
            )
        })?;
        // SAFETY: the extra rows are mapped, and the region's rows follow them.
        guard.elements = at(unsafe { first.byte_add(extra_rows * pitch.row) });
        Ok((guard, pitch))
    }
}

/// Whether every row is aligned, overlaps no other, and has an address.
fn keeps_rows_apart<P>(address: usize, pitch: Pitch, part: Cuboid) -> bool {
    let [width, height, depth] = part.size;
    let repeat = |size: usize, count: usize, step: usize| {
        let fits = count == 1 || step >= size && step.is_multiple_of(align_of::<P>());
        step.checked_mul(count - 1)?.checked_add(size).filter(|_| fits)
    };
    let size = width
        .checked_mul(size_of::<P>())
        .and_then(|row| repeat(row, height, pitch.row))
        .and_then(|slice| repeat(slice, depth, pitch.slice));
    size.is_some_and(|size| isize::try_from(size).is_ok() && address.checked_add(size).is_some())
}

impl<P: Pixel, const N: usize> MappedImageMut<'_, P, N> {
    /// The number of pixels on each axis.
    pub fn size(&self) -> [usize; N] {
        self.part.size()
    }

    /// The rows, slice after slice or layer after layer.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[P]> {
        // SAFETY: the row is mapped and aligned, and no command can be issued on it.
        self.row_pointers().map(|row| unsafe { row.as_ref() })
    }

    /// The rows, for writing.
    pub fn rows_mut(&mut self) -> impl ExactSizeIterator<Item = &mut [P]> {
        // SAFETY: as for `rows`; each comes once, and overlaps no other.
        self.row_pointers().map(|mut row| unsafe { row.as_mut() })
    }

    /// The pixel at this position from the corner of the region, if it is inside.
    pub fn get(&self, at: [usize; N]) -> Option<&P> {
        // SAFETY: as for `rows`.
        self.pixel(at).map(|pixel| unsafe { pixel.as_ref() })
    }

    /// The pixel at this position, for writing.
    pub fn get_mut(&mut self, at: [usize; N]) -> Option<&mut P> {
        // SAFETY: as for `rows`, and the guard is borrowed exclusively.
        self.pixel(at).map(|mut pixel| unsafe { pixel.as_mut() })
    }

    fn pixel(&self, at: [usize; N]) -> Option<NonNull<P>> {
        let is_inside = at.iter().zip(self.part.size).all(|(&at, len)| at < len);
        // SAFETY: the position is inside.
        is_inside.then(|| unsafe { self.pixel_unchecked(three_axes(at, 0)) })
    }

    fn row_pointers(&self) -> impl ExactSizeIterator<Item = NonNull<[P]>> {
        let [width, height, depth] = self.part.size;
        (0..if self.part.is_empty() { 0 } else { height * depth }).map(move |row| {
            // SAFETY: the position is inside.
            let first = unsafe { self.pixel_unchecked([0, row % height, row / height]) };
            NonNull::slice_from_raw_parts(first, width)
        })
    }

    /// # Safety
    /// The position is inside the region.
    unsafe fn pixel_unchecked(&self, [x, y, z]: [usize; 3]) -> NonNull<P> {
        let row = y * self.pitch.row + z * self.pitch.slice;
        // SAFETY: the driver has mapped the region at this pitch.
        unsafe { self.guard.elements.cast::<P>().byte_add(row).add(x) }
    }
}

impl<P: Pixel + fmt::Debug, const N: usize> fmt::Debug for MappedImageMut<'_, P, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.rows()).finish()
    }
}
