//! Kernels written in Rust. `cargo xtask random-kernels` compares many more with the host.

mod batches;
mod contract;
mod escapes;
mod forgeries;
mod groups;
mod language;
mod launches;
mod loops;
mod methods;
mod poison;
mod sources;

use cl_hl::{Context, ErrorKind, Feature, Queue, Result};
use cl_tests::{refused, skip};
use std::sync::LazyLock;

/// A queue of its own, so that a panic poisons no other test.
fn queue() -> Queue<'static> {
    static CONTEXT: LazyLock<Context> = LazyLock::new(|| Context::new().unwrap());
    skip_without_usize(&CONTEXT);
    CONTEXT.queue().unwrap()
}

fn skip_without_usize(ctx: &Context) {
    if usize::BITS == 64 && !ctx.supports(Feature::Int64).unwrap() {
        skip("`usize` needs 64-bit integers");
    }
}

/// Fails unless the launch is accepted and then panics with all the `facts`.
#[track_caller]
fn panics(queue: &Queue<'_>, launch: Result<()>, facts: &[&str]) {
    launch.unwrap();
    refused(queue.finish(), ErrorKind::KernelPanic, facts);
    queue.clear_panic().unwrap();
}
