//! `cargo xtask test`: the tests and examples, on one driver or several.

mod build;
mod elsewhere;
mod tally;

use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use clap::ValueEnum;

use crate::cross::System;
use crate::drivers::{self, Driver, Environment};
use crate::system::{Package, has_program, prepare_example, require_libclang};
use crate::{shell, tools};
use build::{Kind, Program};
use elsewhere::Vendor;
use tally::Tally;

/// Arguments for the examples that need some. `@` stands for the example's package folder.
const EXAMPLE_ARGUMENTS: &[(&str, &[&str])] = &[
    ("attention", &["9"]),
    ("check", &["@/examples/check.cl", "-DTILE=8"]),
    ("colours", &["--colours", "3"]),
    ("heat", &["16", "2"]),
    ("mandelbrot", &["48", "32"]),
    ("monte_carlo_pi", &["20000"]),
    ("reaction", &["--size", "20", "--steps", "5"]),
    ("self_test", &["--verbose"]),
];

/// The tests in which a driver reads or writes the host's memory.
const HOST_MEMORY_TESTS: &str = "host_memory::";

/// At each end of a failed program's output.
const SHOWN_LINES: usize = 700;
/// Of its end, shown again after all other programs, where the reader of a long log starts.
const REPEATED_LINES: usize = 40;

const TIME_LIMIT: Duration = Duration::from_secs(600);
/// For the large tests, and for the whole suite under emulation.
const LONG_TIME_LIMIT: Duration = Duration::from_secs(4 * 3600);

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("elsewhere").conflicts_with_all(["valgrind", "large"]))]
pub struct Options {
    /// Run on every driver that --driver offers, installing those that are missing
    #[arg(long, conflicts_with = "driver")]
    all_drivers: bool,
    /// Run on this driver; may be repeated [default: the device that is installed]
    #[arg(long, value_name = "NAME")]
    driver: Vec<Driver>,
    /// Run only the host-memory tests, or those of FILTER, under valgrind
    #[arg(long)]
    valgrind: bool,
    /// Run only the long tests, those in a module named `large`: optimised, and one at a time
    #[arg(long, conflicts_with = "valgrind")]
    large: bool,
    /// Run a short part of the suite on this system, installing what that needs; may be repeated
    #[arg(long, value_name = "NAME", group = "elsewhere", conflicts_with_all = ["all_drivers", "driver"])]
    system: Vec<System>,
    /// Run a short part of the suite with the driver, or else PoCL, posing as this vendor's; may be repeated
    #[arg(long, value_name = "NAME", group = "elsewhere")]
    pose_as: Vec<Vendor>,
    /// Run the whole suite with --system or --pose-as
    #[arg(long, requires = "elsewhere", conflicts_with = "filter")]
    whole: bool,
    /// Run only the tests and examples whose names contain this
    filter: Option<String>,
}

/// A driver to run on. `None` is whatever the machine has.
type Target = (Option<Driver>, Environment);

pub fn run(options: &Options) -> Result<()> {
    let drivers = if options.all_drivers { Driver::value_variants() } else { &options.driver };
    if !options.system.is_empty() || !options.pose_as.is_empty() {
        return run_elsewhere(options, drivers);
    }
    let mut targets: Vec<Target> = drivers
        .iter()
        .map(|&driver| Ok((Some(driver), driver.prepare()?)))
        .collect::<Result<_>>()?;
    if targets.is_empty() {
        drivers::require_any()?;
        targets.push((None, Vec::new()));
    }
    if options.valgrind && !has_program("valgrind") {
        Package::Valgrind.install()?;
    }
    let suite_alone = options.valgrind || options.large;
    let abi = if suite_alone { Vec::new() } else { abi_environment()? };
    if !options.large {
        require_libclang()?;
    }

    let default_filter = if options.valgrind { HOST_MEMORY_TESTS } else { "" };
    let filter = options.filter.as_deref().unwrap_or(default_filter);
    let mut run = Run { filter, large: options.large, ..Run::default() };
    let programs = build::programs(options.large)?;
    let of_kind = |kind| programs.iter().filter(move |program| program.kind == kind);
    for target in &targets {
        if options.valgrind {
            let mut suite = programs.iter().filter(|program| program.name == "suite");
            suite.try_for_each(|program| run.tests(target, program, vec![valgrind(program)]))?;
            continue;
        }
        of_kind(Kind::Tests).try_for_each(|program| run.in_shares(target, program))?;
        of_kind(Kind::Example).try_for_each(|program| run.example(target, program))?;
    }
    if !suite_alone {
        let once = of_kind(Kind::Once)
            .map(|program| (program.name.as_str(), format!("--test={}", program.name)));
        for (name, selection) in once.chain([("documentation", "--doc".into())]) {
            let mut cargo = build::cargo_test();
            cargo.args(["--quiet", &selection, "--", run.filter]).envs(abi.clone());
            run.step(&targets[0], name, cargo)?;
        }
    }
    run.conclude()
}

