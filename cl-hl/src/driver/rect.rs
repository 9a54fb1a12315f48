//! Rectangles of elements in buffers and host slices.

use super::cuboid::{Cuboid, check_same_size, three_axes};
use super::queue::Queue;
use super::span::Place;
use crate::error::Result;
use cl_core::{Pitch, Placement};
use std::ops::Range;

/// Part of a grid of up to three axes, whose elements lie row after row in a buffer or slice. Every
/// axis counts elements, and the first is the one along a row. A bare size such as `[3, 2]` stands
/// for all of a grid.
///
/// ```
/// use cl_hl::{Context, Rect};
///
/// let ctx = Context::new()?;
/// let queue = ctx.queue()?;
/// let mut grid = queue.zeros::<i32>(4 * 3)?;
/// queue.write_rect(&mut grid, Rect::new([4, 3], [1..3, 1..3]), &[1, 2, 3, 4], [2, 2])?;
/// assert_eq!(queue.download(&grid)?, [0, 0, 0, 0, 0, 1, 2, 0, 0, 3, 4, 0]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect<const N: usize> {
    grid: [usize; N],
    ranges: [(usize, usize); N],
}

impl<const N: usize> Rect<N> {
    /// The elements in `ranges` of a grid of this size. The command that takes it checks it.
    pub fn new(grid: [usize; N], ranges: [Range<usize>; N]) -> Self {
        Self { grid, ranges: ranges.map(|range| (range.start, range.end)) }
    }

    /// The rectangle, if it lies inside its grid and the grid has `len` elements.
    fn check(self, len: usize) -> Result<Cuboid> {
        refuse_if!(
            Cuboid::whole(self.grid).len() != Some(len),
            Range,
            "a grid of {:?} does not have the {len} elements of its memory; correct the size, or slice the memory",
            self.grid
        );
        Cuboid::inside(self.grid, self.ranges.map(|(start, end)| start..end))
    }

    /// Where a checked rectangle lies, in a grid of elements of `unit` bytes.
    fn place(self, part: Cuboid, unit: usize) -> Placement {
        if part.is_empty() {
            return Placement::default();
        }
        let ([width, height, _], [x, y, z]) = (three_axes(self.grid, 1), part.origin);
        let pitch = Pitch { row: width * unit, slice: width * height * unit };
        Placement { origin: [x * unit, y, z], pitch }
    }
}

impl<const N: usize> From<[usize; N]> for Rect<N> {
    fn from(grid: [usize; N]) -> Self {
        Self { grid, ranges: grid.map(|len| (0, len)) }
    }
}

/// A rectangle and the length of its memory.
type Side<R> = (R, usize);

/// Two rectangles of one size, in bytes, rows and slices.
#[derive(Clone, Copy)]
pub(crate) struct Rectangles {
    pub(super) to: Placement,
    pub(super) from: Placement,
    pub(super) region: [usize; 3],
    /// The bytes of the destination and of the source that they lie inside.
    extents: [usize; 2],
}

impl Rectangles {
    pub fn new<T, const N: usize, const M: usize>(
        verb: &str,
        ((to, to_len), (from, from_len)): (Side<impl Into<Rect<N>>>, Side<impl Into<Rect<M>>>),
    ) -> Result<Self> {
        let (to, from, unit) = (to.into(), from.into(), size_of::<T>());
        let to_part = during!(to.check(to_len), "{verb}, destination")?;
        let from_part = during!(from.check(from_len), "{verb}, source")?;
        check_same_size(verb, (to_part, N), (from_part, M))?;
        let [width, height, depth] = if to_part.is_empty() { [0; 3] } else { to_part.size };
        Ok(Self {
            to: to.place(to_part, unit),
            from: from.place(from_part, unit),
            region: [width * unit, height, depth],
            extents: [to_len * unit, from_len * unit],
        })
    }

    pub fn bytes(&self) -> usize {
        self.region.iter().product()
    }

    /// The way into, and the way out of, memory that holds just the rectangle.
    pub fn by_way_of_packed(&self) -> [Self; 2] {
        let ([row, height, _], [to, from]) = (self.region, self.extents);
        let packed = Placement { origin: [0; 3], pitch: Pitch { row, slice: row * height } };
        [
            Self { to: packed, extents: [self.bytes(), from], ..*self },
            Self { from: packed, extents: [to, self.bytes()], ..*self },
        ]
    }

    /// Refuses a destination and a source of other sizes than it was made for.
    pub(super) fn check_extents(&self, sizes: [usize; 2]) -> Result<()> {
        require!(self.extents == sizes, Range, "the rectangles are of other memory")
    }

    /// The same, from the starts of the driver's buffers, unless that driver would move other data.
    /// It is not empty.
    pub(super) fn placed(&self, queue: &Queue, [to, from]: [Place<'_>; 2]) -> Result<Self> {
        let shift = |Placement { origin: [x, y, z], pitch }, place| {
            let start = if let Place::Buffer(_, start) = place { start } else { 0 };
            // NVIDIA wants whole rows and slices to fit, so `start` must not count as more of those
            // than lie before it. It counts as slices only where it is too large for a row.
            let slices = if start > i32::MAX as usize { start / pitch.slice } else { 0 };
            Placement { origin: [start - slices * pitch.slice + x, y, z + slices], pitch }
        };
        let (to, from) = (shift(self.to, to), shift(self.from, from));
        let reach = |axis: usize| to.origin[axis].max(from.origin[axis]) + self.region[axis];
        let (reached, limit) =
            (reach(0).max(reach(1)).max(reach(2)), queue.context.quirks.largest_rect_coordinate);
        refuse_if!(
            reached > limit,
            Unsupported,
            "the rectangle reaches {reached} along an axis, in bytes along a row, but the limit on {} is {limit}; transfer slices of the buffer instead",
            queue.device()
        );
        Ok(Self { to, from, ..*self })
    }
}
