//! Each construct means on the device what it means on the host.

#![allow(
    clippy::needless_range_loop,
    clippy::manual_is_multiple_of,
    clippy::needless_late_init,
    clippy::unnecessary_cast,
    reason = "these forms are under test"
)]

use super::{panics, queue};
use cl_hl::kernel::{Integer, Item, Number};
use cl_hl::{ClType, ErrorKind, Float3, Float4, Half2, Int4, Uchar4, device_fn, f16, kernel};
use cl_tests::refused;
use std::mem::{replace, swap};

const INPUTS: [u32; 12] = [0, 1, 2, 3, 7, 8, 100, 255, 256, 0x8000_0000, 0xdead_beef, u32::MAX];

/// A test that runs each of some functions on the device, and compares with the host.
macro_rules! agree {
    ($test:ident: $($function:ident)*) => {
        #[test]
        fn $test() {
            let queue = queue();
            let inputs = queue.upload(&INPUTS).unwrap();
            $({
                #[kernel]
                fn run(item: Item, inputs: &[u32], outputs: &mut [u64]) {
                    outputs[item.global_id(0)] = $function(inputs[item.global_id(0)]);
                }
                let mut outputs = queue.zeros::<u64>(INPUTS.len()).unwrap();
                run(&queue, INPUTS.len(), &inputs, &mut outputs).unwrap();
                assert_eq!(queue.download(&outputs).unwrap(), INPUTS.map($function), stringify!($function));
            })*
        }
    };
}

#[device_fn]
fn mix(hash: &mut u64, value: u64) {
    *hash = (*hash ^ value).wrapping_mul(0x100_0000_01b3).rotate_left(5);
}

#[device_fn]
fn literals(x: u32) -> u64 {
    let mut h = 0;
    mix(&mut h, 0x8000_0000 as u64);
    mix(&mut h, (0.1 as f32).to_bits().into());
    mix(&mut h, -128 as i8 as u64);
    mix(&mut h, !0 as u16 as u64);
    mix(&mut h, 300.7 as u8 as u64);
    mix(&mut h, (i64::MIN ^ -9_223_372_036_854_775_807) as u64);
    let open = 1;
    mix(&mut h, open << 40);
    mix(&mut h, (x as f32 * -1.5e10) as i32 as u64);
    mix(&mut h, (x as i8 as f32 / 0.0) as u16 as u64);
    mix(&mut h, u64::from(b"text"[x as usize % 4] + b'\x01'));
    mix(&mut h, const { size_of::<Float3>() as u64 } + (x > 7) as u64);
    h
}

#[device_fn]
fn next(counter: &mut usize) -> usize {
    *counter += 1;
    *counter
}

#[device_fn]
fn order(x: u32) -> u64 {
    let (mut c, mut a, mut h) = (0, [1u32, 2, 3, 4, 5, 6, 7, 8], 0);
    a[next(&mut c)] += a[next(&mut c)];
    a[next(&mut c)] = next(&mut c) as u32;
    let mut v = [Int4::splat(1), Int4::splat(2), Int4::splat(3), Int4::splat(4)];
    c = 0;
    v[next(&mut c)] += v[next(&mut c)];
    let mut y = x % 100;
    let sum =
        y + {
            y = 5;
            y
        } + y;
    let copy = a;
    a[0] = 99;
    let _ = x > 3 && next(&mut c) > 0 || next(&mut c) > 9;
    (a[1], _, a[2]) = (a[2], next(&mut c), a[1]);
    for value in [sum, copy[0], c as u32, v[1].x() as u32, v[2].y() as u32, a.iter().sum()] {
        mix(&mut h, value.into());
    }
    for (at, value) in a.into_iter().enumerate() {
        mix(&mut h, at as u64 * value as u64);
    }
    h
}

const LIMIT: u32 = 100;

#[device_fn]
fn classify(x: u32) -> u64 {
    if x == 256 {
        return 77;
    }
    match (x, x as i8) {
        (0 | 1, _) => 1,
        (LIMIT, _) => 2,
        (small @ 2..8, signed) if signed != 3 => 10 + small as u64,
        (_, -128..=-1) => 3,
        (u32::MAX, _) => unreachable!(),
        (other, ..) => other as u64 + matches!(other, 3 | 8 if other > 5) as u64,
    }
}

