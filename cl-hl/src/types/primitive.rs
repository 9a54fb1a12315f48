//! `as` for generic code.

/// Holds any primitive number exactly.
pub enum Wide {
    Integer(i128),
    Float(f64),
}

/// An integer, `f32` or `f64`.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an integer, `f32` or `f64`")]
pub trait Primitive: Copy {
    #[doc(hidden)]
    fn widen(this: Self) -> Wide;

    #[doc(hidden)]
    fn narrow(wide: Wide) -> Self;
}

macro_rules! primitives {
    ($($variant:ident: $($type:ty)*;)*) => {$($(
        impl Primitive for $type {
            #[inline]
            fn widen(this: Self) -> Wide {
                Wide::$variant(this as _)
            }

            #[inline]
            fn narrow(wide: Wide) -> Self {
                match wide {
                    Wide::Integer(value) => value as Self,
                    Wide::Float(value) => value as Self,
                }
            }
        }
    )*)*};
}

primitives! {
    Integer: i8 u8 i16 u16 i32 u32 i64 u64 isize usize;
    Float: f32 f64;
}
