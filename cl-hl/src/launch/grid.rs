use crate::context::Queue;
use crate::error::Result;
use crate::program::Kernel;
use cl_core::WorkSize;

/// Up to three numbers as the user gave them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Axes {
    numbers: [i128; 3],
    len: usize,
}

pub trait ToAxes {
    fn to_axes(self) -> Axes;
}

pub trait ToGrid {
    fn to_grid(self) -> Grid;
}

/// A size or offset in one to three dimensions: `n`, `[w, h]` or `[x, y, z]`, of `usize`, `u32`,
/// `u64` or `i32`.
#[diagnostic::on_unimplemented(
    note = "give `n`, `[w, h]` or `[x, y, z]`, of usize, u32, u64 or i32"
)]
pub trait Extent: ToAxes {}

/// The work items of a launch: an [`Extent`] or a [`Grid`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a grid of work items",
    label = "not a grid",
    note = "give `n`, `[w, h]` or `[x, y, z]`, of usize, u32, u64 or i32, or a `Grid`"
)]
pub trait IntoGrid: ToGrid {}

#[diagnostic::do_not_recommend]
impl<E: Extent> IntoGrid for E {}
impl IntoGrid for Grid {}

impl<E: Extent> ToGrid for E {
    #[inline]
    fn to_grid(self) -> Grid {
        Grid::new(self)
    }
}

impl ToGrid for Grid {
    #[inline]
    fn to_grid(self) -> Grid {
        self
    }
}

macro_rules! extents {
    ($($number:ty)*) => {$(
        impl Extent for $number {}

        impl ToAxes for $number {
            #[inline]
            fn to_axes(self) -> Axes {
                [self].to_axes()
            }
        }

        extents!($number: 1 2 3);
    )*};
    ($number:ty: $($len:literal)*) => {$(
        impl Extent for [$number; $len] {}

        impl ToAxes for [$number; $len] {
            #[inline]
            fn to_axes(self) -> Axes {
                Axes { numbers: std::array::from_fn(|axis| self.get(axis).map_or(0, |&number| number as i128)), len: $len }
            }
        }
    )*};
}

extents!(usize u32 u64 i32);

/// Work items with a chosen local size or offset. A launch checks it against the device.
///
/// ```
/// use cl_hl::Grid;
///
/// let grid = Grid::new([1920, 1080]).local([16, 16]).round_up();
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Grid {
    global: Axes,
    local: Option<Axes>,
    offset: Option<Axes>,
    round_up: bool,
}

/// A grid that the device can run.
pub(super) struct Plan {
    global: [usize; 3],
    local: Option<[usize; 3]>,
    offset: Option<[usize; 3]>,
    len: usize,
}

impl Grid {
    /// This many work items, in groups that the kernel requires or the driver chooses.
    #[inline]
    pub fn new(global: impl Extent) -> Self {
        Self { global: global.to_axes(), local: None, offset: None, round_up: false }
    }

    /// Sets the size of a work-group.
    #[inline]
    pub fn local(self, local: impl Extent) -> Self {
        Self { local: Some(local.to_axes()), ..self }
    }

    /// Sets the first global id.
    #[inline]
    pub fn offset(self, offset: impl Extent) -> Self {
        Self { offset: Some(offset.to_axes()), ..self }
    }

    /// Grows the global size to a multiple of the local size. The kernel must then ignore the
    /// extra work items.
    #[inline]
    pub fn round_up(self) -> Self {
        Self { round_up: true, ..self }
    }

    #[inline(always)]
    pub(super) fn plan(&self, queue: &Queue<'_>, kernel: &Kernel<'_>) -> Result<Plan> {
        let len = self.global.len;
        let mut global = self.global.check("global size", len, 1)?;
        let offset = self.offset.map(|offset| offset.check("offset", len, 0)).transpose()?;
        let local = self.local.map(|local| local.check("local size", len, 1)).transpose()?;
        let local = local.or(kernel.core.needs[queue.device_index].local_size);
        if let Some(local) = local {
            self.check_local(&mut global, local, queue, kernel)?;
        }
        let largest = queue.limits().size_max;
        let count = global.iter().try_fold(1u64, |count, &size| count.checked_mul(size as u64));
        let ends_fit = (global.iter().zip(offset.unwrap_or_default()))
            .all(|(size, start)| size.checked_add(start).is_some_and(|end| end as u64 <= largest));
        if !global.contains(&0) && (!ends_fit || count.is_none_or(|count| count > largest)) {
            let at = self.offset.map(|offset| format!(" at offset {offset:?}")).unwrap_or_default();
            return Err(error!(
                Grid,
                "global size {:?}{at} is past the limit of {largest} work items of {}",
                self.global,
                queue.device()
            ));
        }
        Ok(Plan { global, local, offset, len })
    }

