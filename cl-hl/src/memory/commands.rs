//! The transfers that buffers, images and shared virtual memory all have.

use super::buffer::{AsView, AsViewMut};
use super::image::{Pixel, Region, RegionMut};
use super::svm::{SvmView, SvmViewMut};
use super::transfer::{HostSource, HostTarget, Scope, Transfer};
use crate::context::Queue;
use crate::driver::HostSlice;
use crate::error::Result;
use crate::types::ClType;

/// Each kind of memory has its name, its generic parameters, the argument and the span for writing
/// it and for reading it, and the names of its methods.
macro_rules! queue_methods {
    ($(
        $what:literal, $(#[$about:meta])* [$($generics:tt)*] of $T:ident {
            $to:ident: $To:ty => $target:expr;
            $from:ident: $From:ty => $source:expr;
            $(#[$write_alias:meta])? $write:ident, $write_async:ident;
            $(#[$read_alias:meta])? $read:ident, $read_async:ident;
            $download:ident, $download_async:ident;
        }
    )*) => {$(
        $(#[$about])*
        ///
        /// These return when the data is there, and may be [staged](crate::Staging); if the driver
        /// refuses a large one half-way, its destination holds a part of the data.
        impl Queue<'_> {
            #[doc = concat!("Copies a slice into ", $what, " of the same length, and returns when it is there.")]
            $(#[$write_alias])?
            pub fn $write<$($generics)*>(&self, $to: $To, from: &[$T]) -> Result<()> {
                self.write_span($target, from, None)
            }

            #[doc = concat!("Copies ", $what, " into a slice of the same length, and returns when it is there.")]
            $(#[$read_alias])?
            pub fn $read<$($generics)*>(&self, $from: $From, to: &mut [$T]) -> Result<()> {
                self.read_span($source, to, None)
            }

            #[doc = concat!("The contents of ", $what, ".")]
            pub fn $download<$($generics)*>(&self, $from: $From) -> Result<Vec<$T>> {
                self.download_span($source)
            }
        }

        /// These return at once, unless dropped transfers and memory have [piled up](crate::Pool).
        impl<'ctx> Queue<'ctx> {
            #[doc = concat!("Starts copying `from` into ", $what, " of the same length, and gives `from` back.")]
            pub fn $write_async<$($generics)*, H: HostSource<$T>>(&self, $to: $To, from: H) -> Result<Transfer<'ctx, H>> {
                self.future(self.start_write($target, from)?)
            }

            #[doc = concat!("Starts copying ", $what, " into `to`, which has the same length, and gives `to` back.")]
            pub fn $read_async<$($generics)*, H: HostTarget<$T>>(&self, $from: $From, to: H) -> Result<Transfer<'ctx, H>> {
                self.future(self.start_read($source, to)?)
            }

            #[doc = concat!("Starts copying ", $what, " into a new `Vec`.")]
            pub fn $download_async<$($generics)*>(&self, $from: $From) -> Result<Transfer<'ctx, Vec<$T>>> {
                self.future(self.start_download($source)?)
            }
        }

        impl<'scope> Scope<'scope, '_> {
            #[doc = concat!("Starts copying `from` into ", $what, ", which is borrowed for this call only.")]
            pub fn $write<$($generics)*>(&'scope self, queue: &Queue<'_>, $to: $To, from: &'scope [$T]) -> Result<()> {
                self.start(queue, $target, HostSlice::source(from), None)
            }

            #[doc = concat!("Starts copying ", $what, ", which is borrowed for this call only, into `to`.")]
            pub fn $read<$($generics)*>(&'scope self, queue: &Queue<'_>, $from: $From, to: &'scope mut [$T]) -> Result<()> {
                self.start(queue, $source, HostSlice::target(to), None)
            }
        }
    )*};
}

queue_methods! {
    "a buffer or view",
    /// Transfers of buffers.
    [T: ClType] of T {
        to: &mut impl AsViewMut<T> => to.as_view_mut().span;
        from: &impl AsView<T> => from.as_view().span;
        #[doc(alias = "clEnqueueWriteBuffer")]
        write, write_async;
        #[doc(alias = "clEnqueueReadBuffer")]
        read, read_async;
        download, download_async;
    }

    "an image or region",
    /// Transfers of images. In slices, pixels lie row after row with no gaps.
    ['a, P: Pixel, const N: usize] of P {
        to: impl Into<RegionMut<'a, P, N>> => to.into().0.span();
        from: impl Into<Region<'a, P, N>> => from.into().span;
        #[doc(alias = "clEnqueueWriteImage")]
        write_image, write_image_async;
        #[doc(alias = "clEnqueueReadImage")]
        read_image, read_image_async;
        download_image, download_image_async;
    }

    "shared virtual memory",
    /// Transfers of shared virtual memory. Each takes a borrowed [`Svm`](crate::Svm) or a slice of one.
    ['a, T: ClType] of T {
        to: impl Into<SvmViewMut<'a, T>> => to.into().0.span();
        from: impl Into<SvmView<'a, T>> => from.into().span;
        write_svm, write_svm_async;
        read_svm, read_svm_async;
        download_svm, download_svm_async;
    }
}
