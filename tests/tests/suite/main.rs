//! The tests that run on every driver: one module per topic, in one binary to keep linking short.

mod costs;
mod discovery;
mod driver_answers;
mod failure;
mod flushing;
mod gates;
mod arguments;
mod buffers;
mod events;
mod harness;
mod host_memory;
mod loading;
mod ops;
mod scaffold;
mod sweep;
mod mistakes;
mod ordering;
mod sources;
mod structs;
mod traits;
