//! Getting Rust's standard library for another target. It must be that of this very compiler.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::Result;

use crate::{shell, tools};

/// The cargo commands that do `task` for all of `targets`. Those whose standard library must be
/// built from source share one command, which keeps all cores busy.
pub fn cargo_for(targets: &[&str], task: &[&str]) -> Result<Vec<Command>> {
    let version = rustc(&["--version"])?.split(' ').nth(1).unwrap_or_default().to_owned();
    let cargo = |targets: &[&str]| {
        let mut cargo = shell::cargo();
        cargo.args(task).args(targets.iter().map(|target| format!("--target={target}")));
        // These would replace the flags of the configuration.
        cargo.env_remove("RUSTFLAGS").env_remove("CARGO_ENCODED_RUSTFLAGS");
        cargo
    };
    let (mut commands, mut from_source) = (Vec::new(), Vec::new());
    for &target in targets {
        let mut cargo = cargo(&[target]);
        if Path::new(rustc(&["--print=target-libdir", "--target", target])?.trim()).is_dir() {
            commands.push(cargo);
        } else if let Some(sysroot) = packaged(target, &version)? {
            let sysroot = sysroot.display();
            cargo.arg(format!("--config=target.{target}.rustflags=['--sysroot={sysroot}']"));
            commands.push(cargo);
        } else {
            from_source.push(target);
        }
    }
    if !from_source.is_empty() {
        let library = "lib/rustlib/src/rust/library";
        let package = format!("rust-src={version}");
        let prefix = tools::conda_alone(&format!("rust-src-{version}"), &package, library)?;
        let mut cargo = cargo(&from_source);
        cargo.arg("-Zbuild-std=std,panic_unwind").env("RUSTC_BOOTSTRAP", "1");
        // Cargo has no other way to take the source from outside the toolchain.
        cargo.env("__CARGO_TESTS_ONLY_SRC_ROOT", prefix.join(library));
        commands.push(cargo);
    }
    Ok(commands)
}

fn rustc(arguments: &[&str]) -> Result<String> {
    Ok(String::from_utf8(Command::new("rustc").args(arguments).output()?.stdout)?)
}

/// The root of conda-forge's build, if it has one.
fn packaged(target: &str, version: &str) -> Result<Option<PathBuf>> {
    static OFFERED: OnceLock<String> = OnceLock::new();
    let search = || {
        let mut search = Command::new("micromamba");
        search.args(["search", "--channel=conda-forge", &format!("rust-std-*={version}")]);
        search.output().map(|it| String::from_utf8_lossy(&it.stdout).into()).unwrap_or_default()
    };
    let (package, proof) = (format!("rust-std-{target}"), format!("lib/rustlib/{target}"));
    let name = format!("{package}-{version}");
    let is_there = tools::folder().join(&name).join(&proof).exists()
        || OFFERED.get_or_init(search).split_whitespace().any(|word| word == package);
    is_there.then(|| tools::conda_alone(&name, &format!("{package}={version}"), &proof)).transpose()
}
