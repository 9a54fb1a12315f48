//! What the macros expand to.
//!
//! A macro sees no types and no other items. So beside the user's function it writes a **twin**, which
//! returns the function's [`Syntax`] together with the [`Facts`] that only rustc knows: the types that it
//! has inferred, what each name stands for, and the twin of each function that is called.
//!
//! Any code can use all this, so the translation trusts none of it.

#![allow(missing_docs)]

pub(super) mod checks;
pub(super) mod facts;
pub(super) mod kinds;
mod lookup;
pub(super) mod syntax;

pub use checks::{NoNumber, dereferenced, indexed, key, operand, operand_mut, shown};
pub use facts::{Callee, Facts, Probe, Twin};
pub use kinds::Binding;
pub use lookup::{AnySubject, Builtin, Id, Registered, find};
pub use syntax::*;

/// Those that kernels may use.
pub mod macros {
    pub use std::{assert, assert_eq, assert_ne, debug_assert, debug_assert_eq, debug_assert_ne};
    pub use std::{matches, panic, print, println, todo, unimplemented, unreachable};
}
