//! `cargo xtask check-windows` and `check-systems`: the library crates compile for other systems.

use anyhow::Result;

use super::cargo_for;
use crate::shell;

pub const WINDOWS: &[&str] = &["x86_64-pc-windows-msvc"];
/// The systems on which no test runs.
pub const NEVER_RUN: &[&str] = &["aarch64-apple-darwin", "aarch64-linux-android"];

pub fn run(targets: &[&str]) -> Result<()> {
    let task = ["check", "--workspace", "--exclude=xtask", "--exclude=cl-tests", "--exclude=blur"];
    for mut cargo in cargo_for(targets, &task)? {
        let strict = |target| format!("--config=target.{target}.rustflags=['--deny=warnings']");
        shell::run(cargo.args(targets.iter().map(strict)))?;
    }
    Ok(())
}
