//! A program's text for a compiler on the host, made as it will be from the embedded files.

use super::define::define;
pub use super::define::literal;
use super::log;
use super::options::check_options;
use super::source::{Inputs, Snapshot, Store, names_files, normalize};
use crate::error::{BuildLog, Error, ErrorKind, Result};
use crate::types::Scalar;
use std::path::{Path, PathBuf};

/// What a build script has named.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub files: Vec<PathBuf>,
    /// Headers to embed although nothing is known to include them.
    pub spares: Vec<PathBuf>,
    pub include_dirs: Vec<PathBuf>,
    pub defines: Vec<(String, String)>,
    pub options: Vec<String>,
}

/// What the generated code must hold.
#[derive(Default)]
pub struct Contents {
    /// Each name, and the path to read.
    pub files: Vec<(PathBuf, PathBuf)>,
    pub links: Vec<(PathBuf, PathBuf)>,
    pub expansions: Vec<(String, String, u64)>,
}

pub struct Text(Snapshot);

pub fn error(kind: ErrorKind, message: String) -> Error {
    Error::new(kind, message)
}

/// Each built-in scalar's name in OpenCL C and in Rust, and its size.
pub fn scalars() -> impl Iterator<Item = (&'static str, &'static str, usize)> {
    Scalar::ALL.iter().map(|it| (it.c_name(), it.rust_name(), it.size()))
}

impl Text {
    pub fn read(settings: &Settings) -> Result<Self> {
        let (store, options) = (Store::ToEmbed, settings.options.join(" "));
        refuse_if!(settings.files.is_empty(), Build, "there is no source; add one with `file`");
        check_options(&options)?;
        refuse_if!(
            names_files(&options) || options.split_whitespace().any(|it| it.starts_with("-I")),
            Build,
            "the options `{options}` name a file or folder, which would not be embedded; give it to `file` or `include_dir`"
        );
        let defines = settings.defines.iter().map(|(name, value)| define(name, value));
        let files = settings.files.iter().map(|path| store.read(path));
        let sources = defines.chain(files).collect::<Result<_>>()?;
        let include_dirs = settings.include_dirs.clone();
        let mut sources =
            Inputs { sources, headers: Vec::new(), include_dirs, store }.search(&options)?;
        settings.spares.iter().try_for_each(|path| sources.add_spare(path))?;
        Snapshot::new(sources, "").map(Self)
    }

    pub fn as_str(&self) -> &str {
        &self.0.text
    }

    /// From lines such as `file:2:6: error: text`.
    pub fn log(&self, said: &str) -> BuildLog {
        log::read(&"libclang", said, Some(&self.0))
    }

    /// The text to try next, or else the error.
    pub fn after_failure(&self, log: BuildLog, help: Option<String>) -> Result<Self> {
        let error = error!(Build, "the kernels do not compile:\n{log}").with_logs(vec![log]);
        self.0.after_failure(help.into_iter().fold(error, Error::with_help)).map(Self)
    }

    /// The user's file and line for the compiler's.
    pub fn locate(&self, name: &str, line: usize) -> Option<(&str, usize)> {
        self.0.locate(name, line).map(|(file, line)| (&*file.name, line))
    }

    pub fn contents(&self, settings: &Settings) -> Result<Contents> {
        let sources = &self.0.sources;
        let expansions = sources.expansions(&settings.options.join(" "));
        let mut contents = Contents { expansions, ..Contents::default() };
        let is_embedded = |name| sources.paths.iter().any(|it| it.0 == name);
        if let Some(miss) = sources.misses.iter().find(|it| is_embedded(normalize(it))) {
            return Err(error!(
                Build,
                "{} is no file, but another would be embedded under that name; include files without `..` after a symbolic link or a missing folder",
                miss.display()
            ));
        }
        let mut last: Option<(&Path, &Path)> = None;
        for (name, id) in &sources.paths {
            // A header that cannot be read has none, and the compiler has not reached it.
            let Some(path) = sources.files[*id].path.as_deref() else { continue };
            match last.replace((name, path)).filter(|last| last.0 == name) {
                Some((_, other)) => refuse_if!(
                    std::fs::canonicalize(other)? != std::fs::canonicalize(path)?,
                    Build,
                    "{} and {} are two files, but would be embedded under one name; include them without `..` after a symbolic link",
                    other.display(),
                    path.display()
                ),
                None if normalize(path) == *name => {
                    contents.files.push((name.clone(), path.to_owned()));
                }
                None => contents.links.push((name.clone(), normalize(path))),
            }
        }
        Ok(contents)
    }
}
