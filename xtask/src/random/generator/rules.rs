//! Operators and methods, as templates by the type that they give.
//!
//! | In a template | Is |
//! |---|---|
//! | `$X` | an operand of the type `X` |
//! | `~X` | one without side effects |
//! | `?X` | one that is seldom zero |
//! | `+X` | one that is seldom zero or less |
//! | `@X` | a literal |
//! | `#X` | the type's name |
//!
//! | `X` | Is |
//! |---|---|
//! | `T`, `L` | the type that the template gives, and that of its lanes |
//! | `O` | `T` with the other signedness |
//! | `E` | a type that `T` has `From` for |
//! | `A` | the array of `T`'s lanes or bytes |
//! | `I`, `S`, `U`, `F`, `N` | any integer, signed one, unsigned one, float or number |
//! | `V`, `G` | the program's vector type, and the function's generic number |
//! | `B`, `W`, `H`, `R`, `D` | `bool`, `u32`, `f16`, `f32` and `f64` |
//!
//! A letter stands for one type throughout a template.
//!
//! Rust leaves open the sign and payload of a NaN, and which zero `min` and `max` give. So `no_nan`
//! comes before whatever sees a sign, and zero is added to a minimum.

pub type Rules = &'static [&'static str];

#[rustfmt::skip]
pub const INTEGER_OPERATORS: Rules = &[
    "$T + $T", "$T - $T", "$T * $T", "$T / ?T", "$T % ?T", "$T & $T", "$T | $T", "$T ^ $T", "!$T",
    "$T << $I", "$T >> $I", "$T + 1", "3 * $T", "$T >> 3", "$T << 33", "$T - $T * $T",
    "$T * $T >> 5", "($T + $T) / 3", "$N as #T", "$F as #T", "$N as #I as #T", "$B as #T",
];

#[rustfmt::skip]
pub const INTEGER_METHODS: Rules = &[
    "$T.min($T)", "$T.max($T)", "cmp::min($T, $T)", "cmp::max($T, $T)", "$T.clamp(3, 100)",
    "$T.clamp($T & 9, +T | 8)", "$T.pow($W % 5)", "$T.wrapping_pow($W)", "+T.isqrt()",
    "$T.div_euclid(?T)", "$T.rem_euclid(?T)", "$T.rotate_left($W)", "$T.rotate_right($W)",
    "$T.swap_bytes()", "$T.reverse_bits()", "#T::from_le_bytes($A)", "#T::from_be_bytes($A)",
    "#T::from_le_bytes($T.to_be_bytes())", "#T::from_be_bytes($T.to_le_bytes())",
    "$T.wrapping_add($T)", "$T.wrapping_sub($T)", "$T.wrapping_mul($T)", "$T.wrapping_div(?T)",
    "$T.wrapping_rem(?T)", "$T.wrapping_neg()", "$T.wrapping_shl($W)", "$T.wrapping_shr($W)",
    "$T.saturating_add($T)", "$T.saturating_sub($T)", "$T.saturating_mul($T)",
    "$T.overflowing_add($T).0", "$T.overflowing_sub($T).0", "$T.overflowing_mul($T).0",
    "$I.count_ones() as #T", "$I.count_zeros() as #T", "$I.leading_zeros() as #T",
    "$I.trailing_zeros() as #T", "$I.leading_ones() as #T", "$I.trailing_ones() as #T",
    "+I.ilog2() as #T", "$I.abs_diff($I) as #T", "no_nan($F).to_bits() as #T",
    "f16::from_f32(no_nan($R)).to_bits() as #T",
];

#[rustfmt::skip]
pub const SIGNED: Rules = &[
    "-$T", "-$T / 2", "$T.abs()", "$T.wrapping_abs()", "$T.signum()", "$O.cast_signed()",
];

#[rustfmt::skip]
pub const UNSIGNED: Rules = &[
    "$O.unsigned_abs()", "$O.abs_diff($O)", "$O.cast_unsigned()", "$T.div_ceil(?T)",
    "$T.next_multiple_of(?T)", "$T.next_power_of_two()",
];

/// A literal without a suffix takes its type from the cast, but only if nothing is between them.
#[rustfmt::skip]
pub const INTEGER_CONSTANTS: Rules = &[
    "$T ^ 0x8000_0000 as #T", "$T + 300 as #T", "$T + (200 + 100) as #T", "$T ^ (1 << 33) as #T",
    "$T - !0 as #T", "$T + 2.7 as #T", "$T ^ -1e20 as #T", "$T + b'a' as #T", "$T ^ @N as #T",
    "$T + const { @T.wrapping_mul(3) }", "$T + #T::BITS as #T",
];

#[rustfmt::skip]
pub const CONVERSIONS: Rules = &["#T::from($E)", "{ let wide: #T = $E.into(); wide }"];

#[rustfmt::skip]
pub const FLOAT_OPERATORS: Rules = &[
    "$T + $T", "$T - $T", "$T * $T", "$T % $T", "-$T", "$T * $T + $T", "$T - $T * $T", "$T * 0.1",
    "1.5 - $T", "$N as #T", "$I as #T", "$T * 0.1 as #T", "$T + 16777217 as #T",
];

#[rustfmt::skip]
pub const FLOAT_METHODS: Rules = &[
    "$T.min($T) + 0.0", "$T.max($T) + 0.0", "$T.clamp(-1.0, 2.5)", "$T.clamp(-0.0, no_nan($T).abs())",
    "$T.abs()", "$T.signum()", "$T.copysign(no_nan($T))", "$T.mul_add($T, $T)", "$T.floor()",
    "$T.ceil()", "$T.round()", "$T.round_ties_even()", "$T.trunc()", "$T.fract()",
    "$T.rem_euclid($T)", "$H.to_f32() as #T", "f16::from_f32($R).to_f32() as #T",
];

