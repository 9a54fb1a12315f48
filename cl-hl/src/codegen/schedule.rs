//! Moves checks ahead of the loads before them, so that a device has those loads in flight together.
//! Checks keep their order, and nothing moves across a statement that has an effect.

use super::ir::{Action, Expression, Statement};

/// Statements without effects, in the order in which they will run.
#[derive(Default)]
struct Wave {
    /// What is safe whether or not the checks pass.
    early: Vec<Statement>,
    checks: Vec<Statement>,
    /// Accesses to memory, and what follows from them or from a check.
    late: Vec<Statement>,
}

struct Scheduler {
    /// For each value that is late, the number of its wave.
    late_in: Vec<usize>,
    wave: usize,
}

/// `values` is how many the function has.
pub(super) fn gather_checks(body: &mut Vec<Statement>, values: usize) {
    Scheduler { late_in: vec![0; values], wave: 1 }.body(body);
}

impl Scheduler {
    fn body(&mut self, body: &mut Vec<Statement>) {
        let mut wave = Wave::default();
        for mut statement in std::mem::take(body) {
            let waits =
                statement.action.operands().iter().any(|it| self.late_in[it.0] == self.wave);
            match &statement.action {
                &Action::Check { proof, .. } => {
                    if waits {
                        self.end(&mut wave, body);
                    }
                    self.late_in[proof.0] = self.wave;
                    wave.checks.push(statement);
                }
                Action::Let(_, expression) if !waits && is_harmless(expression) => {
                    wave.early.push(statement);
                }
                Action::Let(value, it) if it.is_pure() || matches!(it, Expression::Load(_)) => {
                    self.late_in[value.0] = self.wave;
                    wave.late.push(statement);
                }
                _ => {
                    self.end(&mut wave, body);
                    statement.action.bodies_mut().for_each(|it| self.body(it));
                    body.push(statement);
                }
            }
        }
        self.end(&mut wave, body);
    }

    fn end(&mut self, wave: &mut Wave, body: &mut Vec<Statement>) {
        let Wave { early, checks, late } = std::mem::take(wave);
        body.extend(early.into_iter().chain(checks).chain(late));
        self.wave += 1;
    }
}

/// An unchecked access may rely on an `assert!` that it does not name, so none is harmless.
fn is_harmless(expression: &Expression) -> bool {
    match expression {
        Expression::Load(place) => place.is_variable(),
        Expression::Address(_) => false,
        _ => expression.is_pure(),
    }
}
