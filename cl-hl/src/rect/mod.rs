//! Rectangles of elements in buffers and host slices.

mod cuboid;
mod transfer;

pub(crate) use cuboid::{Cuboid, check_same_size, three_axes};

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
        if Cuboid::whole(self.grid).len() != Some(len) {
            return Err(error!(
                Range,
                "a grid of {:?} does not have the {len} elements of its memory; correct the size, or slice the memory",
                self.grid
            ));
        }
        Cuboid::inside(self.grid, self.ranges.map(|(start, end)| start..end))
    }

    /// Where a checked rectangle that is not empty lies, if its grid starts `start` bytes in.
    fn place<T>(self, part: Cuboid, start: usize) -> Placement {
        let ([width, height, _], [x, y, z]) = (three_axes(self.grid, 1), part.origin);
        let (row, slice) = (width * size_of::<T>(), width * height * size_of::<T>());
        // NVIDIA wants whole rows and slices to fit, so `start` must not count as more of those
        // than lie before it. It counts as slices only where it is too large for a row.
        let slices = if start > i32::MAX as usize { start / slice } else { 0 };
        let origin = [start - slices * slice + x * size_of::<T>(), y, z + slices];
        Placement { origin, pitch: Pitch { row, slice } }
    }
}

impl<const N: usize> From<[usize; N]> for Rect<N> {
    fn from(grid: [usize; N]) -> Self {
        Self { grid, ranges: grid.map(|len| (0, len)) }
    }
}
