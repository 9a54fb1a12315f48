//! Blocks, choices, loops and the jumps out of them.

use super::state::{Exit, Lowered, Lowerer, Merge, Stop};
use super::terms::{Access, Slot, Term};
use crate::codegen::{Action, Expression, Loop, Operation, Origin, Rounds, Space, Type, Value};
use crate::kernel::message::Part;
use crate::kernel::twin::kinds::Kind;
use crate::kernel::twin::syntax::{Arm, Expr, Pattern, Statement, Target};

/// The number of what `return` leaves, and that of what only the translation itself leaves.
pub(super) const FUNCTION: usize = usize::MAX;
const OWN: usize = usize::MAX - 1;

impl Merge {
    fn expecting(kind: Option<&Kind>) -> Self {
        Self { expected: kind.cloned(), slot: None }
    }
}

impl Lowerer<'_> {
    fn give(&mut self, merge: &mut Merge, mut term: Term) -> Lowered<()> {
        if let Some(kind) = &merge.expected {
            term = self.coerce_leniently(term, kind, true)?;
        }
        let slot = match &mut merge.slot {
            Some(slot) => slot,
            empty => empty.insert(self.room_for(&term)?),
        };
        // Nothing has read it yet, so a `&mut` can still become a `&`.
        if let (Slot::Pointer { access, .. }, Term::Reference(to)) = (&mut *slot, &term)
            && !matches!(&**to, Slot::Memory(_, Access::Write))
            && !matches!(&**to, Slot::Slice(it) if it.access == Access::Write)
        {
            *access = Access::Read;
        }
        self.write(slot, term)
    }

    fn merged(&mut self, slot: Option<Slot>) -> Lowered<Term> {
        match slot.ok_or(Stop::Diverged)? {
            Slot::Memory(place, access) if place.ty.is_aggregate() => {
                // A work item that has panicked on the way may get here all the same.
                self.function.start_as_zeros(&place);
                Ok(Term::Aggregate(place, access))
            }
            Slot::Tuple(parts) => parts
                .into_iter()
                .map(|it| self.merged(Some(it)))
                .collect::<Lowered<_>>()
                .map(Term::Tuple),
            other => self.read(&other),
        }
    }

    fn open(&mut self, number: usize, is_loop: bool, expected: Option<&Kind>) {
        let (label, next) = (self.function.label(), is_loop.then(|| self.function.label()));
        self.frame.exits.push(Exit { number, label, next, merge: Merge::expecting(expected) });
    }

    fn close(&mut self) -> Lowered<Exit> {
        self.frame.exits.pop().ok_or_else(|| self.mismatch("a block"))
    }

    /// Something that can be left early. If it never is, it leaves no block behind.
    pub fn leavable(
        &mut self,
        number: usize,
        expected: Option<&Kind>,
        lower: impl FnOnce(&mut Self) -> Lowered<Term>,
    ) -> Lowered<Term> {
        self.open(number, false, expected);
        let (result, mut body) = self.apart(lower)?;
        let Exit { label, mut merge, .. } = self.close()?;
        if merge.slot.is_none() {
            self.function.body.append(&mut body);
            return result.ok_or(Stop::Diverged);
        }
        if let Some(term) = result {
            body.extend(self.apart(|this| this.give(&mut merge, term))?.1);
        }
        self.function.push(Action::Block(label, body));
        self.merged(merge.slot)
    }

    fn exit_numbered(&self, number: usize) -> Lowered<usize> {
        self.frame
            .exits
            .iter()
            .rposition(|it| it.number == number)
            .ok_or_else(|| self.mismatch("a loop"))
    }

    pub fn jump<T>(&mut self, number: usize, term: Term, word: &'static str) -> Lowered<T> {
        let at = self.exit_numbered(number)?;
        let mut merge = std::mem::take(&mut self.frame.exits[at].merge);
        self.give(&mut merge, term)?;
        self.frame.exits[at].merge = merge;
        self.function.push(Action::Exit(self.frame.exits[at].label, Origin(word, self.at)));
        Err(Stop::Diverged)
    }

    /// `break`, or without a target `return`.
    pub fn leave(&mut self, target: Option<Target>, value: Option<&'static Expr>) -> Lowered<Term> {
        let (number, word) = target.map_or((FUNCTION, "return"), |it| (it, "break"));
        let expected = self.frame.exits[self.exit_numbered(number)?].merge.expected.clone();
        let term = value.map_or(Ok(Term::UNIT), |it| self.term(it, expected.as_ref()))?;
        self.jump(number, term, word)
    }

    pub fn next_round(&mut self, target: Target) -> Lowered<Term> {
        let next = self.frame.exits[self.exit_numbered(target)?]
            .next
            .ok_or_else(|| self.mismatch("a loop"))?;
        self.function.push(Action::Exit(next, Origin("continue", self.at)));
        Err(Stop::Diverged)
    }

    pub fn block(
        &mut self,
        label: Option<Target>,
        statements: &'static [Statement],
        tail: Option<&'static Expr>,
        expected: Option<&Kind>,
    ) -> Lowered<Term> {
        if let Some(number) = label {
            return self
                .leavable(number, expected, |this| this.block(None, statements, tail, expected));
        }
        let variables = self.frame.variables.len();
        for statement in statements {
            match statement {
                Statement::Let(pattern, fact, value) => {
                    self.declare(pattern, *fact, value.as_ref())?
                }
                Statement::Expr(expr) => _ = self.slot(expr)?,
            }
        }
        let term = tail.map_or(Ok(Term::UNIT), |it| self.term(it, expected));
        self.frame.variables.truncate(variables);
        term
    }

    /// Runs `then` only if the condition holds.
    pub fn when<T>(
        &mut self,
        condition: Value,
        word: &'static str,
        then: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<()> {
        let (_, body) = self.apart(then)?;
        self.function.push(Action::If(condition, body, Vec::new(), Origin(word, self.at)));
        Ok(())
    }

    pub fn choice(
        &mut self,
        condition: &'static Expr,
        yes: &'static Expr,
        no: Option<&'static Expr>,
        expected: Option<&Kind>,
    ) -> Lowered<Term> {
        let (condition, mut merge) = (self.condition(condition)?, Merge::expecting(expected));
        let mut arm = |this: &mut Self, expr: Option<&'static Expr>| {
            let lower = |this: &mut Self| {
                let term = expr.map_or(Ok(Term::UNIT), |it| this.term(it, expected))?;
                this.give(&mut merge, term)
            };
            this.apart(lower).map(|it| it.1)
        };
        let (yes, no) = (arm(self, Some(yes))?, arm(self, no)?);
        self.function.push(Action::If(condition, yes, no, Origin("if", self.at)));
        self.merged(merge.slot)
    }

    pub fn lazy(&mut self, is_and: bool, a: &'static Expr, b: &'static Expr) -> Lowered<Term> {
        let a = self.condition(a)?;
        let (b, mut body) = self.apart(|this| this.condition(b))?;
        let is_harmless = |action: &Action| match action {
            Action::Let(_, Expression::Load(place)) => place.is_variable(),
            Action::Let(_, expression) => expression.is_pure(),
            _ => false,
        };
        if let Some(b) = b.filter(|_| body.iter().all(|it| is_harmless(&it.action))) {
            self.function.body.append(&mut body);
            return Ok(Term::Value(
                self.compute(if is_and { Operation::And } else { Operation::Or }, &[a, b]),
            ));
        }
        let result = self.spill(a);
        let goes_on = if is_and { a } else { self.compute(Operation::Not, &[a]) };
        self.when(goes_on, if is_and { "&&" } else { "||" }, |this| {
            this.function.body.append(&mut body);
            b.into_iter().for_each(|b| this.function.push(Action::Store(result.clone(), b)));
            Ok(())
        })?;
        Ok(Term::Value(self.function.load(result)))
    }

    pub fn matching(
        &mut self,
        subject: &'static Expr,
        arms: &'static [Arm],
        expected: Option<&Kind>,
    ) -> Lowered<Term> {
        let slot = self.slot(subject)?;
        let tested = match &slot {
            Slot::Memory(place, _) if !place.ty.is_aggregate() => Slot::of(self.read(&slot)?),
            _ => slot.clone(),
        };
        self.leavable(OWN, expected, |this| {
            for (at, Arm(pattern, guard, body)) in arms.iter().enumerate() {
                // rustc has seen to it that the last arm takes all the rest.
                if at + 1 == arms.len() && guard.is_none() {
                    this.bind(pattern, slot.clone(), false)?;
                    return this.term(body, expected);
                }
                let holds = this.test(pattern, tested.clone())?;
                this.when(holds, "match", |this| {
                    this.bind(pattern, slot.clone(), false)?;
                    let take = |this: &mut Self| {
                        this.term(body, expected).and_then(|it| this.jump::<()>(OWN, it, "match"))
                    };
                    match guard {
                        Some(guard) => {
                            this.condition(guard).and_then(|it| this.when(it, "match", take))
                        }
                        None => take(this),
                    }
                })?;
            }
            this.fail(vec![Part::Text("no arm of the `match` applies".to_owned())], &[])
        })
    }

    /// A loop whose result, if it has one, is that of its `break`s.
    fn looping(
        &mut self,
        number: usize,
        rounds: Rounds,
        word: &'static str,
        expected: Option<&Kind>,
        round: impl FnOnce(&mut Self) -> Lowered<()>,
    ) -> Lowered<Option<Slot>> {
        self.open(number, true, expected);
        self.loops += 1;
        let (_, body) = self.apart(round)?;
        self.loops -= 1;
        let Exit { label: exit, next, merge, .. } = self.close()?;
        let (next, origin) = (next.unwrap_or(exit), Origin(word, self.at));
        self.function.push(Action::Loop(Loop { exit, next, rounds, body, origin }));
        Ok(merge.slot)
    }

    pub fn until_exit(
        &mut self,
        number: Target,
        condition: Option<&'static Expr>,
        body: &'static Expr,
        expected: Option<&Kind>,
    ) -> Lowered<Term> {
        let site = self.site(vec![Part::Text("this loop does not end".to_owned())]);
        let word = if condition.is_some() { "while" } else { "loop" };
        let result = self.looping(number, Rounds::UntilExit(site), word, expected, |this| {
            if let Some(condition) = condition {
                let holds = this.condition(condition)?;
                let is_over = this.compute(Operation::Not, &[holds]);
                this.when(is_over, word, |this| this.jump::<()>(number, Term::UNIT, word))?;
            }
            this.term(body, None).map(drop)
        })?;
        self.merged(result)
    }

    /// `step` is positive, and all three have one integer type.
    pub fn counted(
        &mut self,
        number: usize,
        [start, end]: [Value; 2],
        step: Option<Value>,
        round: impl FnOnce(&mut Self, Value) -> Lowered<()>,
    ) -> Lowered<()> {
        let index = self.function.value(self.ty(start));
        if let Some((start, end)) = self.function.range(start).zip(self.function.range(end)) {
            self.function.bound(index, (start.0, end.1.saturating_sub(1)));
        }
        let rounds = Rounds::Counted { index, start, end, step };
        self.looping(number, rounds, "for", None, |this| round(this, index)).map(drop)
    }

    /// A loop from zero that the user has not written.
    pub fn count_to(
        &mut self,
        end: Value,
        round: impl FnOnce(&mut Self, Value) -> Lowered<()>,
    ) -> Lowered<()> {
        let start = self.like(end, 0);
        self.counted(OWN, [start, end], None, round)
    }

    pub fn for_each(
        &mut self,
        number: Target,
        pattern: &'static Pattern,
        over: &'static Expr,
        body: &'static Expr,
    ) -> Lowered<Term> {
        let sequence = self.term(over, None).and_then(|it| self.sequence(it))?;
        self.iterate(number, &sequence, |this, element| {
            this.bind_term(pattern, element)?;
            this.term(body, None).map(drop)
        })?;
        Ok(Term::UNIT)
    }

    /// A variable that is assigned after it has been declared.
    pub fn deferred(&mut self, kind: &Kind) -> Lowered<Slot> {
        match kind {
            Kind::Tuple(kinds) => {
                kinds.iter().map(|it| self.deferred(it)).collect::<Lowered<_>>().map(Slot::Tuple)
            }
            Kind::Reference(..) => {
                refuse!(self, "give this reference its value where it is declared")
            }
            Kind::Item => Ok(Slot::Fixed(Term::Item)),
            _ => {
                let ty: Type = self.stored(kind)?;
                let place = self.function.variable(ty, Space::Private);
                self.function.start_as_zeros(&place);
                Ok(Slot::Memory(place, Access::Write))
            }
        }
    }
}
