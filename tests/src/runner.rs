//! The `main` of the suite. The standard runner cannot ignore a test that has started.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::cell::RefCell;
use std::fmt::Debug;
use std::process::ExitCode;
use std::{env, panic, thread};

use clap::Parser;
use libtest_mimic::{Arguments, Completion, Failed, Trial};

use crate::{known_faults, skip};

#[doc(hidden)]
pub use inventory::submit;

/// What `#[test]` adds to a function.
#[doc(hidden)]
#[macro_export]
macro_rules! register {
    ($name:ident) => {
        $crate::runner::submit!($crate::runner::Test {
            path: concat!(module_path!(), "::", stringify!($name)),
            body: || $crate::runner::Returned::unwrap($name()),
        });
    };
}

#[doc(hidden)]
pub struct Test {
    pub path: &'static str,
    pub body: fn(),
}

inventory::collect!(Test);

/// What a test may return.
#[doc(hidden)]
pub trait Returned: Sized {
    fn unwrap(self) {}
}

impl Returned for () {}

impl<E: Debug> Returned for Result<(), E> {
    #[track_caller]
    fn unwrap(self) {
        self.expect("the test returned an error");
    }
}

#[derive(Parser)]
struct CommandLine {
    #[command(flatten)]
    arguments: Arguments,
    /// More filters, of which a test must match one
    more: Vec<String>,
    /// Divide the tests into this many shares, for as many processes
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    shares: u32,
    /// Run only this share, from 0
    #[arg(long, default_value_t = 0)]
    share: u32,
}

/// Runs the tests that the command line selects. It takes the standard runner's options.
pub fn main() -> ExitCode {
    let CommandLine { mut arguments, more, shares, share } = CommandLine::parse();
    crate::layer::pose_if_asked();
    let with_large = arguments.ignored || arguments.include_ignored;
    // Each large test may need all of the device's memory.
    let threads =
        with_large.then_some(1).or(env::var("RUST_TEST_THREADS").ok().and_then(|n| n.parse().ok()));
    arguments.test_threads = arguments.test_threads.or(threads);
    if !arguments.nocapture {
        hold_back_panics();
    }
    let mut trials = Vec::from_iter(inventory::iter::<Test>().map(|test| trial(test, with_large)));
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    let mut turns = (0..shares).cycle();
    trials.retain(|_| turns.next() == Some(share));
    libtest_mimic::run(&with_filters(arguments, more, &trials), trials).exit_code()
}

/// libtest-mimic takes one filter, so several become a list of the tests that match none.
fn with_filters(arguments: Arguments, more: Vec<String>, trials: &[Trial]) -> Arguments {
    let filters = more.into_iter().map(Some).chain([arguments.filter.clone()]);
    let each = Vec::from_iter(filters.map(|filter| Arguments { filter, ..arguments.clone() }));
    let unwanted = trials.iter().filter(|trial| each.iter().all(|one| one.is_filtered_out(trial)));
    let skip = unwanted.map(|trial| trial.name().to_owned()).collect();
    Arguments { filter: None, exact: true, skip, ..arguments }
}

/// Whether the test is in a module named `large`.
pub(crate) fn is_large(name: &str) -> bool {
    name.rsplit("::").skip(1).any(|module| module == "large")
}

fn trial(test: &'static Test, with_large: bool) -> Trial {
    let (_, name) = test.path.split_once("::").expect("a path starts with the crate");
    // A test that is ignored by its flag prints no reason.
    if is_large(name) && !with_large {
        let reason = "large: needs `cargo xtask test --large`, or `--ignored`";
        return Trial::ignorable_test(name, move || Ok(Completion::ignored_with(reason)));
    }
    Trial::ignorable_test(name, || run(name, test.body)).with_ignored_flag(is_large(name))
}

/// Gives the test a fresh thread with its name, which is how a child knows what to run.
fn run(name: &str, body: fn()) -> Result<Completion, Failed> {
    let test = move || {
        PANICS.set(Some(String::new()));
        match panic::catch_unwind(|| skip::catch(|| known_faults::check_system(body))) {
            Ok(Ok(())) => Ok(Completion::Completed),
            Ok(Err(reason)) => Ok(Completion::ignored_with(reason)),
            Err(_) => Err(PANICS.take().unwrap_or_default().into()),
        }
    };
    thread::Builder::new().name(name.into()).spawn(test)?.join().expect("panics are caught")
}

thread_local! {
    /// The messages of a test's panics so far; `None` on other threads.
    static PANICS: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Some tests panic on purpose, so the messages are shown only for a test that fails.
fn hold_back_panics() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let Ok(Some(earlier)) = PANICS.try_with(RefCell::take) else { return print(panic) };
        let trace = Some(Backtrace::capture()).filter(|t| t.status() == BacktraceStatus::Captured);
        let trace = trace.map(|trace| trace.to_string()).unwrap_or_default();
        PANICS.set(Some(format!("{earlier}{panic}\n{trace}")));
    }));
}
