use super::directives::header_name;
use super::file::File;
use super::limits::{SIZE_LIMIT, limits, too_large};
use super::search::Sources;
use crate::error::{Error, Result};
use crate::program::workarounds::NAMES_OF_THE_WHOLE_SOURCE;
use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

const STOP: &str = "cl_hl_stop_";
const NAME: &str = "cl_hl_name";
/// How often the compiler may ask for more before a program counts as too large.
const MOST_ROUNDS: usize = 256;

/// The text that a driver compiles, and where each of its lines came from.
#[derive(Default)]
pub struct Snapshot {
    pub text: String,
    pub sources: Arc<Sources>,
    preface_len: usize,
    /// The stops that the compiler has reached, whose parts are in the text.
    reached: Vec<Reached>,
    stops: Vec<Stop>,
    /// What the library has added at the end. Its number follows those of the other files.
    appendix: Option<Arc<File>>,
    size_limit: usize,
    line_count: usize,
    stretches: Vec<Stretch>,
}

/// What it means if the compiler reaches an `#error` that [pasting](super::paste) has put in.
#[derive(Clone, Copy)]
pub(super) enum Stop {
    LeftOut,
    Flawed(usize),
    TooDeep {
        file: usize,
        line: usize,
    },
    /// An include that has no header, where the driver may not look for one.
    Missing {
        file: usize,
        index: usize,
    },
    /// The same for `#include MACRO`. The compiler is made to say what the macro stands for.
    Computed {
        file: usize,
        index: usize,
    },
}

/// The number of a stop, and for a computed include its header.
type Reached = (usize, Option<usize>);

/// From line `start` of the text on, the lines are those of `file` from `line` on. All count from 0.
struct Stretch {
    start: usize,
    file: usize,
    line: usize,
}

impl Snapshot {
    /// `preface` is whole lines that come first, and do not count towards the size.
    pub fn new(sources: Sources, preface: &str) -> Result<Self> {
        Self::begin(&Arc::new(sources), preface, Vec::new()).pasted(false)
    }

    fn begin(sources: &Arc<Sources>, preface: &str, reached: Vec<Reached>) -> Self {
        Self {
            text: preface.to_owned(),
            sources: Arc::clone(sources),
            preface_len: preface.len(),
            reached,
            size_limit: SIZE_LIMIT + preface.len(),
            line_count: preface.lines().count(),
            ..Self::default()
        }
    }

    /// The text to try next, if this one failed to build only because a part was left out.
    pub fn after_failure(&self, error: Error) -> Result<Self> {
        // What the compiler says after the first stop is about a text that is not the user's.
        let said = error.build_logs().iter().flat_map(|log| log.text.split(STOP).skip(1));
        let first = said.filter_map(|rest| rest.split_once('_')?.0.parse::<usize>().ok()).min();
        let files = &self.sources.files;
        match first.and_then(|number| Some((number, *self.stops.get(number)?))) {
            None => Err(self.explain(error)),
            Some((_, Stop::Flawed(file))) => Err(files[file].flaw.clone().unwrap_or(error)),
            Some((_, Stop::TooDeep { file, line })) => Err(files[file].refuse(
                line,
                0,
                &format!(
                    "includes are nested too deeply, as when a guard is missing; {}",
                    limits()
                ),
            )),
            Some((_, Stop::Missing { file, index })) => {
                Err(self.sources.missing(file, index, None))
            }
            Some((number, _)) if self.reached.iter().any(|it| it.0 == number) => Err(error),
            Some(_) if self.reached.len() == MOST_ROUNDS => Err(too_large(self.current_name())),
            Some((number, Stop::LeftOut)) => self.with_part(&self.sources, (number, None)),
            Some((number, Stop::Computed { file, index })) => {
                let told = |text: &str| {
                    let rest = text.split_once(&format!("{NAME}_{number}_"))?.1;
                    rest.lines().next().filter(|it| header_name(it).is_some()).map(str::to_owned)
                };
                let told = error.build_logs().iter().find_map(|log| told(&log.text));
                let (sources, header) = self.sources.with_computed(file, index, told)?;
                self.with_part(&Arc::new(sources), (number, Some(header)))
            }
        }
    }

    fn with_part(&self, sources: &Arc<Sources>, last: Reached) -> Result<Self> {
        let earlier = self.reached.iter().copied().filter(|earlier| earlier.0 < last.0);
        let preface = &self.text[..self.preface_len];
        Self::begin(sources, preface, earlier.chain([last]).collect()).pasted(false)
    }

    /// Adds the causes that the compiler cannot know of.
    fn explain(&self, mut error: Error) -> Error {
        let has_errors = error.build_logs().iter().any(|log| log.has_errors());
        let misses_file = error.build_logs().iter().any(|log| log.text.contains("file not found"));
        let undecoded =
            self.sources.files.iter().find_map(|file| Some((&file.name, file.undecoded_line? + 1)));
        if let Some((name, line)) = undecoded.filter(|_| has_errors) {
            error = error.with_help(format_args!(
                "{name}:{line} has bytes that are not UTF-8; save the file as UTF-8, or write them as escapes such as `\\351`"
            ));
        }
        let spaced = self.sources.search_options[0].iter().find(|option| option.contains('"'));
        match spaced.filter(|_| misses_file || !has_errors) {
            Some(option) => error.with_help(format_args!(
                "a computed #include needs `{option}`, and some drivers cannot search a folder with a space in its name; rename the folder, or include the header by its name"
            )),
            None => error,
        }
    }

