//! The methods of `f32` and `f64`.

use crate::codegen::Operation::*;
use crate::codegen::{Type, Value};
use crate::kernel::lower::state::{Lowered, Lowerer};
use crate::kernel::lower::terms::Term;
use crate::types::Scalar;

/// The methods that are a function of OpenCL C, by their number of operands.
const FUNCTIONS: [&[(&str, &str)]; 3] = [
    &[
        ("sqrt", "sqrt"),
        ("cbrt", "cbrt"),
        ("exp", "exp"),
        ("exp2", "exp2"),
        ("exp_m1", "expm1"),
        ("ln", "log"),
        ("ln_1p", "log1p"),
        ("log2", "log2"),
        ("log10", "log10"),
        ("sin", "sin"),
        ("cos", "cos"),
        ("tan", "tan"),
        ("asin", "asin"),
        ("acos", "acos"),
        ("atan", "atan"),
        ("sinh", "sinh"),
        ("cosh", "cosh"),
        ("tanh", "tanh"),
        ("asinh", "asinh"),
        ("acosh", "acosh"),
        ("atanh", "atanh"),
        ("floor", "floor"),
        ("ceil", "ceil"),
        ("round", "round"),
        ("round_ties_even", "rint"),
        ("trunc", "trunc"),
    ],
    &[("powf", "pow"), ("atan2", "atan2"), ("hypot", "hypot"), ("copysign", "copysign")],
    &[("mul_add", "fma")],
];

impl Lowerer<'_> {
    pub fn float_method(
        &mut self,
        name: &str,
        scalar: Scalar,
        operands: &[Value],
    ) -> Lowered<Option<Term>> {
        let table = FUNCTIONS.get(operands.len().wrapping_sub(1)).copied().unwrap_or_default();
        if let Some((_, function)) = table.iter().find(|it| it.0 == name) {
            return Ok(Some(Term::Value(self.compute(Call(function), operands))));
        }
        let bits = |single: f32, double: f64| {
            if scalar == Scalar::Float { single.to_bits().into() } else { double.to_bits() }
        };
        let (ty, one) = (Type::of(scalar), bits(1.0, 1.0));
        let value = match (name, operands) {
            ("abs", [_]) => self.compute(Abs, operands),
            ("min", [_, _]) => self.compute(Min, operands),
            ("max", [_, _]) => self.compute(Max, operands),
            ("clamp", &[a, low, high]) => {
                self.check_bounds(low, high);
                let is_low = self.compare(Lt, a, low);
                let raised = self.compute(Select, &[is_low, low, a]);
                let is_high = self.compare(Gt, raised, high);
                self.compute(Select, &[is_high, high, raised])
            }
            ("is_nan", [_]) => self.function.apply(Call("isnan"), Type::Bool, operands),
            ("is_finite", [_]) => self.function.apply(Call("isfinite"), Type::Bool, operands),
            ("is_infinite", [_]) => self.function.apply(Call("isinf"), Type::Bool, operands),
            ("is_sign_negative" | "is_sign_positive", [_]) => {
                let pattern =
                    self.function.apply(Reinterpret, Type::of(scalar.unsigned()), operands);
                self.with(
                    pattern,
                    if name == "is_sign_negative" { Ge } else { Lt },
                    bits(-0.0, -0.0),
                )
            }
            ("signum", &[a]) => {
                let one = self.like(a, one);
                let choices = [
                    self.function.apply(Call("isnan"), Type::Bool, &[a]),
                    a,
                    self.compute(Call("copysign"), &[one, a]),
                ];
                self.compute(Select, &choices)
            }
            ("recip", &[a]) => {
                let one = self.like(a, one);
                self.compute(Div, &[one, a])
            }
            ("fract", &[a]) => {
                let whole = self.compute(Call("trunc"), &[a]);
                self.compute(Sub, &[a, whole])
            }
            ("log", &[a, base]) => {
                let logarithms = [a, base].map(|it| self.compute(Call("log"), &[it]));
                self.compute(Div, &logarithms)
            }
            ("powi", &[a, power]) => match self.function.constant_bits(power).map(|it| it as i32) {
                Some(known) => {
                    let one = self.like(a, one);
                    let product = self.by_squaring(one, a, known.unsigned_abs().into());
                    if known < 0 { self.compute(Div, &[one, product]) } else { product }
                }
                None => self.function.apply(Call("pown"), ty, operands),
            },
            ("sin_cos", [_]) => {
                return Ok(Some(Term::Tuple(
                    ["sin", "cos"].map(|it| Term::Value(self.compute(Call(it), operands))).into(),
                )));
            }
            ("to_degrees", &[a]) => self.with(a, Mul, bits(1f32.to_degrees(), 1f64.to_degrees())),
            ("to_radians", &[a]) => self.with(a, Mul, bits(1f32.to_radians(), 1f64.to_radians())),
            ("rem_euclid", &[_, b]) => {
                let rest = self.compute(Rem, operands);
                self.euclid_rest(rest, b)
            }
            ("div_euclid", &[_, b]) => {
                let (exact, rest) = (self.compute(Div, operands), self.compute(Rem, operands));
                let quotient = self.compute(Call("trunc"), &[exact]);
                self.euclid_quotient(quotient, rest, b, one)
            }
            _ => return Ok(None),
        };
        Ok(Some(Term::Value(value)))
    }

    /// For `clamp`, of integers too.
    pub fn check_bounds(&mut self, low: Value, high: Value) {
        let holds = self.compare(Le, low, high);
        self.ensure(holds, &["`clamp` got the least value ", " and the greatest "], &[low, high]);
    }

    /// From the remainder of a division that rounds towards zero.
    pub fn euclid_rest(&mut self, rest: Value, divisor: Value) -> Value {
        let size = self.compute(Abs, &[divisor]);
        let choices = [self.with(rest, Lt, 0), self.compute(Add, &[rest, size]), rest];
        self.compute(Select, &choices)
    }

    /// `one` is the bits of that number.
    pub fn euclid_quotient(
        &mut self,
        quotient: Value,
        rest: Value,
        divisor: Value,
        one: u64,
    ) -> Value {
        let choices = [
            self.with(divisor, Gt, 0),
            self.with(quotient, Sub, one),
            self.with(quotient, Add, one),
        ];
        let choices = [self.with(rest, Lt, 0), self.compute(Select, &choices), quotient];
        self.compute(Select, &choices)
    }
}
