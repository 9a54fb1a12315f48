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
        if is_needed { self.combine_with_zero(code, '^', ty) } else { code }
    }

    fn combine_with_zero(&self, code: Code, sign: char, ty: &Type) -> Code {
        match (ty.number(), &self.opaque_zero) {
            (Some(number), Some(zero)) if is_float(ty) => {
                let bits = Number { scalar: number.scalar.unsigned(), ..number };
                Code::atom(format!("as_{number}(as_{bits}({}) {sign} {zero})", code.text))
            }
            (Some(number), Some(zero)) => {
                Code::atom(format!("({} {sign} {zero})", code.within(Level::Unary)))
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
        if let Some(sign) = self.sign_for_llvmpipe(operation, operand, result) {
            return self.combine_with_zero(code, sign, ty);
        }
        self.hide_if(
            self.target.misfolds_functions && is_long && is_float(result) && is_float(ty),
            code,
            ty,
        )
    }

    /// How to hide an operand that llvmpipe must not work out. It may be hidden already, and a
    /// second `^` would undo that.
    fn sign_for_llvmpipe(&self, operation: Operation, of: Value, result: &Type) -> Option<char> {
        use Operation::*;
        let ty = self.function.ty(of);
        let (is_integer, is_computed) =
            (ty.integer().is_some(), self.function.constant_bits(of).is_none());
        match operation {
            _ if !self.target.cuts_loops => None,
            // It lets constants wrap.
            Call("add_sat" | "sub_sat") => is_integer.then_some('+'),
            // Counting a loop's rounds, it may test a counter as it was before it advanced.
            // A `+` on both sides would cancel.
            Lt | Le | Gt | Ge | Eq | Ne => {
                (is_integer && is_computed && !self.flow.loops.is_empty()).then_some('|')
            }
            // It also takes `x * zero` for zero if that comes from a table or from bits.
            Add | Sub | Mul | Div | Rem | Call(_) => {
                (is_computed && is_float(ty) && is_float(result)).then_some('+')
            }
            _ => None,
        }
    }

    /// llvmpipe compares a widened signed integer wrongly, and drops the sign of a product with a
    /// float that was a `bool`. Its compiler can crash on a choice between bytes, which a cast from
    /// a float has too. NVIDIA widens a negated `short` wrongly.
    pub fn hide_result(
        &mut self,
        code: Code,
        operation: Operation,
        operands: &[Operand<'_>],
        ty: &Type,
    ) -> Code {
        if self.target.cuts_loops && operation == Operation::Call("fma") {
            return self.prelude.fma_with_signed_zeros(ty, operands);
        }
        let is_byte = ty.integer().is_some_and(|it| it.size() == 1);
        let is_risky = |from: &Operand<'_>| match (from.ty.integer(), ty.integer()) {
            (Some(from), Some(to)) => from.is_signed() && from.size() < to.size(),
            // A condition is an `int` in C.
            (None, Some(to)) if *from.ty == Type::Bool => to.size() == 8,
            _ => is_float(ty) || is_byte && is_float(from.ty),
        };
        let is_needed = self.target.cuts_loops
            && match operation {
                Operation::Cast => operands.iter().any(is_risky),
                Operation::Select => is_byte,
                _ => false,
            };
        let may_negate = matches!(
            operation,
            Operation::Neg | Operation::Sub | Operation::Mul | Operation::Div | Operation::Abs
        );
        let is_misnegated =
            self.target.misnegates_shorts && may_negate && *ty == Type::of(Scalar::Short);
        self.hide_if(is_needed || is_misnegated, code, ty)
    }
}
