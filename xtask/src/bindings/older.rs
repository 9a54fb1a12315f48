//! Checking the generated files against headers that are older than those they came from.

use std::collections::HashSet;
use std::fs;

use anyhow::{Context, Result, bail};
use regex::Regex;

use super::SOURCE_TAG;
use crate::shell;

/// Whether the text of some headers lacks part of what the bindings have.
pub fn is_older(headers: &str) -> bool {
    !headers.contains("CL_VERSION_3_1")
}

/// Fails unless `file`, without the items that `generated` does not name, is exactly `generated`.
pub fn check(file: &str, generated: &str) -> Result<()> {
    let committed = fs::read_to_string(shell::root().join(file))
        .with_context(|| format!("reading {file}"))?
        .replace("\r\n", "\n");
    let declaration =
        Regex::new(r"(?m)^\s*(?:pub )?(?:const|type|struct|fn|field|integer|text) (\w+)")?;
    let name = |item: &str| declaration.captures(item).map(|found| found[1].to_owned());

    let expected = items(generated);
    let known: HashSet<_> = expected.iter().filter_map(|item| name(item)).collect();
    let (found, newer): (Vec<_>, Vec<_>) = (items(&committed).into_iter())
        .partition(|item| name(item).is_none_or(|name| known.contains(&name)));
    if let Some(at) =
        (0..found.len().max(expected.len())).find(|&at| found.get(at) != expected.get(at))
    {
        bail!(
            "{file} has\n{}where the headers give\n{}run `cargo xtask regen-bindings --headers DIR` with the Khronos headers of {SOURCE_TAG}",
            found.get(at).unwrap_or(&"nothing\n"),
            expected.get(at).unwrap_or(&"nothing\n"),
        );
    }
    eprintln!("{file}: {} items agree; {} are newer than these headers", found.len(), newer.len());
    Ok(())
}

/// Cuts a generated file after each declaration, so that a line added inside one changes it.
fn items(text: &str) -> Vec<&str> {
    let (mut items, mut start, mut end) = (Vec::new(), 0, 0);
    for line in text.split_inclusive('\n') {
        end += line.len();
        if line.ends_with(";\n") || line == "}\n" || end == text.len() {
            items.push(&text[start..end]);
            start = end;
        }
    }
    items
}