fn run_elsewhere(options: &Options, drivers: &[Driver]) -> Result<()> {
    let filter = options.filter.as_deref();
    let filters =
        if options.whole || filter.is_some() { Vec::from_iter(filter) } else { elsewhere::short() };
    let mut run =
        Run { filter: filter.unwrap_or_default(), whole: options.whole, ..Run::default() };
    if options.system.is_empty() {
        run.posing(&options.pose_as, drivers, &filters)?;
    } else {
        run.on_systems(&options.system, &filters)?;
    }
    run.conclude()
}

/// Installs what the ABI test needs, and returns what tells it about the pinned headers, if we can
/// get those.
fn abi_environment() -> Result<Environment> {
    if cfg!(unix) && !has_program("cc") {
        Package::CCompiler.install()?;
    }
    if has_program("micromamba") {
        return Ok(vec![("CL_TESTS_HEADERS", tools::pinned_headers()?.into())]);
    }
    if !shell::succeeds(Command::new("cc").args(["-E", "-xc", "-include", "CL/cl.h", "-"])) {
        Package::Headers.install()?;
    }
    Ok(Vec::new())
}

fn valgrind(program: &Program) -> Command {
    let mut command = Command::new("valgrind");
    // Compilers inside drivers read undefined values on purpose; we look for freed and foreign memory.
    command.args(["--quiet", "--error-exitcode=1", "--undef-value-errors=no", "--fair-sched=yes"]);
    command.args(["--trace-children=yes", "--trace-children-skip=*/ld*,*/clang*"]);
    command.arg(format!("--suppressions={}", shell::root().join("tests/valgrind.supp").display()));
    command.arg(&program.path);
    command
}

#[derive(Default)]
struct Run<'a> {
    filter: &'a str,
    large: bool,
    whole: bool,
    passed: usize,
    ignored: usize,
    failed: Vec<String>,
    endings: String,
}

/// What every run of a test program on a driver of this machine gets.
fn set_up(command: &mut Command, target: &Target, program: &Program) {
    command.arg("--color=never").current_dir(&program.package);
    // glibc then overwrites freed memory, so that a driver's use of it shows.
    command.env("MALLOC_PERTURB_", "165");
    if target.0 == Some(Driver::Oclgrind) {
        // It is not thread-safe, and its reports must reach us from child processes too.
        command.arg("--test-threads=1").env("CL_TESTS_ECHO", "1");
    }
}

