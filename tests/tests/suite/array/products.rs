//! Matrix products in every layout. On NVIDIA those of `f16` and `f64` run on tensor cores where they are aligned.

use super::{assert_same, has_doubles, is_simulated, queue, random};
use cl_hl::array::{Array, Float};
use cl_hl::{Result, f16};

/// Whole numbers, whose sums are exact in any order.
fn check<T: Float + PartialEq>(
    [m, k, n]: [usize; 3],
    is_turned: [bool; 2],
    of: fn(f64) -> T,
) -> Result<()> {
    let (a, b) = (random(2 * m * k, |rng| rng.i32(-3..4)), random(k * n, |rng| rng.i32(-2..5)));
    let stored = |values: &[i32], [rows, columns]: [usize; 2], is_turned: bool| {
        let at = |at: usize| {
            if is_turned {
                at / (rows * columns) * rows * columns + at % rows * columns + at / rows % columns
            } else {
                at
            }
        };
        let shape = [
            values.len() / rows / columns,
            if is_turned { columns } else { rows },
            if is_turned { rows } else { columns },
        ];
        Array::from_slice(
            &queue(),
            shape,
            &Vec::from_iter((0..values.len()).map(|it| of(values[at(it)].into()))),
        )
    };
    let (x, y) = (stored(&a, [m, k], is_turned[0])?, stored(&b, [k, n], is_turned[1])?);
    let [x, y] = [(&x, is_turned[0]), (&y, is_turned[1])]
        .map(|(it, is_turned)| if is_turned { it.matrix_transpose() } else { it.view() });
    let sum = |at: usize| (0..k).map(|d| a[at / n * k + d] * b[d * n + at % n]).sum::<i32>();
    assert_same(
        &x.matmul(y).to_vec()?,
        &Vec::from_iter((0..2 * m * n).map(|at| of(sum(at).into()))),
    );
    Ok(())
}

fn check_all<T: Float + PartialEq>(of: fn(f64) -> T) -> Result<()> {
    let is_nvidia = cl_tests::Driver::current() == cl_tests::Driver::Nvidia;
    let small = if is_simulated() { [9, 24, 8] } else { [72, 40, 136] };
    // Edges of tiles, slices of `k`, an odd row of the result, and lines that are not aligned.
    let shapes = [small, [264, 1608, 136], [131, 72, 67], [70, 33, 66]];
    for shape in shapes.into_iter().take(if is_nvidia { 4 } else { 1 }) {
        let layouts = [[true, true], [false, false], [false, true], [true, false]];
        layouts
            .into_iter()
            .take(if is_nvidia { 4 } else { 1 })
            .try_for_each(|it| check(shape, it, of))?;
    }
    Ok(())
}

#[test]
fn halves_are_summed_in_f32_and_rounded_once() -> Result<()> {
    check_all(f16::from_f64)
}

#[test]
fn doubles_multiply_in_every_layout() -> Result<()> {
    if !has_doubles(&queue()) {
        cl_tests::skip("the device has no f64");
    }
    check_all(|it| it)
}
