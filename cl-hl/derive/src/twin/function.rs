//! A whole function.

use super::reader::{Read, Reader, located, own, refuse};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{
    Block, Error, FnArg, GenericParam, Generics, Pat, Result, ReturnType, Signature, Stmt, Type,
    TypeParamBound, WherePredicate, parse_quote,
};

pub struct Twin {
    /// A closure that returns it.
    pub twin: TokenStream,
    /// The same as a `Callee`.
    pub callee: TokenStream,
    /// A probe for the type of each parameter and of the result. A caller's twin passes its own, from which
    /// rustc infers the generic arguments.
    pub probes: Vec<TokenStream>,
    /// The type and const parameters, and the same as arguments.
    pub declared: Generics,
    pub generics: TokenStream,
}

pub fn find_word(tokens: TokenStream, word: &str) -> Option<Span> {
    tokens.into_iter().find_map(|token| match token {
        TokenTree::Group(group) => find_word(group.stream(), word),
        TokenTree::Ident(it) if it == word => Some(it.span()),
        _ => None,
    })
}

/// An attribute macro gets code that a `cfg` inside has not yet removed.
fn find_cfg(tokens: TokenStream) -> Option<Span> {
    let mut follows_hash = false;
    tokens.into_iter().find_map(|token| {
        let is_sign = |sign| matches!(&token, TokenTree::Punct(it) if it.as_char() == sign);
        let is_attribute = follows_hash;
        follows_hash = is_sign('#') || follows_hash && is_sign('!');
        let TokenTree::Group(group) = token else { return None };
        match is_attribute {
            true => find_word(group.stream(), "cfg").map(|_| group.span()),
            false => find_cfg(group.stream()),
        }
    })
}

/// A method of another trait could have the name of one that the translation knows.
fn check_bounds(generics: &Generics) -> Result<()> {
    const KNOWN: &str = "Number Float Integer AtomicElement ClType Copy Clone Sized Send Sync Debug \
        Display Default PartialEq PartialOrd Eq Ord From Into Neg";
    let predicates = generics.where_clause.iter().flat_map(|it| &it.predicates);
    let later = predicates
        .filter_map(|it| if let WherePredicate::Type(it) = it { Some(&it.bounds) } else { None });
    for bound in generics.type_params().map(|it| &it.bounds).chain(later).flatten() {
        if let TypeParamBound::Trait(bound) = bound
            && let Some(last) = bound.path.segments.last()
            && !KNOWN.split_whitespace().any(|it| last.ident == it)
        {
            refuse!(
                bound,
                "a kernel cannot use this trait; bound a type by `Number`, `Float`, `Integer` or `ClType`"
            );
        }
    }
    Ok(())
}

pub fn is_unsafe(signature: &Signature) -> bool {
    matches!(signature.safety, syn::Safety::Unsafe(_))
}

pub fn without_lifetimes(generics: &Generics) -> Generics {
    let params = generics.params.iter().filter(|it| !matches!(it, GenericParam::Lifetime(_)));
    Generics { params: params.cloned().collect(), ..generics.clone() }
}

