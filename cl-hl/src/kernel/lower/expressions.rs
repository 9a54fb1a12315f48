//! Expressions, in Rust's order of evaluation.

use super::indexing::Bounds;
use super::state::{Lowered, Lowerer, Stop};
use super::terms::{Access, Range, Slot, Term};
use crate::codegen::{Action, Operation, Place, Space, Statement, Type, Value, any};
use crate::kernel::twin::facts::Known;
use crate::kernel::twin::kinds::Kind;
use crate::kernel::twin::syntax::{Expr, Fact, Literal, Node};
use crate::types::Scalar;

/// What a message calls the slice that an expression gives.
pub(super) fn describe(expr: &Expr) -> String {
    fn path(expr: &Expr, room: usize) -> Option<String> {
        let path = |of| path(of, room.checked_sub(1)?);
        match expr.2 {
            Node::Name(_, name) if !name.is_empty() => Some(name.to_owned()),
            Node::Field(of, name) => Some(format!("{}.{name}", path(of)?)),
            Node::Index(of, _) => Some(format!("{}[_]", path(of)?)),
            Node::Deref(of) | Node::Borrow(_, of) => path(of),
            _ => None,
        }
    }
    path(expr, 16).map_or_else(|| "the slice".to_owned(), |path| format!("`{path}`"))
}

/// Whether `writer` assigns to a reference that `reader` reads.
fn redirects(writer: &[Statement], reader: &[Statement]) -> bool {
    any(writer, &mut |it| {
        let Action::Store(to @ Place { ty: Type::Pointer(..), .. }, _) = it else { return false };
        any(reader, &mut |it| it.accesses()[0].is_some_and(|from| from.region == to.region))
    })
}

