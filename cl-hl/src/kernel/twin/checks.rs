//! The bounds by which rustc refuses, at the user's expression, what has no translation.

use crate::types::Struct;
use crate::types::vector::*;
use half::f16;

#[diagnostic::on_unimplemented(
    message = "a kernel cannot apply an operator to `{Self}`",
    label = "not a number, a `bool` or a vector",
    note = "write a `#[device_fn]` for structs, compare tuples and arrays part by part, and convert `f16` with `to_f32`",
    note = "bound a generic type by `Number`, `Float` or `Integer` of `cl_hl::kernel`"
)]
pub trait Operand {}

#[diagnostic::do_not_recommend]
impl<T: Operand> Operand for &T {}

#[diagnostic::on_unimplemented(
    message = "a kernel can index only arrays, slices and vectors, not `{Self}`"
)]
pub trait Indexed {}

impl<T> Indexed for [T] {}
impl<T, const N: usize> Indexed for [T; N] {}
#[diagnostic::do_not_recommend]
impl<T: Indexed + ?Sized> Indexed for &T {}
#[diagnostic::do_not_recommend]
impl<T: Indexed + ?Sized> Indexed for &mut T {}

#[diagnostic::on_unimplemented(
    message = "a kernel can apply `*` only to references and vectors, not to `{Self}`"
)]
pub trait Dereferenced {}

impl<T: ?Sized> Dereferenced for &T {}
impl<T: ?Sized> Dereferenced for &mut T {}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot show `{Self}`",
    note = "show numbers and `bool`s, and the lanes or fields of anything else one by one"
)]
pub trait Shown {}

#[diagnostic::do_not_recommend]
impl<T: Shown> Shown for &T {}
#[diagnostic::do_not_recommend]
impl<T: Shown> Shown for &mut T {}

pub fn shown<T: Shown>(_: &T) {}

pub fn operand<T: Operand>(value: T) -> T {
    value
}

pub fn operand_mut<T: Operand>(place: &mut T) -> &mut T {
    place
}

pub fn indexed<T: Indexed + ?Sized>(place: &T) -> &T {
    place
}

pub fn dereferenced<T: Dereferenced + ?Sized>(place: &T) -> &T {
    place
}

/// A type whose `cast`, `to_f32` or the like is its own, and not that of `Number`.
pub trait NoNumber: Sized {
    fn kernels_need_the_method_of_number(self) {}
}

impl<T: Struct> NoNumber for T {}

/// A type whose methods the translation knows.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot call this function of `{Self}`",
    label = "not a `#[device_fn]`",
    note = "put `#[device_fn]` on the `impl` block of a struct; the methods of traits and of `Option` are not available"
)]
pub trait Receiver {
    type Class;
}

#[diagnostic::do_not_recommend]
impl<T: Receiver + ?Sized> Receiver for &T {
    type Class = T::Class;
}

#[diagnostic::do_not_recommend]
impl<T: Receiver + ?Sized> Receiver for &mut T {
    type Class = T::Class;
}

/// That a class has the method whose name has this [`key`].
#[diagnostic::on_unimplemented(
    message = "this method is not available in a kernel",
    label = "no translation",
    note = "docs/kernels.md lists those that are; for one that takes a closure or gives an `Option`, write a `for` loop or an `if`"
)]
pub trait Has<const KEY: u64> {}

/// A name as a const argument, which cannot be a string.
pub const fn key(name: &str) -> u64 {
    xxhash_rust::const_xxh3::xxh3_64(name.as_bytes())
}

macro_rules! classes {
    ($($class:ident: $($name:ident)*;)*) => {$(
        pub struct $class;

        $(
            #[diagnostic::do_not_recommend]
            impl Has<{ key(stringify!($name)) }> for $class {}
        )*
    )*};
}

