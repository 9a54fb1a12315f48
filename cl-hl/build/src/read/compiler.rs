//! Runs libclang over a program's text.

use crate::cargo::{self, Target};
use cl_hl::__build::Text;
use cl_hl::{BuildLog, Result};
use clang::diagnostic::{Diagnostic, Severity};
use clang::{Clang, Entity, Index, Unsaved};
use std::path::Path;

const FILE: &str = "program.cl";

/// The starts of the driver's options that change what source means, or what is said about it.
const SHARED_OPTIONS: [&str; 8] = [
    "-D",
    "-U",
    "-w",
    "-Werror",
    "-cl-std=",
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-single-precision-constant",
];

/// Warnings that newer versions have made into errors, although drivers build such code.
const WARNINGS: [&str; 4] =
    ["implicit-int", "incompatible-pointer-types", "int-conversion", "return-mismatch"];

/// For the generic SPIR device, which has most extensions.
pub fn arguments(
    options: &[String],
    own: &[String],
    headers: &Path,
    target: Target,
) -> Result<Vec<String>> {
    if let Some(argument) = own.iter().find(|it| it.contains('\0')) {
        return Err(error!("clang_arg: {argument:?} contains a NUL character"));
    }
    let (options, mut shared) = (options.join(" "), Vec::new());
    if options.contains(['"', '\'']) {
        return Err(error!(
            "the options `{options}` have quotes, which drivers read in different ways; give such a macro to `define`"
        ));
    }
    let mut words = options.split_whitespace();
    while let Some(word) = words.next() {
        let value = if matches!(word, "-D" | "-U") { words.next() } else { None };
        if SHARED_OPTIONS.iter().any(|start| word.starts_with(start)) {
            shared.push(format!("{word}{}", value.unwrap_or_default()));
        }
    }
    // The compiler leaves this macro to the driver.
    let language = shared.iter().rev().find_map(|it| it.strip_prefix("-cl-std=CL"));
    let version = language.and_then(|it| it.replace('.', "").parse::<u8>().ok()).unwrap_or(12);
    let fixed = format!(
        "-x cl -cl-std=CL1.2 -target spir{} -fparse-all-comments -ferror-limit=20 \
         -Wno-unknown-warning-option -D__OPENCL_VERSION__={}0",
        if target.is_32_bit { "" } else { "64" },
        version.max(12)
    );
    let headers = format!("-isystem{}", headers.display());
    let fixed = fixed.split(' ').map(str::to_owned).chain([headers]);
    let fixed = fixed.chain(WARNINGS.map(|name| format!("-Wno-error={name}")));
    Ok(fixed.chain(shared).chain(own.iter().cloned()).collect())
}

/// Shows `visit` the text that compiles, and the root of its syntax.
pub fn compile<T>(
    clang: &Clang,
    mut text: Text,
    arguments: &[String],
    skips_bodies: bool,
    visit: impl FnOnce(&Text, Entity<'_>) -> Result<T>,
) -> Result<T> {
    let index = Index::new(clang, false, false);
    loop {
        let mut parser = index.parser(FILE);
        parser.arguments(arguments).skip_function_bodies(skips_bodies);
        let unit = parser.unsaved(&[Unsaved::new(FILE, text.as_str())]).parse().map_err(|why| {
            error!("libclang fails with the arguments `{}`: {why}", arguments.join(" "))
        })?;
        let diagnostics = unit.get_diagnostics();
        let said: String = diagnostics.iter().map(lines).collect();
        let log = text.log(&said);
        if diagnostics.iter().all(|it| it.get_severity() < Severity::Error) {
            cargo::warn(&log.to_string());
            return visit(&text, unit.get_entity());
        }
        let help = advice(&log);
        text = text.after_failure(log, help)?;
    }
}

/// As the compiler would print it, with its notes.
fn lines(diagnostic: &Diagnostic<'_>) -> String {
    let severity = match diagnostic.get_severity() {
        Severity::Ignored => return String::new(),
        Severity::Note => "note",
        Severity::Warning => "warning",
        Severity::Error | Severity::Fatal => "error",
    };
    let place = match diagnostic.get_location().get_presumed_location() {
        (_, 0, _) => String::new(),
        (file, line, column) => format!("{file}:{line}:{column}: "),
    };
    let notes: String = diagnostic.get_children().iter().map(lines).collect();
    format!("{place}{severity}: {}\n{notes}", diagnostic.get_text())
}

/// Later errors often follow from the first.
fn advice(log: &BuildLog) -> Option<String> {
    let first = log.diagnostics.iter().find(|it| it.severity == cl_hl::Severity::Error)?;
    let says = |starts: &[&str]| starts.iter().any(|start| first.message.starts_with(start));
    let name = first.message.split('\'').nth(1).unwrap_or_default();
    let is_newer = |line: &String| {
        ["_only pipe ", "queue_t", "atomic_int", "atomic_uint"].iter().any(|it| line.contains(it))
    };
    Some(if first.source_line.as_ref().is_some_and(is_newer) {
        "this may need `.option(\"-cl-std=CL2.0\")`".to_owned()
    } else if says(&["unknown type name", "use of undeclared identifier"]) {
        format!(
            "if `{name}` comes from the host, add `.define(\"{name}\", value)`; if from another file, put that first with `.file(path)`"
        )
    } else if name.starts_with("__has_include") {
        "`__has_include` sees an embedded file only in an #if, and by its name; write it so"
            .to_owned()
    } else if first.message.ends_with("in asm") {
        "for code that only one vendor's compiler takes, add `.check_bodies(false)`".to_owned()
    } else {
        return None;
    })
}
