//! `cargo xtask random-kernels`: random Rust programs do the same on a device as on the host.

mod generator;
mod package;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, iter};

use anyhow::{Result, anyhow, ensure};
use clap::ValueEnum;

use crate::drivers::{self, Driver, Environment};
use crate::shell;
use crate::test::is_oclgrind_report;
use generator::Program;

/// For one binary on one driver.
const TIME_LIMIT: Duration = Duration::from_secs(900);

#[derive(clap::Args)]
pub struct Options {
    /// How many programs to make
    #[arg(long, value_name = "N", default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..))]
    programs: u32,
    /// The first program's seed; the others count on from it
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u32,
    /// Run on every driver that --driver offers, installing those that are missing
    #[arg(long, conflicts_with = "driver")]
    all_drivers: bool,
    /// Run on this driver; may be repeated [default: the device that is installed]
    #[arg(long, value_name = "NAME")]
    driver: Vec<Driver>,
    /// Copy the binaries into this folder. They also run on a machine without cargo
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// Only build
    #[arg(long, conflicts_with_all = ["all_drivers", "driver"])]
    no_run: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let drivers = if options.all_drivers { Driver::value_variants() } else { &options.driver };
    let targets = drivers.iter().map(|driver| Ok((driver.name(), driver.prepare()?)));
    let mut targets = targets.collect::<Result<Vec<_>>>()?;
    if targets.is_empty() && !options.no_run {
        drivers::require_any()?;
        targets.push(("device".into(), Vec::new()));
    }

    let start = Instant::now();
    let seeds = (u64::from(options.seed)..).take(options.programs as usize);
    let programs = Vec::from_iter(seeds.map(generator::generate));
    let binaries = package::build(&programs)?;
    println!("built {} programs ({:.1} s)", programs.len(), start.elapsed().as_secs_f32());
    if let Some(folder) = &options.keep {
        fs::create_dir_all(folder)?;
        for binary in &binaries {
            fs::copy(binary, folder.join(binary.file_name().unwrap_or_default()))?;
        }
    }

    let mut failed = Vec::new();
    for (name, environment) in &targets {
        let (start, mut totals) = (Instant::now(), Totals::default());
        let run = |binary: PathBuf| (binary.clone(), run_binary(&binary, environment));
        for (binary, outcome) in shell::on_all_cores(binaries.clone(), run) {
            let (verdict, output) = outcome?;
            totals.add(&output);
            if let Err(reason) = verdict {
                report(&output, &programs);
                println!("{name}: {} FAILED, {reason}", binary.display());
                failed.push(name.as_str());
            }
        }
        println!("{name}: {} ({:.1} s)", totals.text(), start.elapsed().as_secs_f32());
    }
    failed.dedup();
    ensure!(failed.is_empty(), "failed: {}", failed.join(", "));
    Ok(())
}

fn run_binary(binary: &Path, environment: &Environment) -> Result<(Result<()>, String)> {
    // These kernels would only fill the caches.
    let cache = tempfile::tempdir()?;
    let mut command = Command::new(binary);
    command.envs(environment.clone()).env("POCL_CACHE_DIR", cache.path());
    command.env("CL_HL_CACHE_DIR", "").env("MESA_SHADER_CACHE_DISABLE", "true");
    let (verdict, output) = shell::capture(command, TIME_LIMIT)?;
    if output.lines().any(is_oclgrind_report) {
        return Ok((Err(anyhow!("Oclgrind reported an error")), output));
    }
    Ok((verdict, output))
}

/// Prints a binary's output, with the source of each program that it complains of.
fn report(output: &str, programs: &[Program]) {
    let lines = Vec::from_iter(output.lines().take(2000));
    let is_quiet = |line: &str| line.starts_with("kernel of") || line.starts_with("totals:");
    for (line, next) in iter::zip(&lines, lines.iter().skip(1).chain(&[""])) {
        if is_quiet(line) && (is_quiet(next) || line.starts_with("totals:")) {
            continue;
        }
        println!("{line}");
        let seed = line.strip_prefix("mismatch in program ").and_then(|seed| seed.parse().ok());
        if let Some(Program { seed, source, .. }) = programs.iter().find(|it| Some(it.seed) == seed)
        {
            println!("to run it alone: cargo xtask random-kernels --programs 1 --seed {seed}");
            (1..).zip(source.lines()).for_each(|(number, line)| println!("{number:4} | {line}"));
        }
    }
}

/// The sums of the binaries' last lines, which are lists of a number and what it counts.
#[derive(Default)]
struct Totals(Vec<(u64, String)>);

impl Totals {
    fn add(&mut self, output: &str) {
        let line = output.lines().find_map(|line| line.strip_prefix("totals: "));
        let counts = line.into_iter().flat_map(|line| line.split(", "));
        for (at, (count, what)) in counts.filter_map(|it| it.split_once(' ')).enumerate() {
            if at == self.0.len() {
                self.0.push((0, what.into()));
            }
            self.0[at].0 += count.parse().unwrap_or(0);
        }
    }

    fn text(&self) -> String {
        Vec::from_iter(self.0.iter().map(|(count, what)| format!("{count} {what}"))).join(", ")
    }
}
