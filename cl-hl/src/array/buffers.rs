//! An array is one dense buffer, so kernels, `ops` and transfers take it as they take that.

use super::element::Number;
use super::owned::Array;
use crate::launch::{Arg, Args};
use crate::memory::{AsView, AsViewMut, SealedView, View, ViewMut};
use crate::typed::{Readable, Writable};

impl<T> SealedView for Array<'_, T> {}

// Not `T::Stored`, from which the compiler could not infer `T`.
macro_rules! buffers {
    ($([$($generics:tt)*] $element:ty => $stored:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> AsView<$stored> for Array<'_, $element> {
            fn as_view(&self) -> View<'_, $stored> {
                View::new(self.bytes.as_view().span)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> AsViewMut<$stored> for Array<'_, $element> {
            fn as_view_mut(&mut self) -> ViewMut<'_, $stored> {
                ViewMut::new(self.bytes.as_view_mut().span)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Arg for &Array<'_, $element> {
            fn into_args(self) -> impl Args {
                self.as_view()
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Arg for &mut Array<'_, $element> {
            fn into_args(self) -> impl Args {
                self.as_view_mut()
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Readable<$stored> for &Array<'_, $element> {}
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Readable<$stored> for &mut Array<'_, $element> {}
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Writable<$stored> for &mut Array<'_, $element> {}
    )*};
}

buffers! {
    [T: Number] T => T;
    [] bool => u8;
}
