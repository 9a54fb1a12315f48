//! Arithmetic on vectors, lane by lane. `kernel/lower/builtins/vectors.rs` does the same on a device.

use super::primitive::Primitive;
use super::vector::*;
use std::array::from_fn;
use std::ops::*;

/// A number that vectors of `N` lanes are made of.
#[diagnostic::on_unimplemented(message = "a vector has 2, 3, 4, 8 or 16 lanes, not {N}")]
pub trait Lane<const N: usize>: Sized {
    type Vector: From<[Self; N]>;
}

#[diagnostic::on_unimplemented(message = "`{Self}` is not a vector of {N} integers or floats")]
pub trait Vector<const N: usize>: From<[Self::Lane; N]> {
    type Lane: Primitive;
}

/// The right side of an operator: a vector, or a number that stands for one.
#[diagnostic::on_unimplemented(message = "`{Self}` is neither a `{V}` nor one of its lanes")]
pub trait Spread<V> {
    fn spread(self) -> V;
}

/// `$lane` gives a lane of the result from those of both sides.
macro_rules! operators {
    ($name:ident; $($trait:ident $method:ident $assign_trait:ident $assign:ident $lane:expr;)*) => {$(
        impl<R: Spread<$name>> $trait<R> for $name {
            type Output = Self;

            #[inline]
            fn $method(self, right: R) -> Self {
                self.zip(right.spread(), $lane)
            }
        }

        impl<R: Spread<$name>> $assign_trait<R> for $name {
            #[inline]
            fn $assign(&mut self, right: R) {
                *self = (*self).$method(right);
            }
        }
    )*};
}

macro_rules! shifts {
    ($name:ident; $($trait:ident $method:ident $assign_trait:ident $assign:ident $lane:ident;)*) => {$(
        impl $trait<u32> for $name {
            type Output = Self;

            #[inline]
            fn $method(self, by: u32) -> Self {
                Self::new(self.map(|it| it.$lane(by)))
            }
        }

        impl $assign_trait<u32> for $name {
            #[inline]
            fn $assign(&mut self, by: u32) {
                *self = (*self).$method(by);
            }
        }
    )*};
}

macro_rules! unary {
    ($name:ident $trait:ident $method:ident $lane:expr) => {
        impl $trait for $name {
            type Output = Self;

            #[inline]
            fn $method(self) -> Self {
                Self::new(self.map($lane))
            }
        }
    };
}

macro_rules! number_first {
    ($name:ident $lane:ident; $($trait:ident $method:ident)*) => {$(
        #[doc(hidden)]
        impl $trait<$name> for $lane {
            type Output = $name;

            #[inline]
            fn $method(self, right: $name) -> $name {
                $name::splat(self).$method(right)
            }
        }
    )*};
}

macro_rules! methods {
    ($name:ident; $($doc:literal $method:ident($self:ident $(, $other:ident)*) -> $result:ty = $value:expr;)*) => {
        impl $name {$(
            #[doc = $doc]
            #[inline]
            #[must_use]
            pub fn $method($self $(, $other: Self)*) -> $result {
                $value
            }
        )*}
    };
}

macro_rules! class {
    (Unsigned $name:ident $lane:ident) => {
        operators! { $name;
            Add add AddAssign add_assign $lane::wrapping_add;
            Sub sub SubAssign sub_assign $lane::wrapping_sub;
            Mul mul MulAssign mul_assign $lane::wrapping_mul;
            BitAnd bitand BitAndAssign bitand_assign $lane::bitand;
            BitOr bitor BitOrAssign bitor_assign $lane::bitor;
            BitXor bitxor BitXorAssign bitxor_assign $lane::bitxor;
        }
        shifts! { $name;
            Shl shl ShlAssign shl_assign wrapping_shl;
            Shr shr ShrAssign shr_assign wrapping_shr;
        }
        unary!($name Not not $lane::not);
        methods! { $name;
            "The sum of the lanes." sum(self) -> $lane = self.to_array().into_iter().fold(0, $lane::wrapping_add);
        }
    };
    (Signed $name:ident $lane:ident) => {
        class!(Unsigned $name $lane);
        unary!($name Neg neg $lane::wrapping_neg);
        methods! { $name;
            "The absolute value of each lane." abs(self) -> Self = Self::new(self.map($lane::wrapping_abs));
        }
    };
    (Float $name:ident $lane:ident) => {
        operators! { $name;
            Add add AddAssign add_assign $lane::add;
            Sub sub SubAssign sub_assign $lane::sub;
            Mul mul MulAssign mul_assign $lane::mul;
        }
        unary!($name Neg neg $lane::neg);
        methods! { $name;
            "The sum of the lanes, from the first to the last." sum(self) -> $lane = self[1..].iter().fold(self[0], $lane::add);
            "The absolute value of each lane." abs(self) -> Self = Self::new(self.map($lane::abs));
            "The square root of each lane." sqrt(self) -> Self = Self::new(self.map($lane::sqrt));
            "Each lane rounded down." floor(self) -> Self = Self::new(self.map($lane::floor));
            "`self * factor + addend`, rounded once." mul_add(self, factor, addend) -> Self =
                Self::new(from_fn(|at| self[at].mul_add(factor[at], addend[at])));
            "The square root of `self.dot(self)`." length(self) -> $lane = self.dot(self).sqrt();
            "`self / self.length()`." normalize(self) -> Self = self / self.length();
        }
    };
}

