//! Intel's GPUs: `ocloc`, the driver's compiler as a program.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::{Compiler, largest_after, output_of};
use crate::system::Package;
use crate::{shell, tools};

/// The folder with the driver's package. It is only unpacked, so that the machine gains no driver.
pub struct Ocloc(PathBuf);

impl Ocloc {
    pub fn install() -> Result<Self> {
        let folder = tools::folder().join("ocloc");
        if !Path::new("/usr/lib/x86_64-linux-gnu/libigdfcl.so.1").exists() {
            Package::IntelCompiler.install()?;
        }
        if !folder.join("usr/bin/ocloc").exists() {
            fs::create_dir_all(&folder)?;
            let unpack = "apt-get download -qq intel-opencl-icd && dpkg-deb --extract intel-opencl-icd_*.deb .";
            shell::run(Command::new("sh").args(["-c", unpack]).current_dir(&folder))?;
        }
        Ok(Self(folder))
    }
}

impl Compiler for Ocloc {
    fn vendor(&self) -> &'static str {
        "intel-gpu"
    }

    fn gpus(&self, needs_doubles: bool) -> &'static [&'static str] {
        // The later ones have no doubles.
        if needs_doubles { &["skl"] } else { &["tgllp", "dg2"] }
    }

    fn compile(&self, source: &Path, options: &str, gpu: &str) -> Result<u64> {
        let (mut ocloc, to) =
            (Command::new(self.0.join("usr/bin/ocloc")), source.with_extension(gpu));
        ocloc.env("LD_LIBRARY_PATH", self.0.join("usr/lib/x86_64-linux-gnu"));
        ocloc.args(["compile", "-q", "--format", "zebin", "-device", gpu, "-options", options]);
        ocloc.args(["-output", "program", "-output_no_suffix", "-out_dir"]).arg(&to);
        output_of(ocloc.arg("-file").arg(source))?;
        // The binary describes its kernels in YAML.
        let binary = String::from_utf8_lossy(&fs::read(to.join("program"))?).into_owned();
        ensure!(binary.contains("simd_size:"), "ocloc's binary describes no kernel");
        let buffers = binary.split("per_thread_memory_buffers:").skip(1);
        let sizes =
            buffers.filter_map(|rest| largest_after(" size:", rest.split("- name:").next()?));
        Ok(sizes.max().unwrap_or(0))
    }
}
