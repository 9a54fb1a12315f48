//! Includes that only a real preprocessor gets right, and files that are not UTF-8.

use std::fs;
use std::path::Path;

use cl_hl::ErrorKind::Build;
use cl_hl::{Context, Program, Result};
use cl_tests::{Child, Driver, isolated, refused, with_layer};

use super::{answer, stored};
use crate::discards::peak_bytes;

const KERNEL: &str = "kernel void k(global int *o) { *o = VALUE; }";

/// Builds the first of `files`, which are put into `folder`.
fn from_files<'a>(
    ctx: &'a Context,
    folder: &Path,
    files: &[(&str, impl AsRef<[u8]>)],
) -> Result<Program<'a>> {
    for (name, text) in files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap())?;
        fs::write(path, text)?;
    }
    ctx.program().file(folder.join(files[0].0)).build()
}

fn value_of(files: &[(&str, &str)]) -> Result<i32> {
    answer(&from_files(&Context::new()?, tempfile::tempdir()?.path(), files)?)
}

#[test]
fn a_header_inside_a_guard_that_an_option_closes_is_not_dropped() -> Result<()> {
    let ctx = Context::new()?;
    let source = format!(
        "#include \"a.h\"\n#include \"b.h\"\n#ifndef VALUE\n#define VALUE 0\n#endif\n{KERNEL}"
    );
    for b in ["#ifndef B_H\n#define B_H\n#define VALUE 7\n#endif", "#pragma once\n#define VALUE 7"]
    {
        let a = "#ifndef A_H\n#define A_H\n#include \"b.h\"\n#endif";
        let program = ctx.program().header("a.h", a).header("b.h", b).source("k.cl", &source);
        assert_eq!(answer(&program.option("-DA_H").build()?)?, 7);
    }
    Ok(())
}

#[test]
fn a_template_may_include_itself() -> Result<()> {
    for name in ["\"t.cl\"", "__FILE__"] {
        let template = format!(
            "#ifndef T\n#define JOIN(a, b) a##b\n#define NAME(a, b) JOIN(a, b)\n\
             #define T char\n#include {name}\n#undef T\n#define T long\n#include {name}\n\
             #define VALUE 10 * size_char() + size_long()\n{KERNEL}\n\
             #else\nint NAME(size_, T)(void) {{ return sizeof(T); }}\n#endif"
        );
        assert_eq!(value_of(&[("t.cl", &template)])?, 18);
        assert_eq!(
            answer(
                &Context::new()?
                    .program()
                    .header("t.cl", &template)
                    .source("k.cl", "#include <t.cl>")
                    .build()?
            )?,
            18
        );
    }
    let by_macro = format!(
        "#ifndef VALUE\n#define VALUE 3\n#define SELF __FILE__\n#include SELF\n#else\n{KERNEL}\n#endif"
    );
    assert_eq!(value_of(&[("t.cl", &by_macro)])?, 3);
    Ok(())
}

#[test]
fn a_file_may_count_by_including_itself() -> Result<()> {
    let mut counter = String::new();
    for step in 0..60 {
        let keyword = if step == 0 { "if" } else { "elif" };
        counter += &format!("#{keyword} !defined(S{step})\n#define S{step}\n+ {step}\n");
    }
    counter += "#endif\n#ifndef S59\n#include \"count.h\"\n#endif";
    let main = "kernel void k(global int *o) { *o = 0\n#include \"count.h\"\n; }";
    assert_eq!(value_of(&[("k.cl", main), ("count.h", &counter)])?, (0..60).sum());
    Ok(())
}

#[test]
fn headers_that_all_include_each_other_take_one_build() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        for count in [3, 60] {
            let all: String = (0..count).map(|i| format!("#include \"h{i}.h\"\n")).collect();
            let header = |i| {
                let body =
                    format!("{all}int f{i}(void) {{ return {i}; }}\n// {}", "x".repeat(50_000));
                format!(
                    "#pragma OPENCL FP_CONTRACT OFF\n#ifndef H{i}\n#define H{i}\n{body}\n#endif"
                )
            };
            let program =
                (0..count).fold(ctx.program(), |it, i| it.header(format!("h{i}.h"), header(i)));
            let program =
                program.define("VALUE", "f1() + f2()").source("k.cl", all.clone() + KERNEL);
            let before = layer.calls("clBuildProgram");
            assert_eq!(answer(&program.build().unwrap()).unwrap(), 3);
            assert_eq!(layer.calls("clBuildProgram") - before, 1);
        }
    });
}

