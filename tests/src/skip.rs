//! Ending a test as neither passed nor failed.

use std::cell::RefCell;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

thread_local! {
    /// Kept apart from the unwinding, so that a test that catches panics cannot lose it.
    static REASON: RefCell<Option<String>> = const { RefCell::new(None) };
}

struct Skipped;

/// Ends the test, which prints as ignored with this reason. Call it on the test's own thread, in a
/// child's body or outside.
pub fn skip(reason: impl Display) -> ! {
    REASON.set(Some(reason.to_string().replace('\n', " ")));
    resume_unwind(Box::new(Skipped))
}

/// What `body` returns, or the reason for which it skipped. A panic goes on.
pub(crate) fn catch<T>(body: impl FnOnce() -> T) -> Result<T, String> {
    match (catch_unwind(AssertUnwindSafe(body)), REASON.take()) {
        (Ok(value), None) => Ok(value),
        (Err(panic), _) if !panic.is::<Skipped>() => resume_unwind(panic),
        (_, reason) => Err(reason.expect("`skip` is called on the test's own thread")),
    }
}
