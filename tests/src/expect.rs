//! Assertions and waiting that many tests need.

use std::fmt::Debug;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};

use cl_hl::{Error, ErrorKind};

/// Fails unless `result` is an error of this kind whose message has all the `facts`.
#[track_caller]
pub fn refused<T: Debug>(result: cl_hl::Result<T>, kind: ErrorKind, facts: &[&str]) -> Error {
    let error = result.expect_err("the mistake was accepted");
    assert_eq!(error.kind(), kind, "{error}");
    for fact in facts {
        assert!(error.to_string().contains(fact), "{fact:?} is missing from: {error}");
    }
    error
}

/// The smallest executor: it polls only when woken. Returns the output and the number of polls.
pub fn block_on<F: IntoFuture>(future: F) -> (F::Output, usize) {
    struct Unpark(Thread, std::sync::atomic::AtomicBool);
    impl Wake for Unpark {
        fn wake(self: Arc<Self>) {
            self.1.store(true, std::sync::atomic::Ordering::SeqCst);
            self.0.unpark();
        }
    }
    let signal = Arc::new(Unpark(thread::current(), false.into()));
    let waker = Waker::from(Arc::clone(&signal));
    let mut future = pin!(future.into_future());
    let mut polls = 0;
    loop {
        polls += 1;
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
            return (output, polls);
        }
        while !signal.1.swap(false, std::sync::atomic::Ordering::SeqCst) {
            thread::park();
        }
    }
}
