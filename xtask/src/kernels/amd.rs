//! AMD's GPUs: clang, with the device libraries of ROCm.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::{Compiler, largest_after, output_of};
use crate::system::{Package, has_program};

const LIBRARIES: &str = "/usr/lib/x86_64-linux-gnu/amdgcn/bitcode";

pub struct Clang;

impl Clang {
    pub fn install() -> Result<Self> {
        if !has_program("clang-15") || !Path::new(LIBRARIES).exists() {
            Package::AmdCompiler.install()?;
        }
        Ok(Self)
    }
}

impl Compiler for Clang {
    fn vendor(&self) -> &'static str {
        "amd"
    }

    fn gpus(&self, _: bool) -> &'static [&'static str] {
        &["gfx906", "gfx1030"]
    }

    fn compile(&self, source: &Path, options: &str, gpu: &str) -> Result<u64> {
        let mut clang = Command::new("clang-15");
        clang.args(["-xcl", "-cl-std=CL1.2", "--target=amdgcn-amd-amdhsa", "-O3", "-S", "-o-"]);
        clang.args([format!("-mcpu={gpu}"), format!("--rocm-device-lib-path={LIBRARIES}")]);
        let assembly = output_of(clang.args(options.split_whitespace()).arg(source))?;
        largest_after("; ScratchSize:", &assembly).context("clang reports no kernel")
    }
}