#[device_fn]
fn jumps(x: u32) -> u64 {
    let mut h = classify(x);
    'rows: for i in 0..6 {
        let mut j = 0;
        while j < 6 {
            j += 1;
            if (i + j) % 4 == x % 4 {
                continue 'rows;
            } else if i * j > x % 20 {
                break 'rows;
            } else if j == 2 {
                continue;
            }
            mix(&mut h, (i * 8 + j).into());
        }
    }
    let mut rest = x;
    let late;
    late = loop {
        rest /= 3;
        if rest < 5 {
            break (rest, [rest + 1; 2]);
        }
    };
    h ^ 'found: {
        if x % 2 == 0 {
            break 'found late.0.into();
        }
        u64::from(late.1[1]) << 32
    }
}

#[device_fn]
fn special_floats(x: u32) -> u64 {
    const MARKED: f32 = f32::from_bits(0xffc0_1234);
    const TABLE: [f32; 5] = [f32::NAN, MARKED, f32::INFINITY, f32::NEG_INFINITY, -0.0];
    let alone = if x < 8 { f32::NAN } else { MARKED };
    u64::from(TABLE[x as usize % 5].to_bits()) << 32 | u64::from(alone.to_bits())
}

agree!(expressions_and_control_flow: literals order);
#[device_fn]
#[allow(clippy::toplevel_ref_arg, reason = "this form is under test")]
fn typed_ref(x: u32) -> u64 {
    let mut pair = (x, 2);
    let (ref mut first, _): (u32, u32) = pair;
    *first ^= 50;
    pair.0.into()
}

agree!(a_ref_binds_the_place_though_the_type_is_written: typed_ref);
#[device_fn]
fn all_values(x: u32) -> u64 {
    let mut h = 0;
    for value in (u64::from(x & 1)..=u64::MAX).step_by(usize::MAX / 3).take(5) {
        mix(&mut h, value);
    }
    h
}

agree!(a_range_over_all_values_takes_steps: all_values);
#[device_fn]
fn three_lanes(x: u32) -> u64 {
    const TABLE: [(bool, Float3, u8); 2] =
        [(true, Float3::new([1.0, 2.0, 3.0]), 4), (false, Float3::new([5.0, 6.0, 7.0]), 8)];
    let (is_first, lanes, last) = TABLE[x as usize % 2];
    is_first as u64 + 10 * lanes[x as usize % 3] as u64 + 100 * last as u64
}

#[device_fn]
fn least_short(x: u32) -> u64 {
    ((x >> 16) as i16).wrapping_neg() as u64
}

#[device_fn]
fn huge_steps(x: u32) -> u64 {
    let mut h = 1;
    for value in (x as usize % 7..x.trailing_zeros() as usize + 1).step_by(usize::MAX / 3 + 1) {
        mix(&mut h, value as u64);
    }
    // With a known end, a compiler can tell that the first step does not overflow.
    for value in (x as usize % 7..usize::MAX / 99_999).step_by(usize::MAX / 3 + 1) {
        mix(&mut h, value as u64);
    }
    for value in (x % 7..x.count_ones()).step_by(u32::MAX as usize / 3 + 1) {
        mix(&mut h, value.into());
    }
    h
}

agree!(a_huge_step_leaves_its_range_at_once: huge_steps);
agree!(constants_keep_their_bits: special_floats three_lanes);
agree!(a_negated_short_wraps_before_it_is_widened: least_short);

#[device_fn]
fn saturated_constants(x: u32) -> u64 {
    let (least, most) = (i32::MIN, u16::MAX);
    let mut h = x.into();
    mix(&mut h, least.saturating_add(-5) as u64);
    mix(&mut h, least.overflowing_sub(5).1.into());
    mix(&mut h, (least as i8 - 100).saturating_sub(100) as u64);
    mix(&mut h, most.saturating_add(3).into());
    h
}

#[device_fn]
fn indirect_zeros(x: u32) -> u64 {
    const TABLE: [f32; 2] = [0.0, -0.0];
    let (copy, bits, y) = (TABLE, 0, x as f32 - 7.0);
    let mut h = 0;
    mix(&mut h, (y * TABLE[0]).to_bits().into());
    mix(&mut h, (y * copy[1]).to_bits().into());
    mix(&mut h, (y * f32::from_bits(bits)).to_bits().into());
    mix(&mut h, (-y + copy[0]).to_bits().into());
    h
}

