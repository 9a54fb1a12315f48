//! Heat spreads through an insulated plate. The simulation keeps its queue, kernels and buffers in a
//! struct and runs on a worker thread, while the main thread writes its pictures.

use cl_hl::{Buffer, Context, Kernel, Queue, Result};
use clap::Parser;
use std::f32::consts::PI;
use std::sync::mpsc;

const SOURCE: &str = "
    kernel void diffuse(global float *next, global const float *now, int side) {
        int x = get_global_id(0), y = get_global_id(1), at = y * side + x;
        // A cell at an edge is its own neighbour, so no heat leaves the plate.
        float around = now[at - (x > 0)] + now[at + (x < side - 1)]
                     + now[at - side * (y > 0)] + now[at + side * (y < side - 1)];
        next[at] = now[at] + RATE * (around - 4 * now[at]);
    }

    // From black through red and yellow to white.
    kernel void paint(global uchar4 *rgba, global const float *heat) {
        size_t i = get_global_id(0);
        rgba[i] = convert_uchar4_sat(255 * (3 * heat[i] - (float4)(0, 1, 2, -1)));
    }";

/// The share of a difference in temperature that flows in one step. Above 0.25 it is unstable.
const RATE: f32 = 0.2;
const PICTURES: u32 = 4;

/// Simulates heat in a plate, and writes heat-0.png to heat-3.png.
#[derive(Parser)]
struct Options {
    /// The plate's width and height, in cells
    #[arg(default_value_t = 256, value_parser = clap::value_parser!(u32).range(8..=4096))]
    side: u32,
    /// Steps from one picture to the next
    #[arg(default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    steps: u32,
}

struct Plate<'ctx> {
    queue: Queue<'ctx>,
    diffuse: Kernel<'ctx>,
    paint: Kernel<'ctx>,
    now: Buffer<'ctx, f32>,
    next: Buffer<'ctx, f32>,
    rgba: Buffer<'ctx, u8>,
    side: usize,
}

impl<'ctx> Plate<'ctx> {
    fn new(ctx: &'ctx Context, side: usize, heat: &[f32]) -> Result<Self> {
        assert_eq!(heat.len(), side * side);
        let queue = ctx.queue()?;
        let program =
            ctx.program().source("heat.cl", SOURCE).define("RATE", format!("{RATE:?}f")).build()?;
        Ok(Self {
            diffuse: program.kernel("diffuse")?,
            paint: program.kernel("paint")?,
            now: queue.upload(heat)?,
            next: queue.zeros(heat.len())?,
            rgba: queue.zeros(4 * heat.len())?,
            queue,
            side,
        })
    }

    fn advance(&mut self, steps: u32) -> Result<()> {
        for _ in 0..steps {
            let args = (&mut self.next, &self.now, self.side);
            // SAFETY: each cell has a work item, which writes that cell and reads inside the plate.
            unsafe { self.queue.launch(&self.diffuse, [self.side; 2], args) }?;
            std::mem::swap(&mut self.now, &mut self.next);
        }
        Ok(())
    }

    fn picture(&mut self) -> Result<Vec<u8>> {
        // SAFETY: each cell has a work item, which reads that cell and writes its four bytes.
        unsafe { self.queue.launch(&self.paint, self.now.len(), (&mut self.rgba, &self.now)) }?;
        self.queue.download(&self.rgba)
    }
}

/// Two crossed cosines, a coarse and a fine one, after this many steps. On an insulated plate each
/// keeps its shape and fades by a known factor per step, so this is both the start and the answer.
fn exact(side: usize, steps: u32) -> Vec<f32> {
    let wave = |at: usize, halves: [f32; 2]| {
        let [across, down] = halves.map(|count| count * PI / side as f32);
        let loss = 4.0 * RATE * ((across / 2.0).sin().powi(2) + (down / 2.0).sin().powi(2));
        let (x, y) = ((at % side) as f32 + 0.5, (at / side) as f32 + 0.5);
        (1.0 - f64::from(loss)).powi(steps as i32) as f32 * (across * x).cos() * (down * y).cos()
    };
    let fine = (side / 16).max(4) as f32;
    let heat = |at| 0.5 + 0.25 * wave(at, [3.0, 2.0]) + 0.25 * wave(at, [fine, fine - 1.0]);
    (0..side * side).map(heat).collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Options { side, steps } = Options::parse();
    let cells = side as usize;
    // A leaked context lends itself for `'static`, which lets the plate move to another thread.
    let ctx = Context::new()?.leak();
    println!("device: {}", ctx.device());
    let mut plate = Plate::new(ctx, cells, &exact(cells, 0))?;

    let (sender, pictures) = mpsc::sync_channel(1);
    let worker = std::thread::spawn(move || {
        for _ in 0..PICTURES {
            if sender.send(plate.picture()?).is_err() {
                break;
            }
            plate.advance(steps)?;
        }
        plate.queue.download(&plate.now)
    });
    let written = pictures.into_iter().enumerate().try_for_each(|(index, rgba)| {
        let path = format!("heat-{index}.png");
        image::save_buffer(&path, &rgba, side, side, image::ColorType::Rgba8)
            .map(|()| println!("wrote {path}"))
            .map_err(|error| format!("writing {path}: {error}"))
    });
    let heat = worker.join().expect("the worker panicked")?;
    written?;

    let steps = PICTURES * steps;
    for (at, (got, wanted)) in heat.iter().zip(exact(cells, steps)).enumerate() {
        assert!((got - wanted).abs() < 1e-3, "cell {at} is {got}, not {wanted}");
    }
    println!("{side}x{side} cells match the exact solution after {steps} steps");
    Ok(())
}