impl Run<'_> {
    fn conclude(self) -> Result<()> {
        let Self { filter, passed, ignored, failed, endings, .. } = self;
        ensure!(failed.is_empty(), "failed: {}{endings}", failed.join(", "));
        ensure!(passed + ignored > 0, "no test or example has `{filter}` in its name");
        println!("test result: ok. {passed} passed; 0 failed; {ignored} ignored");
        Ok(())
    }

    /// Oclgrind runs one test at a time, so there each core gets a process with a share of the suite.
    fn in_shares(&mut self, target: &Target, program: &Program) -> Result<()> {
        if target.0 != Some(Driver::Oclgrind) || program.name != "suite" || self.large {
            return self.tests(target, program, vec![Command::new(&program.path)]);
        }
        let shares = std::thread::available_parallelism().map_or(1, usize::from);
        let command = |share| {
            let mut command = Command::new(&program.path);
            command.args([format!("--shares={shares}"), format!("--share={share}")]);
            command
        };
        self.tests(target, program, (0..shares).map(command).collect())
    }

    fn tests(
        &mut self,
        target: &Target,
        program: &Program,
        mut commands: Vec<Command>,
    ) -> Result<()> {
        for command in &mut commands {
            // The suite runs the large tests one at a time.
            command.arg(self.filter).args(self.large.then_some("--ignored"));
            set_up(command, target, program);
        }
        self.side_by_side(target, &program.name, commands)
    }

    fn example(&mut self, target: &Target, program: &Program) -> Result<()> {
        if !program.name.contains(self.filter) {
            return Ok(());
        }
        prepare_example(&program.name)?;
        let scratch = shell::root().join("target/example-output");
        fs::create_dir_all(&scratch)?;
        let row = EXAMPLE_ARGUMENTS.iter().find(|(name, _)| *name == program.name);
        let arguments = row.into_iter().flat_map(|row| row.1);
        let mut command = Command::new(&program.path);
        command.args(arguments.map(|a| a.replace('@', &program.package.to_string_lossy())));
        command.current_dir(scratch);
        self.step(target, &format!("example {}", program.name), command)
    }

    /// Runs one program and prints its counts and why it ignored tests, or its output if it fails.
    fn step(&mut self, target: &Target, name: &str, command: Command) -> Result<()> {
        self.side_by_side(target, name, vec![command])
    }

    /// The same for several that count as one.
    fn side_by_side(
        &mut self,
        (driver, environment): &Target,
        name: &str,
        commands: Vec<Command>,
    ) -> Result<()> {
        let label =
            driver.map_or_else(|| name.to_owned(), |driver| format!("{}: {name}", driver.name()));
        let start = Instant::now();
        let limit = if self.large || self.whole { LONG_TIME_LIMIT } else { TIME_LIMIT };
        let (mut verdict, mut output) = (Ok(()), String::new());
        for outcome in shell::on_all_cores(commands, |mut command| {
            command.envs(environment.clone());
            shell::capture(command, limit)
        }) {
            let (own_verdict, own_output) = outcome?;
            (verdict, output) = (verdict.and(own_verdict), output + &own_output);
        }
        if output.lines().any(is_oclgrind_report) {
            verdict = verdict.and(Err(anyhow!("Oclgrind reported an error")));
        }
        let seconds = start.elapsed().as_secs_f32();
        let tally = Tally::of(&output);
        if let Err(reason) = verdict {
            let telling = Vec::from_iter(output.lines().filter(|line| !line.ends_with(" ... ok")));
            // A driver's reports can come anywhere, and the runner explains its failures at the end.
            let is_shown = |at: usize| at < SHOWN_LINES || at + SHOWN_LINES >= telling.len();
            (0..telling.len())
                .filter(|&at| is_shown(at))
                .for_each(|at| println!("{}", telling[at]));
            println!("{label}: FAILED, {reason} ({seconds:.1} s)");
            let ending = telling[telling.len().saturating_sub(REPEATED_LINES)..].join("\n");
            self.endings += &format!("\n\n{label} ended with:\n{ending}");
            self.failed.push(label);
        } else if tally.passed + tally.ignored > 0 {
            println!("{label}: {tally} ({seconds:.1} s)");
            tally.reasons.iter().for_each(|(test, why)| println!("    ignored {test}: {why}"));
            self.passed += tally.passed;
            self.ignored += tally.ignored;
        }
        Ok(())
    }
}

/// Oclgrind prints its findings and carries on. Those about a kernel end with where it was.
pub fn is_oclgrind_report(line: &str) -> bool {
    let marks =
        ["Invalid read of size", "Invalid write of size", " data race at ", "OCLGRIND FATAL ERROR"];
    line.starts_with("\tKernel: ") || marks.iter().any(|mark| line.contains(mark))
}
