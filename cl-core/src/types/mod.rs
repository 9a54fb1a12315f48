//! Plain values. Codes and flags are open: they keep numbers that they have no name for.

mod codes;
mod flags;
mod records;
mod version;

pub use codes::*;
pub use flags::*;
pub use records::*;
pub use version::Version;