classes! {
    Numbers: clone from into cast from_f32 from_f64 to_f32 to_f64 min max clamp abs signum div_euclid rem_euclid
        unsigned_abs abs_diff is_negative is_positive pow isqrt ilog2 div_ceil next_multiple_of is_multiple_of
        is_power_of_two next_power_of_two count_ones count_zeros leading_zeros trailing_zeros leading_ones
        trailing_ones rotate_left rotate_right swap_bytes reverse_bits cast_signed cast_unsigned to_le_bytes
        to_be_bytes from_le_bytes from_be_bytes wrapping_add wrapping_sub wrapping_mul wrapping_div wrapping_rem
        wrapping_neg wrapping_abs wrapping_shl wrapping_shr wrapping_pow saturating_add saturating_sub
        saturating_mul overflowing_add overflowing_sub overflowing_mul
        copysign recip sqrt cbrt hypot mul_add powi powf exp exp2 exp_m1 ln ln_1p log log2 log10 sin cos sin_cos
        tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh floor ceil round round_ties_even trunc fract
        to_degrees to_radians is_nan is_finite is_infinite is_sign_negative is_sign_positive to_bits from_bits;
    Bools: clone into;
    Halves: clone into from_f32 to_f32 from_bits to_bits;
    Vectors: clone from into new splat to_array x y z w xy xyz swizzle cast sum dot min max abs sqrt floor
        mul_add length normalize cross len iter iter_mut;
    Slices: from into len is_empty as_slice as_mut_slice swap fill copy_from_slice split_at split_at_mut
        get_unchecked get_unchecked_mut iter iter_mut into_iter chunks chunks_mut chunks_exact chunks_exact_mut windows;
    Iterators: into_iter rev step_by enumerate zip take skip copied cloned sum contains;
    Items: global_id global_size local_id local_size group_id num_groups local barrier group_sum group_min
        group_max group_inclusive_scan group_exclusive_scan group_any group_all group_broadcast;
    Atomics: load store swap compare_and_swap fetch_add fetch_sub fetch_min fetch_max fetch_and fetch_or fetch_xor;
}

macro_rules! receivers {
    ($class:ident [$($trait:ident)*]: $($type:ty),*) => {
        receivers!(@traits [$($trait)*] [$($type),*]);
        receivers!($class: $([] $type),*);
    };
    (@traits [$($trait:ident)*] $types:tt) => { $(receivers!(@trait $trait $types);)* };
    (@trait $trait:ident [$($type:ty),*]) => { $(#[diagnostic::do_not_recommend] impl $trait for $type {})* };
    ($class:ident: $([$($generics:tt)*] $type:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Receiver for $type {
            type Class = $class;
        }
    )*};
}
pub(super) use receivers;

receivers!(Numbers [Operand Shown]: i8, u8, i16, u16, i32, u32, i64, u64, isize, usize, f32, f64);
receivers!(Bools [Operand Shown]: bool);
receivers!(Halves [Shown NoNumber]: f16);
receivers!(Vectors [Indexed Dereferenced NoNumber]: Half2, Half3, Half4, Half8, Half16);
receivers!(Vectors [Operand Indexed Dereferenced NoNumber]:
    Char2, Char3, Char4, Char8, Char16, Uchar2, Uchar3, Uchar4, Uchar8, Uchar16,
    Short2, Short3, Short4, Short8, Short16, Ushort2, Ushort3, Ushort4, Ushort8, Ushort16,
    Int2, Int3, Int4, Int8, Int16, Uint2, Uint3, Uint4, Uint8, Uint16,
    Long2, Long3, Long4, Long8, Long16, Ulong2, Ulong3, Ulong4, Ulong8, Ulong16,
    Float2, Float3, Float4, Float8, Float16, Double2, Double3, Double4, Double8, Double16);
receivers!(Slices: [T] [T], [T, const N: usize] [T; N]);
receivers!(Iterators:
    [T] std::ops::Range<T>, [T] std::ops::RangeInclusive<T>, [T, const N: usize] std::array::IntoIter<T, N>,
    [T] std::slice::Iter<'_, T>, [T] std::slice::IterMut<'_, T>, [T] std::slice::Windows<'_, T>,
    [T] std::slice::Chunks<'_, T>, [T] std::slice::ChunksMut<'_, T>,
    [T] std::slice::ChunksExact<'_, T>, [T] std::slice::ChunksExactMut<'_, T>,
    [I] std::iter::Rev<I>, [I] std::iter::StepBy<I>, [I] std::iter::Enumerate<I>, [I, J] std::iter::Zip<I, J>,
    [I] std::iter::Take<I>, [I] std::iter::Skip<I>, [I] std::iter::Copied<I>, [I] std::iter::Cloned<I>);
