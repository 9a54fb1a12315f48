//! A function, and how its statements are added.

use super::ir::{
    Action, Base, Expression, Label, Operation, Place, Rounds, Site, Statement, Value, Values,
};
use super::ranges::{self, Range};
use super::types::{Region, Space, Type, Variable};
use std::sync::Arc;

#[derive(Default)]
pub(crate) struct Function {
    /// Where statements are added. Whoever builds a nested list swaps it in.
    pub body: Vec<Statement>,
    pub(super) values: Vec<ValueInfo>,
    pub(super) variables: Vec<VariableInfo>,
    pub(super) statements: usize,
    /// The numbers of the checks that only a work item which has already panicked can fail.
    pub(super) vouched_checks: Vec<usize>,
    labels: usize,
}

#[derive(Clone)]
pub(super) struct ValueInfo {
    pub ty: Type,
    pub name: Option<String>,
    pub range: Option<Range>,
    /// Its bits. No statement computes a constant.
    pub constant: Option<u64>,
}

pub(super) struct VariableInfo {
    pub ty: Type,
    pub name: Option<String>,
    pub space: Space,
    /// Of a constant: the bits of its scalars, in order.
    pub contents: Vec<u64>,
    /// It may be read before it is written. Only arrays and structs ever start as anything but zero.
    pub needs_zeros: bool,
    /// It may be written through a pointer that could also lead elsewhere.
    pub has_escaped: bool,
}

impl Function {
    pub fn ty(&self, value: Value) -> &Type {
        &self.values[value.0].ty
    }

    pub fn range(&self, value: Value) -> Option<Range> {
        self.values[value.0].range
    }

    pub fn constant_bits(&self, value: Value) -> Option<u64> {
        self.values[value.0].constant
    }

    pub(super) fn most_rounds(&self, rounds: Rounds) -> u64 {
        let Rounds::Counted { start, end, .. } = rounds else { return u64::MAX };
        let ends = self.range(start).zip(self.range(end));
        ends.map_or(u64::MAX, |(start, end)| end.1.saturating_sub(start.0))
    }

    /// How many statements it has been given.
    pub fn len(&self) -> usize {
        self.statements
    }

