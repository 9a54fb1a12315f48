use super::{Svm, SvmSpan};
use crate::error::Result;
use crate::memory::check_range;
use crate::types::{ClType, element_size};
use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;

/// Part of some shared virtual memory, for reading. It is a kernel argument at any offset. Commands
/// take `&svm` for all of it.
#[derive(Clone, Copy)]
pub struct SvmView<'a, T> {
    pub(crate) span: SvmSpan<'a>,
    element: PhantomData<T>,
}

/// Part of some shared virtual memory, for writing. Commands take `&mut svm` for all of it.
// It borrows the whole allocation exclusively, which mapping relies on.
pub struct SvmViewMut<'a, T>(pub(crate) SvmView<'a, T>);

impl<T: ClType> SvmView<'_, T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.span.size / element_size::<T>()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.span.size == 0
    }

    /// The elements in `range` of this view.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        let range = check_range(range, self.len())?;
        let span = self.span.part(range.start * size_of::<T>(), range.len() * size_of::<T>());
        Ok(Self { span, element: PhantomData })
    }
}

impl<T: ClType> SvmViewMut<'_, T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The elements in `range` of this view, for reading.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<SvmView<'_, T>> {
        self.0.slice(range)
    }

    /// The elements in `range` of this view, for writing.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<SvmViewMut<'_, T>> {
        self.0.slice(range).map(SvmViewMut)
    }
}

/// Implements `From` for each way to name a view.
macro_rules! conversions {
    ($($view:ident from $source:ty, |$it:ident| $value:expr;)*) => {$(
        impl<'a, T: ClType> From<$source> for $view<'a, T> {
            fn from($it: $source) -> Self {
                $value
            }
        }
    )*};
}

conversions! {
    SvmView from &'a Svm<'_, T>, |svm| Self { span: svm.block.span(), element: PhantomData };
    SvmView from &'a SvmView<'_, T>, |view| *view;
    SvmView from &'a SvmViewMut<'_, T>, |view| view.0;
    SvmViewMut from &'a mut Svm<'_, T>, |svm| Self(SvmView::from(&*svm));
    SvmViewMut from &'a mut SvmViewMut<'_, T>, |view| Self(view.0);
}

impl<T: ClType> fmt::Debug for SvmView<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let start = self.span.start / element_size::<T>();
        write!(f, "SvmView<{}>({start}..{})", T::LAYOUT, start + self.len())
    }
}

impl<T: ClType> fmt::Debug for SvmViewMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SvmViewMut").field(&self.0).finish()
    }
}