#[test]
fn once_holds_however_it_is_written_and_reached() -> Result<()> {
    let by_name = "#include \"once.h\"\n";
    let by_macro = "#define NAME \"once.h\"\n#include NAME\n";
    let by_parent = "#define PARENT \"parent.h\"\n#include PARENT\n";
    for (once, includes) in [
        ("#pragma once", [by_name, by_macro]),
        ("#pragma once", [by_macro, by_name]),
        ("#pragma once", [by_name, by_parent]),
        ("_Pragma(\"once\")", [by_name, by_name]),
        ("#define ONCE _Pragma(\"once\")\nONCE", [by_name, by_name]),
    ] {
        let main = format!("kernel void k(global int *o) {{ *o = 0\n{}; }}", includes.concat());
        let files = [("k.cl", &*main), ("once.h", &format!("{once}\n+ 5")), ("parent.h", by_name)];
        assert_eq!(value_of(&files)?, 5, "{once} {includes:?}");
    }
    let main = format!("kernel void k(global int *o) {{ *o = 0\n{by_name}{by_name}; }}");
    assert_eq!(value_of(&[("k.cl", &main), ("once.h", "#if 0\n#pragma once\n#endif\n+ 5")])?, 10);
    Ok(())
}

#[test]
fn once_holds_for_a_header_that_an_option_leads_to() -> Result<()> {
    let (folder, ctx) = (tempfile::tempdir()?, Context::new()?);
    let (ours, theirs) = (folder.path().join("ours"), folder.path().join("theirs"));
    for (folder, name, text) in
        [(&ours, "once.h", "#pragma once\n+ 5"), (&theirs, "far.h", "#include <once.h>")]
    {
        fs::create_dir(folder)?;
        fs::write(folder.join(name), text)?;
    }
    let main = "kernel void k(global int *o) { *o = 0\n#include <once.h>\n#include <far.h>\n; }";
    let program = ctx.program().source("k.cl", main).include_dir(ours);
    assert_eq!(answer(&program.option(crate::scaffold::search_option(&theirs)).build()?)?, 5);
    Ok(())
}

#[test]
fn a_computed_include_looks_beside_its_own_file_first() -> Result<()> {
    let main = format!(
        "#define INNER \"sub/inner.h\"\n#if __has_include(INNER)\n#include \"sub/inner.h\"\n#endif\n{KERNEL}"
    );
    let inner = "#define NAME \"value.h\"\n#include NAME";
    let files = [
        ("k.cl", &*main),
        ("sub/inner.h", inner),
        ("value.h", "#define VALUE 1"),
        ("sub/value.h", "#define VALUE 2"),
    ];
    assert_eq!(value_of(&files)?, 2);

    let (folder, ctx) = (tempfile::tempdir()?, Context::new()?);
    let broken = format!("{inner}\nint f(void) {{ return nothing; }}");
    let built = from_files(&ctx, folder.path(), &[("k.cl", &*broken), ("value.h", "")]);
    refused(built, Build, &["k.cl:3:", "3 | int f(void) { return nothing; }"]);
    Ok(())
}

#[test]
fn a_computed_include_from_a_folder_with_a_space_works_or_names_the_space() -> Result<()> {
    let (folder, ctx) = (tempfile::tempdir()?, Context::new()?);
    let main = format!("#define NAME \"value.h\"\n#include NAME\n{KERNEL}");
    let files = [("k.cl", &*main), ("value.h", "#define VALUE 4")];
    let spaced = folder.path().join("my kernels");
    assert_eq!(answer(&from_files(&ctx, &spaced, &files)?)?, 4);
    let built = ctx.program().source("k.cl", &main).include_dir(spaced).build();
    if Driver::current() == Driver::Pocl3 {
        refused(built, Build, &["my kernels", "a space in its name"]);
    } else {
        assert_eq!(answer(&built?)?, 4);
    }
    Ok(())
}

