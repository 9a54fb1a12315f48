//! Mistakes that the compiler refuses, each with its pinned message. After a change of wording or of
//! Rust, `TRYBUILD=overwrite cargo test --test compile_fail` rewrites the messages.

#[test]
fn the_compiler_refuses() {
    trybuild::TestCases::new().compile_fail("tests/compile_fail/*.rs");
}
