//! A program's input.

use cl_hl::{ClType, f16};
use fastrand::Rng;
use std::array::from_fn;

/// Numbers of each type, which a program reads and may change.
#[derive(Clone, Copy, Debug, ClType)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Data {
    pub u8s: [u8; 4],
    pub u16s: [u16; 4],
    pub u32s: [u32; 4],
    pub u64s: [u64; 4],
    pub i8s: [i8; 4],
    pub i16s: [i16; 4],
    pub i32s: [i32; 4],
    pub i64s: [i64; 4],
    pub f16s: [f16; 4],
    pub f32s: [f32; 4],
    /// As bits, since some devices have no `f64`.
    pub f64s: [u64; 4],
}

/// Where conversions saturate, and where rounding has a tie or a carry.
const EDGES: [f64; 16] = [
    0.0,
    0.5,
    1.0,
    2.5,
    0.499_999_97,
    127.5,
    255.5,
    65_520.0,
    8_388_607.5,
    2_147_483_648.0,
    4_294_967_296.0,
    i64::MAX as f64,
    u64::MAX as f64,
    f32::MAX as f64,
    f64::INFINITY,
    f64::NAN,
];

impl Data {
    pub(crate) fn random(random: &mut Rng, has_subnormals: bool) -> Self {
        let tiny = if has_subnormals { 1e-40 } else { 0.0 };
        Self {
            u8s: from_fn(|_| integer(random, 8) as u8),
            u16s: from_fn(|_| integer(random, 16) as u16),
            u32s: from_fn(|_| integer(random, 32) as u32),
            u64s: from_fn(|_| integer(random, 64) as u64),
            i8s: from_fn(|_| integer(random, 8) as i8),
            i16s: from_fn(|_| integer(random, 16) as i16),
            i32s: from_fn(|_| integer(random, 32) as i32),
            i64s: from_fn(|_| integer(random, 64)),
            f16s: from_fn(|_| f16::from_f64(float(random, 1e-6))),
            f32s: from_fn(|_| float(random, tiny) as f32),
            f64s: from_fn(|_| float(random, 1e-310).to_bits()),
        }
    }

    /// Whether all bits are the same, but for those of NaNs.
    pub(crate) fn equals(&self, other: &Self) -> bool {
        let floats = |it: &Self| {
            [it.f16s.map(f16::to_f32), it.f32s].map(|it| it.map(crate::prelude::bits_of_f32))
        };
        let unsigned = |it: &Self| (it.u8s, it.u16s, it.u32s, it.u64s, it.f64s);
        let signed = |it: &Self| (it.i8s, it.i16s, it.i32s, it.i64s);
        (floats(self), unsigned(self), signed(self))
            == (floats(other), unsigned(other), signed(other))
    }
}

fn integer(random: &mut Rng, bits: u32) -> i64 {
    let near = random.i64(-1..=1);
    match random.u32(..10) {
        0..3 => random.i64(-3..10),
        3 => (1i64 << (bits - 1)).wrapping_add(near),
        4 => (1i64 << random.u32(..bits)).wrapping_add(near),
        5 => near,
        _ => random.i64(..),
    }
}

fn float(random: &mut Rng, tiny: f64) -> f64 {
    let size = match random.u32(..20) {
        0 => tiny,
        1..6 => EDGES[random.usize(..EDGES.len())],
        6..9 => f64::from(random.u8(..40)) / 4.0,
        9..12 => (1.0 + random.f64()) * f64::from(1 << random.u32(..30)),
        _ => random.f64() * 10.0,
    };
    if random.u32(..3) == 0 { -size } else { size }
}
