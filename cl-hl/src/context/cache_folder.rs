//! A private folder of bounded size that processes share without locks.

use crate::system::private;
use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

const ENTRY: &str = "clhl";
const DRAFT: &str = "clhl-draft";
/// A draft as old as this has lost its writer. If not, that only costs the writer its entry.
const DRAFT_LIFE: Duration = Duration::from_secs(600);

pub(crate) struct CacheFolder {
    path: PathBuf,
    /// In bytes, for all entries together.
    limit: u64,
    first_read: Once,
}

/// An entry that others cannot see yet. Dropping it removes it.
pub(crate) struct Draft<'a> {
    folder: &'a CacheFolder,
    key: u128,
    path: PathBuf,
    file: File,
}

impl CacheFolder {
    /// `None` for an empty path.
    pub(super) fn new(path: &Path, limit: u64) -> Option<Self> {
        Some(Self { path: std::path::absolute(path).ok()?, limit, first_read: Once::new() })
    }

    fn entry(&self, key: u128) -> PathBuf {
        self.path.join(format!("{key:032x}.{ENTRY}"))
    }

    fn check_folder(&self) -> io::Result<()> {
        if private::is_folder_private(&self.path)? {
            return Ok(());
        }
        Err(io::Error::other(format!("others can write to it; {}", private::CURE)))
    }

    pub fn read(&self, key: u128) -> Option<Vec<u8>> {
        let path = self.entry(key);
        self.check_folder().ok()?;
        // Processes that only ever hit must clean up too.
        self.first_read.call_once(|| _ = self.list());
        // Opening a named pipe would block.
        fs::symlink_metadata(&path).ok().filter(Metadata::is_file)?;
        // Windows sets times only through a handle that may write.
        let file = OpenOptions::new().read(true).write(cfg!(windows)).open(&path).ok()?;
        // The open file is what counts, in case the folder has been swapped since the check.
        private::is_file_private(&file).ok()?.then_some(())?;
        let about = file.metadata().ok().filter(|it| it.len() <= self.limit)?;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(about.len().try_into().ok()?).ok()?;
        (&file).take(about.len()).read_to_end(&mut bytes).ok()?;
        _ = file.set_modified(SystemTime::now());
        Some(bytes)
    }

    pub fn draft(&self, key: u128) -> io::Result<Draft<'_>> {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let (process, number) = (std::process::id(), NEXT.fetch_add(1, Relaxed));
        let path = self.path.join(format!("{key:032x}-{process}-{number}.{DRAFT}"));
        let file = private::create_folder(&self.path)
            .and_then(|()| self.check_folder())
            .and_then(|()| private::create_file(&path))
            .map_err(|error| io::Error::other(format!("{}: {error}", self.path.display())))?;
        Ok(Draft { folder: self, key, path, file })
    }

    /// Removes the drafts of dead processes, and lists the rest by their last use, with their sizes.
    /// Files with other names are not ours.
    fn list(&self) -> io::Result<Vec<(SystemTime, u64, PathBuf)>> {
        let ours = |found: io::Result<fs::DirEntry>| {
            let found = found.ok()?;
            let name = found.file_name().into_string().ok()?;
            let (stem, extension) = name.split_once('.')?;
            u128::from_str_radix(stem.get(..32)?, 16).ok()?;
            let about = found.metadata().ok().filter(|_| [ENTRY, DRAFT].contains(&extension))?;
            let used = about.modified().ok()?;
            if extension == DRAFT && used.elapsed().is_ok_and(|age| age > DRAFT_LIFE) {
                fs::remove_file(found.path()).err()?;
            }
            Some((used, about.len(), found.path()))
        };
        let mut files: Vec<_> = fs::read_dir(&self.path)?.filter_map(ours).collect();
        files.sort_unstable();
        Ok(files)
    }

    /// Removes what was used longest ago.
    fn trim(&self) -> io::Result<()> {
        let mut total = 0u64;
        for (_, size, path) in self.list()?.iter().rev() {
            total = total.saturating_add(*size);
            if total > self.limit {
                // Another process may have been quicker.
                _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

impl Draft<'_> {
    /// Readers see the old entry or the new one. One that a crash cuts short fails its checksum.
    pub fn commit(mut self, bytes: &[u8]) -> io::Result<()> {
        let limit = self.folder.limit;
        if bytes.len() as u64 > limit {
            let size = bytes.len();
            return Err(io::Error::other(format!("{size} bytes are over the limit of {limit}")));
        }
        self.file.write_all(bytes)?;
        // The file system's own clock is coarser than the one that marks a use.
        _ = self.file.set_modified(SystemTime::now());
        fs::rename(&self.path, self.folder.entry(self.key))?;
        self.folder.trim()
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
}
