//! The types that operations work on.

use crate::codegen;
use crate::types::{ClType, Scalar};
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

/// The type of an element or of a step in an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub(super) class: Class,
    pub(super) bytes: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Class {
    Bool,
    Signed,
    Unsigned,
    Float,
}

impl Type {
    /// The name in OpenCL C.
    pub(super) fn name(self) -> &'static str {
        let by_size = match self.class {
            Class::Bool => return "bool",
            Class::Signed => ["char", "short", "int", "long"],
            Class::Unsigned => ["uchar", "ushort", "uint", "ulong"],
            Class::Float => ["", "half", "float", "double"],
        };
        by_size[self.bytes.ilog2() as usize]
    }

    pub(super) fn in_ir(self) -> codegen::Type {
        let scalar = Scalar::ALL.iter().find(|it| it.c_name() == self.name());
        scalar.map_or(codegen::Type::Bool, |&it| codegen::Type::of(it))
    }

    pub(super) fn is_float(self) -> bool {
        self.class == Class::Float
    }
}

impl Typed for bool {
    const TYPE: Type = Type { class: Class::Bool, bytes: 1 };
}

impl Typed for f16 {
    const TYPE: Type = Type { class: Class::Float, bytes: 2 };
}

// One impl for all, so that `Value` is known even while a literal's type is still open.
#[diagnostic::do_not_recommend]
impl<T: Number> Element for T {
    type Value = T;
}

impl Element for f16 {
    type Value = f32;
}

/// Calls `$then!` with every number: its type, variant, class and further traits.
macro_rules! with_numbers {
    ($then:ident) => {
        $then! {
            i8 I8 Signed [];
            i16 I16 Signed [];
            i32 I32 Signed [Key MatrixElement];
            i64 I64 Signed [Key MatrixElement];
            u8 U8 Unsigned [];
            u16 U16 Unsigned [];
            u32 U32 Unsigned [Key MatrixElement];
            u64 U64 Unsigned [Key MatrixElement];
            f32 F32 Float [Key MatrixElement Float];
            f64 F64 Float [Key MatrixElement Float];
        }
    };
}
pub(super) use with_numbers;

macro_rules! numbers {
    ($($number:ident $variant:ident $class:ident [$($more:ident)*];)*) => {
        /// A number of any type.
        #[derive(Clone, Copy, Debug)]
        pub enum Constant {
            $(#[doc = stringify!($number)] $variant($number),)*
        }

        impl Constant {
            pub(super) fn push_to(self, args: &mut crate::launch::ArgList<'_>) {
                match self {
                    $(Self::$variant(value) => args.push(value),)*
                };
            }
        }

        $(
            impl IntoConstant for $number {
                fn into_constant(self) -> Constant {
                    Constant::$variant(self)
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
