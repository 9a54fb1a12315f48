use crate::error::Result;
use std::ops::Range;

/// Part of a grid or image on three axes, as the driver takes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cuboid {
    pub origin: [usize; 3],
    pub size: [usize; 3],
}

/// `numbers`, with `rest` on the axes that they lack.
pub(crate) fn three_axes<const N: usize>(numbers: [usize; N], rest: usize) -> [usize; 3] {
    const { assert!(1 <= N && N <= 3, "rectangles and images have one to three axes") };
    std::array::from_fn(|axis| numbers.get(axis).copied().unwrap_or(rest))
}

impl Cuboid {
    pub fn whole<const N: usize>(size: [usize; N]) -> Self {
        Self { origin: [0; 3], size: three_axes(size, 1) }
    }

    pub fn inside<const N: usize>(bounds: [usize; N], ranges: [Range<usize>; N]) -> Result<Self> {
        refuse_if!(
            ranges.iter().zip(bounds).any(|(range, len)| range.start.max(range.end) > len),
            Range,
            "the ranges {ranges:?} lie outside the size {bounds:?}"
        );
        if let Some(range) = ranges.iter().find(|range| range.start > range.end) {
            return Err(error!(Range, "the range {range:?} ends before it starts"));
        }
        Ok(Self {
            origin: three_axes(ranges.each_ref().map(|range| range.start), 0),
            size: three_axes(ranges.map(|range| range.len()), 1),
        })
    }

    /// The size on the first `N` axes.
    pub fn size<const N: usize>(self) -> [usize; N] {
        std::array::from_fn(|axis| self.size.get(axis).copied().unwrap_or(1))
    }

    pub fn ranges(self) -> [Range<usize>; 3] {
        std::array::from_fn(|axis| self.origin[axis]..self.origin[axis] + self.size[axis])
    }

    pub fn is_empty(self) -> bool {
        self.size.contains(&0)
    }

    /// The number of elements, unless that overflows.
    pub fn len(self) -> Option<usize> {
        self.size.into_iter().try_fold(usize::from(!self.is_empty()), usize::checked_mul)
    }
}

/// Refuses the command `verb` between parts that differ in size. Each comes with its number of axes.
pub(crate) fn check_same_size(
    verb: &str,
    to: (Cuboid, usize),
    from: (Cuboid, usize),
) -> Result<()> {
    require!(
        to.0.size == from.0.size,
        Range,
        "{verb}: the destination has the size {:?} and the source has {:?}; make them the same",
        &to.0.size[..to.1],
        &from.0.size[..from.1]
    )
}
