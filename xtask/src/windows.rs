//! `cargo xtask check-windows`: the library crates compile for Windows.

use std::process::Command;

use anyhow::Result;

use crate::{shell, tools};

const TARGET: &str = "x86_64-pc-windows-msvc";

pub fn check() -> Result<()> {
    let rustc = |arguments: &[&str]| -> Result<String> {
        Ok(String::from_utf8(Command::new("rustc").args(arguments).output()?.stdout)?)
    };
    let mut cargo = shell::cargo();
    cargo.args([
        "check",
        "--workspace",
        "--exclude=xtask",
        "--exclude=cl-tests",
        "--target",
        TARGET,
    ]);

    let mut flags = vec!["--deny=warnings".to_owned()];
    let installed = rustc(&["--print=target-libdir", "--target", TARGET])?;
    if !std::path::Path::new(installed.trim()).is_dir() {
        // The standard library must be that of this very compiler.
        let version = rustc(&["--version"])?.split(' ').nth(1).unwrap_or_default().to_owned();
        let package = format!("rust-std-{TARGET}={version}");
        let sysroot = tools::conda(&format!("windows-{version}"), &[&package], "lib/rustlib")?;
        flags.push(format!("--sysroot={}", sysroot.display()));
    }
    shell::run(cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f")))
}
