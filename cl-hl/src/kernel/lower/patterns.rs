//! Patterns: whether they match, and the variables that they bind.

use super::indexing::Bounds;
use super::state::{Lowered, Lowerer};
use super::terms::{Slot, Term};
use crate::codegen::{Operation, Type, Value};
use crate::kernel::twin::kinds::Kind;
use crate::kernel::twin::syntax::{Expr, Fact, Node, Pattern, Variable};

impl Lowerer<'_> {
    /// `let`.
    pub fn declare(
        &mut self,
        pattern: &'static Pattern,
        fact: Option<Fact>,
        value: Option<&'static Expr>,
    ) -> Lowered<()> {
        let kind = fact.map(|it| self.kind(it)).transpose()?;
        let is_plain = matches!(pattern, Pattern::Bind(Variable { is_ref: false, .. }, None))
            || matches!(value, Some(Expr(.., Node::Tuple(_) | Node::Call(..) | Node::Method(..))));
        match (value, kind, pattern) {
            (None, Some(kind), Pattern::Bind(variable, None)) => {
                self.deferred(&kind).map(|it| self.introduce(variable, it))
            }
            (None, ..) => Err(self.mismatch("a single name")),
            // A place is not read before a pattern takes it apart.
            (Some(value), None | Some(Kind::Data(_)), _) if !is_plain => {
                self.slot(value).and_then(|it| self.bind(pattern, it, false))
            }
            (Some(value), None, _) => {
                self.term(value, None).and_then(|it| self.bind_term(pattern, it))
            }
            (Some(value), Some(kind), _) => {
                let term = self.term(value, Some(&kind)).and_then(|it| self.coerce(it, &kind))?;
                self.bind_term(pattern, term)
            }
        }
    }

    fn introduce(&mut self, variable: &Variable, slot: Slot) {
        let slot = self.named(slot, variable.name);
        self.frame.variables.push((variable.number, slot));
    }

    pub fn bind_term(&mut self, pattern: &'static Pattern, term: Term) -> Lowered<()> {
        match (pattern, term) {
            (Pattern::Bind(variable @ Variable { is_ref: false, .. }, None), term) => {
                self.bind_value(variable, term)
            }
            // So that an array in a tuple is moved, and not copied.
            (Pattern::Parts(patterns), Term::Tuple(terms))
                if patterns.len() == terms.len()
                    && !patterns.iter().any(|it| matches!(it, Pattern::Rest)) =>
            {
                patterns
                    .iter()
                    .zip(terms)
                    .try_for_each(|(pattern, term)| self.bind_term(pattern, term))
            }
            (_, term) => self.bind(pattern, Slot::of(term), false),
        }
    }

    fn bind_value(&mut self, variable: &Variable, term: Term) -> Lowered<()> {
        let slot = if variable.is_mutable { self.own(term)? } else { Slot::of(term.frozen()) };
        self.introduce(variable, slot);
        Ok(())
    }

    /// `by_reference` is set once a pattern that is no reference has matched one.
    pub fn bind(
        &mut self,
        pattern: &'static Pattern,
        slot: Slot,
        by_reference: bool,
    ) -> Lowered<()> {
        self.within(self.at.line, self.at.column, |this| {
            this.bind_here(pattern, slot, by_reference)
        })
    }

    fn bind_here(
        &mut self,
        pattern: &'static Pattern,
        slot: Slot,
        by_reference: bool,
    ) -> Lowered<()> {
        match pattern {
            Pattern::Bind(variable, inner) => {
                if let Some(inner) = inner {
                    self.bind(inner, slot.clone(), by_reference)?;
                }
                if variable.is_ref || by_reference && !variable.is_mutable {
                    let slot = if variable.is_ref {
                        self.borrow(slot, variable.is_mutable)?
                    } else {
                        slot
                    };
                    self.introduce(variable, Slot::Fixed(Term::to(slot)));
                    return Ok(());
                }
                self.read(&slot).and_then(|it| self.bind_value(variable, it))
            }
            Pattern::Reference(inner) => {
                self.dereference(slot).and_then(|it| self.bind(inner, it, false))
            }
            Pattern::Parts(_) | Pattern::Fields(_) => {
                let by_reference =
                    by_reference || matches!(self.kind_of(&slot), Kind::Reference(..));
                let parts = self.take_apart(pattern, slot)?;
                parts
                    .into_iter()
                    .try_for_each(|(pattern, slot)| self.bind(pattern, slot, by_reference))
            }
            _ => Ok(()),
        }
    }

    pub fn test(&mut self, pattern: &'static Pattern, slot: Slot) -> Lowered<Value> {
        self.within(self.at.line, self.at.column, |this| this.test_here(pattern, slot))
    }

    fn test_here(&mut self, pattern: &'static Pattern, slot: Slot) -> Lowered<Value> {
        let (mut combine, mut tests) = (Operation::And, Vec::new());
        match pattern {
            Pattern::Any | Pattern::Rest | Pattern::Bind(_, None) => {}
            Pattern::Bind(_, Some(inner)) => return self.test(inner, slot),
            Pattern::Reference(inner) => {
                return self.dereference(slot).and_then(|it| self.test(inner, it));
            }
            Pattern::Equal(value) => return self.against(&slot, Operation::Eq, value),
            Pattern::Range(start, end, is_inclusive) => {
                let ends = [
                    (start, Operation::Ge),
                    (end, if *is_inclusive { Operation::Le } else { Operation::Lt }),
                ];
                for (end, operation) in ends {
                    tests.extend(
                        end.as_ref().map(|it| self.against(&slot, operation, it)).transpose()?,
                    );
                }
            }
            Pattern::Either(choices) => {
                combine = Operation::Or;
                tests =
                    choices.iter().map(|it| self.test(it, slot.clone())).collect::<Lowered<_>>()?;
            }
            Pattern::Parts(_) | Pattern::Fields(_) => {
                let parts = self.take_apart(pattern, slot)?.into_iter();
                tests = parts
                    .map(|(pattern, slot)| self.test(pattern, slot))
                    .collect::<Lowered<_>>()?;
            }
        }
        let all = tests.into_iter().reduce(|a, b| self.compute(combine, &[a, b]));
        Ok(all.unwrap_or_else(|| self.function.constant(Type::Bool, 1)))
    }

    fn against(
        &mut self,
        slot: &Slot,
        operation: Operation,
        constant: &'static Expr,
    ) -> Lowered<Value> {
        let value = self.read(slot).and_then(|it| self.value(it))?;
        let constant =
            self.term(constant, Some(&Kind::Data(self.ty(value)))).and_then(|it| self.value(it))?;
        self.binary(operation, value, constant)
    }

    fn take_apart(
        &mut self,
        pattern: &'static Pattern,
        slot: Slot,
    ) -> Lowered<Vec<(&'static Pattern, Slot)>> {
        let slot = self.peel(slot)?;
        let patterns = match pattern {
            Pattern::Fields(fields) => {
                return fields
                    .iter()
                    .map(|(name, it)| Ok((it, self.field(slot.clone(), name)?)))
                    .collect();
            }
            Pattern::Parts(patterns) => *patterns,
            _ => &[],
        };
        let (count, fields) = match self.kind_of(&slot) {
            Kind::Data(Type::Array(_, len)) => (len, None),
            Kind::Slice(_) => {
                refuse!(self, "a kernel cannot match a slice; compare its `len()`, and index it")
            }
            _ => self.parts(&slot).map(|it| (it.len(), Some(it)))?,
        };
        let rest =
            patterns.iter().position(|it| matches!(it, Pattern::Rest)).unwrap_or(patterns.len());
        let named = patterns.iter().enumerate().filter(|it| it.0 != rest);
        let part = |(at, pattern): (usize, &'static Pattern)| {
            let at = if at < rest { at } else { count.wrapping_sub(patterns.len() - at) };
            let part = match &fields {
                Some(fields) => {
                    fields.get(at).cloned().ok_or_else(|| self.mismatch("a shorter pattern"))?
                }
                None => {
                    let at = Term::Value(self.size(at));
                    self.index(slot.clone(), at, Bounds::Of("the array"))?
                }
            };
            Ok((pattern, part))
        };
        named.map(part).collect()
    }
}
