//! Iterations of two small programs.

use crate::Bench;
use crate::checks::{check_close, line};
use cl_hl::array::Array;
use peers::{Result, ensure};

const DIMENSIONS: usize = 32;
const CENTRES: usize = 64;
const UNKNOWNS: usize = 4096;
const ITERATIONS: usize = 10;

pub fn k_means(bench: &Bench<'_>, work: &str) -> Result<()> {
    let (queue, count) = (bench.device.queue(), 1_000_000 / ((1 << 27) / bench.len));
    let points = bench.device.slice(..count * DIMENSIONS).reshape([count, DIMENSIONS]).eval()?;
    let (centres, mut last_labels) = (points.slice(..CENTRES).eval()?, None);
    let title = format!(
        "an iteration of k-means: {count} points, {DIMENSIONS} dimensions, {CENTRES} centres"
    );
    let got = bench.run((work, title), &["torch.cdist"], || {
        let labels = (centres.pow2().sum_axis(1) - 2.0 * points.matmul(centres.t()))
            .argmin_axis(1)
            .eval()?;
        let mut sums = Array::zeros(queue, centres.shape())?;
        sums.scatter_add(0, &labels, &points)?;
        let moved = (&sums / labels.bincount(CENTRES).cast().insert_axis(1)).eval();
        last_labels = Some(labels);
        moved
    })?;

    let labels = last_labels.map_or(Ok(Vec::new()), |it| it.to_vec())?;
    let (mut sums, mut counts) = (vec![0.0; CENTRES * DIMENSIONS], [0.0; CENTRES]);
    let point = |at| line(&bench.host, DIMENSIONS, 1, at);
    for (at, label) in labels.into_iter().map(|it| it as usize).enumerate() {
        let distance =
            |centre| point(at).zip(point(centre)).map(|(a, b)| (a - b).powi(2)).sum::<f64>();
        ensure!(
            at % 101 != 0 || (0..CENTRES).all(|it| distance(label) <= distance(it) + 1e-4),
            "point {at} has a nearer centre"
        );
        sums[label * DIMENSIONS..].iter_mut().zip(point(at)).for_each(|(sum, it)| *sum += it);
        counts[label] += 1.0;
    }
    check_close(
        &got,
        sums.iter().enumerate().map(|(at, sum)| (at, sum / counts[at / DIMENSIONS])),
        1e-4,
    )
}

pub fn gradients(bench: &Bench<'_>, work: &str) -> Result<()> {
    let queue = bench.device.queue();
    let noise = Array::<f32>::uniform(queue, [UNKNOWNS, UNKNOWNS], 3)?;
    let a = (&noise + noise.t() - 1.0 + Array::eye(queue, UNKNOWNS)?.view() * 100.0).eval()?;
    let b = bench.device.slice(..UNKNOWNS).eval()?;
    let title = format!("{ITERATIONS} iterations of conjugate gradients: {UNKNOWNS} unknowns");
    let x = bench.run((work, title), &[], || {
        let (mut x, mut r, mut p) = (Array::zeros(queue, b.shape())?, b.eval()?, b.eval()?);
        let mut rr = r.dot(&r).eval()?;
        for _ in 0..ITERATIONS {
            let ap = a.dot(&p).eval()?;
            let step = (&rr / p.dot(&ap)).eval()?;
            x.update(|x| x + &step * &p)?;
            r.update(|r| r - &step * &ap)?;
            let next = r.dot(&r).eval()?;
            p.update(|p| &r + &next / &rr * p)?;
            rr = next;
        }
        Ok(x)
    })?;
    let a = a.to_vec()?;
    for row in 0..UNKNOWNS {
        let product: f64 = line(&a, UNKNOWNS, 1, row).zip(&x).map(|(a, &x)| a * f64::from(x)).sum();
        ensure!(
            (product - f64::from(bench.host[row])).abs() < 1e-3,
            "equation {row} is not solved"
        );
    }
    Ok(())
}
