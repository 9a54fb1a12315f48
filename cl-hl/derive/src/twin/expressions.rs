//! Expressions that compute something. What is outside the subset is refused here.

use super::reader::{
    Read, Reader, library, located, optional, optional_inner, refuse, unzip, variable,
};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprLit, Lit, Member, RangeLimits, Result, Type, UnOp};

pub fn ungrouped(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(it) => ungrouped(&it.expr),
        Expr::Paren(it) => ungrouped(&it.expr),
        _ => expr,
    }
}

pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

/// Its name in the syntax, and whether it assigns.
fn operator(operator: &BinOp) -> Option<(Ident, bool)> {
    const SIGNS: [(&str, &str); 16] = [
        ("<", "Lt"),
        ("<=", "Le"),
        (">", "Gt"),
        (">=", "Ge"),
        ("==", "Eq"),
        ("!=", "Ne"),
        ("+", "Add"),
        ("-", "Sub"),
        ("*", "Mul"),
        ("/", "Div"),
        ("%", "Rem"),
        ("&", "And"),
        ("|", "Or"),
        ("^", "Xor"),
        ("<<", "Shl"),
        (">>", "Shr"),
    ];
    let sign = operator.to_token_stream().to_string();
    let find =
        |sign: &str| SIGNS.iter().find(|it| it.0 == sign).map(|it| format_ident!("{}", it.1));
    find(&sign).map(|it| (it, false)).or_else(|| Some((find(sign.strip_suffix('=')?)?, true)))
}

impl Reader {
    pub fn expr(&mut self, expr: &Expr) -> Result<Read> {
        self.hinted(expr, false)
    }