/// With `f32`, these need more than every device offers. So do the other tables named `EXACT`.
#[rustfmt::skip]
pub const FLOAT_EXACT: Rules = &[
    "$T / $T", "$T / 3.0", "$T.recip()", "$T.sqrt()", "$T.abs().sqrt()", "$T.div_euclid($T)",
    "no_nan(#T::from_bits($I as _))",
];

#[rustfmt::skip]
pub const HALF: Rules = &["f16::from_f32($R)", "f16::from_f32($R)", "f16::from_bits($I as u16 & 0xfbff)"];

#[rustfmt::skip]
pub const COMPARISONS: Rules = &[
    "$N < $N", "$N <= $N", "$N > $N", "$N >= $N", "$N == $N", "$N != $N", "$I & 1 == 0", "$I > 3",
    "$B && $B", "$B || $B", "$B && $B || $B", "!$B",
];

#[rustfmt::skip]
pub const TESTS: Rules = &[
    "$B & $B", "$B | $B", "$B ^ $B", "$B == $B", "$B < $B", "$S.is_negative()", "$S.is_positive()",
    "$U.is_power_of_two()", "$U.is_multiple_of($U % 4)", "$I.overflowing_add($I).1",
    "$I.overflowing_sub($I).1", "$I.overflowing_mul($I).1", "($N..$N).contains(&~N)",
    "($I..=$I).contains(&~I)", "$F.is_nan()", "$F.is_finite()", "$F.is_infinite()",
    "no_nan($F).is_sign_negative()", "no_nan($F).is_sign_positive()",
];

#[rustfmt::skip]
pub const VECTOR_STORAGE: Rules = &["#T::splat($L)", "#T::from($A)", "#T::new($A)"];

#[rustfmt::skip]
pub const VECTOR_OPERATORS: Rules = &[
    "$T + $T", "$T - $T", "$T * $T", "$T % ?T", "$T + $L", "$T - $L", "$T * $L", "$T % ?L",
    "$L + $T", "$L - $T", "$L * $T",
];

#[rustfmt::skip]
pub const VECTOR_INTEGER: Rules = &[
    "$T / ?T", "$T / ?L", "$L / ?T", "$T & $T", "$T | $T", "$T ^ $T", "!$T", "$T << $W", "$T >> $W",
    "$T.min($T)", "$T.max($T)",
];

pub const VECTOR_SIGNED: Rules = &["-$T", "$T.abs()"];

#[rustfmt::skip]
pub const VECTOR_FLOAT: Rules = &[
    "$T.min($T) + 0.0", "$T.max($T) + 0.0", "$T.floor()", "$T.mul_add($T, $T)", "$T * $T + $T",
];

pub const VECTOR_EXACT: Rules = &["$T / $T", "$T / $L", "$L / $T", "$T.sqrt()", "$T.normalize()"];

#[rustfmt::skip]
pub const FROM_VECTOR: Rules = &[
    "$V.x() as #T", "$V.y() as #T", "$V.sum() as #T", "$V.dot($V) as #T",
    "$V.to_array()[1] as #T", "(~V == ~V) as u8 as #T", "(~V != ~V) as u8 as #T",
];

#[rustfmt::skip]
pub const GENERIC_NUMBER: Rules = &[
    "$T + $T", "$T - $T", "$T * $T", "$T * $T + $T", "T::from_f32($R)", "$R.cast::<T>()",
    "($I as i32).cast::<T>()",
];

#[rustfmt::skip]
pub const GENERIC_INTEGER: Rules = &[
    "$T / ?T", "$T % ?T", "$T & $T", "$T | $T", "$T ^ $T", "!$T", "$T << $W", "$T >> $W",
    "$T.min($T)", "$T.saturating_add($T)", "$T.rotate_left($W)", "$T.leading_zeros().cast::<T>()",
];

#[rustfmt::skip]
pub const GENERIC_FLOAT: Rules = &[
    "-$T", "$T % $T", "$T.abs()", "$T.floor()", "$T.round()", "$T.mul_add($T, $T)",
    "$T.min($T) + T::ZERO", "$T.max($T) + T::ZERO",
];

pub const GENERIC_EXACT: Rules = &["$T / $T", "$T.sqrt()"];

pub const FROM_GENERIC: Rules = &["$G.to_f32() as #T", "$G.cast::<i32>() as #T"];

pub const GENERIC_F64: Rules = &["T::from_f64($D)", "T::from_f64($T.to_f64() * 0.5)"];

pub const GENERIC_COMPARISONS: Rules = &["~G < ~G", "~G >= ~G", "~G == ~G", "~G != ~G"];

/// Statements. Few inputs make them panic.
#[rustfmt::skip]
pub const CHECKS: Rules = &[
    "assert!($I % 8 != 3);", "assert!($B || $I % 4 != 2, \"{} and {:x}\", ~N, ~I);",
    "assert_ne!(~I % 16, 5);", "assert_eq!((~I % 16 == 5) as u8, 0, \"{:.3}\", ~F);",
    "if $I % 8 == 5 { panic!(\"{:?}\", ~B); }", "if $B && $I % 4 == 2 { unreachable!(); }",
    "if $I % 16 == 2 { todo!(); }", "if $I % 16 == 3 { unimplemented!(); }",
    "let _ = $I / ($I % 16 - 3);", "debug_assert!($B);", "debug_assert_eq!(~I, ~I);",
];
