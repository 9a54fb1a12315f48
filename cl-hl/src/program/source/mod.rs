//! The user's files, headers and defines as one text, and the way back from its lines to theirs.
//!
//! Includes are resolved here and not by the driver, so that headers are decoded like other files,
//! folders may have any name, and the same text can be built again later.

mod directives;
mod expand;
mod file;
mod snapshot;

pub(super) use directives::is_identifier;
pub(super) use expand::Inputs;
pub(super) use file::File;
pub(super) use snapshot::Snapshot;

/// The most bytes of source, with all includes in place.
const SIZE_LIMIT: usize = 32 << 20;
/// The most includes within each other.
const DEPTH_LIMIT: usize = 64;
