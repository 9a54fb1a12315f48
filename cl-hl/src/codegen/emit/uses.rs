//! How often and where each value is used, which decides how it is written.

use crate::codegen::builder::Function;
use crate::codegen::ir::{Action, Expression, Statement, Value};

#[derive(Clone, Copy, Default)]
pub(super) struct Use {
    pub count: usize,
    /// It is computed in a region and used outside, so it is declared at the top.
    pub outlives_region: bool,
    /// The number of the region around its last use, if there is one.
    region: Option<usize>,
    is_spread: bool,
}

/// `results` are used after the body.
pub(super) fn count(function: &Function, results: &[Value]) -> Vec<Use> {
    let mut uses = vec![Use::default(); function.values.len()];
    results.iter().for_each(|it| uses[it.0].count += 1);
    walk(&function.body, None, &mut uses);
    uses
}

/// Backwards, so that what only unused values use is unused too.
fn walk(body: &[Statement], region: Option<usize>, uses: &mut [Use]) {
    for Statement { number, action } in body.iter().rev() {
        let inner = if let Action::Region { .. } = action { Some(*number) } else { region };
        action.bodies().iter().for_each(|body| walk(body, inner, uses));
        match action {
            // It has no text of its own.
            Action::Let(value, Expression::Checked(original, _)) => {
                let all = uses[value.0];
                add(&mut uses[original.0], all);
                continue;
            }
            Action::Let(value, expression) => {
                let it = &mut uses[value.0];
                it.outlives_region =
                    it.count > 0 && region.is_some() && (it.is_spread || it.region != region);
                if it.count == 0
                    && !matches!(expression, Expression::Atomic(..) | Expression::Group(..))
                {
                    continue;
                }
            }
            _ => {}
        }
        for operand in action.operands() {
            add(&mut uses[operand.0], Use { count: 1, region, ..Use::default() });
        }
    }
}

fn add(to: &mut Use, more: Use) {
    if more.count > 0 {
        to.is_spread |= more.is_spread || to.count > 0 && to.region != more.region;
        (to.count, to.region) = (to.count + more.count, more.region);
    }
}
