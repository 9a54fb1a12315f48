//! The methods of integers, as in a release build.

use crate::codegen::Operation::*;
use crate::codegen::{Action, Operation, Type, Value};
use crate::kernel::lower::state::{Lowered, Lowerer};
use crate::kernel::lower::terms::Term;
use crate::types::Scalar;

impl Lowerer<'_> {
    pub fn integer_method(
        &mut self,
        name: &str,
        scalar: Scalar,
        operands: &[Value],
    ) -> Lowered<Option<Term>> {
        let (ty, unsigned, is_signed) =
            (Type::of(scalar), Type::of(scalar.unsigned()), scalar.is_signed());
        let width = 8 * scalar.size() as u64;
        let value = match (name, operands) {
            ("min", [_, _]) => self.compute(Min, operands),
            ("max", [_, _]) => self.compute(Max, operands),
            ("clamp", &[a, low, high]) => {
                self.check_bounds(low, high);
                let raised = self.compute(Max, &[a, low]);
                self.compute(Min, &[raised, high])
            }
            ("wrapping_add", [_, _]) => self.compute(Add, operands),
            ("wrapping_sub", [_, _]) => self.compute(Sub, operands),
            ("wrapping_mul", [_, _]) => self.compute(Mul, operands),
            ("wrapping_div", &[a, b]) => self.divide(Div, a, b, false),
            ("wrapping_rem", &[a, b]) => self.divide(Rem, a, b, false),
            ("wrapping_neg", [_]) => self.compute(Neg, operands),
            ("wrapping_shl", [_, _]) => self.function.apply(Shl, ty, operands),
            ("wrapping_shr", [_, _]) => self.function.apply(Shr, ty, operands),
            ("pow" | "wrapping_pow", &[base, exponent]) => self.power(base, exponent)?,
            ("saturating_add", [_, _]) => self.compute(Call("add_sat"), operands),
            ("saturating_sub", [_, _]) => self.compute(Call("sub_sat"), operands),
            ("saturating_mul", &[a, b]) => {
                let (product, overflows) = self.overflowing(Mul, scalar, a, b);
                let mut limit = self.like(a, scalar.integer_max().unwrap_or(0));
                if is_signed {
                    let signs = self.compute(Xor, &[a, b]);
                    let flip = self.with(signs, Shr, width - 1);
                    limit = self.compute(Xor, &[limit, flip]);
                }
                self.compute(Select, &[overflows, limit, product])
            }
            ("overflowing_add" | "overflowing_sub" | "overflowing_mul", &[a, b]) => {
                let operation = if name.ends_with("add") {
                    Add
                } else if name.ends_with("sub") {
                    Sub
                } else {
                    Mul
                };
                let (result, overflows) = self.overflowing(operation, scalar, a, b);
                return Ok(Some(Term::Tuple(vec![Term::Value(result), Term::Value(overflows)])));
            }
            ("abs_diff", &[a, b]) => {
                let ends = [self.compute(Max, &[a, b]), self.compute(Min, &[a, b])];
                let difference = self.compute(Sub, &ends);
                self.function.cast(difference, unsigned)
            }
            ("div_euclid", &[a, b]) => {
                let (quotient, rest) = (self.divide(Div, a, b, true), self.compute(Rem, &[a, b]));
                self.euclid_quotient(quotient, rest, b, 1)
            }
            ("rem_euclid", &[a, b]) => {
                let rest = self.divide(Rem, a, b, true);
                if is_signed { self.euclid_rest(rest, b) } else { rest }
            }
            ("isqrt", &[a]) => self.root(a, scalar)?,
            ("ilog2", &[a]) => {
                let is_positive = self.with(a, Gt, 0);
                self.ensure(is_positive, &["argument of integer logarithm must be positive"], &[]);
                let zeros = self.count(Call("clz"), a);
                self.with(zeros, Xor, width - 1)
            }
            (_, &[a]) if name.ends_with("_ones") || name.ends_with("_zeros") => {
                let counts_set = matches!(name, "count_ones" | "leading_zeros" | "trailing_zeros");
                let bits = if counts_set { a } else { self.compute(Not, &[a]) };
                match name.split('_').next() {
                    Some("count") => self.count(Call("popcount"), bits),
                    Some("leading") => self.count(Call("clz"), bits),
                    _ => {
                        let both = [self.compute(Not, &[bits]), self.with(bits, Sub, 1)];
                        let below = self.compute(And, &both);
                        self.count(Call("popcount"), below)
                    }
                }
            }
            ("rotate_left" | "rotate_right", &[a, by]) => {
                let by = if name == "rotate_left" { by } else { self.compute(Neg, &[by]) };
                let by = self.with(by, And, width - 1);
                let both = [a, by].map(|it| self.function.cast(it, unsigned.clone()));
                let turned = self.compute(Call("rotate"), &both);
                self.function.cast(turned, ty)
            }
            ("swap_bytes" | "reverse_bits", &[a]) => {
                let mut bits = self.function.cast(a, unsigned);
                let least = if name == "swap_bytes" { 8 } else { 1 };
                for run in
                    [1, 2, 4, 8, 16, 32].into_iter().filter(|run| (least..width).contains(run))
                {
                    let mask = u64::MAX / ((1 << run) + 1);
                    let (low, high) = (self.with(bits, And, mask), self.with(bits, Shr, run));
                    let swapped = [self.with(low, Shl, run), self.with(high, And, mask)];
                    bits = self.compute(Or, &swapped);
                }
                self.function.cast(bits, ty)
            }
            _ if is_signed => {
                return Ok(self.signed_method(name, unsigned, operands).map(Term::Value));
            }
            _ => return Ok(self.unsigned_method(name, scalar, operands).map(Term::Value)),
        };
        Ok(Some(Term::Value(value)))
    }

    fn signed_method(&mut self, name: &str, unsigned: Type, operands: &[Value]) -> Option<Value> {
        let &[a] = operands else { return None };
        Some(match name {
            "abs" | "wrapping_abs" => self.compute(Abs, &[a]),
            "unsigned_abs" => {
                let size = self.compute(Abs, &[a]);
                self.function.cast(size, unsigned)
            }
            "signum" => {
                let raised = self.with(a, Max, u64::MAX);
                self.with(raised, Min, 1)
            }
            "is_negative" => self.with(a, Lt, 0),
            "is_positive" => self.with(a, Gt, 0),
            "cast_unsigned" => self.function.cast(a, unsigned),
            _ => return None,
        })
    }

    fn unsigned_method(&mut self, name: &str, scalar: Scalar, operands: &[Value]) -> Option<Value> {
        Some(match (name, operands) {
            ("div_ceil", &[a, b]) => {
                let b = self.nonzero(b, "attempt to divide by zero");
                self.divide_up(a, b)
            }
            ("next_multiple_of", &[a, b]) => {
                let rest = self.divide(Rem, a, b, false);
                let (is_multiple, gap) = (self.with(rest, Eq, 0), self.compute(Sub, &[b, rest]));
                let next = self.compute(Add, &[a, gap]);
                self.compute(Select, &[is_multiple, a, next])
            }
            ("is_multiple_of", [_, _]) => {
                let rest = self.compute(Rem, operands);
                self.with(rest, Eq, 0)
            }
            ("is_power_of_two", &[a]) => {
                let ones = self.count(Call("popcount"), a);
                self.with(ones, Eq, 1)
            }
            ("next_power_of_two", &[a]) => {
                let (is_small, below) = (self.with(a, Le, 1), self.with(a, Sub, 1));
                let (all, zeros) = (self.like(a, u64::MAX), self.compute(Call("clz"), &[below]));
                let mask = self.compute(Shr, &[all, zeros]);
                let choices = [is_small, self.like(a, 1), self.with(mask, Add, 1)];
                self.compute(Select, &choices)
            }
            ("cast_signed", &[a]) => {
                let signed =
                    Scalar::ALL.iter().find(|it| it.is_signed() && it.size() == scalar.size())?;
                self.function.cast(a, Type::of(*signed))
            }
            _ => return None,
        })
    }

    /// Of unsigned integers, the second of which is not zero.
    pub fn divide_up(&mut self, a: Value, b: Value) -> Value {
        let (quotient, rest) = (self.compute(Div, &[a, b]), self.compute(Rem, &[a, b]));
        let is_uneven = self.with(rest, Ne, 0);
        let carry = self.function.cast(is_uneven, self.ty(a));
        self.compute(Add, &[quotient, carry])
    }

    /// A count of bits, as a `u32`.
    fn count(&mut self, function: Operation, bits: Value) -> Value {
        let (count, width) = (self.compute(function, &[bits]), 8 * self.ty(bits).size() as u64);
        self.function.bound(count, (0, width));
        self.function.cast(count, Type::U32)
    }

    fn overflowing(
        &mut self,
        operation: Operation,
        scalar: Scalar,
        a: Value,
        b: Value,
    ) -> (Value, Value) {
        let result = self.compute(operation, &[a, b]);
        let (exact, kept) = match operation {
            Mul if scalar.is_signed() => (
                self.compute(Call("mul_hi"), &[a, b]),
                self.with(result, Shr, 8 * scalar.size() as u64 - 1),
            ),
            Mul => (self.compute(Call("mul_hi"), &[a, b]), self.like(a, 0)),
            _ => (
                self.compute(Call(if operation == Add { "add_sat" } else { "sub_sat" }), &[a, b]),
                result,
            ),
        };
        (result, self.compare(Ne, exact, kept))
    }

    fn power(&mut self, base: Value, exponent: Value) -> Lowered<Value> {
        let one = self.like(base, 1);
        if let Some(known) = self.function.constant_bits(exponent) {
            return Ok(self.by_squaring(one, base, known));
        }
        let (result, square) = (self.spill(one), self.spill(base));
        let (all, zeros) = (self.like(exponent, 32), self.count(Call("clz"), exponent));
        let bits = self.compute(Sub, &[all, zeros]);
        self.count_to(bits, |this, bit| {
            let [so_far, factor] = [&result, &square].map(|it| this.function.load(it.clone()));
            let shifted = this.compute(Shr, &[exponent, bit]);
            let lowest = this.with(shifted, And, 1);
            let choices = [this.with(lowest, Ne, 0), this.compute(Mul, &[so_far, factor]), so_far];
            let new = [
                (&result, this.compute(Select, &choices)),
                (&square, this.compute(Mul, &[factor, factor])),
            ];
            new.into_iter()
                .for_each(|(to, value)| this.function.push(Action::Store(to.clone(), value)));
            Ok(())
        })?;
        Ok(self.function.load(result))
    }

    pub fn by_squaring(&mut self, one: Value, mut base: Value, mut exponent: u64) -> Value {
        let mut result = None;
        while exponent > 0 {
            if exponent & 1 == 1 {
                result = Some(result.map_or(base, |it| self.compute(Mul, &[it, base])));
            }
            (base, exponent) = (self.compute(Mul, &[base, base]), exponent >> 1);
        }
        result.unwrap_or(one)
    }

    /// Finds one bit in each round, from the highest.
    fn root(&mut self, a: Value, scalar: Scalar) -> Lowered<Value> {
        let is_natural = self.with(a, Ge, 0);
        self.ensure(is_natural, &["argument of integer square root cannot be negative"], &[]);
        let (square, half) =
            (self.function.cast(a, Type::of(scalar.unsigned())), 4 * scalar.size() as u64);
        let [zero, rounds, top] = [0, half, 1 << (half - 1)].map(|it| self.like(square, it));
        let root = self.spill(zero);
        self.count_to(rounds, |this, round| {
            let both = [this.function.load(root.clone()), this.compute(Shr, &[top, round])];
            let guess = this.compute(Or, &both);
            let squared = this.compute(Mul, &[guess, guess]);
            let fits = this.compare(Le, squared, square);
            let better = this.compute(Select, &[fits, guess, both[0]]);
            this.function.push(Action::Store(root.clone(), better));
            Ok(())
        })?;
        let root = self.function.load(root);
        Ok(self.function.cast(root, Type::of(scalar)))
    }
}