/// The methods that name lanes, for a vector that has so many.
macro_rules! named_lanes {
    (2 $name:ident $lane:ident) => {
        methods! { $name;
            "The first lane." x(self) -> $lane = self[0];
            "The second lane." y(self) -> $lane = self[1];
        }
    };
    (3 $name:ident $lane:ident) => {
        named_lanes!(2 $name $lane);
        methods! { $name;
            "The third lane." z(self) -> $lane = self[2];
            "The first two lanes." xy(self) -> <$lane as Lane<2>>::Vector = self.swizzle([0, 1]);
        }
    };
    ($more:tt $name:ident $lane:ident) => {
        named_lanes!(3 $name $lane);
        methods! { $name;
            "The fourth lane." w(self) -> $lane = self[3];
            "The first three lanes." xyz(self) -> <$lane as Lane<3>>::Vector = self.swizzle([0, 1, 2]);
        }
    };
}

macro_rules! arithmetic {
    ($($class:ident $lane:ident: $($name:ident $lanes:tt)*;)*) => {$($(
        impl Lane<$lanes> for $lane {
            type Vector = $name;
        }

        impl Vector<$lanes> for $name {
            type Lane = $lane;
        }

        impl Spread<$name> for $name {
            #[inline]
            fn spread(self) -> Self {
                self
            }
        }

        impl Spread<$name> for $lane {
            #[inline]
            fn spread(self) -> $name {
                $name::splat(self)
            }
        }

        impl $name {
            #[inline]
            fn zip(self, other: Self, combine: impl Fn($lane, $lane) -> $lane) -> Self {
                Self::new(from_fn(|at| combine(self[at], other[at])))
            }

            /// The vector of the lanes at these places. It panics if one is out of range.
            #[inline]
            #[must_use]
            pub fn swizzle<const N: usize>(self, places: [usize; N]) -> <$lane as Lane<N>>::Vector
            where
                $lane: Lane<N>,
            {
                places.map(|at| self[at]).into()
            }

            /// Each lane converted as by `as`, in another vector of as many lanes.
            #[inline]
            #[must_use]
            pub fn cast<V: Vector<$lanes>>(self) -> V {
                self.map(|it| Primitive::narrow(Primitive::widen(it))).into()
            }
        }

        methods! { $name;
            "The smaller of each pair of lanes." min(self, other) -> Self = self.zip(other, <$lane>::min);
            "The larger of each pair of lanes." max(self, other) -> Self = self.zip(other, <$lane>::max);
            "`(self * other).sum()`." dot(self, other) -> $lane = (self * other).sum();
        }
        operators! { $name;
            Div div DivAssign div_assign $lane::div;
            Rem rem RemAssign rem_assign $lane::rem;
        }
        number_first!($name $lane; Add add Sub sub Mul mul Div div);
        named_lanes!($lanes $name $lane);
        class!($class $name $lane);
    )*)*};
}

arithmetic! {
    Signed i8: Char2 2 Char3 3 Char4 4 Char8 8 Char16 16;
    Unsigned u8: Uchar2 2 Uchar3 3 Uchar4 4 Uchar8 8 Uchar16 16;
    Signed i16: Short2 2 Short3 3 Short4 4 Short8 8 Short16 16;
    Unsigned u16: Ushort2 2 Ushort3 3 Ushort4 4 Ushort8 8 Ushort16 16;
    Signed i32: Int2 2 Int3 3 Int4 4 Int8 8 Int16 16;
    Unsigned u32: Uint2 2 Uint3 3 Uint4 4 Uint8 8 Uint16 16;
    Signed i64: Long2 2 Long3 3 Long4 4 Long8 8 Long16 16;
    Unsigned u64: Ulong2 2 Ulong3 3 Ulong4 4 Ulong8 8 Ulong16 16;
    Float f32: Float2 2 Float3 3 Float4 4 Float8 8 Float16 16;
    Float f64: Double2 2 Double3 3 Double4 4 Double8 8 Double16 16;
}

macro_rules! cross {
    ($($name:ident)*) => {$(methods! { $name;
        "The cross product." cross(self, other) -> Self =
            self.swizzle([1, 2, 0]) * other.swizzle([2, 0, 1]) - self.swizzle([2, 0, 1]) * other.swizzle([1, 2, 0]);
    })*};
}

cross!(Float3 Double3);
