//! The settings, and the way from files to Rust.

use crate::cargo::{self, Target};
use crate::read::{self, Choices};
use crate::write::{self, Embedding};
use cl_hl::__build::{Settings, literal};
use cl_hl::{ErrorKind, Result};
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// The files and settings of one program. Mistakes are reported by [`generate`](Self::generate).
///
/// Files are read as [`cl_hl::ProgramBuilder`] reads them. A relative path starts at the current
/// folder, which for a build script is that of its package.
#[derive(Clone, Debug)]
#[must_use]
pub struct Kernels {
    name: String,
    settings: Settings,
    choices: Choices,
}

impl Kernels {
    /// Starts a program. `name` is for [`cl_hl::include_kernels!`], and has letters, digits, `_` and `-`.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), settings: Settings::default(), choices: Choices::default() }
    }

    /// Adds a file. The files are compiled as one, in the order they were added.
    pub fn file(mut self, path: impl AsRef<Path>) -> Self {
        self.settings.files.push(path.as_ref().to_owned());
        self
    }

    /// Looks for includes in this folder too, after the folder of the including file.
    pub fn include_dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.settings.include_dirs.push(folder.as_ref().to_owned());
        self
    }

    /// Defines a macro, here and at run time, as [`cl_hl::ProgramBuilder::define`] does.
    pub fn define(mut self, name: impl Into<String>, value: impl Display) -> Self {
        let name = name.into();
        self.settings.defines.retain(|(earlier, _)| *earlier != name);
        self.settings.defines.push((name, literal(&value)));
        self
    }

    /// Passes an option to the driver. libclang gets it too if it can change what the files mean, as
    /// `-cl-std=CL2.0` and `-DNAME` do.
    pub fn option(mut self, option: impl Into<String>) -> Self {
        self.settings.options.push(option.into());
        self
    }

    /// Embeds a header that only an `#include MACRO` with other defines will reach. All that are
    /// included by name are embedded anyway.
    pub fn embed(mut self, path: impl AsRef<Path>) -> Self {
        self.settings.spares.push(path.as_ref().to_owned());
        self
    }

    /// Uses a `ClType` of your own, such as `crate::Particle`, for the typedef or the tag `c_name`.
    /// Its size is checked when your crate is compiled, and its fields at the first launch.
    pub fn use_type(mut self, c_name: impl Into<String>, rust_path: impl Into<String>) -> Self {
        self.choices.supplied.insert(c_name.into(), rust_path.into());
        self
    }

    /// Generates nothing for this kernel. It stays in the program.
    pub fn skip_kernel(mut self, name: impl Into<String>) -> Self {
        self.choices.skipped.insert(name.into());
        self
    }

    /// With `false`, libclang reads no function's body. That is for code which only one vendor's
    /// compiler takes; errors in bodies then show at the first launch.
    pub fn check_bodies(mut self, check: bool) -> Self {
        self.choices.skips_bodies = !check;
        self
    }

    /// Passes an argument to libclang alone, such as `-Wall`, or `-Ucl_khr_fp64` to read the files as
    /// a device without doubles does.
    pub fn clang_arg(mut self, argument: impl Into<String>) -> Self {
        self.choices.clang_args.push(argument.into());
        self
    }

    /// Writes the Rust for [`cl_hl::include_kernels!`]. Cargo shows the compiler's warnings, and runs
    /// the build script again when a file changes.
    pub fn generate(self) -> Result<()> {
        let folder = env::var_os("OUT_DIR").map(PathBuf::from).ok_or_else(|| {
            error!("`generate` is for build scripts; elsewhere, use `generate_to`")
        })?;
        let expression = |path: &Path| {
            let text = write::path_text(path)?;
            Ok(match path.is_absolute() {
                true => format!("{text:?}"),
                false => format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), {:?})", format!("/{text}")),
            })
        };
        self.write(&folder.join(format!("{}_kernels.rs", self.name)), expression)
    }

    /// Writes the Rust to a file that can be committed and used as a module, so that building needs no
    /// libclang. It works outside a build script too. The file refers to the sources by their paths
    /// from its own folder, and is not touched if it is up to date.
    pub fn generate_to(self, file: impl AsRef<Path>) -> Result<()> {
        let file = std::path::absolute(file)?;
        let folder = file.parent().unwrap_or(&file);
        let folder = fs::canonicalize(folder).map_err(|error| failed_to_write(&file, error))?;
        self.write(&file, |path| {
            let path = fs::canonicalize(path)?;
            let path = pathdiff::diff_paths(&path, &folder).unwrap_or(path);
            Ok(format!("{:?}", write::path_text(&path)?))
        })
    }

    /// `expression` gives what `include_bytes!` finds a file by.
    fn write(&self, file: &Path, expression: impl Fn(&Path) -> Result<String>) -> Result<()> {
        let Self { name, settings, choices } = self;
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)) {
            return Err(error!(
                "{name:?} cannot name kernels; use letters, digits, `_` and `-`, and give paths to `file`"
            ));
        }
        let target = Target::get();
        let (program, contents) = read::read(settings, choices, target)?;
        let embedding = Embedding { name, settings, contents: &contents, expression: &expression };
        let code = write::module(&program, &embedding, target)?;
        contents.files.iter().for_each(|(_, path)| cargo::watch(path));
        if fs::read(file).is_ok_and(|old| old == code.as_bytes()) {
            return Ok(());
        }
        fs::write(file, code).map_err(|error| failed_to_write(file, error))
    }
}

fn failed_to_write(file: &Path, error: io::Error) -> cl_hl::Error {
    cl_hl::__build::error(ErrorKind::Io, format!("writing {}: {error}", file.display()))
}
