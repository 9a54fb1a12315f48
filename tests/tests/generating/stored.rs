//! The generated files of the suite and the benchmark. Run with `CL_TESTS_BLESS=1` to store what a change has made of them.

use cl_hl_build::Kernels;
use std::{env, fs};

#[test]
fn the_stored_files_are_up_to_date() {
    // The other tests here use whole paths.
    env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/typed")).unwrap();
    let check = |name: &str, change: fn(Kernels) -> Kernels| {
        let stored = format!("generated/{name}.rs");
        let fresh = tempfile::NamedTempFile::new_in("generated").unwrap();
        change(Kernels::new(name).file(format!("kernels/{name}.cl"))).generate_to(&fresh).unwrap();
        let fresh = fs::read_to_string(&fresh).unwrap();
        if env::var_os("CL_TESTS_BLESS").is_some() {
            fs::write(&stored, &fresh).unwrap();
        }
        let stored = fs::read_to_string(stored).unwrap();
        assert!(fresh.lines().eq(stored.lines()), "`{name}` is now:\n{fresh}");
    };
    check("calls", |it| it.define("REAL", "float"));
    check("computed", |it| it.define("CHOICE", 1).embed("kernels/choices/2.h"));
    check("conditional", |it| it.include_dir("kernels/choices").embed("kernels/choices/3.h"));
    check("images", |it| it);
    check("newer", |it| it.option("-cl-std=CL2.0"));
    check("types", |it| it.use_type("Point", "crate::typed::OwnPoint"));
    env::set_current_dir("../../../peers/src/typed").unwrap();
    check("stir", |it| it);
}
