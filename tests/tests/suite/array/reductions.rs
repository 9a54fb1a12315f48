//! What random whole numbers do not show: NaN, rounding, complex numbers, long rows and users' functions.

use super::{array, assert_close, assert_same, is_simulated, queue, random, row, text};
use cl_hl::array::{Array, Complex, function};
use cl_hl::{ErrorKind, Result, device_fn};
use cl_tests::refused;

#[test]
fn nan_wins_and_the_first_of_equals() -> Result<()> {
    const NAN: f32 = f32::NAN;
    let x = array([3, 4], &[1.0, NAN, 9.0, -NAN, 2.0, 7.0, 7.0, 2.0, 0.0, -0.0, 0.0, -0.0]);
    assert_eq!(text((x.max_axis(1) - x.min_axis(1)).abs().to_vec()?), text([NAN, 5.0, 0.0]));
    assert_eq!((x.argmax_axis(-1) * 10 + x.argmin_axis(-1)).to_vec()?, [11, 10, 0]);
    Ok(())
}

#[test]
fn a_reduction_of_nothing_is_its_neutral_value() -> Result<()> {
    let x = Array::<f32>::zeros(&queue(), [2, 0])?;
    let all = x.all_axis(1).cast::<f32>() * 10.0 + x.any_axis(1).cast();
    assert_eq!((x.sum_axis(1) + x.product_axis(1) + all).to_vec()?, [11.0; 2]);
    assert!(x.mean().item()?.is_nan());
    assert_eq!(x.matmul(x.t()).to_vec()?, [0.0; 4]);
    assert_eq!(x.max_axis(0).eval()?.shape(), [0]);
    refused(x.argmax_axis(1).eval(), ErrorKind::Shape, &["argmax_axis", "axis 1", "[2, 0]"]);
    let long = Array::<i32>::zeros(&queue(), [3, 0, 40_000])?;
    assert_eq!(long.product_axis([1, 2]).to_vec()?, [1; 3]);
    Ok(())
}

#[test]
fn variance_keeps_its_digits_on_large_values() -> Result<()> {
    let len = if is_simulated() { 3001 } else { 40_001 };
    let values = random(len, |rng| 4e6 + rng.f32());
    let mean = values.iter().map(|&it| f64::from(it)).sum::<f64>() / len as f64;
    let squares: f64 = values.iter().map(|&it| (f64::from(it) - mean).powi(2)).sum();
    let x = row(&values);
    assert_close("the result", &x.var().to_vec()?, [squares / len as f64], 1e-6);
    assert_close("the result", &x.var_ddof(1.0).to_vec()?, [squares / (len - 1) as f64], 1e-6);
    assert!(x.var_ddof(len as f64).item()?.is_nan());
    Ok(())
}

#[test]
fn softmax_is_right_for_rows_of_every_class() -> Result<()> {
    for len in if is_simulated() { vec![40, 700] } else { vec![3, 500, 4096, 9000, 16384, 40_000] }
    {
        let values = random(5 * len, |rng| rng.f32() * 8.0 + 100.0);
        let x = array([5, len], &values);
        let e = (&x - x.max_axis(1).insert_axis(1)).exp();
        let exact = values.chunks(len).flat_map(|row| {
            let sum: f64 = row.iter().map(|&it| f64::from(it).exp()).sum();
            row.iter().map(move |&it| f64::from(it).exp() / sum * len as f64)
        });
        assert_close(
            "the result",
            &(&e / e.sum_axis(1).insert_axis(1) * len as f32).to_vec()?,
            exact,
            3e-6,
        );
    }
    Ok(())
}

#[test]
fn softmax_has_a_method_that_takes_infinity_and_nan() -> Result<()> {
    let x = array([2, 3], &[1e30, f32::NEG_INFINITY, 1e30, 0.0, f32::NAN, 0.0]);
    let weights = x.softmax(-1).to_vec()?;
    assert_eq!(weights[..3], [0.5, 0.0, 0.5]);
    assert!(weights[3..].iter().all(|it| it.is_nan()), "{weights:?}");
    Ok(())
}

