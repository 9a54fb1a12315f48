//! The methods that the translation knows by name. `twin/checks.rs` lists them for rustc.

mod device;
mod dispatch;
mod floats;
mod integers;
mod sequences;
mod slices;
mod vectors;
