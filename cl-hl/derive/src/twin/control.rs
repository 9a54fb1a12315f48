//! Blocks, `let`, choices, loops and jumps.

use super::function::find_word;
use super::reader::{Read, Reader, located, optional, optional_inner, refuse};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Block, Expr, Item, Lifetime, Local, Pat, Result, Stmt};

/// In the copy, `return` leaves a block with this label.
pub fn function_label() -> Lifetime {
    Lifetime::new("'function", Span::mixed_site())
}

/// The twin repeats the items inside a function, so they must be ones that can exist twice.
pub fn check_item(statement: &Stmt) -> Result<()> {
    match statement {
        Stmt::Item(Item::Const(_) | Item::Static(_) | Item::Use(_) | Item::Type(_)) => Ok(()),
        _ => refuse!(
            statement,
            "only `const`, `static`, `use` and `type` items can be inside a kernel or a `#[device_fn]`; move this one out"
        ),
    }
}

impl Reader {
    pub fn control(&mut self, expr: &Expr, is_cast: bool) -> Result<Read> {
        let span = expr.span();
        let (syntax, copy) = match expr {
            Expr::Block(it) if it.label.is_none() => {
                return self.hinted_block(&it.block.stmts, None, is_cast);
            }
            Expr::Block(it) => {
                let label = &it.label;
                let inside = |this: &mut Self| {
                    this.hinted_block(&it.block.stmts, this.targets.last().map(|it| it.0), is_cast)
                };
                let (_, Read { syntax, copy }) = self.target(label.as_ref(), false, inside)?;
                (syntax, quote!(#label #copy))
            }
            Expr::Unsafe(it) => {
                self.has_unsafe = true;
                let (word, Read { syntax, copy }) =
                    (&it.unsafe_token, self.hinted_block(&it.block.stmts, None, is_cast)?);
                (syntax, quote!(#word #copy))
            }
            Expr::If(it) => {
                let (Read { syntax: a, copy: condition }, Read { syntax: b, copy: yes }) =
                    (self.expr(&it.cond)?, self.body(&it.then_branch)?);
                let (c, no) =
                    optional_inner(it.else_branch.as_ref().map(|it| self.expr(&it.1)).transpose()?);
                let no = no.iter();
                (
                    quote!(If(&#a, &#b, #c)),
                    quote_spanned!(span=> if #condition #yes #(else { #no })*),
                )
            }
            Expr::Match(it) => {
                let arms = it.arms.iter().map(|arm| (&arm.pat, &*arm.body));
                return self.matching(&it.expr, arms, span);
            }
            Expr::Loop(it) => {
                let label = &it.label;
                let (number, Read { syntax, copy }) =
                    self.target(label.as_ref(), true, |this| this.body(&it.body))?;
                (
                    quote!(Loop(#number, ::core::option::Option::None, &#syntax)),
                    quote_spanned!(span=> #label loop #copy),
                )
            }
            Expr::While(it) => {
                let label = &it.label;
                let (number, (condition, Read { syntax, copy })) =
                    self.target(label.as_ref(), true, |this| {
                        Ok((this.expr(&it.cond)?, this.body(&it.body)?))
                    })?;
                let (a, condition) = optional_inner(Some(condition));
                (
                    quote!(Loop(#number, #a, &#syntax)),
                    quote_spanned!(span=> #label while #condition #copy),
                )
            }
            Expr::ForLoop(it) => {
                let (label, Read { syntax: over, copy: iterator }) =
                    (&it.label, self.expr(&it.expr)?);
                let inside = |this: &mut Self| {
                    this.scope(|this| Ok((this.pattern(&it.pat, false)?, this.body(&it.body)?)))
                };
                let (number, (Read { syntax: a, copy: pattern }, Read { syntax: b, copy: body })) =
                    self.target(label.as_ref(), true, inside)?;
                (
                    quote!(For(#number, &#a, &#over, &#b)),
                    quote_spanned!(span=> #label for #pattern in #iterator #body),
                )
            }
            Expr::Break(it) => {
                let (label, number) = (&it.label, self.target_of(it.label.as_ref(), expr)?);
                let (syntax, value) =
                    optional_inner(it.expr.as_ref().map(|it| self.expr(it)).transpose()?);
                (quote!(Break(#number, #syntax)), quote_spanned!(span=> break #label #value))
            }
            Expr::Continue(it) => {
                let (label, number) = (&it.label, self.target_of(it.label.as_ref(), expr)?);
                (quote!(Continue(#number)), quote_spanned!(span=> continue #label))
            }
            Expr::Return(it) => {
                let (label, (syntax, value)) = (
                    function_label(),
                    optional_inner(it.expr.as_ref().map(|it| self.expr(it)).transpose()?),
                );
                (quote!(Return(#syntax)), quote_spanned!(span=> break #label #value))
            }
            _ => refuse!(
                expr,
                "a kernel cannot have this kind of expression; docs/kernels.md lists those that it can"
            ),
        };
        Ok(Read { syntax, copy })
    }

    fn target_of(&self, label: Option<&Lifetime>, jump: &Expr) -> Result<usize> {
        let is_meant = |(_, name, is_loop): &&(usize, Option<Lifetime>, bool)| match label {
            Some(label) => name.as_ref().is_some_and(|it| it.ident == label.ident),
            None => *is_loop,
        };
        let Some(target) = self.targets.iter().rfind(is_meant) else {
            refuse!(jump, "there is no such loop around this")
        };
        Ok(target.0)
    }

    /// A block that is part of an `if` or a loop.
    fn body(&mut self, block: &Block) -> Result<Read> {
        let Read { syntax, copy } = self.block(&block.stmts, None)?;
        Ok(Read { syntax: located(block.brace_token.span.open(), syntax), copy })
    }

    pub fn block(&mut self, statements: &[Stmt], number: Option<usize>) -> Result<Read> {
        self.hinted_block(statements, number, false)
    }

    fn hinted_block(
        &mut self,
        statements: &[Stmt],
        number: Option<usize>,
        is_cast: bool,
    ) -> Result<Read> {
        self.scope(|this| {
            let (mut syntax, mut copy, mut tail) = (Vec::new(), TokenStream::new(), None);
            for (at, statement) in statements.iter().enumerate() {
                let is_last = at + 1 == statements.len();
                let (read, is_tail) = match statement {
                    Stmt::Local(local) => {
                        let read = this.local(local)?;
                        syntax.push(read.syntax);
                        copy.extend(read.copy);
                        continue;
                    }
                    Stmt::Item(item) => {
                        check_item(statement)?;
                        item.to_tokens(&mut this.skeleton);
                        item.to_tokens(&mut copy);
                        continue;
                    }
                    Stmt::Expr(expr, end) => (
                        this.hinted(expr, is_cast && is_last && end.is_none())?,
                        is_last && end.is_none(),
                    ),
                    Stmt::Macro(it) => {
                        let Read { syntax, copy } = this.invocation(&it.mac)?;
                        (
                            Read { syntax: located(it.span(), syntax), copy: quote!((#copy)) },
                            is_last && it.semi_token.is_none(),
                        )
                    }
                };
                if is_tail {
                    tail = Some(read);
                } else {
                    let Read { syntax: expr, copy: code } = read;
                    syntax.push(quote!(__k::Statement::Expr(#expr)));
                    // Without its `;`, a block has the type `()`, which inference may need to know.
                    copy.extend(if let Stmt::Expr(_, None) = statement {
                        quote!(let () = #code;)
                    } else {
                        quote!(#code;)
                    });
                }
            }
            let (number, (last, tail)) =
                (optional(number.map(ToTokens::into_token_stream).as_ref()), optional_inner(tail));
            Ok(Read {
                syntax: quote!(Block(#number, &[#(#syntax),*], #last)),
                copy: quote!({ #copy #tail }),
            })
        })
    }

    fn local(&mut self, local: &Local) -> Result<Read> {
        let (span, (pattern, ty)) = (
            local.span(),
            if let Pat::Type(it) = &local.pat {
                (&*it.pat, Some(&it.ty))
            } else {
                (&local.pat, None)
            },
        );
        let value = match &local.init {
            Some(init) if init.diverge.is_some() => {
                refuse!(local, "a kernel cannot have `let ... else`; use `match`")
            }
            Some(init) => Some(self.expr(&init.expr)?),
            None if matches!(pattern, Pat::Ident(_)) => None,
            None => refuse!(pattern, "in a kernel, a `let` without a value declares a single name"),
        };
        let probe = (ty.is_some() || value.is_none()).then(|| self.probe(span));
        // With a `ref`, the value is a place that is not coerced, so its type says nothing new.
        let fact = probe
            .as_ref()
            .filter(|_| value.is_none() || find_word(quote!(#pattern), "ref").is_none())
            .map(|it| self.kind(it, ty.map_or(span, |it| it.span())).into_token_stream());
        let (Read { syntax, copy: pattern }, fact) =
            (self.pattern(pattern, false)?, optional(fact.as_ref()));
        let (given, types) = (optional(value.as_ref().map(|it| &it.syntax)), ty.iter());
        let copy = match (probe, value.map(|it| it.copy)) {
            (Some(probe), Some(value)) => {
                quote_spanned!(span=> let _: #ty = #probe.get(); let #pattern: #ty = #probe.is(#value);)
            }
            (Some(probe), None) => quote_spanned!(span=> let #pattern #(: #types)* = #probe.get();),
            (None, value) => quote_spanned!(span=> let #pattern = #value;),
        };
        Ok(Read { syntax: quote!(__k::Statement::Let(#syntax, #fact, #given)), copy })
    }

    pub fn matching<'a>(
        &mut self,
        subject: &Expr,
        arms: impl Iterator<Item = (&'a Pat, &'a Expr)>,
        span: Span,
    ) -> Result<Read> {
        let (Read { syntax: a, copy: subject }, mut syntax, mut copy) =
            (self.expr(subject)?, Vec::new(), Vec::new());
        for (pattern, body) in arms {
            let (pattern, guard) = if let Pat::Guard(it) = pattern {
                (&*it.pat, Some(&it.guard))
            } else {
                (pattern, None)
            };
            self.scope(|this| {
                let Read { syntax: a, copy: pattern } = this.pattern(pattern, true)?;
                let guard = guard.map(|it| this.expr(it)).transpose()?;
                let (b, Read { syntax: c, copy: body }) =
                    (optional(guard.as_ref().map(|it| &it.syntax)), this.expr(body)?);
                let guard = guard.iter().map(|it| &it.copy);
                syntax.push(quote!(__k::Arm(#a, #b, #c)));
                copy.push(quote!(#pattern #(if #guard)* => #body));
                Ok(())
            })?;
        }
        Ok(Read {
            syntax: quote!(Match(&#a, &[#(#syntax),*])),
            copy: quote_spanned!(span=> match #subject { #(#copy,)* }),
        })
    }
}
