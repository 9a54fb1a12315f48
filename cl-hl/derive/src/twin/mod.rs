//! Writes a function's twin, which `cl_hl::kernel::twin` describes.
//!
//! Each piece of the function is written three times:
//!
//! - as **syntax**, which is constant data;
//! - as a **copy** that never runs, in which probes learn the types that rustc infers and bounds refuse
//!   what has no translation;
//! - as a **skeleton** with the same scopes and names, which runs and notes what each name stands for.

mod calls;
mod control;
mod expressions;
mod function;
mod macros;
mod patterns;
mod reader;
mod rivals;

pub use calls::sibling;
pub use function::{Twin, find_word, is_unsafe, of, without_lifetimes};
pub use reader::own;
pub use rivals::refuse_hidden_method;
