//! The slips in options that cl-core refuses, in words that name the culprit.

use crate::error::Result;
use cl_core::BadOption;

pub(super) fn check_options(options: &str) -> Result<()> {
    Err(match BadOption::find(options) {
        None => return Ok(()),
        Some(BadOption::Nul) => error!(Build, "the options {options:?} contain a NUL character"),
        Some(BadOption::Stray(word)) => error!(
            Build,
            "`{word}` in the options `{options}` is no option, since it does not start with `-`; give a folder or macro with a space in it to `include_dir` or `define`"
        ),
        Some(BadOption::NoValue(word)) => {
            error!(Build, "`{word}` in the options `{options}` has no value after it")
        }
        Some(slip) => error!(Build, "the options `{options}` are malformed: {slip:?}"),
    })
}
