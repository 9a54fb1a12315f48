//! `cargo xtask ledger`: which item wraps each entry point, from the `doc(alias)` attributes.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::shell;

/// Why cl-hl has no item for some entry points. A name with `*` stands for all that contain the rest.
const NOT_IN_CL_HL: &[(&str, &[&str])] = &[
    ("automatic: objects own their handles", &["clRetain*", "clRelease*"]),
    (
        "its properties all belong to extensions; use cl-core",
        &["clCreateBufferWithProperties", "clCreateImageWithProperties"],
    ),
    ("runs a host function on raw pointers; use cl-core", &["clEnqueueNativeKernel"]),
    ("not needed: a `Kernel` holds no arguments, so threads share it", &["clCloneKernel"]),
    ("not needed: a dropped `Svm` is freed when its commands have ended", &["clEnqueueSVMFree"]),
    ("OpenGL sharing stays in cl-core", &["*GL*"]),
    (
        "deprecated",
        &[
            "clCreateImage2D",
            "clCreateImage3D",
            "clEnqueueBarrier",
            "clEnqueueMarker",
            "clEnqueueTask",
            "clEnqueueWaitForEvents",
            "clGetExtensionFunctionAddress",
            "clSetProgramReleaseCallback",
            "clUnloadCompiler",
        ],
    ),
];

macro_rules! entry_points {
    ($(fn $name:ident $arguments:tt -> $ret:ty, since $version:expr;)*) => {
        const ENTRY_POINTS: &[(&str, (u16, u16))] = &[$((stringify!($name), $version)),*];
    };
}
cl_sys::core_functions!(entry_points);

#[derive(clap::Args)]
pub struct Options {
    /// Write nothing, and fail if docs/ledger.md is out of date
    #[arg(long)]
    check: bool,
}

/// For each C name, the items that have it as an alias.
type Aliases = BTreeMap<String, BTreeSet<String>>;

pub fn run(options: &Options) -> Result<()> {
    let (mut core, mut high) = (Aliases::new(), Aliases::new());
    scan_folder(&shell::root().join("cl-core/src"), &mut core)?;
    scan_folder(&shell::root().join("cl-hl/src"), &mut high)?;

    let mut page = String::from(
        "# Entry points\n\n\
         Every OpenCL entry point, the version that brought it, and the item that does its work.\n\
         `cargo xtask ledger` writes this page from the `doc(alias)` attributes, and fails on a gap.\n\n\
         | C | Since | cl-core | cl-hl |\n|---|---|---|---|\n",
    );
    let mut gaps = Vec::new();
    for &(name, (major, minor)) in ENTRY_POINTS {
        let mut cell =
            |layer, aliases: &Aliases, reason: Option<&str>| match (aliases.get(name), reason) {
                (Some(items), _) => {
                    Vec::from_iter(items.iter().map(|item| format!("`{item}`"))).join(", ")
                }
                (None, Some(reason)) => format!("*{reason}*"),
                (None, None) => {
                    gaps.push(format!("{layer} has no item with doc(alias = \"{name}\")"));
                    "**missing**".into()
                }
            };
        let (core, high) = (cell("cl-core", &core, None), cell("cl-hl", &high, reason(name)));
        writeln!(page, "| `{name}` | {major}.{minor} | {core} | {high} |")?;
    }
    shell::write_generated("docs/ledger.md", &page, options.check, "ledger")?;
    ensure!(
        gaps.is_empty(),
        "{}\nwrap each, or give cl-hl's reason in {}",
        gaps.join("\n"),
        file!()
    );
    Ok(())
}

fn reason(name: &str) -> Option<&'static str> {
    let fits = |pattern: &&str| {
        *pattern == name || pattern.contains('*') && name.contains(pattern.trim_matches('*'))
    };
    NOT_IN_CL_HL.iter().find(|(_, patterns)| patterns.iter().any(fits)).map(|row| row.0)
}

fn scan_folder(folder: &Path, aliases: &mut Aliases) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            scan_folder(&path, aliases)?;
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            scan(&fs::read_to_string(path)?, aliases);
        }
    }
    Ok(())
}

/// Goes by lines and rustfmt's layout, since many items are rows of macros that a parser cannot enter.
fn scan(source: &str, aliases: &mut Aliases) {
    let (mut owner, mut attributes, mut in_attribute) = (None, String::new(), false);
    for line in source.lines() {
        let code = line.trim();
        if in_attribute || code.starts_with("#[") {
            attributes += code;
            in_attribute = !code.ends_with(']');
            continue;
        }
        if code.starts_with("//") {
            continue;
        }
        if line.starts_with("impl") {
            owner = implemented_type(line);
        } else if line.starts_with("queue_methods!") {
            owner = Some("Queue");
        } else if line.starts_with('}') || line.starts_with("macro_rules!") {
            owner = None;
        }
        let keywords = ["pub", "const", "unsafe", "fn", "struct", "enum", "trait", "type"];
        let item = identifiers(code).find(|word| !keywords.contains(word)).unwrap_or_default();
        let lists = attributes.split("#[").filter(|attribute| attribute.starts_with("doc(alias"));
        for alias in lists.flat_map(|list| list.split('"').skip(1).step_by(2)) {
            let path = match owner {
                Some(owner) => format!("{owner}::{item}"),
                None if alias.starts_with("clRetain") => format!("{item}::clone"),
                None if alias.starts_with("clRelease") => format!("{item}::drop"),
                None => item.to_owned(),
            };
            aliases.entry(alias.to_owned()).or_default().insert(path);
        }
        attributes.clear();
    }
}

fn identifiers(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The `Type` of `impl<..> Trait<..> for Type<..> {`: the last name outside all angle brackets.
fn implemented_type(line: &str) -> Option<&str> {
    let mut depth = 0;
    let outside = line.split_inclusive(['<', '>']).filter(|piece| {
        let outside = depth == 0;
        depth += i32::from(piece.ends_with('<')) - i32::from(piece.ends_with('>'));
        outside
    });
    outside.flat_map(identifiers).last()
}
