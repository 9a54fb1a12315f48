//! From a driver's build log to diagnostics on the user's own lines.

use super::advice::advice;
use super::source::Snapshot;
use crate::context::Context;
use crate::device::Device;
use crate::error::{BuildLog, Diagnostic, Error, ErrorKind, Severity};
use cl_core::{Status, info};

const SEVERITIES: [(&str, Severity); 4] = [
    ("fatal error: ", Severity::Error),
    ("error: ", Severity::Error),
    ("warning: ", Severity::Warning),
    ("note: ", Severity::Note),
];

/// What each device's compiler said about `program`, which was made from `source` if there is one.
pub(super) fn read_logs(
    ctx: &Context,
    program: &cl_core::Program,
    source: Option<&Snapshot>,
) -> Vec<BuildLog> {
    let log = |device: &Device| {
        let text = program
            .build_info(device.as_core(), info::build::LOG)
            .unwrap_or_else(|error| format!("(no log: {error})"));
        read(device, &text, source)
    };
    ctx.devices().iter().map(log).collect()
}

pub(super) fn read(device: &impl ToString, text: &str, source: Option<&Snapshot>) -> BuildLog {
    let lines = Vec::from_iter(text.lines());
    let parse = |at: usize| {
        parse(lines[at], source).or_else(|| parse_old_amd(lines[at], &lines[at + 1..], source))
    };
    let diagnostics = (0..lines.len()).filter_map(parse).collect();
    BuildLog { device: device.to_string(), text: text.to_owned(), diagnostics }
}

/// The error for a build, compilation or link that the driver refused.
pub(super) fn build_error(cause: cl_core::Error, options: &str, logs: Vec<BuildLog>) -> Error {
    let mut parts = Vec::new();
    match cause.status() {
        Some(
            Status::BUILD_PROGRAM_FAILURE
            | Status::COMPILE_PROGRAM_FAILURE
            | Status::LINK_PROGRAM_FAILURE,
        ) => {}
        Some(
            Status::INVALID_BUILD_OPTIONS
            | Status::INVALID_COMPILER_OPTIONS
            | Status::INVALID_LINKER_OPTIONS,
        ) => {
            parts.push(format!("the driver refuses the options `{options}`"));
        }
        Some(Status::COMPILER_NOT_AVAILABLE | Status::LINKER_NOT_AVAILABLE) => {
            let devices: Vec<_> = logs.iter().map(|log| log.device.as_str()).collect();
            return Error::from(cause)
                .with_kind(ErrorKind::Unsupported)
                .during(format_args!("{} cannot build programs", devices.join(", ")));
        }
        None if matches!(cause.cause(), cl_core::Cause::BadInput(_)) => {
            return error!(Build, "{cause} (the options are `{options}`)");
        }
        _ => return Error::from(cause).with_logs(logs),
    }
    // Devices that say the same are named together.
    let mut said: Vec<(String, Vec<&str>)> = Vec::new();
    // A driver may stop at the first device, and leave the others' logs empty.
    let has_text = |log: &BuildLog| !log.text.trim().is_empty();
    let all_are_silent = !logs.iter().any(has_text);
    for log in logs.iter().filter(|log| all_are_silent || has_text(log)) {
        let text = log.to_string();
        match said.iter_mut().find(|(earlier, _)| *earlier == text) {
            Some((_, devices)) => devices.push(&log.device),
            None => said.push((text, vec![&log.device])),
        }
    }
    parts.extend(said.iter().map(|(text, devices)| {
        let colon = if text.is_empty() { "" } else { ":\n" };
        format!("the program does not build for {}{colon}{text}", devices.join(" and "))
    }));
    // Later errors often follow from the first.
    let help = logs.iter().flat_map(|log| &log.diagnostics).find_map(advice);
    parts.extend(help.map(|help| format!("help: {help}")));
    if !logs.iter().any(BuildLog::has_errors) {
        parts.push(format!("({cause}, with the options `{options}`)"));
    }
    Error::new(ErrorKind::Build, parts.join("\n")).with_status(cause.status()).with_logs(logs)
}

