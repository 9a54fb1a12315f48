//! Calls. Each `#[device_fn]` is inlined, which also gives it a form for each kind of memory.

use super::control::FUNCTION;
use super::expressions::describe;
use super::state::{Frame, Lowered, Lowerer};
use super::terms::{Slot, Term};
use crate::kernel::twin::facts::{Callee, Function, Known, Twin};
use crate::kernel::twin::kinds::Kind;
use crate::kernel::twin::syntax::{Expr, Fact};

impl Lowerer<'_> {
    pub fn call(
        &mut self,
        fact: Fact,
        name: &str,
        arguments: &'static [Expr],
        result: Option<Fact>,
        is_method: bool,
    ) -> Lowered<Term> {
        let Known::Callee(Callee(twin), path) = self.fact(fact)? else {
            return Err(self.mismatch("a function"));
        };
        let result = result.map(|it| self.kind(it)).transpose()?;
        match (twin, path, arguments) {
            (Some(twin), ..) => self.inline(twin(), path, arguments, is_method),
            (None, Some(Function { path, .. }), _) => {
                self.terms(arguments).and_then(|it| self.standard_function(path, it))
            }
            (None, None, [first, rest @ ..]) => {
                let receiver =
                    if is_method { self.slot(first)? } else { Slot::of(self.term(first, None)?) };
                self.builtin(name, receiver, &describe(first), rest, result)
            }
            (None, None, []) => Err(self.mismatch("an argument")),
        }
    }

    fn inline(
        &mut self,
        twin: Twin,
        found: Option<Function>,
        arguments: &'static [Expr],
        is_method: bool,
    ) -> Lowered<Term> {
        let (syntax, function @ Function { path, .. }) = (twin.syntax, twin.function);
        if let Some(Function { path: found, .. }) = found.filter(|&it| it != function) {
            refuse!(
                self,
                "this calls `{found}`, which is no `#[device_fn]`, and not `{path}`; mark it as one, or rename it"
            );
        }
        if self.callers.iter().chain([&self.frame]).any(|it| {
            it.twin.function == function && std::ptr::eq(it.twin.syntax.name, syntax.name)
        }) {
            refuse!(
                self,
                "`{}` calls itself, and devices have no recursion; use a loop",
                syntax.name
            );
        }
        if syntax.is_unsafe {
            self.require_unsafe()?;
        }
        if arguments.len() != syntax.parameters.len() {
            return Err(self.mismatch("one argument for each parameter"));
        }
        let mut terms = Vec::new();
        for (argument, (_, fact)) in arguments.iter().zip(syntax.parameters) {
            let Some(Known::Kind(kind)) = twin.facts.get(fact) else {
                return Err(self.mismatch("a type"));
            };
            let term = match is_method && terms.is_empty() {
                true => self.receiver(argument, kind)?,
                false => self.term(argument, Some(kind))?,
            };
            terms.push(self.within(argument.0, argument.1, |this| this.coerce(term, kind))?);
        }
        self.callers.push(std::mem::replace(&mut self.frame, Frame::new(twin)));
        let result = self.body(terms);
        self.callers.pop().into_iter().for_each(|caller| self.frame = caller);
        result
    }

    fn receiver(&mut self, expr: &'static Expr, kind: &Kind) -> Lowered<Term> {
        let slot = self.slot(expr).and_then(|it| self.peel(it))?;
        match kind {
            &Kind::Reference(is_mutable, _) => self.borrow(slot, is_mutable).map(Term::to),
            _ => self.read(&slot),
        }
    }

    /// Of the current function.
    pub fn body(&mut self, arguments: Vec<Term>) -> Lowered<Term> {
        let syntax = self.frame.twin.syntax;
        let kind = self.kind(syntax.result)?;
        let result = self.leavable(FUNCTION, Some(&kind), |this| {
            syntax
                .parameters
                .iter()
                .zip(arguments)
                .try_for_each(|(it, term)| this.bind_term(&it.0, term))?;
            this.term(&syntax.body, Some(&kind))
        })?;
        self.coerce(result, &kind)
    }

    pub fn require_unsafe(&self) -> Lowered<()> {
        if self.frame.twin.may_be_unsafe {
            Ok(())
        } else {
            Err(self.refusal("this call needs an `unsafe` block"))
        }
    }

    fn standard_function(&mut self, path: &str, arguments: Vec<Term>) -> Lowered<Term> {
        use Term::Reference;
        match (path.split('<').next().unwrap_or(path), &arguments[..]) {
            ("core::mem::swap", [Reference(a), Reference(b)]) => self.swap(a, b),
            ("core::mem::replace", [Reference(slot), new]) => {
                let old = self.read(slot)?;
                self.write(slot, new.clone()).map(|()| old)
            }
            (name @ ("core::cmp::min" | "core::cmp::max"), [Term::Value(a), Term::Value(b)]) => {
                self.number_method(&name["core::cmp::".len()..], &[*a, *b])
            }
            _ => refuse!(
                self,
                "a kernel cannot call `{path}`; mark a function of your own with `#[device_fn]`"
            ),
        }
    }

    pub fn swap(&mut self, a: &Slot, b: &Slot) -> Lowered<Term> {
        let (first, second) = (self.read(a)?, self.read(b)?);
        self.write(a, second)?;
        self.write(b, first).map(|()| Term::UNIT)
    }
}
