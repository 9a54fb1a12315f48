//! How calls give a shape.

use crate::fusion::Shape;

/// The length of each axis: one `usize`, or an array, slice or `Vec` of them, such as `[rows, columns]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a shape",
    note = "give the lengths as `usize`s in an array, such as `[rows, columns]`"
)]
pub trait IntoShape: Lengths {}

pub trait Lengths {
    #[doc(hidden)]
    fn lengths(this: &Self) -> &[usize];
}

macro_rules! shapes {
    ($([$($generics:tt)*] $type:ty, |$it:ident| $lengths:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> IntoShape for $type {}

        impl<$($generics)*> Lengths for $type {
            fn lengths($it: &Self) -> &[usize] {
                $lengths
            }
        }
    )*};
}

shapes! {
    [] usize, |it| std::slice::from_ref(it);
    [const N: usize] [usize; N], |it| it;
    [] [usize], |it| it;
    [] Vec<usize>, |it| it;
    [S: IntoShape + ?Sized] &S, |it| S::lengths(it);
}

pub(super) fn lengths_of(shape: impl IntoShape) -> Shape {
    Lengths::lengths(&shape).into()
}
