//! The methods of numbers, at their edges.

use super::queue;
use cl_hl::kernel::{Float, Integer, Item};
use cl_hl::{ClType, Feature, device_fn, kernel};
use std::fmt::Debug;

/// Runs a function for all pairs of `edges`, and gives each pair with the device's results.
macro_rules! on_pairs {
    ($function:ident::<$type:ty>, $edges:expr, $count:literal of $result:ty) => {{
        #[kernel]
        fn run(item: Item, edges: &[$type], results: &mut [[$result; $count]]) {
            let (a, b) = (item.global_id(0), item.global_id(1));
            results[a * edges.len() + b] = $function(edges[a], edges[b]);
        }
        let (queue, edges) = (queue(), $edges);
        let mut results = queue.zeros(edges.len() * edges.len()).unwrap();
        run(&queue, [edges.len(); 2], &queue.upload(&edges).unwrap(), &mut results).unwrap();
        let pairs = edges.into_iter().flat_map(move |a| edges.map(|b| (a, b)));
        pairs.zip(queue.download(&results).unwrap())
    }};
}

#[device_fn]
fn of_any<T: Integer>(a: T, b: T) -> [u64; 28] {
    let (count, divisor) =
        (b.cast::<u32>(), if b == T::ZERO || b == !T::ZERO { T::MAX } else { b });
    let overflows = [a.overflowing_add(b), a.overflowing_sub(b), a.overflowing_mul(b)];
    [
        a.wrapping_add(b).cast(),
        a.wrapping_sub(b).cast(),
        a.wrapping_mul(b).cast(),
        a.wrapping_neg().cast(),
        a.saturating_add(b).cast(),
        a.saturating_sub(b).cast(),
        a.saturating_mul(b).cast(),
        overflows[0].1 as u64 + 2 * overflows[1].1 as u64 + 4 * overflows[2].1 as u64,
        a.wrapping_div(b | T::ONE).cast(),
        a.wrapping_rem(b | T::ONE).cast(),
        a.div_euclid(divisor).cast(),
        a.rem_euclid(divisor).cast(),
        a.wrapping_shl(count).cast(),
        a.wrapping_shr(count).cast(),
        a.rotate_left(count).cast(),
        a.rotate_right(count).cast(),
        a.wrapping_pow(count).cast(),
        a.wrapping_pow(5).cast(),
        a.max(T::ZERO).isqrt().cast(),
        a.max(T::ONE).ilog2().into(),
        a.swap_bytes().cast(),
        a.reverse_bits().cast(),
        a.clamp(a.min(b), b).cast(),
        (a.count_ones() + 100 * a.count_zeros()).into(),
        (a.leading_zeros() + 100 * a.leading_ones()).into(),
        (a.trailing_zeros() + 100 * a.trailing_ones()).into(),
        a.to_f32().to_bits().into(),
        T::from_f32(a.to_f32() * 1.5).cast(),
    ]
}

#[track_caller]
fn assert_exact<T: Copy + Debug, const N: usize>(
    results: impl Iterator<Item = ((T, T), [u64; N])>,
    host: fn(T, T) -> [u64; N],
) {
    for ((a, b), got) in results {
        assert_eq!(got, host(a, b), "for {a:?} and {b:?}");
    }
}

macro_rules! edges {
    ($type:ident) => {
        [
            0,
            1,
            2,
            7,
            64,
            100,
            $type::MAX / 3,
            $type::MAX - 1,
            $type::MAX,
            $type::MIN,
            $type::MIN + 1,
            !0,
            !6,
        ]
    };
}

#[test]
fn those_of_all_integers() {
    macro_rules! check {
        ($($type:ident)*) => { $(assert_exact(on_pairs!(of_any::<$type>, edges!($type), 28 of u64), of_any);)* };
    }
    check!(i8 u16 i32 u64);
}

#[device_fn]
fn by_sign(a: i16, b: i16) -> [u64; 11] {
    let (c, d) = (a.cast_unsigned() as u32, b as u8 as u32);
    [
        a.wrapping_abs() as u64,
        a.unsigned_abs().into(),
        a.signum() as u64,
        a.abs_diff(b).into(),
        a.is_negative() as u64
            + 2 * a.is_positive() as u64
            + 4 * c.is_power_of_two() as u64
            + 8 * c.is_multiple_of(d) as u64,
        c.div_ceil(d + 1).into(),
        c.next_multiple_of(d + 1).into(),
        c.next_power_of_two().into(),
        (c as u8).cast_signed() as u64,
        i16::from_be_bytes(a.to_le_bytes()) as u64,
        u32::from_le_bytes(c.to_be_bytes()).into(),
    ]
}

#[test]
fn those_of_signed_or_unsigned_integers() {
    assert_exact(on_pairs!(by_sign::<i16>, edges!(i16), 11 of u64), by_sign);
}

