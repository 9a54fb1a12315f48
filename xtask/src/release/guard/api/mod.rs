//! A release's public items are all there today, unchanged.
//!
//! Both trees are listed by the same rustdoc, and the list may only grow. What would break by growing,
//! such as the variants of an exhaustive enum, is one line.

mod extract;
mod listing;
mod paths;
mod promises;
mod prune;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Result, ensure};
use rustdoc_types::{Crate, FORMAT_VERSION};
use serde_json::Value;

use super::tree::{Tree, library_name, list, text};
use crate::shell;
use listing::Listing;

#[derive(Default)]
pub struct Api {
    /// By package and feature, so that an item cannot move behind a feature unseen.
    listings: BTreeMap<String, Listing>,
    /// An expression for the value of each constant.
    pub constants: BTreeSet<String>,
    /// The items' documentation that has examples, by a name that a module may have.
    pub pages: BTreeMap<String, String>,
}

impl Api {
    pub fn of(tree: &Tree) -> Result<Self> {
        let mut api = Self::default();
        let mut known = paths::Known::new();
        for package in &tree.packages {
            let name = text(&package["name"]);
            let features = Vec::from_iter(package["features"].as_object().into_iter().flatten());
            let mut declared = Listing::new();
            for (feature, enabled) in &features {
                let enables = list(enabled).map(text).filter(|other| !other.contains([':', '/']));
                let mut lines = vec![format!("feature {name}/{feature}")];
                lines.extend(enables.map(|other| format!("{name}/{feature} enables {other}")));
                declared.extend(lines.into_iter().map(|line| (line.clone(), line)));
            }
            api.listings.insert(format!("{name}'s features"), declared);

            // `default` has no items of its own.
            let named = features.iter().map(|(name, _)| &name[..]).filter(|&f| f != "default");
            for feature in std::iter::once("").chain(named) {
                let mut krate = rustdoc(tree, package, feature)?;
                prune::hidden_items(&mut krate);
                let public = paths::make_public(&mut krate, &mut known);
                prune::details(&mut krate, &public);
                api.constants.extend(extract::constants(&krate, &public));
                api.pages.extend(extract::pages(&krate));
                let with = if feature.is_empty() { "no features" } else { feature };
                api.listings.insert(format!("{name} with {with}"), listing::of(&krate)?);
            }
        }
        Ok(api)
    }

    /// Our lines that are not there, given a listing's name and a key. Each is under the first such listing.
    fn report(&self, mark: char, is_there: impl Fn(&str, &str) -> bool) -> String {
        let (mut report, mut seen) = (String::new(), BTreeSet::new());
        for (name, listing) in &self.listings {
            let lines = listing.iter().filter(|&(key, _)| !is_there(name, key) && seen.insert(key));
            let lines = BTreeSet::from_iter(lines.map(|(_, line)| format!("{mark} {line}\n")));
            if !lines.is_empty() {
                report += &format!("in {name}:\n{}", String::from_iter(lines));
            }
        }
        report
    }
}

pub fn check(old: &Tree, today: &Tree) -> Result<String> {
    let (old, today) = (old.api()?, today.api()?);
    let lost = old
        .report('-', |name, key| today.listings.get(name).is_some_and(|it| it.contains_key(key)));
    ensure!(lost.is_empty(), "removed or changed\n{lost}`--added` lists what is there instead");
    let lines = BTreeSet::from_iter(old.listings.values().flat_map(Listing::keys));
    Ok(format!("{} items are unchanged", lines.len()))
}

pub fn print_added(old: &Tree, today: &Tree) -> Result<()> {
    // A new feature's listing has the old items too.
    let old = &old.api()?.listings;
    print!("{}", today.api()?.report('+', |_, key| old.values().any(|it| it.contains_key(key))));
    Ok(())
}

fn rustdoc(tree: &Tree, package: &Value, feature: &str) -> Result<Crate> {
    // Not the tree's usual folder, where RUSTC_BOOTSTRAP would cause rebuilds.
    let target = tree.scratch.join("rustdoc");
    let file = target.join(format!("doc/{}.json", library_name(package)));
    // Every feature's goes here, so an old one must not be taken for this one's.
    let _ = fs::remove_file(&file);
    let mut cargo = shell::cargo();
    cargo.args(["rustdoc", "--quiet", "--lib", "--package", text(&package["name"])]);
    cargo.args(["--no-default-features", "--features", feature, "--target-dir"]).arg(&target);
    cargo.args(["--", "-Zunstable-options", "--output-format=json", "--document-hidden-items"]);
    shell::run(cargo.arg("--cap-lints=allow").env("RUSTC_BOOTSTRAP", "1").current_dir(&tree.root))?;

    let json = fs::read_to_string(file)?;
    // Looked for in the text, because another version may not parse.
    ensure!(
        json.contains(&format!("\"format_version\":{FORMAT_VERSION}")),
        "this rustdoc does not write version {FORMAT_VERSION} of its JSON; use the Rust that \
         xtask/Cargo.toml names, or update public-api and rustdoc-types there"
    );
    Ok(serde_json::from_str(&json)?)
}
