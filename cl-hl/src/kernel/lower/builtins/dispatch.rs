//! Finds the method for a receiver, and does the conversions between types.

use crate::codegen::{Operation, Type, Value};
use crate::kernel::lower::state::{Lowered, Lowerer, Stop};
use crate::kernel::lower::terms::{Slot, Term};
use crate::kernel::twin::kinds::Kind;
use crate::kernel::twin::syntax::Expr;
use crate::types::Scalar;

impl Lowerer<'_> {
    /// For a function such as `f32::from`, the receiver is its first argument.
    pub fn builtin(
        &mut self,
        name: &str,
        receiver: Slot,
        called: &str,
        rest: &'static [Expr],
        result: Option<Kind>,
    ) -> Lowered<Term> {
        let is_reference = matches!(self.kind_of(&receiver), Kind::Reference(..));
        let slot = self.peel(receiver)?;
        let kind = self.kind_of(&slot);
        if let Some(converted) = self.conversion(name, &slot, result.as_ref())? {
            return Ok(converted);
        }
        let is_number = matches!(kind, Kind::Data(Type::Number(_) | Type::Bool));
        // A number is read before the arguments, which may change it.
        if is_number && !matches!(name, "len" | "iter" | "iter_mut") {
            let receiver = self.read(&slot).and_then(|it| self.value(it))?;
            if name == "swizzle" {
                return self.swizzle(receiver, rest);
            }
            let operands = [Ok(receiver)].into_iter().chain(rest.iter().map(|it| self.operand(it)));
            let operands = operands.collect::<Lowered<Vec<_>>>()?;
            return self.number_method(name, &operands);
        }
        let arguments = self.terms(rest)?;
        match (slot, &kind) {
            (Slot::Fixed(Term::Item), _) => self.item_method(name, arguments, result),
            (Slot::Fixed(Term::Range(_) | Term::Sequence(_)), _)
                if is_reference && name != "contains" =>
            {
                refuse!(
                    self,
                    "a kernel cannot use an iterator through a reference; make another with `skip`"
                )
            }
            (Slot::Fixed(term @ (Term::Range(_) | Term::Sequence(_))), _) => {
                self.sequence_method(name, term, arguments, result)
            }
            (Slot::Memory(place, _), &Kind::Data(Type::Atomic(scalar))) => {
                self.atomic_method(name, place, scalar, arguments)
            }
            (slot, _) if name == "into_iter" => {
                let term = if is_reference || matches!(kind, Kind::Slice(_)) {
                    Term::to(slot)
                } else {
                    self.read(&slot)?
                };
                self.sequence(term).map(Term::Sequence)
            }
            (slot, _) => self.slice_method(name, slot, called, arguments),
        }
    }

    pub fn unknown(&self, name: &str, receiver: impl std::fmt::Display) -> Stop {
        self.refusal(format_args!("a kernel cannot call this `{name}` of `{receiver}`"))
    }

    /// The first operand is the receiver.
    pub fn number_method(&mut self, name: &str, operands: &[Value]) -> Lowered<Term> {
        let ty = operands.first().map_or(Type::Bool, |&it| self.ty(it));
        // The others take operands of the receiver's type.
        let other = match name {
            "powi" => Type::of(Scalar::Int),
            "pow" | "wrapping_pow" | "wrapping_shl" | "wrapping_shr" | "rotate_left"
            | "rotate_right" => Type::U32,
            _ => ty.clone(),
        };
        let known = match ty.number() {
            _ if operands.iter().skip(1).any(|&it| self.ty(it) != other) => None,
            _ if name == "clone" => operands.first().copied().map(Term::Value),
            Some(it) if it.lanes > 1 => self.vector_method(name, operands)?,
            Some(it) if it.scalar.is_integer() => self.integer_method(name, it.scalar, operands)?,
            Some(it) if it.scalar != Scalar::Half => {
                self.float_method(name, it.scalar, operands)?
            }
            _ => None,
        };
        known.ok_or_else(|| self.unknown(name, ty))
    }

    /// The methods that take one thing and give it as another type. `None` if the name is of none.
    fn conversion(
        &mut self,
        name: &str,
        slot: &Slot,
        result: Option<&Kind>,
    ) -> Lowered<Option<Term>> {
        let from = self.kind_of(slot).to_type();
        let lane =
            |number: &Type| number.number().map(|it| (Type::of(it.scalar), usize::from(it.lanes)));
        let to = match name {
            "to_f32" => Some(Type::of(Scalar::Float)),
            "to_f64" => Some(Type::of(Scalar::Double)),
            "to_bits" => from.as_ref().and_then(Type::scalar).map(|it| Type::of(it.unsigned())),
            "to_array" => {
                from.as_ref().and_then(lane).map(|(lane, count)| Type::Array(lane.into(), count))
            }
            "to_le_bytes" | "to_be_bytes" => {
                from.as_ref().map(|it| Type::Array(Type::of(Scalar::Uchar).into(), it.size()))
            }
            "from" | "into" | "cast" | "from_f32" | "from_f64" | "new" | "splat" | "from_bits"
            | "from_le_bytes" | "from_be_bytes" => result.and_then(Kind::to_type),
            _ => return Ok(None),
        };
        let (from, to) = from.zip(to).ok_or_else(|| self.unknown(name, self.kind_of(slot)))?;
        let mut parts = match &from {
            _ if from == to => return self.read(slot).map(Some),
            Type::Array(_, ..=16) => self.elements_of(slot)?,
            _ => self.read(slot).and_then(|it| self.value(it)).map(|it| self.lanes(it))?,
        };
        let converted = match (name, &parts[..], &to) {
            ("to_bits" | "from_bits", &[bits], _)
                if to.scalar().is_some() && to.size() == from.size() =>
            {
                self.function.apply(Operation::Reinterpret, to, &[bits])
            }
            ("to_le_bytes" | "to_be_bytes", &[whole], Type::Array(byte, len)) => {
                let bits = Type::of(from.scalar().unwrap_or(Scalar::Uchar).unsigned());
                let whole = self.function.apply(Operation::Reinterpret, bits, &[whole]);
                let byte = |at: usize| {
                    let shifted = self.with(
                        whole,
                        Operation::Shr,
                        8 * if name == "to_le_bytes" { at } else { len - 1 - at } as u64,
                    );
                    Term::Value(self.function.cast(shifted, Type::clone(byte)))
                };
                let bytes = (0..*len).map(byte).collect();
                return self.array(to.clone(), bytes).map(Some);
            }
            ("from_le_bytes" | "from_be_bytes", _, Type::Number(number)) if number.lanes == 1 => {
                if name == "from_le_bytes" {
                    parts.reverse();
                }
                let bits = Type::of(number.scalar.unsigned());
                let mut whole = self.function.constant(bits.clone(), 0);
                for byte in parts {
                    let both = [self.with(whole, Operation::Shl, 8), self.cast(byte, &bits)?];
                    whole = self.compute(Operation::Or, &both);
                }
                self.function.apply(Operation::Reinterpret, to, &[whole])
            }
            (_, _, Type::Array(..)) => {
                return self.array(to, parts.into_iter().map(Term::Value).collect()).map(Some);
            }
            _ => {
                let (lane, count) = lane(&to).ok_or_else(|| self.unknown(name, &from))?;
                let parts = if name == "splat" { parts.repeat(count) } else { parts };
                let lanes = parts
                    .into_iter()
                    .map(|it| self.cast(it, &lane))
                    .collect::<Lowered<Vec<_>>>()?;
                let vector = self.vector(&lanes)?;
                self.value_of(Term::Value(vector), &to)?
            }
        };
        Ok(Some(Term::Value(converted)))
    }
}
