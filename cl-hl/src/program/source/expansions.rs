//! When an `#include MACRO` is sure to mean what it meant to libclang.
//!
//! Asking the device's compiler costs a failed build for each such include. That is spared if every
//! macro in it has a single definition in all branches of all files, and has had the same one before.

use super::file::File;
use super::lines::{self, split_word, words};
use super::store::Embedded;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;
use xxhash_rust::xxh3::Xxh3;

/// Every definition of each macro.
#[derive(Default)]
pub(super) struct Definitions(BTreeMap<String, BTreeSet<String>>);

impl Definitions {
    pub fn of<'a>(files: impl Iterator<Item = &'a File>, options: &str) -> Self {
        let mut all = Self::default();
        let mut add = |text: &str| {
            all.0.entry(split_word(text).0.to_owned()).or_default().insert(text.to_owned());
        };
        for option in options.split_whitespace() {
            add(option.strip_prefix("-D").or(option.strip_prefix("-U")).unwrap_or(option));
        }
        for file in files {
            lines::read(&file.text, |line| {
                if let Some(("define", text)) = line.directive() {
                    add(text);
                }
            });
        }
        all
    }

    /// Of all that the expansion of `operand` depends on, unless conditions may change that.
    pub fn digest(&self, operand: &str) -> Option<u64> {
        let (mut pending, mut seen, mut digest) = (vec![operand], HashSet::new(), Xxh3::new());
        while let Some(text) = pending.pop() {
            digest.update(format!("{text}\n").as_bytes());
            for word in words(text).filter(|word| seen.insert(*word)) {
                let found = self.0.get(word);
                let is_the_compilers = word.starts_with("__") && found.is_none();
                if is_the_compilers || text.contains("##") || found.is_some_and(|it| it.len() > 1) {
                    return None;
                }
                pending.extend(found.into_iter().flatten().map(String::as_str));
            }
        }
        Some(digest.digest())
    }
}

impl Embedded {
    /// The expansions that hold beside these further files and options.
    pub(super) fn sure_expansions<'a>(
        &self,
        others: impl Iterator<Item = &'a File>,
        options: &str,
    ) -> HashMap<&'static str, &'static str> {
        if self.expansions.is_empty() {
            return HashMap::new();
        }
        let decode = |&(name, bytes)| File::decode(Path::new::<str>(name), bytes).ok();
        let own = Vec::from_iter(self.files.iter().filter_map(decode));
        let definitions = Definitions::of(others.map(|it| it as &File).chain(&own), options);
        let sure = self.expansions.iter().filter(|it| definitions.digest(it.0) == Some(it.2));
        sure.map(|it| (it.0, it.1)).collect()
    }
}
