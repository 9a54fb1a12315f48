//! The generated OpenCL C. Run with `CL_TESTS_BLESS=1` to store what a change has made of it.

use super::contract::{axpy, energy, transpose};
use cl_hl::kernel::source_of;

#[test]
fn it_is_as_stored() {
    if usize::BITS != 64 {
        cl_tests::skip("the stored sources are for a 64-bit host");
    }
    let cases = [
        ("axpy", source_of!(axpy), include_str!("sources/axpy.cl")),
        ("transpose", source_of!(transpose), include_str!("sources/transpose.cl")),
        ("energy", source_of!(energy::<f32>), include_str!("sources/energy.cl")),
    ];
    for (name, source, stored) in cases {
        let source = source.unwrap();
        if std::env::var_os("CL_TESTS_BLESS").is_some() {
            std::fs::write(format!("tests/suite/kernels/sources/{name}.cl"), source).unwrap();
        } else {
            assert!(source.lines().eq(stored.lines()), "`{name}` is now:\n{source}");
        }
    }
}
