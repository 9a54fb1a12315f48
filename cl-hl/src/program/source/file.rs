use super::SIZE_LIMIT;
use super::directives::{Outline, outline};
use crate::diagnostic::{BuildLog, Diagnostic, Severity};
use crate::error::{Error, Result};
use std::io::Read;
use std::path::{Path, PathBuf};

/// One source text, from disk or from memory.
pub struct File {
    /// What diagnostics call it.
    pub name: String,
    /// Where its own includes are looked for first, if it came from disk.
    pub folder: Option<PathBuf>,
    pub lines: Vec<String>,
    pub(super) outline: Outline,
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
        let name = path.display().to_string();
        check_size(&name, bytes.len())?;
        let file = Self::new(&name, &encoding_rs::UTF_8.decode(&bytes).0)?;
        // In Shift JIS and Big5 a character may end in the byte of a backslash. At the end of a
        // comment, that would silently take the next line with it.
        if let Some(line) = file.lines.iter().position(|text| text.ends_with("\u{fffd}\\")) {
            return Err(file.refuse(line, file.lines[line].len() - 1, "the line ends in a character that is not UTF-8 and reads as a backslash; save the file as UTF-8"));
        }
        Ok(Self { folder: path.parent().map(Path::to_owned), ..file })
    }

    pub fn new(name: &str, text: &str) -> Result<Self> {
        check_size(name, text.len())?;
        // Compilers accept a byte-order mark only at the very start of what they are given.
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let lines: Vec<_> = text.lines().map(str::to_owned).collect();
        let file = Self { name: name.to_owned(), folder: None, outline: outline(&lines), lines };
        if let Some((line, column)) =
            file.lines.iter().enumerate().find_map(|(line, text)| Some((line, text.find('\0')?)))
        {
            return Err(file.refuse(line, column, "a NUL character, where drivers stop reading; if this is UTF-16, save it as UTF-8 or with a byte-order mark"));
        }
        // It would swallow the start of the next file.
        if let Some((line, column)) = file.outline.unclosed_comment {
            return Err(file.refuse(line, column, "unterminated /* comment"));
        }
        Ok(file)
    }

    /// An error like a compiler's, at a line and byte that count from 0.
    fn refuse(&self, line: usize, column: usize, message: &str) -> Error {
        let diagnostic = Diagnostic {
            severity: Severity::Error,
            file: self.name.clone(),
            line: line + 1,
            column: column + 1,
            message: message.to_owned(),
            source_line: self.lines.get(line).map(|text| text.replace('\0', " ")),
        };
        let log = BuildLog {
            device: String::new(),
            text: diagnostic.to_string(),
            diagnostics: vec![diagnostic],
        };
        error!(Build, "{log}").with_logs(vec![log])
    }
}

pub(super) fn check_size(name: &str, size: usize) -> Result<()> {
    if size <= SIZE_LIMIT {
        return Ok(());
    }
    Err(error!(
        Build,
        "{name}: the source, with its includes, is over the limit of {} MiB",
        SIZE_LIMIT >> 20
    ))
}