    /// A marked copy with more text at each end. Neither has includes.
    pub fn between(&self, prelude: &str, appendix: File) -> Result<Self> {
        let mut copy = Self::begin(&self.sources, prelude, self.reached.clone());
        // The user's part is known to fit.
        copy.size_limit = usize::MAX;
        let mut copy = copy.pasted(true)?;
        let appendix = Arc::clone(copy.appendix.insert(Arc::new(appendix)));
        copy.continue_at(copy.sources.files.len(), 0)?;
        copy.push_lines(&appendix.text, appendix.line_count())?;
        Ok(copy)
    }

    fn file(&self, id: usize) -> Option<&File> {
        self.sources.files.get(id).or(self.appendix.as_ref()).map(|file| &**file)
    }

    fn current_name(&self) -> &str {
        self.stretches.last().and_then(|last| self.file(last.file)).map_or("", |file| &file.name)
    }

    pub(super) fn push_line(&mut self, line: &str) -> Result<()> {
        self.text.push_str(line);
        self.push_lines("\n", 1)
    }

    pub(super) fn push_lines(&mut self, text: &str, count: usize) -> Result<()> {
        if self.text.len() + text.len() > self.size_limit {
            return Err(too_large(self.current_name()));
        }
        self.text.push_str(text);
        self.line_count += count;
        Ok(())
    }

    /// The stop that would come next, if the compiler has reached it.
    pub(super) fn next_reached(&self) -> Option<Reached> {
        self.reached.iter().copied().find(|it| it.0 == self.stops.len())
    }

    /// Keeps the numbers of later stops, where one gives way to its part.
    pub(super) fn skip_stop(&mut self) {
        self.stops.push(Stop::LeftOut);
    }

    pub(super) fn push_stop(&mut self, stop: Stop) -> Result<()> {
        self.stops.push(stop);
        self.push_line(&format!("#error {STOP}{}_", self.stops.len() - 1))
    }

    /// A stop after which the compiler prints what `operand` expands to, and then gives up.
    pub(super) fn push_question(&mut self, stop: Stop, operand: &str) -> Result<()> {
        let number = self.stops.len();
        self.push_stop(stop)?;
        self.push_line("#define CL_HL_TEXT(cl_hl_x) #cl_hl_x")?;
        self.push_line("#define CL_HL_EXPANDED(cl_hl_x) CL_HL_TEXT(cl_hl_x)")?;
        // The mark is in two parts, so that it is whole only in the message and not in a quote of the line.
        self.push_line(&format!(
            "#pragma GCC error \"{NAME}\" \"_{number}_\" CL_HL_EXPANDED({operand})"
        ))?;
        self.push_line("#include <cl_hl_give_up>")
    }

    /// Says that the next line is `line` of `file`, both to the compiler and to `locate`.
    pub(super) fn continue_at(&mut self, file: usize, line: usize) -> Result<()> {
        let mut directive = format!("#line {} \"[{file}]", line + 1);
        let name = self.file(file).map_or("", |file| &file.name);
        let base_name = name.rsplit(['/', '\\']).next().unwrap_or_default();
        let plain = |c: char| if c.is_ascii_alphanumeric() || ".-".contains(c) { c } else { '_' };
        _ = write!(directive, "{}\"", base_name.chars().take(64).map(plain).collect::<String>());
        // The empty line ends a file whose last line is continued.
        self.push_line("")?;
        self.push_line(&directive)?;
        self.stretches.push(Stretch { start: self.line_count, file, line });
        Ok(())
    }

    /// The user's file and line, from 1, for the name and line in a driver's log.
    pub fn locate(&self, name: &str, line: usize) -> Option<(&File, usize)> {
        if NAMES_OF_THE_WHOLE_SOURCE.contains(&name) {
            let stretch = self.stretches.get(
                self.stretches.partition_point(|stretch| stretch.start < line).checked_sub(1)?,
            )?;
            let line = stretch.line.saturating_add(line - stretch.start);
            return Some((self.file(stretch.file)?, line));
        }
        // Some drivers put a folder in front.
        let number = || name.rsplit_once('[')?.1.split_once(']')?.0.parse().ok();
        let opened = self.sources.is_partial.then(|| self.opened_by_driver(Path::new(name)));
        Some((opened.flatten().or_else(|| self.file(number()?))?, line))
    }

    fn opened_by_driver(&self, path: &Path) -> Option<&File> {
        let is_it = |own: &Path| std::path::absolute(own).is_ok_and(|own| own == path);
        self.sources.files.iter().map(|it| &**it).find(|it| it.path.as_deref().is_some_and(is_it))
    }
}
