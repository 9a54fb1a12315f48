//! Loads libclang, and finds the headers that come with it.

use cl_hl::{Error, ErrorKind, Result};
use clang::Clang;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

const INSTALL: &str = "cl-hl-build reads OpenCL C with libclang 13 or later. Install it with
    Debian, Ubuntu:  sudo apt-get install libclang-dev
    Fedora:          sudo dnf install clang-devel
    Arch:            sudo pacman -S clang
    macOS:           brew install llvm
    Windows:         winget install LLVM.LLVM
and if it is then not found, set LIBCLANG_PATH to its folder. A file from `generate_to` needs no libclang.";

/// The first that declares the built-in functions of OpenCL C by itself.
const OLDEST: u32 = 13;

/// A process can have only one `Clang` at a time, and none after it has failed to load.
static LOAD_FAILURE: Mutex<Option<String>> = Mutex::new(None);

/// Lends `visit` the library, and the folder with the header that defines `float4` and the like.
pub fn with_clang<T>(visit: impl FnOnce(&Clang, &Path) -> Result<T>) -> Result<T> {
    let mut failure = LOAD_FAILURE.lock().unwrap_or_else(PoisonError::into_inner);
    let clang = failure.clone().map_or_else(Clang::new, Err);
    let clang = clang.map_err(|why| unusable(failure.insert(why)))?;
    let path = clang_sys::get_library().map(|it| it.path().to_owned()).unwrap_or_default();
    let version = clang::get_version();
    let refuse = |fault| unusable(&format!("{}, {version}, {fault}", path.display()));
    let major = version.split_once("version ").and_then(|(_, number)| major(number));
    let major = major.filter(|&it| it >= OLDEST).ok_or_else(|| refuse("is too old"))?;
    let headers = headers(&path, major).ok_or_else(|| refuse("came without its headers"))?;
    visit(&clang, &headers)
}

fn major(version: &str) -> Option<u32> {
    version.split('.').next()?.parse().ok()
}

/// libclang looks for them from where it expects the compiler, and in Debian's packages misses them.
fn headers(library: &Path, version: u32) -> Option<PathBuf> {
    let paths = [library.to_owned(), fs::canonicalize(library).ok()?];
    let folders = paths.iter().flat_map(|path| path.ancestors());
    let lists =
        folders.flat_map(|it| ["clang", "lib/clang"].map(|name| fs::read_dir(it.join(name))));
    (lists.flatten().flatten().flatten())
        .filter(|entry| major(&entry.file_name().to_string_lossy()) == Some(version))
        .map(|entry| entry.path().join("include"))
        .find(|folder| folder.join("opencl-c-base.h").is_file())
}

fn unusable(why: &str) -> Error {
    cl_hl::__build::error(ErrorKind::Unsupported, format!("{INSTALL}\n({why})"))
}
