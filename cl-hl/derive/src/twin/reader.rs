//! The state of reading one function.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Error, Lifetime, Result};

/// One expression or pattern.
pub struct Read {
    pub syntax: TokenStream,
    pub copy: TokenStream,
}

#[derive(Default)]
pub struct Reader {
    /// The statements of the skeleton's innermost scope so far.
    pub skeleton: TokenStream,
    pub probes: Vec<Ident>,
    /// The loops and labelled blocks around this point, each with its number.
    pub targets: Vec<(usize, Option<Lifetime>, bool)>,
    pub has_unsafe: bool,
    count: usize,
}

/// Returns an error at some tokens.
macro_rules! refuse {
    ($at:expr, $($why:tt)+) => {
        return Err(syn::Error::new_spanned($at, format!($($why)+)))
    };
}
pub(super) use refuse;

/// The path that everything of cl-hl is under, with the span that errors about it should have.
pub fn library(span: Span) -> TokenStream {
    quote_spanned!(span=> ::cl_hl::__kernel)
}

/// A name that the user's code cannot see.
pub fn own(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// `self` cannot be declared with `let`.
pub fn variable(name: &Ident) -> Ident {
    if name == "self" { own("this") } else { name.clone() }
}

pub fn optional(syntax: Option<&TokenStream>) -> TokenStream {
    syntax.map_or(
        quote!(::core::option::Option::None),
        |it| quote!(::core::option::Option::Some(#it)),
    )
}

/// An `Option<&Expr>` for the syntax, and the copy.
pub fn optional_inner(read: Option<Read>) -> (TokenStream, Option<TokenStream>) {
    let syntax = read.as_ref().map(|Read { syntax, .. }| quote!(&#syntax));
    (optional(syntax.as_ref()), read.map(|it| it.copy))
}

pub fn unzip(all: Vec<Read>) -> (Vec<TokenStream>, Vec<TokenStream>) {
    all.into_iter().map(|it| (it.syntax, it.copy)).unzip()
}

/// An expression of the syntax, which starts where `span` does.
pub fn located(span: Span, node: impl ToTokens) -> TokenStream {
    let (line, column) = (span.unwrap().line() as u32, span.unwrap().column() as u32);
    quote!(__k::Expr(#line, #column, __k::Node::#node))
}

impl Reader {
    /// For a fact, a variable or a loop.
    pub fn number(&mut self) -> usize {
        self.count += 1;
        self.count
    }

    pub fn probe(&mut self, span: Span) -> Ident {
        // With a hygienic name, rustc would show errors at the attribute and not at the user's expression.
        let probe = format_ident!("__cl_hl_probe{}", self.probes.len(), span = span);
        self.probes.push(probe.clone());
        probe
    }

    /// The fact of a probe's type.
    pub fn kind(&mut self, probe: &Ident, span: Span) -> usize {
        let (fact, facts) = (self.number(), own("facts"));
        self.skeleton.extend(quote_spanned!(span=> #facts.kind(#fact, #probe);));
        fact
    }

    /// A copy that notes its own type, before any coercion, and the probe for that.
    pub fn watched(&mut self, copy: &TokenStream, span: Span) -> (TokenStream, Ident) {
        let probe = self.probe(span);
        (quote_spanned!(span=> (*#probe.at(&(#copy)))), probe)
    }

    /// The same, with the fact in the place of the probe.
    pub fn typed(&mut self, copy: &TokenStream, span: Span) -> (TokenStream, usize) {
        let (copy, probe) = self.watched(copy, span);
        (copy, self.kind(&probe, span))
    }

    /// The fact of what a variable's name or a constant stands for.
    pub fn name(&mut self, value: impl ToTokens, span: Span) -> usize {
        let (fact, facts) = (self.number(), own("facts"));
        self.skeleton.extend(quote_spanned!(span=> #facts.name(#fact, &#value);));
        fact
    }

    /// Reads something whose variables end with it.
    pub fn scope<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::take(&mut self.skeleton);
        let result = read(self);
        let inner = std::mem::replace(&mut self.skeleton, outer);
        self.skeleton.extend(quote!({ #inner }));
        result
    }

    /// Reads the inside of a loop or a labelled block, and gives its number too.
    pub fn target<T>(
        &mut self,
        label: Option<&syn::Label>,
        is_loop: bool,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(usize, T)> {
        let (number, label) = (self.number(), label.map(|it| it.name.clone()));
        // A macro cannot tell whether hygiene keeps the two apart.
        if label.is_some()
            && self.targets.iter().any(|it| {
                it.1.as_ref().map(Lifetime::to_string) == label.as_ref().map(Lifetime::to_string)
            })
        {
            return Err(Error::new_spanned(
                label,
                "a label around this one has the same name; rename one of them",
            ));
        }
        self.targets.push((number, label, is_loop));
        let result = read(self);
        self.targets.pop();
        Ok((number, result?))
    }
}
