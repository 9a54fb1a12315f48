//! Some steps of a formula as a function of the IR.

use super::formula::{Formula, Step, Variable, Work};
use crate::codegen::{self, Action, AtomicOperation, Expression, Function, Inline, Operation};
use crate::codegen::{Place, Region, Space, Value};
use crate::fusion::number::{Class, Type};
use crate::types::{Number, Scalar};

/// Kernels unroll their loops, so a longer function is called instead of being copied into each round.
const MOST_INLINE_STEPS: usize = 128;

/// The macros by which a routine is called, by the number of its parameters.
pub(super) const CALLS: [&str; 4] = ["CALL0", "CALL1", "CALL2", "CALL3"];

/// Builds one function. Its caller passes what it has been asked for, in that order.
pub(super) struct Builder<'f> {
    formula: &'f Formula,
    function: Function,
    parameters: Vec<Value>,
    buffers: Vec<(usize, Value)>,
    values: Vec<Option<Value>>,
    coordinates: [Vec<Value>; 2],
    along: Option<Value>,
    steps: usize,
}

/// How a step's value is held in a kernel's variables. Not every compiler can keep a `bool` in memory.
pub(super) fn held(formula: &Formula, ty: Type) -> codegen::Type {
    match ty.class {
        Class::Bool => codegen::Type::U32,
        Class::Index if formula.is_narrow => codegen::Type::U32,
        Class::Seed => codegen::Type::Number(Number { scalar: Scalar::Uint, lanes: 2 }),
        _ => ty.in_ir(),
    }
}

impl<'f> Builder<'f> {
    pub fn new(formula: &'f Formula) -> Self {
        let (function, parameters, buffers, coordinates) = Default::default();
        let values = vec![None; formula.steps.len()];
        Self { formula, function, parameters, buffers, values, coordinates, along: None, steps: 0 }
    }

    /// Starts with a row and a place along it.
    pub fn at_element(formula: &'f Formula) -> Self {
        let mut this = Self::new(formula);
        let mut at = formula.divisors_at;
        for (kind, name) in ["row", "i"].into_iter().enumerate() {
            let mut rest = this.parameter(Type::INDEX);
            this.function.name(rest, name);
            this.along = Some(rest);
            for _ in 1..formula.axes[kind] {
                let (len, quotient) = this.divide(rest, at);
                let whole = this.function.compute(Operation::Mul, &[quotient, len]);
                this.coordinates[kind]
                    .insert(0, this.function.compute(Operation::Sub, &[rest, whole]));
                (rest, at) = (quotient, at + formula.divisor_bytes());
            }
            this.coordinates[kind].insert(0, rest);
        }
        this
    }

    /// Gives the divisor that is at a byte of the arguments, and the quotient.
    fn divide(&mut self, dividend: Value, at: usize) -> (Value, Value) {
        let len = self.index_at(at);
        if !self.formula.is_narrow {
            return (len, self.function.compute(Operation::Div, &[dividend, len]));
        }
        let (multiplier, shift) = (self.index_at(at + 4), self.index_at(at + 8));
        let high = self.function.compute(Operation::Call("mul_hi"), &[dividend, multiplier]);
        let sum = self.function.compute(Operation::Add, &[high, dividend]);
        (len, self.function.compute(Operation::Shr, &[sum, shift]))
    }

    fn computed(&self, ty: Type) -> codegen::Type {
        if ty == Type::BOOL { codegen::Type::Bool } else { held(self.formula, ty) }
    }

    fn parameter(&mut self, ty: Type) -> Value {
        let value = self.function.value(held(self.formula, ty));
        self.parameters.push(value);
        self.function.cast(value, self.computed(ty))
    }

    /// Takes the value of a step as a parameter.
    pub fn take(&mut self, step: u16) {
        self.values[usize::from(step)] = Some(self.parameter(self.formula.step(step).ty));
    }

    /// Takes the members of two states, for the steps that combine them.
    pub fn take_states(&mut self, terms: &[u16], needed: &[u16]) {
        let formula = self.formula;
        let members = Vec::from_iter(
            terms.iter().chain(terms).map(|&it| self.parameter(formula.step(it).ty)),
        );
        for &step in needed {
            if let Work::Parameter(number) = formula.step(step).work {
                self.values[usize::from(step)] = members.get(usize::from(number)).copied();
            }
        }
    }

    /// Stores the value of a step through a pointer that is a parameter.
    pub fn give(&mut self, step: u16) {
        let ty = held(self.formula, self.formula.step(step).ty);
        let pointer = self.pointer(Space::Private, ty.clone());
        self.parameters.push(pointer);
        let value = self.value(step);
        let value = self.function.cast(value, ty);
        let place = self.function.pointee(pointer, None);
        place.into_iter().for_each(|place| self.function.push(Action::Store(place, value)));
    }

    /// Computes those of the steps that it has not taken. They are in order.
    pub fn compute(&mut self, steps: &[u16]) {
        for &step in steps {
            if self.values[usize::from(step)].is_none() {
                self.values[usize::from(step)] = Some(self.step(step));
                self.steps += 1;
            }
        }
    }

    /// A step that is missing gives source that does not compile.
    fn value(&mut self, step: u16) -> Value {
        self.values[usize::from(step)].unwrap_or_else(|| self.function.value(codegen::Type::Bool))
    }

