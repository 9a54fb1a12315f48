//! How calls name a part of an array.

use super::axes::Axis;
use super::graphs::{Parts, check_rank};
use crate::error::Result;
use crate::fusion::{Linear, Shape};
use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

/// What to take along one axis. These convert to it:
///
/// | Written | Takes |
/// |---|---|
/// | `2`, `-1` | that element, and drops the axis |
/// | `..`, `1..`, `..-1`, `1..=3` | that range |
/// | [`step(1.., 2)`](step) | every second element of it |
/// | [`NewAxis`] | nothing, and adds an axis of length one |
///
/// Negative numbers count from the end. One outside the axis is a `Range` error.
///
/// ```
/// use cl_hl::array::{Array, step};
///
/// let queue = cl_hl::Context::shared()?.queue()?;
/// let x = Array::range(&queue, 0, 8, 1)?.into_shape([2, 4])?;
/// assert_eq!(x.slice((-1, step(.., 2))).to_vec()?, [4, 6]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slice(Taken);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Taken {
    One(i128),
    /// An end is given with whether it is included.
    Range {
        start: i128,
        end: Option<(i128, bool)>,
        step: isize,
    },
    NewAxis,
}

/// In a slice, adds an axis of length one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NewAxis;

/// Every `by`-th element of a range. A negative step starts at the range's last element, as in ndarray,
/// so `step(.., -1)` reverses an axis.
pub fn step(range: impl AxisRange, by: isize) -> Slice {
    let mut slice = range.into();
    if let Taken::Range { step, .. } = &mut slice.0 {
        *step = by;
    }
    slice
}

/// A range of places along an axis, such as `1..`, `..-1` or `..`.
pub trait AxisRange: Slices + Into<Slice> {}

impl AxisRange for RangeFull {}
impl<A: Axis> AxisRange for Range<A> {}
impl<A: Axis> AxisRange for RangeFrom<A> {}
impl<A: Axis> AxisRange for RangeTo<A> {}
impl<A: Axis> AxisRange for RangeInclusive<A> {}
impl<A: Axis> AxisRange for RangeToInclusive<A> {}

macro_rules! conversions {
    ($([$($generics:tt)*] $type:ty, |$it:pat_param| $taken:expr;)*) => {$(
        impl<$($generics)*> From<$type> for Slice {
            fn from($it: $type) -> Self {
                Self($taken)
            }
        }

        impl<$($generics)*> Slices for $type {}

        impl<$($generics)*> Listed for $type {
            fn listed(this: Self) -> Vec<Slice> {
                vec![this.into()]
            }
        }
    )*};
}

fn range<A: Axis>(start: Option<A>, end: Option<(A, bool)>) -> Taken {
    Taken::Range {
        start: start.map_or(0, A::whole),
        end: end.map(|it| (A::whole(it.0), it.1)),
        step: 1,
    }
}

conversions! {
    [] i32, |it| Taken::One(it.into());
    [] u32, |it| Taken::One(it.into());
    [] i64, |it| Taken::One(it.into());
    [] u64, |it| Taken::One(it.into());
    [] isize, |it| Taken::One(it as i128);
    [] usize, |it| Taken::One(it as i128);
    [] NewAxis, |_| Taken::NewAxis;
    [] RangeFull, |_| range::<usize>(None, None);
    [A: Axis] Range<A>, |it| range(Some(it.start), Some((it.end, false)));
    [A: Axis] RangeFrom<A>, |it| range(Some(it.start), None);
    [A: Axis] RangeTo<A>, |it| range(None, Some((it.end, false)));
    [A: Axis] RangeInclusive<A>, |it| range(Some(*it.start()), Some((*it.end(), true)));
    [A: Axis] RangeToInclusive<A>, |it| range(None, Some((it.end, true)));
}

/// A [`Slice`] of the first axis, or a tuple, array, slice or `Vec` of them for the first few. The other axes stay whole.
pub trait Slices: Listed {}

pub trait Listed {
    #[doc(hidden)]
    fn listed(this: Self) -> Vec<Slice>;
}

macro_rules! lists {
    ($([$($generics:tt)*] $type:ty, |$it:pat_param| $list:expr;)*) => {$(
        impl<$($generics)*> Slices for $type {}

        impl<$($generics)*> Listed for $type {
            #[allow(non_snake_case)]
            fn listed($it: Self) -> Vec<Slice> {
                $list
            }
        }
    )*};
    ($(($($name:ident)*))*) => {
        lists! { $([$($name: Into<Slice>),*] ($($name,)*), |($($name,)*)| vec![$($name.into()),*];)* }
    };
}

lists! {
    [] Slice, |it| vec![it];
    [] &[Slice], |it| it.to_vec();
    [] &Vec<Slice>, |it| it.clone();
    [] Vec<Slice>, |it| it;
    [const N: usize] [Slice; N], |it| it.into();
}
lists!((A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F) (A B C D E F G) (A B C D E F G H));

pub(super) fn sliced<'a, S: Slices>(parts: &Parts<'a>, slices: S) -> Result<Parts<'a>> {
    apply(parts, &S::listed(slices))
}

pub(super) fn sliced_axis<'a>(parts: &Parts<'a>, axis: usize, slice: Slice) -> Result<Parts<'a>> {
    apply(parts, &[vec![Slice::from(..); axis], vec![slice]].concat())
}

fn apply<'a>(parts: &Parts<'a>, slices: &[Slice]) -> Result<Parts<'a>> {
    let (old, given) = (parts.shape(), slices.iter().filter(|it| it.0 != Taken::NewAxis).count());
    refuse_if!(
        given > old.len(),
        Shape,
        "there are slices for {given} axes, but the shape is {old:?}"
    );
    check_rank(slices.len() - given)?;
    let (mut shape, mut sums) = (Shape::new(), Vec::new());
    for Slice(taken) in slices.iter().copied().chain(vec![Slice::from(..); old.len() - given]) {
        let (axis, len) = (sums.len(), old.get(sums.len()).map_or(0, |&it| it as i128));
        // `most` is the last place that it may name.
        let place = |index: i128, most: i128| {
            let place = if index < 0 { index + len } else { index };
            refuse_if!(
                !(0..=most).contains(&place),
                Range,
                "{index} lies outside axis {axis} of the shape {old:?}"
            );
            Ok(place as i64)
        };
        match taken {
            Taken::NewAxis => shape.push(1),
            Taken::One(index) => sums.push(Linear::constant(place(index, len - 1)?)),
            Taken::Range { start, end, step } => {
                refuse_if!(step == 0, Range, "the step along axis {axis} is zero");
                let start = place(start, len)?;
                let end = match end {
                    Some((last, true)) => place(last, len - 1)? + 1,
                    Some((end, false)) => place(end, len)?,
                    None => len as i64,
                };
                let count = ((end - start).max(0) as usize).div_ceil(step.unsigned_abs());
                let first = if count == 0 {
                    0
                } else if step < 0 {
                    end - 1
                } else {
                    start
                };
                sums.push(
                    Linear::constant(first)
                        .plus(shape.len(), if count > 1 { step as i64 } else { 1 }),
                );
                shape.push(count);
            }
        }
    }
    check_rank(shape.len())?;
    Ok(parts.each(|it| it.linear_view(&shape, |axis| sums[axis].clone())))
}
