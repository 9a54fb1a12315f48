//! `#[kernel]`: the launcher, the user's function for rustc to check, and its twin.

use crate::registry::{new_id, register};
use crate::twin::{self, Twin};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{
    Error, Expr, FnArg, GenericArgument, ItemFn, Pat, PathArguments, Result, ReturnType, Type,
};

pub fn expand(options: TokenStream, mut function: ItemFn) -> TokenStream {
    // Docs are the launcher's, and attributes about lints are for both.
    let attributes = function.attrs.clone();
    function.attrs.retain(|it| {
        ["allow", "expect", "warn", "deny"].iter().any(|name| it.path().is_ident(name))
    });
    let attributes = attributes.iter().filter(|it| !it.path().is_ident("expect"));
    let visibility = std::mem::replace(&mut function.vis, syn::Visibility::Inherited);
    // It is outside the twin's item, where lints are off.
    let checked =
        quote!(const _: () = { #[allow(dead_code, clippy::missing_safety_doc)] #function };);
    let (head, arguments) = match head(&function) {
        Ok(parts) => parts,
        Err(error) => return checked.into_iter().chain(error.into_compile_error()).collect(),
    };
    let front = quote!(#(#attributes)* #[allow(clippy::too_many_arguments)] #visibility #head);
    let (name, id) = (&function.sig.ident, new_id(&function.sig.ident));
    let twin = local_size(options)
        .and_then(|size| Ok((size, twin::of(&function.sig, &function.block, None)?)));
    let (local_size, Twin { twin, generics, declared, .. }) = match twin {
        Ok(parts) => parts,
        Err(error) => {
            let error = error.into_compile_error();
            return quote!(#error #checked #[allow(unused)] #front { ::core::unreachable!() });
        }
    };
    let bounds = &declared.where_clause;
    let method = quote! {
        #[inline]
        #visibility fn kernel #declared (self) -> ::cl_hl::__kernel::Definition #bounds {
            ::cl_hl::__kernel::Definition::new(|| (), #id, #local_size, #twin)
        }
    };
    let registered = register(name, id, &visibility, &method);
    let definition = quote!(::cl_hl::__kernel::find::<#id, _>().kernel #generics ());
    let definition = match twin::is_unsafe(&function.sig) {
        true => quote!((unsafe { #definition.vouched() })),
        false => definition,
    };
    let [queue, grid] = own_names();
    quote! {
        #front { #definition.launch(#queue, #grid, &[#(#arguments),*]) }
        #checked
        #registered
    }
}

fn own_names() -> [Ident; 2] {
    ["queue", "grid"].map(|it| Ident::new(it, Span::mixed_site()))
}

fn local_size(options: TokenStream) -> Result<TokenStream> {
    let mut size = quote!(());
    let parser = syn::meta::parser(|option| {
        if !option.path.is_ident("local_size") {
            return Err(
                option.error("the only option is `local_size`, as in `local_size = [16, 16]`")
            );
        }
        let value: Expr = option.value()?.parse()?;
        size = quote_spanned!(value.span()=> const { #value });
        Ok(())
    });
    parser.parse2(options).map(|()| size)
}

/// The launcher's signature, and what it passes on for each parameter.
fn head(ItemFn { sig: signature, .. }: &ItemFn) -> Result<(TokenStream, Vec<TokenStream>)> {
    if let ReturnType::Type(_, result) = &signature.output {
        return Err(Error::new_spanned(
            result,
            "a kernel returns nothing; write its result to a `&mut [T]`",
        ));
    }
    let mut inputs = signature.inputs.iter().map(|input| match input {
        FnArg::Typed(it) => Ok(it),
        FnArg::Receiver(it) => Err(Error::new_spanned(
            it,
            "a kernel cannot be a method; take the struct as a parameter",
        )),
    });
    let first = inputs.next().transpose()?.and_then(|it| last_segment(&it.ty));
    if first.is_none_or(|it| it.ident != "Item") {
        return Err(Error::new(
            signature.ident.span(),
            "a kernel's first parameter is `item: Item`",
        ));
    }
    let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
    for (number, input) in inputs.enumerate() {
        let (input, argument) = (input?, quote!(::cl_hl::__kernel::Argument));
        let name = match &*input.pat {
            Pat::Ident(it) => it.ident.clone(),
            _ => format_ident!("argument{number}", span = Span::mixed_site()),
        };
        let span = input.ty.span();
        let Type::Reference(reference) = ungrouped(&input.ty) else {
            let ty = &input.ty;
            parameters.push(quote!(#name: #ty));
            arguments.push(quote_spanned!(span=> #argument::value(&#name)));
            continue;
        };
        let mut element = if let Type::Slice(slice) = ungrouped(&reference.elem) {
            &*slice.elem
        } else {
            &*reference.elem
        }
        .clone();
        if unwrap_atomic(&mut element) || reference.mutability.is_some() {
            parameters.push(quote!(#name: &mut impl ::cl_hl::AsViewMut<#element>));
            arguments.push(quote_spanned!(span=> #argument::writes::<#element>(#name)));
        } else {
            parameters.push(quote!(#name: &impl ::cl_hl::AsView<#element>));
            arguments.push(quote_spanned!(span=> #argument::reads::<#element>(#name)));
        }
    }
    let (name, generics, [queue, grid]) =
        (&signature.ident, twin::without_lifetimes(&signature.generics), own_names());
    let (safety, bounds) =
        (twin::is_unsafe(signature).then(|| quote!(unsafe)), &generics.where_clause);
    let head = quote! {
        #safety fn #name #generics (#queue: &::cl_hl::Queue<'_>, #grid: impl ::cl_hl::IntoGrid, #(#parameters),*)
            -> ::cl_hl::Result<()> #bounds
    };
    Ok((head, arguments))
}

fn ungrouped(ty: &Type) -> &Type {
    match ty {
        Type::Group(it) => ungrouped(&it.elem),
        Type::Paren(it) => ungrouped(&it.elem),
        _ => ty,
    }
}

fn last_segment(ty: &Type) -> Option<&syn::PathSegment> {
    if let Type::Path(it) = ungrouped(ty) { it.path.segments.last() } else { None }
}

/// Turns `Atomic<T>` into `T`, also inside arrays, and says whether there was one.
fn unwrap_atomic(ty: &mut Type) -> bool {
    *ty = ungrouped(ty).clone();
    if let Type::Array(array) = ty {
        return unwrap_atomic(&mut array.elem);
    }
    match last_segment(ty).filter(|it| it.ident == "Atomic").map(|it| it.arguments.clone()) {
        Some(PathArguments::AngleBracketed(arguments)) => match arguments.args.into_iter().next() {
            Some(GenericArgument::Type(inner)) => {
                *ty = inner;
                true
            }
            _ => false,
        },
        _ => false,
    }
}
