//! The tables of tests that a driver's own fault makes fail.
//!
//! Add a row to [`FAULTS`] and wrap the test's body in [`check`]. On the drivers named, the body must
//! then fail in the way that the row says, so a row cannot outlive its fault. Such a test prints
//! as ignored.
//!
//! [`SYSTEM_FAULTS`] and [`PROFILE_FAULTS`] are the same for `cargo xtask test --system` and
//! `--pose-as`. Their tests need no `check`.

mod drivers;
mod profiles;
mod systems;

use std::time::Duration;

use crate::child::{is_emulated, test_name};
use crate::{Child, Driver, Ending, Vendor, skip};
pub use drivers::FAULTS;
pub use profiles::PROFILE_FAULTS;
pub use systems::SYSTEM_FAULTS;

/// Tests that fail on one system or behind one profile, for one reason.
#[derive(Debug)]
pub struct SystemFault {
    /// As `--system` or `--pose-as` names it, or `qemu` for any system that runs under that.
    pub system: &'static str,
    /// How they fail there.
    pub symptom: Symptom,
    /// What the system does wrong.
    pub reason: &'static str,
    /// Their full names.
    pub tests: &'static [&'static str],
}

/// A test that some drivers fail.
#[derive(Debug)]
pub struct Fault {
    /// The test's full name in the `suite` binary, as in `events::a_marker_completes`.
    pub test: &'static str,
    /// The drivers that fail it.
    pub drivers: &'static [Driver],
    /// How it fails there.
    pub symptom: Symptom,
    /// What the driver does wrong.
    pub reason: &'static str,
}

/// How a test fails on a faulty driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symptom {
    /// It panics, and the output holds this text.
    Fails(&'static str),
    /// The process dies.
    Crashes,
    /// It is still running after ten seconds.
    Hangs,
    /// A race in the driver decides. No outcome would prove anything, so the body is not run.
    Races,
}

/// Runs `body`: as usual, or in a child that must fail if [`FAULTS`] lists this test and driver.
/// The test then ends as skipped, so call this last.
pub fn check(body: impl FnOnce()) {
    let test = test_name();
    match FAULTS.iter().find(|f| f.test == test && f.drivers.contains(&Driver::current())) {
        Some(fault) => fault.expect(body),
        None => body(),
    }
}

/// The same for [`SYSTEM_FAULTS`] and [`PROFILE_FAULTS`], around the whole of every test.
pub(crate) fn check_system(body: fn()) {
    let (name, here) = (test_name(), std::env::var("CL_TESTS_SYSTEM").unwrap_or_default());
    let here = Vendor::current().map_or(here, Vendor::name);
    let is_here = |system| system == here || system == "qemu" && is_emulated();
    for &SystemFault { system, symptom, reason, tests } in
        SYSTEM_FAULTS.iter().chain(PROFILE_FAULTS)
    {
        if let Some(test) = tests.iter().find(|&&test| test == name && is_here(system)) {
            Fault { test, drivers: &[], symptom, reason }.expect(body);
        }
    }
    body();
}

impl Fault {
    /// Runs `body` in a child, and fails unless it shows this fault's symptom. Then it skips the test.
    pub fn expect(&self, body: impl FnOnce()) -> ! {
        let child = match self.symptom {
            Symptom::Races => skip(format!("known fault: {}; not run", self.reason)),
            Symptom::Hangs => Child::new().timeout(Duration::from_secs(10)),
            _ => Child::new(),
        };
        child.inspect(body, |outcome| match (self.symptom, outcome.ending) {
            (Symptom::Fails(text), Ending::Panicked) if outcome.output.contains(text) => {}
            (Symptom::Crashes, Ending::Crashed(_)) | (Symptom::Hangs, Ending::Hung) => {}
            (_, Ending::Passed) => panic!("passed unexpectedly; remove the known fault {self:#?}"),
            (_, ending) => panic!("ended as {ending:?}, unlike {self:#?}\n{}", outcome.output),
        });
        skip(format!("known fault: {}; failed as listed", self.reason));
    }
}
