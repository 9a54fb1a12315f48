//! The types that operations work on.

use crate::fusion::{Class, Constant, Type};
use crate::types::ClType;
use half::f16;
use std::fmt::Debug;

/// What a buffer in an expression may hold: a [`Number`], or [`f16`](struct@f16), which is read as
/// `f32` and rounded when written, on every device.
#[diagnostic::on_unimplemented(
    message = "operations do not work on elements of type `{Self}`",
    note = "they work on integers of 8 to 64 bits, f16, f32 and f64; `cast` a buffer of vectors to its scalar"
)]
pub trait Element: ClType + Typed {
    /// The type that expressions compute with.
    type Value: Number;
}

/// What an expression computes with: an integer of 8 to 64 bits, `f32` or `f64`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a number that operations compute with",
    note = "use an integer of 8 to 64 bits, f32 or f64; turn a condition into one with `cast` or `select`"
)]
pub trait Number: ClType + Debug + Typed + IntoConstant {}

/// `f32` or `f64`.
pub trait Float: Number {}

/// What can be sorted: an integer or float of 32 or 64 bits.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a sort key",
    note = "keys are i32, u32, f32, i64, u64 or f64"
)]
pub trait Key: Number {}

/// What matrices may hold: an integer or float of 32 or 64 bits.
#[diagnostic::on_unimplemented(
    message = "matrices of `{Self}` cannot be multiplied",
    note = "elements are i32, u32, f32, i64, u64 or f64"
)]
pub trait MatrixElement: Number {}

/// Seals the traits above, and gives their types a name at run time.
pub trait Typed {
    /// This type, as a value.
    const TYPE: Type;
}

/// Lets one expression hold numbers of several types.
pub trait IntoConstant {
    /// This number, with its type known at run time only.
    fn into_constant(self) -> Constant;
}

impl Typed for bool {
    const TYPE: Type = Type::BOOL;
}

impl Typed for f16 {
    const TYPE: Type = Type::F16;
}

// One impl for all, so that `Value` is known even while a literal's type is still open.
#[diagnostic::do_not_recommend]
impl<T: Number> Element for T {
    type Value = T;
}

impl Element for f16 {
    type Value = f32;
}

/// Calls `$then!` with every number: its type, the unsigned one of its size, its class and further traits.
macro_rules! with_numbers {
    ($then:ident) => {
        $then! {
            i8 u8 Signed [];
            i16 u16 Signed [];
            i32 u32 Signed [Key MatrixElement];
            i64 u64 Signed [Key MatrixElement];
            u8 u8 Unsigned [];
            u16 u16 Unsigned [];
            u32 u32 Unsigned [Key MatrixElement];
            u64 u64 Unsigned [Key MatrixElement];
            f32 u32 Float [Key MatrixElement Float];
            f64 u64 Float [Key MatrixElement Float];
        }
    };
}
pub(super) use with_numbers;

macro_rules! numbers {
    ($($number:ident $bits:ident $class:ident [$($more:ident)*];)*) => {
        $(
            impl IntoConstant for $number {
                fn into_constant(self) -> Constant {
                    Self::TYPE.with_bits(bytemuck::cast::<_, $bits>(self).into())
                }
            }
            impl Typed for $number {
                const TYPE: Type = Type { class: Class::$class, bytes: size_of::<Self>() as u8 };
            }
            impl Number for $number {}
            $(impl $more for $number {})*
        )*
    };
}
with_numbers!(numbers);
