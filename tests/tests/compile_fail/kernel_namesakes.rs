// What only has the name of something that kernels know is not taken for it.

use cl_hl::kernel::Number;
use cl_hl::{ClType, device_fn};

trait Rival {
    fn len(&self) -> usize;
    fn abs(&self) -> Self;
}

impl Rival for [u32; 2] {
    fn len(&self) -> usize { 77 }
    fn abs(&self) -> Self { *self }
}

impl Rival for f32 {
    fn len(&self) -> usize { 77 }
    fn abs(&self) -> Self { 77.0 }
}

#[device_fn]
fn on_an_array(x: [u32; 2]) -> usize {
    x.len()
}

#[device_fn]
fn on_a_reference(x: &f32) -> f32 {
    x.abs()
}

#[device_fn]
fn by_a_bound<T: Number + Rival>(x: T) -> T {
    x.abs()
}

mod pixels {
    trait Channel {
        fn to_f32(self) -> f32;
    }

    impl Channel for u8 {
        fn to_f32(self) -> f32 { self as f32 / 255.0 }
    }

    #[cl_hl::device_fn]
    fn brightness(x: u8) -> f32 {
        x.to_f32()
    }
}

#[derive(Clone, Copy, ClType, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C)]
struct Pair(u32, u32);

#[device_fn]
impl Pair {
    fn max(&self, other: Pair) -> Pair {
        Pair(self.0.max(other.0), self.1.max(other.1))
    }
}

#[allow(non_snake_case)]
fn Twice(x: u32, y: u32) -> Pair {
    Pair(2 * x, 2 * y)
}

type Twice = Pair;

#[device_fn]
fn like_a_struct() -> Pair {
    Twice(1, 2)
}

#[device_fn]
fn inner_condition(mut x: u32) -> u32 {
    #[cfg_attr(all(), cfg(any()))]
    { x = 99; }
    x
}

macro_rules! matches {
    ($a:expr, $b:expr) => { $a & $b != 0 };
}

#[device_fn]
fn own_macro(x: u32) -> bool {
    matches!(x, 1)
}

fn main() {}