    pub fn exprs<'a>(
        &mut self,
        exprs: impl IntoIterator<Item = &'a Expr>,
    ) -> Result<(Vec<TokenStream>, Vec<TokenStream>)> {
        exprs.into_iter().map(|it| self.expr(it)).collect::<Result<_>>().map(unzip)
    }

    /// An expression that an operator applies to.
    pub fn operand(&mut self, expr: &Expr) -> Result<Read> {
        let (Read { syntax, copy }, span) = (self.expr(expr)?, expr.span());
        let library = library(span);
        Ok(Read { syntax, copy: quote_spanned!(span=> #library::operand(#copy)) })
    }

    /// With `is_cast`, a literal here takes its type from a cast around it. A probe would come between
    /// the two, so it gets none.
    pub fn hinted(&mut self, expr: &Expr, is_cast: bool) -> Result<Read> {
        let Read { syntax, copy } = self.node(ungrouped(expr), is_cast)?;
        let span = ungrouped(expr).span();
        Ok(Read { syntax: located(span, syntax), copy: quote_spanned!(span=> (#copy)) })
    }

    fn node(&mut self, expr: &Expr, is_cast: bool) -> Result<Read> {
        let span = expr.span();
        let library = library(span);
        let (syntax, copy) = match expr {
            Expr::Lit(ExprLit { lit, .. }) => return self.literal(lit, "", is_cast),
            Expr::Path(path) => {
                let name = path
                    .path
                    .segments
                    .last()
                    .map(|it| it.ident.unraw().to_string())
                    .unwrap_or_default();
                let copy = path
                    .path
                    .get_ident()
                    .filter(|_| path.qself.is_none())
                    .map_or(quote!(#path), |it| variable(it).into_token_stream());
                let fact = self.name(&copy, span);
                (quote!(Name(#fact, #name)), copy)
            }
            Expr::Const(block) => {
                let (copy, probe) = self.watched(&quote!(#block), span);
                let fact = self.name(quote!(#probe.is(#block)), span);
                (quote!(Name(#fact, "")), copy)
            }
            Expr::Unary(unary) => match (&unary.op, ungrouped(&unary.expr)) {
                (
                    UnOp::Neg(_),
                    Expr::Lit(ExprLit { lit: lit @ (Lit::Int(_) | Lit::Float(_)), .. }),
                ) if !lit.to_token_stream().to_string().starts_with('-') => {
                    return self.literal(lit, "-", is_cast);
                }
                (UnOp::Deref(_), inner) => {
                    let Read { syntax, copy } = self.expr(inner)?;
                    (
                        quote!(Deref(&#syntax)),
                        quote_spanned!(span=> **#library::dereferenced(&#copy)),
                    )
                }
                (sign, inner) => {
                    let Read { syntax, copy } = self.hinted(inner, is_cast)?;
                    let name = if let UnOp::Neg(_) = sign { quote!(Negate) } else { quote!(Not) };
                    // The operand of a cast keeps its hint only if nothing is in between.
                    let check = quote_spanned!(span=> #library::operand);
                    let is_bare = is_cast && is_literal(inner);
                    (
                        quote!(#name(&#syntax)),
                        if is_bare { quote!(#sign #copy) } else { quote!(#sign #check(#copy)) },
                    )
                }
            },
            Expr::Binary(binary) => {
                let sign = &binary.op;
                let Some((name, assigns)) = operator(sign) else {
                    let (is_and, a, b) = (
                        matches!(sign, BinOp::And(_)),
                        self.expr(&binary.left)?,
                        self.expr(&binary.right)?,
                    );
                    let ([a, b], [left, right]) = ([a.syntax, b.syntax], [a.copy, b.copy]);
                    return Ok(Read {
                        syntax: quote!(Lazy(#is_and, &#a, &#b)),
                        copy: quote!(#left #sign #right),
                    });
                };
                let Read { syntax: a, copy: left } =
                    if assigns { self.expr(&binary.left)? } else { self.operand(&binary.left)? };
                let Read { syntax: b, copy: right } = self.operand(&binary.right)?;
                match assigns {
                    true => (
                        quote!(Update(__k::Operator::#name, &#a, &#b)),
                        quote_spanned!(span=> *#library::operand_mut(&mut #left) #sign #right),
                    ),
                    false => {
                        (quote!(Binary(__k::Operator::#name, &#a, &#b)), quote!(#left #sign #right))
                    }
                }
            }
            Expr::Assign(assign) => {
                let (Read { syntax: a, copy: left }, Read { syntax: b, copy: right }) =
                    (self.assignee(&assign.left)?, self.expr(&assign.right)?);
                (quote!(Assign(&#a, &#b)), quote_spanned!(span=> #left = #right))
            }
            Expr::Cast(cast) => {
                let (ty, is_named) = (&cast.ty, !matches!(*cast.ty, Type::Infer(_)));
                let Read { syntax, copy } = self.hinted(&cast.expr, is_named)?;
                let (copy, fact) = self.typed(&quote_spanned!(span=> #copy as #ty), span);
                (quote!(Cast(&#syntax, #fact)), copy)
            }
            Expr::Reference(reference) => {
                let (Read { syntax, copy }, mutability) =
                    (self.expr(&reference.expr)?, &reference.mutability);
                let is_mutable = mutability.is_some();
                (quote!(Borrow(#is_mutable, &#syntax)), quote_spanned!(span=> &#mutability #copy))
            }
            Expr::Field(field) => {
                let (Read { syntax, copy }, member, name) =
                    (self.expr(&field.base)?, &field.member, member_name(&field.member));
                (quote!(Field(&#syntax, #name)), quote_spanned!(span=> #copy.#member))
            }
            Expr::Index(index) => {
                let (Read { syntax: a, copy: base }, Read { syntax: b, copy: at }) =
                    (self.expr(&index.expr)?, self.expr(&index.index)?);
                (quote!(Index(&#a, &#b)), quote_spanned!(span=> (*#library::indexed(&#base))[#at]))
            }
            Expr::Range(range) => {
                let mut end = |end: &Option<Box<Expr>>| {
                    end.as_ref().map(|it| self.expr(it)).transpose().map(optional_inner)
                };
                let ((a, start), (b, end), limits) =
                    (end(&range.start)?, end(&range.end)?, &range.limits);
                let is_inclusive = matches!(limits, RangeLimits::Closed(_));
                (quote!(Range(#a, #b, #is_inclusive)), quote!(#start #limits #end))
            }
            Expr::Tuple(tuple) => {
                let (syntax, copy) = self.exprs(&tuple.elems)?;
                (quote!(Tuple(&[#(#syntax),*])), quote_spanned!(span=> (#(#copy,)*)))
            }
            Expr::Array(array) => {
                let (syntax, copy) = self.exprs(&array.elems)?;
                let (copy, fact) = self.typed(&quote_spanned!(span=> [#(#copy),*]), span);
                (quote!(Array(#fact, &[#(#syntax),*])), copy)
            }
            Expr::Repeat(repeat) => {
                let (Read { syntax, copy }, len) = (self.expr(&repeat.expr)?, &repeat.len);
                let (copy, fact) = self.typed(&quote_spanned!(span=> [#copy; #len]), span);
                (quote!(Repeat(#fact, &#syntax)), copy)
            }
            Expr::Struct(it) => {
                let (qself, path) = (it.qself.clone(), it.path.clone());
                let fields = it.fields.iter().map(|it| (it.member.clone(), &it.expr));
                return self.structure(
                    &syn::ExprPath { attrs: Vec::new(), qself, path },
                    fields,
                    it.rest.as_deref(),
                    span,
                );
            }
            Expr::Call(call) => return self.call(call),
            Expr::MethodCall(call) => return self.method(call),
            Expr::Macro(it) => return self.invocation(&it.mac),
            Expr::Closure(_) => refuse!(
                expr,
                "a kernel cannot have closures; write a `for` loop, or a `#[device_fn]`"
            ),
            Expr::Let(_) => {
                refuse!(expr, "a kernel cannot have `if let` or `while let`; use `match`")
            }
            Expr::Try(_) => refuse!(
                expr,
                "a kernel has no `Option` or `Result`; use `if` with `return`, or `assert!`"
            ),
            Expr::RawAddr(_) => {
                refuse!(expr, "a kernel has no raw pointers; use a reference, or a part of a slice")
            }
            _ => return self.control(expr, is_cast),
        };
        Ok(Read { syntax, copy })
    }

    /// The left side of an `=`.
    fn assignee(&mut self, expr: &Expr) -> Result<Read> {
        let (syntax, copy) = match ungrouped(expr) {
            Expr::Infer(it) => (quote!(Discard), quote!(#it)),
            Expr::Tuple(tuple) => {
                let (syntax, copy) =
                    unzip(tuple.elems.iter().map(|it| self.assignee(it)).collect::<Result<_>>()?);
                (quote!(Tuple(&[#(#syntax),*])), quote!((#(#copy,)*)))
            }
            Expr::Path(_) | Expr::Field(_) | Expr::Index(_) | Expr::Unary(_) => {
                return self.expr(expr);
            }
            _ => refuse!(
                expr,
                "a kernel can assign only to a place, or to a tuple of places; use `let` for other patterns"
            ),
        };
        Ok(Read { syntax: located(expr.span(), syntax), copy })
    }

    pub fn structure<'a>(
        &mut self,
        path: &syn::ExprPath,
        fields: impl Iterator<Item = (Member, &'a Expr)>,
        rest: Option<&Expr>,
        span: Span,
    ) -> Result<Read> {
        let (members, values): (Vec<_>, Vec<_>) = fields.unzip();
        let ((syntax, copy), names) = (self.exprs(values)?, members.iter().map(member_name));
        let (rest, base) = optional_inner(rest.map(|it| self.expr(it)).transpose()?);
        let base = base.iter();
        let (copy, fact) =
            self.typed(&quote_spanned!(span=> #path { #(#members: #copy,)* #(..#base)* }), span);
        Ok(Read { syntax: quote!(Struct(#fact, &[#((#names, #syntax)),*], #rest)), copy })
    }

    pub fn literal(&mut self, literal: &Lit, sign: &str, is_hinted: bool) -> Result<Read> {
        let (span, minus) =
            (literal.span(), (sign == "-").then(|| quote_spanned!(literal.span()=> -)));
        let (variant, digits) = match literal {
            Lit::Bool(it) => {
                return Ok(Read {
                    syntax: quote!(Literal(__k::Literal::Bool(#it))),
                    copy: quote!(#it),
                });
            }
            Lit::ByteStr(_) => {
                let fact = self.name(literal, span);
                return Ok(Read { syntax: quote!(Name(#fact, "")), copy: quote!(#literal) });
            }
            Lit::Int(it) => (quote!(Integer), it.base10_digits().to_owned()),
            Lit::Float(it) => (quote!(Float), it.base10_digits().to_owned()),
            Lit::Byte(it) => (quote!(Integer), it.value().to_string()),
            _ => refuse!(
                literal,
                "a kernel has no `char`s or strings; use bytes, as in `b'a'` or `b\"text\"`"
            ),
        };
        let (digits, mut copy, mut fact) =
            (format!("{sign}{digits}"), quote!(#minus #literal), None);
        if !is_hinted || !literal.suffix().is_empty() || matches!(literal, Lit::Byte(_)) {
            let probe = self.probe(span);
            (copy, fact) = (
                quote_spanned!(span=> #probe.is(#copy)),
                Some(self.kind(&probe, span).into_token_stream()),
            );
        }
        let fact = optional(fact.as_ref());
        Ok(Read { syntax: quote!(Literal(__k::Literal::#variant(#digits, #fact))), copy })
    }
}

/// Whether the hint of a cast reaches a literal in it.
fn is_literal(expr: &Expr) -> bool {
    let tail = |block: &syn::Block| matches!(block.stmts.last(), Some(syn::Stmt::Expr(it, None)) if is_literal(it));
    match ungrouped(expr) {
        Expr::Lit(_) => true,
        Expr::Unary(it) => !matches!(it.op, UnOp::Deref(_)) && is_literal(&it.expr),
        Expr::Block(it) => tail(&it.block),
        Expr::Unsafe(it) => tail(&it.block),
        _ => false,
    }
}