    fn step(&mut self, step: u16) -> Value {
        let Step { ty, ref work } = *self.formula.step(step);
        let computed = self.computed(ty);
        match work {
            Work::Position(_) => self.position(step),
            Work::Load(_) => {
                let index = self.position(step);
                let loaded =
                    self.element(step, ty, index).map_or(index, |it| self.function.load(it));
                self.function.cast(loaded, computed)
            }
            &Work::Number(at) => self.number(ty, at.into()),
            &Work::Literal(bits) => self.function.constant(computed, bits),
            Work::Apply(operation, operands) => {
                let operands = Vec::from_iter(operands.iter().map(|&it| self.value(it)));
                self.function.apply(*operation, computed, &operands)
            }
            Work::Call(routine, operands) => {
                let mut all = vec![self.function.constant(codegen::Type::U32, (*routine).into())];
                all.extend(operands.iter().map(|&it| self.value(it)));
                let call = Operation::Call(CALLS.get(operands.len() - 1).unwrap_or(&"missing"));
                let result = self.function.apply(call, computed, &all);
                // With a name it is a statement, which runs even if a selection does not choose it.
                self.function.name(result, "called");
                result
            }
            Work::Parameter(_) | Work::Found { .. } => self.value(step),
        }
    }

    fn index_at(&mut self, at: usize) -> Value {
        if self.formula.is_narrow {
            return self.word(at);
        }
        // PoCL 3.1 joins sums with neighbouring lanes of an argument into a vector, and then cannot
        // vectorise the loop around them. It does not see lanes in the result of a call.
        let [low, high] = self.halves(at);
        self.function.apply(Operation::Call("upsample"), codegen::Type::U64, &[high, low])
    }

    fn word(&mut self, at: usize) -> Value {
        self.function.define(codegen::Type::U32, Expression::Argument(at))
    }

    /// The low and the high word of eight bytes.
    fn halves(&mut self, at: usize) -> [Value; 2] {
        if cfg!(target_endian = "big") { [at + 4, at] } else { [at, at + 4] }
            .map(|at| self.word(at))
    }

    /// Those of up to four bytes fill a word, and the others two.
    fn number(&mut self, ty: Type, at: usize) -> Value {
        let computed = self.computed(ty);
        match ty.class {
            Class::Seed => {
                let halves = self.halves(at);
                self.function.apply(Operation::Vector, computed, &halves)
            }
            Class::Index if self.formula.is_narrow => self.halves(at)[0],
            _ if ty.bytes >= 4 => self.function.define(computed, Expression::Argument(at)),
            _ => {
                let word = self.word(at);
                let bits = self.function.cast(word, ty.unsigned().in_ir());
                let change = if ty == Type::F16 { Operation::Reinterpret } else { Operation::Cast };
                self.function.apply(change, computed, &[bits])
            }
        }
    }

    fn position(&mut self, step: u16) -> Value {
        let formula = self.formula;
        let Some(address) = formula.address(step) else { return self.value(step) };
        let mut at = usize::from(address.at);
        let mut sum = self.index_at(at);
        for &(variable, is_one) in &address.variables {
            let mut term = match variable {
                Variable::Outer(axis) => self.coordinates[0][usize::from(axis)],
                Variable::Inner(axis) => self.coordinates[1][usize::from(axis)],
                Variable::Slice => self.along.unwrap_or(sum),
                Variable::Step(step) => self.value(step),
            };
            if !is_one {
                at += formula.index_bytes();
                let factor = self.index_at(at);
                term = self.function.compute(Operation::Mul, &[term, factor]);
            }
            sum = self.function.compute(Operation::Add, &[sum, term]);
        }
        sum
    }

    fn pointer(&mut self, space: Space, to: codegen::Type) -> Value {
        self.function.value(codegen::Type::Pointer(Region { space, variable: None }, to.into()))
    }

    /// In the buffer of a step's address.
    fn element(&mut self, step: u16, ty: Type, index: Value) -> Option<Place> {
        let buffer = usize::from(self.formula.address(step)?.buffer);
        let space = if self.formula.buffers[buffer] { Space::Global } else { Space::ReadOnly };
        let pointer = self.pointer(space, ty.in_ir());
        self.buffers.push((buffer, pointer));
        self.function.pointee(pointer, Some(index))
    }

    /// Stores the outputs, whose values and places it takes. With `bins` it first takes a pointer into that
    /// space, to use in the place of their buffer.
    pub fn store(&mut self, bins: Option<Space>) {
        let formula = self.formula;
        for output in &formula.outputs {
            let ty = formula.step(output.value).ty;
            let pointer = bins.map(|space| self.pointer(space, ty.in_ir()));
            self.parameters.extend(pointer);
            let (value, index) = (self.parameter(ty), self.parameter(Type::INDEX));
            let value = self.function.cast(value, ty.in_ir());
            let place = match pointer {
                Some(pointer) => self.function.pointee(pointer, Some(index)),
                None => self.element(output.place, ty, index),
            };
            place.into_iter().for_each(|place| self.put(place, value, bins == Some(Space::Global)));
        }
    }

    fn put(&mut self, place: Place, mut value: Value, is_alone: bool) {
        if self.formula.adds && !is_alone {
            let (ty, add) = (place.ty.clone(), AtomicOperation::Fetch(Operation::Add));
            self.function.define(ty, Expression::Atomic(add, place, [value][..].into()));
            return;
        }
        if self.formula.adds {
            let old = self.function.load(place.clone());
            value = self.function.compute(Operation::Add, &[old, value]);
        }
        self.function.push(Action::Store(place, value));
    }

    pub fn finish(self, name: String) -> Inline {
        let Self { function, parameters, buffers, steps, .. } = self;
        Inline { name, function, buffers, parameters, is_inline: steps <= MOST_INLINE_STEPS }
    }
}
