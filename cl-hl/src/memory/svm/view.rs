use crate::engine::Span;
use crate::error::Result;
use crate::memory::fronts::{Part, lengths};
use crate::types::{ClType, element_size};
use std::marker::PhantomData;
use std::ops::RangeBounds;

/// Part of some shared virtual memory, for reading. It is a kernel argument at any offset. Commands
/// take `&svm` for all of it.
#[derive(Clone, Copy)]
pub struct SvmView<'a, T> {
    pub(crate) span: Span<'a>,
    pub(super) element: PhantomData<T>,
}

/// Part of some shared virtual memory, for writing. Commands take `&mut svm` for all of it.
pub struct SvmViewMut<'a, T>(pub(crate) Part<'a, T>);

lengths!([] SvmView<'_, T>, |view| view.span);
lengths!([] SvmViewMut<'_, T>, |view| view.0.span());

impl<T: ClType> SvmView<'_, T> {
    /// The elements in `range` of this view.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        self.span.slice(range, element_size::<T>()).map(Self::new)
    }
}

impl<T: ClType> SvmViewMut<'_, T> {
    /// The elements in `range` of this view, for reading.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<SvmView<'_, T>> {
        SvmView::new(self.0.span()).slice(range)
    }

    /// The elements in `range` of this view, for writing.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<SvmViewMut<'_, T>> {
        self.0.reborrow().slice(range, element_size::<T>()).map(SvmViewMut::new)
    }
}

debug_as!([T: ClType] for SvmView<'_, T>, |it| "SvmView<{}>({:?})", T::LAYOUT, it.span.elements::<T>());

debug_as!([T: ClType] for SvmViewMut<'_, T>, |view|
    "SvmViewMut({:?})", SvmView::<T>::new(view.0.span()));
