//! The assertion that most tests need.

use std::fmt::Debug;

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
