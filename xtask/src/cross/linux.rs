//! Linux on another processor: Debian's packages for it, unpacked into a folder of their own.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::Result;

use super::Launcher;
use crate::{shell, tools};

pub struct Machine {
    /// Debian's name for the architecture.
    architecture: &'static str,
    /// What the names of the cross compiler's programs start with.
    pub tools: &'static str,
    /// The name of its folders of libraries.
    libraries: &'static str,
    loader: &'static str,
    emulator: &'static str,
    /// The processor that QEMU plays.
    processor: &'static str,
}

pub const AARCH64: Machine = Machine {
    architecture: "arm64",
    tools: "aarch64-linux-gnu",
    libraries: "aarch64-linux-gnu",
    loader: "ld-linux-aarch64.so.1",
    emulator: "qemu-aarch64",
    // The default has pointer authentication, which is slow to emulate.
    processor: "cortex-a72",
};

pub const I686: Machine = Machine {
    architecture: "i386",
    tools: "i686-linux-gnu",
    libraries: "i386-linux-gnu",
    loader: "ld-linux.so.2",
    emulator: "qemu-i386",
    processor: "max",
};

impl Machine {
    fn root(&self) -> PathBuf {
        tools::folder().join(format!("debian-{}", self.architecture))
    }

    /// The dynamic loader that goes with the C library in the folder.
    pub fn loader(&self) -> PathBuf {
        self.root().join("lib").join(self.libraries).join(self.loader)
    }

    fn unpack(&self) -> Result<()> {
        let root = self.root();
        if root.exists() {
            return Ok(());
        }
        eprintln!("unpacking Debian's PoCL for {} into {}", self.architecture, root.display());
        // An interrupted run must not leave a folder that looks whole.
        let draft = root.with_extension("draft");
        let _ = fs::remove_dir_all(&draft);
        fs::create_dir_all(&draft)?;
        let mut unpack = Command::new("mmdebstrap");
        unpack.args(["--quiet", "--variant=extract", "--architectures", self.architecture]);
        unpack.args(["--include=pocl-opencl-icd,ocl-icd-libopencl1", "bookworm"]);
        shell::run(unpack.arg(&draft))?;
        Ok(fs::rename(draft, root)?)
    }

    pub fn launcher(&self) -> Result<Launcher> {
        self.unpack()?;
        let (root, tools) = (self.root(), self.tools);
        let libraries = ["lib", "usr/lib"].map(|it| root.join(it).join(self.libraries));
        let for_linking = [format!("/usr/{tools}/lib"), format!("/usr/lib/gcc-cross/{tools}/12")];
        let mut environment = vec![
            ("LD_LIBRARY_PATH", env::join_paths(libraries)?),
            ("OCL_ICD_VENDORS", root.join("etc/OpenCL/vendors/pocl.icd").into()),
            ("CL_TESTS_DRIVER", "pocl".into()),
            // PoCL links each kernel with a linker that it starts, and that must be one of this machine's.
            ("COMPILER_PATH", format!("/usr/{tools}/bin").into()),
            ("LIBRARY_PATH", env::join_paths(for_linking)?),
        ];
        let is_native = shell::succeeds(Command::new(self.loader()).arg("--version"));
        if !is_native {
            environment.push(("CL_TESTS_EMULATOR", self.emulator.into()));
        }
        // A kernel that starts QEMU by itself passes these on too.
        environment.extend([("QEMU_LD_PREFIX", root.into()), ("QEMU_CPU", self.processor.into())]);
        // With GLib's own allocator, QEMU can hang in a fork while another thread runs (QEMU issue 285).
        environment.push(("G_SLICE", "always-malloc".into()));
        let emulator = (!is_native).then(|| self.emulator.into());
        Ok(Launcher { emulator, environment, folder: shell::root().join("tests") })
    }
}
