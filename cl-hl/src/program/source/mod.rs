//! The user's files, headers and defines as one text, and the way back from its lines to theirs.
//!
//! Headers are found here and not by the driver, so that they are decoded like other files, folders
//! may have any name, a driver on another machine gets them too, and the same text can be built
//! again later. Which parts of that text count is left to the driver's preprocessor: no condition
//! is evaluated here, and no include guard is recognised.

mod directives;
mod elsewhere;
mod expansions;
mod file;
mod handover;
mod hidden;
mod limits;
mod lines;
mod paste;
mod search;
mod snapshot;
mod store;
mod structs;

pub(super) use file::File;
pub(super) use handover::names_files;
pub(super) use lines::{is_identifier, words};
pub(super) use search::Inputs;
pub(super) use snapshot::Snapshot;
pub(crate) use store::Embedded;
pub(super) use store::{Store, normalize};
pub(super) use structs::Structs;
