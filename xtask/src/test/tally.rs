//! What a test program's output says about its tests.

use std::fmt;

/// How the suite starts the reason of a test that a driver's own fault keeps from passing.
const KNOWN_FAULT: &str = "known fault: ";

pub struct Tally<'a> {
    pub passed: usize,
    pub ignored: usize,
    /// The ignored tests that gave a reason, by name.
    pub reasons: Vec<(&'a str, &'a str)>,
}

impl<'a> Tally<'a> {
    /// Sums the test runner's summaries. A program that prints none is one example.
    pub fn of(output: &'a str) -> Self {
        let sum = |what| {
            let summaries =
                output.lines().filter_map(|line| line.strip_prefix("test result: ok. "));
            let counts = summaries.flat_map(|summary| summary.split("; "));
            counts.filter_map(|n| n.strip_suffix(what)?.parse().ok()).reduce(|a: usize, b| a + b)
        };
        let (passed, ignored) = (sum(" passed").unwrap_or(1), sum(" ignored").unwrap_or(0));
        Self { passed, ignored, reasons: reasons(output) }
    }
}

/// What a test prints may come between its name and its result.
fn reasons(output: &str) -> Vec<(&str, &str)> {
    let (mut reasons, mut name) = (Vec::new(), "");
    for mut line in output.lines() {
        if let Some((test, rest)) = line.strip_prefix("test ").and_then(|l| l.split_once(" ... ")) {
            (name, line) = (test.trim_end(), rest);
        }
        let reason = line.strip_prefix("ignored (").and_then(|rest| rest.strip_suffix(')'));
        reasons.extend(reason.map(|reason| (name, reason)));
    }
    reasons.sort();
    reasons
}

impl fmt::Display for Tally<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} passed", self.passed)?;
        if self.ignored > 0 {
            write!(f, ", {} ignored", self.ignored)?;
        }
        match self.reasons.iter().filter(|(_, reason)| reason.starts_with(KNOWN_FAULT)).count() {
            0 => Ok(()),
            faults => write!(f, ", {faults} of them for a known fault"),
        }
    }
}
