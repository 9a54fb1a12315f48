//! Compiles the tests and examples, and sorts the programs by how they are run.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::shell;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Tests that run on every driver.
    Tests,
    /// An example, which checks its own result.
    Example,
    /// Tests that need cargo or a C compiler, and run once.
    Once,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Program {
    pub kind: Kind,
    pub name: String,
    pub path: PathBuf,
    /// The folder of its package.
    pub package: PathBuf,
}

/// `cargo test` on the whole workspace. Every use selects the same packages, so that all share a build.
pub fn cargo_test() -> Command {
    let mut cargo = shell::cargo();
    cargo.args(["test", "--workspace", "--exclude=xtask", "--all-features"]);
    cargo
}

/// Builds every program, or for the `large` tests an optimised suite alone.
pub fn programs(large: bool) -> Result<Vec<Program>> {
    let mut cargo = cargo_test();
    if large {
        cargo.args(["--release", "--test=suite"]);
    }
    with(cargo)
}

/// Builds the programs that this `cargo test` would run.
pub fn with(mut cargo: Command) -> Result<Vec<Program>> {
    cargo.args(["--no-run", "--message-format=json-render-diagnostics"]);
    let output = cargo.stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "the tests do not compile");
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    let mut programs: Vec<_> = messages.flatten().filter_map(|m| program(&m)).collect();
    programs.sort();
    Ok(programs)
}

fn program(message: &Value) -> Option<Program> {
    let path = message["executable"].as_str()?.into();
    let name = message["target"]["name"].as_str()?.to_owned();
    let package = PathBuf::from(message["manifest_path"].as_str()?).parent()?.to_owned();
    let kind = match message["target"]["kind"][0].as_str()? {
        "example" => Kind::Example,
        _ if message["profile"]["test"] != true => return None,
        "test" if package.ends_with("tests") && name != "suite" => Kind::Once,
        _ => Kind::Tests,
    };
    Some(Program { kind, name, path, package })
}
