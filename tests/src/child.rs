//! Running part of a test in a process of its own.
//!
//! The child is this test binary, asked for the current test alone. It runs the test from its start,
//! passes over the [`Child`] calls that come before its own, runs its body and exits. So what a test
//! does outside the bodies should be cheap and leave OpenCL alone.

use std::cell::RefCell;
use std::ffi::OsString;
use std::io::{self, Read};
use std::process::{self, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use crate::{runner, skip};

/// Which body a child is for: the number of the call at each level of nesting, as in `0/2`.
const TARGET: &str = "CL_TESTS_CHILD";
/// Set by xtask when it reads a driver's reports from our output.
const ECHO: &str = "CL_TESTS_ECHO";
/// Set by xtask to the emulator that runs us, where the system does not start it by itself.
const EMULATOR: &str = "CL_TESTS_EMULATOR";
/// Proof that the body ran, since a test binary that matches no test also exits with success.
const FINISHED: &str = "[the child's body finished]";
/// Starts the line with the reason for which the body skipped.
const SKIPPED: &str = "[the child's body skipped] ";

thread_local! {
    /// The bodies that we are inside of, and then the number of the next call.
    static POSITION: RefCell<Vec<usize>> = RefCell::new(vec![0]);
}

pub(crate) fn is_child() -> bool {
    env::var_os(TARGET).is_some()
}

pub(crate) fn is_emulated() -> bool {
    env::var_os(EMULATOR).is_some()
}

/// The command that starts this test binary again, also under an emulator.
pub fn this_binary() -> Command {
    let binary = env::current_exe().expect("the test binary's path");
    let Some(emulator) = env::var_os(EMULATOR) else { return Command::new(binary) };
    let mut command = Command::new(emulator);
    command.arg(binary);
    command
}

/// Runs `body` in a fresh process, and fails if it panics, crashes or hangs.
#[track_caller]
pub fn isolated(body: impl FnOnce()) {
    Child::new().run(body);
}

/// The set-up of a child process. Use it on the test's own thread. A body that skips ends the test.
#[must_use]
pub struct Child {
    variables: Vec<(OsString, OsString)>,
    timeout: Duration,
}

/// How a child ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The body returned, and the process exited with success.
    Passed,
    /// The body panicked.
    Panicked,
    /// The process died some other way.
    Crashed(ExitStatus),
    /// The process was still running at the time-out.
    Hung,
}

/// What became of a child.
#[derive(Debug)]
pub struct Outcome {
    /// How it ended.
    pub ending: Ending,
    /// Its standard output and error, merged.
    pub output: String,
}

impl Default for Child {
    fn default() -> Self {
        Self::new()
    }
}

impl Child {
    /// A child with our environment and a time-out of three minutes, or an hour in a large test
    /// and under an emulator.
    pub fn new() -> Self {
        let seconds = if runner::is_large(&test_name()) || is_emulated() { 3600 } else { 180 };
        Self { variables: Vec::new(), timeout: Duration::from_secs(seconds) }
    }

    /// Sets an environment variable in the child.
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// Has glibc overwrite all memory that the child frees, so that a driver's use of it shows.
    pub fn poisoned(self) -> Self {
        self.env("MALLOC_PERTURB_", "165").env("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0")
    }

    /// Sets how long the child may run before it counts as hung.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// Runs `body` in the child, and fails with its output unless it passes.
    #[track_caller]
    pub fn run(self, body: impl FnOnce()) {
        let Some(Outcome { ending, output }) = self.outcome(body) else { return };
        assert!(ending == Ending::Passed, "the child process ended as {ending:?}:\n{output}");
        echo(&output);
    }

    /// Runs `body` in the child, and then `check` here, however the child ended.
    pub fn inspect(self, body: impl FnOnce(), check: impl FnOnce(Outcome)) {
        self.outcome(body).map(check);
    }

    /// `None` in a child that is on its way to a later body.
    fn outcome(self, body: impl FnOnce()) -> Option<Outcome> {
        let here = POSITION.with_borrow_mut(|position| {
            let here = position.clone();
            *position.last_mut().expect("a position is never empty") += 1;
            here
        });
        let target = env::var(TARGET).unwrap_or_default();
        let target: Vec<usize> = target.split('/').flat_map(str::parse).collect();
        if here.len() > target.len() {
            return Some(self.spawn(&here));
        }
        if target.starts_with(&here) {
            POSITION.set([&here[..], &[0]].concat());
            exit_with_parent();
            let ran = skip::catch(body);
            assert_eq!(here, target, "the child took another path through the test");
            if let Err(reason) = ran {
                println!("{SKIPPED}{reason}");
            }
            println!("{FINISHED}");
            process::exit(0);
        }
        None
    }

    fn spawn(self, position: &[usize]) -> Outcome {
        let position: Vec<String> = position.iter().map(usize::to_string).collect();
        let (mut reader, writer) = io::pipe().expect("a pipe for the child's output");
        let mut child = this_binary()
            .args([&test_name(), "--exact", "--include-ignored", "--nocapture", "--quiet"])
            .envs(self.variables)
            .env(TARGET, position.join("/"))
            .stdin(Stdio::piped())
            .stdout(writer.try_clone().expect("a second end of the pipe"))
            .stderr(writer)
            .spawn()
            .expect("the test binary starts again");
        let _lifeline = child.stdin.take();

        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            let mut bytes = Vec::new();
            let _ = reader.read_to_end(&mut bytes);
            sender.send(String::from_utf8_lossy(&bytes).into_owned())
        });
        let Ok(output) = receiver.recv_timeout(self.timeout) else {
            let _ = child.kill().and_then(|()| child.wait());
            let output = receiver.recv_timeout(Duration::from_secs(5)).unwrap_or_default();
            return Outcome { ending: Ending::Hung, output };
        };
        let status = child.wait().expect("the child's exit status");
        let ending = match status.code() {
            Some(0) if output.contains(FINISHED) => Ending::Passed,
            Some(101) => Ending::Panicked,
            _ => Ending::Crashed(status),
        };
        if let (Ending::Passed, Some((_, rest))) = (ending, output.rsplit_once(SKIPPED)) {
            echo(&output);
            skip(rest.lines().next().unwrap_or_default());
        }
        Outcome { ending, output }
    }
}

fn echo(output: &str) {
    if env::var_os(ECHO).is_some() {
        eprint!("{output}");
    }
}

/// Our input closes when the parent dies, so a hung child never outlives the test run.
fn exit_with_parent() {
    thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        process::abort();
    });
}

/// The running test's name, which the test runner gives to its thread.
pub(crate) fn test_name() -> String {
    thread::current().name().expect("called on the test's own thread").to_owned()
}
