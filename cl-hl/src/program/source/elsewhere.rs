//! Guesses which files the driver opens by itself. They are read only to know what to ask it about.

use super::file::File;
use super::limits::SIZE_LIMIT;
use super::lines;
use super::search::Sources;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

impl Sources {
    /// The files that includes seem to name and that are not among ours. `options` are the build's.
    pub(super) fn files_elsewhere(&self, options: &str) -> Vec<File> {
        if !self.is_partial {
            return Vec::new();
        }
        let named = options.split("-I").skip(1).filter_map(|rest| rest.split_whitespace().next());
        let folders: Vec<_> =
            self.include_dirs.iter().cloned().chain(named.map(PathBuf::from)).collect();
        let own = self.files.iter().filter_map(|file| file.path.as_ref()?.canonicalize().ok());
        let (mut seen, mut found, mut size): (HashSet<_>, _, _) = (own.collect(), Vec::new(), 0);
        let mut pending: Vec<_> =
            self.files.iter().flat_map(|file| likely_includes(file, &folders)).collect();
        while let Some(path) = pending.pop().filter(|_| size < SIZE_LIMIT) {
            if path.canonicalize().is_ok_and(|path| seen.insert(path))
                && let Ok(file) = File::read(&path)
            {
                size += file.text.len();
                pending.extend(likely_includes(&file, &folders));
                found.push(file);
            }
        }
        found
    }
}

/// Takes what looks like a file's name in an include, or in a macro that may be given to one.
fn likely_includes(file: &File, folders: &[PathBuf]) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    lines::read(&file.text, |line| {
        let Some(("include" | "define", rest)) = line.directive() else { return };
        let words = rest.split(|c: char| c.is_whitespace() || "\"<>(),".contains(c));
        for name in words
            .map(Path::new)
            .filter(|name| name.extension().is_some_and(|it| it == "h" || it == "cl"))
        {
            // A macro may stand for its folder.
            let names = [name, name.file_name().map_or(name, Path::new)];
            let folders = file.folder().into_iter().chain(folders.iter().map(PathBuf::as_path));
            let mut candidates = folders.flat_map(|folder| names.map(|name| folder.join(name)));
            paths.extend(candidates.find(|path| path.is_file()));
        }
    });
    paths
}
