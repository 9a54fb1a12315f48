//! Comparing results with those of loops on the host.

use peers::{Result, ensure};

/// Of long results, one element or row in this many is checked.
pub const STRIDE: usize = 1009;

/// Each pair is a place and its exact value.
pub fn check_close<T: Copy + Into<f64>>(
    got: &[T],
    exact: impl IntoIterator<Item = (usize, f64)>,
    tolerance: f64,
) -> Result<()> {
    exact.into_iter().try_for_each(|(at, exact)| {
        let got: f64 = got[at].into();
        let is_close = (got - exact).abs() <= tolerance * exact.abs().max(tolerance.sqrt());
        ensure!(is_close, "element {at} is {got}, not {exact}");
        Ok(())
    })
}

/// Some places below `len`, with the last.
pub fn sample(len: usize) -> impl Iterator<Item = usize> {
    (0..len).step_by(STRIDE).chain([len - 1])
}

/// A row, or with `axis` 0 a column, of a matrix.
pub fn line(
    matrix: &[f32],
    columns: usize,
    axis: usize,
    at: usize,
) -> impl Iterator<Item = f64> + Clone {
    let (elements, step) =
        if axis == 0 { (&matrix[at..], columns) } else { (&matrix[at * columns..][..columns], 1) };
    elements.iter().step_by(step).map(|&it| it.into())
}
