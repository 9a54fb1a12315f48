//! A release's examples, and the programs in its manual and rustdoc, run on today's crates.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::package::{Package, output};
use super::releases::Release;
use super::tree::{Tree, library_name, list, text};
use crate::drivers::Driver;
use crate::shell;
use crate::system::prepare_example;

pub fn check(release: &Release, old: &Tree, today: &Tree) -> Result<String> {
    let driver = Driver::Pocl.prepare()?;
    let examples: Vec<_> = (old.packages.iter().flat_map(|package| list(&package["targets"])))
        .filter(|target| target["kind"][0] == "example")
        .map(|target| (text(&target["name"]), Path::new(text(&target["src_path"]))))
        .collect();
    let bounds = shell::root().join("tests/release/bounds.rs");
    let bins = [&examples[..], &[("bounds", &bounds)]].concat();
    let package = Package::new(today, "programs", dependencies(old), &bins)?;

    // Each page becomes the documentation of a module, which makes its programs into tests.
    let mut library = String::new();
    for (name, page) in pages(old)? {
        package.write(&format!("src/{name}.md"), &page)?;
        library += &format!("#[doc = include_str!(\"{name}.md\")]\npub mod {name} {{}}\n");
    }
    library += &generated_files(old)?;
    package.write("src/lib.rs", &library)?;
    package.build()?;

    for &(name, source) in &examples {
        prepare_example(name)?;
        let folder = source.parent().unwrap_or(source).to_string_lossy();
        let row = release.example_arguments.iter().find(|row| row.0 == name);
        let mut example = package.program(name);
        example.args(row.into_iter().flat_map(|row| row.1).map(|a| a.replace('@', &folder)));
        example.envs(driver.clone());
        output(example)?;
    }
    let mut doctests = package.cargo("test");
    doctests.arg("--doc").envs(driver);
    let report = output(doctests)?;
    let passed: usize = (report.lines())
        .filter_map(|line| line.strip_prefix("test result: ok. ")?.split(' ').next())
        .flat_map(str::parse::<usize>)
        .sum();
    ensure!(passed > 0 && !examples.is_empty(), "no program was found");
    Ok(format!("{} examples and {passed} programs from the docs ran", examples.len()))
}

/// The published crates that the release's programs could use, in the versions that it asked for, and
/// all the features that its own crates had.
fn dependencies(old: &Tree) -> Value {
    let of_manual = list(&old.tests["dependencies"]).filter(|it| it["name"] == "self_cell");
    let all = old.packages.iter().flat_map(|package| list(&package["dependencies"]));
    let other = |dependency: &Value| {
        let settings = json!({
            "version": dependency["req"],
            "features": dependency["features"],
            "default-features": dependency["uses_default_features"],
        });
        (text(&dependency["name"]).to_owned(), settings)
    };
    let own = |package: &Value| {
        let features = package["features"].as_object().into_iter().flat_map(|it| it.keys());
        (library_name(package).to_owned(), json!({ "features": Vec::from_iter(features) }))
    };
    let others = all.chain(of_manual).filter(|dependency| dependency["path"].is_null());
    Value::Object(others.map(other).chain(old.packages.iter().map(own)).collect())
}

/// Users commit what cl-hl-build writes, so the files that the release's suite had must still compile.
fn generated_files(old: &Tree) -> Result<String> {
    let folder = old.root.join("tests/tests/suite/typed");
    if !folder.exists() {
        return Ok(String::new());
    }
    // The rest of that module is its tests.
    let module = fs::read_to_string(folder.join("mod.rs"))?;
    let start = module.find("mod generated {").context("the suite has no generated files")?;
    Ok(format!("#[path = {folder:?}]\npub mod typed {{\npub {}}}\n", &module[start..]))
}

/// The release's Markdown, by a name that a module may have.
fn pages(old: &Tree) -> Result<BTreeMap<String, String>> {
    let mut pages = old.api()?.pages.clone();
    let mut files = vec![old.root.join("README.md")];
    for entry in fs::read_dir(old.root.join("docs"))? {
        files.push(entry?.path());
    }
    for file in files.iter().filter(|file| file.extension().is_some_and(|end| end == "md")) {
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        let name = format!("manual_{}", name.to_lowercase().replace('-', "_"));
        pages.insert(name, fs::read_to_string(file)?);
    }
    Ok(pages)
}
