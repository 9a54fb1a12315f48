//! The arguments that fit a pointer, for the Rust compiler to check.

use crate::launch::{Arg, Args, Null};
use crate::memory::{Aliased, Buffer, Svm, SvmView, SvmViewMut, View, ViewMut};
use crate::types::ClType;
use std::ffi::c_void;

/// An argument for a `global const T *` or a `constant T *`: a borrowed [`Buffer`] or [`Svm`], a view of
/// one, an `Option` of a borrowed buffer, or [`Null`]. `void *` is `c_void`, and takes any element.
///
/// A type of your own may implement it, if it is an [`Arg`] that stands for one of those.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not fit a kernel's `const` pointer to `{T}`",
    label = "not device memory with elements of `{T}`",
    note = "pass `&buffer` or a view, with the kernel's type of element"
)]
pub trait Readable<T>: Arg {}

/// An argument for a `global T *`: as for [`Readable`], but borrowed with `&mut` or [`Aliased`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not fit a pointer through which a kernel may write `{T}`",
    label = "not writable device memory with elements of `{T}`",
    note = "pass `&mut buffer`, a mutable view or `buffer.aliased()`, with the kernel's type of element",
    note = "if the kernel only reads it, make the pointer `const`"
)]
pub trait Writable<T>: Arg {}

macro_rules! pointers {
    ($trait:ident: $($type:ty),*) => {
        $(
            #[diagnostic::do_not_recommend]
            impl<T: ClType> $trait<T> for $type {}
            #[diagnostic::do_not_recommend]
            impl<T: ClType> $trait<c_void> for $type {}
        )*
    };
    (reads $($shared:ty),*; writes $($exclusive:ty),*;) => {
        pointers!(Readable: $($shared,)* $($exclusive),*);
        pointers!(Writable: $($exclusive),*);
    };
}

pointers! {
    reads &Buffer<'_, T>, Option<&Buffer<'_, T>>, View<'_, T>, &View<'_, T>, &ViewMut<'_, T>,
        &Svm<'_, T>, SvmView<'_, T>, &SvmView<'_, T>, &SvmViewMut<'_, T>;
    writes &mut Buffer<'_, T>, Option<&mut Buffer<'_, T>>, ViewMut<'_, T>, &mut ViewMut<'_, T>,
        Aliased<'_, T>, &mut Svm<'_, T>, SvmViewMut<'_, T>, &mut SvmViewMut<'_, T>;
}

#[diagnostic::do_not_recommend]
impl<T> Readable<T> for Null {}
#[diagnostic::do_not_recommend]
impl<T> Writable<T> for Null {}

/// A tuple of arguments as one argument, so that a launch can have more than 32.
#[derive(Clone, Copy, Debug)]
pub struct ArgTuple<A>(pub A);

#[diagnostic::do_not_recommend]
impl<A: Args + Send + Sync> Arg for ArgTuple<A> {
    #[inline]
    fn into_args(self) -> impl Args {
        self.0
    }
}
