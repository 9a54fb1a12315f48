//! How much source a program may have.

use crate::error::{Error, Result};

/// The most bytes of source, with all includes in place.
pub(super) const SIZE_LIMIT: usize = 32 << 20;
/// The most includes within each other.
pub(super) const DEPTH_LIMIT: usize = 64;

pub(super) fn limits() -> String {
    format!("a program may have {} MiB, with includes {DEPTH_LIMIT} deep", SIZE_LIMIT >> 20)
}

pub(super) fn too_large(name: &str) -> Error {
    error!(Build, "{name}: the source, with its includes, is over the limit; {}", limits())
}

pub(super) fn check_size(name: &str, size: usize) -> Result<()> {
    if size <= SIZE_LIMIT { Ok(()) } else { Err(too_large(name)) }
}