#[test]
fn a_flawed_header_matters_only_where_it_is_reached() -> Result<()> {
    let (folder, ctx) = (tempfile::tempdir()?, Context::new()?);
    let endless = "#include \"bad.h\"\n#include \"bad.h\"";
    for (header, facts) in [
        (&b"\nint x; /* open"[..], ["bad.h:2:8", "unterminated"]),
        (b"#endif\n#if 1", ["bad.h:1:", "#endif"]),
        (b"\n\n#if 1", ["bad.h:3:", "#endif"]),
        (b"i\0n\0t\0", ["bad.h:1:2", "NUL"]),
        (endless.as_bytes(), ["bad.h:", "64 deep"]),
    ] {
        let build = |condition| {
            let main =
                format!("#if {condition}\n#include \"bad.h\"\n#endif\n#define VALUE 6\n{KERNEL}");
            from_files(&ctx, folder.path(), &[("k.cl", main.as_bytes()), ("bad.h", header)])
        };
        assert_eq!(answer(&build(0)?)?, 6);
        refused(build(1), Build, &facts);
    }
    Ok(())
}

#[test]
fn bytes_that_are_not_utf8_never_become_other_characters() -> Result<()> {
    let (folder, ctx) = (tempfile::tempdir()?, Context::new()?);
    let build = |first: &[u8]| {
        let text = [first, b"\n", KERNEL.as_bytes()].concat();
        from_files(&ctx, folder.path(), &[("k.cl", text)])
    };
    for used in [
        &b"constant char s[] = \"caf\xe9\";\n#define VALUE s[3]"[..],
        b"#define VALUE '\xe9'",
        b"#define VALUE sizeof(\"\\\xe9\")",
        b"#define TEXT(x) #x\n#define VALUE sizeof(TEXT(\xe9))",
        b"#if '\xe9' > 255\n#endif\n#define VALUE 1",
    ] {
        refused(build(used), Build, &["k.cl:", "save the file as UTF-8"]);
    }
    let unused = b"// \xe9\n#define AUTHOR \"Jos\xe9\"\n#if 0\n'\xe9'\n#endif\n#define VALUE 2";
    assert_eq!(answer(&build(unused)?)?, 2);
    let utf8 = "constant uchar s[] = \"é\u{fffd}\";\nkernel void k(global uchar *o) { for (int i = 0; i < 5; i++) o[i] = s[i]; }";
    let program = from_files(&ctx, folder.path(), &[("k.cl", utf8)])?;
    assert_eq!(stored::<u8>(&program, 5)?, "é\u{fffd}".as_bytes());
    Ok(())
}

#[test]
fn empty_lines_take_no_more_memory_than_other_text() {
    isolated(|| {
        let (ctx, source) = (Context::new().unwrap(), "\n".repeat(32 << 20));
        let before = peak_bytes().unwrap_or(0);
        refused(ctx.build(&source), Build, &["32 MiB"]);
        let grown = peak_bytes().unwrap_or(0) - before;
        assert!(grown < 4 * source.len(), "{grown}");
    });
}

#[test]
fn oclgrind_quotes_the_users_own_line() {
    if Driver::current() != Driver::Oclgrind {
        cl_tests::skip("only Oclgrind reports bad accesses");
    }
    let body = || {
        let ctx = Context::new().unwrap();
        let main = "#include \"deep.h\"\nkernel void k(global int *o) {\n    o[FAR] = 1; /* mine */\n    deep(o);\n}";
        let deep = "\n\n\n\n\n\nvoid deep(global int *o) { o[2 * FAR] = 2; }";
        let program =
            ctx.program().define("FAR", 100).header("deep.h", deep).source("main.cl", main);
        answer(&program.build().unwrap()).unwrap();
    };
    Child::new().inspect(body, |outcome| {
        let lines: Vec<_> = outcome.output.lines().collect();
        for (place, file, text) in
            [("At line 3 ", "main.cl", "o[FAR] = 1;"), ("At line 7 ", "deep.h", "o[2 * FAR] = 2;")]
        {
            let is_it = |pair: &[&str]| {
                pair[0].contains(place) && pair[0].contains(file) && pair[1].contains(text)
            };
            assert!(lines.windows(2).any(is_it), "{}", outcome.output);
        }
    });
}

#[test]
fn a_source_that_was_included_before_keeps_its_once() -> Result<()> {
    let (folder, ctx) = (tempfile::tempdir()?, Context::new()?);
    let (main, header) = (folder.path().join("k.cl"), folder.path().join("value.h"));
    fs::write(&main, format!("#include \"value.h\"\n{KERNEL}"))?;
    fs::write(&header, "#pragma once\nconstant int VALUE = 8;")?;
    assert_eq!(answer(&ctx.program().file(main).file(header).build()?)?, 8);
    Ok(())
}
