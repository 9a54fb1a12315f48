//! The fixed part of the binaries that `cargo xtask random-kernels` writes. They run each program
//! on the host and on the device, and fail unless both give the same bits or panic at the same line.
//!
//! A binary needs neither cargo nor the sources. Its arguments, if any, are the seeds to run.

mod compare;
mod data;
mod host;
pub mod prelude;

use std::process::ExitCode;
use std::{env, fmt};

use cl_hl::{Buffer, Context, Feature, FpConfig, Queue, Result};

use compare::Comparer;
use prelude::{Data, Out};

/// The inputs of each program, and the work items of each launch.
pub const INPUTS: usize = 32;

/// A program as the host runs it.
pub struct Program {
    /// What it was made from.
    pub seed: u64,
    /// Its main function.
    pub run: fn(&mut Data, &mut Out),
}

/// Runs the program with this number on so many inputs.
pub type Launch = for<'ctx> fn(
    &Queue<'ctx>,
    u32,
    usize,
    &mut Buffer<'ctx, Data>,
    &mut Buffer<'ctx, Out>,
) -> Result<()>;

/// Several programs in one kernel, since drivers take long for each build.
pub struct Kernel {
    /// By their numbers.
    pub programs: &'static [Program],
    /// Launches the kernel.
    pub launch: Launch,
    /// Gives its OpenCL C.
    pub source: fn() -> Result<String>,
    /// Whether it computes with `f64`.
    pub needs_f64: bool,
    /// Whether it needs subnormal `f32`s, and correctly rounded division and roots of them.
    pub needs_exact_f32: bool,
}

#[derive(Default)]
struct Tally {
    programs: usize,
    skipped: usize,
    /// Programs whose `out` is the same for all inputs.
    unvaried: usize,
    inputs: usize,
    panicking: usize,
    panics_compared: usize,
    failed: usize,
}

/// A binary's `main`. With the argument `--source`, it prints the kernels instead of running them.
pub fn main(kernels: &[Kernel]) -> Result<ExitCode> {
    let arguments = Vec::from_iter(env::args().skip(1));
    if arguments == ["--source"] {
        kernels.iter().try_for_each(|kernel| (kernel.source)().map(|text| println!("{text}")))?;
        return Ok(ExitCode::SUCCESS);
    }
    let is_chosen = |it: &Program| arguments.is_empty() || arguments.contains(&it.seed.to_string());

    host::record_panics();
    let ctx = Context::new()?;
    println!("{}", ctx.device());
    let (floats, has_f64) =
        (ctx.device().single_fp_config()?, ctx.device().supports(Feature::Fp64)?);
    let is_exact = floats.contains(FpConfig::DENORM | FpConfig::CORRECTLY_ROUNDED_DIVIDE_SQRT);
    let mut comparer = Comparer::new(ctx.queue()?, floats.contains(FpConfig::DENORM))?;
    for kernel in kernels {
        let chosen = (0..kernel.programs.len()).filter(|&at| is_chosen(&kernel.programs[at]));
        if kernel.needs_f64 && !has_f64 || kernel.needs_exact_f32 && !is_exact {
            comparer.tally.skipped += chosen.count();
        } else {
            run(&mut comparer, kernel, &Vec::from_iter(chosen));
        }
    }
    let tally = comparer.tally;
    println!("{tally}");
    let has_passed = tally.failed == 0 && tally.programs + tally.skipped > 0;
    Ok(if has_passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn run(comparer: &mut Comparer<'_>, kernel: &Kernel, numbers: &[usize]) {
    // If the driver crashes, the last of these lines names the suspects.
    println!("kernel of {:?}", Vec::from_iter(kernel.programs.iter().map(|it| it.seed)));
    for &number in numbers {
        match comparer.compare(kernel, number) {
            Ok(None) => {}
            Ok(Some(mismatch)) => {
                println!("mismatch in program {}\n{mismatch}", kernel.programs[number].seed);
                comparer.tally.failed += 1;
            }
            Err(error) => {
                println!("that kernel cannot run: {error}");
                comparer.tally.failed += numbers.len();
                return;
            }
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { programs, skipped, unvaried, inputs, panicking, panics_compared, failed } = self;
        write!(
            f,
            "totals: {programs} programs run, {failed} failed, {skipped} skipped for their floats, \
             {unvaried} with one result, {inputs} inputs, {panicking} of them panic, \
             {panics_compared} panics compared"
        )
    }
}
