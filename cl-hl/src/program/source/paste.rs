//! Puts each header in the place of its `#include`.
//!
//! Done in full, that would give the compiler exactly what it would read from the files, but it
//! never ends for headers that include each other. So each file is pasted whole the first time, and
//! its repeats as far as a budget goes. A part that is left out is replaced by a **stop**: an
//! `#error` with a number. If a guard keeps the compiler away from every stop, the text was as good
//! as the full one. If it reaches one, the text is pasted again with that part in.

use super::directives::{Action, Directive};
use super::file::File;
use super::limits::{DEPTH_LIMIT, SIZE_LIMIT};
use super::lines::Place;
use super::snapshot::{Snapshot, Stop};
use crate::error::Result;
use std::borrow::Cow;
use std::sync::Arc;

/// The bytes of repeats that are pasted before the compiler asks for them, and after each time it has.
const BUDGET: usize = 1 << 20;
/// What our own directives around a piece of a file cost.
const BYTES_PER_PIECE: usize = 128;

/// The macro that a marked text defines at the start of a file, or of the branch of a conditional
/// that starts at this byte.
pub(super) fn mark(file: usize, byte: usize) -> String {
    format!("CL_HL_READ_{file}_{byte}")
}

#[derive(Default)]
struct Paster {
    out: Snapshot,
    is_marked: bool,
    /// The files are no longer those of the build, so the driver must not open them.
    is_stale: bool,
    /// How many stops that the compiler has reached lie behind. What came before the last of them
    /// may have been skipped, so the other fields start anew there.
    round: usize,
    /// For each file, whether it has been pasted outside a repeat.
    is_seen: Vec<bool>,
    /// The files that are being pasted.
    open: Vec<usize>,
    /// How many of those are repeats or lie inside one.
    open_repeats: usize,
    /// The bytes left for repeats.
    budget: usize,
    /// The bytes of all that has been copied.
    copied: usize,
}

impl Snapshot {
    /// Makes the text. A marked one has the same parts, and tells which of them the compiler reads.
    pub(super) fn pasted(self, is_marked: bool) -> Result<Self> {
        let sources = Arc::clone(&self.sources);
        let is_seen = vec![false; sources.files.len()];
        let is_stale = is_marked && sources.has_changed_on_disk();
        let mut paster =
            Paster { out: self, is_marked, is_stale, is_seen, budget: BUDGET, ..Paster::default() };
        sources.roots.iter().try_for_each(|&root| paster.file(root, 0))?;
        Ok(paster.out)
    }
}

impl Paster {
    /// Whether a part is to be pasted. If not, a stop has taken its place.
    fn admits(&mut self, is_cheap: bool) -> Result<bool> {
        if is_cheap {
            return Ok(true);
        }
        if self.out.next_reached().is_none() {
            return self.out.push_stop(Stop::LeftOut).map(|()| false);
        }
        self.out.skip_stop();
        // What nobody has asked for must not take the text over its limit.
        self.budget = BUDGET.min(SIZE_LIMIT.saturating_sub(self.copied) / 64);
        (self.round, self.open_repeats) = (self.round + 1, 0);
        self.is_seen.fill(false);
        self.open.clear();
        Ok(true)
    }

    fn is_repeat(&self, id: usize) -> bool {
        self.is_seen[id] || self.open_repeats > 0
    }

    fn include(&mut self, id: usize, (from, line): (usize, usize), depth: usize) -> Result<()> {
        if self.out.sources.files[id].flaw.is_some() {
            return self.out.push_stop(Stop::Flawed(id));
        }
        if depth > DEPTH_LIMIT {
            return self.out.push_stop(Stop::TooDeep { file: from, line });
        }
        // A file that includes itself ever deeper gets twice as far in each round.
        let most = if self.budget > 0 { 2 << self.round.min(6) } else { 1 };
        let within_itself = self.open.iter().filter(|&&open| open == id).count();
        if self.admits(self.open_repeats == 0 || within_itself < most)? {
            self.file(id, depth)
        } else {
            Ok(())
        }
    }

