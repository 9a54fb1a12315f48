//! The way out of a compiler's error, where it lies in how the program was set up.

use crate::error::{Diagnostic, Severity};

/// Compilers quote the name that an error is about.
pub(super) fn advice(diagnostic: &Diagnostic) -> Option<String> {
    let Diagnostic { severity: Severity::Error, message, file, source_line, .. } = diagnostic
    else {
        return None;
    };
    let quoted = message.split('\'').nth(1).unwrap_or_default();
    let name = quoted.split_once("struct ").map_or(quoted, |(_, name)| name);
    let says = |starts: &[&str]| starts.iter().any(|start| message.starts_with(start));
    let is_unknown_type = says(&["unknown type name", "incomplete definition of type"]);
    let is_unknown = is_unknown_type || says(&["use of undeclared identifier"]);
    let is_capitalized = name.starts_with(char::is_uppercase);
    let is_camel_case = is_capitalized && name.contains(char::is_lowercase);
    // Before OpenCL C 2.0 `pipe` is a name like any other, and the errors do not mention it.
    let has_pipe = source_line.as_ref().is_some_and(|line| line.contains("_only pipe "));

    Some(if file.contains('{') && file.contains("kernel ") {
        "`source` takes the name first, and then the text".to_owned()
    } else if let Some(name) = file.strip_prefix("<declare ").and_then(|it| it.strip_suffix('>')) {
        format!(
            "the device must have every type in `{name}` and lay it out as Rust does, and no macro may have the name of `{name}` or of a field"
        )
    } else if is_unknown && is_camel_case {
        format!("if `{name}` is a Rust struct, derive `ClType` and add `.declare::<{name}>()`")
    } else if is_unknown && is_capitalized {
        let or_struct = if is_unknown_type { "; if a Rust struct, `declare` it" } else { "" };
        format!("if `{name}` is a macro, add `.define(\"{name}\", value)`{or_struct}")
    } else if is_camel_case && says(&["typedef redefinition", "redefinition of"]) {
        format!("if the program has `.declare::<{name}>()`, remove that or the source's `{name}`")
    } else if is_unknown_type && (name == "queue_t" || name.starts_with("atomic_"))
        || has_pipe && (name == "pipe" || says(&["expected ')'"]))
    {
        "this needs `.option(\"-cl-std=CL2.0\")` or later, and a device that offers it".to_owned()
    } else if message.ends_with("file not found") {
        format!(
            "give `{name}` with `include_dir` or `header`; kernels have no C library to include"
        )
    } else if says(&["no matching function"]) && name.contains("write_image") {
        "an image is written only if it is declared `write_only` or `read_write`, and at integer coordinates".to_owned()
    } else {
        return None;
    })
}
