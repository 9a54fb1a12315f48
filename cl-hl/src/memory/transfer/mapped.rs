//! Device memory that the host uses in place.

use crate::context::Queue;
use crate::driver::{Cuboid, three_axes};
use crate::engine::{Command, Exclusive, Fence};
use crate::error::{Result, log_failure};
use crate::memory::image::pixel::Pixel;
use crate::types::{ClType, element_size};
use cl_core::{MapFlags, Pitch};
use std::fmt::Debug;
use std::ptr::NonNull;

const READ_WRITE: MapFlags = MapFlags::READ.union(MapFlags::WRITE);

/// Device memory that the host may read. It derefs to a slice, and dropping it ends the mapping.
#[doc(alias = "clEnqueueUnmapMemObject")]
pub struct Mapped<'a, T> {
    /// Of an image, the first row.
    elements: NonNull<[T]>,
    span: Exclusive<'a>,
}

/// Device memory that the host may read and write. It derefs to a slice, and dropping it ends the
/// mapping. If it is leaked, the memory's next use does that.
///
/// ```
/// let ctx = cl_hl::Context::new()?;
/// let queue = ctx.queue()?;
/// let mut x = queue.zeros::<f32>(2)?;
/// queue.map(&mut x)?[0] = 7.0;
/// assert_eq!(queue.download(&x)?, [7.0, 0.0]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
pub struct MappedMut<'a, T>(Mapped<'a, T>);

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
    guard: Mapped<'a, P>,
    /// Checked: rows are aligned and apart.
    pitch: Pitch,
}

// SAFETY: a guard is a borrow of a slice, and any thread may end a mapping.
unsafe impl<T: ClType> Send for Mapped<'_, T> {}
// SAFETY: as for `Send`.
unsafe impl<T: ClType> Sync for Mapped<'_, T> {}

impl Queue<'_> {
    pub(crate) fn map_span<'a, T: ClType>(&self, span: Exclusive<'a>) -> Result<Mapped<'a, T>> {
        Command::check_may_map(span.span(), MapFlags::READ)?;
        self.map_rows(span, MapFlags::READ).map(|(guard, _)| guard)
    }

    pub(crate) fn map_span_mut<'a, T: ClType>(
        &self,
        span: Exclusive<'a>,
    ) -> Result<MappedMut<'a, T>> {
        Command::check_may_map(span.span(), READ_WRITE)?;
        self.map_rows(span, READ_WRITE).map(|(guard, _)| MappedMut(guard))
    }

    pub(crate) fn map_pixels<'a, P: Pixel, const N: usize>(
        &self,
        span: Exclusive<'a>,
    ) -> Result<MappedImageMut<'a, P, N>> {
        Command::check_may_map(span.span(), READ_WRITE)?;
        self.map_rows(span, READ_WRITE).map(|(guard, pitch)| MappedImageMut { guard, pitch })
    }

    /// Brings the host memory under a buffer up to date, whatever the user may do with it.
    pub(crate) fn refresh_host_memory(&self, span: Exclusive<'_>) -> Result<()> {
        self.map_rows::<u8>(span, MapFlags::READ).map(drop)
    }

    /// A guard whose elements are the first row, and the distance to the others.
    fn map_rows<'a, T: ClType>(
        &self,
        span: Exclusive<'a>,
        flags: MapFlags,
    ) -> Result<(Mapped<'a, T>, Pitch)> {
        let mut guard =
            Mapped { elements: NonNull::slice_from_raw_parts(NonNull::dangling(), 0), span };
        let fence = self.submit_awaited(&Command::map(&guard.span, flags))?;
        fence.iter().for_each(Fence::drain);
        self.ctx.verdict(&fence)?;
        let span = guard.span.span();
        let Some((start, pitch, skipped)) = fence.and(span.resource().mapped()) else {
            return Ok((guard, Pitch::default()));
        };
        let [_, height, depth] = span.part().size;
        let width = span.bytes() / height / depth / element_size::<T>();
        let is_usable =
            keeps_rows_apart::<T>(start.addr(), pitch, [width, height + skipped, depth]);
        let first = NonNull::new(start.wrapping_add(skipped.wrapping_mul(pitch.row)).cast::<T>());
        let first = first.filter(|first| is_usable && first.is_aligned()).ok_or_else(|| {
            let (layout, size) = (T::LAYOUT, [width, height, depth]);
            match span.resource().image_shape() {
                None => error!(Driver, "map: the driver's address {start:p} is not aligned for {layout}; use `read` and `write`"),
                Some(shape) => error!(
                    Driver,
                    "map_image: the driver's address {start:p} and {pitch:?} cannot hold {:?} pixels of {layout}; use `read_image` and `write_image`",
                    &size[..shape.kind.axes()]
                ),
            }
        })?;
        guard.elements = NonNull::slice_from_raw_parts(first, width);
        Ok((guard, pitch))
    }
}

