//! Each mistake gets its place and a way out, and that way works.

use crate::{Project, assert_has, generate};
use cl_hl_build::{ErrorKind, Kernels};
use cl_tests::refused;

const KERNEL: &str = "kernel void k(int x) {}";

#[test]
fn a_compilers_error_has_the_users_file_and_line() {
    let project = Project::new(&[
        ("main.cl", "\n#include <a.h>\nkernel void k() {}"),
        ("my headers/a.h", "\n\nint f() { return SIZE; }"),
    ]);
    let parts = ["main.cl:2:1", "'a.h' file not found", "include_dir"];
    refused(project.generate(|it| it), ErrorKind::Build, &parts);
    let with_folder = |it: Kernels| it.include_dir(project.path("my headers"));
    let parts = ["my headers/a.h:3:18: error", "return SIZE;", ".define(\"SIZE\""];
    refused(project.generate(with_folder), ErrorKind::Build, &parts);
    project.generate(|it| with_folder(it).define("SIZE", 1)).unwrap();
}

#[test]
fn what_rust_cannot_express_names_its_field() {
    for (member, why) in [
        ("float rest[];", "without a length"),
        ("struct {} rest;", "is empty"),
        ("int rest __attribute__((vector_size(128)));", "Rust has no type"),
    ] {
        let source = format!(
            "typedef struct {{ int n;\n{member} }} Inner;\ntypedef struct {{ Inner inner; }} Outer;
            kernel void k(global Outer *it) {{}}\nkernel void other() {{}}"
        );
        let parts =
            ["main.cl:2:", "`k`", "`it`", "field `rest` of `Inner`", why, "use_type(\"Inner\""];
        refused(generate(&source, |it| it), ErrorKind::Build, &parts);
        let code = generate(&source, |it| it.use_type("Inner", "crate::Mine")).unwrap();
        assert_has(&code, &["pub inner: crate::Mine", "size_of::<crate::Mine>() =="]);
        assert!(!generate(&source, |it| it.skip_kernel("k")).unwrap().contains("Outer"));
    }
}

#[test]
fn bodies_for_one_vendor_can_go_unchecked() {
    let source = "kernel void k(global float *); kernel void k(global float *x) { float y; asm(\"mov.f32 %0, 0;\" : \"=f\"(y)); *x = only_theirs(y); }";
    refused(generate(source, |it| it), ErrorKind::Build, &["only_theirs"]);
    assert_has(&generate(source, |it| it.check_bodies(false)).unwrap(), &["x: impl Writable<f32>"]);
}

#[test]
fn slips_in_the_settings() {
    type Slip = fn(Kernels) -> Kernels;
    let slips: [(Slip, &str); 10] = [
        (|it| it.option("-DT=\"unsigned int\""), "have quotes"),
        (|it| it.skip_kernel("q"), "no kernel `q`"),
        (|it| it.use_type("Q", "crate::Q"), "type called `Q`"),
        (|it| it.define("A=1", ""), "not the name of a macro"),
        (|it| it.option("-D"), "no value"),
        (|it| it.option("-I headers"), "include_dir"),
        (|it| it.option("-include a.h"), "would not be embedded"),
        (|it| it.clang_arg("-fnonsense"), "-fnonsense"),
        (|it| it.clang_arg("\0"), "NUL"),
        (|it| it.define("kernel", ""), "no kernel"),
    ];
    for (slip, message) in slips {
        refused(generate(KERNEL, slip), ErrorKind::Build, &[message]);
    }
    refused(generate(KERNEL, |it| it.file("absent.cl")), ErrorKind::Io, &["absent.cl"]);
    refused(generate(KERNEL, |it| it.embed("absent.h")), ErrorKind::Io, &["absent.h"]);
    let typed = generate("kernel void k(uint x) {}", |it| it.use_type("uint", "Mine"));
    refused(typed, ErrorKind::Build, &["whole path"]);
    let out = tempfile::NamedTempFile::new().unwrap();
    refused(Kernels::new("k").generate_to(&out), ErrorKind::Build, &["no source"]);
    refused(Kernels::new("dir/k.cl").generate_to(&out), ErrorKind::Build, &["cannot name"]);
    refused(Kernels::new("k").generate_to("/absent/k.rs"), ErrorKind::Io, &["/absent/k.rs"]);
}

#[test]
fn includes_that_cannot_be_embedded() {
    for (source, message) in [
        ("#define H \"a.h\"\n#include H", "main.cl:2:1: error: 'a.h' file not found"),
        ("\n#include H", "main.cl:2:1: error: the compiler gives no file's name"),
        ("#define H \"a.h\"\n#if __has_include(H)\n#endif", "sees an embedded file only"),
        ("#import \"main.cl\"", "can use only #include"),
        ("#include <stddef.h>", "no C library"),
        ("#define H __FILE__\n#include __FILE__", "nested too deeply"),
    ] {
        refused(generate(source, |it| it), ErrorKind::Build, &[message]);
    }
}

#[test]
fn types_past_the_limit_of_nesting() {
    let level = |at| format!("struct s{} {{ struct s{at} it; }};\n", at + 1);
    let levels: String = (0..2000).map(level).collect();
    let source =
        format!("struct s0 {{ int x; }};\n{levels}kernel void k(global struct s2000 *x) {{}}");
    refused(generate(&source, |it| it), ErrorKind::Build, &["more than 64 deep"]);
}

#[test]
#[cfg(unix)]
fn a_header_that_would_take_the_name_of_another() {
    let project = Project::new(&[
        ("main.cl", "#include \"inc/lib.h\"\n#include \"common.h\"\nkernel void k() {}"),
        ("shared/inc/lib.h", "#include \"../common.h\""),
        ("shared/common.h", ""),
        ("other/common.h", ""),
    ]);
    std::os::unix::fs::symlink("shared/inc", project.path("inc")).unwrap();
    let generated = project.generate(|it| it.include_dir(project.path("other")));
    refused(generated, ErrorKind::Build, &["common.h is no file", "symbolic link"]);
}
