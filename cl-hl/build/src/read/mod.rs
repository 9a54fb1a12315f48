//! From files to the [model](crate::model), through libclang.

mod comments;
mod compiler;
mod library;
mod signatures;
mod types;

use crate::cargo::Target;
use crate::model::Program;
use cl_hl::__build::{Contents, Settings, Text};
use cl_hl::Result;
use std::collections::{BTreeMap, BTreeSet};

/// The settings that matter only at build time.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    /// The user's Rust types, by their names in C.
    pub supplied: BTreeMap<String, String>,
    pub skipped: BTreeSet<String>,
    pub skips_bodies: bool,
    pub clang_args: Vec<String>,
}

pub fn read(settings: &Settings, choices: &Choices, target: Target) -> Result<(Program, Contents)> {
    let text = Text::read(settings)?;
    library::with_clang(|clang, headers| {
        let arguments =
            compiler::arguments(&settings.options, &choices.clang_args, headers, target)?;
        compiler::compile(clang, text, &arguments, choices.skips_bodies, |text, root| {
            Ok((signatures::read(root, text, choices)?, text.contents(settings)?))
        })
    })
}
