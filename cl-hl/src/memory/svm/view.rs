use crate::engine::{Exclusive, Span};
use crate::error::Result;
use crate::types::{ClType, element_size};
use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;

/// Part of some shared virtual memory, for reading. It is a kernel argument at any offset. Commands
/// take `&svm` for all of it.
#[derive(Clone, Copy)]
pub struct SvmView<'a, T>(pub(crate) Span<'a>, pub(super) PhantomData<T>);

/// Part of some shared virtual memory, for writing. Commands take `&mut svm` for all of it.
pub struct SvmViewMut<'a, T>(pub(crate) Exclusive<'a>, pub(super) PhantomData<T>);

impl<T: ClType> SvmView<'_, T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.width() / element_size::<T>()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The elements in `range` of this view.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        Ok(Self(self.0.slice(range, element_size::<T>())?, PhantomData))
    }
}

impl<T: ClType> SvmViewMut<'_, T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.span().width() / element_size::<T>()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The elements in `range` of this view, for reading.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<SvmView<'_, T>> {
        SvmView(self.0.span(), PhantomData).slice(range)
    }

    /// The elements in `range` of this view, for writing.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<SvmViewMut<'_, T>> {
        Ok(SvmViewMut(self.0.reborrow().slice(range, element_size::<T>())?, PhantomData))
    }
}

impl<T: ClType> fmt::Debug for SvmView<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let start = self.0.start() / element_size::<T>();
        write!(f, "SvmView<{}>({start}..{})", T::LAYOUT, start + self.len())
    }
}

impl<T: ClType> fmt::Debug for SvmViewMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SvmViewMut").field(&SvmView::<T>(self.0.span(), PhantomData)).finish()
    }
}
