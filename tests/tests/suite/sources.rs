//! Files as people save them, includes, defines and diagnostics.

use std::fs;

use cl_hl::ErrorKind::{Build, Io};
use cl_hl::{ClType, Context, Program, Result, Severity};
use cl_tests::{known_faults, refused};

/// What the program's kernel `k(global int *)` stores.
fn answer(program: &Program) -> Result<i32> {
    let queue = program.context().queue()?;
    let mut out = queue.zeros::<i32>(1)?;
    // SAFETY: every `k` in this file is one work item that writes the one element.
    unsafe { queue.launch(&program.kernel("k")?, 1, &mut out) }?;
    Ok(queue.download(&out)?[0])
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn files_and_headers_are_read_however_they_were_saved() -> Result<()> {
    let folder = tempfile::tempdir()?;
    // Windows allows no double quote in a name.
    let quote = if cfg!(windows) { '\'' } else { '"' };
    let headers = folder.path().join(format!("my {quote}odd{quote} headers; -D é"));
    fs::create_dir_all(headers.join("sub"))?;
    fs::write(headers.join("bom.h"), "\u{feff}#define A \\\r\n 1\r\n#include \"sub\\cr.h\"\r\n")?;
    fs::write(headers.join("sub/cr.h"), "// old Mac\r#define B 20\r#include \"../big.h\"")?;
    fs::write(headers.join("big.h"), utf16("\u{feff}#define C 300 // größe", u16::to_be_bytes))?;
    fs::write(folder.path().join("latin.h"), b"/* gr\xf6\xdfe */ #define D 4000 // \xe9")?;
    let main = "\u{feff}#include <bom.h>\r\n#include \"latin.h\"\r\nkernel void k(global int *o) { *o = A + B + C + D; }";
    let path = folder.path().join("main file.cl");
    fs::write(&path, utf16(main, u16::to_le_bytes))?;
    let ctx = Context::new()?;
    assert_eq!(answer(&ctx.program().file(path).include_dir(headers).build()?)?, 4321);
    Ok(())
}

#[test]
fn unreadable_sources_name_their_cause() -> Result<()> {
    let (folder, ctx) = (tempfile::tempdir()?, Context::new()?);
    let path = folder.path().join("k.cl");
    let build = || ctx.program().file(&path).build();
    refused(build(), Io, &["k.cl"]);
    let absent = std::env::current_dir()?.join("absent.cl");
    refused(ctx.program().file("absent.cl").build(), Io, &[&absent.display().to_string()]);
    refused(ctx.build("kernels/k.cl"), Build, &["source text", "file(path)"]);
    refused(ctx.program().file(folder.path()).build(), Io, &["reading"]);
    fs::write(&path, utf16("kernel void k() {}", u16::to_le_bytes))?;
    refused(build(), Build, &["k.cl:1:2", "NUL", "UTF-16"]);
    fs::write(&path, b"// Shift JIS: \x90\xab\x94\x5c\r\nkernel void k() {}")?;
    refused(build(), Build, &["k.cl:1:", "save the file as UTF-8"]);
    refused(ctx.build("kernel void k() {}\n // \0"), Build, &["<source>:2:5", "NUL"]);
    refused(
        ctx.program().source("a.cl", "int x; /* open").source("b.cl", "*/").build(),
        Build,
        &["a.cl:1:8", "unterminated"],
    );
    fs::File::create(&path)?.set_len(1 << 30)?;
    refused(build(), Build, &["k.cl", "32 MiB"]);
    refused(ctx.program().build(), Build, &["no source"]);
    refused(ctx.build("\u{1b}[32mkernel void k() {}"), Build, &["invisible character U+001B"]);
    Ok(())
}

#[test]
fn diagnostics_point_at_the_users_file_and_line() -> Result<()> {
    let ctx = Context::new()?;
    let main = "#if 0\n#include \"good.h\"\n#include \"nowhere.h\"\n#endif\n\
                int first(void) { return in_main; }\n\
                #include \"good.h\"\n#include \"dir/bad.h\"\n\
                \tint last(void) { return BROKEN; }";
    let built = ctx
        .program()
        .header("good.h", "#pragma once\n\n\nint good(void) { return 1; }\n")
        .header("dir/bad.h", "#include \"../good.h\"\nint bad(void) { return in_header; }")
        .define("BROKEN", "in_define")
        .source("input.cl", main)
        .source("C:\\odd \"name\":1:2:.cl", "\n\nint more(void) { return in_second; }")
        .build();
    let error = refused(built, Build, &["\n      | \t                        ^"]);
    let errors =
        error.build_logs()[0].diagnostics.iter().filter(|found| found.severity == Severity::Error);
    let errors: Vec<_> = errors
        .map(|found| (found.file.as_str(), found.line, found.source_line.as_deref().unwrap()))
        .collect();
    let expected = [
        ("input.cl", 5, "int first(void) { return in_main; }"),
        ("dir/bad.h", 2, "int bad(void) { return in_header; }"),
        ("input.cl", 8, "\tint last(void) { return BROKEN; }"),
        ("C:\\odd \"name\":1:2:.cl", 3, "int more(void) { return in_second; }"),
    ];
    assert_eq!(errors, expected, "{error}");
    refused(ctx.build("\n#include \"nowhere.h\""), Build, &["<source>:2:10", "nowhere.h"]);
    refused(ctx.build("kernel void k() {\n"), Build, &["<source>:1:", "expected '}'"]);
    refused(
        ctx.program().source("k.cl", "kernel void k() {}").option("-no-such-option").build(),
        Build,
        &["-no-such-option"],
    );
    Ok(())
}

#[test]
fn warnings_stay_available() {
    known_faults::check(|| warn_and_run().unwrap());
}

fn warn_and_run() -> Result<()> {
    let ctx = Context::new()?;
    // The library's own quiet builds must not silence the user's.
    let typed = "typedef int cell; kernel void k(global cell *o) { *o = 1; }";
    assert_eq!(answer(&ctx.build(typed)?)?, 1);
    // Drivers keep no log with what they take from their caches.
    let unique =
        format!("constant char unique[] = \"{:?}\";", std::time::UNIX_EPOCH.elapsed().unwrap());
    let source = format!(
        "{unique}\n#warning mind the gap\nkernel void k(global int *o) {{ *o = __LINE__; }}"
    );
    let program = ctx.program().define("UNUSED", 1).source("gap.cl", source).build()?;
    assert_eq!(answer(&program)?, 3);
    let warning =
        program.warnings().into_iter().find(|found| found.message.contains("mind the gap"));
    assert_eq!(
        warning.map(|found| (found.file.as_str(), found.line)),
        Some(("gap.cl", 2)),
        "{:?}",
        program.logs()
    );

    Ok(())
}

#[test]
fn defines_stay_text() -> Result<()> {
    let ctx = Context::new()?;
    let source =
        "kernel void k(global int *o) { *o = SUM + TWICE(50) + sizeof(TEXT) * 1000 EMPTY; }";
    let builder = ctx.program().source("k.cl", source);
    let full = builder
        .clone()
        .define("SUM", 0)
        .define("SUM", "1 + 2")
        .define("TWICE(x)", "(2 * (x))")
        .define("EMPTY", "");
    assert_eq!(answer(&full.define("TEXT", "\"a' -DSUM=9\"").build()?)?, 11_103);
    for (name, value) in [
        ("A B", "1"),
        ("A=1", ""),
        ("", "1"),
        ("A", "1\n#error"),
        ("A", "1 \\"),
        ("A", "/*"),
        ("A", "\0"),
    ] {
        refused(builder.clone().define(name, value).build(), Build, &["define"]);
    }
    Ok(())
}

#[test]
fn guarded_headers_may_be_included_by_any_number_of_paths() -> Result<()> {
    let ctx = Context::new()?;
    let mut builder = ctx
        .program()
        .header("h40.h", "#pragma once\n#include \"h0.h\"\nint leaf(void) { return 7; }");
    for level in 0..40 {
        let twice = format!("#include \"h{0}.h\"\n#include \"h{0}.h\"", level + 1);
        builder = builder.header(
            format!("h{level}.h"),
            format!("#ifndef H{level}\n#define H{level}\n{twice}\n#endif"),
        );
    }
    let source = "#ifdef NEVER\n#include \"h0.h\"\n#endif\n#include \"h0.h\"\n\
                  kernel void k(global int *o) { *o = leaf()\n#include \"again.h\"\n#include \"again.h\"\n\
                  #include \"undone.h\"\n#undef UNDONE\n#include \"undone.h\"\n#include \"undone.h\"\n; }";
    let builder = builder
        .header("again.h", "+ 10")
        .header("undone.h", "#ifndef UNDONE\n#define UNDONE\n+ 100\n#endif");
    assert_eq!(answer(&builder.source("k.cl", source).build()?)?, 227);
    Ok(())
}

#[test]
fn endless_includes_are_refused() -> Result<()> {
    let ctx = Context::new()?;
    let with = |header| {
        ctx.program().header("self.h", header).source("k.cl", "#include \"self.h\"").build()
    };
    refused(with("#include \"self.h\""), Build, &["self.h:1", "64 deep"]);
    refused(
        with(&format!("#include \"self.h\"\n#include \"self.h\"\n// {}", "x".repeat(1000))),
        Build,
        &["32 MiB"],
    );
    Ok(())
}

#[test]
fn a_computed_include_is_found_in_the_include_folders() -> Result<()> {
    let (folder, ctx) = (tempfile::tempdir()?, Context::new()?);
    fs::write(folder.path().join("chosen.h"), "#define VALUE 12\n")?;
    let source = "#include CHOSEN\nkernel void k(global int *o) { *o = VALUE; }";
    let builder = ctx.program().include_dir(folder.path()).define("CHOSEN", "\"chosen.h\"");
    assert_eq!(answer(&builder.source("k.cl", source).build()?)?, 12);
    Ok(())
}

#[test]
fn an_error_that_the_builder_can_cure_says_how() -> Result<()> {
    #[derive(Clone, Copy, ClType)]
    #[repr(C)]
    struct Particle {
        mass: f32,
    }
    let ctx = Context::new()?;
    for (source, help) in [
        ("kernel void k(global Particle *p) {}", "`.declare::<Particle>()`"),
        ("kernel void k(global struct Particle *p) { p->mass = 1; }", "`.declare::<Particle>()`"),
        ("kernel void k(global int *p) { *p = TILE; }", "`.define(\"TILE\", value)`"),
        ("#include \"tile.h\"", "`tile.h` with `include_dir` or `header`"),
        ("kernel void k(image2d_t a) { write_imagef(a, (int2)0, (float4)0); }", "`write_only`"),
    ] {
        refused(ctx.program().source("k.cl", source).build(), Build, &["\nhelp: ", help]);
    }
    let pipe = ctx.program().source("k.cl", "kernel void k(write_only pipe int p) {}");
    refused(pipe.option("-cl-std=CL1.2").build(), Build, &["-cl-std=CL2.0"]);
    let both = ctx
        .program()
        .declare::<Particle>()
        .source("k.cl", "typedef struct { float mass; } Particle;");
    refused(both.build(), Build, &["remove that or the source's `Particle`"]);
    refused(ctx.program().source("kernel void k() {}", "k.cl").build(), Build, &["the name first"]);
    let typo = refused(ctx.build("kernel void k(global flaot *p) {}"), Build, &["flaot"]);
    assert!(!typo.to_string().contains("help"), "{typo}");
    Ok(())
}

#[test]
fn options_that_crash_drivers_are_refused() -> Result<()> {
    let ctx = Context::new()?;
    let program = || ctx.program().source("k.cl", "kernel void k(global int *o) { *o = N; }");
    for (options, fact) in [
        ("-D", "`-D` in the options `-D` has no value"),
        ("-I  -w", "`-I` in the options"),
        ("-I /my kernels", "`kernels` in the options"),
        ("-DN=1 + 2", "`+` in the options"),
        ("cl-mad-enable", "does not start with `-`"),
        ("-cl-mad-enable cl-finite-math-only", "`cl-finite-math-only` in the options"),
    ] {
        refused(program().option(options).build(), Build, &[fact]);
    }
    assert_eq!(answer(&program().option("-D").option("N=7").build()?)?, 7);
    Ok(())
}
