//! The types of elements, and the groups of them that operations ask for. All are sealed.

use super::complex::Complex;
use crate::fusion::{Constant, Type};
use crate::ops::{IntoConstant, Typed};
use crate::types::ClType;
use half::f16;
use std::borrow::Cow;
use std::fmt::Debug;

/// What an array may hold: `bool`, an integer of 8 to 64 bits, [`f16`](struct@f16), `f32`, `f64`, or a
/// [`Complex`] of the last two.
#[diagnostic::on_unimplemented(
    message = "an array cannot hold `{Self}`",
    note = "it holds bool, integers of 8 to 64 bits, f16, f32, f64 and complex numbers; borrow an array (`&a`) to compute with it"
)]
pub trait Element: Copy + Debug + Send + Sync + 'static + Sealed {
    /// How it lies in device memory: as itself, or for `bool` as a byte.
    type Stored: ClType;

    #[doc(hidden)]
    fn to_stored(values: &[Self]) -> Cow<'_, [Self::Stored]>;

    #[doc(hidden)]
    fn from_stored(values: Vec<Self::Stored>) -> Vec<Self>;
}

/// An element with arithmetic, which is any but `bool`. Unlike the traits of this name in `ops` and
/// `kernel`, it includes complex numbers.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no arithmetic in arrays",
    note = "`cast` it to a number first"
)]
pub trait Number: Element<Stored = Self> + ClType {
    /// The type of its absolute value: itself, or that of a complex number's parts.
    type Part: Real;

    /// `value as Self`, for generic code, in which a literal does not compile.
    ///
    /// ```
    /// use cl_hl::array::{Array, Expr, Float};
    ///
    /// fn halved<'a, 'ctx, T: Float>(x: &'a Array<'ctx, T>) -> Expr<'a, 'ctx, T> {
    ///     x * T::constant(0.5)
    /// }
    ///
    /// let queue = cl_hl::Context::shared()?.queue()?;
    /// assert_eq!(halved(&Array::from_slice(&queue, 2, &[1.0f32, 4.0])?).to_vec()?, [0.5, 2.0]);
    /// # Ok::<(), cl_hl::Error>(())
    /// ```
    fn constant(value: f64) -> Self;
}

/// A number that has an order: an integer or a float.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an integer or a float")]
pub trait Real: Number<Part = Self> {}

/// An integer of 8 to 64 bits.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an integer of 8 to 64 bits")]
pub trait Integer: Real + Bits {}

/// A float or a complex number.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a float or a complex number",
    note = "convert the array first, with `.cast::<f32>()`"
)]
pub trait Inexact: Number {}

/// [`f16`](struct@f16), `f32` or `f64`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a float",
    note = "convert the array first, with `.cast::<f32>()`"
)]
pub trait Float: Real + Inexact {}

/// An integer or `bool`.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an integer or `bool`")]
pub trait Bits: Element {}

pub trait Sealed {
    /// Of each part.
    #[doc(hidden)]
    const PART: Type;
    #[doc(hidden)]
    const IS_COMPLEX: bool = false;

    /// The real part, and the imaginary one if it has one.
    #[doc(hidden)]
    fn constants(this: Self) -> (Constant, Option<Constant>);
}

impl Sealed for bool {
    const PART: Type = Type::BOOL;

    fn constants(this: Self) -> (Constant, Option<Constant>) {
        (Type::BOOL.with_bits(this.into()), None)
    }
}

impl Element for bool {
    type Stored = u8;

    fn to_stored(values: &[Self]) -> Cow<'_, [u8]> {
        bytemuck::cast_slice(values).into()
    }

    fn from_stored(values: Vec<u8>) -> Vec<Self> {
        values.into_iter().map(|byte| byte != 0).collect()
    }
}

impl Bits for bool {}

macro_rules! numbers {
    (@more $type:ty [$($trait:ident)*]) => { $(impl $trait for $type {})* };
    ($($($type:ty => $part:ty),*; |$it:ident| $constants:expr, $from:expr, $traits:tt;)*) => {$($(
        impl Sealed for $type {
            const PART: Type = <$part>::TYPE;
            const IS_COMPLEX: bool = size_of::<Self>() > size_of::<$part>();

            fn constants($it: Self) -> (Constant, Option<Constant>) {
                $constants
            }
        }

        impl Element for $type {
            type Stored = Self;

            fn to_stored(values: &[Self]) -> Cow<'_, [Self]> {
                values.into()
            }

            fn from_stored(values: Vec<Self>) -> Vec<Self> {
                values
            }
        }

        impl Number for $type {
            type Part = $part;

            fn constant(value: f64) -> Self {
                let from: fn(f64) -> Self = $from;
                from(value)
            }
        }

        numbers!(@more $type $traits);
    )*)*};
}

numbers! {
    i8 => i8, i16 => i16, i32 => i32, i64 => i64, u8 => u8, u16 => u16, u32 => u32, u64 => u64;
        |it| (it.into_constant(), None), |it| it as _, [Real Bits Integer];
    f32 => f32, f64 => f64; |it| (it.into_constant(), None), |it| it as _, [Real Inexact Float];
    f16 => f16; |it| (Type::F16.with_bits(it.to_bits().into()), None), f16::from_f64, [Real Inexact Float];
    Complex<f32> => f32, Complex<f64> => f64;
        |it| (it.re.into_constant(), Some(it.im.into_constant())), |it| Self::new(it as _, 0.0), [Inexact];
}

#[cfg(feature = "num-complex-0_4")]
numbers! {
    num_complex::Complex<f32> => f32, num_complex::Complex<f64> => f64;
        |it| (it.re.into_constant(), Some(it.im.into_constant())), |it| Self::new(it as _, 0.0), [Inexact];
}
