//! Patterns.

use super::expressions::{member_name, ungrouped};
use super::reader::{Read, Reader, located, optional, refuse};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, Pat, RangeLimits, Result, UnOp};

impl Reader {
    /// Declares its variables in the skeleton. Only a pattern that `may_fail` can name a constant.
    pub fn pattern(&mut self, pattern: &Pat, may_fail: bool) -> Result<Read> {
        let mut bindings = TokenStream::new();
        let syntax = self.part(pattern, may_fail, &mut bindings)?;
        self.skeleton.extend(bindings);
        Ok(Read { syntax, copy: quote!(#pattern) })
    }

    fn parts<'a>(
        &mut self,
        patterns: impl IntoIterator<Item = &'a Pat>,
        may_fail: bool,
        bindings: &mut TokenStream,
    ) -> Result<Vec<TokenStream>> {
        patterns.into_iter().map(|it| self.part(it, may_fail, bindings)).collect()
    }

    fn part(
        &mut self,
        pattern: &Pat,
        may_fail: bool,
        bindings: &mut TokenStream,
    ) -> Result<TokenStream> {
        let span = pattern.span();
        let syntax = match pattern {
            Pat::Paren(it) => return self.part(&it.pat, may_fail, bindings),
            Pat::Wild(_) => quote!(Any),
            Pat::Rest(_) => quote!(Rest),
            // A macro can only guess from its case what a name is. A wrong guess does not compile.
            Pat::Ident(it)
                if may_fail
                    && it.subpat.is_none()
                    && it.ident.to_string().starts_with(char::is_uppercase) =>
            {
                let name = &it.ident;
                let fact = self.name(quote_spanned!(span=> const { #name }), span);
                let value = located(span, quote!(Name(#fact, "")));
                quote!(Equal(#value))
            }
            Pat::Ident(it) => {
                let inner = match it.subpat.as_ref().map(|it| &*it.1) {
                    Some(Pat::Rest(_)) => refuse!(
                        pattern,
                        "a kernel cannot bind the rest of an array; borrow a range of it"
                    ),
                    inner => inner
                        .map(|it| self.part(it, may_fail, bindings))
                        .transpose()?
                        .map(|it| quote!(&#it)),
                };
                let (number, ident, inner) = (self.number(), &it.ident, optional(inner.as_ref()));
                let (name, is_mutable, is_ref) =
                    (ident.unraw().to_string(), it.mutability.is_some(), it.by_ref.is_some());
                bindings.extend(
                    quote_spanned!(span=> let #ident = ::cl_hl::__kernel::Binding(#number);),
                );
                quote!(Bind(__k::Variable { number: #number, name: #name, is_mutable: #is_mutable, is_ref: #is_ref }, #inner))
            }
            Pat::Reference(it) => {
                let inner = self.part(&it.pat, may_fail, bindings)?;
                quote!(Reference(&#inner))
            }
            Pat::Tuple(syn::PatTuple { elems, .. })
            | Pat::TupleStruct(syn::PatTupleStruct { elems, .. })
            | Pat::Slice(syn::PatSlice { elems, .. }) => {
                let parts = self.parts(elems, may_fail, bindings)?;
                quote!(Parts(&[#(#parts),*]))
            }
            Pat::Struct(it) => {
                let parts = self.parts(it.fields.iter().map(|it| &*it.pat), may_fail, bindings)?;
                let names = it.fields.iter().map(|it| member_name(&it.member));
                quote!(Fields(&[#((#names, #parts)),*]))
            }
            Pat::Or(it) => {
                let mut own = TokenStream::new();
                let choices = self.parts(&it.cases, may_fail, &mut own)?;
                if !own.is_empty() {
                    refuse!(
                        pattern,
                        "in a kernel, the choices of `|` cannot bind names; write `name @ (a | b)`, or two arms"
                    );
                }
                quote!(Either(&[#(#choices),*]))
            }
            Pat::Lit(it) => {
                let value = self.bound(&Expr::Lit(it.clone()))?;
                quote!(Equal(#value))
            }
            Pat::Path(it) => {
                let value = self.bound(&Expr::Path(it.clone()))?;
                quote!(Equal(#value))
            }
            Pat::Range(it) => {
                let mut end = |end: &Option<Box<Expr>>| {
                    end.as_ref()
                        .map(|it| self.bound(it))
                        .transpose()
                        .map(|it| optional(it.as_ref()))
                };
                let (start, end, is_inclusive) =
                    (end(&it.start)?, end(&it.end)?, matches!(it.limits, RangeLimits::Closed(_)));
                quote!(Range(#start, #end, #is_inclusive))
            }
            _ => refuse!(
                pattern,
                "a kernel cannot have this kind of pattern; match numbers, tuples, arrays and structs"
            ),
        };
        Ok(quote!(__k::Pattern::#syntax))
    }

    /// A literal or a constant. A literal has the type of what it is compared with.
    fn bound(&mut self, value: &Expr) -> Result<TokenStream> {
        let (sign, inner) = match ungrouped(value) {
            Expr::Unary(it) if matches!(it.op, UnOp::Neg(_)) => ("-", ungrouped(&it.expr)),
            other => ("", other),
        };
        let (variant, digits) = match inner {
            Expr::Lit(ExprLit { lit: syn::Lit::Int(it), .. }) if !it.suffix().starts_with('f') => {
                (quote!(Integer), it.base10_digits().to_owned())
            }
            Expr::Lit(ExprLit { lit: syn::Lit::Int(it), .. }) => {
                (quote!(Float), it.base10_digits().to_owned())
            }
            Expr::Lit(ExprLit { lit: syn::Lit::Float(it), .. }) => {
                (quote!(Float), it.base10_digits().to_owned())
            }
            Expr::Lit(ExprLit { lit: syn::Lit::Byte(it), .. }) => {
                (quote!(Integer), it.value().to_string())
            }
            _ => return self.expr(value).map(|it| it.syntax),
        };
        let digits = format!("{sign}{digits}");
        Ok(located(
            value.span(),
            quote!(Literal(__k::Literal::#variant(#digits, ::core::option::Option::None))),
        ))
    }
}
