//! `cargo xtask check-packages`: the published crates work in crates outside the workspace.

mod app;
mod build_script;
mod parts;

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{drivers, shell};
use app::App;

const PACKAGES: [&str; 5] = ["cl-core-sys", "cl-core", "cl-hl-derive", "cl-hl", "cl-hl-build"];
const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn check() -> Result<()> {
    drivers::require_any()?;
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    let readme = fs::read_to_string(shell::root().join("README.md"))?;
    let program = readme.split("```rust").nth(1).and_then(|rest| rest.split("```").next());
    let program = program.context("the README has no program")?;

    let patches = format!("[patch.crates-io]\n{}", unpack(folder)?);
    let from_archives = format!("cl-hl = \"={VERSION}\"\n{patches}");
    let app = App::new(folder, "from_archives", &from_archives, program)?;
    app.run()?;
    let lock = fs::read_to_string(app.0.join("Cargo.lock"))?;
    ensure!(!lock.contains("name = \"cl-sys\""), "another project's cl-sys came in");
    app.run_without_opencl()?;
    App::check_with_oldest_rust(app.cargo("check"))?;
    parts::count_crates(&app)?;

    build_script::check(folder, &from_archives)?;

    let git = format!("git = \"file://{}\"", shell::root().display());
    App::new(folder, "from_git", &format!("cl-hl = {{ {git} }}"), program)?.run()?;

    parts::check_table()?;
    parts::check(folder, "archives", &format!("version = \"={VERSION}\""), &patches)?;
    parts::check(folder, "git", &git, "")?;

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
