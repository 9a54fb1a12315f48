//! The tests that run on every driver: one module per topic, in one binary to keep linking short.

mod harness;
mod loading;
