//! Functions of each element.

use crate::array::complex::Complex;
use crate::array::element::{Element, Float, Inexact, Integer, Number, Real};
use crate::array::expr::{Expr, IntoExpr, number};
use crate::array::graphs::elementwise::{self, extreme};
use crate::array::graphs::{Parts, common_shape, complex};
use crate::codegen::Operation::{self, And, Call, Max, Min, Or};

methods! {
    /// For all elements.
    for[T: Element] T;

    /// Converts as `as` does: integers wrap, and a float is cut off towards zero and saturates, with NaN
    /// giving 0. To `bool` it asks whether an element is not zero. A complex number has no real type to
    /// go to, which is an `Argument` error.
    #[doc(alias = "astype")]
    fn cast[U: Element]() -> Expr<'a, 'ctx, U> = |x, _| x.cast(U::PART, U::IS_COMPLEX);
    /// Whether `self == other`.
    fn eq(other: impl IntoExpr<'a, 'ctx, T>) -> Expr<'a, 'ctx, bool>
        = |x, call| x.compute_with(&call.take(other)?, |a, b| a.eq(b)).map(|it| it.joined_by(And));
    /// Whether `self != other`.
    fn ne(other: impl IntoExpr<'a, 'ctx, T>) -> Expr<'a, 'ctx, bool>
        = |x, call| x.compute_with(&call.take(other)?, |a, b| a.ne(b)).map(|it| it.joined_by(Or));
    /// Zeros in its shape. They take no memory.
    fn zeros_like() -> Expr<'a, 'ctx, T> = |x, _| Ok(x.each(|it| it.alike(0.0).broadcast(&it.shape)));
    /// Ones in its shape.
    fn ones_like() -> Expr<'a, 'ctx, T>
        = |x, _| Parts::real(x.re.alike(1.0)).with_imaginary_part(T::IS_COMPLEX).broadcast(x.shape());
    /// One value in its shape.
    fn full_like(value: T) -> Expr<'a, 'ctx, T> = |x, _| number(value).broadcast(x.shape());
}

methods! {
    /// For conditions, which also combine with `&`, `|`, `^` and `!`.
    for[] bool;

    /// `yes` where this holds and `no` elsewhere. All three broadcast.
    #[doc(alias = "where")]
    fn select[U: Element](yes: impl IntoExpr<'a, 'ctx, U>, no: impl IntoExpr<'a, 'ctx, U>) -> Expr<'a, 'ctx, U>
        = |x, call| x.select(&call.take(yes)?, &call.take(no)?);
}

methods! {
    /// For numbers.
    for[T: Number] T;

    /// The absolute value. That of an integer's `MIN` wraps to `MIN`.
    fn abs() -> Expr<'a, 'ctx, T::Part> = |x, _| x.abs();
    /// The square.
    #[doc(alias = "square")]
    fn pow2() -> Expr<'a, 'ctx, T> = |x, _| x.binary(&x, |a, b| a * b, complex::mul);
    /// The number divided by its absolute value: -1 or 1 if it is real. Unlike in Rust, zero stays zero.
    #[doc(alias = "sign")]
    fn signum() -> Expr<'a, 'ctx, T> = |x, _| x.unary(elementwise::signum, complex::signum);
    /// The nearest integer. Unlike in Rust, a half goes to the even one.
    fn round() -> Expr<'a, 'ctx, T> = |x, _| x.rounded("rint");
    /// The real part.
    #[doc(alias = "real")]
    fn re() -> Expr<'a, 'ctx, T::Part> = |x, _| Ok(Parts::real(x.re));
    /// The imaginary part.
    #[doc(alias = "imag")]
    fn im() -> Expr<'a, 'ctx, T::Part>
        = |x, _| Ok(Parts::real(x.im.clone().unwrap_or_else(|| x.re.alike(0.0).broadcast(x.shape()))));
    /// The complex conjugate.
    fn conj() -> Expr<'a, 'ctx, T> = |x, _| Ok(x.conj());
    /// Whether it is NaN, or has a part that is.
    fn is_nan() -> Expr<'a, 'ctx, bool> = |x, _| x.test("isnan", false, Or);
    /// Whether it is infinite, or has a part that is.
    fn is_infinite() -> Expr<'a, 'ctx, bool> = |x, _| x.test("isinf", false, Or);
    /// Whether no part is infinite or NaN.
    fn is_finite() -> Expr<'a, 'ctx, bool> = |x, _| x.test("isfinite", true, And);
}

