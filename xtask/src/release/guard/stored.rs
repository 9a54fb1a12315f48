//! Today's code opens what a release saves and caches. The files hold machine code for one driver and
//! CPU, so they are written anew each time.

use anyhow::{Context, Result};
use serde_json::json;

use super::package::{Package, output};
use super::tree::Tree;
use crate::drivers::Driver;
use crate::shell;

pub fn check(old: &Tree, today: &Tree) -> Result<String> {
    let driver = Driver::Pocl.prepare()?;
    let source = shell::root().join("tests/release/stored.rs");
    let folder = tempfile::tempdir()?;
    let run = |tree, role: &str| {
        let package = Package::new(tree, "stored", json!({}), &[("stored", &source)])?;
        package.build()?;
        let mut program = package.program("stored");
        program.arg(role).arg(folder.path()).envs(driver.clone()).env_remove("CL_HL_CACHE_DIR");
        // The reader must not find the kernels in the driver's own cache.
        program.env("POCL_CACHE_DIR", folder.path().join(format!("pocl-{role}")));
        output(program)
    };
    run(old, "write").context("the release cannot write")?;
    let report = run(today, "read").context("what the release wrote does not open")?;
    Ok(report.lines().last().unwrap_or_default().to_owned())
}
