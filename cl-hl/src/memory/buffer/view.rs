use crate::driver::Borrow;
use crate::engine::Span;
use crate::error::Result;
use crate::memory::fronts::lengths;
use crate::types::{ClType, element_size};
use bytemuck::Pod;
use std::marker::PhantomData;
use std::ops::RangeBounds;

pub trait Sealed {}

/// What commands can read: a [`Buffer`](crate::Buffer), a view of one, or an array.
#[diagnostic::on_unimplemented(
    note = "give a buffer or view with elements of this type; it comes before the host's slice, and images and `Svm` have commands of their own"
)]
pub trait AsView<T>: Sealed {
    /// All of it, for reading.
    fn as_view(&self) -> View<'_, T>;
}

/// What commands can write: a [`Buffer`](crate::Buffer), a mutable view of one, or an array.
#[diagnostic::on_unimplemented(
    note = "give a buffer or a view from `slice_mut` with elements of this type; it comes before the host's slice, and images and `Svm` have commands of their own"
)]
pub trait AsViewMut<T>: AsView<T> {
    /// All of it, for writing.
    fn as_view_mut(&mut self) -> ViewMut<'_, T>;
}

/// Part of a buffer, for reading.
///
/// Transfers take a view at any offset. As a kernel argument it must start at the device's
/// alignment (128 to 512 bytes), or be passed [`with_offset`](Self::with_offset).
///
/// ```
/// let ctx = cl_hl::Context::new()?;
/// let queue = ctx.queue()?;
/// let mut x = queue.upload(&[1, 2, 3, 4])?;
/// let (mut front, back) = x.split_at_mut(1)?;
/// queue.copy(&mut front, &back.slice(2..)?)?;
/// assert_eq!(queue.download(&x.slice(..2)?)?, [4, 2]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct View<'a, T> {
    pub(crate) span: Span<'a>,
    element: PhantomData<T>,
}

/// Part of a buffer, for writing. See [`View`].
pub struct ViewMut<'a, T> {
    pub(crate) span: Span<'a>,
    element: PhantomData<T>,
}

/// A kernel argument that is ordered as a write but borrows its buffer with `&`, so that one buffer
/// can fill several parameters, or be written from several threads.
#[derive(Clone, Copy)]
pub struct Aliased<'a, T> {
    pub(crate) span: Span<'a>,
    element: PhantomData<T>,
}

/// A view as two kernel arguments: the pointer to its whole buffer, and the offset of the view in
/// elements, for a parameter of any integer type. It works at any offset.
pub struct WithOffset<'a, T> {
    pub(crate) span: Span<'a>,
    pub(crate) borrow: Borrow,
    element: PhantomData<T>,
}

macro_rules! views {
    ($($view:ident $borrow:ident),*) => {$(
        impl<'a, T: ClType> $view<'a, T> {
            #[inline]
            pub(crate) fn new(span: Span<'a>) -> Self {
                Self { span, element: PhantomData }
            }

            /// The view as a pointer and an offset, which fill two parameters.
            pub fn with_offset(self) -> WithOffset<'a, T> {
                WithOffset { span: self.span, borrow: Borrow::$borrow, element: PhantomData }
            }
        }

        lengths!(['a] $view<'a, T>, |view| view.span);
        debug_as!([T: ClType] for $view<'_, T>, |view|
            "{}<{}>({:?})", stringify!($view), T::LAYOUT, view.span.elements::<T>());
    )*};
}

views!(View Shared, ViewMut Exclusive, Aliased Aliased);

impl<'a, T: ClType> View<'a, T> {
    /// The elements in `range` of this view.
    #[doc(alias = "clCreateSubBuffer")]
    #[inline]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        self.span.slice(range, element_size::<T>()).map(Self::new)
    }

    /// A kernel argument that may be written without an exclusive borrow.
    #[inline]
    pub fn aliased(self) -> Aliased<'a, T> {
        Aliased::new(self.span)
    }

    /// The same bytes as elements of another type. The view must start and end on a whole `U`.
    pub fn cast<U: ClType + Pod>(self) -> Result<View<'a, U>>
    where
        T: Pod,
    {
        let (start, size, unit) = (self.span.start(), self.span.width(), element_size::<U>());
        let (from, to) = (T::LAYOUT, U::LAYOUT);
        refuse_if!(
            !size.is_multiple_of(unit),
            Range,
            "cast: {} elements of {from} are {size} bytes, not a multiple of the {unit} of {to}",
            self.len()
        );
        refuse_if!(
            !start.is_multiple_of(unit)
                || align_of::<U>() > self.span.resource().context().alignment,
            Range,
            "cast: the view starts at byte {start}, which is not aligned to the {unit} bytes of {to}"
        );
        Ok(View::new(self.span))
    }
}

impl<'a, T: ClType> ViewMut<'a, T> {
    /// The same bytes as elements of another type. The view must start and end on a whole `U`.
    pub fn cast<U: ClType + Pod>(self) -> Result<ViewMut<'a, U>>
    where
        T: Pod,
    {
        Ok(ViewMut::new(View::<T>::new(self.span).cast::<U>()?.span))
    }
}

debug_as!([T: ClType] for WithOffset<'_, T>, |it|
    "WithOffset({:?}, {:?})", View::<T>::new(it.span), it.borrow);

/// Makes types readable, or with `mut` also writable, from an expression for their span.
macro_rules! viewable {
    ($type:ident, |$it:ident| $span:expr) => {
        impl<T> super::view::Sealed for $type<'_, T> {}

        #[diagnostic::do_not_recommend]
        impl<T: ClType> AsView<T> for $type<'_, T> {
            #[inline]
            fn as_view(&self) -> View<'_, T> {
                let $it = self;
                View::new($span)
            }
        }
    };
    (mut $type:ident, |$it:ident| $span:expr) => {
        viewable!($type, |$it| $span);

        #[diagnostic::do_not_recommend]
        impl<T: ClType> AsViewMut<T> for $type<'_, T> {
            #[inline]
            fn as_view_mut(&mut self) -> ViewMut<'_, T> {
                ViewMut::new(self.as_view().span)
            }
        }

        impl<'a, T: ClType> $type<'a, T> {
            /// The elements in `range`, for reading.
            #[inline]
            pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<View<'_, T>> {
                self.as_view().slice(range)
            }

            /// The elements in `range`, for writing.
            #[inline]
            pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
                Ok(ViewMut::new(self.slice(range)?.span))
            }

            /// The elements before `middle` and those from it on, for writing both at once.
            pub fn split_at_mut(
                &mut self,
                middle: usize,
            ) -> Result<(ViewMut<'_, T>, ViewMut<'_, T>)> {
                Ok((
                    ViewMut::new(self.slice(..middle)?.span),
                    ViewMut::new(self.slice(middle..)?.span),
                ))
            }
        }
    };
}
pub(super) use viewable;

viewable!(View, |view| view.span);
viewable!(mut ViewMut, |view| view.span);
