//! Calls of functions and methods, and the way to their twins.

use super::expressions::ungrouped;
use super::reader::{Read, Reader, library, optional, own, refuse};
use super::rivals::Owner;
use crate::registry;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{
    AngleBracketedGenericArguments, Expr, ExprCall, ExprMethodCall, Member, PathArguments, Result,
};

const PRIMITIVES: [&str; 16] = [
    "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize", "f16",
    "f32", "f64", "bool",
];

/// The methods of the library whose result does not follow from their receiver.
const OPEN_RESULTS: [&str; 4] = ["cast", "into", "local", "sum"];

/// The name of the twin of a function in an `impl` block.
pub fn sibling(name: &Ident, is_method: bool) -> Ident {
    format_ident!(
        "__device_{}_{}",
        if is_method { "method" } else { "fn" },
        name,
        span = name.span()
    )
}

fn is_upper(name: &Ident) -> bool {
    name.unraw().to_string().starts_with(char::is_uppercase)
}

impl Reader {
    /// Each copy has a probe, which learns the type of its parameter.
    fn arguments<'a>(
        &mut self,
        arguments: impl IntoIterator<Item = &'a Expr>,
    ) -> Result<[Vec<TokenStream>; 3]> {
        let [mut syntax, mut copies, mut probes] = [const { Vec::new() }; 3];
        for argument in arguments {
            let (Read { syntax: read, copy }, probe) =
                (self.expr(argument)?, self.probe(argument.span()));
            syntax.push(read);
            copies.push(quote_spanned!(argument.span()=> #probe.is(#copy)));
            probes.push(probe.into_token_stream());
        }
        Ok([syntax, copies, probes])
    }

    pub fn call(&mut self, call: &ExprCall) -> Result<Read> {
        let span = call.span();
        let Expr::Path(path) = ungrouped(&call.func) else {
            refuse!(&call.func, "a kernel can call a function only by its name")
        };
        let mut segments = path.path.segments.iter().rev();
        let (Some(last), owner) = (segments.next(), segments.next()) else {
            refuse!(path, "this path is empty")
        };
        // Case tells a struct from a function, and a type from a module. A wrong guess does not compile,
        // here because a function is no pattern.
        if is_upper(&last.ident) {
            let fields =
                call.args.iter().enumerate().map(|(at, it)| (Member::Unnamed(at.into()), it));
            let (Read { syntax, copy }, it) =
                (self.structure(path, fields, None, span)?, own("it"));
            return Ok(Read {
                syntax,
                copy: quote_spanned!(span=> match #copy { #it @ #path(..) => #it }),
            });
        }
        if path.qself.as_ref().is_some_and(|it| it.as_token.is_some())
            || last.ident == "default" && owner.is_some_and(|it| it.ident == "Default")
        {
            refuse!(
                path,
                "a kernel cannot call the functions of traits; write a `#[device_fn]`, or use a `const`"
            );
        }
        let [syntax, arguments, probes] = self.arguments(&call.args)?;
        let (fact, facts, name) = (self.number(), own("facts"), last.ident.unraw().to_string());
        let owner = match (&path.qself, owner) {
            (Some(qself), None) => Some(qself.ty.to_token_stream()),
            (_, Some(owner))
                if is_upper(&owner.ident) || PRIMITIVES.iter().any(|it| owner.ident == it) =>
            {
                let (colons, front) = (
                    &path.path.leading_colon,
                    path.path.segments.iter().take(path.path.segments.len() - 1),
                );
                Some(quote!(#colons #(#front)::*))
            }
            _ => None,
        };
        let Some(owner) = owner else {
            let (callee, (function, generics)) = (self.probe(span), registry::find(&path.path));
            let (copy, result) =
                self.watched(&quote_spanned!(span=> (#callee.is(#path))(#(#arguments),*)), span);
            self.skeleton.extend(quote_spanned!(span=> #facts.function(#fact, #function.twin #generics ((#(#probes,)* #result,)), #callee);));
            return Ok(Read {
                syntax: quote!(Call(#fact, #name, &[#(#syntax),*], ::core::option::Option::None)),
                copy,
            });
        };
        let (copy, result) = self.watched(&quote_spanned!(span=> #path(#(#arguments),*)), span);
        let generics =
            if let PathArguments::AngleBracketed(it) = &last.arguments { Some(it) } else { None };
        self.look_up(
            fact,
            &last.ident,
            generics,
            Owner::Type(owner),
            quote!((#(#probes,)* #result,)),
        );
        let result = optional(Some(&self.kind(&result, span).into_token_stream()));
        Ok(Read { syntax: quote!(Call(#fact, #name, &[#(#syntax),*], #result)), copy })
    }

    pub fn method(&mut self, call: &ExprMethodCall) -> Result<Read> {
        let (span, method, generics) = (call.span(), &call.method, call.turbofish.as_ref());
        let Read { syntax: first, copy: receiver } = self.expr(&call.receiver)?;
        let (receiver, subject) = self.watched(&receiver, call.receiver.span());
        let [syntax, arguments, probes] = self.arguments(&call.args)?;
        let (copy, result) = self
            .watched(&quote_spanned!(span=> #receiver.#method #generics (#(#arguments),*)), span);
        let (fact, name) = (self.number(), method.unraw().to_string());
        if generics.is_none() {
            self.refuse_rivals(method, &subject, &probes, &result);
        }
        self.look_up(
            fact,
            method,
            generics,
            Owner::Receiver(subject),
            quote!((#(#probes,)* #result,)),
        );
        let result =
            OPEN_RESULTS.contains(&&*name).then(|| self.kind(&result, span).into_token_stream());
        let result = optional(result.as_ref());
        Ok(Read { syntax: quote!(Method(#fact, #name, &[#first, #(#syntax),*], #result)), copy })
    }

    /// Notes the sibling of a struct's function. For any other type a trait with a function of the same
    /// name steps in, since rustc prefers a type's own.
    fn look_up(
        &mut self,
        fact: usize,
        name: &Ident,
        generics: Option<&AngleBracketedGenericArguments>,
        owner: Owner,
        signature: TokenStream,
    ) {
        let (span, facts, text) = (name.span(), own("facts"), name.unraw().to_string());
        let (library, sibling) =
            (library(span), sibling(name, matches!(owner, Owner::Receiver(_))));
        let parameters = (0..generics.map_or(0, |it| it.args.len()))
            .map(|at| format_ident!("T{at}", span = Span::mixed_site()));
        self.require_number(name, &owner);
        let (receiver, found) = match owner {
            Owner::Type(ty) => {
                (quote!(), quote_spanned!(span=> <#ty>::#sibling #generics (#signature)))
            }
            Owner::Receiver(probe) => (
                quote!(&self,),
                quote_spanned!(span=> #probe.subject().#sibling #generics (#signature)),
            ),
        };
        self.skeleton.extend(quote_spanned! {span=> {
            trait __Builtin {
                fn #sibling<#(#parameters),*>(#receiver _: impl ::core::marker::Sized) -> #library::Builtin<Self> {
                    #library::Builtin(::core::marker::PhantomData)
                }
            }
            impl<__T: ?::core::marker::Sized> __Builtin for __T {}
            #facts.method::<{ #library::key(#text) }>(#fact, #found);
        }});
    }
}
