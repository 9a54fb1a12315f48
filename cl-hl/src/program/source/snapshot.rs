use super::File;
use super::file::check_size;
use crate::error::Result;
use crate::quirks::NAMES_OF_THE_WHOLE_SOURCE;
use std::fmt::Write;
use std::path::PathBuf;
use std::sync::Arc;

/// The text that a driver compiles, and where each of its lines came from.
#[derive(Clone, Default)]
pub struct Snapshot {
    pub text: String,
    pub files: Vec<Arc<File>>,
    /// An include was left to the driver, so `text` may not be all that it compiles.
    pub is_partial: bool,
    /// Where the driver should look for the includes that only it can work out.
    pub folders_for_driver: Vec<PathBuf>,
    line_count: usize,
    stretches: Vec<Stretch>,
}

/// From line `start` of the text on, the lines are those of `file` from `line` on. All count from 0.
#[derive(Clone)]
struct Stretch {
    start: usize,
    file: usize,
    line: usize,
}

impl Snapshot {
    pub fn add_file(&mut self, file: File) -> usize {
        self.files.push(Arc::new(file));
        self.files.len() - 1
    }

    pub(super) fn push_line(&mut self, line: &str) -> Result<()> {
        self.text.push_str(line);
        self.text.push('\n');
        self.line_count += 1;
        check_size(
            self.stretches.last().map_or("", |last| &self.files[last.file].name),
            self.text.len(),
        )
    }

    /// Says that the next line is `line` of `file`, both to the compiler and to `locate`.
    pub(super) fn continue_at(&mut self, file: usize, line: usize) -> Result<()> {
        let mut directive = format!("#line {} \"[{file}]", line + 1);
        let base_name = self.files[file].name.rsplit(['/', '\\']).next().unwrap_or_default();
        let plain = |c: char| if c.is_ascii_alphanumeric() || ".-".contains(c) { c } else { '_' };
        _ = write!(directive, "{}\"", base_name.chars().take(64).map(plain).collect::<String>());
        // The empty line ends a file whose last line is continued.
        self.push_line("")?;
        self.push_line(&directive)?;
        self.stretches.push(Stretch { start: self.line_count, file, line });
        Ok(())
    }

    /// A copy with one more file, which has no includes, at the end.
    pub fn with_appendix(&self, appendix: File) -> Result<Self> {
        let mut copy = self.clone();
        let file = copy.add_file(appendix);
        copy.continue_at(file, 0)?;
        Arc::clone(&copy.files[file]).lines.iter().try_for_each(|line| copy.push_line(line))?;
        Ok(copy)
    }

    /// The user's file and line, from 1, for the name and line in a driver's log.
    pub fn locate(&self, name: &str, line: usize) -> Option<(&File, usize)> {
        if NAMES_OF_THE_WHOLE_SOURCE.contains(&name) {
            let stretch = self.stretches.get(
                self.stretches.partition_point(|stretch| stretch.start < line).checked_sub(1)?,
            )?;
            return Some((
                &self.files[stretch.file],
                stretch.line.saturating_add(line - stretch.start),
            ));
        }
        // Some drivers put a folder in front.
        let (file, _) = name.rsplit_once('[')?.1.split_once(']')?;
        Some((self.files.get(file.parse::<usize>().ok()?)?, line))
    }
}
