//! The macros of `cl-hl`. Use them through that crate.

mod cl_type;
#[cfg(feature = "kernel")]
mod device_fn;
#[cfg(feature = "kernel")]
mod launcher;
#[cfg(feature = "kernel")]
mod registry;
#[cfg(feature = "kernel")]
mod twin;

use proc_macro::TokenStream;
use syn::{DeriveInput, Error, parse_macro_input};

/// Implements `ClType` for a `#[repr(C)]` struct whose fields all implement it.
#[proc_macro_derive(ClType)]
pub fn derive_cl_type(input: TokenStream) -> TokenStream {
    cl_type::expand(&parse_macro_input!(input as DeriveInput))
        .unwrap_or_else(Error::into_compile_error)
        .into()
}

/// Makes a function into a kernel, and puts its launcher in its place.
///
/// The function takes an `Item` first, and returns nothing. The launcher takes a `&Queue`, a grid, and
/// then the other parameters, with a borrowed buffer or view for each slice. `#[kernel(local_size = 64)]`
/// or `local_size = [16, 16]` fixes the size of a group. The module `cl_hl::kernel` has an example.
#[cfg(feature = "kernel")]
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    launcher::expand(options.into(), parse_macro_input!(item as syn::ItemFn)).into()
}

/// Lets kernels call a function, which stays an ordinary one on the host.
///
/// On the `impl` block of a `ClType` struct it marks every function inside. On a single one there, it
/// needs that function to take `self`.
#[cfg(feature = "kernel")]
#[proc_macro_attribute]
pub fn device_fn(options: TokenStream, item: TokenStream) -> TokenStream {
    let item = proc_macro2::TokenStream::from(item);
    // The item stays after an error, so that its uses give no further ones.
    let expanded = device_fn::expand(options.into(), item.clone());
    expanded
        .unwrap_or_else(|error| item.into_iter().chain(error.into_compile_error()).collect())
        .into()
}

/// The OpenCL C of a kernel, as a `Result<String>`, for a device that has every feature. It needs no
/// device: `source_of!(axpy)`, or with generic arguments `source_of!(energy::<f32>)`.
#[cfg(feature = "kernel")]
#[proc_macro]
pub fn source_of(path: TokenStream) -> TokenStream {
    let (function, generics) = registry::find(&parse_macro_input!(path as syn::Path));
    quote::quote!(#function.kernel #generics ().source()).into()
}

/// A `#[device_fn]` as a step of an array expression: `function!(gcd)`, or with generic arguments
/// `function!(squared::<f32>)`. The type `cl_hl::array::Function` has an example.
#[cfg(feature = "kernel")]
#[proc_macro]
pub fn function(path: TokenStream) -> TokenStream {
    let path = parse_macro_input!(path as syn::Path);
    let ((function, generics), probes) = (registry::find(&path), twin::own("probes"));
    quote::quote!(::cl_hl::array::Function::__new(#path, |#probes| #function.twin #generics (#probes))).into()
}