#[device_fn]
fn exact<T: Float>(a: T, b: T) -> [T; 14] {
    let tests = a.is_nan() as u32
        + 2 * a.is_finite() as u32
        + 4 * a.is_infinite() as u32
        + 8 * (a < b) as u32
        + 16 * (a != b) as u32;
    let sign =
        if a.is_nan() { 0 } else { a.is_sign_negative() as u32 + 2 * a.is_sign_positive() as u32 };
    [
        a.floor(),
        a.ceil(),
        a.round(),
        a.round_ties_even(),
        a.trunc(),
        a.fract(),
        a.abs(),
        a.signum(),
        a.min(b) + T::ZERO,
        a.max(b) + T::ZERO,
        a.clamp(-T::ONE, T::PI),
        a * T::ZERO,
        a * b + a,
        T::from_f32((tests + 32 * sign) as f32),
    ]
}

#[device_fn]
fn close<T: Float>(a: T, b: T) -> [T; 34] {
    let (sin, cos) = a.sin_cos();
    [
        a.sqrt(),
        a.cbrt(),
        a.recip(),
        a.exp(),
        a.exp2(),
        a.exp_m1(),
        a.ln(),
        a.ln_1p(),
        a.log2(),
        a.log10(),
        a.log(b),
        sin,
        cos,
        a.tan(),
        a.asin(),
        a.acos(),
        a.atan(),
        a.atan2(b),
        a.sinh(),
        a.cosh(),
        a.tanh(),
        a.asinh(),
        a.acosh(),
        a.atanh(),
        a.powf(b),
        a.powi(-3),
        a.powi(b.cast()),
        a.hypot(b),
        a.copysign(b),
        a.mul_add(b, a),
        a.to_degrees(),
        a.to_radians(),
        a.rem_euclid(b),
        a.div_euclid(b),
    ]
}

#[track_caller]
fn assert_near<T: Float + ClType, const N: usize>(
    results: impl Iterator<Item = ((T, T), [T; N])>,
    host: fn(T, T) -> [T; N],
    error: f64,
) {
    for ((a, b), got) in results {
        for (at, (got, wanted)) in got.into_iter().zip(host(a, b)).enumerate() {
            let (got, wanted) = (got.to_f64(), wanted.to_f64());
            let is_near = error > 0.0 && (got - wanted).abs() <= error * wanted.abs();
            assert!(
                is_near || got.to_bits() == wanted.to_bits() || got.is_nan() && wanted.is_nan(),
                "result {at} for {a} and {b} is {got}, not {wanted}"
            );
        }
    }
}

macro_rules! floats {
    ($type:ident) => {
        let edges = [0.0, -0.0, 0.5, -1.5, 2.5, 1e10, -0.3, $type::INFINITY, $type::NAN];
        assert_near(on_pairs!(exact::<$type>, edges, 14 of $type), exact, 0.0);
        assert_near(on_pairs!(close::<$type>, [0.3, -0.7, 1.75, 4.1 as $type], 34 of $type), close, 1e-4);
    };
}

#[test]
fn those_of_floats() {
    floats!(f32);
    if queue().context().supports(Feature::Fp64).unwrap() {
        floats!(f64);
    }
}

#[test]
fn a_function_of_a_constant_that_is_not_finite_ends_nothing() {
    #[kernel]
    fn run(_item: Item, out: &mut [u32]) {
        let infinity = cl_hl::f16::from_bits(0x7c00).to_f32();
        out[0] = if infinity % 2.0 < 0.0 { 5 } else { 6 };
        out[1] = 7;
    }
    let queue = queue();
    let mut out = queue.zeros(2).unwrap();
    run(&queue, 1, &mut out).unwrap();
    assert_eq!(queue.download(&out).unwrap(), [6, 7]);
}

#[test]
fn long_integers_overflow_at_their_ends() {
    #[device_fn]
    fn all(a: i64, b: i64) -> [i64; 4] {
        [
            a.saturating_add(b),
            a.saturating_sub(b),
            a.saturating_mul(b),
            a.overflowing_mul(b).1 as i64,
        ]
    }
    #[kernel]
    fn run(item: Item, edges: &[i64], out: &mut [[i64; 4]]) {
        let i = item.global_id(0);
        out[i] = all(edges[i / edges.len()], edges[i % edges.len()]);
    }
    let queue = queue();
    if !queue.context().supports(Feature::Int64).unwrap() {
        cl_tests::skip("no 64-bit integers");
    }
    let edges = [i64::MIN, i64::MIN + 1, -1 << 32, -2, -1, 0, 1, 2, 1 << 32, i64::MAX];
    let mut out = queue.zeros(100).unwrap();
    run(&queue, 100, &queue.upload(&edges).unwrap(), &mut out).unwrap();
    assert_eq!(queue.download(&out).unwrap(), edges.map(|a| edges.map(|b| all(a, b))).concat());
}
