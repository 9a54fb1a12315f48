//! Numbers that a faulty compiler must not reason about. Each is combined with a zero that it cannot know.

use super::operations::{Code, Level, Operand};
use super::writer::Writer;
use crate::codegen::ir::{Operation, Value};
use crate::codegen::types::Type;
use crate::types::{Number, Scalar};

fn is_float(ty: &Type) -> bool {
    ty.number().is_some_and(|it| matches!(it.scalar, Scalar::Float | Scalar::Double))
}

impl Writer<'_> {
    fn hide_if(&self, is_needed: bool, code: Code, ty: &Type) -> Code {
        match (ty.number(), &self.opaque_zero) {
            (Some(number), Some(zero)) if is_needed && is_float(ty) => {
                let bits = Number { scalar: number.scalar.unsigned(), ..number };
                Code::atom(format!("as_{number}(as_{bits}({}) ^ {zero})", code.text))
            }
            (Some(number), Some(zero)) if is_needed => {
                Code::atom(format!("({} ^ {zero})", code.within(Level::Unary)))
                    .cast(&number.to_string())
            }
            _ => code,
        }
    }

    /// llvmpipe takes `x * 0.0` for zero, whatever `x` is.
    pub fn hide_constant(&self, code: Code, ty: &Type) -> Code {
        self.hide_if(self.target.cuts_loops && is_float(ty), code, ty)
    }

    /// PoCL may drop the code after a long math function whose operand it knows.
    pub fn take_for(&mut self, operation: Operation, operand: Value, result: &Type) -> Code {
        let is_long = match operation {
            Operation::Call(function) => !["sqrt", "fma", "copysign"].contains(&function),
            _ => operation == Operation::Rem,
        };
        let (code, ty) = (self.take(operand), self.function.ty(operand));
        self.hide_if(
            self.target.misfolds_functions && is_long && is_float(result) && is_float(ty),
            code,
            ty,
        )
    }

    /// llvmpipe compares a widened negative integer wrongly, and drops the sign of a product with a
    /// float that was a `bool`. NVIDIA widens a negated `short` wrongly.
    pub fn hide_result(
        &self,
        code: Code,
        operation: Operation,
        operands: &[Operand<'_>],
        ty: &Type,
    ) -> Code {
        let is_risky = |from: &Operand<'_>| match (from.ty.integer(), ty.integer()) {
            (Some(from), Some(to)) => from.is_signed() && from.size() < to.size(),
            _ => is_float(ty),
        };
        let is_needed =
            self.target.cuts_loops && operation == Operation::Cast && operands.iter().any(is_risky);
        let may_negate = matches!(
            operation,
            Operation::Neg | Operation::Sub | Operation::Mul | Operation::Div | Operation::Abs
        );
        let is_misnegated =
            self.target.misnegates_shorts && may_negate && *ty == Type::of(Scalar::Short);
        self.hide_if(is_needed || is_misnegated, code, ty)
    }
}