/// Reads `file:2:6: error: text`, or PoCL's `error: file:2:6 <Spelling=...>: text`.
fn parse(line: &str, source: Option<&Snapshot>) -> Option<Diagnostic> {
    let leading = severity_of(line);
    let text = leading.map_or(line, |(_, rest)| rest);
    let (name, line, column, rest) = text.match_indices(':').find_map(|(at, _)| {
        let (line, rest) = text[at + 1..].split_once(':')?;
        let (column, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        Some((&text[..at], line.parse().ok()?, column.parse().ok()?, rest))
    })?;
    let rest =
        rest.strip_prefix(": ").or_else(|| Some(rest.strip_prefix(" <")?.split_once(">: ")?.1))?;
    let (severity, message) =
        leading.map(|(severity, _)| (severity, rest)).or_else(|| severity_of(rest))?;
    Some(diagnostic(severity, (name, line, column), message, source))
}

/// Reads `"file", line 2: error: text`. The text goes on in indented lines, up to the quoted code,
/// which has a caret under it.
fn parse_old_amd(line: &str, after: &[&str], source: Option<&Snapshot>) -> Option<Diagnostic> {
    let (name, rest) = line.strip_prefix('"')?.split_once("\", line ")?;
    let (line, rest) = rest.split_once(": ")?;
    let goes_on = |pair: &&[&str]| pair[0].starts_with("          ") && pair[1].trim() != "^";
    let mut text = rest.trim_start_matches("catastrophic ").trim_end().to_owned();
    text.extend(after.windows(2).take_while(goes_on).flat_map(|pair| [" ", pair[0].trim()]));
    let (severity, message) = severity_of(&text)?;
    Some(diagnostic(severity, (name, line.parse().ok()?, 1), message, source))
}

/// With the text that follows it.
fn severity_of(text: &str) -> Option<(Severity, &str)> {
    SEVERITIES.iter().find_map(|&(word, severity)| Some((severity, text.strip_prefix(word)?)))
}

fn diagnostic(
    severity: Severity,
    (name, line, column): (&str, usize, usize),
    message: &str,
    source: Option<&Snapshot>,
) -> Diagnostic {
    let (file, line, source_line) = match source.and_then(|source| source.locate(name, line)) {
        // A missing brace is found on the empty lines after the file's end.
        Some((file, line)) => {
            let line = line.min(file.line_count()).max(1);
            (file.name.clone(), line, file.line(line - 1).map(str::to_owned))
        }
        None => (name.to_owned(), line, None),
    };
    let message = message.trim_end().to_owned();
    Diagnostic { severity, file, line, column, message, source_line }
}

#[cfg(test)]
mod tests {
    use super::super::source::{File, Inputs};
    use super::*;

    #[test]
    fn every_drivers_form_leads_to_the_users_line() {
        let source = Inputs {
            sources: vec![File::new("dir/main.cl", "#include \"h.h\"\nfirst\nsecond").unwrap()],
            headers: vec![File::new("h.h", "in the header").unwrap()],
            ..Inputs::default()
        };
        let source = Snapshot::new(source.search("").unwrap(), "// a preface\n").unwrap();
        let physical = source.text.lines().position(|line| line == "second").unwrap() + 1;
        for line in [
            "error: [1]main.cl:3:2: no: way".to_owned(),
            "error: [1]main.cl:3:2 <Spelling=[0]h.h:1:1>: no: way".to_owned(),
            "C:\\temp/[1]main.cl:3:2: fatal error: no: way".to_owned(),
            format!("<kernel>:{physical}:2: error: no: way"),
        ] {
            let shown = parse(&line, Some(&source)).unwrap().to_string();
            assert_eq!(
                shown, "dir/main.cl:3:2: error: no: way\n    3 | second\n      |  ^",
                "{line}"
            );
        }
        assert_eq!(parse("  x = a ? 1:2:3;", Some(&source)), None);
    }
}
