//! Ten kernels in Rust beside the same in OpenCL C, then what a Rust kernel's launch costs. An
//! argument chooses the works whose names contain it.

mod bench;
mod launching;
mod rust;
mod works;

use anyhow::Context;
use bench::{Bench, ROUNDS};
use peers::{Result, ensure, timed};
use std::time::Duration;
use works::{WORKS, Work};

const LAUNCHES: [(&str, Work); 2] =
    [("launch", launching::tiny_grid), ("prime", launching::prime_grid)];

fn main() -> Result<()> {
    let filter = std::env::args().nth(1).unwrap_or_default();
    let is_chosen = |(name, _): &(&str, Work)| name.contains(&filter);
    let names = Vec::from_iter(WORKS.iter().chain(&LAUNCHES).map(|(name, _)| *name)).join(", ");
    ensure!(WORKS.iter().chain(&LAUNCHES).any(is_chosen), "no work `{filter}`; there are {names}");

    let ctx = peers::context()?;
    let bench = Bench::new(&ctx)?;
    if filter.is_empty() {
        let time = timed(|| Ok(rust::launch_each(&bench.queue, |_| {})?))?;
        println!("building and first launching the ten Rust kernels takes {time:.2?}");
    }
    print_table(&bench, &Vec::from_iter(WORKS.into_iter().filter(is_chosen)))?;
    for (name, work) in LAUNCHES.into_iter().filter(is_chosen) {
        println!("{}", work(&bench).context(name)?);
    }
    Ok(())
}

fn print_table(bench: &Bench<'_>, works: &[(&str, Work)]) -> Result<()> {
    if !works.is_empty() {
        println!("\nmedians of {ROUNDS} rounds");
        println!("               OpenCL C  spread        Rust  spread  Rust / C");
    }
    let mut ratios = Vec::new();
    for &(name, work) in works {
        let results = work(bench).with_context(|| name.to_owned())?;
        print!("  {name:9}");
        for row in &results.rows {
            print!(
                "  {:>10.3?}  {:5.1}%",
                Duration::from_secs_f64(row.median()),
                row.spread() * 100.0
            );
        }
        let ratio = results.ratio(&results.rows[1]);
        println!("  {ratio:8.3}");
        ratios.push((ratio, name));
    }
    if let Some((worst, name)) = ratios.iter().max_by(|a, b| a.0.total_cmp(&b.0)) {
        let mean = (ratios.iter().map(|it| it.0.ln()).sum::<f64>() / ratios.len() as f64).exp();
        println!("  geometric mean {mean:.3}, worst {worst:.3} ({name})");
    }
    Ok(())
}
