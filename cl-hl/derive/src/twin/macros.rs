//! The standard macros that kernels may use, and their format strings.

use super::reader::{Read, Reader, library, refuse};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, Lit, LitStr, Macro, Pat, Path, Result, Token, parse_quote};

impl Reader {
    pub fn invocation(&mut self, invocation: &Macro) -> Result<Read> {
        let (span, name) = (
            invocation.span(),
            invocation.path.segments.last().map(|it| it.ident.to_string()).unwrap_or_default(),
        );
        self.require_standard(&invocation.path)?;
        let (conditions, before, after) = match &*name {
            "matches" => return self.matches(invocation),
            "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => {
                return Ok(Read { syntax: quote!(Tuple(&[])), copy: quote!(()) });
            }
            "assert" => (1, "assertion failed", ""),
            "assert_eq" => (2, "assertion `left == right` failed", ""),
            "assert_ne" => (2, "assertion `left != right` failed", ""),
            "panic" => (0, "explicit panic", ""),
            "unreachable" => (0, "internal error: entered unreachable code", ""),
            "todo" => (0, "not yet implemented", ""),
            "unimplemented" => (0, "not implemented", ""),
            "print" => (0, "", ""),
            "println" => (0, "", "\n"),
            _ => refuse!(
                &invocation.path,
                "a kernel can use only `assert!` and its family, `panic!`, `matches!` and `println!`; write a `#[device_fn]`, or use the macro around the whole function"
            ),
        };
        let arguments = Vec::from_iter(
            invocation.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)?,
        );
        let Some((conditions, message)) = arguments.split_at_checked(conditions) else {
            refuse!(invocation, "`{name}!` needs more arguments")
        };
        let before = match (&*name, conditions, message) {
            ("assert", [condition], []) => {
                let text = condition
                    .span()
                    .unwrap()
                    .source_text()
                    .filter(|_| !matches!(condition, Expr::Binary(_)));
                format!("{before}: {}", text.unwrap_or_else(|| quote!(#condition).to_string()))
            }
            (.., []) => before.to_owned(),
            ("assert" | "panic" | "print" | "println", ..) => String::new(),
            _ => format!("{before}: "),
        };
        let tested = conditions
            .iter()
            .map(|it| if conditions.len() == 1 { self.expr(it) } else { self.operand(it) });
        let tested = tested.collect::<Result<Vec<_>>>()?;
        let Read { syntax: format, copy: shown } = self.format(&before, message, after)?;
        let (syntax, copy) = match &tested[..] {
            [Read { syntax, copy }] => {
                (quote!(Assert(&#syntax, #format)), quote_spanned!(span=> if !#copy { #shown }))
            }
            [Read { syntax: a, copy: left }, Read { syntax: b, copy: right }] => {
                let operator = format_ident!("{}", if name == "assert_eq" { "Eq" } else { "Ne" });
                (
                    quote!(AssertCompare(__k::Operator::#operator, &#a, &#b, #format)),
                    quote_spanned!(span=> if #left == #right { #shown }),
                )
            }
            _ if name.starts_with("print") => (quote!(Print(#format)), quote!({ #shown })),
            _ => (quote!(Panic(#format)), quote!({ #shown loop {} })),
        };
        Ok(Read { syntax, copy })
    }

    /// If a name stands for a macro of the user's, rustc finds it ambiguous beside the standard one.
    fn require_standard(&mut self, path: &Path) -> Result<()> {
        match &Vec::from_iter(path.segments.iter().map(|it| &it.ident))[..] {
            [name] => self.skeleton.extend(quote!({ use __k::macros::*; use #name as _; })),
            [root, _] if *root == "std" || *root == "core" => {}
            _ => refuse!(path, "a kernel can use only macros of the standard library"),
        }
        Ok(())
    }

    fn matches(&mut self, invocation: &Macro) -> Result<Read> {
        let (subject, arm) = invocation.parse_body_with(|input: ParseStream<'_>| {
            let (subject, _): (Expr, Token![,]) = (input.parse()?, input.parse()?);
            let pattern = Pat::parse_multi_with_leading_vert(input)?;
            let guard = input
                .parse::<Option<Token![if]>>()?
                .map(|_| input.parse::<Expr>())
                .transpose()?
                .into_iter();
            input.parse::<Option<Token![,]>>()?;
            let arm: syn::Arm = parse_quote!(#pattern #(if #guard)* => true);
            Ok((subject, arm))
        })?;
        let arms: [syn::Arm; 2] = [arm, parse_quote!(_ => false)];
        self.matching(&subject, arms.iter().map(|it| (&it.pat, &*it.body)), invocation.span())
    }

    /// A format string and its arguments, between two texts. The copy is statements.
    fn format(&mut self, before: &str, arguments: &[Expr], after: &str) -> Result<Read> {
        let mut pieces = vec![quote!(__k::Piece::Text(#before))];
        let mut values = Vec::<(Option<String>, Expr)>::new();
        if let [string, arguments @ ..] = arguments {
            let Expr::Lit(ExprLit { lit: Lit::Str(string), .. }) =
                super::expressions::ungrouped(string)
            else {
                refuse!(string, "a message in a kernel starts with a string literal")
            };
            values.extend(arguments.iter().map(|argument| match argument {
                Expr::Assign(syn::ExprAssign { left, right, .. }) => {
                    (Some(quote!(#left).to_string()), Expr::clone(right))
                }
                _ => (None, argument.clone()),
            }));
            pieces.extend(parse(string, &mut values)?);
        }
        let (mut syntax, mut copy) = (Vec::new(), TokenStream::new());
        for (_, value) in &values {
            let (Read { syntax: read, copy: code }, library) =
                (self.expr(value)?, library(value.span()));
            syntax.push(read);
            copy.extend(quote_spanned!(value.span()=> #library::shown(&#code);));
        }
        Ok(Read {
            syntax: quote!(__k::Format(&[#(#pieces,)* __k::Piece::Text(#after)], &[#(#syntax),*])),
            copy,
        })
    }
}

/// The pieces of a format string. Names that it captures are added to `values`.
fn parse(string: &LitStr, values: &mut Vec<(Option<String>, Expr)>) -> Result<Vec<TokenStream>> {
    let (whole, mut pieces, mut next) = (string.value(), Vec::new(), 0..);
    let mut rest = &*whole;
    while let Some(at) = rest.find(['{', '}']) {
        let is_escaped = rest[at..].starts_with("{{") || rest[at..].starts_with("}}");
        let text = &rest[..at + usize::from(is_escaped)];
        pieces.push(quote!(__k::Piece::Text(#text)));
        if is_escaped {
            rest = &rest[at + 2..];
            continue;
        }
        let Some((inside, after)) = rest[at..].strip_prefix('{').and_then(|it| it.split_once('}'))
        else {
            refuse!(string, "the braces of this format string do not match")
        };
        let (name, spec) = inside.split_once(':').unwrap_or((inside, ""));
        let style = match (spec.trim(), spec.strip_prefix('.').and_then(|it| it.parse::<u8>().ok()))
        {
            ("", _) => quote!(Display),
            ("?", _) => quote!(Debug),
            ("x", _) => quote!(Hex),
            (_, Some(digits)) => quote!(Digits(#digits)),
            _ => refuse!(
                string,
                "a kernel cannot format with `{{:{spec}}}`; use `{{}}`, `{{:?}}`, `{{:x}}` or `{{:.3}}`"
            ),
        };
        let name = name.trim();
        let known = if name.is_empty() {
            next.next()
        } else {
            name.parse().ok().or(values.iter().position(|it| it.0.as_deref() == Some(name)))
        };
        let place = match known {
            Some(place) => place,
            None => {
                let mut variable: Ident = syn::parse_str(name).map_err(|_| {
                    syn::Error::new(string.span(), format!("`{name}` is not a name"))
                })?;
                variable.set_span(string.span());
                values.push((Some(name.to_owned()), parse_quote!(#variable)));
                values.len() - 1
            }
        };
        pieces.push(quote!(__k::Piece::Value(#place, __k::Style::#style)));
        rest = after;
    }
    pieces.push(quote!(__k::Piece::Text(#rest)));
    Ok(pieces)
}
