//! Android's ways of loading, against a stand-in for the wrapper that Pixel phones have.

#![cfg(target_os = "linux")]

use std::process::Command;
use std::{env, fs};

use cl_hl::{Context, ErrorKind};
use cl_tests::{Child, refused};

/// It finds nothing until it is enabled, and what it exports under an OpenCL name must not be used.
const WRAPPER: &str = r#"
    #include <dlfcn.h>
    #include <stdlib.h>
    static void *driver;
    void enableOpenCL(void) { driver = dlopen(DRIVER, RTLD_NOW | RTLD_LOCAL); }
    void *loadOpenCLPointer(const char *name) { return driver ? dlsym(driver, name) : 0; }
    #ifdef DECOY
    int clGetPlatformIDs(void) { abort(); }
    #endif
"#;

/// Runs `body` with a wrapper that is built with these options.
fn behind_a_wrapper(options: &[&str], body: impl FnOnce()) {
    // A child must not build it again: it would leave the folder behind.
    if env::var_os("CL_SYS_LIBRARY").is_some_and(|it| it.to_string_lossy().contains("-pixel")) {
        return Child::new().run(body);
    }
    let folder = tempfile::tempdir().unwrap();
    let [source, library] = ["wrapper.c", "libOpenCL-pixel.so"].map(|it| folder.path().join(it));
    fs::write(&source, WRAPPER).unwrap();
    let mut compiler = Command::new("cc");
    compiler.args(["-shared", "-fPIC"]).args(options).arg("-o").args([&library, &source]);
    assert!(compiler.arg("-ldl").status().unwrap().success());
    Child::new().env("CL_SYS_LIBRARY", library).run(body);
}

const REAL_DRIVER: &str = "-DDRIVER=\"libOpenCL.so.1\"";

fn compute() {
    let ctx = Context::new().unwrap();
    let queue = ctx.queue().unwrap();
    let x = queue.upload(&[1, 2, 3]).unwrap();
    assert_eq!(cl_hl::ops::sum(&queue, &x).unwrap(), 6);
}

#[test]
fn a_wrapper_is_enabled_and_asked_for_the_entry_points() {
    behind_a_wrapper(&[REAL_DRIVER], compute);
}

#[test]
fn the_exports_of_a_wrapper_are_passed_by() {
    behind_a_wrapper(&[REAL_DRIVER, "-DDECOY"], compute);
}

#[test]
fn a_wrapper_without_a_driver_is_named() {
    behind_a_wrapper(&["-DDRIVER=\"no-such-driver.so\""], || {
        refused(Context::new(), ErrorKind::NoDevice, &["libOpenCL-pixel.so", "loadOpenCLPointer"]);
    });
}
