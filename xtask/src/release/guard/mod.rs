//! Runs each part of the guard on each release.

mod api;
mod constants;
mod package;
mod programs;
mod releases;
mod stored;
mod tree;

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use super::{Options, Part};
use releases::RELEASES;
use tree::Tree;

pub fn check(options: &Options) -> Result<()> {
    let today = Tree::today()?;
    if options.added {
        let latest = RELEASES.last().context("nothing is released")?;
        return api::print_added(&Tree::export(latest.commit)?, &today);
    }
    let parts = if options.only.is_empty() { Part::value_variants() } else { &options.only };
    let mut failed = Vec::new();
    for release in RELEASES {
        let old = Tree::export(release.commit)?;
        for part in parts {
            let start = Instant::now();
            let outcome = match part {
                Part::Api => api::check(&old, &today),
                Part::Constants => constants::check(&old, &today),
                Part::Programs => programs::check(release, &old, &today),
                Part::Stored => stored::check(&old, &today),
            };
            let label = format!("{}: {part:?}", release.version).to_lowercase();
            let seconds = start.elapsed().as_secs_f32();
            match outcome {
                Ok(summary) => println!("{label}: {summary} ({seconds:.1} s)"),
                Err(reason) => {
                    println!("{label}: FAILED, {reason:#} ({seconds:.1} s)");
                    failed.push(label);
                }
            }
        }
    }
    ensure!(failed.is_empty(), "failed: {}", failed.join(", "));
    Ok(())
}
