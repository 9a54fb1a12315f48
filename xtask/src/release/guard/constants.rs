//! Constants keep their values. Rustdoc evaluates few of them, so a program prints them all.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::json;

use super::package::{Package, output};
use super::tree::Tree;

pub fn check(old: &Tree, today: &Tree) -> Result<String> {
    let constants = &old.api()?.constants;
    let list: String = constants.iter().map(|value| format!("&{value},\n")).collect();
    let print = r#"values.iter().for_each(|value| println!("{value:?}"));"#;
    let source =
        format!("fn main() {{ let values: &[&dyn std::fmt::Debug] = &[\n{list}]; {print} }}");
    let values = |tree| {
        let bins = [("constants", Path::new("main.rs"))];
        let package = Package::new(tree, "constants", json!({}), &bins)?;
        package.write("main.rs", &source)?;
        package.build()?;
        let values = output(package.program("constants"))?;
        ensure!(values.lines().count() == constants.len(), "a value is not one line:\n{values}");
        Ok(values)
    };
    let (before, after) = (values(old)?, values(today)?);
    let changes: String = (constants.iter().zip(before.lines().zip(after.lines())))
        .filter(|(_, (before, after))| before != after)
        .map(|(name, (before, after))| format!("{name} was {before} and is {after}\n"))
        .collect();
    ensure!(changes.is_empty(), "values have changed:\n{changes}");
    ensure!(!constants.is_empty(), "no constant was found");
    Ok(format!("{} values are the same", constants.len()))
}