#[device_fn]
fn fused_zeros(x: u32) -> u64 {
    let zero = f32::from_bits(x << 31);
    (x as f32 - 7.0).mul_add(0.0, zero).to_bits().into()
}

#[device_fn]
fn advanced_counter(x: u32) -> u64 {
    let (mut round, mut h) = (0u64, x.into());
    let first = [round];
    while round < 2 {
        round += 1;
        if round == first[0] {
            return 0;
        }
        mix(&mut h, round);
    }
    h
}

#[device_fn]
fn saturated_square(x: u32) -> u64 {
    let byte = x as i8;
    let square = byte.saturating_mul(byte);
    let mut rest = square;
    for _ in 0..x % 3 {
        rest %= byte | 1;
    }
    (rest as u64) << 8 ^ (byte % (square | 1)) as u64
}

#[device_fn]
fn byte_from_float(x: u32) -> u64 {
    let float = f32::from_bits(x);
    let (mut byte, mut round) = ((float * float) as i8, 0usize);
    while round < 2 && (byte >= x as i8 || round & 2 == 0) {
        round += 1;
        byte = (round >> (round as i8)) as i8;
    }
    byte as u64
}

#[device_fn]
fn widened_condition(x: u32) -> u64 {
    u64::from((x & 2 == 0) as i64 > 0)
}

agree!(a_widened_condition_is_0_or_1: widened_condition);
agree!(constants_saturate: saturated_constants);
agree!(a_zero_keeps_its_sign: indirect_zeros fused_zeros);
agree!(a_loop_tests_its_counter_as_it_is_now: advanced_counter);
agree!(a_choice_between_bytes_compiles: saturated_square byte_from_float);

static PRIMES: [u16; 8] = [2, 3, 5, 7, 11, 13, 17, 19];
const PAIRS: &[(u8, bool)] = &[(1, true), (2, false), (3, true)];

#[device_fn]
fn iterators(x: u32) -> u64 {
    let (n, mut h, mut a) = (x as usize % 9, 0, [0u16; 8]);
    for i in (1..n).step_by(3) {
        mix(&mut h, i as u64);
    }
    for i in (-2..=x as i8 / 16).rev().step_by(2).skip(1).take(4) {
        mix(&mut h, i as u64);
    }
    for i in (250..=u8::MAX).step_by(n + 1).rev() {
        mix(&mut h, i.into());
    }
    for i in (0..=u64::MAX).rev().take(2) {
        mix(&mut h, i);
    }
    for (to, (at, &prime)) in a.iter_mut().zip(PRIMES[..n].iter().enumerate().rev()) {
        *to = prime + at as u16;
    }
    for part in a.chunks(3) {
        mix(&mut h, part.len() as u64 + part[0] as u64);
    }
    for part in a[..n].chunks_exact_mut(2) {
        part.swap(0, 1);
    }
    for pair in a.windows(n + 1) {
        mix(&mut h, pair.iter().copied().sum::<u16>().into());
    }
    for &(number, counts) in PAIRS {
        mix(&mut h, if counts && (2..=n).contains(&number.into()) { 5 } else { 6 });
    }
    h
}

#[device_fn]
fn largest<T: Number>(values: &mut [T]) -> &mut T {
    let mut best = 0;
    for i in 1..values.len() {
        if values[i] > values[best] {
            best = i;
        }
    }
    &mut values[best]
}

#[device_fn]
fn halved<T: Integer, const BY: u32>(x: T) -> T {
    (x >> BY) + T::ONE.min(x) + T::from_f64(2.5)
}

