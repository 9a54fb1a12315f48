//! A crate outside the workspace.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::{shell, tools};

pub struct App(pub PathBuf);

impl App {
    pub fn new(folder: &Path, name: &str, dependencies: &str, program: &str) -> Result<Self> {
        eprintln!("{name}");
        let app = folder.join(name);
        fs::create_dir_all(app.join("src"))?;
        let oldest = env!("CARGO_PKG_RUST_VERSION");
        let package = format!("name = \"{name}\"\nedition = \"2024\"\nrust-version = \"{oldest}\"");
        fs::write(
            app.join("Cargo.toml"),
            format!("[package]\n{package}\n[dependencies]\n{dependencies}"),
        )?;
        fs::write(app.join("src/main.rs"), program)?;
        Ok(Self(app))
    }

    /// A build script that wants a C compiler or libclang finds none.
    pub fn cargo(&self, verb: &str) -> Command {
        let mut cargo = shell::cargo();
        cargo.args([verb, "--quiet", "--target-dir=../target"]).current_dir(&self.0);
        cargo.envs(["CC", "CXX", "CLANG_PATH", "LIBCLANG_PATH"].map(|name| (name, "/missing")));
        cargo
    }

    pub fn run(&self) -> Result<()> {
        shell::run(&mut self.cargo("run"))
    }

    pub fn run_without_opencl(&self) -> Result<()> {
        let mut run = self.cargo("run");
        run.env("CL_SYS_LIBRARY", "libMissing.so");
        let (verdict, output) = shell::capture(run, shell::BUILD_TIME_LIMIT)?;
        let is_helpful = output.contains("libMissing.so") && output.contains("install");
        ensure!(verdict.is_err() && is_helpful, "without OpenCL the program said: {output}");
        Ok(())
    }

    /// `cargo` is one of this crate's.
    pub fn check_with_oldest_rust(mut cargo: Command) -> Result<()> {
        let oldest = env!("CARGO_PKG_RUST_VERSION");
        let rust =
            tools::conda(&format!("rust-{oldest}"), &[&format!("rust={oldest}")], "bin/rustc")?;
        shell::run(cargo.env("RUSTC", rust.join("bin/rustc")))
    }
}
