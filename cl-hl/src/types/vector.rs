//! The vector types of OpenCL C, with its sizes and alignments.
//!
//! Each converts from and to an array and derefs to one. A 3-vector takes the room of four lanes.
//!
//! All but those of `f16` have arithmetic, lane by lane, which is the same on the host and in Rust
//! kernels. Integers wrap, in debug builds too, but `/` and `%` panic where they do for one lane.
//!
//! ```
//! use cl_hl::Float3;
//!
//! let mut at = Float3::from([1.0, 2.0, 3.0]);
//! at[2] += 1.0;
//! assert_eq!(*at, [1.0, 2.0, 4.0]);
//! assert_eq!((2.0 * at - Float3::splat(1.0)).swizzle([2, 0]), [7.0, 1.0].into());
//! assert_eq!(size_of::<Float3>(), 16);
//! ```

use super::layout::{Layout, Number, Scalar, Shape};
use super::{ClType, zeroed};
use half::f16;

macro_rules! number {
    ($type:ty, $scalar:ident, $lanes:literal) => {
        // SAFETY: numbers accept any bits.
        #[diagnostic::do_not_recommend]
        unsafe impl ClType for $type {
            const LAYOUT: &'static Layout = &Layout::new::<Self>(Shape::Number(Number {
                scalar: Scalar::$scalar,
                lanes: $lanes,
            }));
        }
    };
}

macro_rules! vectors {
    ($($scalar:ident($lane:ty): $($name:ident $lanes:literal $bytes:literal),*;)*) => {$(
        number!($lane, $scalar, 1);
        $(
            #[doc = concat!("A vector of ", $lanes, " `", stringify!($lane), "`s.")]
            #[derive(Clone, Copy, Default)]
            #[repr(C, align($bytes))]
            pub struct $name {
                lanes: [$lane; $lanes],
                /// The fourth lane of a 3-vector: a real one, so that there is no padding.
                rest: [$lane; $bytes / size_of::<$lane>() - $lanes],
            }

            number!($name, $scalar, $lanes);

            // SAFETY: numbers accept any bits.
            unsafe impl bytemuck::Zeroable for $name {}
            // SAFETY: the lanes fill the alignment exactly, so there is no padding.
            unsafe impl bytemuck::Pod for $name {}

            impl $name {
                /// A vector with these lanes.
                pub const fn new(lanes: [$lane; $lanes]) -> Self {
                    Self { lanes, rest: zeroed() }
                }

                /// A vector with `value` in every lane.
                pub const fn splat(value: $lane) -> Self {
                    Self::new([value; $lanes])
                }

                /// The lanes.
                pub const fn to_array(self) -> [$lane; $lanes] {
                    self.lanes
                }
            }

            impl From<[$lane; $lanes]> for $name {
                fn from(lanes: [$lane; $lanes]) -> Self {
                    Self::new(lanes)
                }
            }

            impl From<$name> for [$lane; $lanes] {
                fn from(vector: $name) -> Self {
                    vector.lanes
                }
            }

            deref_to!([] $name => [$lane; $lanes], |vector| &vector.lanes, &mut vector.lanes);
            impl PartialEq for $name {
                fn eq(&self, other: &Self) -> bool {
                    self.lanes == other.lanes
                }
            }

            print_as!(Debug for $name, |vector, f| vector.lanes.fmt(f));
        )*
    )*};
}

// Scalar(lane type): name, lanes, size and alignment in bytes.
vectors! {
    Char(i8): Char2 2 2, Char3 3 4, Char4 4 4, Char8 8 8, Char16 16 16;
    Uchar(u8): Uchar2 2 2, Uchar3 3 4, Uchar4 4 4, Uchar8 8 8, Uchar16 16 16;
    Short(i16): Short2 2 4, Short3 3 8, Short4 4 8, Short8 8 16, Short16 16 32;
    Ushort(u16): Ushort2 2 4, Ushort3 3 8, Ushort4 4 8, Ushort8 8 16, Ushort16 16 32;
    Int(i32): Int2 2 8, Int3 3 16, Int4 4 16, Int8 8 32, Int16 16 64;
    Uint(u32): Uint2 2 8, Uint3 3 16, Uint4 4 16, Uint8 8 32, Uint16 16 64;
    Long(i64): Long2 2 16, Long3 3 32, Long4 4 32, Long8 8 64, Long16 16 128;
    Ulong(u64): Ulong2 2 16, Ulong3 3 32, Ulong4 4 32, Ulong8 8 64, Ulong16 16 128;
    Half(f16): Half2 2 4, Half3 3 8, Half4 4 8, Half8 8 16, Half16 16 32;
    Float(f32): Float2 2 8, Float3 3 16, Float4 4 16, Float8 8 32, Float16 16 64;
    Double(f64): Double2 2 16, Double3 3 32, Double4 4 32, Double8 8 64, Double16 16 128;
}
