//! What would be [left to the driver](super::handover), where it cannot open the files.

use super::directives::{Action, header_name};
use super::expansions::Definitions;
use super::search::Sources;
use super::store::Store;
use crate::error::{Error, Result};
use std::sync::Arc;

impl Sources {
    /// Finds what takes the place of each `__has_include` in a file.
    pub(super) fn answer_tests(&mut self, id: usize) -> Result<()> {
        let file = Arc::clone(&self.files[id]);
        for (test, is_in_macro) in &file.outline.header_tests {
            let name = test.split_once('(').and_then(|(_, rest)| header_name(rest.trim_start()));
            // A quoted name is looked for beside the file that uses the macro.
            let answer = match name.filter(|&(_, quoted)| !(quoted && *is_in_macro)) {
                Some(name) if self.find(id, name)?.is_some() => "1",
                Some(_) => "0",
                // This is an error only if the compiler reaches it.
                None => "__has_include_cannot_be_computed_in_an_embedded_file()",
            };
            self.answers.entry(id).or_default().insert(test.clone(), answer);
        }
        Ok(())
    }

    /// With the header of a computed include, which a compiler has `told` the name of.
    pub(super) fn with_computed(
        &self,
        file: usize,
        index: usize,
        told: Option<String>,
    ) -> Result<(Self, usize)> {
        let (mut grown, name) = (self.clone(), told.as_deref().and_then(header_name));
        let header = name.map(|name| grown.find(file, name)).transpose()?.flatten();
        let header = header.ok_or_else(|| self.missing(file, index, name.map(|it| it.0)))?;
        grown.follow(header)?;
        if let Action::IncludeComputed(operand) = &self.files[file].outline.directives[index].action
        {
            grown.told.entry(operand.clone()).or_default().extend(told);
        }
        Ok((grown, header))
    }

    /// The error for an include that has no header. A computed one may have been given a `name`.
    pub(super) fn missing(&self, file: usize, index: usize, name: Option<&str>) -> Error {
        let (file, directive) = (&self.files[file], &self.files[file].outline.directives[index]);
        let refuse = |message: &str| file.refuse(directive.start.line, 0, message);
        let name = match (&directive.action, name) {
            (Action::Include(name, _), _) => name,
            (_, Some(name)) => name,
            (Action::IncludeOtherwise, _) => {
                return refuse("an embedded file can use only #include");
            }
            _ => return refuse("the compiler gives no file's name for this #include"),
        };
        refuse(&format!("'{name}' file not found")).with_help(match self.store {
            Store::Embedded(_) => {
                "only embedded files are searched; generate the Rust again, and if a macro names this file, give it to `embed`"
            }
            _ => "give its folder to `include_dir`; kernels have no C library to include",
        })
    }

    /// The computed includes that a compiler has told of, and that no condition can change.
    pub fn expansions(&self, options: &str) -> Vec<(String, String, u64)> {
        let files = self.files.iter().enumerate().filter(|_| !self.told.is_empty());
        let files = files.map(|(id, file)| (&**file, self.roots.contains(&id)));
        let definitions = Definitions::of(files, options);
        let sure = self.told.iter().filter_map(|(operand, names)| {
            let name = names.first().filter(|_| names.len() == 1)?;
            Some((operand.to_string(), name.clone(), definitions.digest(operand)?))
        });
        sure.collect()
    }
}
