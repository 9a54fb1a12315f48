//! Finds every header that a program names, whether or not the compiler will reach its `#include`.

use super::directives::{Action, header_name};
use super::file::File;
use super::limits::check_size;
use super::store::{Store, normalize};
use crate::error::Result;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What a program is made of.
#[derive(Default)]
pub struct Inputs {
    pub sources: Vec<File>,
    /// Headers in memory, found by their names.
    pub headers: Vec<File>,
    pub include_dirs: Vec<PathBuf>,
    pub store: Store,
}

/// The files of a program, and which one each `#include` means.
#[derive(Clone, Default)]
pub struct Sources {
    pub files: Vec<Arc<File>>,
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
    pub(super) store: Store,
    /// By file, each `__has_include(...)` and what takes its place, where the driver cannot answer it.
    pub(super) answers: HashMap<usize, BTreeMap<Box<str>, &'static str>>,
    /// Each path that has led to a file, and those that have not.
    pub paths: BTreeSet<(PathBuf, usize)>,
    pub misses: BTreeSet<PathBuf>,
    /// What computed includes are known to expand to, and what a compiler has said that they do.
    sure: HashMap<&'static str, &'static str>,
    pub(super) told: BTreeMap<Box<str>, BTreeSet<String>>,
    in_memory: HashMap<PathBuf, usize>,
    in_store: HashMap<PathBuf, usize>,
    /// For each file, whether its own includes have been looked for.
    is_searched: Vec<bool>,
    size: usize,
}

impl Inputs {
    /// `options` are the user's, which may tell the driver of further files.
    pub fn search(self, options: &str) -> Result<Sources> {
        let Self { sources, headers, include_dirs, store } = self;
        let mut found = Sources { include_dirs, store, ..Sources::default() };
        if let Store::Embedded(files) = store {
            found.sure = files.sure_expansions(&sources, &headers, options);
        }
        for header in headers {
            let name = normalize(Path::new(&header.name));
            let id = found.add(header);
            found.in_memory.insert(name, id);
        }
        for source in sources {
            let path = source.path.clone();
            let identity = path.as_ref().and_then(|path| store.identify(path).ok()?);
            // A source that an earlier one has included is the same file to `#pragma once`.
            let known = identity.as_ref().and_then(|it| found.in_store.get(it)).copied();
            let known = known.filter(|&id| found.files[id].outline.has_once);
            let id = known.unwrap_or_else(|| found.add(source));
            found.in_store.extend(identity.map(|identity| (identity, id)));
            found.paths.extend(path.map(|path| (normalize(&path), id)));
            found.roots.push(id);
            found.follow(id)?;
        }
        if !store.hides_files() {
            let used = (0..found.is_searched.len()).filter(|&id| found.is_searched[id]);
            found.hand_over(&Vec::from_iter(used), options)?;
        }
        Ok(found)
    }
}

impl Sources {
    fn add(&mut self, file: File) -> usize {
        self.files.push(Arc::new(file));
        self.is_searched.push(false);
        self.files.len() - 1
    }

    /// Depth first, since the files' numbers are part of the text, and so of cache keys.
    pub(super) fn follow(&mut self, root: usize) -> Result<()> {
        let mut pending = vec![(root, 0)];
        while let Some((id, index)) = pending.pop() {
            let file = Arc::clone(&self.files[id]);
            if index == 0 {
                if std::mem::replace(&mut self.is_searched[id], true) {
                    continue;
                }
                self.size += file.text.len();
                check_size(&file.name, self.size)?;
                if self.store.hides_files() {
                    self.answer_tests(id)?;
                }
            }
            let Some(directive) = file.outline.directives.get(index) else { continue };
            pending.push((id, index + 1));
            let header = match &directive.action {
                Action::IncludeItself => Some(id),
                Action::Include(name, quoted) => self.find(id, (name, *quoted))?,
                Action::IncludeComputed(operand) => {
                    let name = self.sure.get(&**operand).and_then(|text| header_name(text));
                    let Some(name) = name else { continue };
                    self.find(id, name)?
                }
                _ => continue,
            };
            self.includes.insert((id, index), header);
            pending.extend(header.map(|header| (header, 0)));
        }
        Ok(())
    }

    /// Headers in memory come first, then the including file's folder, then the include folders.
    pub(super) fn find(
        &mut self,
        from: usize,
        (name, quoted): (&str, bool),
    ) -> Result<Option<usize>> {
        let (includer, name) = (&self.files[from], &name.replace('\\', "/"));
        let beside =
            Path::new(&includer.name).parent().filter(|_| quoted).map(|folder| folder.join(name));
        let mut names = beside.iter().map(PathBuf::as_path).chain([Path::new(name)]);
        if let Some(&header) = names.find_map(|name| self.in_memory.get(&normalize(name))) {
            return Ok(Some(header));
        }
        let own = includer.folder().filter(|_| quoted);
        let folders = own.into_iter().chain(self.include_dirs.iter().map(PathBuf::as_path));
        let absolute = Path::new(name).is_absolute().then(|| PathBuf::from(name));
        for path in Vec::from_iter(absolute.into_iter().chain(folders.map(|it| it.join(name)))) {
            if let Some(header) = self.open(&path)? {
                return Ok(Some(header));
            }
        }
        Ok(None)
    }

    fn open(&mut self, path: &Path) -> Result<Option<usize>> {
        let Some(identity) = self.store.identify(path)? else {
            self.misses.extend(matches!(self.store, Store::ToEmbed).then(|| path.to_owned()));
            return Ok(None);
        };
        let header = self.in_store.get(&identity).copied().unwrap_or_else(|| {
            self.add(File::header(&path.display().to_string(), self.store.read(path)))
        });
        self.in_store.insert(identity, header);
        self.paths.insert((normalize(path), header));
        Ok(Some(header))
    }

    /// Adds a header that nothing includes yet, and all that it does.
    pub fn add_spare(&mut self, path: &Path) -> Result<()> {
        match self.open(path)? {
            Some(header) => self.follow(header),
            None => self.store.read(path).map(drop),
        }
    }
}
