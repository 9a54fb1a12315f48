//! Takes the rounds of a loop several at a time, so that a GPU has their loads in flight together. Its
//! compiler does that only for loops without checks.
//!
//! A **batch** of rounds first finds out whether all its checks hold, and only then has any effect. If one
//! does not, or too few rounds are left, the loop as it was goes on from the start of that batch. So a
//! work item panics in the same round as before, and has done the same up to there.

use super::builder::Function;
use super::ir::{Action, Expression, Label, Loop, Operation, Origin, Place, Rounds, Statement};
use super::ir::{Value, any};
use super::types::{Region, Space, Type};
use std::collections::{BTreeMap, BTreeSet};

const BATCH: u64 = 4;

/// A longer round has enough to do between its loads.
const MOST_STATEMENTS: usize = 64;

/// What one round of a batch has in the place of each value of the loop.
type Renaming = BTreeMap<Value, Value>;

pub(super) fn batch_rounds(function: &mut Function) {
    // An unchecked access may rely on an `assert!` of an earlier round.
    if function.vouched_checks.is_empty() {
        let mut body = std::mem::take(&mut function.body);
        rewrite(function, &mut body);
        function.body = body;
    }
}

fn rewrite(function: &mut Function, body: &mut Vec<Statement>) {
    let around = std::mem::take(&mut function.body);
    for mut statement in std::mem::take(body) {
        statement.action.bodies_mut().for_each(|it| rewrite(function, it));
        if let Action::Loop(it) = &mut statement.action
            && function.most_rounds(it.rounds) >= BATCH
        {
            add_batches_before(function, it);
        }
        function.body.push(statement);
    }
    *body = std::mem::replace(&mut function.body, around);
}

fn add_batches_before(function: &mut Function, whole: &mut Loop) -> Option<()> {
    use Operation::{Add, Div, Ge, Mul, Sub};
    let Rounds::Counted { index, start, end, step } = whole.rounds else { return None };
    let ((lead, rest), ty) = (split(&whole.body)?, function.ty(index).clone());
    let unsigned = Type::of(ty.scalar()?.unsigned());
    let [one, count] = [1, BATCH].map(|it| function.constant(ty.clone(), it));
    let distance = step.unwrap_or(one);
    let stride = function.compute(Mul, &[distance, count]);
    let resume = function.variable(ty.clone(), Space::Private);
    function.name_variable(&resume, "resume");
    function.push(Action::Store(resume.clone(), start));

    let (around, exit) = (std::mem::take(&mut function.body), function.label());
    let first = function.value_like(index);
    // It is compared with a quotient, since the stride wraps if the step is huge.
    let left = function.compute(Sub, &[end, first]);
    let [left, count, needed] =
        [left, count, distance].map(|it| function.cast(it, unsigned.clone()));
    let room = function.compute(Div, &[left, count]);
    let is_whole = function.compare(Ge, room, needed);
    leave_unless(function, is_whole, exit, whole.origin);
    let (mut rounds, mut at) = (Vec::new(), first);
    for _ in 0..BATCH {
        rounds.push(Renaming::from([(index, at)]));
        at = function.compute(Add, &[at, distance]);
    }
    for run in lead.chunk_by(|a, b| condition(a).is_some() == condition(b).is_some()) {
        let conditions = Vec::from_iter(rounds.iter().flat_map(|round| {
            run.iter().filter_map(|it| condition(it)).map(|it| *round.get(&it).unwrap_or(&it))
        }));
        match conditions.into_iter().reduce(|a, b| function.compute(Operation::And, &[a, b])) {
            Some(all) => leave_unless(function, all, exit, whole.origin),
            None => rounds.iter_mut().for_each(|round| repeat(function, run, round)),
        }
    }
    rounds.iter_mut().for_each(|round| repeat(function, &rest, round));
    function.push(Action::Store(resume.clone(), at));

    let (body, next) = (std::mem::replace(&mut function.body, around), function.label());
    let rounds = Rounds::Counted { index: first, start, end, step: Some(stride) };
    function.push(Action::Loop(Loop { exit, next, rounds, body, origin: whole.origin }));
    whole.rounds = Rounds::Counted { index, start: function.load(resume), end, step };
    Some(())
}

/// The statements that no round can influence, and the others. It refuses a loop
/// that has an exit, that would gain nothing, or whose checks are not all among the former.
fn split(body: &[Statement]) -> Option<(Vec<&Statement>, Vec<&Statement>)> {
    let (mut written, mut count) = (Vec::new(), 0);
    let is_unfit = any(body, &mut |action| {
        count += 1;
        written.extend(action.accesses()[1].map(|it| it.region));
        let is_plain = match action {
            Action::Let(_, expression) => !matches!(expression, Expression::Group(..)),
            Action::Store(..) | Action::Copy(..) | Action::Check { .. } | Action::If(..) => true,
            _ => false,
        };
        !is_plain || count > MOST_STATEMENTS
    });
    let is_slow = |it: &Place| matches!(it.region.space, Space::ReadOnly | Space::Global);
    let gains = body.iter().any(|it| it.action.accesses()[0].is_some_and(is_slow))
        && body.iter().any(|it| condition(it).is_some());
    if is_unfit || !gains {
        return None;
    }
    let (mut lead, mut rest, mut held_back) = (Vec::new(), Vec::new(), BTreeSet::new());
    for statement in body {
        let is_free = statement.action.operands().iter().all(|it| !held_back.contains(it));
        let leads = match &statement.action {
            Action::Check { .. } => is_free.then_some(true)?,
            Action::Let(_, Expression::Load(place)) => is_free && is_steady(place.region, &written),
            Action::Let(_, expression) => is_free && expression.is_pure(),
            _ => false,
        };
        if let (false, Action::Let(value, _)) = (leads, &statement.action) {
            held_back.insert(*value);
        }
        if leads { &mut lead } else { &mut rest }.push(statement);
    }
    Some((lead, rest))
}

/// Whether nothing changes it while a loop runs that writes to these regions.
fn is_steady(read: Region, written: &[Region]) -> bool {
    let is_apart = |it: &Region| {
        it.space != Space::Private || it.variable.zip(read.variable).is_some_and(|(a, b)| a != b)
    };
    match read.space {
        Space::ReadOnly | Space::Constant => true,
        Space::Private => written.iter().all(is_apart),
        Space::Local | Space::Global => false,
    }
}

fn condition(statement: &Statement) -> Option<Value> {
    if let Action::Check { holds, .. } = statement.action { Some(holds) } else { None }
}

fn leave_unless(function: &mut Function, holds: Value, exit: Label, origin: Origin) {
    let fails = function.compute(Operation::Not, &[holds]);
    let leave = function.statement(Action::Exit(exit, origin));
    function.push(Action::If(fails, vec![leave], Vec::new(), origin));
}

/// The copies keep their numbers, and so what is known about them.
fn repeat(function: &mut Function, statements: &[&Statement], round: &mut Renaming) {
    for &statement in statements {
        let mut copy = statement.clone();
        rename(function, &mut copy.action, round);
        function.body.push(copy);
    }
}

fn rename(function: &mut Function, action: &mut Action, round: &mut Renaming) {
    action.operands_mut().into_iter().for_each(|it| *it = *round.get(it).unwrap_or(it));
    if let Action::Let(value, _) | Action::Check { proof: value, .. } = action {
        let new = function.value_like(*value);
        round.insert(std::mem::replace(value, new), new);
    }
    action.bodies_mut().flatten().for_each(|it| rename(function, &mut it.action, round));
}
