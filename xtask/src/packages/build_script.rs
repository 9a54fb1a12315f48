//! The example of cl-hl-build as a crate of its own, through the edits that a user makes.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, ensure};

use super::VERSION;
use super::app::App;
use crate::{shell, system};

const HEADER: &str = "kernels/my headers/weights.h";

/// `dependencies` are those of a crate that has no build script.
pub fn check(folder: &Path, dependencies: &str) -> Result<()> {
    system::require_libclang()?;
    let example = shell::root().join("cl-hl/build/examples/blur");
    let manifest = format!("{dependencies}[build-dependencies]\ncl-hl-build = \"={VERSION}\"");
    let app =
        App::new(folder, "blur", &manifest, &fs::read_to_string(example.join("src/main.rs"))?)?;
    let parts = ["build.rs", "kernels"].map(|name| example.join(name));
    shell::run(Command::new("cp").arg("-R").args(parts).arg(&app.0))?;
    let edit = |file: &str, old: &str, new: &str| {
        let text = fs::read_to_string(app.0.join(file))?;
        ensure!(text.contains(old), "the example's {file} no longer has `{old}`");
        Ok(fs::write(app.0.join(file), text.replace(old, new))?)
    };

    expect(app.cargo("build"), false, &["apt-get install libclang-dev"])?;
    // Building needs no driver.
    let build = || {
        let mut cargo = with_libclang(app.cargo("build"));
        cargo.env("CL_SYS_LIBRARY", "libMissing.so");
        cargo
    };
    expect(build(), true, &[])?;
    App::check_with_oldest_rust(with_libclang(app.cargo("check")))?;

    let (kernels, away) = (app.0.join("kernels"), app.0.join("away"));
    fs::rename(&kernels, &away)?;
    shell::run(Command::new(folder.join("target/debug/blur")).current_dir(&app.0))?;
    fs::rename(away, kernels)?;

    edit(HEADER, "uint Length", "ushort Length")?;
    expect(build(), false, &["src/main.rs", "expected `u16`, found `u32`"])?;
    edit(HEADER, "ushort Length", "uint Length; int f() { return 1 / 0; } int g() { return h; }")?;
    expect(build(), false, &[&format!("{HEADER}:3:"), "undeclared identifier 'h'"])?;
    edit(HEADER, " int g() { return h; }", "")?;
    // Cargo shows no warnings when it is quiet.
    let mut loud = shell::cargo();
    loud.args(["build", "--target-dir=../target"]).current_dir(&app.0);
    expect(loud, true, &[&format!("{HEADER}:3:"), "warning: division by zero"])?;

    edit("build.rs", "generate()", "generate_to(\"src/gpu.rs\")")?;
    edit("src/main.rs", "mod gpu {\n    cl_hl::include_kernels!(\"blur\");\n}", "mod gpu;")?;
    expect(build(), true, &[])?;
    fs::remove_file(app.0.join("build.rs"))?;
    app.run()
}

fn with_libclang(mut cargo: Command) -> Command {
    match env::var_os("LIBCLANG_PATH") {
        Some(path) => cargo.env("LIBCLANG_PATH", path),
        None => cargo.env_remove("LIBCLANG_PATH"),
    };
    cargo
}

fn expect(cargo: Command, succeeds: bool, says: &[&str]) -> Result<()> {
    let (verdict, output) = shell::capture(cargo, shell::BUILD_TIME_LIMIT)?;
    ensure!(
        verdict.is_ok() == succeeds && says.iter().all(|part| output.contains(part)),
        "the build was to {} and say {says:?}, but said:\n{output}",
        if succeeds { "succeed" } else { "fail" }
    );
    Ok(())
}
