//! Operations on each element, where the IR has none with the standard's meaning.

use super::complex::{self, Pair, call};
use super::parts::{Parts, common_shape};
use crate::codegen::Operation;
use crate::error::Result;
use crate::fusion::{Node, Type};

impl<'a> Parts<'a> {
    pub fn pair(&self) -> Option<Pair<'a>> {
        Some([self.re.clone(), self.im.clone()?])
    }

    pub fn of_pair([re, im]: Pair<'a>) -> Self {
        Self::complex(re, im)
    }

    /// Of the real part, or of each part. `f16` is computed as `f32`, and rounded again.
    pub fn compute(&self, work: impl Fn(&Node<'a>) -> Node<'a>) -> Result<Self> {
        Ok(self.computable().each(work).rounded_like(self))
    }

    pub fn compute_with(
        &self,
        other: &Self,
        work: impl Fn(&Node<'a>, &Node<'a>) -> Node<'a>,
    ) -> Result<Self> {
        common_shape([self.shape(), other.shape()])?;
        Ok(self.computable().zip(&other.computable(), work).rounded_like(self))
    }

    /// By `real` or by `complex`, whichever it is.
    pub fn unary(
        &self,
        real: impl Fn(&Node<'a>) -> Node<'a>,
        complex: fn(&Pair<'a>) -> Pair<'a>,
    ) -> Result<Self> {
        self.pair().map_or_else(|| self.compute(real), |z| Ok(Self::of_pair(complex(&z))))
    }

    pub fn binary(
        &self,
        other: &Self,
        real: impl Fn(&Node<'a>, &Node<'a>) -> Node<'a>,
        complex: fn(&Pair<'a>, &Pair<'a>) -> Pair<'a>,
    ) -> Result<Self> {
        let Some((z, w)) = self.pair().zip(other.pair()) else {
            return self.compute_with(other, real);
        };
        common_shape([self.shape(), other.shape()]).map(|_| Self::of_pair(complex(&z, &w)))
    }

    /// Of conditions on both parts: one condition.
    pub fn joined_by(self, operation: Operation) -> Self {
        Self::real(self.im.map_or(self.re.clone(), |im| self.re.with(operation, im)))
    }

    /// A test of floats on each part. An integer gives `otherwise`.
    pub fn test(&self, function: &'static str, otherwise: bool, join: Operation) -> Result<Self> {
        let always =
            || Node::literal(Type::BOOL.with_bits(otherwise.into())).broadcast(self.shape());
        self.compute(|it| if it.ty.is_float() { it.test(function) } else { always() })
            .map(|it| it.joined_by(join))
    }

    /// A function that leaves integers as they are.
    pub fn rounded(&self, function: &'static str) -> Result<Self> {
        self.compute(|it| if it.ty.is_float() { it.call(function) } else { it.clone() })
    }

    pub fn abs(&self) -> Result<Self> {
        self.pair().map_or_else(|| self.compute(Node::abs), |z| Ok(Self::real(complex::abs(&z))))
    }

    pub fn conj(&self) -> Self {
        Self { re: self.re.clone(), im: self.im.as_ref().map(|im| -im) }
    }

    /// Whether each element is not zero.
    pub fn truth(&self) -> Node<'a> {
        self.each(|it| it.cast(Type::BOOL)).joined_by(Operation::Or).re
    }

    pub fn cast(&self, to: Type, is_complex: bool) -> Result<Self> {
        if to == Type::BOOL {
            return Ok(Self::real(self.truth()));
        }
        refuse_if!(
            self.im.is_some() && !is_complex,
            Argument,
            "that would drop the imaginary parts; choose with `re`, `im` or `abs`"
        );
        Ok(self.each(|it| it.cast(to)).with_imaginary_part(is_complex))
    }

    /// Of conditions.
    pub fn select(&self, yes: &Self, no: &Self) -> Result<Self> {
        common_shape([self.shape(), yes.shape(), no.shape()])?;
        Ok(yes.zip(no, |yes, no| self.re.select(yes, no)))
    }
}

/// `Max` or `Min`, in which a NaN wins.
pub fn extreme<'a>(a: &Node<'a>, operation: Operation, b: &Node<'a>) -> Node<'a> {
    if !a.ty.is_float() {
        return a.with(operation, b);
    }
    let wins = if operation == Operation::Max { a.gt(b) } else { a.lt(b) };
    (wins | a.test("isnan")).select(a, b)
}

pub fn signum<'a>(x: &Node<'a>) -> Node<'a> {
    x.gt(0).select(&x.alike(1.0), x.lt(0).select(&x.alike(-1.0), x))
}

