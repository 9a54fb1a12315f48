//! Single operations and short expressions.

use crate::Bench;
use crate::checks::{check_close, line, sample};
use cl_hl::array::Array;
use peers::{Result, ensure};

pub fn sum(bench: &Bench<'_>, work: &str) -> Result<()> {
    let shape = if work.contains("wide") { bench.wide() } else { [bench.len / 8, 8] };
    let (a, axis) = (bench.device.reshape(shape), usize::from(work.ends_with('1')));
    let got = bench.run((work, format!("sum of {shape:?} along axis {axis}")), &[], || {
        a.sum_axis(axis).eval()
    })?;
    check_close(
        &got,
        sample(got.len()).map(|at| (at, line(&bench.host, shape[1], axis, at).sum())),
        1e-5,
    )
}

pub fn argmax(bench: &Bench<'_>, work: &str) -> Result<()> {
    let shape = bench.wide();
    let a = bench.device.reshape(shape);
    let got = bench
        .run((work, format!("argmax of the rows of {shape:?}")), &[], || a.argmax_axis(1).eval())?;
    for at in sample(shape[0]) {
        let mut row = line(&bench.host, shape[1], 1, at);
        let most = row.clone().fold(0.0, f64::max);
        ensure!(
            row.position(|it| it == most) == Some(got[at] as usize),
            "row {at} has another maximum"
        );
    }
    Ok(())
}

pub fn gather(bench: &Bench<'_>, work: &str) -> Result<()> {
    let len = bench.len / 2;
    let (a, random) =
        (bench.device.slice(..len), Array::<u32>::uniform(bench.device.queue(), [len], 2)?);
    let indices = (&random % len as u32).eval()?;
    let got =
        bench.run((work, format!("gather {len} at random")), &[], || a.take(0, &indices).eval())?;
    let indices = indices.to_vec()?;
    check_close(&got, sample(len).map(|at| (at, bench.host[indices[at] as usize].into())), 0.0)
}

pub fn argsort(bench: &Bench<'_>, work: &str) -> Result<()> {
    let len = bench.len / 2;
    let a = bench.device.slice(..len);
    let got = bench.run((work, format!("argsort of {len}")), &[], || a.argsort(0).eval())?;
    let pair = |at: usize| (bench.host[got[at] as usize], got[at]);
    let is_all = got.iter().map(|&it| it as usize).sum::<usize>() == len * (len - 1) / 2;
    ensure!(is_all && sample(len - 1).all(|at| pair(at) < pair(at + 1)), "the order is wrong");
    Ok(())
}

pub fn add_row(bench: &Bench<'_>, work: &str) -> Result<()> {
    let shape = bench.wide();
    let (a, row) = (bench.device.reshape(shape), bench.device.slice(..shape[1]).eval()?);
    let got = bench.run((work, format!("add a row to {shape:?}")), &[], || (&a + &row).eval())?;
    check_close(
        &got,
        sample(bench.len).map(|at| (at, (bench.host[at] + bench.host[at % shape[1]]).into())),
        0.0,
    )
}

pub fn transpose(bench: &Bench<'_>, work: &str) -> Result<()> {
    let shape @ [rows, columns] = bench.wide();
    let a = bench.device.reshape(shape);
    let got = bench.run((work, format!("transposed copy of {shape:?}")), &[], || a.t().eval())?;
    check_close(
        &got,
        sample(bench.len).map(|at| (at, bench.host[at % rows * columns + at / rows].into())),
        0.0,
    )
}

pub fn softmax(bench: &Bench<'_>, work: &str) -> Result<()> {
    let shape @ [rows, columns] = bench.wide();
    let a = bench.device.reshape(shape);
    let got = bench.run(
        (work, format!("softmax of the rows of {shape:?}, written out")),
        &["torch.softmax"],
        || {
            let e = (&a - a.max_axis(1).insert_axis(1)).exp();
            (&e / e.sum_axis(1).insert_axis(1)).eval()
        },
    )?;
    sample(rows).try_for_each(|row| {
        let terms = line(&bench.host, columns, 1, row).map(f64::exp);
        let sum: f64 = terms.clone().sum();
        check_close(&got[row * columns..], terms.map(|it| it / sum).enumerate(), 1e-5)
    })
}

pub fn standardise(bench: &Bench<'_>, work: &str) -> Result<()> {
    let shape @ [rows, columns] = bench.wide();
    let a = bench.device.reshape(shape);
    let call = || ((&a - a.mean_axis(0)) / a.std_axis(0)).eval();
    let got = bench.run((work, format!("standardise the columns of {shape:?}")), &[], call)?;
    sample(columns).try_for_each(|column| {
        let values = line(&bench.host, columns, 0, column);
        let mean = values.clone().sum::<f64>() / rows as f64;
        let deviation =
            (values.clone().map(|it| (it - mean).powi(2)).sum::<f64>() / rows as f64).sqrt();
        check_close(
            &got,
            (column..).step_by(columns).zip(values.map(|it| (it - mean) / deviation)),
            3e-4,
        )
    })
}

pub fn filter(bench: &Bench<'_>, work: &str) -> Result<()> {
    let a = &bench.device;
    let got =
        bench.run((work, format!("keep half of {} by a condition", bench.len)), &[], || {
            a.filter(a.gt(0.5))
        })?;
    ensure!(got.iter().eq(bench.host.iter().filter(|&&it| it > 0.5)), "other elements were kept");
    Ok(())
}

pub fn histogram(bench: &Bench<'_>, work: &str) -> Result<()> {
    let call = || bench.device.histogram(256, 0.0..=1.0).eval();
    let got = bench.run((work, format!("histogram of {}, 256 bins", bench.len)), &[], call)?;
    let mut counts = vec![0; 256];
    bench.host.iter().for_each(|it| counts[(it * 256.0) as usize] += 1);
    ensure!(got == counts, "the counts differ from the host's");
    Ok(())
}

pub fn top(bench: &Bench<'_>, work: &str) -> Result<()> {
    let got = bench.run((work, format!("top 100 of {}", bench.len)), &[], || {
        bench.device.top_k(0, 100).eval()
    })?;
    let mut greatest = Vec::from_iter(bench.host.iter().copied().filter(|&it| it >= got[99]));
    greatest.sort_by(|a, b| b.total_cmp(a));
    ensure!(greatest.starts_with(&got), "these are not the greatest");
    Ok(())
}

pub fn small(bench: &Bench<'_>, work: &str) -> Result<()> {
    let (a, b) = (bench.device.slice(..4096).eval()?, bench.device.slice(4096..8192).eval()?);
    let got = bench.run((work, "2*a + b*a - 1 on 4096 elements".into()), &[], || {
        (2.0 * &a + &b * &a - 1.0).eval()
    })?;
    let exact = |at: usize| 2.0 * bench.host[at] + bench.host[4096 + at] * bench.host[at] - 1.0;
    check_close(&got, (0..4096).map(|at| (at, exact(at).into())), 0.0)
}

pub fn small_sort(bench: &Bench<'_>, work: &str) -> Result<()> {
    let (a, mut sorted) = (bench.device.slice(..4096).eval()?, bench.host[..4096].to_vec());
    sorted.sort_by(f32::total_cmp);
    ensure!(
        bench.run((work, "sort 4096".into()), &[], || a.sort(0).eval())? == sorted,
        "the order is wrong"
    );
    Ok(())
}