/// Whether every row is aligned, overlaps no other, and has an address.
fn keeps_rows_apart<P>(address: usize, pitch: Pitch, size: [usize; 3]) -> bool {
    let [width, height, depth] = size;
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
        self.part().size()
    }

    /// The rows, slice after slice or layer after layer.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[P]> {
        self.row_starts().map(|[y, z]| self.shared_row(y, z).unwrap_or_default())
    }

    /// The rows, for writing.
    pub fn rows_mut(&mut self) -> impl ExactSizeIterator<Item = &mut [P]> {
        let rows = self.row_starts().map(|[y, z]| self.row(y, z));
        // SAFETY: as for `shared_row`; each comes once, and overlaps no other.
        rows.map(|row| row.map(|row| unsafe { &mut *row }).unwrap_or_default())
    }

    /// The pixel at this position from the corner of the region, if it is inside.
    pub fn get(&self, at: [usize; N]) -> Option<&P> {
        let [x, y, z] = three_axes(at, 0);
        self.shared_row(y, z)?.get(x)
    }

    /// The pixel at this position, for writing.
    pub fn get_mut(&mut self, at: [usize; N]) -> Option<&mut P> {
        let [x, y, z] = three_axes(at, 0);
        // SAFETY: as for `shared_row`, and the guard is borrowed exclusively.
        self.row(y, z).and_then(|row| unsafe { &mut *row }.get_mut(x))
    }

    fn part(&self) -> Cuboid {
        self.guard.span.span().part()
    }

    /// The second and third coordinate of each row.
    fn row_starts(&self) -> impl ExactSizeIterator<Item = [usize; 2]> + use<P, N> {
        let [_, height, depth] = self.part().size;
        let rows = if self.part().is_empty() { 0 } else { height * depth };
        (0..rows).map(move |row| [row % height, row / height])
    }

    fn shared_row(&self, y: usize, z: usize) -> Option<&[P]> {
        // SAFETY: the row is mapped and aligned, and no command can be issued on it.
        self.row(y, z).map(|row| unsafe { &*row })
    }

    /// `None` outside the region.
    fn row(&self, y: usize, z: usize) -> Option<*mut [P]> {
        let [width, height, depth] = self.part().size;
        let first = self.guard.elements.as_ptr();
        (width > 0 && y < height && z < depth)
            .then(|| first.wrapping_byte_add(y * self.pitch.row + z * self.pitch.slice))
    }
}

deref_to!([T] Mapped<'_, T> => [T], |mapped|
    // SAFETY: the elements are mapped and aligned, and no command can be issued on them.
    unsafe { mapped.elements.as_ref() });
deref_to!([T] MappedMut<'_, T> => [T], |mapped| &mapped.0,
    // SAFETY: as above, and they are mapped for writing.
    unsafe { mapped.0.elements.as_mut() });

impl<T> Drop for Mapped<'_, T> {
    fn drop(&mut self) {
        // After a failure the memory's next use tries again, and reports it.
        log_failure(self.span.span().resource().end_mapping(), "ending a mapping");
    }
}

print_as!(Debug [T: Debug] for Mapped<'_, T>, |mapped, f| mapped[..].fmt(f));
print_as!(Debug [T: Debug] for MappedMut<'_, T>, |mapped, f| mapped[..].fmt(f));
print_as!(Debug [P: Pixel + Debug, const N: usize] for MappedImageMut<'_, P, N>, |mapped, f|
    f.debug_list().entries(mapped.rows()).finish());
