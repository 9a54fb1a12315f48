//! How each operation is written in OpenCL C so that it means what it means in Rust.

use super::prelude::Prelude;
use crate::codegen::ir::Operation;
use crate::codegen::types::Type;
use crate::types::Scalar;

/// How loosely an expression holds together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Atom,
    Unary,
    Product,
    Sum,
    Other,
}

/// An expression whose C type is that of its value, but for an `int` in the place of a `bool`.
#[derive(Clone)]
pub(super) struct Code {
    pub text: String,
    pub level: Level,
}

impl Code {
    pub fn atom(text: impl Into<String>) -> Self {
        Self { text: text.into(), level: Level::Atom }
    }

    pub fn unary(text: String) -> Self {
        Self { text, level: Level::Unary }
    }

    /// For a position that takes nothing looser than `level`.
    pub fn within(&self, level: Level) -> String {
        if self.level > level { format!("({})", self.text) } else { self.text.clone() }
    }

    pub fn cast(&self, to: &str) -> Self {
        Self::unary(format!("({to}){}", self.within(Level::Unary)))
    }

    pub fn call(function: &str, arguments: &[&Self]) -> Self {
        let arguments = Vec::from_iter(arguments.iter().map(|it| &*it.text)).join(", ");
        Self::atom(format!("{function}({arguments})"))
    }

    fn binary(&self, sign: &str, right: &Self) -> Self {
        let (level, sides) = match sign {
            "*" | "/" | "%" => (Level::Product, [Level::Product, Level::Unary]),
            "+" | "-" => (Level::Sum, [Level::Sum, Level::Product]),
            "&" | "|" | "^" | "<<" | ">>" => (Level::Other, [Level::Unary; 2]),
            _ => (Level::Other, [Level::Sum; 2]),
        };
        Self { text: format!("{} {sign} {}", self.within(sides[0]), right.within(sides[1])), level }
    }
}

pub(super) struct Operand<'a> {
    pub code: Code,
    pub ty: &'a Type,
    /// Its value, if it is a constant integer that is not negative.
    pub known: Option<u64>,
}

/// A `bool` or a scalar, in a form that may also initialise a constant.
pub(super) fn constant(ty: &Type, bits: u64) -> Code {
    let Some(scalar) = ty.scalar() else { return Code::atom((bits != 0).to_string()) };
    let spare = 64 - 8 * scalar.size();
    let signed = (bits << spare) as i64 >> spare;
    let float = |value: f64, digits: String| {
        let (suffix, quiet) = if scalar == Scalar::Float { ("f", 1 << 22) } else { ("", 1 << 51) };
        let sign = if signed < 0 { "-" } else { "" };
        // `INFINITY` and `NAN` need not be constant expressions, and `NAN` has other bits than Rust's.
        match value {
            _ if value.is_finite() => digits,
            _ if value.is_infinite() => format!("{sign}__builtin_inf{suffix}()"),
            _ => {
                let kind = if bits & quiet == 0 { "nans" } else { "nan" };
                format!("{sign}__builtin_{kind}{suffix}(\"{:#x}\")", bits & (quiet - 1))
            }
        }
    };
    let text = match scalar {
        Scalar::Uint => format!("{bits}u"),
        Scalar::Ulong => format!("{bits}ul"),
        Scalar::Int if signed > i32::MIN.into() => signed.to_string(),
        Scalar::Long if signed > i64::MIN => format!("{signed}l"),
        Scalar::Int => format!("(int){bits}u"),
        Scalar::Long => format!("(long){bits}ul"),
        Scalar::Char | Scalar::Short => format!("({}){signed}", scalar.c_name()),
        Scalar::Uchar => format!("(uchar){bits}"),
        Scalar::Ushort | Scalar::Half => format!("(ushort){bits}"),
        Scalar::Float => {
            let value = f32::from_bits(bits as u32);
            float(value.into(), format!("{value:?}f"))
        }
        Scalar::Double => float(f64::from_bits(bits), format!("{:?}", f64::from_bits(bits))),
    };
    if text.starts_with(['-', '(']) { Code::unary(text) } else { Code::atom(text) }
}

fn sign(operation: Operation) -> &'static str {
    use Operation::*;
    match operation {
        Add => "+",
        Sub | Neg => "-",
        Mul => "*",
        Div => "/",
        Rem => "%",
        And => "&",
        Or => "|",
        Xor => "^",
        Shl => "<<",
        Shr => ">>",
        Lt => "<",
        Le => "<=",
        Gt => ">",
        Ge => ">=",
        Eq => "==",
        _ => "!=",
    }
}

