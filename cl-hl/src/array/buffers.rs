//! An array is one dense buffer, so kernels, `ops` and transfers take it as they take that.

use super::element::Element;
use super::owned::Array;
use crate::launch::{Arg, Args};
use crate::memory::{AsView, AsViewMut, SealedView, View, ViewMut};
use crate::typed::{Readable, Writable};

impl<T> SealedView for Array<'_, T> {}

impl<T: Element> AsView<T::Stored> for Array<'_, T> {
    fn as_view(&self) -> View<'_, T::Stored> {
        View::new(self.bytes.as_view().span)
    }
}

impl<T: Element> AsViewMut<T::Stored> for Array<'_, T> {
    fn as_view_mut(&mut self) -> ViewMut<'_, T::Stored> {
        ViewMut::new(self.bytes.as_view_mut().span)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element> Arg for &Array<'_, T> {
    fn into_args(self) -> impl Args {
        self.as_view()
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element> Arg for &mut Array<'_, T> {
    fn into_args(self) -> impl Args {
        self.as_view_mut()
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element> Readable<T::Stored> for &Array<'_, T> {}
#[diagnostic::do_not_recommend]
impl<T: Element> Readable<T::Stored> for &mut Array<'_, T> {}
#[diagnostic::do_not_recommend]
impl<T: Element> Writable<T::Stored> for &mut Array<'_, T> {}
