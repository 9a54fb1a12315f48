//! How calls name axes.

use crate::error::Result;
use crate::fusion::Shape;
use std::ops::RangeFull;

/// The number of an axis, as an integer of 32 bits or more. A negative one counts from the end, so -1 is the last.
pub trait Axis: Copy + Whole {}

/// One [`Axis`], an array, slice or `Vec` of them, or `..` for all.
pub trait Axes: Listed {}

pub trait Whole {
    #[doc(hidden)]
    fn whole(this: Self) -> i128;
}

pub trait Listed {
    #[doc(hidden)]
    fn listed(this: Self, rank: usize) -> Vec<i128>;
}

macro_rules! wholes {
    ($($type:ty)*) => {$(
        impl Axis for $type {}

        impl Whole for $type {
            fn whole(this: Self) -> i128 {
                this as i128
            }
        }
    )*};
}
wholes!(i32 u32 i64 u64 isize usize);

macro_rules! lists {
    ($([$($generics:tt)*] $type:ty, |$it:pat_param, $rank:pat_param| $list:expr;)*) => {$(
        impl<$($generics)*> Axes for $type {}

        impl<$($generics)*> Listed for $type {
            fn listed($it: Self, $rank: usize) -> Vec<i128> {
                $list
            }
        }
    )*};
}

lists! {
    [A: Axis] A, |it, _| vec![A::whole(it)];
    [A: Axis, const N: usize] [A; N], |it, _| it.map(A::whole).into();
    [A: Axis] &[A], |it, _| it.iter().copied().map(A::whole).collect();
    [A: Axis, const N: usize] &[A; N], |it, _| it.map(A::whole).into();
    [A: Axis] &Vec<A>, |it, _| it.iter().copied().map(A::whole).collect();
    [A: Axis] Vec<A>, |it, _| it.into_iter().map(A::whole).collect();
    [] RangeFull, |_, rank| (0..rank as i128).collect();
}

/// Its place among `rank` axes. The shape is for the message.
fn place(axis: i128, rank: usize, shape: &[usize]) -> Result<usize> {
    let place = if axis < 0 { axis + rank as i128 } else { axis };
    refuse_if!(
        !(0..rank as i128).contains(&place),
        Shape,
        "there is no axis {axis} for the shape {shape:?}"
    );
    Ok(place as usize)
}

pub(super) fn axis_of<A: Axis>(axis: A, shape: &[usize]) -> Result<usize> {
    place(A::whole(axis), shape.len(), shape)
}

/// In the order in which they were given.
pub(super) fn axes_of<A: Axes>(axes: A, shape: &[usize]) -> Result<Shape> {
    distinct(&A::listed(axes, shape.len()), shape.len(), shape)
}

/// As places in a shape that has these axes more.
pub(super) fn new_axes_of<A: Axes>(axes: A, shape: &[usize]) -> Result<Shape> {
    let axes = A::listed(axes, shape.len());
    super::graphs::check_rank(shape.len() + axes.len())?;
    distinct(&axes, shape.len() + axes.len(), shape)
}

fn distinct(axes: &[i128], rank: usize, shape: &[usize]) -> Result<Shape> {
    let mut places = Shape::new();
    for &axis in axes {
        let place = place(axis, rank, shape)?;
        refuse_if!(
            places.contains(&place),
            Shape,
            "axis {place} of the shape {shape:?} is named twice"
        );
        places.push(place);
    }
    Ok(places)
}