#[test]
fn complex_numbers_are_summed_multiplied_and_scanned() -> Result<()> {
    let z = |re, im| Complex::<f32>::new(re, im);
    let x = row(&[z(1.0, 1.0), z(0.0, 2.0), z(3.0, -1.0)]);
    assert_eq!((x.sum() + x.product() + x.vecdot(&x)).item()?, z(16.0, 10.0));
    assert_eq!((x.cumprod(0) - x.cumsum(0)).to_vec()?, [z(0.0, 0.0), z(-3.0, -1.0), z(-8.0, 6.0)]);
    assert_eq!(x.dot(&x).item()?, z(4.0, -4.0));
    Ok(())
}

#[test]
fn products_take_batches_and_views_without_copies() -> Result<()> {
    let [m, k, n] = if is_simulated() { [9, 21, 12] } else { [70, 133, 36] };
    let host = |shape: [usize; 4]| {
        ndarray::Array::from_shape_vec(shape, random(shape.iter().product(), |rng| rng.i32(-9..9)))
    };
    for (a_is_turned, b_is_turned) in [(false, true), (true, false)] {
        let a = host(if a_is_turned { [2, 1, k, m + 2] } else { [2, 1, m, k + 2] }).unwrap();
        let b = host(if b_is_turned { [1, 3, n, k] } else { [1, 3, k, n] }).unwrap();
        let (x, y) = (Array::from_ndarray(&queue(), &a)?, Array::from_ndarray(&queue(), &b)?);
        #[allow(clippy::reversed_empty_ranges)]
        let (x, mut a, mut b) =
            (x.slice_axis(-1, 1..-1), a.slice(ndarray::s![.., .., .., 1..a.dim().3 - 1]), b.view());
        let (x, y) =
            if a_is_turned { (x.matrix_transpose(), y.view()) } else { (x, y.matrix_transpose()) };
        if a_is_turned {
            a.swap_axes(2, 3)
        } else {
            b.swap_axes(2, 3)
        }
        let product = x.matmul(y);
        assert_eq!((product.plan()?.num_stages(), product.shape()?), (1, &[2, 3, m, n][..]));
        let sum = |at: usize, row, column| {
            (0..k).map(|d| a[[at / 3, 0, row, d]] * b[[0, at % 3, d, column]]).sum::<i32>()
        };
        let each = |at: usize| (0..m * n).map(move |place| sum(at, place / n, place % n));
        assert_same(&product.to_vec()?, &Vec::from_iter((0..6).flat_map(each)));
    }
    Ok(())
}

const PRIMES: [u32; 4] = [2, 3, 5, 7];
const SQUARES: [u32; 3] = [0, 1, 4];

#[device_fn]
fn prime(at: u8) -> u32 {
    PRIMES[at as usize]
}

#[device_fn]
fn lcm(a: u32, b: u32) -> u32 {
    let (mut x, mut y) = (a, b + SQUARES[(a == 0) as usize]);
    while y != 0 {
        (x, y) = (y, x % y);
    }
    a / x * b
}

#[device_fn]
fn is_between<T: cl_hl::kernel::Number>(x: T, low: T, high: T) -> bool {
    low <= x && x < high
}

#[test]
fn device_functions_are_steps_and_operators() -> Result<()> {
    let x = array([2, 3], &[0u8, 1, 1, 3, 2, 0]);
    assert_eq!(x.map(function!(prime)).reduce_axis(1, 1, function!(lcm)).to_vec()?, [6, 70]);
    assert_eq!(
        x.zip_map3(1, 3, function!(is_between::<u8>)).to_vec()?,
        [false, true, true, false, true, false]
    );
    let facts = ["function `prime` panicked at", "reductions.rs", "index 4"];
    refused((&x + 1).map(function!(prime)).to_vec(), ErrorKind::KernelPanic, &facts);
    x.queue().clear_panic()?;
    assert_eq!(x.slice((1, 0)).item()?, 3);
    Ok(())
}
