//! What the programs use but do not define.

pub use cl_hl::kernel::{Float, Integer, Item, Number};
pub use cl_hl::vector::*;
pub use cl_hl::{ClType, device_fn, f16, kernel};
pub use std::{cmp, mem};

pub use crate::data::Data;

/// What a program mixes its variables into.
pub type Out = [u64; 8];

/// The first value that is mixed into a place stays readable there.
#[device_fn]
pub fn mix(into: &mut u64, bits: u64) {
    *into = into.rotate_left(7) + bits;
}

/// The same for all NaNs.
#[device_fn]
pub fn bits_of_f32(x: f32) -> u64 {
    if x.is_nan() { u64::MAX } else { x.to_bits() as u64 }
}

/// The same for all NaNs.
#[device_fn]
pub fn bits_of_f64(x: f64) -> u64 {
    if x.is_nan() { u64::MAX } else { x.to_bits() }
}

/// A number whose sign and bits Rust defines.
#[device_fn]
pub fn no_nan<T: Float>(x: T) -> T {
    if x.is_nan() { T::ONE } else { x }
}

/// A function that returns a reference.
#[device_fn]
pub fn either<'a, T: ClType>(is_first: bool, first: &'a mut T, second: &'a mut T) -> &'a mut T {
    if is_first { first } else { second }
}
