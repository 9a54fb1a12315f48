//! Installing packages with the system's package manager.

use std::io::{self, IsTerminal};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::shell;

/// Something that a task needs from the system.
#[derive(Clone, Copy, Debug)]
pub enum Package {
    Pocl,
    Rusticl,
    Oclgrind,
    CCompiler,
    Headers,
    LibClang,
    LinkLibrary,
    Valgrind,
    ClBlast,
    Wine,
    Aarch64,
    I686,
    AmdCompiler,
    IntelCompiler,
}

/// Each package manager's command line, in the order of the columns of [`Package::names`].
const MANAGERS: [&str; 3] = [
    "apt-get install --yes --no-install-recommends",
    "dnf install --assumeyes",
    "pacman --sync --needed --noconfirm",
];

impl Package {
    /// What it is, and its packages under each manager. Empty where the manager has none.
    fn names(self) -> (&'static str, [&'static str; 3]) {
        match self {
            Self::Pocl => ("PoCL", ["ocl-icd-libopencl1 pocl-opencl-icd", "pocl", "ocl-icd pocl"]),
            Self::Rusticl => {
                ("Mesa's rusticl", ["mesa-opencl-icd", "mesa-libOpenCL", "opencl-mesa"])
            }
            Self::Oclgrind => ("Oclgrind", ["oclgrind", "", ""]),
            Self::CCompiler => ("a C compiler", ["gcc libc6-dev", "gcc", "gcc"]),
            Self::Headers => {
                ("the OpenCL headers", ["opencl-c-headers", "opencl-headers", "opencl-headers"])
            }
            Self::LibClang => ("libclang", ["libclang-dev", "clang-devel", "clang"]),
            Self::LinkLibrary => {
                ("libOpenCL.so", ["ocl-icd-opencl-dev", "ocl-icd-devel", "ocl-icd"])
            }
            Self::Valgrind => ("valgrind", ["valgrind"; 3]),
            Self::ClBlast => ("CLBlast", ["libclblast1", "clblast", "clblast"]),
            Self::Wine => ("Wine and MinGW", ["wine wine64 gcc-mingw-w64-x86-64-win32", "", ""]),
            Self::AmdCompiler => ("clang for AMD's GPUs", ["clang-15 rocm-device-libs", "", ""]),
            Self::IntelCompiler => ("Intel's GPU compiler", ["libigc1 libigdfcl1", "", ""]),
            Self::Aarch64 => (
                "the tools for 64-bit Arm",
                ["gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user mmdebstrap", "", ""],
            ),
            Self::I686 => (
                "the tools for 32-bit x86",
                ["gcc-i686-linux-gnu libc6-dev-i386-cross qemu-user mmdebstrap", "", ""],
            ),
        }
    }

    /// Installs it, or fails with the command that would.
    pub fn install(self) -> Result<()> {
        let (what, names) = self.names();
        let found = MANAGERS.into_iter().zip(names).find(|(line, names)| {
            !names.is_empty() && line.split(' ').next().is_some_and(has_program)
        });
        let Some((manager, names)) = found else {
            bail!(
                "install {what} and run this again; on Debian the command is\n    sudo {} {}",
                MANAGERS[0],
                self.names().1[0]
            );
        };
        let line = format!("{manager} {names}");
        eprintln!("installing {what}: {line}");
        if manager.starts_with("apt-get") {
            // A fresh machine has no package lists. Where it has, one bad source must not stop us.
            let _ = as_root("apt-get update -qq");
        }
        as_root(&line)
            .with_context(|| format!("cannot install {what}; run\n    sudo {line}\nand try again"))
    }
}

/// Whether the program `name` is on the path.
pub fn has_program(name: &str) -> bool {
    shell::succeeds(Command::new(name).arg("--version"))
}

fn as_root(line: &str) -> Result<()> {
    let user = Command::new("id").arg("-u").output()?.stdout;
    let mut words = Vec::new();
    if user.trim_ascii() != b"0" {
        let may_ask = io::stdin().is_terminal() && has_program("sudo");
        ensure!(
            may_ask || shell::succeeds(Command::new("sudo").args(["-n", "true"])),
            "that needs root"
        );
        words.push("sudo");
    }
    words.extend(["env", "DEBIAN_FRONTEND=noninteractive"].into_iter().chain(line.split(' ')));
    shell::run(Command::new(words[0]).args(&words[1..]))
}

/// Installs what cl-hl-build needs.
pub fn require_libclang() -> Result<()> {
    clang_sys::load_manually().map(drop).or_else(|_| Package::LibClang.install())
}

/// Installs what an example needs besides a device.
pub fn prepare_example(name: &str) -> Result<()> {
    if name == "clblast"
        && cfg!(target_os = "linux")
        // SAFETY: CLBlast's initialisers are harmless, and nothing of it is called.
        && unsafe { libloading::Library::new("libclblast.so.1") }.is_err()
    {
        Package::ClBlast.install()?;
    }
    Ok(())
}
