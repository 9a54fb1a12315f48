//! Nodes that combine the elements along some axes.

use super::linear::Linear;
use super::node::{Axes, Node, Rule, Shape, Sweep, elements_in};
use crate::codegen::Operation;
use crate::fusion::number::Type;

/// The parts of a point or a colour. Each length up to this is a program of its own.
const MOST_UNROLLED_TERMS: usize = 4;

/// Keeps the copies of a term far from the limits of a kernel.
const MOST_UNROLLED_LEAVES: usize = 6;

impl<'a> Node<'a> {
    /// The operands of a sweep. The terms have one shape, and `combine` gets two states.
    pub fn state<const N: usize>(
        terms: [Self; N],
        start: [Self; N],
        combine: impl FnOnce([Self; N], [Self; N]) -> [Self; N],
    ) -> Vec<Self> {
        let [left, right] = [0, N].map(|first| {
            std::array::from_fn(|member| {
                let rule = Rule::Parameter((first + member) as u8);
                Self::new(rule, terms[member].ty, Shape::new(), Vec::new())
            })
        });
        let combined = combine(left, right);
        terms.into_iter().chain(start).chain(combined).collect()
    }

    /// The state of a sum or a product. For `Min` and `Max`, a NaN loses to a number.
    pub fn combined_by(&self, operation: Operation) -> Vec<Self> {
        let start = match operation {
            Operation::Min | Operation::Max if self.ty.is_float() => self.ty.constant(f64::NAN),
            Operation::Min => self.ty.greatest(),
            Operation::Max => self.ty.least(),
            _ => self.ty.constant(f64::from(operation == Operation::Mul)),
        };
        Self::state([self.clone()], [Self::literal(start)], |[a], [b]| [a.with(operation, b)])
    }

    pub fn fold(&self, axes: Axes, operation: Operation) -> Self {
        Self::sweep(axes, Sweep::Fold, self.combined_by(operation))
    }

    /// Running sums or products, over several axes as if they were one.
    pub fn scan(&self, axes: Axes, operation: Operation, is_inclusive: bool) -> Self {
        let scan = Sweep::Scan { is_inclusive, operation: Some(operation), tile: None };
        Self::sweep(axes, scan, self.combined_by(operation))
    }

    /// Unsigned keys in order along a short axis. The second member is where each was.
    pub fn sorted_in_rows(&self, axis: usize) -> Self {
        let (last, place) = (Self::literal(self.ty.greatest()), Self::literal(Type::U32.least()));
        let state = Self::state([self.clone(), place.clone()], [last, place], |first, _| first);
        Self::sweep(Axes::one(axis), Sweep::Sort, state)
    }

    pub fn sweep(axes: Axes, sweep: Sweep, state: Vec<Self>) -> Self {
        let (ty, all) = (state[0].ty, &state[0].shape);
        let shape = match sweep {
            Sweep::Fold => axes.beside(all),
            Sweep::Slices { span, .. } => {
                let slices = elements_in(&axes.of(all)).div_ceil(span);
                axes.beside(all).into_iter().chain([slices]).collect()
            }
            Sweep::Scan { .. } | Sweep::Sort => all.clone(),
        };
        Self::new(Rule::Sweep(axes, sweep), ty, shape, state)
    }

    /// Itself, and its second member if it has one.
    pub fn members(&self) -> Vec<Self> {
        let has_two = match self.rule {
            Rule::Sweep(..) => self.operands.len() >= 6,
            Rule::Algorithm(it) => it.is_in_place && self.operands.len() == 2,
            _ => false,
        };
        [self.clone()]
            .into_iter()
            .chain(has_two.then(|| self.second(self.operands[1].ty)))
            .collect()
    }

    /// Of a fold with a few simple terms along one axis: the same, as steps on single elements.
    pub fn unrolled(&self) -> Option<Self> {
        let (&Rule::Sweep(axes, Sweep::Fold), [term, start, combined]) =
            (&self.rule, &self.operands[..])
        else {
            return None;
        };
        let len = elements_in(&axes.of(&term.shape));
        let along = axes.iter().find(|&axis| term.shape[axis] == len)?;
        let is_simple =
            term.heavy == 0 && !self.has_calls && term.leaves_left(MOST_UNROLLED_LEAVES).is_some();
        let add = |state: Self, at: usize| {
            let mut kept = 0..;
            let term = term.linear_view(&self.shape, |axis| match axes.has(axis) {
                true => Linear::constant(if axis == along { at as i64 } else { 0 }),
                false => kept.next().map(Linear::of).unwrap_or_default(),
            });
            combined.given(&[state, term])
        };
        let steps = || (0..len).fold(start.clone(), add).broadcast(&self.shape);
        (is_simple && (1..=MOST_UNROLLED_TERMS).contains(&len))
            .then(steps)
            .filter(|it| it.check().is_ok())
    }

    /// What is left of `budget` after one for each use of a node without operands.
    fn leaves_left(&self, budget: usize) -> Option<usize> {
        match &self.operands[..] {
            [] => budget.checked_sub(1),
            operands => operands.iter().try_fold(budget, |left, it| it.leaves_left(left)),
        }
    }

    /// Of the node that combines two states: the same with these in the place of its parameters.
    fn given(&self, values: &[Self; 2]) -> Self {
        match self.rule {
            Rule::Parameter(number) => values[usize::from(number) % 2].clone(),
            _ if self.operands.is_empty() => self.clone(),
            _ => Self::each(
                self.rule.clone(),
                self.ty,
                self.operands.iter().map(|it| it.given(values)).collect(),
            ),
        }
    }

    /// Of a sweep: its state, with other terms.
    fn state_with(&self, terms: Vec<Self>) -> Vec<Self> {
        let rest = &self.operands[terms.len()..3 * terms.len()];
        terms.into_iter().chain(rest.iter().cloned()).collect()
    }

    /// Of a sweep: the fold of each `span` of its terms.
    pub fn slices(&self, span: usize, is_across: bool) -> Self {
        let Rule::Sweep(axes, sweep) = self.rule else { return self.clone() };
        let terms = self.operands[..self.operands.len() / 3].to_vec();
        let slices = Sweep::Slices { span, in_order: sweep != Sweep::Fold, is_across };
        Self::sweep(axes, slices, self.state_with(terms))
    }

    /// Of a sweep: the same, from its [`slices`](Self::slices).
    pub fn by_way_of(&self, slices: &Self, span: usize) -> Self {
        let Rule::Sweep(axes, sweep) = self.rule else { return self.clone() };
        let last = Axes::one(slices.rank() - 1);
        let again = Self::sweep(last, sweep, self.state_with(slices.members()));
        let Sweep::Scan { is_inclusive, operation, .. } = sweep else { return again };
        let state = self.operands.iter().cloned().chain([again.stored()]).collect();
        Self::sweep(axes, Sweep::Scan { is_inclusive, operation, tile: Some(span) }, state)
    }
}
