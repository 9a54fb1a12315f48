//! Matrix products. A work's name has the type, the batch, m, k and n, and whether each factor is transposed.

use crate::Bench;
use crate::checks::{check_close, sample};
use cl_hl::array::{Array, Float};
use cl_hl::f16;
use peers::Result;

pub fn product(bench: &Bench<'_>, work: &str) -> Result<()> {
    // They are sized for a GPU.
    match work.split('-').nth(1).filter(|_| bench.libraries.is_gpu) {
        Some("f16") => multiply::<f16>(bench, work, f64::from, 1e-3),
        Some("f64") => multiply::<f64>(bench, work, |it| it, 1e-6),
        Some(_) => multiply::<f32>(bench, work, f64::from, 1e-4),
        None => Ok(()),
    }
}

fn multiply<T: Float>(
    bench: &Bench<'_>,
    work: &str,
    wide: fn(T) -> f64,
    tolerance: f64,
) -> Result<()> {
    let sizes = Vec::from_iter(work.split('-').filter_map(|it| it.parse::<usize>().ok()));
    let ([batch, m, k, n], is_turned) = ([0, 1, 2, 3].map(|at| sizes[at]), work.ends_with("tt"));
    let factor = |[rows, columns]: [usize; 2], seed| {
        Array::<T>::uniform(
            bench.device.queue(),
            if is_turned { [batch, columns, rows] } else { [batch, rows, columns] },
            seed,
        )
    };
    let (a, b) = (factor([m, k], 4)?, factor([k, n], 5)?);
    let [a, b] = [&a, &b].map(|it| if is_turned { it.matrix_transpose() } else { it.view() });
    let title = format!(
        "{batch} of {m} x {k} x {n}, {}{}",
        &work[8..11],
        if is_turned { ", transposed" } else { "" }
    );
    let got = Vec::from_iter(
        bench
            .run((work, title), &[], || a.matmul(&b).eval())?
            .into_iter()
            .map(|it| wide(it) as f32),
    );
    let (a, b) = (a.to_vec()?, b.to_vec()?);
    let exact = |at: usize| {
        (0..k).map(|d| wide(a[at / n * k + d]) * wide(b[(at / n / m * k + d) * n + at % n])).sum()
    };
    check_close(
        &got,
        sample(got.len()).step_by(1 + got.len() / 200_000).map(|at| (at, exact(at))),
        tolerance,
    )
}
