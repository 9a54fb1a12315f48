//! What the benchmarks share: interleaved rounds, their tables, and the peers set up on the device
//! that `cl_hl::Context::new()` picks. Each binary in `src/bin` is one benchmark.

mod contest;
mod libraries;
mod python;
pub mod raw;
pub mod setup;
pub mod transfer;

pub use anyhow::{Result, ensure};
pub use contest::{Contest, Results, Row, timed};
pub use libraries::{Libraries, print_with_missing};
pub use python::Python;

/// For [`Python::start`]: PyOpenCL's transfers and temporaries.
pub const PYOPENCL: &str = include_str!("peer.py");

/// The context that every contender's device comes from. Prints the hardware.
pub fn context() -> Result<cl_hl::Context> {
    let ctx = cl_hl::Context::new()?;
    let (device, cores) = (ctx.device(), std::thread::available_parallelism()?);
    println!("{device}, driver {}, {cores} host cores", device.driver_version()?);
    Ok(ctx)
}

/// `len` random words, the same for the same `seed`.
pub fn random_words(len: usize, seed: u64) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| random.u32(..)).collect()
}
