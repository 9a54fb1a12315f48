//! cl-hl-build. These need libclang and no driver; suite/typed runs what it generates.

mod files;
mod refusals;
mod stored;

use cl_hl_build::{Kernels, Result};
use std::fs;
use std::path::PathBuf;

/// A folder with these files.
struct Project(tempfile::TempDir);

impl Project {
    fn new<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        for (name, contents) in files {
            fs::create_dir_all(project.path(name).parent().unwrap()).unwrap();
            fs::write(project.path(name), contents).unwrap();
        }
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The Rust for `main.cl`.
    fn generate(&self, change: impl FnOnce(Kernels) -> Kernels) -> Result<String> {
        change(Kernels::new("test").file(self.path("main.cl"))).generate_to(self.path("out.rs"))?;
        Ok(fs::read_to_string(self.path("out.rs"))?)
    }
}

fn generate(source: &str, change: impl FnOnce(Kernels) -> Kernels) -> Result<String> {
    Project::new(&[("main.cl", source)]).generate(change)
}

#[track_caller]
fn assert_has(code: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(code.contains(part), "no `{part}` in:\n{code}"));
}
