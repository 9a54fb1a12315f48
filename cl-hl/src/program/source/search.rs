//! Finds every header that a program names, whether or not the compiler will reach its `#include`.

use super::directives::Action;
use super::file::File;
use super::limits::check_size;
use crate::error::Result;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

/// What a program is made of.
#[derive(Default)]
pub struct Inputs {
    pub sources: Vec<File>,
    /// Headers in memory, found by their names.
    pub headers: Vec<File>,
    pub include_dirs: Vec<PathBuf>,
}

/// The files of a program, and which one each `#include` means.
#[derive(Default)]
pub struct Sources {
    pub files: Vec<File>,
    /// Those that are compiled one after another.
    pub(super) roots: Vec<usize>,
    /// By the including file and the index of its directive. `None` if there is no such header.
    pub(super) includes: HashMap<(usize, usize), Option<usize>>,
    pub(super) include_dirs: Vec<PathBuf>,
    /// By file, the paths of those that the driver should open itself.
    pub(super) handed_over: HashMap<usize, String>,
    /// The options that let the driver find what is left to it: those before the user's, and those after.
    pub search_options: [Vec<String>; 2],
    /// Something is left to the driver, so these files may not be all that it compiles.
    pub is_partial: bool,
}

#[derive(Default)]
struct Search {
    found: Sources,
    in_memory: HashMap<PathBuf, usize>,
    on_disk: HashMap<PathBuf, usize>,
    /// For each file, whether its own includes have been looked for.
    is_searched: Vec<bool>,
    size: usize,
}

impl Inputs {
    /// `options` are the user's, which may tell the driver of further files.
    pub fn search(self, options: &str) -> Result<Sources> {
        let mut search = Search::default();
        search.found.include_dirs = self.include_dirs;
        for header in self.headers {
            let name = normalize(Path::new(&header.name));
            let id = search.add(header);
            search.in_memory.insert(name, id);
        }
        for source in self.sources {
            let path = source.path.as_ref().and_then(|path| std::fs::canonicalize(path).ok());
            // A source that an earlier one has included is the same file to `#pragma once`.
            let known = path.as_ref().and_then(|path| search.on_disk.get(path)).copied();
            let known = known.filter(|&id| search.found.files[id].outline.has_once);
            let id = known.unwrap_or_else(|| search.add(source));
            search.on_disk.extend(path.map(|path| (path, id)));
            search.found.roots.push(id);
            search.follow(id)?;
        }
        let used = (0..search.is_searched.len()).filter(|&id| search.is_searched[id]);
        search.found.hand_over(&Vec::from_iter(used), options)?;
        Ok(search.found)
    }
}

/// A header's name without `.` and `..`.
fn normalize(name: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in name.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain
}

impl Search {
    fn add(&mut self, file: File) -> usize {
        self.found.files.push(file);
        self.is_searched.push(false);
        self.found.files.len() - 1
    }

    /// Depth first, since the files' numbers are part of the text, and so of cache keys.
    fn follow(&mut self, root: usize) -> Result<()> {
        let mut pending = vec![(root, 0)];
        while let Some((id, index)) = pending.pop() {
            let file = &self.found.files[id];
            if index == 0 {
                if std::mem::replace(&mut self.is_searched[id], true) {
                    continue;
                }
                self.size += file.text.len();
                check_size(&file.name, self.size)?;
            }
            let Some(directive) = file.outline.directives.get(index) else { continue };
            pending.push((id, index + 1));
            let header = match &directive.action {
                Action::IncludeItself => Some(id),
                Action::Include(name, quoted) => {
                    self.find(id, &name.replace('\\', "/"), *quoted)?
                }
                _ => continue,
            };
            self.found.includes.insert((id, index), header);
            pending.extend(header.map(|header| (header, 0)));
        }
        Ok(())
    }

    /// Headers in memory come first, then the including file's folder, then the include folders.
    fn find(&mut self, from: usize, name: &str, quoted: bool) -> Result<Option<usize>> {
        let includer = &self.found.files[from];
        let beside =
            Path::new(&includer.name).parent().filter(|_| quoted).map(|folder| folder.join(name));
        let mut names = beside.iter().map(PathBuf::as_path).chain([Path::new(name)]);
        if let Some(&header) = names.find_map(|name| self.in_memory.get(&normalize(name))) {
            return Ok(Some(header));
        }
        let own = includer.folder().filter(|_| quoted);
        let folders = own.into_iter().chain(self.found.include_dirs.iter().map(PathBuf::as_path));
        let absolute = Path::new(name).is_absolute().then(|| PathBuf::from(name));
        let mut paths = absolute.into_iter().chain(folders.map(|folder| folder.join(name)));
        let Some(path) = paths.find(|path| path.is_file()) else { return Ok(None) };
        let canonical = std::fs::canonicalize(&path)?;
        if let Some(&known) = self.on_disk.get(&canonical) {
            return Ok(Some(known));
        }
        let header = self.add(File::header(&path.display().to_string(), File::read(&path)));
        self.on_disk.insert(canonical, header);
        Ok(Some(header))
    }
}