    /// The bytes of its variables in one space.
    pub fn bytes_in(&self, space: Space) -> usize {
        let within = self.variables.iter().filter(|it| it.space == space);
        within.fold(0, |bytes, it| bytes.saturating_add(it.ty.size()))
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels)
    }

    pub fn push(&mut self, action: Action) {
        let statement = self.statement(action);
        self.body.push(statement);
    }

    pub(super) fn statement(&mut self, action: Action) -> Statement {
        self.statements += 1;
        Statement { number: self.statements - 1, action }
    }

    /// A value that something other than a `Let` gives, such as a parameter.
    pub fn value(&mut self, ty: Type) -> Value {
        let range = ranges::of_type(&ty);
        self.values.push(ValueInfo { ty, name: None, range, constant: None });
        Value(self.values.len() - 1)
    }

    /// A new value of which the same is known.
    pub(super) fn value_like(&mut self, value: Value) -> Value {
        self.values.push(self.values[value.0].clone());
        Value(self.values.len() - 1)
    }

    /// A `bool` or a scalar, from the low end of `bits`.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        let bits = bits & u64::MAX >> (64 - 8 * ty.size().min(8));
        let most =
            if ty == Type::Bool { Some(1) } else { ty.scalar().and_then(|it| it.integer_max()) };
        let range = most.filter(|&most| bits <= most).map(|_| (bits, bits));
        self.values.push(ValueInfo { ty, name: None, range, constant: Some(bits) });
        Value(self.values.len() - 1)
    }

    pub fn define(&mut self, ty: Type, expression: Expression) -> Value {
        let value = self.value(ty);
        self.push(Action::Let(value, expression));
        value
    }

    /// Promises a range, for a value that nothing has used yet.
    pub fn bound(&mut self, value: Value, (least, most): Range) {
        self.values[value.0].range = Some((least.min(most), most));
    }

    pub fn apply(&mut self, operation: Operation, ty: Type, operands: &[Value]) -> Value {
        if let (Operation::Cast | Operation::Reinterpret, &[only]) = (operation, operands)
            && *self.ty(only) == ty
        {
            return only;
        }
        let known = Vec::from_iter(operands.iter().map(|&it| self.range(it)));
        match ranges::of_result(operation, &ty, &known) {
            Some((least, most)) if least == most => self.constant(ty, least),
            range => {
                let value = self.define(ty, Expression::Apply(operation, operands.into()));
                range.into_iter().for_each(|range| self.bound(value, range));
                value
            }
        }
    }

    /// An operation whose result has the type of its last operand.
    pub fn compute(&mut self, operation: Operation, operands: &[Value]) -> Value {
        let ty = operands.last().map_or(Type::Bool, |&last| self.ty(last).clone());
        self.apply(operation, ty, operands)
    }

    pub fn compare(&mut self, operation: Operation, a: Value, b: Value) -> Value {
        self.apply(operation, Type::Bool, &[a, b])
    }

    pub fn cast(&mut self, value: Value, to: Type) -> Value {
        self.apply(Operation::Cast, to, &[value])
    }

    /// Adds a check, and returns its proof.
    pub fn check(&mut self, holds: Value, site: Site, shown: Values, line: u32) -> Value {
        let proof = self.value(Type::Bool);
        self.push(Action::Check { proof, holds, site, shown, line });
        proof
    }

    /// Says that the check just added holds unless an earlier one has failed.
    pub fn vouch_for_check(&mut self) {
        self.vouched_checks.push(self.statements - 1);
    }

    /// The value, for uses that are safe only because a check has passed.
    pub fn checked(&mut self, value: Value, proof: Option<Value>) -> Value {
        let Some(proof) = proof else { return value };
        let checked = self.define(self.ty(value).clone(), Expression::Checked(value, proof));
        self.values[checked.0].range = self.range(value);
        checked
    }

    pub fn variable(&mut self, ty: Type, space: Space) -> Place {
        let variable = Variable(self.variables.len());
        self.variables.push(VariableInfo {
            ty: ty.clone(),
            name: None,
            space,
            contents: Vec::new(),
            needs_zeros: false,
            has_escaped: false,
        });
        Self::place_of(variable, ty, space)
    }

    fn place_of(variable: Variable, ty: Type, space: Space) -> Place {
        let region = Region { space, variable: Some(variable) };
        Place { base: Base::Variable(variable), steps: Vec::new(), ty, region }
    }

    /// A constant array or struct. Equal ones are stored once.
    pub fn table(&mut self, ty: Type, contents: &[u64]) -> Place {
        let is_same = |it: &VariableInfo| {
            it.space == Space::Constant && it.ty == ty && it.contents == contents
        };
        if let Some(known) = self.variables.iter().position(is_same) {
            return Self::place_of(Variable(known), ty, Space::Constant);
        }
        let place = self.variable(ty, Space::Constant);
        self.edit(&place, |it| it.contents = contents.to_vec());
        place
    }

    fn edit(&mut self, place: &Place, change: impl FnOnce(&mut VariableInfo)) {
        if let Some(variable) = place.region.variable {
            change(&mut self.variables[variable.0]);
        }
    }

    pub fn start_as_zeros(&mut self, place: &Place) {
        self.edit(place, |it| it.needs_zeros = true);
    }

    /// The first name stays.
    pub fn name_variable(&mut self, place: &Place, name: &str) {
        self.edit(place, |it| _ = it.name.get_or_insert_with(|| name.to_owned()));
    }

    pub fn name(&mut self, value: Value, name: &str) {
        self.values[value.0].name.get_or_insert_with(|| name.to_owned());
    }

    /// What a pointer leads to, or the element at an index from there.
    pub fn pointee(&self, pointer: Value, index: Option<Value>) -> Option<Place> {
        let Type::Pointer(region, ty) = self.ty(pointer) else { return None };
        let base = Base::Pointer(pointer, index);
        Some(Place { base, steps: Vec::new(), ty: Type::clone(ty), region: *region })
    }

    pub fn address(&mut self, place: Place) -> Value {
        match place.base {
            Base::Pointer(pointer, None) if place.steps.is_empty() => pointer,
            _ => {
                let ty = Type::Pointer(place.region, Arc::new(place.ty.clone()));
                self.define(ty, Expression::Address(place))
            }
        }
    }

    /// The pointer with a type that others into the same kind of memory have too.
    pub fn widen(&mut self, pointer: Value, may_write: bool) -> Value {
        let Type::Pointer(Region { space, variable }, to) = self.ty(pointer).clone() else {
            return pointer;
        };
        variable.iter().for_each(|it| self.variables[it.0].has_escaped |= may_write);
        let space = if space == Space::ReadOnly { Space::Global } else { space };
        self.cast(pointer, Type::Pointer(Region { space, variable: None }, to))
    }

    pub fn load(&mut self, place: Place) -> Value {
        self.define(place.ty.clone(), Expression::Load(place))
    }
}
