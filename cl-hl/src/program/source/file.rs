use super::directives::{Outline, outline};
use super::limits::{SIZE_LIMIT, check_size};
use crate::error::{BuildLog, Diagnostic, Error, Result, Severity};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// One source text, from disk or from memory.
#[derive(Default)]
pub struct File {
    /// What diagnostics call it.
    pub name: String,
    /// Where it is, or was before it was embedded.
    pub path: Option<PathBuf>,
    /// Each line ends with `\n`.
    pub text: String,
    pub(super) outline: Outline,
    /// A driver that opens it reads the same text.
    pub(super) is_utf8: bool,
    /// The first line where code, and not a comment, has bytes that could not be decoded.
    pub(super) undecoded_line: Option<usize>,
    /// Why a header cannot be used. That matters only if the compiler reaches it.
    pub(super) flaw: Option<Error>,
    line_starts: OnceLock<Vec<u32>>,
}

impl File {
    pub fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(SIZE_LIMIT as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| {
                // Where a relative path leads depends on the folder that the program was started in.
                let whole = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
                Error::from(error).during(format_args!("reading {}", whole.display()))
            })?;
        Self::decode(path, &bytes)
    }

    pub(super) fn decode(path: &Path, bytes: &[u8]) -> Result<Self> {
        let name = path.display().to_string();
        check_size(&name, bytes.len())?;
        let (text, encoding, had_errors) = encoding_rs::UTF_8.decode(bytes);
        let file = Self::new(&name, &text)?;
        // In Shift JIS and Big5 a character may end in the byte of a backslash. At the end of a
        // comment, that would silently take the next line with it.
        if let Some(at) = file.text.find("\u{fffd}\\\n") {
            return Err(file.refuse_byte(at + 3, "the line ends in a character that is not UTF-8 and reads as a backslash; save the file as UTF-8"));
        }
        Ok(Self {
            path: Some(path.to_owned()),
            is_utf8: encoding == encoding_rs::UTF_8,
            undecoded_line: file.outline.replacement_in_code.filter(|_| had_errors),
            ..file
        })
    }

    pub fn new(name: &str, text: &str) -> Result<Self> {
        check_size(name, text.len())?;
        // Compilers accept a byte-order mark only at the very start of what they are given.
        let mut text =
            text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        let file = Self { outline: outline(&text), text, name: name.into(), ..Self::default() };
        if let Some(at) = file.text.find('\0') {
            return Err(file.refuse_byte(at, "a NUL character, where drivers stop reading; if this is UTF-16, save it as UTF-8 or with a byte-order mark"));
        }
        // It would swallow the start of the next file.
        if let Some((line, column)) = file.outline.unclosed_comment {
            return Err(file.refuse(line, column, "unterminated /* comment"));
        }
        Ok(file)
    }

    /// The outcome of reading a header, whose errors wait until it is included.
    pub fn header(name: &str, read: Result<Self>) -> Self {
        // It would pair with a conditional of the including file.
        let rule = "an #if and its #else and #endif must be in the same header";
        let flaw = match read {
            Ok(file) => match file.outline.unmatched {
                Some(line) => file.refuse(line, 0, rule),
                None => return file,
            },
            Err(flaw) => flaw,
        };
        Self { flaw: Some(flaw), name: name.into(), ..Self::default() }
    }

    /// Where its own includes are looked for first.
    pub(super) fn folder(&self) -> Option<&Path> {
        self.path.as_ref()?.parent()
    }

    pub fn line_count(&self) -> usize {
        self.outline.end.line
    }

    /// The text of a line, counting from 0.
    pub fn line(&self, line: usize) -> Option<&str> {
        let starts = self.line_starts.get_or_init(|| {
            let after_breaks = self.text.match_indices('\n').map(|(at, _)| at as u32 + 1);
            std::iter::once(0).chain(after_breaks).collect()
        });
        Some(self.text.get(*starts.get(line)? as usize..)?.split_once('\n')?.0)
    }

    fn refuse_byte(&self, at: usize, message: &str) -> Error {
        let before = &self.text[..at];
        let line_start = before.rfind('\n').map_or(0, |end| end + 1);
        self.refuse(before.matches('\n').count(), at - line_start, message)
    }

    /// An error like a compiler's, at a line and byte that count from 0.
    pub(super) fn refuse(&self, line: usize, column: usize, message: &str) -> Error {
        let diagnostic = Diagnostic {
            severity: Severity::Error,
            file: self.name.clone(),
            line: line + 1,
            column: column + 1,
            message: message.to_owned(),
            source_line: self.line(line).map(|text| text.replace('\0', " ")),
        };
        let log = BuildLog {
            device: String::new(),
            text: diagnostic.to_string(),
            diagnostics: vec![diagnostic],
        };
        error!(Build, "{log}").with_logs(vec![log])
    }
}
