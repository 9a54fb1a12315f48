//! The sources of the workspace, today's or a release's.

use std::cell::OnceCell;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::api::Api;
use crate::shell;

/// Each comes after those that it depends on. An earlier release may lack some.
const PACKAGES: [&str; 4] = ["cl-core-sys", "cl-core", "cl-hl", "cl-hl-build"];

pub struct Tree {
    pub root: PathBuf,
    /// For what the guard generates from this tree.
    pub scratch: PathBuf,
    /// No two trees share one: cargo would take the crates of one for those of the other.
    pub target: PathBuf,
    /// What `cargo metadata` says of the library packages.
    pub packages: Vec<Value>,
    /// The same of the package in which the manual's programs run.
    pub tests: Value,
    api: OnceCell<Api>,
}

impl Tree {
    pub fn today() -> Result<Self> {
        // The usual target folder, where the tests have built most of what the examples need.
        Self::new(shell::root(), scratch("today"), shell::root().join("target"))
    }

    /// The tree of `commit`, which is unpacked once.
    pub fn export(commit: &str) -> Result<Self> {
        let scratch = scratch(commit);
        let root = scratch.join("tree");
        if !root.join("Cargo.toml").exists() {
            ensure!(
                shell::succeeds(git().args(["cat-file", "-e", commit])),
                "the released commit {commit} is not here; the check needs git and a clone with \
                 its history, which `git fetch --unshallow` adds to a shallow one"
            );
            fs::create_dir_all(&scratch)?;
            // Renamed when whole, so that an interrupted run leaves no half of a tree.
            let draft = tempfile::tempdir_in(&scratch)?;
            let (archive, files) = (draft.path().join("tree.tar"), draft.path().join("tree"));
            fs::create_dir(&files)?;
            shell::run(git().args(["archive", commit, "--output"]).arg(&archive))?;
            shell::run(Command::new("tar").arg("-xf").arg(&archive).current_dir(&files))?;
            fs::rename(files, &root)?;
        }
        Self::new(root, scratch.clone(), scratch.join("target"))
    }

    fn new(root: PathBuf, scratch: PathBuf, target: PathBuf) -> Result<Self> {
        let mut cargo = shell::cargo();
        cargo.args(["metadata", "--format-version=1", "--no-deps"]).current_dir(&root);
        let metadata: Value = serde_json::from_slice(&shell::stdout(&mut cargo)?)?;
        let package = |name: &str| {
            list(&metadata["packages"]).find(|package| package["name"] == name).cloned()
        };
        let packages = PACKAGES.into_iter().filter_map(package).collect();
        let tests = package("cl-tests").context("the package of the tests is missing")?;
        Ok(Self { root, scratch, target, packages, tests, api: OnceCell::new() })
    }

    /// Its public items, which are read once.
    pub fn api(&self) -> Result<&Api> {
        if let Some(api) = self.api.get() {
            return Ok(api);
        }
        let api = Api::of(self)?;
        Ok(self.api.get_or_init(|| api))
    }
}

fn scratch(name: &str) -> PathBuf {
    shell::root().join("target/release-check").join(name)
}

fn git() -> Command {
    let mut git = Command::new("git");
    git.current_dir(shell::root());
    git
}

/// The items of an array in cargo's metadata.
pub fn list(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

/// A string in cargo's metadata.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The name that programs use for a package.
pub fn library_name(package: &Value) -> &str {
    let library = list(&package["targets"]).find(|target| target["kind"][0] == "lib");
    text(&library.unwrap_or(package)["name"])
}
