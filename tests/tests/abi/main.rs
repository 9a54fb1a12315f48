//! cl-sys against a C compiler's view of the Khronos headers.
//!
//! `CL_TESTS_HEADERS` names an include folder. With the headers of OpenCL 3.1, which the bindings
//! came from, every item is compared, and with older ones all that they declare. Without it the
//! system's headers serve, and only what their `cl.h` declares is compared.

use std::collections::BTreeSet;
use std::mem::offset_of;
use std::process::Command;
use std::{env, fs};

use cl_sys::*;

/// cl-sys keeps the values that these were released with, which are those of the older headers.
const RAISED_WITH_3_1: &[&str] =
    &["CL_KHR_ICD_EXTENSION_VERSION", "CL_INTEL_UNIFIED_SHARED_MEMORY_EXTENSION_VERSION"];

/// A C statement that prints one line, and the line that cl-sys implies.
struct Item {
    name: &'static str,
    statement: String,
    expected: String,
}

macro_rules! item {
    (type $ty:ident) => {
        numbers(stringify!($ty), "sizeof(@), _Alignof(@)", size_of::<$ty>(), align_of::<$ty>())
    };
    (field $ty:ident.$field:ident) => {
        numbers(
            stringify!($ty),
            // bindgen puts `_` after a name that Rust reserves.
            &format!(
                "offsetof(struct @, {0}), sizeof(((struct @ *)0)->{0})",
                stringify!($field).trim_end_matches('_')
            ),
            offset_of!($ty, $field),
            field_size(|record: &$ty| &record.$field),
        )
    };
    (integer $name:ident) => {
        integer(stringify!($name), $name as i128, size_of_val(&$name))
    };
    (text $name:ident) => {
        text(stringify!($name), $name)
    };
}

macro_rules! items {
    ($($kind:ident $name:ident $(.$field:ident)?;)*) => {
        const ITEMS: &[fn() -> Item] = &[$(|| item!($kind $name $(.$field)?)),*];
    };
}

include!("items.rs");

fn field_size<R, F>(_: fn(&R) -> &F) -> usize {
    size_of::<F>()
}

fn numbers(name: &'static str, expressions: &str, first: usize, second: usize) -> Item {
    let statement = format!(r#"printf("%zu %zu\n", {});"#, expressions.replace('@', name));
    Item { name, statement, expected: format!("{first} {second}") }
}

/// C converts a constant to its parameter's type, which must lose nothing but a sign.
fn integer(name: &'static str, value: i128, size: usize) -> Item {
    let (ty, format) =
        if value < 0 { ("long long", "%lld") } else { ("unsigned long long", "%llu") };
    let narrow = if value >= 0 && size == 4 {
        format!("sizeof({name}) == 4 ? (unsigned)({name}) : ")
    } else {
        String::new()
    };
    let statement = format!(r#"printf("{format}\n", {narrow}({ty})({name}));"#);
    Item { name, statement, expected: value.to_string() }
}

fn text(name: &'static str, value: &str) -> Item {
    Item { name, statement: format!("puts({name});"), expected: value.into() }
}

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{errors}\n`cargo xtask test` installs what this test needs");
    String::from_utf8(output.stdout).unwrap()
}

struct Compiler {
    tool: cc::Tool,
    folder: tempfile::TempDir,
    pinned: bool,
}

impl Compiler {
    fn new() -> Self {
        let host = output(Command::new("rustc").args(["--print", "host-tuple"]));
        let headers = env::var_os("CL_TESTS_HEADERS");
        let mut build = cc::Build::new();
        build.target(host.trim()).host(host.trim()).opt_level(0).cargo_metadata(false).std("c11");
        build.includes(&headers).define("CL_TARGET_OPENCL_VERSION", "310");
        let folder = tempfile::tempdir().unwrap();
        Self { tool: build.get_compiler(), folder, pinned: headers.is_some() }
    }

    fn includes(&self) -> &'static str {
        if self.pinned { "#include <CL/opencl.h>\n" } else { "#include <CL/cl.h>\n" }
    }

    fn compile(&self, source: &str, flags: &[&str]) -> String {
        fs::write(self.folder.path().join("abi.c"), source).unwrap();
        output(self.tool.to_command().current_dir(&self.folder).arg("abi.c").args(flags))
    }

    /// The preprocessed source, with its `#define` lines.
    fn expand(&self, source: &str) -> String {
        self.compile(
            source,
            if self.tool.is_like_msvc() { &["/E", "/d1PP"] } else { &["-E", "-dD"] },
        )
    }

    fn run(&self, source: &str) -> String {
        self.compile(source, &["-o", "abi.exe"]);
        output(&mut Command::new(self.folder.path().join("abi.exe")))
    }
}

#[test]
fn sizes_alignments_offsets_and_constants_are_those_of_c() {
    let c = Compiler::new();
    let expanded = c.expand(c.includes());
    let declared: BTreeSet<&str> =
        expanded.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let has_all = c.pinned && declared.contains("CL_VERSION_3_1");
    let items: Vec<Item> = ITEMS
        .iter()
        .map(|item| item())
        .filter(|item| {
            if has_all {
                !RAISED_WITH_3_1.contains(&item.name)
            } else {
                declared.contains(item.name)
            }
        })
        .collect();
    let least = if c.pinned { 1400 } else { 500 };
    assert!(items.len() > least, "only {} items are declared", items.len());

    let body: Vec<&str> = items.iter().map(|item| item.statement.as_str()).collect();
    let prelude = "#include <stddef.h>\n#include <stdio.h>\n";
    let printed =
        c.run(&format!("{prelude}{}int main(void) {{\n{}\n}}\n", c.includes(), body.join("\n")));
    assert_eq!(printed.lines().count(), items.len());
    let differences: Vec<String> = (items.iter().zip(printed.lines()))
        .filter(|(item, line)| item.expected != *line)
        .map(|(item, line)| format!("{} gives {line}; Rust has {}", item.statement, item.expected))
        .collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

/// bindgen drops a macro that it cannot evaluate, without a word.
#[test]
fn no_constant_is_missing() {
    let c = Compiler::new();
    let constants = |source: &str| -> BTreeSet<String> {
        let expanded = c.expand(source);
        let defines =
            expanded.lines().filter_map(|l| l.strip_prefix("#define ")?.trim().split_once(' '));
        defines
            .map(|(name, _)| name.to_owned())
            .filter(|n| n.starts_with("CL_") && !n.contains('('))
            .collect()
    };
    let mut missing = &constants(c.includes()) - &constants("#include <CL/cl_platform.h>\n");
    assert!(missing.contains("CL_SUCCESS"));
    for item in ITEMS {
        missing.remove(item().name);
    }
    // Only drivers use this one.
    missing.remove("CL_ICD2_TAG_KHR");
    assert!(missing.is_empty(), "cl-sys lacks {missing:?}");
}
