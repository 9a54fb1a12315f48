//! The harness that the tests share.
//!
//! | To | Use |
//! |---|---|
//! | ask which driver is in use | [`Driver::current`] |
//! | run a body in a fresh process, with its own environment and a time-out | [`isolated`], [`Child`] |
//! | get two real devices | [`with_two_devices`] |
//! | end a test that cannot run here | [`skip()`] |
//! | run a long test only on request | a module named `large` |
//! | record that a driver fails a test | [`known_faults`] |
//! | count, fail or falsify driver calls | [`with_layer`], [`layer`] |
//! | pose as another vendor's driver | [`posing_as`] |
//! | count heap allocations | [`heap`] |
//! | assert an error | [`refused`] |
//!
//! The binary `suite` runs once per driver, and needs neither cargo nor the source tree. The other
//! test binaries need both, and run once.

mod child;
mod driver;
mod expect;
pub mod heap;
pub mod known_faults;
pub mod layer;
pub mod runner;
mod skip;

pub use child::{Child, Ending, Outcome, isolated, this_binary};
pub use driver::{Driver, with_two_devices};
pub use expect::refused;
pub use layer::{Layer, Vendor, posing_as, skip_if_posing, with_layer};
pub use skip::skip;

/// Makes the code in the manual's pages into tests.
macro_rules! manual {
    ($($name:ident: $page:literal,)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!(concat!("../../", $page))]
        mod $name {}
    )*};
}

manual! {
    readme: "README.md",
    tutorial: "docs/tutorial.md",
    devices: "docs/devices.md",
    arrays: "docs/arrays.md",
    kernels: "docs/kernels.md",
    opencl_c: "docs/opencl-c.md",
    buffers: "docs/buffers.md",
    queues: "docs/queues.md",
    memory: "docs/memory.md",
    operations: "docs/operations.md",
    programs: "docs/programs.md",
    interop: "docs/interop.md",
    errors: "docs/errors.md",
    profiling: "docs/profiling.md",
    coming_from: "docs/coming-from.md",
}
