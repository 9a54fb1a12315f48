//! Gray-Scott reaction-diffusion, with a kernel in Rust that shares a tile in local memory.
#![forbid(unsafe_code)]

use cl_hl::{Context, Float2, Grid, kernel, kernel::Item};

const TILE: usize = 16;

#[derive(clap::Parser)]
struct Options {
    #[arg(long, default_value_t = 250, value_parser = clap::value_parser!(u16).range(1..))]
    size: u16,
    #[arg(long, default_value_t = 5000, value_parser = clap::value_parser!(u32).range(1..))]
    steps: u32,
    #[arg(long, default_value = "reaction.png")]
    output: String,
}

/// A cell's next amounts of the two chemicals, from it and its four neighbours.
#[cl_hl::device_fn]
fn react(cell: Float2, around: Float2) -> Float2 {
    let ([u, v], feed, kill) = (cell.to_array(), 0.04, 0.06);
    let change = Float2::new([feed * (1.0 - u) - u * v * v, u * v * v - (feed + kill) * v]);
    cell + change + (around - cell * 4.0) * Float2::new([0.16, 0.08])
}

#[kernel(local_size = [TILE, TILE])]
fn step(item: Item, n: usize, old: &[Float2], new: &mut [Float2]) {
    let tile: &mut [[Float2; TILE + 2]; TILE + 2] = item.local();
    let (x, y, i, j) = (item.global_id(0), item.global_id(1), item.local_id(0), item.local_id(1));
    // The tile has a rim, so some items load several cells. The world wraps at its edges.
    for cell in (j * TILE + i..(TILE + 2) * (TILE + 2)).step_by(TILE * TILE) {
        let (a, b) = (cell % (TILE + 2), cell / (TILE + 2));
        tile[b][a] = old[(y - j + b + n - 1) % n * n + (x - i + a + n - 1) % n];
    }
    item.barrier();
    if x < n && y < n {
        let around = tile[j][i + 1] + tile[j + 2][i + 1] + tile[j + 1][i] + tile[j + 1][i + 2];
        new[y * n + x] = react(tile[j + 1][i + 1], around);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Options { size, steps, output } = clap::Parser::parse();
    let (n, queue) = (size as usize, Context::shared()?.queue()?);
    // Scattered squares of the second chemical start the pattern.
    let seeded = |i: usize| ((i % n / 6).pow(2) + (i / n / 6).pow(3)).is_multiple_of(37);
    let start = (0..n * n).map(|i| Float2::new(if seeded(i) { [0.5, 0.25] } else { [1.0, 0.0] }));
    let (mut now, mut before) = (queue.upload(&Vec::from_iter(start))?, queue.zeros(n * n)?);
    for done in 1..=steps {
        std::mem::swap(&mut now, &mut before);
        step(&queue, Grid::new([n, n]).round_up(), n, &before, &mut now)?;
        if done % 100 == 0 || done == steps {
            queue.finish()?; // or this would count launches, which do not wait
            eprint!("\rstep {done} of {steps}");
        }
    }

    let (old, new) = (queue.download(&before)?, queue.download(&now)?);
    let at = |i, dx, dy| old[(i / n + dy) % n * n + (i + dx) % n];
    let host = |i| react(old[i], at(i, 0, n - 1) + at(i, 0, 1) + at(i, n - 1, 0) + at(i, 1, 0));
    assert!((0..n * n).all(|i| (new[i] - host(i)).length() < 1e-5), "the host's last step differs");
    let grey = Vec::from_iter(new.iter().map(|cell| (cell.y() * 600.0) as u8));
    image::save_buffer(&output, &grey, size.into(), size.into(), image::ColorType::L8)
        .map_err(|e| format!("cannot write {output}: {e}"))?;
    println!("\rran {steps} steps on {n} x {n} cells and drew {output}");
    Ok(())
}
