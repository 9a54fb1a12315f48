//! What a compiler said, in terms of the user's own files.

use std::fmt;

/// What one device's compiler said about a program.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BuildLog {
    /// The name of the device.
    pub device: String,
    /// The driver's own text. Its file names and lines may not be the user's.
    pub text: String,
    /// The errors, warnings and notes in the text.
    pub diagnostics: Vec<Diagnostic>,
}

/// One message of a compiler. It prints with its source line and a caret.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How bad it is.
    pub severity: Severity,
    /// The path of the file, or the name that the source was given.
    pub file: String,
    /// The line in that file, from 1.
    pub line: usize,
    /// The byte in that line, from 1. It is 1 if the compiler names none.
    pub column: usize,
    /// What the compiler said.
    pub message: String,
    /// The text of the line, unless the driver found the file by itself.
    pub source_line: Option<String>,
}

/// How bad a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// More about the message before.
    Note,
    /// The program builds all the same.
    Warning,
    /// The program does not build.
    Error,
}

print_as!(Display for Severity, |severity, f| f.write_str(match severity {
    Self::Note => "note",
    Self::Warning => "warning",
    Self::Error => "error",
}));

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// Characters shown on each side of the caret; generated source has very long lines.
        const REACH: usize = 100;
        let Self { severity, file, line, column, message, .. } = self;
        write!(f, "{file}:{line}:{column}: {severity}: {message}")?;
        let Some(text) = &self.source_line else { return Ok(()) };
        let caret = text.char_indices().take_while(|(byte, _)| byte + 1 < *column).count();
        let before = caret.min(REACH);
        let window = || text.chars().skip(caret - before).take(before + REACH);
        let shown: String =
            window().map(|c| if is_invisible(c) { '\u{fffd}' } else { c }).collect();
        let indent: String =
            shown.chars().take(before).map(|c| if c == '\t' { c } else { ' ' }).collect();
        let number = format!("{line:5}");
        write!(f, "\n{number} | {shown}\n{:1$} | {indent}^", "", number.len())?;
        match window().find(|&c| is_invisible(c)) {
            Some(c) => {
                write!(f, " the line has the invisible character U+{:04X}; retype it", u32::from(c))
            }
            None => Ok(()),
        }
    }
}

/// What copying from a web page or a terminal leaves in code, and compilers do not name.
fn is_invisible(c: char) -> bool {
    let is_odd_space = c.is_whitespace() && c != ' ';
    c != '\t'
        && (c.is_control()
            || is_odd_space
            || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}'))
}

impl fmt::Display for BuildLog {
    /// The diagnostics, or the driver's text where they do not tell the whole story.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts: Vec<_> = self.diagnostics.iter().map(Diagnostic::to_string).collect();
        let unplaced_error = !self.has_errors() && self.text.to_lowercase().contains("error");
        if parts.is_empty() || unplaced_error {
            parts.push(self.text.trim().to_owned());
        }
        f.write_str(&parts.join("\n"))
    }
}

impl BuildLog {
    pub(crate) fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }
}