/// Whether the remainder of a division towards zero has to move by one divisor.
fn is_on_other_side<'a>(rest: &Node<'a>, divisor: &Node<'a>) -> Node<'a> {
    rest.lt(0) & divisor.gt(0) | rest.gt(0) & divisor.lt(0)
}

pub fn remainder<'a>(a: &Node<'a>, b: &Node<'a>) -> Node<'a> {
    let rest = a % b;
    let rest = is_on_other_side(&rest, b).select(&(&rest + b), &rest);
    if a.ty.is_float() { call("copysign", &rest, b) } else { rest }
}

pub fn floor_divide<'a>(a: &Node<'a>, b: &Node<'a>) -> Node<'a> {
    let (rest, quotient) = (a % b, a / b);
    let less = is_on_other_side(&rest, b).cast(a.ty);
    if !a.ty.is_float() {
        return quotient - less;
    }
    // The quotient may have been rounded up to an integer, but the remainder is exact.
    let exact = call("copysign", &(((a - rest) / b).call("rint") - less), &quotient);
    (quotient.test("isfinite") & b.test("isfinite")).select(&exact, quotient.call("floor"))
}

/// It wraps. A negative power is cut off towards zero, as a quotient is.
pub fn integer_power<'a>(base: &Node<'a>, power: &Node<'a>) -> Node<'a> {
    let raised = base.with(Operation::Call("integer_power"), power);
    if base.ty.is_signed() { (power.ge(0) | base.abs().eq(1)).select(&raised, 0) } else { raised }
}

/// `Shl` or `Shr`. A count that is negative or too large shifts every bit out.
pub fn shift<'a>(x: &Node<'a>, operation: Operation, by: &Node<'a>) -> Node<'a> {
    let bits = 8 * i32::from(x.ty.bytes);
    let emptied = if operation == Operation::Shr && x.ty.is_signed() {
        x >> (bits - 1)
    } else {
        x.alike(0.0)
    };
    by.cast(by.ty.unsigned()).lt(bits).select(&x.with(operation, by), emptied)
}

pub fn ln_add_exp<'a>(a: &Node<'a>, b: &Node<'a>) -> Node<'a> {
    let smaller = (-(a - b).abs()).call("exp").call("log1p");
    // Two equal infinities have no difference.
    a.eq(b).select(&(a + std::f64::consts::LN_2), a.with(Operation::Max, b) + smaller)
}

/// From the bits, which also serves `f16` and devices that flush tiny numbers to zero.
pub fn next_after<'a>(from: &Node<'a>, to: &Node<'a>) -> Node<'a> {
    let (ty, top) = (from.ty.unsigned(), from.ty.unsigned().with_bits(from.ty.top_bit()));
    let [a, b] = [from, to].map(|it| it.apply(Operation::Reinterpret, ty));
    let [a_size, b_size] = [&a, &b].map(|it| it & !Node::literal(top));
    let shrinks = ((&a ^ &b) & top).ne(0) | b_size.lt(&a_size);
    let next = a_size.eq(0).select(&(&b & top | 1), shrinks.select(&(&a - 1), &a + 1));
    let infinity = ty.with_bits(from.ty.greatest().bits);
    let stays = a.eq(&b) | (&a_size | &b_size).eq(0) | b_size.gt(infinity);
    a_size.gt(infinity).select(&a, stays.select(&b, next)).apply(Operation::Reinterpret, from.ty)
}

pub fn whole_power<'a>(x: &Parts<'a>, power: i32) -> Result<Parts<'a>> {
    let (base, times) = (x.computable(), power.unsigned_abs());
    let multiply = |a: &Parts<'a>, b: &Parts<'a>| a.binary(b, |a, b| a * b, complex::mul);
    let Some(top) = times.checked_ilog2() else {
        return Parts::real(x.re.alike(1.0))
            .with_imaginary_part(x.im.is_some())
            .broadcast(x.shape());
    };
    let mut raised = base.clone();
    for bit in (0..top).rev() {
        raised = multiply(&raised, &raised)?;
        if times >> bit & 1 == 1 {
            raised = multiply(&raised, &base)?;
        }
    }
    let raised =
        if power < 0 { raised.unary(|it| it.alike(1.0) / it, complex::recip)? } else { raised };
    Ok(raised.rounded_like(x))
}
