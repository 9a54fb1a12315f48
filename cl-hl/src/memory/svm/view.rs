use crate::engine::{Exclusive, Span};
use crate::error::Result;
use crate::memory::fronts::lengths;
use crate::types::{ClType, element_size};
use std::marker::PhantomData;
use std::ops::RangeBounds;

/// Part of some shared virtual memory, for reading. It is a kernel argument at any offset. Commands
/// take `&svm` for all of it.
#[derive(Clone, Copy)]
pub struct SvmView<'a, T>(pub(crate) Span<'a>, pub(super) PhantomData<T>);

/// Part of some shared virtual memory, for writing. Commands take `&mut svm` for all of it.
pub struct SvmViewMut<'a, T>(pub(crate) Exclusive<'a>, pub(super) PhantomData<T>);

lengths! {
    SvmView, |view| view.0;
    SvmViewMut, |view| view.0.span();
}

impl<T: ClType> SvmView<'_, T> {
    /// The elements in `range` of this view.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        Ok(Self(self.0.slice(range, element_size::<T>())?, PhantomData))
    }
}

impl<T: ClType> SvmViewMut<'_, T> {
    /// The elements in `range` of this view, for reading.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<SvmView<'_, T>> {
        SvmView(self.0.span(), PhantomData).slice(range)
    }

    /// The elements in `range` of this view, for writing.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<SvmViewMut<'_, T>> {
        Ok(SvmViewMut(self.0.reborrow().slice(range, element_size::<T>())?, PhantomData))
    }
}

debug_as!([T: ClType] for SvmView<'_, T>, |it| "SvmView<{}>({:?})", T::LAYOUT, it.0.elements::<T>());

debug_as!([T: ClType] for SvmViewMut<'_, T>, |view|
    "SvmViewMut({:?})", SvmView::<T>(view.0.span(), PhantomData));
