//! A built-in method is translated by its name. These checks make a call an error if it is really to
//! the method of a user's trait that has the same name.

use super::reader::Reader;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;

/// Those of `cl_hl::kernel::Number`. Where that trait is in scope, rustc finds a rival ambiguous.
const OF_NUMBER: &str = "cast from_f32 from_f64 to_f32 to_f64";
/// Those of the traits that are always in scope, so the same holds.
const OF_PRELUDE: &str =
    "clone into min max clamp into_iter rev step_by enumerate zip take skip copied cloned sum";
/// An array or a vector has these only as a slice, which rustc tries after the traits of the array.
const OF_SLICES: &str = "len is_empty swap fill copy_from_slice split_at split_at_mut get_unchecked \
    get_unchecked_mut iter iter_mut chunks chunks_mut chunks_exact chunks_exact_mut windows";
/// The prelude's traits take `self` for these, and then come before a struct's own method that takes `&self`.
const BY_VALUE: &str = "min max clamp into try_into";

/// Whose function is called.
pub enum Owner {
    Type(TokenStream),
    /// Its probe.
    Receiver(Ident),
}

fn is_among(name: &Ident, names: &str) -> bool {
    let name = name.unraw().to_string();
    names.split_whitespace().any(|it| name == it)
}

/// Is checked for its types, and never runs.
fn dead(statements: &TokenStream) -> TokenStream {
    quote!(if false { loop {} #statements })
}

/// A trait that gives every type this method. A type's own method wins over it, but that of another trait is ambiguous.
fn decoy(name: &Ident, arguments: usize) -> TokenStream {
    let types =
        Vec::from_iter((0..arguments).map(|at| format_ident!("T{at}", span = Span::mixed_site())));
    quote_spanned! {name.span()=>
        trait KernelsCannotCallTraits: ::core::marker::Sized {
            fn #name<#(#types,)* __R>(self #(, _: #types)*) -> __R { loop {} }
        }
        impl<__T> KernelsCannotCallTraits for __T {}
    }
}

/// For the definition of a struct's method that takes `self` by reference.
pub fn refuse_hidden_method(name: &Ident) -> Option<TokenStream> {
    is_among(name, BY_VALUE).then(|| {
        let decoy = decoy(name, 0);
        dead(&quote_spanned!(name.span()=> #decoy let _: () = ::cl_hl::__kernel::Probe::<Self>::NEW.get().#name();))
    })
}

impl Reader {
    /// All but `name` are probes.
    pub fn refuse_rivals(
        &mut self,
        name: &Ident,
        subject: &Ident,
        arguments: &[TokenStream],
        result: &Ident,
    ) {
        if is_among(name, OF_NUMBER) || is_among(name, OF_PRELUDE) {
            return;
        }
        let span = name.span();
        let borrows = [quote!(), quote!(&), quote!(&mut)];
        let borrows = &borrows[..if is_among(name, OF_SLICES) { 3 } else { 1 }];
        let call = quote_spanned!(span=> #name(#(#arguments.get()),*));
        let mut calls = quote_spanned!(span=> #(#result.is((#borrows *#subject.place()).#call);)*);
        if self.has_unsafe {
            calls = quote!(unsafe { #calls });
        }
        let decoy = decoy(name, arguments.len());
        self.skeleton.extend(dead(&quote!(#decoy #calls)));
    }

    /// rustc tells the user to import `Number`, if the call needs it.
    pub fn require_number(&mut self, name: &Ident, owner: &Owner) {
        if is_among(name, OF_NUMBER) {
            self.skeleton.extend(dead(&match owner {
                Owner::Type(ty) => quote_spanned!(name.span()=> let _ = <#ty>::kernels_need_the_method_of_number;),
                Owner::Receiver(it) => quote_spanned!(name.span()=> (*#it.place()).kernels_need_the_method_of_number();),
            }));
        }
    }
}
