//! `#[device_fn]`: the user's item as it is, and a twin for each of its functions.

use crate::registry::{new_id, no_lints, register};
use crate::twin::{self, Twin};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Attribute, Block, Error, ImplItem, Item, ReceiverKind, Result, Signature, Visibility};

pub fn expand(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    if !options.is_empty() {
        return Err(Error::new_spanned(options, "`#[device_fn]` has no options"));
    }
    let twins = match syn::parse2(item.clone())? {
        Item::Fn(it) if it.sig.receiver().is_some() => {
            siblings(&it.attrs, &it.vis, &it.sig, &it.block)?
        }
        Item::Fn(it) => {
            let (name, visibility) = (&it.sig.ident, &it.vis);
            if let Some(word) = twin::find_word(quote!(#it), "Self") {
                return Err(Error::new(
                    word,
                    "for a function without `self`, put `#[device_fn]` on the `impl` block",
                ));
            }
            let Twin { probes, callee, .. } = twin::of(&it.sig, &it.block, Some(quote!(#name)))?;
            let method = head(&format_ident!("twin"), &it.sig, &quote!(self, _), &probes);
            register(name, new_id(name), visibility, &quote!(#visibility #method { #callee }))
        }
        Item::Impl(it) if it.trait_.is_none() && it.generics.params.is_empty() => {
            let functions = it
                .items
                .iter()
                .filter_map(|it| if let ImplItem::Fn(it) = it { Some(it) } else { None });
            let twins = functions.map(|it| siblings(&it.attrs, &it.vis, &it.sig, &it.block));
            let (twins, ty) = (twins.collect::<Result<Vec<_>>>()?, &it.self_ty);
            quote!(impl #ty { #(#twins)* })
        }
        _ => {
            let why = "`#[device_fn]` goes on a function, or on a struct's own `impl` block; kernels cannot call the methods of traits";
            return Err(Error::new(Span::call_site(), why));
        }
    };
    Ok(quote!(#item #twins))
}

/// The twin of a function in an `impl` block, for calls by its path and as a method.
fn siblings(
    attributes: &[Attribute],
    visibility: &Visibility,
    signature: &Signature,
    body: &Block,
) -> Result<TokenStream> {
    let name = &signature.ident;
    let Twin { probes, callee, generics, .. } =
        twin::of(signature, body, Some(quote!(Self::#name)))?;
    let (conditions, no_lints) =
        (attributes.iter().filter(|it| it.path().is_ident("cfg")), no_lints());
    let front = quote!(#(#conditions)* #no_lints #[doc(hidden)] #visibility);
    let (by_path, by_method) = (twin::sibling(name, false), twin::sibling(name, true));
    let method = signature.receiver().map(|receiver| {
        let head = head(&by_method, signature, &quote!(&self, _), &probes[1..]);
        let all = probes.iter().map(|_| quote!(::cl_hl::__kernel::Probe::NEW));
        let is_reference = matches!(receiver.kind, ReceiverKind::Reference(..));
        let check = twin::refuse_hidden_method(name).filter(|_| is_reference);
        quote!(#front #head { #check Self::#by_path #generics ((#(#all,)*)) })
    });
    let head = head(&by_path, signature, &quote!(_), &probes);
    Ok(quote!(#front #head { #callee } #method))
}

/// Of a function that gives the twin. The last of its `parameters` takes the probes.
fn head(
    name: &Ident,
    original: &Signature,
    parameters: &TokenStream,
    probes: &[TokenStream],
) -> TokenStream {
    let (generics, bounds) = (&original.generics, &original.generics.where_clause);
    quote!(fn #name #generics (#parameters: (#(#probes,)*)) -> ::cl_hl::__kernel::Callee #bounds)
}
