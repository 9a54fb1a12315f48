//! Rust's operators and `as`, with their panics.

use super::state::{Lowered, Lowerer};
use crate::codegen::{Operation, Type, Value};
use crate::kernel::twin::syntax::Operator;
use crate::types::{Number, Scalar};

impl Operator {
    pub(super) fn operation(self) -> Operation {
        macro_rules! namesakes {
            ($($name:ident)*) => { match self { $(Self::$name => Operation::$name,)* } };
        }
        namesakes!(Add Sub Mul Div Rem And Or Xor Shl Shr Lt Le Gt Ge Eq Ne)
    }
}

impl Lowerer<'_> {
    /// Of a vector. Anything else is its own only lane.
    pub fn lanes(&mut self, value: Value) -> Vec<Value> {
        match self.function.ty(value).number() {
            Some(Number { scalar, lanes: lanes @ 2.. }) => (0..lanes)
                .map(|lane| self.function.apply(Operation::Lane(lane), Type::of(scalar), &[value]))
                .collect(),
            _ => vec![value],
        }
    }

    pub fn vector(&mut self, lanes: &[Value]) -> Lowered<Value> {
        let count = Number::LANES.into_iter().find(|&it| usize::from(it) == lanes.len());
        let scalar = lanes.first().and_then(|&it| self.function.ty(it).scalar());
        match (lanes, count, scalar) {
            (&[only], ..) => Ok(only),
            (_, Some(count), Some(scalar))
                if lanes.iter().all(|&it| self.ty(it) == Type::of(scalar)) =>
            {
                Ok(self.function.apply(
                    Operation::Vector,
                    Type::Number(Number { scalar, lanes: count }),
                    lanes,
                ))
            }
            _ => Err(self.mismatch("the lanes of a vector")),
        }
    }

    /// Applies `each` to the first lanes of the operands, then to their second ones, and so on. A scalar
    /// stands for a vector that is full of it.
    pub fn by_lanes(
        &mut self,
        operands: &[Value],
        mut each: impl FnMut(&mut Self, &[Value]) -> Lowered<Value>,
    ) -> Lowered<Value> {
        let all = Vec::from_iter(operands.iter().map(|&it| self.lanes(it)));
        let count = all.iter().map(Vec::len).max().unwrap_or(1);
        let lane = |at: usize| each(self, &Vec::from_iter(all.iter().map(|it| it[at % it.len()])));
        let lanes = (0..count).map(lane).collect::<Lowered<Vec<_>>>()?;
        self.vector(&lanes)
    }

    pub fn binary(&mut self, operation: Operation, a: Value, b: Value) -> Lowered<Value> {
        use Operation::*;
        let (ty, other) = (self.ty(a), self.ty(b));
        if [&ty, &other].iter().any(|it| it.number().is_some_and(|it| it.lanes > 1)) {
            return self.on_vectors(operation, a, b);
        }
        let is_float = matches!(ty.scalar(), Some(Scalar::Float | Scalar::Double));
        let (is_integer, is_bool) = (ty.integer().is_some(), ty == Type::Bool);
        match operation {
            Shl | Shr if is_integer && other.integer().is_some() => {
                Ok(self.function.apply(operation, ty, &[a, b]))
            }
            _ if ty != other => Err(self.mismatch(&format!("another `{ty}`"))),
            Div | Rem if is_integer => Ok(self.divide(operation, a, b, true)),
            Add | Sub | Mul | Div | Rem if is_integer || is_float => {
                Ok(self.compute(operation, &[a, b]))
            }
            And | Or | Xor if is_integer || is_bool => Ok(self.compute(operation, &[a, b])),
            Lt | Le | Gt | Ge | Eq | Ne if is_integer || is_float || is_bool => {
                Ok(self.compare(operation, a, b))
            }
            _ => refuse!(self, "a kernel cannot apply this operator to `{ty}`"),
        }
    }

    fn on_vectors(&mut self, operation: Operation, a: Value, b: Value) -> Lowered<Value> {
        use Operation::*;
        if let Eq | Ne = operation {
            let mut all = self.function.constant(Type::Bool, 1);
            for (a, b) in self.lanes(a).into_iter().zip(self.lanes(b)) {
                let same = self.binary(Eq, a, b)?;
                all = self.compute(And, &[all, same]);
            }
            return Ok(if operation == Eq { all } else { self.compute(Not, &[all]) });
        }
        let [left, right] = [a, b].map(|it| self.function.ty(it).number());
        let floats = left.zip(right).filter(|(a, b)| {
            a.scalar == b.scalar
                && matches!(a.scalar, Scalar::Float | Scalar::Double)
                && (a.lanes == b.lanes || a.lanes.min(b.lanes) == 1)
        });
        match (operation, floats) {
            (Add | Sub | Mul | Div, Some((left, right))) => {
                let ty = Type::Number(if left.lanes > 1 { left } else { right });
                Ok(self.function.apply(operation, ty, &[a, b]))
            }
            _ => self.by_lanes(&[a, b], |this, it| this.binary(operation, it[0], it[1])),
        }
    }

    /// Without `overflow_panics`, `MIN / -1` wraps.
    pub fn divide(
        &mut self,
        operation: Operation,
        a: Value,
        b: Value,
        overflow_panics: bool,
    ) -> Value {
        use Operation::{Div, Ne, Or};
        let [by_zero, overflow] = match operation {
            Div => ["attempt to divide by zero", "attempt to divide with overflow"],
            _ => [
                "attempt to calculate the remainder with a divisor of zero",
                "attempt to calculate the remainder with overflow",
            ],
        };
        let b = self.nonzero(b, by_zero);
        if overflow_panics && [a, b].iter().all(|&it| self.function.range(it).is_none()) {
            let least = 1 << (8 * self.ty(a).size() - 1);
            let apart = [self.with(a, Ne, least), self.with(b, Ne, u64::MAX)];
            let holds = self.compute(Or, &apart);
            self.ensure(holds, &[overflow], &[]);
        }
        self.compute(operation, &[a, b])
    }

    /// `-` or `!`.
    pub fn unary(&mut self, operation: Operation, value: Value) -> Lowered<Value> {
        self.by_lanes(&[value], |this, it| match (operation, this.ty(it[0]).scalar()) {
            (Operation::Not, scalar) if scalar.is_none_or(Scalar::is_integer) => {
                Ok(this.compute(operation, it))
            }
            (Operation::Neg, Some(scalar)) if scalar != Scalar::Half => {
                Ok(this.compute(operation, it))
            }
            _ => refuse!(this, "a kernel cannot apply this operator to `{}`", this.ty(it[0])),
        })
    }

    /// `as`, and the conversions of `f16`.
    pub fn cast(&mut self, value: Value, to: &Type) -> Lowered<Value> {
        let from = self.ty(value);
        let literal = self.function.constant_bits(value).map(f64::from_bits);
        match (from.scalar(), to.scalar(), literal) {
            _ if from == *to => Ok(value),
            // So that a device needs no `f64` for `0.5 as f32`.
            (Some(Scalar::Double), Some(Scalar::Float), Some(literal)) => {
                Ok(self.function.constant(to.clone(), (literal as f32).to_bits().into()))
            }
            (Some(Scalar::Double), Some(scalar), Some(literal)) if scalar.is_integer() => {
                let most = i128::from(scalar.integer_max().unwrap_or(0));
                let least = if scalar.is_signed() { !most } else { 0 };
                Ok(self.function.constant(to.clone(), (literal as i128).clamp(least, most) as u64))
            }
            (Some(Scalar::Half), Some(_), _) => {
                let single = self.function.cast(value, Type::of(Scalar::Float));
                self.cast(single, to)
            }
            (Some(Scalar::Float), Some(Scalar::Half), _) => {
                Ok(self.function.cast(value, to.clone()))
            }
            (_, Some(scalar), _)
                if scalar != Scalar::Half && (from == Type::Bool || from.scalar().is_some()) =>
            {
                Ok(self.function.cast(value, to.clone()))
            }
            _ => refuse!(self, "a kernel cannot convert `{from}` to `{to}`"),
        }
    }
}