/// Oclgrind's own versions of these are wrong for `long`.
fn of_longs(function: &str) -> Option<&'static str> {
    Some(match function {
        "add_sat" => {
            "long c = (ulong)a + b; return ((a ^ c) & (b ^ c)) < 0 ? (a >> 63) ^ LONG_MAX : c;"
        }
        "sub_sat" => {
            "long c = (ulong)a - b; return ((a ^ c) & (a ^ b)) < 0 ? (a >> 63) ^ LONG_MAX : c;"
        }
        "mul_hi" => "return mul_hi((ulong)a, (ulong)b) - (a >> 63 & b) - (b >> 63 & a);",
        _ => return None,
    })
}

impl Prelude {
    /// Each operand's text appears once. Of the operations on vectors, the caller asks only for those
    /// that OpenCL C defines for all values.
    pub fn operation(&mut self, operation: Operation, ty: &Type, operands: &[Operand<'_>]) -> Code {
        use Operation::*;
        let name = self.type_name(ty);
        let codes = Vec::from_iter(operands.iter().map(|it| &it.code));
        let integer = ty.integer();
        // C computes with small integers as `int`s.
        let narrow = |code: Code| {
            if integer.is_some_and(|it| it.size() < 4) { code.cast(&name) } else { code }
        };
        // Signed overflow is undefined, so sums are taken in an unsigned type.
        let wide = if ty.size() == 8 { "ulong" } else { "uint" };
        let is_risky = integer.is_some() && name != wide;
        let unsigned = |code: &Code| if is_risky { code.cast(wide) } else { code.clone() };
        let back = |code: Code| if is_risky { code.cast(&name) } else { code };
        match (operation, &codes[..]) {
            (Add | Sub | Mul, [a, b]) => back(unsigned(a).binary(sign(operation), &unsigned(b))),
            (Neg, [a]) => back(Code::unary(format!("-{}", unsigned(a).within(Level::Atom)))),
            (Div | Rem, [a, b]) => match (integer, operands[1].known) {
                (None, _) if operation == Rem => Code::call("fmod", &codes),
                (None, _) | (_, Some(1..)) => narrow(a.binary(sign(operation), b)),
                (Some(scalar), _) => Code::call(&self.division(operation, scalar), &codes),
            },
            (Shl | Shr, [a, by]) => {
                let mask = 8 * ty.size() as u64 - 1;
                let by = match operands[1].known {
                    Some(known) => Code::atom((known & mask).to_string()),
                    None => by.cast("uint").binary("&", &Code::atom(mask.to_string())),
                };
                if operation == Shl {
                    back(unsigned(a).binary("<<", &by))
                } else {
                    narrow(a.binary(">>", &by))
                }
            }
            (Not, [a]) if *ty == Type::Bool => Code::unary(format!("!{}", a.within(Level::Unary))),
            (Not, [a]) => narrow(Code::unary(format!("~{}", a.within(Level::Unary)))),
            (And | Or | Xor | Lt | Le | Gt | Ge | Eq | Ne, [a, b]) => {
                narrow(a.binary(sign(operation), b))
            }
            (Abs, [_]) if integer.is_none() => Code::call("fabs", &codes),
            (Abs, [a]) if integer.is_some_and(|it| !it.is_signed()) => Code::clone(a),
            (Abs, [_]) => {
                let body = format!("return max(a, ({name})-({wide})a);");
                Code::call(&self.helper("abs", ty, ty, "a", &body), &codes)
            }
            (Min, _) => Code::call(if integer.is_some() { "min" } else { "fmin" }, &codes),
            (Max, _) => Code::call(if integer.is_some() { "max" } else { "fmax" }, &codes),
            (Clamp, [a, low, high]) if integer.is_some() => {
                Code::call("min", &[&Code::call("max", &[a, low]), high])
            }
            (Clamp, _) => {
                let body = "return isnan(a) ? a : fmin(fmax(a, low), high);";
                Code::call(&self.helper("clamp", ty, ty, "a low high", body), &codes)
            }
            (Select, [condition, a, b]) => {
                let [condition, a, b] = [condition, a, b].map(|it| it.within(Level::Sum));
                narrow(Code { text: format!("{condition} ? {a} : {b}"), level: Level::Other })
            }
            (Cast, [a]) => self.cast(a, operands[0].ty, ty),
            (Reinterpret, _) => Code::call(&format!("as_{name}"), &codes),
            (Lane(lane), [a]) => Code::atom(format!("{}.s{lane:x}", a.within(Level::Atom))),
            (Call(function), _)
                if integer == Some(Scalar::Long) && of_longs(function).is_some() =>
            {
                Code::call(
                    &self.helper(function, ty, ty, "a b", of_longs(function).unwrap_or_default()),
                    &codes,
                )
            }
            (Call(function), _) if integer.is_none() && *ty != Type::Bool => {
                Code::call(function, &codes)
            }
            (Call(function), _) => Code::call(function, &codes).cast(&name),
            _ => Code::unary(Code::call(&format!("({name})"), &codes).text),
        }
    }

    fn cast(&mut self, code: &Code, from: &Type, to: &Type) -> Code {
        let name = self.type_name(to);
        let (verb, body) = match (from.scalar(), to.scalar()) {
            (Some(Scalar::Half), _) => {
                ("from_half", "return vload_half(0, (const half *)&a);".to_owned())
            }
            (_, Some(Scalar::Half)) => (
                "to_half",
                "ushort bits; vstore_half_rte(a, 0, (half *)&bits); return bits;".to_owned(),
            ),
            (Some(Scalar::Float | Scalar::Double), Some(to)) if to.is_integer() => {
                // By way of an int: rusticl 22.3 crashes while it compiles float to char.
                let value = if to.size() < 4 { "convert_int_sat(a)" } else { "a" };
                (to.c_name(), format!("return isnan(a) ? ({name})0 : convert_{name}_sat({value});"))
            }
            _ => return code.cast(&name),
        };
        Code::call(&self.helper(verb, to, from, "a", &body), &[code])
    }

    /// Processors trap on `x / 0` and `MIN / -1` even in a branch not taken, once it has been
    /// vectorised. So the division itself never sees those divisors.
    fn division(&mut self, operation: Operation, scalar: Scalar) -> String {
        let (ty, wide) = (Type::of(scalar), if scalar.size() == 8 { "ulong" } else { "uint" });
        let (verb, body) = match (operation, scalar.is_signed()) {
            (Operation::Div, false) => {
                ("div", "return b == 0 ? 0 : a / (b == 0 ? 1 : b);".to_owned())
            }
            (Operation::Div, true) => (
                "div",
                format!(
                    "return b == 0 ? 0 : b == -1 ? -({wide})a : ({wide})(a / (b == 0 || b == -1 ? 1 : b));"
                ),
            ),
            (_, false) => ("rem", "return b == 0 ? a : a % (b == 0 ? 1 : b);".to_owned()),
            (_, true) => ("rem", "return b == 0 ? a : a % (b == 0 || b == -1 ? 1 : b);".to_owned()),
        };
        self.helper(verb, &ty, &ty, "a b", &body)
    }

    /// rusticl's `fma` returns the product if the addend is zero, though `-0.0 + 0.0` is `0.0`.
    pub fn fma_with_signed_zeros(&mut self, ty: &Type, operands: &[Operand<'_>]) -> Code {
        let body = "return (a == 0) | (b == 0) ? a * b + c : fma(a, b, c);";
        let codes = Vec::from_iter(operands.iter().map(|it| &it.code));
        Code::call(&self.helper("fma", ty, ty, "a b c", body), &codes)
    }

    /// A function whose parameters, separated by spaces, all have the type `of`.
    fn helper(
        &mut self,
        verb: &str,
        result: &Type,
        of: &Type,
        parameters: &str,
        body: &str,
    ) -> String {
        let (result, of) = (self.type_name(result), self.type_name(of));
        self.once(format!("{verb}_of_{of}"), |_, name| {
            let parameters = Vec::from_iter(parameters.split(' ').map(|it| format!("{of} {it}")));
            format!("INLINE {result} {name}({}) {{\n    {body}\n}}", parameters.join(", "))
        })
    }

    /// The operation on two named values of one type.
    pub fn combine(&mut self, operation: Operation, ty: &Type, names: [&str; 2]) -> String {
        let operands = names.map(|it| Operand { code: Code::atom(it), ty, known: None });
        self.operation(operation, ty, &operands).text
    }
}