/// Rows for functions of two arrays that are real.
macro_rules! of_two {
    ($(#[$heading:meta])* $bound:ident; $($(#[$doc:meta])* $name:ident($other:ident) -> $result:ty = $work:expr;)*) => {
        methods! {
            $(#[$heading])* for[T: $bound] T;
            $($(#[$doc])* fn $name($other: impl IntoExpr<'a, 'ctx, T>) -> Expr<'a, 'ctx, $result>
                = |x, call| x.compute_with(&call.take($other)?, $work);)*
        }
    };
}

of_two! {
    /// For two integers or floats.
    Real;

    /// Whether `self < other`.
    lt(other) -> bool = |a, b| a.lt(b);
    /// Whether `self <= other`.
    le(other) -> bool = |a, b| a.le(b);
    /// Whether `self > other`.
    gt(other) -> bool = |a, b| a.gt(b);
    /// Whether `self >= other`.
    ge(other) -> bool = |a, b| a.ge(b);
    /// The larger of the two. A NaN wins.
    maximum(other) -> T = |a, b| extreme(a, Max, b);
    /// The smaller of the two. A NaN wins.
    minimum(other) -> T = |a, b| extreme(a, Min, b);
    /// The quotient, rounded down, as Python's `//`. For integers, `/` rounds towards zero.
    floor_divide(divisor) -> T = elementwise::floor_divide;
    /// What `floor_divide` leaves, which has the sign of the divisor. That of `%` has the sign of `self`.
    remainder(divisor) -> T = elementwise::remainder;
}

methods! {
    /// For integers and floats.
    for[T: Real] T;

    /// The nearest value from `low` to `high`, or `high` if that is the smaller. Any NaN gives NaN.
    #[doc(alias = "clip")]
    fn clamp(low: impl IntoExpr<'a, 'ctx, T>, high: impl IntoExpr<'a, 'ctx, T>) -> Expr<'a, 'ctx, T> = |x, call| {
        let raised = x.compute_with(&call.take(low)?, |a, b| extreme(a, Max, b))?;
        raised.compute_with(&call.take(high)?, |a, b| extreme(a, Min, b))
    };
    /// Rounds down.
    fn floor() -> Expr<'a, 'ctx, T> = |x, _| x.rounded("floor");
    /// Rounds up.
    fn ceil() -> Expr<'a, 'ctx, T> = |x, _| x.rounded("ceil");
    /// Rounds towards zero.
    fn trunc() -> Expr<'a, 'ctx, T> = |x, _| x.rounded("trunc");
}

of_two! {
    /// For integers.
    Integer;

    /// `self` to a power, which wraps. A negative power gives 0, unless `self` is 1 or -1.
    pow(power) -> T = elementwise::integer_power;
}

of_two! {
    /// For two floats.
    Float;

    /// The angle of the point `(x, self)`, in radians.
    atan2(x) -> T = |a, b| a.with(Call("atan2"), b);
    /// The length of `(self, other)`, without overflow on the way.
    hypot(other) -> T = |a, b| a.with(Call("hypot"), b);
    /// `self` with the sign of `sign`.
    copysign(sign) -> T = |a, b| a.with(Call("copysign"), b);
    /// `(self.exp() + other.exp()).ln()`, without overflow on the way.
    #[doc(alias = "logaddexp")]
    ln_add_exp(other) -> T = elementwise::ln_add_exp;
}

methods! {
    /// For floats.
    for[T: Float] T;

    /// The cube root.
    fn cbrt() -> Expr<'a, 'ctx, T> = |x, _| x.compute(|it| it.call("cbrt"));
    /// 2 to this power.
    fn exp2() -> Expr<'a, 'ctx, T> = |x, _| x.compute(|it| it.call("exp2"));
    /// The error function.
    fn erf() -> Expr<'a, 'ctx, T> = |x, _| x.compute(|it| it.call("erf"));
    /// Whether its sign bit is set, as that of `-0.0` is.
    #[doc(alias = "signbit")]
    fn is_sign_negative() -> Expr<'a, 'ctx, bool> = |x, _| {
        let bits = x.re.apply(Operation::Reinterpret, x.re.ty.unsigned());
        Ok(Parts::real(bits.ge(bits.ty.with_bits(bits.ty.top_bit()))))
    };
    /// The next float in the direction of `to`.
    fn next_after(to: impl IntoExpr<'a, 'ctx, T>) -> Expr<'a, 'ctx, T> = |x, call| {
        let to = call.take(to)?;
        common_shape([x.shape(), to.shape()]).map(|_| x.zip(&to, elementwise::next_after))
    };
}

macro_rules! complex_from_parts {
    ($($part:ty)*) => {$(methods! {
        for[] $part;

        /// Complex numbers with these real parts, and imaginary parts that broadcast with them.
        fn with_im(im: impl IntoExpr<'a, 'ctx, $part>) -> Expr<'a, 'ctx, Complex<$part>> = |x, call| {
            let im = call.take(im)?;
            common_shape([x.shape(), im.shape()]).map(|_| Parts::complex(x.re, im.re))
        };
    })*};
}
complex_from_parts!(f32 f64);

/// Rows for functions that OpenCL C has for real numbers.
macro_rules! functions {
    ($($name:ident $function:literal $summary:literal;)*) => {
        methods! {
            /// For floats and complex numbers. A complex function takes its principal branch.
            for[T: Inexact] T;

            $(#[doc = $summary]
            fn $name() -> Expr<'a, 'ctx, T> = |x, _| x.unary(|it| it.call($function), complex::$name);)*
            /// `1 / self`.
            #[doc(alias = "reciprocal")]
            fn recip() -> Expr<'a, 'ctx, T> = |x, _| x.unary(|it| it.alike(1.0) / it, complex::recip);
            /// `self` to a power.
            fn powf(power: impl IntoExpr<'a, 'ctx, T>) -> Expr<'a, 'ctx, T>
                = |x, call| x.binary(&call.take(power)?, |a, b| a.with(Call("pow"), b), complex::pow);
            /// `self` to a whole power, by multiplying. Each power builds a kernel of its own.
            fn powi(power: i32) -> Expr<'a, 'ctx, T> = |x, _| elementwise::whole_power(&x, power);
        }
    };
}

functions! {
    sqrt "sqrt" "The square root.";
    exp "exp" "`e` to this power.";
    exp_m1 "expm1" "`exp() - 1`, accurate near zero.";
    ln "log" "The natural logarithm.";
    ln_1p "log1p" "`(1 + self).ln()`, accurate near zero.";
    log2 "log2" "The logarithm to base 2.";
    log10 "log10" "The logarithm to base 10.";
    sin "sin" "The sine of an angle in radians.";
    cos "cos" "The cosine of an angle in radians.";
    tan "tan" "The tangent of an angle in radians.";
    asin "asin" "The arcsine, in radians.";
    acos "acos" "The arccosine, in radians.";
    atan "atan" "The arctangent, in radians.";
    sinh "sinh" "The hyperbolic sine.";
    cosh "cosh" "The hyperbolic cosine.";
    tanh "tanh" "The hyperbolic tangent.";
    asinh "asinh" "The inverse hyperbolic sine.";
    acosh "acosh" "The inverse hyperbolic cosine.";
    atanh "atanh" "The inverse hyperbolic tangent.";
}
