//! Keeps a work item that has panicked in step with its group.
//!
//! Such an item cannot leave, since the others wait for it at barriers. It goes on running the
//! **shared** statements, which decide what barriers are reached and depend on no other, and skips the
//! **regions** between them. A vote tells the others, before they can get into a loop that never ends
//! for want of its work.

use super::builder::Function;
use super::ir::{Action, Expression, Loop, Statement, any};

/// Loops with no more rounds than this, with those of the loops around them, are sat out.
const SHORT_LOOP: u64 = 4096;

const SPREADING: Action = Action::Vote { spreads: true };

struct Arranger<'a> {
    function: &'a mut Function,
    is_shared: &'a [bool],
    /// For each value, whether it is computed in a region.
    is_skippable: Vec<bool>,
    may_have_failed: bool,
    /// Since the last vote, items may have read what one that has panicked has not written.
    may_be_misled: bool,
    /// The rounds of the loops around this point, up to the nearest with a vote.
    rounds_around: u64,
}

pub(super) fn arrange(function: &mut Function, is_shared: &[bool]) {
    let mut body = std::mem::take(&mut function.body);
    let vouched = &function.vouched_checks;
    if !vouched.is_empty() {
        remove(&mut body, &|number| !is_shared[number] && vouched.binary_search(&number).is_ok());
    }
    if is_shared.contains(&true) {
        let is_skippable = vec![false; function.values.len()];
        let (may_have_failed, may_be_misled, rounds_around) = (false, false, 1);
        body = Arranger {
            function,
            is_shared,
            is_skippable,
            may_have_failed,
            may_be_misled,
            rounds_around,
        }
        .body(body);
    }
    function.body = body;
}

fn remove(body: &mut Vec<Statement>, test: &impl Fn(usize) -> bool) {
    body.retain(|it| !test(it.number));
    body.iter_mut().flat_map(|it| it.action.bodies_mut()).for_each(|it| remove(it, test));
}

fn meets_group(action: &Action) -> bool {
    matches!(
        action,
        Action::Barrier(_) | Action::Vote { .. } | Action::Let(_, Expression::Group(..))
    )
}

impl Arranger<'_> {
    fn body(&mut self, body: Vec<Statement>) -> Vec<Statement> {
        let (mut arranged, mut region) = (Vec::new(), Vec::new());
        for mut statement in body {
            if self.is_shared[statement.number] {
                self.close(&mut region, &mut arranged);
                self.descend(&mut statement.action);
                self.may_be_misled |=
                    self.may_have_failed && any(std::slice::from_ref(&statement), &mut meets_group);
                arranged.push(statement);
                continue;
            }
            let is_free = statement.action.operands().iter().all(|it| !self.is_skippable[it.0]);
            match &statement.action {
                // Outside a region, compilers keep what they know about the value.
                Action::Let(_, expression) if expression.is_pure() && is_free => {
                    arranged.push(statement);
                    continue;
                }
                Action::Let(value, _) | Action::Check { proof: value, .. } => {
                    self.is_skippable[value.0] = true;
                }
                _ => {}
            }
            region.push(statement);
        }
        self.close(&mut region, &mut arranged);
        arranged
    }

    fn close(&mut self, region: &mut Vec<Statement>, arranged: &mut Vec<Statement>) {
        if !region.is_empty() {
            let (body, may_have_failed) = (std::mem::take(region), self.may_have_failed);
            self.may_have_failed |= any(&body, &mut Action::may_fail);
            let mut is_long = |it: &Action| matches!(it, Action::Loop(it) if self.function.most_rounds(it.rounds) > SHORT_LOOP);
            if self.may_be_misled && any(&body, &mut is_long) {
                self.may_be_misled = false;
                match arranged
                    .iter_mut()
                    .rfind(|it| !matches!(&it.action, Action::Let(_, it) if it.is_pure()))
                {
                    Some(Statement { action: last @ Action::Barrier(_), .. }) => *last = SPREADING,
                    _ => arranged.push(self.function.statement(SPREADING)),
                }
            }
            arranged.push(self.function.statement(Action::Region { body, may_have_failed }));
        }
    }

    fn descend(&mut self, action: &mut Action) {
        let Action::Loop(it) = action else {
            let before = self.may_be_misled;
            for body in action.bodies_mut() {
                *body = self.body(std::mem::take(body));
                self.may_be_misled |= before;
            }
            return;
        };
        self.may_have_failed |= any(&it.body, &mut Action::may_fail);
        self.may_be_misled |= self.may_have_failed && any(&it.body, &mut meets_group);
        let (around, before) = (self.rounds_around, self.may_be_misled);
        let rounds = around.saturating_mul(self.function.most_rounds(it.rounds));
        let votes = self.may_have_failed && rounds > SHORT_LOOP;
        self.rounds_around = if votes || !self.may_have_failed { 1 } else { rounds };
        it.body = self.body(std::mem::take(&mut it.body));
        (self.rounds_around, self.may_be_misled) = (around, self.may_be_misled | before);
        if votes {
            self.add_vote(it);
        }
    }

    /// The vote takes the place of a barrier that every round reaches, if there is one.
    fn add_vote(&mut self, Loop { body, next, .. }: &mut Loop) {
        let mut skips_rest = |it: &Action| matches!(it, Action::Exit(label, _) if label == next);
        let sure = body.iter().take_while(|&it| !any(std::slice::from_ref(it), &mut skips_rest));
        let vote = Action::Vote { spreads: false };
        match sure
            .into_iter()
            .position(|it| matches!(it.action, Action::Barrier(_) | Action::Vote { .. }))
        {
            Some(at) if matches!(body[at].action, Action::Barrier(_)) => body[at].action = vote,
            Some(_) => {}
            None => body.insert(0, self.function.statement(vote)),
        }
        body.insert(0, self.function.statement(Action::Stop));
    }
}
