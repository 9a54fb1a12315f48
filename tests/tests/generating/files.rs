//! Files as users have them.

use crate::{Project, assert_has, generate};
use std::fs;

const SOURCE: &str = "#include \"sub\\real.h\"\n// Café.\nkernel void k(global real *x) {}\n";

#[test]
fn every_way_to_save_a_file_gives_the_same() {
    let wide =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    type Save = fn(&str) -> Vec<u8>;
    let forms: [Save; 5] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.replace('\n', "\r").trim_end().into(),
        wide,
        |text| text.chars().map(|c| c as u8).collect(),
    ];
    let codes = forms.map(|save| {
        let files = [("main.cl", save(SOURCE)), ("sub/real.h", save("typedef short real;\n"))];
        let project = Project::new(&files);
        project.generate(|it| it).unwrap().replace(project.path("").to_str().unwrap(), "")
    });
    assert_has(
        &codes[0],
        &["/// Café.\n", "x: impl Writable<i16>", "include_bytes!(\"sub/real.h\")"],
    );
    assert!(codes[..4].iter().all(|code| *code == codes[0]));
    assert_has(&codes[4], &["/// Caf\u{fffd}.\n", "x: impl Writable<i16>"]);
}

#[test]
fn defines_and_options_decide_the_types() {
    let source = "#if __OPENCL_C_VERSION__ >= 200 && __OPENCL_VERSION__ >= 200\ntypedef short T;
        #elif defined(WIDE)\ntypedef long T;\n#else\ntypedef __typeof__(V) T;\n#endif\nkernel void k(T x) {}";
    let type_with = |change: fn(_) -> _, ty| assert_has(&generate(source, change).unwrap(), &[ty]);
    type_with(|it| it.define("V", 1).define("V", 4.0f32), "x: f32");
    type_with(|it| it.define("V", 4.0f64), "x: f64");
    type_with(|it| it.option("-cl-nv-verbose -D WIDE"), "x: i64");
    type_with(|it| it.clang_arg("-DWIDE"), "x: i64");
    type_with(|it| it.option("-cl-std=CL2.0"), "x: i16");
}

#[test]
fn a_users_text_stays_text() {
    let source = "/* */ kernel void k$1(int é, int) {} // \"\n";
    let code = generate(source, |it| it.define("V", "\")]); \\ {x}").clang_arg("-w")).unwrap();
    assert_has(&code, &[r#"("V", "\")]); \\ {x}")"#, "fn k_1(", "é: i32", "unnamed: i32"]);
    syn::parse_file(&code).unwrap();
}

#[test]
fn types_may_be_named_like_what_the_generated_code_uses() {
    let source = "typedef struct { int a; } u32; struct Readable { int b; }; typedef struct { int c; } Readable;
        typedef enum { clone } value; typedef struct { int d; } KArgs;
        kernel void k(u32 a, struct Readable b, Readable c, value value, KArgs d) {}";
    let parts = [
        "a: u32_,",
        "b: Readable_,",
        "c: Readable__,",
        "value: value_,",
        "clone_: Self",
        "struct KArgs_",
    ];
    assert_has(&generate(source, |it| it).unwrap(), &parts);
}

#[test]
fn pointers_in_structs_are_addresses_and_their_types_are_reached() {
    let source = "struct leaf { half h; }; struct node { global struct node *next; global struct leaf *leaf; };
        kernel void k(global struct node *tree, global struct secret *opaque, queue_t later) {}";
    let parts =
        ["pub next: u64", "pub h: cl_hl::f16", "Writable<core::ffi::c_void>", "cl_hl::DeviceQueue"];
    let source = format!("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nstruct secret;\n{source}");
    assert_has(&generate(&source, |it| it.option("-cl-std=CL2.0")).unwrap(), &parts);
}

#[test]
#[cfg(unix)]
fn a_file_with_two_paths_is_embedded_once() {
    let main = "#include \"a.h\"\n#include \"link.h\"\nkernel void k(S s) {}";
    let project =
        Project::new(&[("main.cl", main), ("a.h", "#pragma once\ntypedef struct { int x; } S;")]);
    std::os::unix::fs::symlink("a.h", project.path("link.h")).unwrap();
    let code = project.generate(|it| it).unwrap();
    assert_eq!(code.matches("include_bytes!").count(), 2);
    assert_has(&code, &[&format!("{:?}", (project.path("link.h"), project.path("a.h")))]);
}

#[test]
fn a_file_that_is_up_to_date_or_cannot_be_replaced_is_not_touched() {
    let project = Project::new(&[("main.cl", "kernel void k() {}")]);
    project.generate(|it| it).unwrap();
    let (out, long_ago) = (project.path("out.rs"), std::time::UNIX_EPOCH);
    fs::File::options().write(true).open(&out).unwrap().set_modified(long_ago).unwrap();
    project.generate(|it| it).unwrap();
    project.generate(|it| it.define("k", "!")).unwrap_err();
    assert_eq!(fs::metadata(out).unwrap().modified().unwrap(), long_ago);
}

#[test]
fn only_the_keyword_makes_a_kernel() {
    let source = "__attribute__((deprecated(\"use the kernel instead\"))) void helper(int a) {}
        kernel void k(int a);\nvoid k(int a) {}";
    let code = generate(source, |it| it).unwrap();
    assert!(code.contains("fn k(") && !code.contains("helper"), "{code}");
}

#[test]
fn what_drivers_only_warn_about_is_no_error() {
    let source = "kernel void k(global float4 *x) { global float *y = x; global int *z = 1; }";
    assert_has(&generate(source, |it| it).unwrap(), &["x: impl Writable<cl_hl::Float4>"]);
}
