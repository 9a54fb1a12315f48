//! What the tests of faults have in common.

use std::thread;
use std::time::{Duration, Instant};

use cl_hl::{Buffer, Context, Error, ErrorKind, Kernel, Queue, Result};

/// One source for all, so that drivers with a cache compile it once.
pub const AXPY: &str = "
    kernel void axpy(int a, global const int *x, global int *y) {
        y[get_global_id(0)] += a * x[get_global_id(0)];
    }";

/// `y += a * x`, with the kernel of [`AXPY`].
pub fn axpy(
    queue: &Queue,
    kernel: &Kernel,
    a: i32,
    x: &Buffer<i32>,
    y: &mut Buffer<i32>,
) -> Result<()> {
    assert_eq!(x.len(), y.len());
    // SAFETY: each work item touches its own element of two buffers of that length.
    unsafe { queue.launch(kernel, x.len(), (a, x, y)) }
}

#[track_caller]
pub fn assert_error(error: &Error, kind: ErrorKind, facts: &[&str]) {
    cl_tests::refused::<()>(Err(error.clone()), kind, facts);
}

/// The option that has the driver search `folder`. Every system's compilers take forward slashes.
pub fn search_option(folder: &std::path::Path) -> String {
    format!("-I {}", folder.display()).replace(std::path::MAIN_SEPARATOR, "/")
}

/// Waits for something that another thread does.
#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(30), "never happened: {what}");
        thread::sleep(Duration::from_millis(2));
    }
}

/// A context on all devices of the default device's platform.
pub fn all_devices() -> Context {
    let platform = Context::new().unwrap().device().platform().unwrap();
    Context::builder().platform(&platform).build().unwrap()
}

/// Has `second` wait for pending work of `first`. Both then make an event for each command, until
/// one is the context's only queue.
pub fn cross(first: &Queue, second: &Queue) {
    let gate = first.context().user_event().unwrap();
    let mut x = first.zeros::<u8>(1).unwrap();
    first.wait_for(gate.event()).unwrap();
    first.fill(&mut x, 1).unwrap();
    second.fill(&mut x, 2).unwrap();
    gate.complete().unwrap();
    assert_eq!(second.download(&x).unwrap(), [2]);
}

/// Ends a test that is about two devices. What it has checked on one does not make it a pass.
pub fn skip_if_alone(devices: usize) {
    if devices < 2 {
        cl_tests::skip("the driver gives only one device");
    }
}

/// Declares structs that kernels can take.
macro_rules! structs {
    ($($name:ident { $($field:ident: $type:ty),* })*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, cl_hl::ClType)]
        #[repr(C)]
        struct $name { $($field: $type),* }
    )*};
}
pub(crate) use structs;
