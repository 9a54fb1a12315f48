//! The bounds for kernels that are generic over numbers. All are sealed.

use super::twin::checks::{Numbers, Operand, Receiver, Shown};
use crate::types::{ClType, Primitive};
use std::fmt::{Debug, Display};
use std::iter::Sum;
use std::ops::*;

/// An integer of 8 to 64 bits, `f32` or `f64`.
///
/// A literal or `as` does not compile for a generic type, so there are constants and conversions:
///
/// ```
/// use cl_hl::kernel::Number;
///
/// #[cl_hl::device_fn]
/// fn mean<T: Number>(x: &[T]) -> T {
///     let mut sum = T::ZERO;
///     for &value in x {
///         sum += value;
///     }
///     sum / (x.len() as u32).cast()
/// }
///
/// # fn main() {
/// assert_eq!((mean(&[1.0, 2.0]), mean(&[1, 2])), (1.5, 1));
/// # }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an integer of 8 to 64 bits, `f32` or `f64`"
)]
pub trait Number:
    ClType
    + Primitive
    + Operand
    + Shown
    + Receiver<Class = Numbers>
    + Debug
    + Display
    + Default
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
    + RemAssign
    + Sum
{
    /// 0.
    const ZERO: Self;
    /// 1.
    const ONE: Self;
    /// The least finite value.
    const MIN: Self;
    /// The greatest finite value.
    const MAX: Self;

    #[doc(hidden)]
    fn kernels_need_the_method_of_number(self) {}

    /// `self as U`, for any integer or float `U`.
    #[inline]
    fn cast<U: Primitive>(self) -> U {
        U::narrow(Self::widen(self))
    }

    /// `value as Self`.
    #[inline]
    fn from_f32(value: f32) -> Self {
        value.cast()
    }

    /// `value as Self`. A device needs no `f64` for a literal.
    #[inline]
    fn from_f64(value: f64) -> Self {
        value.cast()
    }

    /// `self as f32`.
    #[inline]
    fn to_f32(self) -> f32 {
        self.cast()
    }

    /// `self as f64`.
    #[inline]
    fn to_f64(self) -> f64 {
        self.cast()
    }
}

/// Declares a trait and implements it with the constants and methods that its types have already.
macro_rules! forward {
    ($(#[$meta:meta])* $trait:ident: [$($bounds:tt)*] for $($type:ident)*; $constants:tt $methods:tt) => {
        $(#[$meta])*
        pub trait $trait: $($bounds)* {
            forward!(@declare $constants $methods);
        }

        $(impl $trait for $type {
            forward!(@define $type $constants $methods);
        })*
    };
    (@declare {$($constant:ident: $of:ty = $($path:ident)?;)*} {$($($name:ident)+: $parameters:tt -> $result:ty;)*}) => {
        $(#[doc = concat!("`", stringify!($constant), "`, as in the standard library.")] const $constant: $of;)*
        $($(forward!(@method $name $parameters $result);)+)*
    };
    (@define $type:ident {$($constant:ident: $of:ty = $($path:ident)?;)*} {$($($name:ident)+: $parameters:tt -> $result:ty;)*}) => {
        $(const $constant: $of = forward!(@constant $type $constant $($path)?);)*
        $($(forward!(@method $name $parameters $result, $type);)+)*
    };
    (@constant $type:ident $constant:ident) => { $type::$constant };
    (@constant $type:ident $constant:ident $module:ident) => { std::$type::$module::$constant };
    (@method $name:ident ($($parameter:ident: $of:ty),*) $result:ty) => {
        #[doc = concat!("`", stringify!($name), "`, as in the standard library.")]
        fn $name(self $(, $parameter: $of)*) -> $result;
    };
    (@method $name:ident ($($parameter:ident: $of:ty),*) $result:ty, $type:ident) => {
        #[inline]
        fn $name(self $(, $parameter: $of)*) -> $result {
            $type::$name(self $(, $parameter)*)
        }
    };
}

forward! {
    /// `f32` or `f64`.
    #[diagnostic::on_unimplemented(message = "`{Self}` is not `f32` or `f64`")]
    Float: [Number + Neg<Output = Self>] for f32 f64;
    {
        INFINITY: Self =;
        NEG_INFINITY: Self =;
        NAN: Self =;
        EPSILON: Self =;
        PI: Self = consts;
    }
    {
        abs signum recip sqrt cbrt exp exp2 exp_m1 ln ln_1p log2 log10 sin cos tan asin acos atan sinh cosh
            tanh asinh acosh atanh floor ceil round round_ties_even trunc fract to_degrees to_radians: () -> Self;
        min max copysign hypot powf log atan2 div_euclid rem_euclid: (other: Self) -> Self;
        clamp: (min: Self, max: Self) -> Self;
        mul_add: (factor: Self, addend: Self) -> Self;
        powi: (power: i32) -> Self;
        sin_cos: () -> (Self, Self);
        is_nan is_finite is_infinite is_sign_negative is_sign_positive: () -> bool;
    }
}

forward! {
    /// An integer of 8 to 64 bits. It has `min`, `max` and `clamp` from `Ord`.
    #[diagnostic::on_unimplemented(message = "`{Self}` is not an integer of 8 to 64 bits")]
    Integer: [
        Number + Ord + Not<Output = Self>
        + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
        + BitAndAssign + BitOrAssign + BitXorAssign
        + Shl<u32, Output = Self> + Shr<u32, Output = Self> + ShlAssign<u32> + ShrAssign<u32>
    ] for i8 u8 i16 u16 i32 u32 i64 u64;
    {
        BITS: u32 =;
    }
    {
        wrapping_neg swap_bytes reverse_bits isqrt: () -> Self;
        count_ones count_zeros leading_zeros trailing_zeros leading_ones trailing_ones ilog2: () -> u32;
        wrapping_add wrapping_sub wrapping_mul wrapping_div wrapping_rem saturating_add saturating_sub
            saturating_mul div_euclid rem_euclid: (other: Self) -> Self;
        overflowing_add overflowing_sub overflowing_mul: (other: Self) -> (Self, bool);
        pow wrapping_pow wrapping_shl wrapping_shr rotate_left rotate_right: (count: u32) -> Self;
    }
}

macro_rules! numbers {
    ($($type:ident)*) => {$(
        impl Number for $type {
            const ZERO: Self = 0 as Self;
            const ONE: Self = 1 as Self;
            const MIN: Self = $type::MIN;
            const MAX: Self = $type::MAX;
        }
    )*};
}

numbers!(i8 u8 i16 u16 i32 u32 i64 u64 f32 f64);
