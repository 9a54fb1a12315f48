//! Running other programs, and writing generated files.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

/// The workspace's folder.
pub fn root() -> PathBuf {
    let mut folder = PathBuf::from(env!("CARGO_MANIFEST_DIR"));
    folder.pop();
    folder
}

/// The cargo that started us, run in the workspace's folder.
#[cfg_attr(feature = "generator", allow(dead_code))]
pub fn cargo() -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(root());
    command
}

/// A command as one would type it.
pub fn display(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}

/// Runs `command` to its end, and fails if it does.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot run `{}`", display(command)))?;
    ensure!(status.success(), "`{}` failed ({status})", display(command));
    Ok(())
}

/// Writes a generated file, or with `check` fails if the committed one differs. `task` rewrites it.
#[cfg_attr(not(feature = "generator"), allow(dead_code))]
pub fn write_generated(file: impl AsRef<Path>, text: &str, check: bool, task: &str) -> Result<()> {
    let (name, path) = (file.as_ref().display(), root().join(&file));
    if fs::read_to_string(&path).is_ok_and(|old| old.replace("\r\n", "\n") == text) {
        return Ok(());
    }
    ensure!(!check, "{name} is out of date; run `cargo xtask {task}`");
    fs::write(&path, text).with_context(|| format!("cannot write {name}"))?;
    eprintln!("wrote {name}");
    Ok(())
}
