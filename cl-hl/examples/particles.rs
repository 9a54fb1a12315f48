//! One struct, defined once in Rust, shared with a kernel.

use cl_hl::{ClType, Context, Float3, Result};

#[derive(Clone, Copy, Debug, PartialEq, ClType)]
#[repr(C)]
struct Particle {
    pinned: u8,
    at: Float3,
    velocity: Float3,
    mass: f32,
}

const SOURCE: &str = "
    kernel void advance(global Particle *particles, float3 force, float dt) {
        global Particle *p = &particles[get_global_id(0)];
        if (p->pinned) return;
        p->velocity += force / p->mass * dt;
        p->at += p->velocity * dt;
    }";

const FORCE: Float3 = Float3::new([0.5, 0.0, -9.8]);
const DT: f32 = 0.01;
const STEPS: usize = 50;

fn main() -> Result<()> {
    let ctx = Context::new()?;
    println!("device: {}", ctx.device());
    let queue = ctx.queue()?;
    let program = ctx.program().declare::<Particle>().source("advance.cl", SOURCE).build()?;
    let advance = program.kernel("advance")?;

    let start: Vec<_> = (0..100u8)
        .map(|i| Particle {
            pinned: u8::from(i % 10 == 0),
            at: [f32::from(i), 0.0, 10.0].into(),
            velocity: [0.0, 1.0, 2.0].into(),
            mass: 1.0 + f32::from(i % 4),
        })
        .collect();
    let mut particles = queue.upload(&start)?;
    for _ in 0..STEPS {
        // SAFETY: each work item touches its own particle.
        unsafe { queue.launch(&advance, particles.len(), (&mut particles, FORCE, DT)) }?;
    }

    let end = queue.download(&particles)?;
    for (start, end) in start.iter().zip(&end) {
        let time = if start.pinned == 0 { STEPS as f32 * DT } else { 0.0 };
        for axis in 0..3 {
            let fall = FORCE[axis] / start.mass * time * (time + DT) / 2.0;
            let expected = start.at[axis] + start.velocity[axis] * time + fall;
            assert!((end.at[axis] - expected).abs() < 1e-3, "{end:?}");
        }
    }
    println!("after {STEPS} steps: {:?}", end[1]);
    Ok(())
}
