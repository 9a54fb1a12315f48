//! What the driver must open itself: the headers that only it can name, and the files that it has
//! to know by their paths for those to behave. Such a file's own folder is searched first, and its
//! `#pragma once` holds however it is reached.

use super::directives::Action;
use super::file::File;
use super::search::Sources;
use crate::error::Result;
use std::collections::{HashMap, HashSet};
use std::path::Path;

impl Sources {
    /// Whether the driver would now read something else from a file than it did at the build.
    pub(super) fn has_changed_on_disk(&self) -> bool {
        let has_changed = |file: &File| {
            let now = file.path.as_deref().map(File::read);
            now.is_some_and(|now| now.is_ok_and(|now| now.text != file.text))
        };
        !self.handed_over.is_empty() && self.files.iter().any(|file| has_changed(file))
    }

    /// `used` are the files that a source can lead to.
    pub(super) fn hand_over(&mut self, used: &[usize], options: &str) -> Result<()> {
        let outlines = || used.iter().map(|&id| &self.files[id].outline);
        let computes_includes = outlines().any(|outline| outline.has_computed_include);
        let computes_once = outlines().any(|outline| outline.has_computed_once);
        let misses_headers = self.includes.values().any(Option::is_none);
        self.is_partial = computes_includes || misses_headers;

        // These build without the driver's help too, so a folder that it may refuse is not risked.
        let may_gain =
            computes_once || names_files(options) || misses_headers && has_option(options, &["-I"]);
        let is_simple = |folder: &_| spell(folder).is_some_and(|text| !text.contains(' '));
        if !(computes_includes || may_gain && self.include_dirs.iter().all(|it| is_simple(it))) {
            return Ok(());
        }
        self.is_partial = true;
        self.handed_over = self.readable_by_driver(used);
        self.handed_over.retain(|&id, _| {
            let outline = &self.files[id].outline;
            computes_once || outline.has_once || outline.has_computed_include
        });

        // A pasted file has no folder for the driver, so its own is searched ahead of the others.
        // A source's folder comes last, for `<name>`.
        let computing = used.iter().filter(|&&id| self.files[id].outline.has_computed_include);
        let (opened, pasted): (Vec<usize>, _) =
            computing.partition(|id| self.handed_over.contains_key(id));
        let folder_of = |&id: &usize| self.files[id].folder();
        let first =
            pasted.iter().filter_map(folder_of).chain(self.include_dirs.iter().map(|it| &**it));
        let last = opened.iter().filter(|id| self.roots.contains(id)).filter_map(folder_of);
        let mut seen = HashSet::new();
        let mut options = |folders: &mut dyn Iterator<Item = &Path>| -> Result<Vec<_>> {
            folders.filter(|folder| seen.insert(folder.to_path_buf())).map(search_option).collect()
        };
        self.search_options = [options(&mut { first })?, options(&mut { last })?];
        Ok(())
    }

    /// The paths of the files that mean the same to the driver as to us, with all that they include.
    fn readable_by_driver(&self, used: &[usize]) -> HashMap<usize, String> {
        let mut paths: HashMap<_, _> =
            used.iter().filter_map(|&id| Some((id, path_for_driver(&self.files[id])?))).collect();
        loop {
            let before = paths.len();
            for (&(includer, _), header) in &self.includes {
                if header.is_some_and(|header| !paths.contains_key(&header)) {
                    paths.remove(&includer);
                }
            }
            if paths.len() == before {
                return paths;
            }
        }
    }
}

/// `-include`, `-imacros` and `@file` name files that only the driver reads.
pub fn names_files(options: &str) -> bool {
    has_option(options, &["-i", "--i", "@"])
}

fn has_option(options: &str, starts: &[&str]) -> bool {
    options.split_whitespace().any(|option| starts.iter().any(|start| option.starts_with(start)))
}

fn path_for_driver(file: &File) -> Option<String> {
    let has_backslash = (file.outline.directives.iter())
        .any(|it| matches!(&it.action, Action::Include(name, _) if name.contains('\\')));
    spell(file.path.as_ref()?).filter(|_| file.is_utf8 && (cfg!(windows) || !has_backslash))
}

/// The whole path, if both an option and an `#include` can have it between quotes.
fn spell(path: &Path) -> Option<String> {
    let path = std::path::absolute(Path::new(".").join(path)).ok()?;
    let text = path.to_str()?;
    let text = if cfg!(windows) { text.replace('\\', "/") } else { text.to_owned() };
    let is_odd = |c: char| c.is_control() || "\"'\\".contains(c);
    (!text.contains(is_odd) && !text.contains("??")).then_some(text)
}

fn search_option(folder: &Path) -> Result<String> {
    match spell(folder) {
        Some(text) if text.contains(' ') => Ok(format!("-I \"{text}\"")),
        Some(text) => Ok(format!("-I {text}")),
        None => Err(error!(
            Build,
            "a computed #include needs the driver to search {folder:?}, but options cannot spell that name; include the header by its name"
        )),
    }
}
