//! Installing what the tasks need.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell;

/// Where downloaded tools are kept: `CL_XTASK_TOOLS`, or else `target/tools`.
pub fn folder() -> PathBuf {
    env::var_os("CL_XTASK_TOOLS").map_or_else(|| shell::root().join("target/tools"), PathBuf::from)
}

/// The prefix `name` in the tools folder, created from conda-forge's `packages` unless it already
/// holds the file `proof`.
pub fn conda(name: &str, packages: &[&str], proof: &str) -> Result<PathBuf> {
    create(name, packages, proof, &[])
}

/// The same for one package, without those that it depends on.
pub fn conda_alone(name: &str, package: &str, proof: &str) -> Result<PathBuf> {
    create(name, &[package], proof, &["--no-deps"])
}

fn create(name: &str, packages: &[&str], proof: &str, options: &[&str]) -> Result<PathBuf> {
    let prefix = folder().join(name);
    if !prefix.join(proof).exists() {
        eprintln!("installing {} into {}", packages.join(" "), prefix.display());
        let mut create = Command::new("micromamba");
        create.args(["create", "--quiet", "--yes", "--channel", "conda-forge", "--prefix"]);
        shell::run(create.arg(&prefix).args(options).args(packages))
            .with_context(|| format!("{} is installed with micromamba", packages.join(" ")))?;
    }
    Ok(prefix)
}

/// The include folder of the Khronos headers that the bindings are generated from.
pub fn pinned_headers() -> Result<PathBuf> {
    Ok(conda("headers", &["opencl-headers=2025.06.13"], "include/CL/cl.h")?.join("include"))
}
