//! Other systems than the one that we run on: compiling for them, and running what was compiled.

pub mod check;
mod linux;
mod standard_library;
mod wine;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::drivers::Environment;
use crate::system::{Package, has_program};
pub use standard_library::cargo_for;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum System {
    /// 64-bit Windows under Wine, in front of this machine's driver
    Windows,
    /// 64-bit Arm Linux under QEMU, with Debian's PoCL for Arm
    Aarch64,
    /// 32-bit x86 Linux, with Debian's 32-bit PoCL
    I686,
}

/// How a system's programs are started here.
pub struct Launcher {
    emulator: Option<PathBuf>,
    environment: Environment,
    folder: PathBuf,
}

impl Launcher {
    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(self.emulator.as_deref().unwrap_or(program));
        command.args(self.emulator.is_some().then_some(program));
        command.envs(self.environment.clone()).current_dir(&self.folder);
        command
    }
}

impl System {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Rust's name for it.
    pub fn target(self) -> &'static str {
        match self {
            Self::Windows => "x86_64-pc-windows-gnu",
            Self::Aarch64 => "aarch64-unknown-linux-gnu",
            Self::I686 => "i686-unknown-linux-gnu",
        }
    }

    fn linux(self) -> Option<&'static linux::Machine> {
        match self {
            Self::Windows => None,
            Self::Aarch64 => Some(&linux::AARCH64),
            Self::I686 => Some(&linux::I686),
        }
    }

    /// Installs the C compiler that links for it, and the emulator.
    pub fn install_programs(self) -> Result<()> {
        ensure!(
            cfg!(all(target_os = "linux", target_arch = "x86_64")),
            "--system needs Linux on 64-bit x86"
        );
        let (package, programs): (_, &[&str]) = match self {
            Self::Windows => (Package::Wine, &[wine::COMPILER, "wine"]),
            Self::Aarch64 => {
                (Package::Aarch64, &["aarch64-linux-gnu-gcc", "qemu-aarch64", "mmdebstrap"])
            }
            Self::I686 => (Package::I686, &["i686-linux-gnu-gcc", "qemu-i386", "mmdebstrap"]),
        };
        if programs.iter().all(|name| has_program(name)) { Ok(()) } else { package.install() }
    }

    /// Cargo's settings for linking, as `--config` takes them.
    pub fn settings(self) -> Vec<String> {
        let table = format!("target.{}", self.target());
        let Some(machine) = self.linux() else { return Vec::new() };
        vec![
            format!("{table}.linker='{}-gcc'", machine.tools),
            format!(
                "{table}.rustflags=['-Clink-arg=-Wl,--dynamic-linker={}']",
                machine.loader().display()
            ),
        ]
    }

    /// Installs the system's own files and its driver.
    pub fn launcher(self) -> Result<Launcher> {
        let mut launcher = self.linux().map_or_else(wine::launcher, linux::Machine::launcher)?;
        launcher.environment.push(("CL_TESTS_SYSTEM", self.name().into()));
        Ok(launcher)
    }
}