#[device_fn]
fn references(x: u32) -> u64 {
    let (mut a, mut b, mut h) = ([x % 7, 3, x % 5, 1], [9; 6], 0);
    *largest(&mut a) += 10;
    let (front, back) = b.split_at_mut(2);
    front.copy_from_slice(&a[1..=2]);
    back[1..].fill(halved::<u32, 2>(x));
    let (mut from, mut to): (&mut [u32], &mut [u32]) = (&mut a, &mut b);
    for round in 0..x % 3 {
        to[0] ^= from[1] + round;
        swap(&mut from, &mut to);
    }
    let chosen = if x > 7 { &mut from[2] } else { &mut to[3] };
    mix(&mut h, replace(chosen, 4).into());
    let mut rest: &[u32] = &b;
    while !rest.is_empty() {
        mix(&mut h, std::cmp::max(rest[0], 5).into());
        rest = &rest[rest.len().min(2)..];
    }
    let [first, .., ref mut last] = a;
    *last += first;
    let pair = &mut (a[3], [(1usize, true); 2]);
    let (sum, flags) = pair;
    flags[x as usize % 2].1 = *sum > 12;
    h + pair.1[0].1 as u64 + *sum_of(&pair.0, &b[5]).0 as u64
}

#[device_fn]
fn sum_of<'a>(a: &'a u32, b: &u32) -> (&'a u32, u64) {
    (a, *a as u64 + *b as u64)
}

#[derive(Clone, Copy, Debug, PartialEq, ClType)]
#[repr(C)]
pub struct Particle {
    kind: u8,
    at: Float3,
    local: [i16; 3],
    weight: Weight,
}

#[derive(Clone, Copy, Debug, PartialEq, ClType)]
#[repr(C)]
struct Weight(f16, u64);

#[device_fn]
impl Particle {
    const HEAVY: Self =
        Self { kind: 9, at: Float3::splat(0.5), local: [1, -2, 3], weight: Weight(f16::ONE, 7) };

    fn new(kind: u8) -> Self {
        Self { kind, weight: Weight(f16::from_f32(kind as f32 / 4.0), 1 << 40), ..Self::HEAVY }
    }

    fn push(&mut self, by: Float3) {
        self.at += by * self.weight.0.to_f32();
        self.local[self.kind as usize % 3] -= 5;
    }

    fn scaled<T: Number>(self, by: T) -> T {
        by * T::from_f32(self.at.dot(self.at))
    }
}

impl Weight {
    #[device_fn]
    fn min(&self) -> u64 {
        self.1 + self.0.to_bits() as u64
    }
}

#[device_fn]
fn structs(x: u32) -> u64 {
    let (mut p, mut h) = (Particle::new(x as u8), 0);
    let before = p;
    p.push(Float3::new([1.0, 2.0, -0.25]));
    Particle::push(&mut p, before.at.cross(Float3::from([0.0, 4.0, 1.0])));
    let Particle { at, local: [a, b, c], weight: Weight(_, big), .. } = &p;
    for value in [
        at.z().to_bits().into(),
        (a + b * c) as u64,
        *big,
        p.weight.min(),
        p.scaled(3),
        before.scaled::<u64>(2),
    ] {
        mix(&mut h, value);
    }
    h
}

#[device_fn]
fn vectors(x: u32) -> u64 {
    let (mut v, mut h) = (Uchar4::from(x.to_le_bytes()).cast::<Int4>() - 100, 0);
    v[x as usize % 4] = i32::MAX;
    v = (((v * v) >> 3) ^ -v) / Int4::new([1, -2, 3, 4]) % 1000;
    let f =
        0.5 * v.cast::<Float4>().swizzle([3, 3, x as usize % 2, 1]).abs().max(Float4::splat(9.0));
    for lane in f.mul_add(f, -f).floor().to_array() {
        mix(&mut h, lane as u64);
    }
    let halves = Half2::new([f16::from_f32(f.w()), f16::from_bits(0x3c00)]);
    mix(&mut h, (f32::from(halves[x as usize % 2]) * 4.0) as u64);
    mix(&mut h, (v.xyz().sum() + (v.xy() == v.swizzle([0, 1])) as i32) as u64);
    h
}

agree!(loops_and_references: jumps iterators references);
agree!(structs_and_vectors: structs vectors);

mod elsewhere {
    pub mod step {
        pub const BY: u64 = 3;
    }

    #[cl_hl::device_fn]
    pub fn step(x: u32) -> u64 {
        x as u64 + step::BY
    }

    #[cl_hl::device_fn]
    pub(super) fn line(x: u32) -> u64 {
        x as u64 * 2
    }
}

macro_rules! hygienic {
    ($name:ident, $outer:ident, $value:expr) => {
        #[device_fn]
        fn $name($outer: u32) -> u64 {
            let x = 5u64;
            x * $value
        }
    };
}
hygienic!(hygiene, x, x as u64 + 1);

