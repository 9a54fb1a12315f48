//! Tests each device, or the one that `CL_HL_DEVICE` names, and prints a report for a bug report.
//!
//! This process never loads OpenCL. Workers do, so a driver that crashes or hangs costs one check.

mod checks;
mod privacy;
mod supervisor;
mod worker;

use checks::CHECKS;
use clap::Parser;
use std::env::consts::{ARCH, OS};
use std::io;
use std::process::ExitCode;
use std::time::Duration;
use supervisor::Supervisor;
use worker::{Job, Outcome};

/// Tests each device, or the one that CL_HL_DEVICE names, and prints a report.
#[derive(Parser)]
struct Options {
    /// The seconds that one check may take
    #[arg(long, default_value_t = 60)]
    timeout: u32,
    /// Pass on what drivers write to standard error, which may name files
    #[arg(long)]
    verbose: bool,
    #[command(subcommand)]
    job: Option<Job>,
}

fn main() -> io::Result<ExitCode> {
    let options = Options::parse();
    if let Some(job) = options.job {
        job.run();
        return Ok(ExitCode::SUCCESS);
    }
    let patience = Duration::from_secs(options.timeout.into());
    let supervisor = Supervisor { patience, verbose: options.verbose };
    let mut report = Report { supervisor, passed: 0, skipped: 0, failed: 0 };
    println!("cl-hl {} on {OS} {ARCH}", env!("CARGO_PKG_VERSION"));
    for device in report.ask("finding devices", &["list"])? {
        println!();
        report
            .ask("describing it", &["describe", &device])?
            .iter()
            .for_each(|line| println!("{line}"));
        report.check(&device)?;
    }
    let Report { passed, skipped, failed, .. } = report;
    println!("\n{passed} passed, {skipped} skipped, {failed} failed");
    Ok(if failed == 0 && passed > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

struct Report {
    supervisor: Supervisor,
    passed: usize,
    skipped: usize,
    failed: usize,
}

impl Report {
    /// What a worker tells, as far as it gets.
    fn ask(&mut self, name: &str, job: &[&str]) -> io::Result<Vec<String>> {
        let (mut worker, mut facts) = (self.supervisor.start(job)?, Vec::new());
        while let Some(outcome) = worker.next() {
            match outcome {
                Outcome::Fact(fact) => facts.push(fact),
                other => self.record(name, other),
            }
        }
        Ok(facts)
    }

    /// A failure may have left the driver in any state, so the checks after it get a new worker.
    fn check(&mut self, device: &str) -> io::Result<()> {
        let mut working = None;
        for (index, check) in CHECKS.iter().enumerate() {
            let mut worker = match working.take() {
                Some(worker) => worker,
                None => self.supervisor.start(&["check", device, &index.to_string()])?,
            };
            let outcome =
                worker.next().unwrap_or(Outcome::Failed("the driver ended the process".into()));
            working = (!matches!(outcome, Outcome::Failed(_))).then_some(worker);
            self.record(check.name, outcome);
        }
        if let Some(outcome) = working.and_then(|mut worker| worker.next()) {
            self.record("ending the process", outcome);
        }
        Ok(())
    }

    fn record(&mut self, name: &str, outcome: Outcome) {
        let (count, word, why) = match outcome {
            Outcome::Passed => (&mut self.passed, "ok", String::new()),
            Outcome::Skipped(why) => (&mut self.skipped, "skipped", format!(": {why}")),
            Outcome::Failed(why) | Outcome::Fact(why) => {
                (&mut self.failed, "FAILED", format!(": {why}"))
            }
        };
        *count += 1;
        println!("{word:<9} {name}{why}");
    }
}
