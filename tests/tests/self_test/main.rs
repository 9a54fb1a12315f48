//! The example `self_test` reports a driver that computes wrongly, crashes or hangs.

#![cfg(target_os = "linux")]

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use tinyjson::JsonValue;

const SHIM: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/libfaulty.so");

/// The example's program. The library in `faulty.c` is built with it.
static EXAMPLE: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "tests/self_test/faulty.c", "-o", SHIM]);
    assert!(
        cc.args(["-Wl,--no-as-needed", "-l:libOpenCL.so.1", "-ldl"]).status().unwrap().success()
    );

    // This is the build that `cargo xtask test` has made. A narrower one would start anew.
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["test", "--quiet", "--workspace", "--exclude=xtask", "--all-features", "--no-run"]);
    cargo.arg("--message-format=json-render-diagnostics").stderr(Stdio::inherit());
    let messages = String::from_utf8(cargo.output().unwrap().stdout).unwrap();
    let built = messages.lines().find(|line| line.contains(r#"/examples/self_test""#)).unwrap();
    built.parse::<JsonValue>().unwrap()["executable"].get::<String>().unwrap().into()
});

/// The report on the first device must have these lines, and no other that says `FAILED`.
#[track_caller]
fn assert_report(faults: &str, timeout: &str, lines: &[&str]) {
    let mut example = Command::new(&*EXAMPLE);
    example.envs([
        ("CL_SYS_LIBRARY", SHIM),
        ("CL_HL_DEVICE", "0"),
        ("FAULT", faults),
        ("USER", "somebody"),
    ]);
    let output = example.args(["--timeout", timeout]).output().unwrap();
    let report = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    for line in lines {
        assert!(report.lines().any(|own| own.starts_with(line)), "no {line:?} in\n{report}");
    }
    let failures = lines.iter().filter(|line| line.starts_with("FAILED")).count();
    assert_eq!(report.matches("FAILED").count(), failures, "{report}");
    assert_eq!(output.status.code(), Some(i32::from(failures > 0)), "{report}");
    assert!(!report.contains("secret") && !report.contains("somebody"), "{report}");
}

#[test]
fn what_a_device_lacks_is_skipped_and_private_words_are_left_out() {
    let driver = "driver    7 XT/XTX from <path> <path> by <user>";
    assert_report("", "60", &[driver, "ok        copies", "skipped   builds: needs a compiler"]);
}

#[test]
fn a_wrong_result_a_crash_and_a_hang_each_fail_one_check() {
    let lines = [
        "FAILED    copies: a copy is wrong in 1 of 5000; [4010] is 1, not ",
        "FAILED    rectangles: crashed (signal: 6",
        "ok        maps",
        "FAILED    events: no answer in 10 s",
        "ok        futures",
    ];
    assert_report("short crash hang", "10", &lines);
}

#[test]
fn a_driver_that_crashes_at_once_is_reported() {
    assert_report("start", "60", &["cl-hl ", "FAILED    finding devices: crashed"]);
}