/// `path` names the function itself, unless it is a kernel.
pub fn of(signature: &Signature, body: &Block, path: Option<TokenStream>) -> Result<Twin> {
    if let Some(word) = signature.asyncness {
        refuse!(word, "a kernel cannot be `async`, nor call what is");
    }
    if let Some(span) = find_cfg(quote!(#signature #body)) {
        return Err(Error::new(
            span,
            "a kernel cannot have `cfg` inside; put it on a whole function or a `const`",
        ));
    }
    check_bounds(&signature.generics)?;
    let result = match &signature.output {
        ReturnType::Default => parse_quote!(()),
        ReturnType::Type(_, ty) if matches!(**ty, Type::Never(_)) => {
            refuse!(ty, "leave out `-> !` for a kernel")
        }
        ReturnType::Type(_, ty) => Type::clone(ty),
    };
    let inputs = Vec::from_iter(signature.inputs.iter().map(parameter));
    let types = Vec::from_iter(inputs.iter().map(|it| &it.1).chain([&result]));
    if let Some(span) = find_word(quote!(#(#types)*), "impl") {
        return Err(Error::new(
            span,
            "a kernel cannot use `impl Trait`; name a type parameter, as in `<T: Float>`",
        ));
    }

    let mut reader = Reader::default();
    reader.has_unsafe = is_unsafe(signature);
    let (mut parameters, mut copy) = (Vec::new(), TokenStream::new());
    // Each is declared with its type, so that rustc needs nothing from the body.
    let known = |reader: &mut Reader, ty: &Type| {
        let (probe, library) = (own("known"), super::reader::library(ty.span()));
        reader
            .skeleton
            .extend(quote_spanned!(ty.span()=> let #probe = #library::Probe::<#ty>::NEW;));
        reader.kind(&probe, ty.span())
    };
    for (pattern, ty) in &inputs {
        let (fact, Read { syntax, copy: pattern }) =
            (known(&mut reader, ty), reader.pattern(pattern, false)?);
        parameters.push(quote!((#syntax, #fact)));
        copy.extend(quote!(let #pattern: #ty = __k::Probe::NEW.get();));
    }
    let result_fact = known(&mut reader, &result);
    // The copy and the skeleton must mean the same items.
    let (items, statements): (Vec<_>, Vec<_>) =
        body.stmts.iter().cloned().partition(|it| matches!(it, Stmt::Item(_)));
    items.iter().try_for_each(super::control::check_item)?;
    let Read { syntax: node, copy: block } = reader.block(&statements, None)?;
    let block = if is_unsafe(signature) { quote!({ unsafe #block }) } else { block };

    let declared = without_lifetimes(&signature.generics);
    let arguments = declared.params.iter().map(|it| match it {
        GenericParam::Type(it) => it.ident.to_token_stream(),
        GenericParam::Const(it) => it.ident.to_token_stream(),
        GenericParam::Lifetime(it) => it.lifetime.to_token_stream(),
    });
    let generics = if declared.params.is_empty() { quote!() } else { quote!(::<#(#arguments),*>) };
    let itself = path.map_or(quote!(()), |path| quote!(#path #generics));
    let (name, file) =
        (signature.ident.unraw().to_string(), body.brace_token.span.open().unwrap().file());
    let (has_type_parameters, is_unsafe) =
        (declared.type_params().next().is_some(), is_unsafe(signature));
    let (node, facts, twin, exit) = (
        located(signature.ident.span(), node),
        own("facts"),
        own("twin"),
        super::control::function_label(),
    );
    let Reader { skeleton, probes, has_unsafe, .. } = reader;
    let finished =
        if has_unsafe { quote!(unsafe { #twin.with_unsafe_blocks() }) } else { quote!(#twin) };
    let twin = quote! {
        || {
            use ::cl_hl::__kernel as __k;
            use ::cl_hl::__kernel::{AnySubject as _, NoNumber as _};
            #(#items)*
            #(let #probes = __k::Probe::NEW;)*
            if false {
                // What follows is checked for its types, but neither for its borrows nor compiled.
                loop {}
                #copy
                let _: #result = #exit: #block;
            }
            let mut #facts = <__k::Facts as ::core::default::Default>::default();
            #skeleton
            static __SYNTAX: __k::Syntax = __k::Syntax {
                name: #name,
                file: #file,
                has_type_parameters: #has_type_parameters,
                is_unsafe: #is_unsafe,
                parameters: &[#(#parameters),*],
                result: #result_fact,
                body: #node,
            };
            let #twin = __k::Twin::new(&__SYNTAX, #facts, #itself);
            #finished
        }
    };
    let probes = types.iter().map(|ty| quote!(::cl_hl::__kernel::Probe<#ty>)).collect();
    let callee = quote!(::cl_hl::__kernel::Callee(::core::option::Option::Some(#twin)));
    Ok(Twin { twin, callee, probes, declared, generics })
}

fn parameter(input: &FnArg) -> (Pat, Type) {
    match input {
        FnArg::Typed(it) => (Pat::clone(&it.pat), Type::clone(&it.ty)),
        FnArg::Receiver(it) => {
            let (name, mutability) = (own("this"), &it.mutability);
            let ty = match &it.kind {
                syn::ReceiverKind::Reference(_, lifetime, mutability) => {
                    parse_quote!(&#lifetime #mutability Self)
                }
                syn::ReceiverKind::Typed(_, ty) => Type::clone(ty),
                _ => parse_quote!(Self),
            };
            (parse_quote!(#mutability #name), ty)
        }
    }
}
