//! Draws the Mandelbrot set with a kernel in Rust.

#![forbid(unsafe_code)]

use cl_hl::kernel::Item;
use cl_hl::{Context, Float2, device_fn, kernel};
use clap::Parser;
use std::path::PathBuf;

const ITERATIONS: u16 = 512;

/// Draws the Mandelbrot set.
#[derive(Parser)]
struct Options {
    /// In pixels
    #[arg(default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..=4096))]
    width: u32,
    /// In pixels [default: the width]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=4096))]
    height: Option<u32>,
    /// The PNG to write
    #[arg(short, long, default_value = "mandelbrot.png")]
    output: PathBuf,
}

/// How many steps a point takes to escape, or `ITERATIONS` if it stays.
#[device_fn]
fn steps_to_escape(corner: Float2, pixel: f32, column: u32, row: u32) -> u16 {
    let c = corner + Float2::new([column as f32, row as f32]) * pixel;
    let (mut x, mut y, mut step) = (0.0f32, 0.0f32, 0);
    while step < ITERATIONS && x * x + y * y <= 4.0 {
        (x, y, step) = (x * x - y * y + c.x(), 2.0 * x * y + c.y(), step + 1);
    }
    step
}

#[kernel]
fn mandelbrot(item: Item, corner: Float2, pixel: f32, steps: &mut [u16]) {
    let (column, row) = (item.global_id(0), item.global_id(1));
    steps[row * item.global_size(0) + column] =
        steps_to_escape(corner, pixel, column as u32, row as u32);
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Options { width, height, output } = Options::parse();
    let height = height.unwrap_or(width);
    let pixel = 2.7 / width.min(height) as f32;
    let corner = Float2::new([-0.7 - pixel * width as f32 / 2.0, -pixel * height as f32 / 2.0]);

    let ctx = Context::new()?;
    println!("device: {}", ctx.device());
    let queue = ctx.queue_builder().profiling(true).build()?;
    let mut steps = queue.zeros::<u16>((width * height) as usize)?;
    let ((), drawn) =
        queue.record(|queue| mandelbrot(queue, [width, height], corner, pixel, &mut steps))?;
    println!("{width}x{height} pixels, {ITERATIONS} iterations: {:?}", drawn.duration()?);

    let steps = queue.download(&steps)?;
    // A `#[device_fn]` is an ordinary function too, and gives the same bits on the host.
    for at in (0..width * height).step_by(101) {
        assert_eq!(steps[at as usize], steps_to_escape(corner, pixel, at % width, at / width));
    }
    let picture =
        image::RgbImage::from_fn(width, height, |x, y| colour(steps[(y * width + x) as usize]));
    picture.save(&output).map_err(|error| format!("writing {}: {error}", output.display()))?;
    println!("wrote {}", output.display());
    Ok(())
}

/// From dark blue far outside, through white, to gold at the edge. The set itself is black.
fn colour(steps: u16) -> image::Rgb<u8> {
    let t = f32::from(steps).ln() / f32::from(ITERATIONS).ln();
    let channel = |peak: f32, reach: f32| (255.0 * (-((t - peak) / reach).powi(2)).exp()) as u8;
    let outside = [channel(0.78, 0.28), channel(0.65, 0.3), channel(0.5, 0.33)];
    image::Rgb(if steps == ITERATIONS { [0; 3] } else { outside })
}
