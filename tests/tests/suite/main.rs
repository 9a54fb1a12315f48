//! The tests that run on every driver: one module per topic, in one binary to keep linking short.

mod arguments;
mod buffers;
mod cache;
mod costs;
mod discovery;
mod driver_answers;
mod events;
mod failure;
mod flushing;
mod gates;
mod harness;
mod host_memory;
mod linking;
mod loading;
mod mistakes;
mod ops;
mod ordering;
mod saved;
mod scaffold;
mod sources;
mod structs;
mod sweep;
mod traits;
