//! The tables of entry points, expanded from the generated signatures.

use std::ffi::{CStr, c_void};
use std::{fmt, mem};

use crate::generated::types::*;

macro_rules! table {
    ($(#[$doc:meta])* $table:ident { $(fn $name:ident($($arg:ident: $ty:ty),*) -> $ret:ty;)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        #[non_exhaustive]
        #[allow(clippy::type_complexity, clippy::unused_unit)]
        pub struct $table {
            $(
                #[doc = concat!("`", stringify!($name), "`, if it was found.")]
                pub $name: Option<unsafe extern "system" fn($($arg: $ty),*) -> $ret>,
            )*
        }

        impl $table {
            /// Fills the table by asking `lookup` for each name. Null means absent.
            ///
            /// # Safety
            /// `lookup` returns null or the address of a function with that name's C signature,
            /// which stays callable for as long as the table or a copy of it is used.
            #[allow(clippy::missing_transmute_annotations)]
            pub unsafe fn resolve(mut lookup: impl FnMut(&CStr) -> *mut c_void) -> Self {
                let mut find = |name: &str| {
                    CStr::from_bytes_with_nul(name.as_bytes()).map_or(std::ptr::null_mut(), &mut lookup)
                };
                // SAFETY: null is `None`, and the caller vouches for every other address.
                unsafe { Self { $($name: mem::transmute(find(concat!(stringify!($name), "\0"))),)* } }
            }
        }

        /// Lists the entry points that are present.
        impl fmt::Debug for $table {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let entries = [$((stringify!($name), self.$name.is_some())),*];
                f.debug_set().entries(entries.iter().filter(|e| e.1).map(|e| e.0)).finish()
            }
        }
    };
}

macro_rules! api {
    ($(fn $name:ident($($arg:ident: $ty:ty),* $(,)?) -> $ret:ty, since($major:literal, $minor:literal);)*) => {
        table! {
            /// The entry points that an OpenCL library exports: the core API and OpenGL sharing.
            ///
            /// A loader exports calls that its drivers may lack, and calling one of those can
            /// crash. Compare the platform's version with [`since`] first.
            Api { $(fn $name($($arg: $ty),*) -> $ret;)* }
        }

        /// The first OpenCL version, as `(major, minor)`, that has each entry point of [`Api`].
        pub mod since {
            $(
                #[doc = concat!("OpenCL ", $major, ".", $minor, ".")]
                pub const $name: (u16, u16) = ($major, $minor);
            )*
        }
    };
}

macro_rules! extensions {
    ($(fn $name:ident($($arg:ident: $ty:ty),* $(,)?) -> $ret:ty, since $version:tt;)*) => {
        table! {
            /// The extension functions of one platform.
            ///
            /// Resolve them with `clGetExtensionFunctionAddressForPlatform`. An address does not
            /// prove support: the platform or device must also list the extension.
            Extensions { $(fn $name($($arg: $ty),*) -> $ret;)* }
        }
    };
}

core_functions!(api);
extension_functions!(extensions);
