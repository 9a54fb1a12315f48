//! Estimates pi from the share of random points in a unit square that lie in its quarter circle.
//! One kernel makes, tests and counts the points, so none is ever stored.

#![forbid(unsafe_code)]

use cl_hl::{Context, Result, ops};
use clap::Parser;

#[derive(Parser)]
struct Options {
    /// How many points to throw.
    #[arg(default_value_t = 1 << 24, value_parser = clap::value_parser!(u64).range(1..))]
    points: u64,
}

fn main() -> Result<()> {
    let points = Options::parse().points as usize;
    let ctx = Context::new()?;
    let queue = ctx.queue()?;

    let (x, y) = (ops::uniform::<f32>(points, 1), ops::uniform::<f32>(points, 2));
    let inside = (x.clone() * x + y.clone() * y).lt(1.0);
    let share = ops::sum(&queue, inside.cast::<u64>())? as f64 / points as f64;

    let error = 4.0 * (share * (1.0 - share) / points as f64).sqrt();
    println!("pi = {:.6} ± {error:.6}, from {points} points on {}", 4.0 * share, ctx.device());
    Ok(())
}