impl Lowerer<'_> {
    /// `expected` is a hint: it types a literal under a cast, and coerces the arms of an `if`.
    pub fn term(&mut self, expr: &'static Expr, expected: Option<&Kind>) -> Lowered<Term> {
        self.within(expr.0, expr.1, |this| this.node(expr, expected))
    }

    pub fn operand(&mut self, expr: &'static Expr) -> Lowered<Value> {
        let term = self.term(expr, None)?;
        self.value(term)
    }

    pub fn condition(&mut self, expr: &'static Expr) -> Lowered<Value> {
        let term = self.term(expr, None)?;
        self.value_of(term, &Type::Bool)
    }

    pub fn terms(&mut self, exprs: &'static [Expr]) -> Lowered<Vec<Term>> {
        exprs.iter().map(|it| self.term(it, None)).collect()
    }

    pub fn slot(&mut self, expr: &'static Expr) -> Lowered<Slot> {
        self.within(expr.0, expr.1, |this| match expr.2 {
            Node::Name(fact, name) => {
                let Known::Constant(constant) = this.fact(fact)? else {
                    return Err(this.mismatch("a name"));
                };
                let slot = this.constant(&constant)?;
                Ok(this.named(slot, name))
            }
            Node::Deref(inner) => this.slot(inner).and_then(|it| this.dereference(it)),
            Node::Field(inner, name) => this.slot(inner).and_then(|it| this.field(it, name)),
            Node::Index(inner, index) => {
                let start = this.function.body.len();
                let slot = this.slot(inner).and_then(|it| this.peel(it))?;
                let middle = this.function.body.len() - start;
                let index = this.term(index, None)?;
                let (before, after) = this.function.body[start..].split_at(middle);
                // Whether Rust reads such a reference before or after the index depends on the types.
                if redirects(after, before) {
                    refuse!(this, "this index assigns to the reference that it is used on; compute it first with `let`");
                }
                this.index(slot, index, Bounds::Of(&describe(inner)))
            }
            _ => this.node(expr, None).map(Slot::of),
        })
    }

    /// Gives the name to what has none yet, for those who read the source.
    pub fn named(&mut self, slot: Slot, name: &str) -> Slot {
        match &slot {
            Slot::Memory(place, _) | Slot::Pointer { pointer: place, .. } => {
                self.function.name_variable(place, name)
            }
            Slot::Fixed(Term::Value(value)) => self.function.name(*value, name),
            Slot::Slice(slice) => {
                self.function.name(slice.pointer, name);
                self.function.name(slice.len, &format!("{name} len"));
            }
            Slot::Fixed(Term::Reference(to)) => _ = self.named(Slot::clone(to), name),
            _ => {}
        }
        slot
    }

    fn node(&mut self, expr: &'static Expr, expected: Option<&Kind>) -> Lowered<Term> {
        Ok(match &expr.2 {
            Node::Name(..) | Node::Deref(_) | Node::Field(..) | Node::Index(..) => {
                let slot = self.slot(expr)?;
                self.read(&slot)?
            }
            Node::Literal(literal) => Term::Value(self.literal(literal, expected)?),
            Node::Negate(inner) | Node::Not(inner) => {
                let operation =
                    if let Node::Not(_) = expr.2 { Operation::Not } else { Operation::Neg };
                let value = self.term(inner, expected).and_then(|it| self.value(it))?;
                Term::Value(self.unary(operation, value)?)
            }
            Node::Binary(operator, a, b) => {
                let (a, b) = (self.operand(a)?, self.operand(b)?);
                Term::Value(self.binary(operator.operation(), a, b)?)
            }
            Node::Cast(inner, fact) => {
                let kind = self.kind(*fact)?;
                let term = self.term(inner, Some(&kind))?;
                match &kind {
                    Kind::Data(ty) if !ty.is_aggregate() => {
                        Term::Value(self.value(term).and_then(|it| self.cast(it, ty))?)
                    }
                    _ => self.coerce(term, &kind)?,
                }
            }
            Node::Assign(to, from) => {
                self.term(from, None).and_then(|it| self.assign(to, it)).map(|()| Term::UNIT)?
            }
            Node::Update(operator, to, by) => {
                self.update(operator.operation(), to, by).map(|()| Term::UNIT)?
            }
            Node::Borrow(is_mutable, inner) => {
                Term::to(self.slot(inner).and_then(|it| self.borrow(it, *is_mutable))?)
            }
            &Node::Range(start, end, is_inclusive) => {
                let start = start.map(|it| self.operand(it)).transpose()?;
                Term::Range(Range {
                    start,
                    end: end.map(|it| self.operand(it)).transpose()?,
                    is_inclusive,
                })
            }
            Node::Tuple(parts) => {
                let kinds = if let Some(Kind::Tuple(kinds)) = expected { &kinds[..] } else { &[] };
                let parts = parts.iter().enumerate().map(|(at, it)| self.term(it, kinds.get(at)));
                Term::Tuple(parts.collect::<Lowered<_>>()?)
            }
            Node::Array(fact, elements) => {
                let (ty, elements) = (self.stored(&self.kind(*fact)?)?, self.terms(elements)?);
                self.array(ty, elements)?
            }
            Node::Repeat(fact, element) => self.repeat(*fact, element)?,
            Node::Struct(fact, fields, rest) => self.structure(*fact, fields, *rest)?,
            Node::Lazy(is_and, a, b) => self.lazy(*is_and, a, b)?,
            Node::Block(label, statements, tail) => {
                self.block(*label, statements, *tail, expected)?
            }
            Node::If(condition, yes, no) => self.choice(condition, yes, *no, expected)?,
            Node::Match(subject, arms) => self.matching(subject, arms, expected)?,
            Node::Loop(number, condition, body) => {
                self.until_exit(*number, *condition, body, expected)?
            }
            Node::For(number, pattern, over, body) => {
                self.for_each(*number, pattern, over, body)?
            }
            Node::Break(number, value) => return self.leave(Some(*number), *value),
            Node::Return(value) => return self.leave(None, *value),
            Node::Continue(number) => return self.next_round(*number),
            Node::Call(fact, name, arguments, result) => {
                self.call(*fact, name, arguments, *result, false)?
            }
            Node::Method(fact, name, arguments, result) => {
                self.call(*fact, name, arguments, *result, true)?
            }
            Node::Assert(condition, format) => self.assert(condition, format)?,
            Node::AssertCompare(operator, a, b, format) => {
                self.assert_compare(operator.operation(), [a, b], format)?
            }
            Node::Panic(format) => return self.panic(format),
            Node::Print(format) => self.print(format)?,
            Node::Discard => return Err(self.mismatch("a value")),
        })
    }

    fn literal(&mut self, literal: &Literal, expected: Option<&Kind>) -> Lowered<Value> {
        let (digits, fact, usual) = match *literal {
            Literal::Bool(value) => return Ok(self.function.constant(Type::Bool, value.into())),
            Literal::Integer(digits, fact) => (digits, fact, Scalar::Int),
            Literal::Float(digits, fact) => (digits, fact, Scalar::Double),
        };
        let scalar = |kind: &Kind| kind.to_type()?.scalar();
        let hinted = expected.and_then(scalar).filter(|it| it.is_integer() == usual.is_integer());
        let scalar =
            fact.map_or(Ok(hinted.or(Some(usual))), |fact| self.kind(fact).map(|it| scalar(&it)))?;
        let bits = match scalar {
            Some(Scalar::Float) => digits.parse().ok().map(|it: f32| it.to_bits().into()),
            Some(Scalar::Double) => digits.parse().ok().map(f64::to_bits),
            _ => digits.parse().ok().map(|it: i128| it as u64),
        };
        let (scalar, bits) = scalar.zip(bits).ok_or_else(|| self.mismatch("a number"))?;
        Ok(self.function.constant(Type::of(scalar), bits))
    }

    pub fn array(&mut self, ty: Type, elements: Vec<Term>) -> Lowered<Term> {
        if !matches!(ty, Type::Array(_, len) if len == elements.len()) {
            return Err(self.mismatch(&format!("`{ty}`")));
        }
        let place = self.function.variable(ty, Space::Private);
        for (at, element) in elements.into_iter().enumerate() {
            let at = Term::Value(self.size(at));
            let slot =
                self.index(Slot::Memory(place.clone(), Access::Write), at, Bounds::Of(""))?;
            self.write(&slot, element)?;
        }
        Ok(Term::Aggregate(place, Access::Write))
    }

    fn repeat(&mut self, fact: Fact, element: &'static Expr) -> Lowered<Term> {
        let (ty, element) = (self.stored(&self.kind(fact)?)?, self.term(element, None)?);
        let Type::Array(_, len) = ty else { return Err(self.mismatch("an array")) };
        let (place, len) = (self.function.variable(ty, Space::Private), self.size(len));
        self.count_to(len, |this, at| {
            let slot = this.index(
                Slot::Memory(place.clone(), Access::Write),
                Term::Value(at),
                Bounds::Unchecked,
            )?;
            this.write(&slot, element)
        })?;
        Ok(Term::Aggregate(place, Access::Write))
    }

    fn structure(
        &mut self,
        fact: Fact,
        fields: &'static [(&str, Expr)],
        rest: Option<&'static Expr>,
    ) -> Lowered<Term> {
        let kind = self.kind(fact)?;
        let ty @ Type::Struct(_) = self.stored(&kind)? else {
            return Err(self.mismatch("a struct"));
        };
        let values = fields.iter().map(|it| self.term(&it.1, None)).collect::<Lowered<Vec<_>>>()?;
        let place = self.function.variable(ty, Space::Private);
        // Only a twin that no macro has written leaves a field out.
        self.function.start_as_zeros(&place);
        let whole = Slot::Memory(place.clone(), Access::Write);
        if let Some(rest) = rest {
            self.term(rest, None).and_then(|it| self.write(&whole, it))?;
        }
        for ((name, _), value) in fields.iter().zip(values) {
            self.field(whole.clone(), name).and_then(|it| self.write(&it, value))?;
        }
        Ok(Term::Aggregate(place, Access::Write))
    }

    fn assign(&mut self, to: &'static Expr, term: Term) -> Lowered<()> {
        match (&to.2, term) {
            (Node::Discard, _) => Ok(()),
            (Node::Tuple(places), Term::Tuple(terms)) if places.len() == terms.len() => {
                places.iter().zip(terms).try_for_each(|(to, term)| self.assign(to, term))
            }
            (_, term) => self.slot(to).and_then(|it| self.write(&it, term)),
        }
    }

    /// Rust evaluates the right side first if both are primitive numbers, and otherwise the left.
    fn update(
        &mut self,
        operation: Operation,
        to: &'static Expr,
        by: &'static Expr,
    ) -> Lowered<()> {
        let (slot, left) = self.apart(|this| this.slot(to))?;
        let (term, right) = self.apart(|this| this.term(by, None))?;
        let is_primitive = |kind: Kind| matches!(kind, Kind::Data(it) if it == Type::Bool || it.scalar().is_some());
        let are_primitive = [slot.clone(), term.clone().map(Slot::of)]
            .iter()
            .flatten()
            .all(|it| is_primitive(self.kind_of(it)));
        if are_primitive
            && self.frame.twin.syntax.has_type_parameters
            && self.conflict(&left, &right)
        {
            refuse!(
                self,
                "one side of this assignment changes what the other uses, and Rust orders them differently for a generic number; compute one side first with `let`"
            );
        }
        let mut sides = [(left, slot.is_some()), (right, term.is_some())];
        sides.rotate_left(are_primitive.into());
        for (statements, goes_on) in sides {
            self.function.body.extend(statements);
            if !goes_on {
                break;
            }
        }
        let (slot, term) = slot.zip(term).ok_or(Stop::Diverged)?;
        let (old, by) = (self.read(&slot).and_then(|it| self.value(it))?, self.value(term)?);
        let new = self.binary(operation, old, by)?;
        self.write(&slot, Term::Value(new))
    }

    /// Whether it can matter which runs first.
    fn conflict(&self, a: &[Statement], b: &[Statement]) -> bool {
        let leaves = |action: &Action| matches!(action, Action::Exit(label, _) if self.frame.exits.iter().any(|it| [Some(it.label), it.next].contains(&Some(*label))));
        let overlap = |a: &Place, b: &Place| {
            a.region.space == b.region.space
                && a.region.variable.zip(b.region.variable).is_none_or(|(a, b)| a == b)
        };
        let disturbs = |first: &[Statement], second: &[Statement]| {
            any(first, &mut |action| match action.accesses()[1] {
                Some(written) => any(second, &mut |it| {
                    leaves(it) || it.accesses().iter().flatten().any(|it| overlap(it, written))
                }),
                None => leaves(action) && any(second, &mut |it| leaves(it)),
            })
        };
        disturbs(a, b) || disturbs(b, a)
    }
}
