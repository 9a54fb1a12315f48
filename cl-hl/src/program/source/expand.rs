//! Puts each header in the place of its `#include`. Conditions stay the compiler's business, so an
//! include that cannot be resolved is an error only if the compiler reaches it.

use super::directives::Directive;
use super::{DEPTH_LIMIT, File, Snapshot};
use crate::error::Result;
use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// What a program is made of.
#[derive(Default)]
pub struct Inputs {
    pub sources: Vec<File>,
    /// Headers in memory, found by their names.
    pub headers: Vec<File>,
    pub include_dirs: Vec<PathBuf>,
}

#[derive(Default)]
struct Expander {
    out: Snapshot,
    include_dirs: Vec<PathBuf>,
    in_memory: HashMap<PathBuf, usize>,
    on_disk: HashMap<PathBuf, usize>,
    resolved: HashMap<(usize, String, bool), Option<usize>>,
    /// For each open condition, the headers that it has surely included. Leaving these out when
    /// they guard themselves keeps the text from growing with every path through the includes.
    included: Vec<HashSet<usize>>,
    /// The one file that defines a macro, or `None` if others define or undefine it too.
    definers: HashMap<String, Option<usize>>,
}

impl Inputs {
    pub fn expand(self) -> Result<Snapshot> {
        let mut expander = Expander {
            include_dirs: self.include_dirs,
            included: vec![HashSet::new()],
            ..Expander::default()
        };
        for header in self.headers {
            expander
                .in_memory
                .insert(normalize(Path::new(&header.name)), expander.out.add_file(header));
        }
        for source in self.sources {
            let path =
                source.folder.as_ref().and_then(|_| std::fs::canonicalize(&source.name).ok());
            let file = expander.out.add_file(source);
            expander.on_disk.extend(path.map(|path| (path, file)));
            expander.expand(file, 0)?;
        }
        Ok(expander.out)
    }
}

/// A header's name without `.` and `..`.
fn normalize(name: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in name.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain
}

impl Expander {
    fn expand(&mut self, id: usize, depth: usize) -> Result<()> {
        let file = Arc::clone(&self.out.files[id]);
        let outline = &file.outline;
        let has_own_guard = outline.guard.as_ref().is_some_and(|guard| {
            self.definers.get(guard).is_none_or(|definer| *definer == Some(id))
        });
        if has_own_guard || outline.pragma_once {
            if self.included.iter().any(|headers| headers.contains(&id)) {
                return Ok(());
            }
            self.included.last_mut().map(|headers| headers.insert(id));
        }
        if outline.has_computed_include {
            self.leave_includes_to_driver(&file);
        }
        if outline.pragma_once {
            self.out.push_line(&format!("#ifndef CL_HL_ONCE_{id}"))?;
            self.out.push_line(&format!("#define CL_HL_ONCE_{id}"))?;
        }
        self.out.continue_at(id, 0)?;

        let (mut copied, mut has_included) = (0, false);
        for (index, (lines, directive)) in outline.directives.iter().enumerate() {
            let header = match directive {
                Directive::Include { name, quoted } => self.resolve(id, name, *quoted)?,
                _ => None,
            };
            let is_replaced = header.is_some() || *directive == Directive::PragmaOnce;
            self.copy(&file, copied..if is_replaced { lines.start } else { lines.end })?;
            copied = lines.end;
            match header {
                Some(_) if depth == DEPTH_LIMIT => self.out.push_line(&format!(
                    "#error includes are nested more than {DEPTH_LIMIT} deep"
                ))?,
                Some(header) => self.expand(header, depth + 1)?,
                None if has_own_guard && (index == 0 || index + 1 == outline.directives.len()) => {}
                None => self.note(id, directive),
            }
            has_included |= is_replaced;
            // A `#line` in a branch that the compiler skips has no effect.
            if is_replaced
                || has_included && matches!(directive, Directive::Else | Directive::EndIf)
            {
                self.out.continue_at(id, copied)?;
            }
        }
        self.copy(&file, copied..file.lines.len())?;
        if outline.pragma_once {
            self.out.push_line("")?;
            self.out.push_line("#endif")?;
        }
        Ok(())
    }

    fn copy(&mut self, file: &File, lines: std::ops::Range<usize>) -> Result<()> {
        file.lines[lines].iter().try_for_each(|line| self.out.push_line(line))
    }

    fn note(&mut self, id: usize, directive: &Directive) {
        match directive {
            Directive::If(_) => self.included.push(HashSet::new()),
            Directive::Else | Directive::EndIf if self.included.len() == 1 => {}
            Directive::Else => _ = self.included.last_mut().map(HashSet::clear),
            Directive::EndIf => _ = self.included.pop(),
            Directive::Define(name) => {
                _ = self
                    .definers
                    .entry(name.clone())
                    .or_insert(Some(id))
                    .take_if(|definer| *definer != id)
            }
            Directive::Undefine(name) => _ = self.definers.insert(name.clone(), None),
            Directive::Include { .. } => self.out.is_partial = true,
            Directive::PragmaOnce => {}
        }
    }

    fn leave_includes_to_driver(&mut self, file: &File) {
        self.out.is_partial = true;
        for folder in file.folder.iter().chain(&self.include_dirs) {
            if !self.out.folders_for_driver.contains(folder) {
                self.out.folders_for_driver.push(folder.clone());
            }
        }
    }

    fn resolve(&mut self, from: usize, name: &str, quoted: bool) -> Result<Option<usize>> {
        let key = (from, name.to_owned(), quoted);
        if let Some(&known) = self.resolved.get(&key) {
            return Ok(known);
        }
        let found = self.search(from, name, quoted)?;
        self.resolved.insert(key, found);
        Ok(found)
    }

    /// Headers in memory come first, then the including file's folder, then the include folders.
    fn search(&mut self, from: usize, name: &str, quoted: bool) -> Result<Option<usize>> {
        let includer = Arc::clone(&self.out.files[from]);
        let beside =
            Path::new(&includer.name).parent().filter(|_| quoted).map(|folder| folder.join(name));
        if let Some(&header) = beside
            .iter()
            .map(PathBuf::as_path)
            .chain([Path::new(name)])
            .find_map(|name| self.in_memory.get(&normalize(name)))
        {
            return Ok(Some(header));
        }
        let folders = includer.folder.iter().filter(|_| quoted).chain(&self.include_dirs);
        let absolute = Path::new(name).is_absolute().then(|| PathBuf::from(name));
        let Some(path) = absolute
            .into_iter()
            .chain(folders.map(|folder| folder.join(name)))
            .find(|path| path.is_file())
        else {
            return Ok(None);
        };
        let canonical = std::fs::canonicalize(&path)?;
        if let Some(&known) = self.on_disk.get(&canonical) {
            return Ok(Some(known));
        }
        let header = self.out.add_file(File::read(&path)?);
        self.on_disk.insert(canonical, header);
        Ok(Some(header))
    }
}
