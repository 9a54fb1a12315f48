//! `cargo xtask bench`: the binaries of tests/peers, built for speed and run one after another.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::drivers::{self, Driver};
use crate::system::Package;
use crate::{shell, tools};

#[derive(clap::Args)]
pub struct Options {
    /// Use this driver, installing it if need be
    #[arg(long, value_name = "NAME")]
    driver: Option<Driver>,
    /// Only build, and print where the binaries are. They also run on a machine without cargo
    #[arg(long)]
    no_run: bool,
    /// The benchmarks; all of tests/peers/src/bin by default
    names: Vec<String>,
    /// Arguments for each benchmark
    #[arg(last = true)]
    arguments: Vec<String>,
}

pub fn run(options: &Options) -> Result<()> {
    let peers = shell::root().join("tests/peers");
    let mut known = Vec::new();
    for entry in fs::read_dir(peers.join("src/bin"))? {
        known.extend(entry?.path().file_stem().map(|name| name.to_string_lossy().into_owned()));
    }
    known.sort();
    for name in &options.names {
        ensure!(known.contains(name), "no benchmark `{name}`; there are {}", known.join(", "));
    }
    let names = if options.names.is_empty() { &known } else { &options.names };

    require_link_library()?;
    let mut cargo = shell::cargo();
    cargo.args(["build", "--release", "--manifest-path"]).arg(peers.join("Cargo.toml"));
    cargo.arg("--target-dir").arg(peers.join("target"));
    shell::run(cargo.args(names.iter().flat_map(|name| ["--bin", name])))?;
    let binaries = names.iter().map(|name| peers.join("target/release").join(name));
    if options.no_run {
        binaries.for_each(|binary| println!("{}", binary.display()));
        return Ok(());
    }

    let mut environment = match options.driver {
        Some(driver) => driver.prepare()?,
        None => drivers::require_any().map(|()| Vec::new())?,
    };
    if env::var_os("PEERS_PYTHON").is_none() {
        match python_with_pyopencl() {
            Ok(python) => environment.push(("PEERS_PYTHON", python.into())),
            Err(error) => eprintln!("warning: {error:#}"),
        }
    }
    for (name, binary) in names.iter().zip(binaries) {
        println!("\n== {name}");
        shell::run(Command::new(binary).args(&options.arguments).envs(environment.clone()))?;
    }
    Ok(())
}

/// Unlike this workspace, ocl needs `libOpenCL.so` when it is linked.
fn require_link_library() -> Result<()> {
    if !cfg!(target_os = "linux") {
        return Ok(());
    }
    let found = Command::new("cc").arg("-print-file-name=libOpenCL.so").output()?.stdout;
    if found.starts_with(b"/") { Ok(()) } else { Package::LinkLibrary.install() }
}

fn python_with_pyopencl() -> Result<PathBuf> {
    let folder = tools::folder().join("pyopencl");
    let python = folder.join(if cfg!(windows) { "Scripts/python" } else { "bin/python" });
    if !shell::succeeds(Command::new(&python).args(["-c", "import pyopencl, mako"])) {
        eprintln!("installing PyOpenCL into {}", folder.display());
        let install = ["-m", "pip", "install", "--quiet", "pyopencl", "mako"];
        shell::run(Command::new("python3").args(["-m", "venv"]).arg(&folder))
            .and_then(|()| shell::run(Command::new(&python).args(install)))
            .context("cannot install PyOpenCL; set PEERS_PYTHON to a Python that has it")?;
    }
    Ok(python)
}
