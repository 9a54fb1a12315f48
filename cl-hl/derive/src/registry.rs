//! How a path to a function leads to its twin, from any module or crate.
//!
//! Beside the function lies a macro of the same name, which every `use` of the function imports too.
//! It gives a number, and an impl for that number gives a value whose methods are the twin's.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Mutex, PoisonError};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Path, PathArguments, Visibility};

/// A macro with one of these names would hide the standard one, or could not be imported.
const TAKEN: &str = "assert assert_eq assert_ne cfg column concat dbg env eprint eprintln file format \
    format_args include include_bytes include_str line matches module_path option_env panic print println \
    stringify todo unimplemented unreachable vec write writeln allow bench cold deny deprecated derive doc \
    expect feature forbid ignore inline link path repr test used warn kernel device_fn";

/// Those of the standard library that kernels may call.
const STANDARD: [&str; 4] = ["swap", "replace", "min", "max"];

/// Generated code repeats the user's, whose lints have been reported once already.
pub fn no_lints() -> TokenStream {
    quote! {
        #[allow(
            warnings, unused, unreachable_code, nonstandard_style, overflowing_literals, non_local_definitions,
            unreachable_pub, unused_qualifications, trivial_casts, trivial_numeric_casts, missing_docs,
            missing_debug_implementations, missing_copy_implementations, clippy::all, clippy::pedantic,
            clippy::nursery, clippy::restriction
        )]
    }
}

fn macro_name(function: &Ident) -> Ident {
    match TAKEN.split_whitespace().any(|it| function.unraw() == it) {
        true => format_ident!("__device_{}", function),
        false => function.clone(),
    }
}

/// A number that no other function has.
pub fn new_id(name: &Ident) -> u64 {
    static SEEN: Mutex<BTreeMap<u64, u64>> = Mutex::new(BTreeMap::new());
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    let package = ["CARGO_PKG_NAME", "CARGO_CRATE_NAME", "CARGO_PKG_VERSION"]
        .map(|it| std::env::var(it).ok());
    let place = hasher.hash_one((package, name.span().unwrap().file(), name.to_string()));
    let mut seen = SEEN.lock().unwrap_or_else(PoisonError::into_inner);
    let count = seen.entry(place).or_default();
    *count += 1;
    hasher.hash_one((place, *count)).max(2)
}

/// `methods` are those of the value that [`find`] gives.
pub fn register(
    name: &Ident,
    id: u64,
    visibility: &Visibility,
    methods: &TokenStream,
) -> TokenStream {
    let (alias, unique, no_lints) = (macro_name(name), format_ident!("__cl_hl_{id}"), no_lints());
    let export = matches!(visibility, Visibility::Public(_)).then(|| quote!(#[macro_export]));
    quote! {
        #no_lints #[doc(hidden)] #export
        macro_rules! #unique { () => { #id } }
        #no_lints #[doc(hidden)]
        #visibility use #unique as #alias;
        #no_lints
        const _: () = {
            #[doc(hidden)]
            pub struct __Function;
            #[doc(hidden)]
            #[diagnostic::do_not_recommend]
            impl ::cl_hl::__kernel::Registered<__Function> for ::cl_hl::__kernel::Id<#id> {
                const FUNCTION: __Function = __Function;
            }
            impl __Function { #methods }
        };
    }
}

/// The registered value of the function at this path, and the path's generic arguments.
pub fn find(path: &Path) -> (TokenStream, PathArguments) {
    let (mut import, span) = (path.clone(), path.span());
    let (mut generics, mut fallback) = (PathArguments::None, 0u64);
    if let Some(last) = import.segments.last_mut() {
        generics = std::mem::take(&mut last.arguments);
        fallback = STANDARD.iter().any(|it| last.ident == it).into();
        last.ident = macro_name(&last.ident);
    }
    let (id, no_lints) = (Ident::new("__cl_hl_id", Span::call_site()), no_lints());
    let found = quote_spanned!(span=> ::cl_hl::__kernel::find::<{ #id!() }, _>());
    let tokens = quote! {
        ({
            #no_lints macro_rules! __cl_hl_none { () => { #fallback } }
            #no_lints use __cl_hl_none as #id;
            {
                #no_lints use #import as #id;
                #found
            }
        })
    };
    (tokens, generics)
}
