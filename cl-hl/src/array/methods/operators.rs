//! Rust's operators on arrays, expressions and numbers.

use crate::array::complex::Complex;
use crate::array::element::{Bits, Integer, Number, Real};
use crate::array::expr::{Call, Expr, IntoExpr};
use crate::array::graphs::elementwise::shift;
use crate::array::graphs::{Parts, complex};
use crate::array::owned::Array;
use crate::array::view_mut::ArrayViewMut;
use crate::codegen::Operation;
use crate::error::Result;
use half::f16;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Rem, Shl, Shr, Sub};

/// Calls `$then!` with each way to name an array of `$element`.
macro_rules! with_arrays {
    ($then:ident $element:ty, $($extra:tt)*) => {
        $then!([&'a Array<'ctx, $element>] $($extra)*);
        $then!([&'a ArrayViewMut<'_, 'ctx, $element>] $($extra)*);
        $then!([Expr<'a, 'ctx, $element>] $($extra)*);
        $then!([&Expr<'a, 'ctx, $element>] $($extra)*);
    };
}

macro_rules! array_first {
    ([$array:ty] $bound:ident $operator:ident $method:ident $sign:literal) => {
        impl<'a, 'ctx, T: $bound, R: IntoExpr<'a, 'ctx, T>> $operator<R> for $array {
            type Output = Expr<'a, 'ctx, T>;

            #[track_caller]
            fn $method(self, right: R) -> Self::Output {
                Call::run($sign, |call| $method(&call.take::<T, _>(self)?, &call.take(right)?))
            }
        }
    };
}

// The orphan rule wants one impl for each number on the left.
macro_rules! number_first {
    ([$array:ty] $number:ty, $operator:ident $method:ident $sign:literal) => {
        #[doc(hidden)]
        impl<'a, 'ctx> $operator<$array> for $number {
            type Output = Expr<'a, 'ctx, $number>;

            #[track_caller]
            fn $method(self, right: $array) -> Self::Output {
                Call::run($sign, |call| $method(&call.take::<$number, _>(self)?, &call.take::<$number, _>(right)?))
            }
        }
    };
    ([$($number:ty),*] => $operator:ident $method:ident $sign:literal) => {
        $(with_arrays!(number_first $number, $number, $operator $method $sign);)*
    };
}

macro_rules! operators {
    ($($bound:ident $numbers:tt { $($operator:ident $method:ident $sign:literal |$a:ident, $b:ident| $parts:expr;)* })*) => {$($(
        fn $method<'a>($a: &Parts<'a>, $b: &Parts<'a>) -> Result<Parts<'a>> {
            $parts
        }

        with_arrays!(array_first T, $bound $operator $method $sign);
        number_first!($numbers => $operator $method $sign);
    )*)*};
}

operators! {
    Number [i8, i16, i32, i64, u8, u16, u32, u64, f16, f32, f64, Complex<f32>, Complex<f64>] {
        Add add "+" |a, b| a.compute_with(b, |a, b| a + b);
        Sub sub "-" |a, b| a.compute_with(b, |a, b| a - b);
        Mul mul "*" |a, b| a.binary(b, |a, b| a * b, complex::mul);
        Div div "/" |a, b| a.binary(b, |a, b| a / b, complex::div);
    }
    Real [i8, i16, i32, i64, u8, u16, u32, u64, f16, f32, f64] {
        Rem rem "%" |a, b| a.compute_with(b, |a, b| a % b);
    }
    Bits [bool, i8, i16, i32, i64, u8, u16, u32, u64] {
        BitAnd bitand "&" |a, b| a.compute_with(b, |a, b| a & b);
        BitOr bitor "|" |a, b| a.compute_with(b, |a, b| a | b);
        BitXor bitxor "^" |a, b| a.compute_with(b, |a, b| a ^ b);
    }
    Integer [i8, i16, i32, i64, u8, u16, u32, u64] {
        Shl shl "<<" |a, b| a.compute_with(b, |a, b| shift(a, Operation::Shl, b));
        Shr shr ">>" |a, b| a.compute_with(b, |a, b| shift(a, Operation::Shr, b));
    }
}

macro_rules! unary {
    ([$array:ty] $bound:ident $operator:ident $method:ident $sign:literal) => {
        impl<'a, 'ctx, T: $bound> $operator for $array {
            type Output = Expr<'a, 'ctx, T>;

            #[track_caller]
            fn $method(self) -> Self::Output {
                Call::run($sign, |call| call.take::<T, _>(self)?.compute(|it| it.$method()))
            }
        }
    };
}

with_arrays!(unary T, Number Neg neg "-");
with_arrays!(unary T, Bits Not not "!");
