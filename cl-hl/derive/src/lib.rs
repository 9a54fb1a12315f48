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

/// Implements `ClType` for a `#[repr(C)]` struct whose fields all implement it. The trait has an example.
#[proc_macro_derive(ClType)]
pub fn derive_cl_type(input: TokenStream) -> TokenStream {
    cl_type::expand(&parse_macro_input!(input as DeriveInput))
        .unwrap_or_else(Error::into_compile_error)
        .into()
}

/// Makes a function into a kernel, and puts its launcher in its place.
///
/// The function takes an `Item` first, and returns nothing. The launcher takes a `&Queue`, a grid, and
/// then the other parameters, with a borrowed array, buffer or view for each slice.
/// `#[kernel(local_size = 64)]` or `local_size = [16, 16]` fixes the size of a group.
///
/// ```
/// use cl_hl::kernel::Item;
///
/// #[cl_hl::kernel]
/// fn scale(item: Item, by: f32, x: &mut [f32]) {
///     x[item.global_id(0)] *= by;
/// }
///
/// # fn main() -> cl_hl::Result<()> {
/// let queue = cl_hl::Context::shared()?.queue()?;
/// let mut x = queue.upload(&[1.0, 2.0])?;
/// scale(&queue, x.len(), 3.0, &mut x)?;
/// assert_eq!(queue.download(&x)?, [3.0, 6.0]);
/// # Ok(())
/// # }
/// ```
#[cfg(feature = "kernel")]
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    launcher::expand(options.into(), parse_macro_input!(item as syn::ItemFn)).into()
}

/// Lets kernels call a function, which stays an ordinary one on the host.
///
/// On the `impl` block of a `ClType` struct it marks every function inside. On a single one there, it
/// needs that function to take `self`.
///
/// ```
/// use cl_hl::kernel::Item;
///
/// #[cl_hl::device_fn]
/// fn gray_code(n: u32) -> u32 {
///     n ^ (n >> 1)
/// }
///
/// #[cl_hl::kernel]
/// fn encode(item: Item, x: &mut [u32]) {
///     x[item.global_id(0)] = gray_code(x[item.global_id(0)]);
/// }
///
/// # fn main() -> cl_hl::Result<()> {
/// let queue = cl_hl::Context::shared()?.queue()?;
/// let mut x = queue.upload(&[2, 7])?;
/// encode(&queue, x.len(), &mut x)?;
/// assert_eq!(queue.download(&x)?, [gray_code(2), gray_code(7)]);
/// # Ok(())
/// # }
/// ```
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
///
/// ```
/// use cl_hl::kernel::{Item, source_of};
///
/// #[cl_hl::kernel]
/// fn roots(item: Item, x: &mut [f32]) {
///     x[item.global_id(0)] = x[item.global_id(0)].sqrt();
/// }
///
/// # fn main() -> cl_hl::Result<()> {
/// assert!(source_of!(roots)?.contains("sqrt("));
/// # Ok(())
/// # }
/// ```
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
