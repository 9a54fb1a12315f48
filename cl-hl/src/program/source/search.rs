//! Finds every header that a program names, whether or not the compiler will reach its `#include`.

use super::directives::{Action, header_name};
use super::expansions::Definitions;
use super::file::File;
use super::limits::check_size;
use super::store::{Store, normalize};
use crate::error::{Error, Result};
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
    told: BTreeMap<Box<str>, BTreeSet<String>>,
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
    fn follow(&mut self, root: usize) -> Result<()> {
        let mut pending = vec![(root, 0)];
        while let Some((id, index)) = pending.pop() {
            let file = Arc::clone(&self.files[id]);
            if index == 0 {
                if std::mem::replace(&mut self.is_searched[id], true) {
                    continue;
                }
                self.size += file.text.len();
                check_size(&file.name, self.size)?;
                self.answer_tests(id)?;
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

    fn answer_tests(&mut self, id: usize) -> Result<()> {
        let (file, is_needed) = (Arc::clone(&self.files[id]), self.store.hides_files());
        for (test, is_in_macro) in file.outline.header_tests.iter().filter(|_| is_needed) {
            let name = test.split_once('(').and_then(|(_, rest)| header_name(rest.trim_start()));
            // A quoted name is looked for beside the file that uses the macro.
            let answer = match name.filter(|&(_, quoted)| !(quoted && *is_in_macro)) {
                Some(name) if self.find(id, name)?.is_some() => "1",
                Some(_) => "0",
                // This is an error only if the compiler reaches it.
                None => "__has_include_cannot_be_computed_in_an_embedded_file()",
            };
            self.answers.entry(id).or_default().insert(test.clone(), answer);
        }
        Ok(())
    }

    /// Headers in memory come first, then the including file's folder, then the include folders.
    fn find(&mut self, from: usize, (name, quoted): (&str, bool)) -> Result<Option<usize>> {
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

    /// With the header of a computed include, which a compiler has `told` the name of.
    pub(super) fn with_computed(
        &self,
        file: usize,
        index: usize,
        told: Option<String>,
    ) -> Result<(Self, usize)> {
        let (mut grown, name) = (self.clone(), told.as_deref().and_then(header_name));
        let header = name.map(|name| grown.find(file, name)).transpose()?.flatten();
        let header = header.ok_or_else(|| self.missing(file, index, name.map(|it| it.0)))?;
        grown.follow(header)?;
        if let Action::IncludeComputed(operand) = &self.files[file].outline.directives[index].action
        {
            grown.told.entry(operand.clone()).or_default().extend(told);
        }
        Ok((grown, header))
    }

    /// The error for an include that has no header. A computed one may have been given a `name`.
    pub(super) fn missing(&self, file: usize, index: usize, name: Option<&str>) -> Error {
        let (file, directive) = (&self.files[file], &self.files[file].outline.directives[index]);
        let refuse = |message: &str| file.refuse(directive.start.line, 0, message);
        let name = match (&directive.action, name) {
            (Action::Include(name, _), _) => name,
            (_, Some(name)) => name,
            (Action::IncludeOtherwise, _) => {
                return refuse("an embedded file can use only #include");
            }
            _ => return refuse("the compiler gives no file's name for this #include"),
        };
        refuse(&format!("'{name}' file not found")).with_help(match self.store {
            Store::Embedded(_) => {
                "only embedded files are searched; generate the Rust again, and if a macro names this file, give it to `embed`"
            }
            _ => "give its folder to `include_dir`; kernels have no C library to include",
        })
    }

    /// The computed includes that a compiler has told of, and that no condition can change.
    pub fn expansions(&self, options: &str) -> Vec<(String, String, u64)> {
        let files = self.files.iter().enumerate().filter(|_| !self.told.is_empty());
        let files = files.map(|(id, file)| (&**file, self.roots.contains(&id)));
        let definitions = Definitions::of(files, options);
        let sure = self.told.iter().filter_map(|(operand, names)| {
            let name = names.first().filter(|_| names.len() == 1)?;
            Some((operand.to_string(), name.clone(), definitions.digest(operand)?))
        });
        sure.collect()
    }
}
