//! Values as the device, the host and NumPy have them, and where they start.

use super::host::{self, Host};
use cl_hl::array::{Array, Expr, Real, step};
use fastrand::Rng;

/// The length of the array that all inputs are views of.
pub const NOISE: usize = 70_000;

pub trait Sample: Real + PartialEq {
    /// NumPy's.
    const NAME: &str;

    /// An integer wraps.
    fn of(whole: i64) -> Self;
    fn whole(self) -> i64;
}

macro_rules! samples {
    ($($type:ty: $name:literal),*) => {$(
        impl Sample for $type {
            const NAME: &str = $name;

            fn of(whole: i64) -> Self {
                whole as Self
            }

            fn whole(self) -> i64 {
                assert_eq!(self as i64 as Self, self);
                self as i64
            }
        }
    )*};
}
samples!(u8: "uint8", i16: "int16", i32: "int32", i64: "int64", f32: "float32", f64: "float64");

#[derive(Clone)]
pub struct Value<'a, T> {
    pub device: Expr<'a, 'static, T>,
    pub host: Host,
    pub code: String,
}

pub struct Generator<'a, T> {
    pub random: Rng,
    /// The most elements of a value.
    pub most: usize,
    /// Earlier values, which later ones may use again.
    pub earlier: Vec<Value<'a, T>>,
    data: &'a Array<'static, T>,
    values: &'a [i64],
}

impl<'a, T: Sample> Generator<'a, T> {
    pub fn new(seed: u64, data: &'a Array<'static, T>, values: &'a [i64], most: usize) -> Self {
        Self { random: Rng::with_seed(seed), most, earlier: Vec::new(), data, values }
    }

    pub fn shape(&mut self, rank: usize, mut most: usize) -> Vec<usize> {
        let mut shape = Vec::new();
        for _ in 0..rank {
            let lengths = [1, 2, 3, 4, 8, 17, 33, 64, 70, 130, 600, 2100, 5000, 17_000].into_iter();
            let len =
                self.random.choice(Vec::from_iter(lengths.filter(|&it| it <= most))).unwrap_or(1);
            most /= len;
            shape.push(if self.random.u8(..60) == 0 { 0 } else { len });
        }
        self.random.shuffle(&mut shape);
        shape
    }

    /// The host's elements wrap as the type does. Those that could lose digits in a further step are made smaller.
    pub fn value(&self, device: Expr<'a, 'static, T>, host: &Host, code: String) -> Value<'a, T> {
        let (host, code) = (host.mapv(|it| T::of(it).whole()), format!("own({code})"));
        if host.iter().all(|it| it.abs() <= 25) {
            return Value { device, host, code };
        }
        Value {
            device: device.remainder(T::of(23)),
            host: host.mapv(|it| it.rem_euclid(23)),
            code: format!("own({code} % 23)"),
        }
    }

    /// A view of the data with any offset, step and order of its axes.
    pub fn input(&mut self, shape: &[usize]) -> Value<'a, T> {
        let mut order = Vec::from_iter(0..shape.len());
        if self.random.u8(..3) == 0 {
            self.random.shuffle(&mut order);
        }
        let mut stored = vec![0; shape.len()];
        order.iter().zip(shape).for_each(|(&axis, &len)| stored[axis] = len);
        let (len, by) = (
            shape.iter().product::<usize>(),
            self.random.choice([1, 1, 1, 1, 2, -1, -3isize]).unwrap(),
        );
        let reach = len * by.unsigned_abs();
        let start = self.random.usize(..=NOISE - reach) / self.random.choice([1, 4]).unwrap() * 4
            % (NOISE - reach + 1);
        let device = self
            .data
            .slice(step(start..start + reach, by))
            .reshape(&stored)
            .permuted_axes(&order[..]);
        let line =
            ndarray::aview1(&self.values[start..start + reach]).slice_move(ndarray::s![..;by]);
        let host =
            host::reshaped(&line.to_owned().into_dyn(), &stored).permuted_axes(order.clone());
        self.value(
            device,
            &host,
            format!(
                "data[{start}:{}][::{by}].reshape({stored:?}).transpose({order:?})",
                start + reach
            ),
        )
    }
}