#[device_fn]
fn names(x: u32) -> u64 {
    use elsewhere::step as renamed;
    const LIMIT: u64 = 8;
    let r#kernel = {
        const LIMIT: u64 = 9;
        let x = x as u64 + LIMIT;
        x * 2
    };
    let größe = renamed(x) + elsewhere::line(x);
    r#kernel + größe * LIMIT + hygiene(x)
}

mod by_glob {
    use super::elsewhere::*;

    #[cl_hl::device_fn]
    pub fn twice(x: u32) -> u64 {
        step(x) * 2
    }
}
use by_glob::twice;

agree!(names_mean_what_rustc_says: names twice);

#[test]
fn a_plain_function_is_not_taken_for_a_namesake() {
    #[allow(unused_imports)]
    use elsewhere::step;
    {
        fn step(x: u32) -> u64 {
            x.into()
        }

        #[kernel]
        fn run(_item: Item, out: &mut u64) {
            *out = step(1);
        }
        let queue = queue();
        refused(
            run(&queue, 1, &mut queue.zeros(1).unwrap()),
            ErrorKind::Build,
            &["which is no `#[device_fn]`", "elsewhere::step"],
        );
    }
}

#[test]
fn what_depends_on_the_order_of_a_generic_assignment_is_refused() {
    #[kernel]
    fn run<T: Number>(_item: Item, x: &mut [T]) {
        let mut c = 0;
        x[next(&mut c)] += x[next(&mut c)];
    }
    let queue = queue();
    refused(
        run(&queue, 1, &mut queue.zeros::<f32>(4).unwrap()),
        ErrorKind::Build,
        &["compute one side first"],
    );
}

#[test]
fn panics_say_what_rust_says() {
    #[kernel]
    fn run(_item: Item, case: u32, x: i32, out: &mut [i32]) {
        let name = -2.5f32;
        out[0] = match case {
            0 => 1 / (x + 1),
            1 => i32::MIN % x,
            2 => out[2..x.unsigned_abs() as usize][0],
            3 => panic!("{x:x} is {{no}} {name:.2}, {} or {:?}", x < 0, 3.0f32),
            4 => x.clamp(3, x),
            _ => {
                assert_eq!(x, -1);
                assert_ne!(case, 5, "case {}", 1);
                assert!(case < 6);
                0
            }
        };
    }
    let (queue, mut case) = (queue(), 0..);
    let mut out = queue.zeros(3).unwrap();
    for message in [
        "attempt to divide by zero",
        "attempt to calculate the remainder with overflow",
        "the range 2..1 does not lie in `out`, of length 3",
        "ffffffff is {no} -2.50, true or 3.0",
        "`clamp` got the least value 3 and the greatest -1",
        "assertion `left != right` failed: case 1 (left: 5, right: 5)",
        "assertion failed: case < 6",
    ] {
        panics(&queue, run(&queue, 1, case.next().unwrap(), -1, &mut out), &[message]);
    }
}

#[test]
fn structs_and_arrays_pass_by_value_and_by_reference() {
    #[kernel]
    fn run(
        item: Item,
        flag: bool,
        small: i8,
        p: Particle,
        table: [Uchar4; 3],
        by: &Float3,
        all: &mut [Particle],
    ) {
        let mut p = p;
        p.kind = table[2].y();
        p.local[0] = if flag { small.into() } else { 0 };
        p.push(*by);
        all[item.global_id(0)] = p;
    }
    let (queue, by) = (queue(), Float3::new([1.0, 2.0, 3.0]));
    let (mut all, mut expected) = (queue.zeros::<Particle>(2).unwrap(), Particle::new(6));
    let table = [Uchar4::splat(0), Uchar4::splat(1), Uchar4::new([2, 7, 3, 4])];
    run(&queue, 2, true, -3, expected, table, &queue.upload(&[by]).unwrap(), &mut all).unwrap();
    (expected.kind, expected.local[0]) = (7, -3);
    expected.push(by);
    assert_eq!(queue.download(&all).unwrap(), [expected; 2]);
    let two = queue.upload(&[by; 2]).unwrap();
    refused(
        run(&queue, 2, true, 0, expected, table, &two, &mut all),
        ErrorKind::Range,
        &["one element, but has 2"],
    );
}
