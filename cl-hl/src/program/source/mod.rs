//! The user's files, headers and defines as one text, and the way back from its lines to theirs.
//!
//! Headers are found here and not by the driver, so that they are decoded like other files, folders
//! may have any name, a driver on another machine gets them too, and the same text can be built
//! again later. Which parts of that text count is left to the driver's preprocessor: no condition
//! is evaluated here, and no include guard is recognised.

mod directives;
mod elsewhere;
mod file;
mod handover;
mod index;
mod lines;
mod paste;
mod search;
mod snapshot;
mod structs;

pub(super) use file::File;
pub(super) use handover::names_files;
pub(super) use lines::{is_identifier, words};
pub(super) use search::Inputs;
pub(super) use snapshot::Snapshot;
pub(super) use structs::Structs;

use crate::error::{Error, Result};

/// The most bytes of source, with all includes in place.
const SIZE_LIMIT: usize = 32 << 20;
/// The most includes within each other.
const DEPTH_LIMIT: usize = 64;

fn limits() -> String {
    format!("a program may have {} MiB, with includes {DEPTH_LIMIT} deep", SIZE_LIMIT >> 20)
}

fn too_large(name: &str) -> Error {
    error!(Build, "{name}: the source, with its includes, is over the limit; {}", limits())
}

fn check_size(name: &str, size: usize) -> Result<()> {
    if size <= SIZE_LIMIT { Ok(()) } else { Err(too_large(name)) }
}
