//! Mistakes that the compiler refuses, each with its pinned message. After a change of wording, or to
//! pin another Rust, run `TRYBUILD=overwrite cargo test --test compile_fail`.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// The compiler whose messages are pinned. Others word and lay them out differently.
const PINNED_RUST: &str = "rustc 1.95.";

#[test]
fn the_compiler_refuses() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/compile_fail");
    let version = Command::new("rustc").arg("--version").output().unwrap().stdout;
    if env::var_os("TRYBUILD").is_some() || version.starts_with(PINNED_RUST.as_bytes()) {
        // Given an absolute path, trybuild leaves the line numbers out of what it compares.
        let folder = env::var_os("CL_TESTS_CASES").unwrap_or("tests/compile_fail".into());
        trybuild::TestCases::new().compile_fail(Path::new(&folder).join("*.rs"));
    } else {
        compare_error_codes(&cases);
    }
}

/// Lets this compiler write its messages for copies of the cases, and wants the same errors.
fn compare_error_codes(cases: &Path) {
    let copies = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let names: Vec<_> =
        fs::read_dir(cases).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    for name in &names {
        fs::copy(cases.join(name), copies.path().join(name)).unwrap();
    }
    let mut rewrite = Command::new(env::current_exe().unwrap());
    assert!(
        rewrite
            .env("TRYBUILD", "overwrite")
            .env("CL_TESTS_CASES", copies.path())
            .status()
            .unwrap()
            .success()
    );
    for name in &names {
        let codes = |folder: &Path| {
            let text = fs::read_to_string(folder.join(name)).unwrap();
            let codes = text
                .lines()
                .filter_map(|line| Some(line.strip_prefix("error")?.split(':').next()?.to_owned()));
            codes.collect::<std::collections::BTreeSet<_>>()
        };
        assert_eq!(codes(copies.path()), codes(cases), "{name:?}");
    }
}
