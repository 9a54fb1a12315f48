//! Draws the Mandelbrot set with a kernel from a file.

use cl_hl::{Context, Float2};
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

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Options { width, height, output } = Options::parse();
    let height = height.unwrap_or(width);
    let pixel = 2.7 / width.min(height) as f32;
    let corner = Float2::new([-0.7 - pixel * width as f32 / 2.0, -pixel * height as f32 / 2.0]);

    let ctx = Context::new()?;
    println!("device: {}", ctx.device());
    let queue = ctx.queue_builder().profiling(true).build()?;
    // `.file(path)` would read it at run time; this way the program runs from any folder.
    let program = ctx.program().source("mandelbrot.cl", include_str!("mandelbrot.cl"));
    let kernel = program.define("ITERATIONS", ITERATIONS).build()?.kernel("mandelbrot")?;
    let mut steps = queue.zeros::<u16>((width * height) as usize)?;
    let ((), drawn) = queue.record(|queue| {
        // SAFETY: there is one work item for each element, and it writes only that.
        unsafe { queue.launch(&kernel, [width, height], (&mut steps, corner, pixel)) }
    })?;
    println!("{width}x{height} pixels, {ITERATIONS} iterations: {:?}", drawn.duration()?);

    let steps = queue.download(&steps)?;
    for at in (0..width * height).step_by(101) {
        let point =
            [corner[0] + (at % width) as f32 * pixel, corner[1] + (at / width) as f32 * pixel];
        assert_eq!(steps[at as usize], steps_on_host(point), "at {point:?}");
    }
    let picture =
        image::RgbImage::from_fn(width, height, |x, y| colour(steps[(y * width + x) as usize]));
    picture.save(&output).map_err(|error| format!("writing {}: {error}", output.display()))?;
    println!("wrote {}", output.display());
    Ok(())
}

fn steps_on_host([cx, cy]: [f32; 2]) -> u16 {
    let (mut x, mut y, mut step) = (0.0f32, 0.0f32, 0);
    while step < ITERATIONS && x * x + y * y <= 4.0 {
        (x, y, step) = (x * x - y * y + cx, 2.0 * x * y + cy, step + 1);
    }
    step
}

/// From dark blue far outside, through white, to gold at the edge. The set itself is black.
fn colour(steps: u16) -> image::Rgb<u8> {
    let t = f32::from(steps).ln() / f32::from(ITERATIONS).ln();
    let channel = |peak: f32, reach: f32| (255.0 * (-((t - peak) / reach).powi(2)).exp()) as u8;
    let outside = [channel(0.78, 0.28), channel(0.65, 0.3), channel(0.5, 0.33)];
    image::Rgb(if steps == ITERATIONS { [0; 3] } else { outside })
}
