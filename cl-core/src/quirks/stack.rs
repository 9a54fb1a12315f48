//! Drivers' compilers recurse over the source on the caller's stack, which may be small. These are
//! the only threads that this crate starts, and each ends before its call returns.

use crate::handle::Origin;
use std::thread;

/// Address space, of which only what is used takes memory. The first that the system grants is taken.
const SIZES: [usize; 3] = [256 << 20, 32 << 20, 8 << 20];

/// Makes a driver call on a thread with a large stack, or on this one if none can be started.
///
/// # Safety
/// What `call` holds and returns may cross threads, as the pointers of a driver call may.
pub(crate) unsafe fn on_large_stack<R>(call: impl FnOnce() -> R) -> R {
    struct Crossing<T>(T);
    // SAFETY: by the caller's promise; this thread waits meanwhile.
    unsafe impl<T> Send for Crossing<T> {}

    impl<R, F: FnOnce() -> R> Crossing<Option<F>> {
        fn run(&mut self) -> Crossing<Option<R>> {
            Crossing(self.0.take().map(|call| call()))
        }
    }

    let (mut waiting, mut sizes) = (Crossing(Some(call)), SIZES.into_iter());
    loop {
        let ended = match sizes.next() {
            Some(size) => thread::scope(|scope| {
                let builder = thread::Builder::new().name("cl-core call".into()).stack_size(size);
                let ended = builder.spawn_scoped(scope, || waiting.run()).ok()?.join();
                ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic)).0
            }),
            None => waiting.run().0,
        };
        if let Some(result) = ended {
            return result;
        }
    }
}

/// Makes a call that [makes kernels](super::Driver::compiles_in_new_kernels).
///
/// # Safety
/// As for [`on_large_stack`].
pub(crate) unsafe fn making_kernels<R>(origin: Origin, call: impl FnOnce() -> R) -> R {
    // SAFETY: by the caller's promise.
    if origin.driver.compiles_in_new_kernels() { unsafe { on_large_stack(call) } } else { call() }
}

/// Makes a call inside which the driver may [run commands](super::Driver::recurses_over_commands).
///
/// # Safety
/// As for [`on_large_stack`].
#[inline]
pub(crate) unsafe fn running_commands<R>(origin: Origin, call: impl FnOnce() -> R) -> R {
    // SAFETY: by the caller's promise.
    if origin.driver.recurses_over_commands() { unsafe { on_large_stack(call) } } else { call() }
}
