//! Where a program's files are: on the disk, or in the binary.

use super::file::File;
use crate::error::Result;
use std::path::{Component, Path, PathBuf};

#[derive(Clone, Copy, Debug, Default)]
pub enum Store {
    #[default]
    Disk,
    /// The disk, read as strictly as the embedded files will be.
    ToEmbed,
    Embedded(&'static Embedded),
}

/// Files in the binary, under the paths that they had. Those are [normalized](normalize).
pub struct Embedded {
    pub files: &'static [(&'static str, &'static [u8])],
    /// Further paths of those files, each with the first.
    pub links: &'static [(&'static str, &'static str)],
    /// What follows `#include`, what it expands to, and a [digest](super::expansions) of why.
    pub expansions: &'static [(&'static str, &'static str, u64)],
}

debug_as!(for Embedded, |it| "{:?}", Vec::from_iter(it.files.iter().map(|file| file.0)));

impl Embedded {
    fn find(&self, path: &Path) -> Option<(&'static str, &'static [u8])> {
        let path = normalize(path);
        let link = self.links.iter().find(|link| Path::new(link.0) == path);
        let path = link.map_or(&*path, |link| Path::new(link.1));
        self.files.iter().copied().find(|file| Path::new(file.0) == path)
    }
}

impl Store {
    /// Whether the driver cannot open the files, so that nothing may be left to it.
    pub fn hides_files(self) -> bool {
        !matches!(self, Self::Disk)
    }

    /// What all paths to the same file have in common, if there is such a file.
    pub(super) fn identify(self, path: &Path) -> Result<Option<PathBuf>> {
        Ok(match self {
            Self::Embedded(files) => files.find(path).map(|file| file.0.into()),
            _ => path.is_file().then(|| std::fs::canonicalize(path)).transpose()?,
        })
    }

    pub fn read(self, path: &Path) -> Result<File> {
        let embedded = if let Self::Embedded(files) = self { files.find(path) } else { None };
        embedded.map_or_else(|| File::read(path), |(_, bytes)| File::decode(path, bytes))
    }
}

/// A path without `.` and `..`.
pub fn normalize(name: &Path) -> PathBuf {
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
