//! Keeps a work item that has panicked in step with its group.
//!
//! Such an item cannot leave, since the others wait for it at barriers. It goes on running the
//! **shared** statements, which decide what barriers are reached and depend on no other, and skips the
//! **regions** between them. A loop that it would never have finished is ended by a vote.

use super::builder::Function;
use super::ir::{Action, Loop, Rounds, Statement, any};

/// A loop with no more rounds than this is sat out.
const SHORT_LOOP: u64 = 4096;

struct Arranger<'a> {
    function: &'a mut Function,
    is_shared: &'a [bool],
    /// For each value, whether it is computed in a region.
    is_skippable: Vec<bool>,
    may_have_failed: bool,
}

pub(super) fn arrange(function: &mut Function, is_shared: &[bool]) {
    if is_shared.contains(&true) {
        let (body, is_skippable) =
            (std::mem::take(&mut function.body), vec![false; function.values.len()]);
        let body =
            Arranger { function, is_shared, is_skippable, may_have_failed: false }.body(body);
        function.body = body;
    }
}

impl Arranger<'_> {
    fn body(&mut self, body: Vec<Statement>) -> Vec<Statement> {
        let (mut arranged, mut region) = (Vec::new(), Vec::new());
        for mut statement in body {
            if self.is_shared[statement.number] {
                self.close(&mut region, &mut arranged);
                self.descend(&mut statement.action);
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
            arranged.push(self.function.statement(Action::Region { body, may_have_failed }));
        }
    }

    fn descend(&mut self, action: &mut Action) {
        match action {
            Action::If(_, yes, no, _) => {
                *yes = self.body(std::mem::take(yes));
                *no = self.body(std::mem::take(no));
            }
            Action::Block(_, body) => *body = self.body(std::mem::take(body)),
            Action::Loop(it) => {
                self.may_have_failed |= any(&it.body, &mut Action::may_fail);
                it.body = self.body(std::mem::take(&mut it.body));
                if self.may_have_failed && !self.is_short(it.rounds) {
                    self.add_vote(it);
                }
            }
            _ => {}
        }
    }

    fn is_short(&self, rounds: Rounds) -> bool {
        let Rounds::Counted { start, end, .. } = rounds else { return false };
        let ends = self.function.range(start).zip(self.function.range(end));
        ends.is_some_and(|(start, end)| end.1.saturating_sub(start.0) <= SHORT_LOOP)
    }

    /// The vote takes the place of a barrier that every round reaches, if there is one.
    fn add_vote(&mut self, Loop { body, next, .. }: &mut Loop) {
        let mut skips_rest = |it: &Action| matches!(it, Action::Exit(label, _) if label == next);
        let sure = body.iter().take_while(|&it| !any(std::slice::from_ref(it), &mut skips_rest));
        match sure.into_iter().position(|it| matches!(it.action, Action::Barrier(_))) {
            Some(barrier) => body[barrier].action = Action::Vote,
            None => body.insert(0, self.function.statement(Action::Vote)),
        }
        body.insert(0, self.function.statement(Action::Stop));
    }
}
