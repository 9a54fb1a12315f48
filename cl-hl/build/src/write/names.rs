//! C's names as Rust's.

use std::collections::HashSet;

/// Those of every edition, and those that are reserved for later ones.
const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub ref \
    return static struct trait true try type typeof unsafe unsized use virtual where while yield";
/// These cannot be written with `r#`.
const NEVER: [&str; 5] = ["_", "Self", "crate", "self", "super"];

/// The names that are taken in one scope.
#[derive(Clone, Default)]
pub struct Names(HashSet<String>);

impl Names {
    pub fn without(taken: &str) -> Self {
        Self(taken.split_whitespace().map(str::to_owned).collect())
    }

    pub fn reserve(&mut self, name: &str) {
        self.0.insert(name.trim_start_matches("r#").to_owned());
    }

    /// A keyword gets `r#` before it, and a name that is taken gets `_` after it.
    pub fn add(&mut self, wanted: &str) -> String {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || c.is_alphabetic();
        let mut name = wanted.replace(|c| !is_plain(c), "_");
        if !name.starts_with(|c: char| c == '_' || c.is_alphabetic()) {
            name.insert(0, '_');
        }
        while NEVER.contains(&&*name) || !self.0.insert(name.clone()) {
            name.push('_');
        }
        let is_keyword = KEYWORDS.split(' ').any(|word| word == name);
        if is_keyword { format!("r#{name}") } else { name }
    }
}