    fn check_local(
        &self,
        global: &mut [usize; 3],
        local: [usize; 3],
        queue: &Queue<'_>,
        kernel: &Kernel<'_>,
    ) -> Result<()> {
        let (device, limits) = (queue.device(), queue.limits());
        let needs = &kernel.core.needs[queue.device_index];
        let shown = Axes { numbers: local.map(|size| size as i128), len: self.global.len };
        if let Some(required) = needs.local_size.filter(|required| {
            *required != local || required[shown.len..].iter().any(|&size| size != 1)
        }) {
            return Err(error!(
                Grid,
                "local size {shown:?} is not the {required:?} of the kernel's reqd_work_group_size"
            ));
        }
        let items = local.iter().fold(1usize, |items, &size| items.saturating_mul(size));
        refuse_if!(
            items == 0 || items > needs.largest_group,
            Grid,
            "local size {shown:?} makes groups of {items} work items, but {device} takes 1 to {}",
            needs.largest_group
        );
        refuse_if!(
            local.iter().zip(&limits.group_extent).any(|(size, limit)| size > limit),
            Grid,
            "local size {shown:?} is past the limit {:?} of {device}",
            limits.group_extent
        );
        for (size, group) in global.iter_mut().zip(local).take(shown.len) {
            if size.is_multiple_of(group) {
                continue;
            } else if self.round_up {
                *size = size.checked_next_multiple_of(group).ok_or_else(|| {
                    error!(Grid, "global size {:?} is too large to round up", self.global)
                })?;
            } else if !(kernel.core.program.uneven_groups && limits.uneven_groups) {
                return Err(error!(
                    Grid,
                    "global size {:?} is not a multiple of local size {shown:?}; use Grid::round_up, and have the kernel ignore the extra work items",
                    self.global
                ));
            }
        }
        Ok(())
    }
}

/// A grid as numbers, with ones and zeros for the axes that it lacks.
#[cfg(feature = "kernel")]
pub(crate) struct Sizes {
    pub global: [usize; 3],
    pub local: Option<[usize; 3]>,
    pub offset: [usize; 3],
    pub round_up: bool,
    pub dimensions: usize,
}

#[cfg(feature = "kernel")]
impl Grid {
    #[inline(always)]
    pub(crate) fn sizes(&self) -> Result<Sizes> {
        let len = self.global.len;
        Ok(Sizes {
            global: self.global.check("global size", len, 1)?,
            offset: self.offset.map_or(Ok([0; 3]), |offset| offset.check("offset", len, 0))?,
            local: self.local.map(|local| local.check("local size", len, 1)).transpose()?,
            round_up: self.round_up,
            dimensions: len,
        })
    }

    /// With another global and local size.
    #[inline(always)]
    pub(crate) fn with_sizes(self, sizes: &Sizes) -> Self {
        let axes = |sizes: [usize; 3]| Axes { len: self.global.len, ..sizes.to_axes() };
        Self { global: axes(sizes.global), local: sizes.local.map(axes), ..self }
    }
}

impl Axes {
    /// The numbers as sizes, with `filler` for the axes past `len`.
    #[inline(always)]
    fn check(&self, what: &str, len: usize, filler: usize) -> Result<[usize; 3]> {
        refuse_if!(
            self.len != len,
            Grid,
            "{what} {self:?} is {}-D, but the global size is {len}-D; give both the same dimensions",
            self.len
        );
        let mut sizes = [filler; 3];
        for (size, &number) in sizes.iter_mut().zip(&self.numbers).take(len) {
            *size = usize::try_from(number)
                .map_err(|_| error!(Grid, "{what} {self:?} is not between 0 and {}", usize::MAX))?;
        }
        Ok(sizes)
    }
}

print_as!(Debug for Axes, |axes, f| match &axes.numbers[..axes.len] {
    [only] => write!(f, "{only}"),
    numbers => write!(f, "{numbers:?}"),
});

impl Plan {
    #[inline]
    pub fn work_size(&self) -> WorkSize<'_> {
        let axes =
            |sizes| Option::<&[usize; 3]>::map_or(sizes, &[][..], |sizes| &sizes[..self.len]);
        WorkSize {
            global: &self.global[..self.len],
            local: axes(self.local.as_ref()),
            offset: axes(self.offset.as_ref()),
        }
    }
}
