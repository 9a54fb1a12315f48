//! Windows, as Wine plays it. Its `OpenCL.dll` hands the calls to this machine's PoCL.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::Launcher;
use crate::drivers::Driver;
use crate::{shell, tools};

pub const COMPILER: &str = "x86_64-w64-mingw32-gcc";

/// Rust's standard library needs this of `bcryptprimitives.dll`, which Wine 8 lacks.
const RANDOM_NUMBERS: &str = "
    #include <windows.h>
    #include <ntsecapi.h>
    __declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T size) {
        return RtlGenRandom(bytes, size);
    }";

pub fn launcher() -> Result<Launcher> {
    let folder = tools::folder().join("wine");
    let prefix = folder.join("prefix");
    let mut environment = Driver::Pocl.prepare()?;
    environment.extend([
        ("WINEPREFIX", prefix.clone().into()),
        ("WINEDEBUG", "-all".into()),
        // No offers to download .NET and a browser, and no debugger that waits after a crash.
        ("WINEDLLOVERRIDES", "mscoree,mshtml,winedbg.exe=d".into()),
        // The driver never sees the variables that a Windows program sets for its child.
        ("POCL_DEVICES", "pthread pthread".into()),
    ]);
    let library = prefix.join("drive_c/windows/system32/bcryptprimitives.dll");
    if !library.exists() {
        eprintln!("setting Wine up in {}", folder.display());
        fs::create_dir_all(&folder)?;
        // To the driver `C:/x` is a relative path, which these make lead to the same file.
        link(&prefix.join("drive_c"), &folder.join("C:"))?;
        link(Path::new("/"), &folder.join("Z:"))?;
        shell::run(Command::new("wine").args(["wineboot", "--init"]).envs(environment.clone()))?;
    }
    if !library.exists() {
        let source = folder.join("random_numbers.c");
        fs::write(&source, RANDOM_NUMBERS)?;
        shell::run(Command::new(COMPILER).args(["-shared", "-o"]).args([library, source]))?;
    }
    Ok(Launcher { emulator: Some("wine".into()), environment, folder })
}

fn link(to: &Path, name: &Path) -> Result<()> {
    shell::run(Command::new("ln").arg("-sfn").args([to, name]))
}
