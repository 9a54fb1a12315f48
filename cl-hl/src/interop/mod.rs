//! Working with code that uses cl-core or C: its handles become ours, and its commands take part in
//! our order.

mod adopt;
mod foreign;

pub use foreign::MemoryObject;
