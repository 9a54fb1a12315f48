//! The tests that run on every driver: one module per topic, in one binary to keep linking short.

// Makes every `#[test]` below one for `cl_tests::runner`.
#[macro_use]
extern crate cl_tests_attribute;

mod arguments;
mod array;
mod buffers;
mod cache;
mod callbacks;
mod contract;
mod core_calls;
mod core_checks;
mod core_lifetimes;
mod core_programs;
mod core_sub_buffers;
mod costs;
mod devices;
mod discards;
mod discovery;
mod driver_answers;
mod events;
mod failure;
mod flushing;
mod gates;
mod harness;
mod host_memory;
mod interop;
mod kernels;
#[cfg(target_pointer_width = "64")]
mod large;
mod libraries;
mod linking;
mod loading;
mod memory;
mod mistakes;
mod model;
mod old_library;
mod opencl_3_1;
mod ops;
mod ordering;
mod pinned;
mod pool;
mod profiles;
mod programs;
mod queries;
mod saved;
mod scaffold;
mod shutdown;
mod soundness;
mod sources;
mod staging;
mod structs;
mod sweep;
mod systems;
mod traits;
mod typed;
mod vendors;

fn main() -> std::process::ExitCode {
    cl_tests::runner::main()
}
