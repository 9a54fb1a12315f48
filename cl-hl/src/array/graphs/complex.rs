//! Functions of complex numbers, from those of their parts. Each takes its principal branch, and the sign
//! of a zero part chooses the side of a cut. The inverse functions follow Kahan's "Branch cuts for complex
//! elementary functions".

use crate::codegen::Operation;
use crate::fusion::Node;

/// The real and the imaginary part.
pub type Pair<'a> = [Node<'a>; 2];

pub(super) fn call<'a>(function: &'static str, a: &Node<'a>, b: &Node<'a>) -> Node<'a> {
    a.with(Operation::Call(function), b)
}

fn scaled<'a>(z: Pair<'a>, by: f64) -> Pair<'a> {
    z.map(|part| part * by)
}

fn times_i<'a>([a, b]: &Pair<'a>) -> Pair<'a> {
    [-b, a.clone()]
}

fn over_i<'a>([a, b]: Pair<'a>) -> Pair<'a> {
    [b, -a]
}

pub fn add<'a>([a, b]: &Pair<'a>, [c, d]: &Pair<'a>) -> Pair<'a> {
    [a + c, b + d]
}

pub fn sub<'a>([a, b]: &Pair<'a>, [c, d]: &Pair<'a>) -> Pair<'a> {
    [a - c, b - d]
}

pub fn mul<'a>([a, b]: &Pair<'a>, [c, d]: &Pair<'a>) -> Pair<'a> {
    [a * c - b * d, a * d + b * c]
}

/// The divisor is scaled first, so that its square cannot overflow.
pub fn div<'a>([a, b]: &Pair<'a>, [c, d]: &Pair<'a>) -> Pair<'a> {
    let size = c.abs().with(Operation::Max, d.abs());
    let (x, y) = (c / &size, d / &size);
    let divisor = c * &x + d * &y;
    [(a * &x + b * &y) / &divisor, (b * &x - a * &y) / &divisor]
}

pub fn recip<'a>(z: &Pair<'a>) -> Pair<'a> {
    div(&[z[0].alike(1.0), z[0].alike(0.0)], z)
}

pub fn abs<'a>([a, b]: &Pair<'a>) -> Node<'a> {
    call("hypot", a, b)
}

pub fn signum<'a>(z: &Pair<'a>) -> Pair<'a> {
    let size = abs(z);
    z.each_ref().map(|part| size.ne(0).select(&(part / &size), 0))
}

pub fn exp<'a>([a, b]: &Pair<'a>) -> Pair<'a> {
    let size = a.call("exp");
    [&size * b.call("cos"), b.eq(0).select(b, size * b.call("sin"))]
}

pub fn exp_m1<'a>(z @ [a, b]: &Pair<'a>) -> Pair<'a> {
    let (half, [_, im]) = ((b * 0.5).call("sin"), exp(z));
    [a.call("expm1") * b.call("cos") - &half * &half * 2, im]
}

pub fn ln<'a>(z @ [a, b]: &Pair<'a>) -> Pair<'a> {
    [abs(z).call("log"), call("atan2", b, a)]
}

pub fn ln_1p<'a>(z @ [a, b]: &Pair<'a>) -> Pair<'a> {
    let [far, angle] = ln(&[a + 1, b.clone()]);
    let near = (a * (a + 2) + b * b).call("log1p") * 0.5;
    [abs(z).lt(0.5).select(&near, far), angle]
}

pub fn log2<'a>(z: &Pair<'a>) -> Pair<'a> {
    scaled(ln(z), std::f64::consts::LOG2_E)
}

pub fn log10<'a>(z: &Pair<'a>) -> Pair<'a> {
    scaled(ln(z), std::f64::consts::LOG10_E)
}

pub fn sqrt<'a>(z @ [a, b]: &Pair<'a>) -> Pair<'a> {
    let large = (a.abs() * 0.5 + abs(z) * 0.5).call("sqrt");
    let (small, is_left) = (large.ne(0).select(&(b.abs() / (&large * 2)), 0), a.lt(0));
    [is_left.select(&small, &large), call("copysign", &is_left.select(&large, &small), b)]
}

pub fn pow<'a>(z: &Pair<'a>, power: &Pair<'a>) -> Pair<'a> {
    let [is_zero, is_empty] = [z, power].map(|[a, b]| a.eq(0) & b.eq(0));
    let ([re, im], is_plain) = (exp(&mul(power, &ln(z))), &is_empty | is_zero & power[0].gt(0));
    [is_plain.select(&is_empty.cast(re.ty), re), (!is_plain).select(&im, 0)]
}

pub fn sinh<'a>([a, b]: &Pair<'a>) -> Pair<'a> {
    [a.call("sinh") * b.call("cos"), a.call("cosh") * b.call("sin")]
}

pub fn cosh<'a>([a, b]: &Pair<'a>) -> Pair<'a> {
    [a.call("cosh") * b.call("cos"), a.call("sinh") * b.call("sin")]
}

pub fn tanh<'a>([a, b]: &Pair<'a>) -> Pair<'a> {
    // Past 20 the result is ±1 to the last digit, and the squares would overflow.
    let near = a.abs().gt(20).select(&call("copysign", &a.alike(20.0), a), a);
    let (t, s) = (b.call("tan"), near.call("sinh"));
    let beta = &t * &t + 1;
    let divisor = (&beta * &s) + s.alike(1.0) / &s;
    let re = s.eq(0).select(&s, &beta * near.call("cosh") / divisor);
    [re, t / (beta * &s * &s + 1)]
}

pub fn sin<'a>(z: &Pair<'a>) -> Pair<'a> {
    over_i(sinh(&times_i(z)))
}

pub fn cos<'a>(z: &Pair<'a>) -> Pair<'a> {
    cosh(&times_i(z))
}

pub fn tan<'a>(z: &Pair<'a>) -> Pair<'a> {
    over_i(tanh(&times_i(z)))
}

/// The square roots of `1 - z` and of `1 + z`.
fn roots<'a>([a, b]: &Pair<'a>) -> [Pair<'a>; 2] {
    [sqrt(&[-a + 1, -b]), sqrt(&[a + 1, b.clone()])]
}

pub fn asin<'a>(z: &Pair<'a>) -> Pair<'a> {
    let [[a, b], [c, d]] = &roots(z);
    [call("atan2", &z[0], &(a * c - b * d)), (a * d - b * c).call("asinh")]
}

pub fn acos<'a>(z: &Pair<'a>) -> Pair<'a> {
    let [[a, b], [c, d]] = &roots(z);
    [call("atan2", a, c) * 2, (c * b - d * a).call("asinh")]
}

pub fn acosh<'a>([re, im]: &Pair<'a>) -> Pair<'a> {
    let [[a, b], [c, d]] = &[re - 1, re + 1].map(|re| sqrt(&[re, im.clone()]));
    [(a * c + b * d).call("asinh"), call("atan2", b, c) * 2]
}

pub fn asinh<'a>(z: &Pair<'a>) -> Pair<'a> {
    over_i(asin(&times_i(z)))
}

pub fn atanh<'a>(z @ [a, b]: &Pair<'a>) -> Pair<'a> {
    scaled(sub(&ln_1p(z), &ln_1p(&[-a, -b])), 0.5)
}

pub fn atan<'a>(z: &Pair<'a>) -> Pair<'a> {
    over_i(atanh(&times_i(z)))
}
