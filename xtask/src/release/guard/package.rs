//! A generated package that uses a tree's crates from outside, as a user's does.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, anyhow};
use serde_json::{Value, json};

use super::tree::{Tree, library_name, text};
use crate::shell;

pub struct Package {
    folder: PathBuf,
    target: PathBuf,
}

impl Package {
    /// `more` has other dependencies and the features of the tree's crates, and `bins` each program's
    /// name and source.
    pub fn new(tree: &Tree, name: &str, more: Value, bins: &[(&str, &Path)]) -> Result<Self> {
        let mut dependencies = more;
        for package in &tree.packages {
            let path = Path::new(text(&package["manifest_path"])).parent();
            let dependency = &mut dependencies[library_name(package)];
            (dependency["package"], dependency["path"]) = (package["name"].clone(), json!(path));
        }
        let bin = |&(name, path): &(&str, &Path)| json!({ "name": unique(name), "path": path });
        let manifest = json!({
            "workspace": {},
            "package": { "name": unique(name), "edition": "2024" },
            "dependencies": dependencies,
            "bin": Vec::from_iter(bins.iter().map(bin)),
            // As in the workspace, so that its builds of the dependencies serve here too.
            "profile": { "dev": { "debug": "line-tables-only" } },
        });
        let package = Self { folder: tree.scratch.join(name), target: tree.target.clone() };
        package.write("Cargo.toml", &toml::to_string(&manifest)?)?;
        // Pins the dependencies; cargo drops the entries that it does not need.
        fs::copy(tree.root.join("Cargo.lock"), package.folder.join("Cargo.lock"))?;
        Ok(package)
    }

    /// Leaves a file alone that has this text, because cargo goes by its date.
    pub fn write(&self, file: &str, text: &str) -> Result<()> {
        let path = self.folder.join(file);
        if !fs::read_to_string(&path).is_ok_and(|old| old == text) {
            fs::create_dir_all(path.parent().unwrap_or(&self.folder))?;
            fs::write(path, text)?;
        }
        Ok(())
    }

    pub fn cargo(&self, verb: &str) -> Command {
        let mut cargo = shell::cargo();
        cargo.args([verb, "--quiet", "--target-dir"]).arg(&self.target).current_dir(&self.folder);
        cargo
    }

    pub fn build(&self) -> Result<()> {
        output(self.cargo("build")).map(drop)
    }

    /// A program that [`build`](Self::build) has made.
    pub fn program(&self, name: &str) -> Command {
        let mut command = Command::new(self.target.join("debug").join(unique(name)));
        command.current_dir(&self.folder);
        command
    }
}

/// A name that nothing else in the target folder has.
fn unique(name: &str) -> String {
    format!("released_{name}")
}

/// All that `command` prints. If it fails, that is in the error.
pub fn output(command: Command) -> Result<String> {
    let line = shell::display(&command);
    let (verdict, output) = shell::capture(command, shell::BUILD_TIME_LIMIT)?;
    verdict.map_err(|reason| anyhow!("`{line}`: {reason}\n{output}"))?;
    Ok(output)
}