    fn file(&mut self, id: usize, depth: usize) -> Result<()> {
        let sources = Arc::clone(&self.out.sources);
        let (file, path) =
            (&sources.files[id], sources.handed_over.get(&id).filter(|_| !self.is_stale));
        if let Some(path) = path {
            // A driver on another machine does not have the file.
            self.out.push_line(&format!("#if __has_include(\"{path}\")"))?;
            self.out.push_line(&format!("#include \"{path}\""))?;
            self.out.push_line("#else")?;
        }
        if file.outline.has_once {
            self.out.push_line(&format!("#ifndef CL_HL_ONCE_{id}"))?;
        }
        let may_be_skipped = file.outline.has_once && self.is_repeat(id);
        if self.admits(!may_be_skipped || file.text.len() + BUDGET / 2 <= self.budget)? {
            if self.is_repeat(id) {
                self.open_repeats += 1;
            } else {
                self.is_seen[id] = true;
            }
            self.open.push(id);
            self.contents(id, file, depth)?;
            self.open.pop();
            self.open_repeats = self.open_repeats.saturating_sub(1);
        }
        for _ in 0..usize::from(file.outline.has_once) + usize::from(path.is_some()) {
            // The empty line ends a file whose last line is continued.
            self.out.push_line("")?;
            self.out.push_line("#endif")?;
        }
        Ok(())
    }

    fn contents(&mut self, id: usize, file: &File, depth: usize) -> Result<()> {
        let directives = &file.outline.directives;
        let once = format!("#define CL_HL_ONCE_{id}");
        if directives.first().is_some_and(|first| first.action == Action::Once) {
            self.out.push_line(&once)?;
        }
        if self.is_marked {
            self.out.push_line("")?;
            self.out.push_line(&format!("#define {}", mark(id, 0)))?;
        }
        self.out.continue_at(id, 0)?;

        let (mut copied, mut has_shifted, mut index) = (Place::default(), false, 0);
        while let Some(&Directive { start, end, ref action, branch_end }) = directives.get(index) {
            let header = self.out.sources.includes.get(&(id, index)).copied().flatten();
            let is_ours = self.out.sources.store.hides_files()
                && matches!(
                    action,
                    Action::Include(..) | Action::IncludeComputed(_) | Action::IncludeOtherwise
                );
            let mut shifts = header.is_some() || is_ours || *action == Action::Once;
            self.copy(id, copied, if shifts { start } else { end })?;
            (copied, index) = (end, index + 1);
            if let Some(header) = header {
                self.include(header, (id, start.line), depth + 1)?;
            } else if is_ours {
                self.include_unknown(id, index - 1, depth + 1)?;
            } else if *action == Action::Once && index > 1 {
                self.out.push_line(&once)?;
            } else if let Some(last) = branch_end {
                let size = directives[last].start.byte - end.byte;
                // A branch that is the whole file is seldom read twice, so it leaves some for others.
                let is_whole = index == 1 && last + 1 == directives.len();
                let needed = size + if is_whole { BUDGET / 2 } else { 0 };
                if !self.admits(self.open_repeats == 0 || needed <= self.budget)? {
                    (copied, index, shifts) = (directives[last].start, last, true);
                } else if self.is_marked {
                    self.out.push_line(&format!("#define {}", mark(id, end.byte)))?;
                    shifts = true;
                }
            }
            has_shifted |= shifts;
            // A `#line` in a branch that the compiler skips has no effect.
            if shifts || has_shifted && matches!(action, Action::Else | Action::EndIf) {
                self.out.continue_at(id, copied.line)?;
            }
        }
        self.copy(id, copied, file.outline.end)
    }

    /// For an include that the search has no header for, and that cannot be left to the driver.
    fn include_unknown(&mut self, file: usize, index: usize, depth: usize) -> Result<()> {
        let includer = Arc::clone(&self.out.sources.files[file]);
        let Directive { start, action, .. } = &includer.outline.directives[index];
        match (action, self.out.next_reached()) {
            (Action::IncludeComputed(_), Some((_, Some(header)))) => {
                self.out.skip_stop();
                self.include(header, (file, start.line), depth)
            }
            (Action::IncludeComputed(operand), _) => {
                self.out.push_question(Stop::Computed { file, index }, operand)
            }
            _ => self.out.push_stop(Stop::Missing { file, index }),
        }
    }

    fn copy(&mut self, id: usize, from: Place, to: Place) -> Result<()> {
        let sources = Arc::clone(&self.out.sources);
        let file = &sources.files[id];
        let mut text = Cow::from(&file.text[from.byte..to.byte]);
        for (test, answer) in sources.answers.get(&id).into_iter().flatten() {
            text = text.replace(&**test, answer).into();
        }
        self.copied += text.len() + BYTES_PER_PIECE;
        if self.open_repeats > 0 {
            self.budget = self.budget.saturating_sub(text.len() + BYTES_PER_PIECE);
        }
        if file.undecoded_line.is_none() {
            return self.out.push_lines(&text, to.line - from.line);
        }
        // An escape without digits is an error wherever the compiler uses it. The second one is
        // for when a backslash comes before.
        self.out.push_lines(&text.replace('\u{fffd}', "\\x\\x\u{fffd}"), to.line - from.line)
    }
}
