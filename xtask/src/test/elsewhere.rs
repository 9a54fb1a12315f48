//! The suite alone, on other systems and posing as other vendors' drivers.

use std::process::Command;
use std::thread;

use anyhow::{Context, Result, anyhow};

use super::build::{self, Program};
use super::{Run, Target};
use crate::cross::{self, Launcher, System};
use crate::drivers::Driver;

/// A part of the suite that touches every area, for where the whole is slow. Each is a filter.
const SHORT: &str = include_str!("short.txt");

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Vendor {
    /// AMD's GPUs
    Amd,
    /// Intel's GPUs
    IntelGpu,
    /// Apple's OpenCL 1.2
    Apple,
    /// A phone's GPU
    Mobile,
}

/// The filters of the short form.
pub fn short() -> Vec<&'static str> {
    SHORT.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect()
}

/// A filter whose tests were renamed would silently shrink the short form.
fn check_filters(mut suite: Command, filters: &[&str]) -> Result<()> {
    let list = String::from_utf8(suite.arg("--list").output()?.stdout)?;
    let stale = filters.iter().find(|filter| !list.contains(**filter));
    stale.map_or(Ok(()), |filter| {
        Err(anyhow!("the suite lists no test with `{filter}` in its name"))
    })
}

impl Run<'_> {
    pub(super) fn on_systems(&mut self, systems: &[System], filters: &[&str]) -> Result<()> {
        systems.iter().try_for_each(|system| system.install_programs())?;
        // Setting up mostly waits for downloads.
        let (suites, launchers) = thread::scope(|scope| {
            let suites = scope.spawn(|| suites_for(systems));
            let launchers: Result<Vec<Launcher>> = systems.iter().map(|it| it.launcher()).collect();
            (suites.join().expect("building does not panic"), launchers)
        });
        let suites = suites?;
        for (system, launcher) in systems.iter().zip(launchers?) {
            let is_its = |suite: &&Program| suite.path.iter().any(|part| part == system.target());
            let suite = suites.iter().find(is_its).context("cargo built no suite")?;
            check_filters(launcher.command(&suite.path), filters)?;
            let mut command = launcher.command(&suite.path);
            command.args(filters).arg("--color=never").env("MALLOC_PERTURB_", "165");
            self.step(&(None, Vec::new()), &format!("{}: suite", system.name()), command)?;
        }
        Ok(())
    }

    pub(super) fn posing(
        &mut self,
        vendors: &[Vendor],
        drivers: &[Driver],
        filters: &[&str],
    ) -> Result<()> {
        let drivers = if drivers.is_empty() { &[Driver::Pocl] } else { drivers };
        let mut cargo = build::cargo_test();
        cargo.arg("--test=suite");
        let programs = build::with(cargo)?;
        let suite =
            programs.iter().find(|it| it.name == "suite").context("cargo built no suite")?;
        check_filters(Command::new(&suite.path), filters)?;
        for &driver in drivers {
            let target: Target = (Some(driver), driver.prepare()?);
            for vendor in vendors.iter().filter_map(clap::ValueEnum::to_possible_value) {
                let mut command = Command::new(&suite.path);
                command.args(filters).env("CL_TESTS_POSE_AS", vendor.get_name());
                super::set_up(&mut command, &target, suite);
                self.step(&target, &format!("suite as {}", vendor.get_name()), command)?;
            }
        }
        Ok(())
    }
}

fn suites_for(systems: &[System]) -> Result<Vec<Program>> {
    let targets = Vec::from_iter(systems.iter().map(|system| system.target()));
    let task = [
        "test",
        "--package=cl-tests",
        "--test=suite",
        "--no-default-features",
        "--config=profile.dev.debug=false",
    ];
    let mut suites = Vec::new();
    for mut cargo in cross::cargo_for(&targets, &task)? {
        let settings = systems.iter().flat_map(|system| system.settings());
        cargo.args(settings.map(|setting| format!("--config={setting}")));
        suites.extend(build::with(cargo)?);
    }
    Ok(suites)
}
