//! `cargo xtask regen-bindings`: cl-sys's generated files, from the Khronos headers.

#[cfg(feature = "generator")]
mod constants;
#[cfg(feature = "generator")]
mod generate;
#[cfg(feature = "generator")]
mod older;

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::tools;

/// The tag of KhronosGroup/OpenCL-Headers that the bindings come from. The pinned headers are older.
#[cfg(feature = "generator")]
const SOURCE_TAG: &str = "v2026.05.29";

#[derive(clap::Args)]
pub struct Options {
    /// The folder that holds CL/cl.h. Headers from before OpenCL 3.1 only check the items that they
    /// have [default: such headers, fetched with micromamba]
    #[arg(long, value_name = "DIR")]
    headers: Option<PathBuf>,
    /// Write nothing, and fail if the committed files differ
    #[arg(long)]
    check: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let headers = options.headers.clone().map_or_else(tools::pinned_headers, Ok)?;
    ensure!(
        headers.join("CL/cl.h").is_file(),
        "{} has no CL/cl.h; give --headers the folder above CL",
        headers.display()
    );
    generate::run(&std::path::absolute(headers)?, options.check)
}

/// bindgen is slow to compile and only this task needs it, so xtask restarts with it when asked.
#[cfg(not(feature = "generator"))]
mod generate {
    use crate::shell;

    pub fn run(headers: &std::path::Path, check: bool) -> anyhow::Result<()> {
        let mut cargo = shell::cargo();
        // A folder of its own, because Windows cannot replace the program that is running.
        cargo.args(["run", "--quiet", "--package=xtask", "--target-dir=target/generator"]);
        cargo.args(["--features=generator", "--", "regen-bindings", "--headers"]).arg(headers);
        shell::run(cargo.args(check.then_some("--check")))
    }
}
