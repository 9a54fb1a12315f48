//! cl-sys finds the library, or says what it tried.

use std::ptr::null_mut;

use cl_sys::{Api, CL_SUCCESS, since};
use cl_tests::{Child, isolated, skip_if_posing};

fn platform_count() -> u32 {
    let mut count = 0;
    let get = cl_sys::api().unwrap().clGetPlatformIDs.unwrap();
    // SAFETY: only the count is asked for.
    assert_eq!(unsafe { get(0, null_mut(), &mut count) }, CL_SUCCESS);
    count
}

#[test]
fn a_missing_library_is_named_with_the_reason() {
    skip_if_posing();
    Child::new().env("CL_SYS_LIBRARY", "no-such-opencl").run(|| {
        let message = cl_sys::api().unwrap_err().to_string();
        assert!(message.contains("CL_SYS_LIBRARY"), "{message}");
        assert!(message.contains("\n  no-such-opencl: "), "{message}");
    });
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn a_library_that_is_not_opencl_is_refused() {
    skip_if_posing();
    Child::new().env("CL_SYS_LIBRARY", "libm.so.6").run(|| {
        let message = cl_sys::api().unwrap_err().to_string();
        assert!(message.contains("libm.so.6: it does not export clGetPlatformIDs"), "{message}");
    });
}

/// Files that are not libraries, first on the search path, hide the system's.
#[cfg(target_os = "linux")]
#[test]
fn every_name_is_tried_and_the_versioned_one_is_enough() {
    skip_if_posing();
    let hiding = |names: &[&str]| {
        let folder = tempfile::tempdir().unwrap();
        names.iter().for_each(|name| std::fs::write(folder.path().join(name), "text").unwrap());
        let mut path = folder.path().as_os_str().to_owned();
        path.extend([":".into(), std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default()]);
        (Child::new().env("LD_LIBRARY_PATH", path).env("CL_SYS_LIBRARY", ""), folder)
    };
    let (child, _folder) = hiding(&["libOpenCL.so"]);
    child.run(|| assert!(platform_count() > 0));
    let (child, _folder) = hiding(&["libOpenCL.so", "libOpenCL.so.1"]);
    child.run(|| {
        let message = cl_sys::api().unwrap_err().to_string();
        assert!(message.contains("\n  libOpenCL.so.1: "), "{message}");
        assert!(message.contains("\n  libOpenCL.so: "), "{message}");
    });
}

#[test]
fn a_table_is_installed_only_before_first_use() {
    skip_if_posing();
    // SAFETY: null means absent, and a table with no entries promises nothing.
    let install_empty = || unsafe { cl_sys::install(Api::resolve(|_| null_mut())) };
    isolated(|| {
        assert!(install_empty());
        assert!(cl_sys::api().unwrap().clGetPlatformIDs.is_none());
    });
    isolated(|| {
        assert!(platform_count() > 0);
        assert!(!install_empty());
        assert!(platform_count() > 0);
    });
}

#[test]
fn a_deprecated_call_dates_from_its_first_version() {
    assert_eq!(since::clCreateCommandQueue, (1, 0));
    assert_eq!(since::clCreateImage2D, (1, 0));
    assert_eq!(since::clSetProgramReleaseCallback, (2, 2));
    assert_eq!(since::clRetainDevice, (1, 2));
}
