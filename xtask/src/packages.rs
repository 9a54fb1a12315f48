//! `cargo xtask check-packages`: the README's first program runs in crates outside the workspace.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::{drivers, shell, tools};

const PACKAGES: [&str; 4] = ["cl-core-sys", "cl-core", "cl-hl-derive", "cl-hl"];
const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn check() -> Result<()> {
    drivers::require_any()?;
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    let readme = fs::read_to_string(shell::root().join("README.md"))?;
    let program = readme.split("```rust").nth(1).and_then(|rest| rest.split("```").next());
    let program = program.context("the README has no program")?;

    let from_archives = format!("cl-hl = \"={VERSION}\"\n[patch.crates-io]\n{}", unpack(folder)?);
    let app = App::new(folder, "from_archives", &from_archives, program)?;
    app.run()?;
    let lock = fs::read_to_string(app.0.join("Cargo.lock"))?;
    ensure!(!lock.contains("name = \"cl-sys\""), "another project's cl-sys came in");
    app.run_without_opencl()?;
    app.check_with_oldest_rust()?;

    let from_git = format!("cl-hl = {{ git = \"file://{}\" }}", shell::root().display());
    App::new(folder, "from_git", &from_git, program)?.run()?;

    let with_ocl = program.replacen(
        "fn main() -> Result<()> {",
        "fn main() -> Result<()> {\n    assert!(!ocl::Platform::list().is_empty());",
        1,
    );
    ensure!(with_ocl != program, "the README's program has changed its `main`");
    App::new(folder, "beside_ocl", &format!("ocl = \"0.19\"\n{from_archives}"), &with_ocl)?.run()
}

/// Packages the crates, unpacks them into `folder`, and returns the lines that patch them in.
fn unpack(folder: &Path) -> Result<String> {
    let mut package = shell::cargo();
    package
        .args(["package", "--quiet", "--no-verify", "--allow-dirty", "--target-dir"])
        .arg(folder);
    shell::run(package.args(PACKAGES.map(|name| format!("--package={name}"))))?;
    let mut patches = String::new();
    for name in PACKAGES {
        let archive = format!("package/{name}-{VERSION}.crate");
        shell::run(Command::new("tar").args(["-xzf", &archive]).current_dir(folder))?;
        patches += &format!("{name} = {{ path = \"../{name}-{VERSION}\" }}\n");
    }
    Ok(patches)
}

struct App(PathBuf);

impl App {
    fn new(folder: &Path, name: &str, dependencies: &str, program: &str) -> Result<Self> {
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
    fn cargo(&self, verb: &str) -> Command {
        let mut cargo = shell::cargo();
        cargo.args([verb, "--quiet", "--target-dir=../target"]).current_dir(&self.0);
        cargo.envs(["CC", "CXX", "CLANG_PATH", "LIBCLANG_PATH"].map(|name| (name, "/missing")));
        cargo
    }

    fn run(&self) -> Result<()> {
        shell::run(&mut self.cargo("run"))
    }

    fn run_without_opencl(&self) -> Result<()> {
        let mut run = self.cargo("run");
        run.env("CL_SYS_LIBRARY", "libMissing.so");
        let (verdict, output) = shell::capture(run, Duration::from_secs(60))?;
        let is_helpful = output.contains("libMissing.so") && output.contains("install");
        ensure!(verdict.is_err() && is_helpful, "without OpenCL the program said: {output}");
        Ok(())
    }

    fn check_with_oldest_rust(&self) -> Result<()> {
        let oldest = env!("CARGO_PKG_RUST_VERSION");
        let rust =
            tools::conda(&format!("rust-{oldest}"), &[&format!("rust={oldest}")], "bin/rustc")?;
        shell::run(self.cargo("check").env("RUSTC", rust.join("bin/rustc")))
    }
}
