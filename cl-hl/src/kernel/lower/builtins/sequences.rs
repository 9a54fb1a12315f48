//! Iterators. Each is a count and a way to its elements, so any chain of them is one counted loop.

use crate::codegen::Operation::*;
use crate::codegen::{Action, Expression, Type, Value};
use crate::kernel::lower::state::{Lowered, Lowerer};
use crate::kernel::lower::terms::{Range, Sequence, Slot, Source, Term};
use crate::kernel::twin::kinds::Kind;
use std::rc::Rc;

impl Lowerer<'_> {
    /// The type of counts.
    fn counter(&self) -> Type {
        if self.target.without_longs.is_some() { Type::USIZE } else { Type::U64 }
    }

    pub fn counting(&mut self, count: Value, source: Source, may_be_cut: bool) -> Rc<Sequence> {
        Rc::new(Sequence { count: self.function.cast(count, self.counter()), source, may_be_cut })
    }

    /// What `into_iter` makes of a term.
    pub fn sequence(&mut self, term: Term) -> Lowered<Rc<Sequence>> {
        match term {
            Term::Sequence(sequence) => Ok(sequence),
            Term::Range(range) => self.upwards(range),
            Term::Reference(to) => {
                let slice = self.slice(*to)?;
                Ok(self.counting(slice.len, Source::References(slice), false))
            }
            Term::Aggregate(..) => {
                let all = self.sequence(Term::to(Slot::of(term.frozen())))?;
                Ok(self.counting(all.count, Source::Copied(all), false))
            }
            _ => Err(self.mismatch("a range, an array, a slice or an iterator")),
        }
    }

    fn upwards(&mut self, range: Range) -> Lowered<Rc<Sequence>> {
        let Range { start: Some(start), end: Some(mut end), mut is_inclusive } = range else {
            refuse!(self, "a kernel cannot count without an end; use `loop`")
        };
        let scalar = self.ty(start).integer().filter(|_| self.ty(start) == self.ty(end));
        let scalar = scalar.ok_or_else(|| self.mismatch("a range of integers"))?;
        if is_inclusive
            && self.function.range(end).is_some_and(|it| Some(it.1) < scalar.integer_max())
        {
            (end, is_inclusive) = (self.with(end, Add, 1), false);
        }
        let (has_any, distance) = (self.compare(Le, start, end), self.compute(Sub, &[end, start]));
        let distance = self.function.cast(distance, Type::of(scalar.unsigned()));
        let mut count = self.function.cast(distance, self.counter());
        if is_inclusive {
            count = self.with(count, Call("add_sat"), 1);
        }
        let choices = [has_any, count, self.like(count, 0)];
        let count = self.function.define(self.counter(), Expression::Apply(Select, choices.into()));
        if let Some((start, end)) = self.function.range(start).zip(self.function.range(end)) {
            self.function.bound(
                count,
                (0, end.1.saturating_sub(start.0).saturating_add(is_inclusive.into())),
            );
        }
        let may_be_cut = is_inclusive && scalar.size() >= self.counter().size();
        Ok(self.counting(count, Source::Upwards { start, end, is_inclusive }, may_be_cut))
    }

    pub fn sequence_method(
        &mut self,
        name: &str,
        term: Term,
        arguments: Vec<Term>,
        result: Option<Kind>,
    ) -> Lowered<Term> {
        if let ("contains", &Term::Range(range), [value]) = (name, &term, &arguments[..]) {
            return self.contains(range, value.clone());
        }
        let all = self.sequence(term)?;
        let (count, mut may_be_cut) = (all.count, all.may_be_cut);
        let (count, source) = match (name, &arguments[..]) {
            ("into_iter", []) => return Ok(Term::Sequence(all)),
            ("sum", []) => return self.sum(&all, result),
            ("copied" | "cloned", []) => (count, Source::Copied(all)),
            ("enumerate", []) => (count, Source::Numbered(all)),
            ("rev", []) => match all.source {
                Source::Upwards { end, is_inclusive: true, .. } => (count, Source::Downwards(end)),
                _ => {
                    self.check_count(&all);
                    (count, Source::Reversed(all))
                }
            },
            ("zip", [other]) => {
                let other = self.sequence(other.clone())?;
                may_be_cut &= other.may_be_cut;
                (self.compute(Min, &[count, other.count]), Source::Zipped(all, other))
            }
            ("take" | "skip" | "step_by", [amount]) => {
                let amount = self.value_of(amount.clone(), &Type::USIZE)?;
                let amount = self.function.cast(amount, self.counter());
                let fewer = self.compute(Min, &[count, amount]);
                may_be_cut = false;
                match name {
                    "take" => (fewer, Source::Part(all, self.like(count, 0))),
                    "skip" => {
                        self.check_count(&all);
                        (self.compute(Sub, &[count, fewer]), Source::Part(all, amount))
                    }
                    _ => {
                        let step = self.nonzero(amount, "the step for `step_by` is zero");
                        may_be_cut = all.may_be_cut;
                        (self.steps_in(&all, step), Source::Stepped(all, step))
                    }
                }
            }
            _ => return Err(self.unknown(name, "an iterator")),
        };
        Ok(Term::Sequence(self.counting(count, source, may_be_cut)))
    }

    fn steps_in(&mut self, all: &Sequence, step: Value) -> Value {
        let (true, &Source::Upwards { start, end, .. }) = (all.may_be_cut, &all.source) else {
            self.check_count(all);
            return self.divide_up(all.count, step);
        };
        // The distance between the ends always fits.
        let distance = self.compute(Sub, &[end, start]);
        let distance = self.function.cast(distance, self.counter());
        let later = self.compute(Div, &[distance, step]);
        let choices =
            [self.with(all.count, Eq, 0), all.count, self.with(later, Call("add_sat"), 1)];
        self.compute(Select, &choices)
    }

    /// For what would show that a count is one too low.
    fn check_count(&mut self, sequence: &Sequence) {
        if sequence.may_be_cut {
            let holds = self.with(sequence.count, Ne, u64::MAX);
            self.ensure(
                holds,
                &["a kernel cannot count the elements of a range over all values of its type"],
                &[],
            );
        }
    }

    fn contains(&mut self, range: Range, value: Term) -> Lowered<Term> {
        let (value, mut holds) = (self.value(value)?, self.function.constant(Type::Bool, 1));
        for (end, operation) in
            [(range.start, Ge), (range.end, if range.is_inclusive { Le } else { Lt })]
        {
            if let Some(end) = end {
                let is_inside = self.binary(operation, value, end)?;
                holds = self.binary(And, holds, is_inside)?;
            }
        }
        Ok(Term::Value(holds))
    }

    fn sum(&mut self, all: &Sequence, result: Option<Kind>) -> Lowered<Term> {
        let scalar = result
            .and_then(|it| it.to_type()?.scalar())
            .ok_or_else(|| self.mismatch("a sum of numbers"))?;
        // Rust's sum of no floats is -0.0.
        let zero = if scalar.is_integer() { 0 } else { 1 << (8 * scalar.size() - 1) };
        let zero = self.function.constant(Type::of(scalar), zero);
        let sum = self.spill(zero);
        self.iterate(usize::MAX - 2, all, |this, element| {
            let (so_far, element) = (this.function.load(sum.clone()), this.value(element)?);
            let more = this
                .binary(Add, so_far, element)
                .and_then(|it| this.value_of(Term::Value(it), &sum.ty))?;
            this.function.push(Action::Store(sum.clone(), more));
            Ok(())
        })?;
        Ok(Term::Value(self.function.load(sum)))
    }

    /// A plain range, also with a step, becomes the loop that one would write in C.
    pub fn iterate(
        &mut self,
        number: usize,
        all: &Sequence,
        round: impl FnOnce(&mut Self, Term) -> Lowered<()>,
    ) -> Lowered<()> {
        let (inner, step) = if let Source::Stepped(inner, step) = &all.source {
            (&**inner, Some(*step))
        } else {
            (all, None)
        };
        if let Source::Upwards { start, end, is_inclusive: false } = inner.source {
            let most = self.ty(start).scalar().and_then(|it| it.integer_max());
            if step.is_none_or(|it| self.function.range(it).is_some_and(|it| Some(it.1) <= most)) {
                let step = step.map(|it| self.function.cast(it, self.ty(start)));
                return self.counted(number, [start, end], step, |this, index| {
                    round(this, Term::Value(index))
                });
            }
        }
        let start = self.like(all.count, 0);
        self.counted(number, [start, all.count], None, |this, at| {
            this.nth(all, at).and_then(|it| round(this, it))
        })
    }

    /// `at` is below the count.
    fn nth(&mut self, all: &Sequence, at: Value) -> Lowered<Term> {
        let index = self.function.cast(at, Type::USIZE);
        match &all.source {
            &Source::Upwards { start, end, is_inclusive } => {
                let both = [start, self.function.cast(at, self.ty(start))];
                let value =
                    self.function.define(self.ty(start), Expression::Apply(Add, both[..].into()));
                if let Some((start, end)) = self.function.range(start).zip(self.function.range(end))
                {
                    self.function
                        .bound(value, (start.0, end.1.saturating_sub((!is_inclusive).into())));
                }
                Ok(Term::Value(value))
            }
            &Source::Downwards(first) => {
                let back = self.function.cast(at, self.ty(first));
                Ok(Term::Value(self.compute(Sub, &[first, back])))
            }
            &Source::References(slice) => self.element(slice, index).map(Term::to),
            &Source::Parts { slice, size, stride, are_whole } => {
                let start = self.compute(Mul, &[index, stride]);
                let left = self.compute(Sub, &[slice.len, start]);
                let len = if are_whole { size } else { self.compute(Min, &[size, left]) };
                self.part(slice, start, len).map(|it| Term::to(Slot::Slice(it)))
            }
            Source::Reversed(inner) => {
                let last = self.with(inner.count, Sub, 1);
                let at = self.compute(Sub, &[last, at]);
                self.nth(inner, at)
            }
            Source::Stepped(inner, by) | Source::Part(inner, by) => {
                let at = self
                    .compute(if let Source::Part(..) = all.source { Add } else { Mul }, &[at, *by]);
                self.nth(inner, at)
            }
            Source::Numbered(inner) => {
                Ok(Term::Tuple(vec![Term::Value(index), self.nth(inner, at)?]))
            }
            Source::Zipped(a, b) => Ok(Term::Tuple(vec![self.nth(a, at)?, self.nth(b, at)?])),
            Source::Copied(inner) => {
                let slot = self.nth(inner, at).and_then(|it| self.dereference(Slot::of(it)))?;
                self.read(&slot)
            }
        }
    }
}
