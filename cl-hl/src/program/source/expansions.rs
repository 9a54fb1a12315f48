//! When an `#include MACRO` is sure to mean what it meant to libclang.
//!
//! Asking the device's compiler costs a failed build for each such include. That is spared if every
//! macro in it has one definition, which no condition can skip, and libclang has had the same one.

use super::file::File;
use super::lines::{self, split_word, words};
use super::store::Embedded;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;
use xxhash_rust::xxh3::Xxh3;

#[derive(Default)]
struct Macro {
    /// Its definitions. An empty one stands for `#undef`.
    texts: BTreeSet<String>,
    /// Whether an option defines it, or a source outside all its conditions.
    is_certain: bool,
}

#[derive(Default)]
pub(super) struct Definitions(BTreeMap<String, Macro>);

impl Definitions {
    /// With each file comes whether it is a source, and not just a header.
    pub fn of<'a>(files: impl Iterator<Item = (&'a File, bool)>, options: &str) -> Self {
        let mut all = Self::default();
        let mut add = |name: &str, text: &str, is_certain| {
            let found = all.0.entry(split_word(name).0.to_owned()).or_default();
            found.texts.insert(text.to_owned());
            found.is_certain |= is_certain;
        };
        for option in options.replace("-D ", "-D").replace("-U ", "-U").split_whitespace() {
            match option.strip_prefix("-U") {
                Some(name) => add(name, "", false),
                None => add(option.trim_start_matches("-D"), option.trim_start_matches("-D"), true),
            }
        }
        for (file, is_source) in files {
            let mut depth = 0;
            lines::read(&file.text, |line| match line.directive() {
                Some(("if" | "ifdef" | "ifndef", _)) => depth += 1,
                Some(("endif", _)) => depth -= 1,
                Some(("define", text)) => add(text, text, is_source && depth == 0),
                Some(("undef", name)) => add(name, "", false),
                _ => {}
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
                let may_vary = found.is_some_and(|it| it.texts.len() > 1 || !it.is_certain);
                if is_the_compilers || may_vary || text.contains("##") {
                    return None;
                }
                pending.extend(found.into_iter().flat_map(|it| &it.texts).map(String::as_str));
            }
        }
        Some(digest.digest())
    }
}

impl Embedded {
    /// The expansions that hold beside these sources, further headers and options.
    pub(super) fn sure_expansions(
        &self,
        sources: &[File],
        headers: &[File],
        options: &str,
    ) -> HashMap<&'static str, &'static str> {
        if self.expansions.is_empty() {
            return HashMap::new();
        }
        let decode = |&(name, bytes)| File::decode(Path::new::<str>(name), bytes).ok();
        let own = Vec::from_iter(self.files.iter().filter_map(decode));
        let headers = headers.iter().chain(&own).map(|it| (it, false));
        let definitions =
            Definitions::of(sources.iter().map(|it| (it, true)).chain(headers), options);
        let sure = self.expansions.iter().filter(|it| definitions.digest(it.0) == Some(it.2));
        sure.map(|it| (it.0, it.1)).collect()
    }
}
