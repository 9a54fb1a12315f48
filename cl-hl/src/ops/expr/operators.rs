//! Rust's operators on expressions, buffers, views and numbers.

use super::{Expr, IntoExpr};
use crate::codegen::Operation;
use crate::memory::{Buffer, View, ViewMut};
use crate::ops::element::{Element, Number, with_numbers};
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Rem, Sub};

/// Calls `$then!` with each operator: its trait and its method.
macro_rules! with_operators {
    ($then:ident $($extra:tt)*) => {
        $then!(Add add $($extra)*);
        $then!(Sub sub $($extra)*);
        $then!(Mul mul $($extra)*);
        $then!(Div div $($extra)*);
        $then!(Rem rem $($extra)*);
    };
}

/// Calls `$then!` with each way to name device memory of `E` that lives for `'a`.
macro_rules! with_arrays {
    ($then:ident $($extra:tt)*) => {
        $then!([&'a Buffer<'_, E>] $($extra)*);
        $then!([View<'a, E>] $($extra)*);
        $then!([&'a View<'_, E>] $($extra)*);
        $then!([&'a ViewMut<'_, E>] $($extra)*);
    };
}

macro_rules! expr_first {
    ($operator:ident $method:ident) => {
        impl<'a, T: Number, R: IntoExpr<'a, T>> $operator<R> for Expr<'a, T> {
            type Output = Self;

            fn $method(self, right: R) -> Self {
                Self::call(Operation::$operator, [self.part, right.into_expr().part])
            }
        }
    };
}
with_operators!(expr_first);

macro_rules! array_first {
    ($operator:ident $method:ident [$array:ty]) => {
        impl<'a, E: Element, R: IntoExpr<'a, E::Value>> $operator<R> for $array {
            type Output = Expr<'a, E::Value>;

            fn $method(self, right: R) -> Self::Output {
                self.into_expr().$method(right)
            }
        }
    };
    ([$array:ty]) => {
        with_operators!(array_first[$array]);

        impl<'a, E: Element<Value: Neg>> Neg for $array {
            type Output = Expr<'a, E::Value>;

            fn neg(self) -> Self::Output {
                -self.into_expr()
            }
        }
    };
}
with_arrays!(array_first);

// The orphan rule wants one impl for each number on the left.
macro_rules! number_first {
    ($($number:ident $bits:ident $class:ident $traits:tt;)*) => {
        $(with_operators!(number_first $number);)*
    };
    ($operator:ident $method:ident $number:ident) => {
        with_arrays!(number_first $operator $method $number);

        impl<'a> $operator<Expr<'a, $number>> for $number {
            type Output = Expr<'a, $number>;

            fn $method(self, right: Self::Output) -> Self::Output {
                self.into_expr().$method(right)
            }
        }
    };
    ([$array:ty] $operator:ident $method:ident $number:ident) => {
        #[doc(hidden)]
        impl<'a, E: Element<Value = $number>> $operator<$array> for $number {
            type Output = Expr<'a, $number>;

            fn $method(self, right: $array) -> Self::Output {
                self.into_expr().$method(right)
            }
        }
    };
}
with_numbers!(number_first);

/// Operators whose operands are all of one type of expression.
macro_rules! among_expressions {
    ($([$($generics:tt)*] $value:ty: $operator:ident $method:ident($($right:ident)?) $name:ident;)*) => {$(
        impl<$($generics)*> $operator for Expr<'_, $value> {
            type Output = Self;

            fn $method(self $(, $right: Self)?) -> Self {
                Self::call(Operation::$name, [self.part $(, $right.part)?])
            }
        }
    )*};
}

among_expressions! {
    [T: Number + Neg] T: Neg neg() Neg;
    [] bool: Not not() Not;
    [] bool: BitAnd bitand(right) And;
    [] bool: BitOr bitor(right) Or;
}
