//! The methods of an expression, named as on Rust's numbers. Each works element by element.

use super::{Expr, IntoExpr};
use crate::codegen::Operation::{self, Call};
use crate::ops::element::{Float, Number};

/// Methods that apply a function to `self` and to further operands of `T`.
macro_rules! methods {
    ($($(#[$doc:meta])* $method:ident($($operand:ident),*) -> $result:ty = $function:expr;)*) => {$(
        $(#[$doc])*
        pub fn $method(self $(, $operand: impl IntoExpr<'a, T>)*) -> $result {
            Expr::call($function, [self.part $(, $operand.into_expr().part)*])
        }
    )*};
}

macro_rules! comparisons {
    ($($method:ident $name:ident $symbol:literal;)*) => {methods! {$(
        #[doc = concat!("Whether `self ", $symbol, " other`.")]
        $method(other) -> Expr<'a, bool> = Operation::$name;
    )*}};
}

impl<'a, T: Number> Expr<'a, T> {
    methods! {
        /// The smaller of the two. A NaN loses to a number.
        min(other) -> Self = Operation::Min;
        /// The larger of the two. A NaN loses to a number.
        max(other) -> Self = Operation::Max;
        /// The nearest value from `low` to `high`, or `high` if that is the smaller. A NaN stays one.
        clamp(low, high) -> Self = Operation::Clamp;
        /// The absolute value. That of an integer's `MIN` wraps to `MIN`.
        abs() -> Self = Operation::Abs;
    }

    /// Converts as `as` does: integers wrap, and a float is cut off towards zero and saturates,
    /// with NaN giving 0.
    pub fn cast<U: Number>(self) -> Expr<'a, U> {
        Expr::call(Operation::Cast, [self.part.narrowed()])
    }

    comparisons! {
        lt Lt "<";
        le Le "<=";
        gt Gt ">";
        ge Ge ">=";
        eq Eq "==";
        ne Ne "!=";
    }
}

macro_rules! builtins {
    ($($method:ident $operands:tt $name:literal $summary:literal;)*) => {
        methods! { $(#[doc = $summary] $method $operands -> Self = Call($name);)* }
    };
}

/// These are as exact as OpenCL requires: to a few units in the last place, 16 for `powf`.
impl<'a, T: Float> Expr<'a, T> {
    builtins! {
        sqrt() "sqrt" "The square root.";
        cbrt() "cbrt" "The cube root.";
        exp() "exp" "`e` to this power.";
        exp2() "exp2" "2 to this power.";
        exp_m1() "expm1" "`exp() - 1`, accurate near zero.";
        ln() "log" "The natural logarithm.";
        ln_1p() "log1p" "`(1 + self).ln()`, accurate near zero.";
        log2() "log2" "The logarithm to base 2.";
        log10() "log10" "The logarithm to base 10.";
        sin() "sin" "The sine of an angle in radians.";
        cos() "cos" "The cosine of an angle in radians.";
        tan() "tan" "The tangent of an angle in radians.";
        asin() "asin" "The arcsine, in radians.";
        acos() "acos" "The arccosine, in radians.";
        atan() "atan" "The arctangent, in radians.";
        sinh() "sinh" "The hyperbolic sine.";
        cosh() "cosh" "The hyperbolic cosine.";
        tanh() "tanh" "The hyperbolic tangent.";
        erf() "erf" "The error function.";
        floor() "floor" "Rounds down.";
        ceil() "ceil" "Rounds up.";
        round() "round" "Rounds to the nearest integer, and a half away from zero.";
        trunc() "trunc" "Rounds towards zero.";
        powf(power) "pow" "`self` to a power.";
        atan2(x) "atan2" "The angle of the point `(x, self)`, in radians.";
        hypot(other) "hypot" "The length of `(self, other)`, without overflow on the way.";
        copysign(sign) "copysign" "`self` with the sign of `sign`.";
        mul_add(factor, addend) "fma" "`self * factor + addend`, rounded once.";
    }

    methods! {
        /// Whether this is NaN.
        is_nan() -> Expr<'a, bool> = Call("isnan");
        /// Whether this is neither infinite nor NaN.
        is_finite() -> Expr<'a, bool> = Call("isfinite");
    }
}

/// Conditions also combine with `&`, `|` and `!`.
impl<'a> Expr<'a, bool> {
    /// `yes` where this holds and `no` elsewhere.
    pub fn select<T: Number>(
        self,
        yes: impl IntoExpr<'a, T>,
        no: impl IntoExpr<'a, T>,
    ) -> Expr<'a, T> {
        Expr::call(Operation::Select, [self.part, yes.into_expr().part, no.into_expr().part])
    }

    /// 1 where this holds and 0 elsewhere. Sum it to count.
    pub fn cast<U: Number>(self) -> Expr<'a, U> {
        Expr::call(Operation::Cast, [self.part])
    }
}
