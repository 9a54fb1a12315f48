use super::discards::Discards;
use super::lane::{Command, Lane};
use super::stamp::Stamp;
use crate::error::Result;
use cl_core::Events;
use parking_lot::{Condvar, Mutex};
use smallvec::SmallVec;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Readers that are remembered before those that have ended are forgotten.
const READERS_BEFORE_THINNING: usize = 16;
/// How many readers of one allocation may run together on one out-of-order lane. Merging more with
/// a marker would not do: PoCL's markers wait for, and spend time on, every pending command.
const READERS_OUT_OF_ORDER: usize = 16;

/// What is known about the commands on one allocation.
#[derive(Default)]
pub(crate) struct Track {
    pub(super) history: Mutex<History>,
    /// The number of the open run that the history already names, plus one if as its writer; else
    /// zero. That run's commands need not lock the history. Another lane can conflict with the run
    /// only by sealing it, which retires the number under the lane's lock.
    pub(super) covered_by: AtomicU64,
    mapping: Mutex<Option<Mapping>>,
    unclaimed: Condvar,
    /// The bytes of the allocation, and what counts them if it is dropped while in use.
    memory: Option<(usize, Arc<Discards>)>,
}

/// How a command uses an allocation.
#[derive(Clone, Copy)]
pub(crate) struct Use<'a> {
    pub track: &'a Track,
    pub writes: bool,
}

#[derive(Default)]
pub(super) struct History {
    writer: Option<Arc<Stamp>>,
    /// Since the writer, the oldest first. An in-order lane has only its last one here.
    readers: SmallVec<[Arc<Stamp>; 2]>,
    /// How often the writer has been set.
    writes: u64,
    /// While there is a [`Claim`], whether it writes.
    claim: Option<bool>,
}

/// A use that the host carries out with commands of its own. Issuing a command that conflicts with
/// it blocks until it is dropped, so its holder must not wait for any user's command.
pub(crate) struct Claim<'a>(&'a Track);

type Unmap = Box<dyn FnMut(&cl_core::Queue, Events<'_>) -> cl_core::Result<()> + Send>;

struct Mapping {
    lane: Arc<Lane>,
    unmap: Unmap,
}

impl Track {
    pub(super) fn counted(bytes: usize, discards: &Arc<Discards>) -> Self {
        let mut track = Self::default();
        track.memory = Some((bytes, Arc::clone(discards)));
        track
    }

    pub fn read(&self) -> Use<'_> {
        Use { track: self, writes: false }
    }

    pub fn write(&self) -> Use<'_> {
        Use { track: self, writes: true }
    }

    /// For [`Use::claim`].
    pub fn writes_so_far(&self) -> u64 {
        self.history.lock().writes
    }

    /// Whether `test` holds for all that a new writer would come after.
    pub(super) fn all_stamps(&self, test: impl Fn(&Stamp) -> bool) -> bool {
        self.history.lock().conflicts(true).all(|stamp| test(stamp))
    }

    /// The commands on the allocation that are not known to have ended.
    pub fn unfinished(&self) -> Vec<Arc<Stamp>> {
        let mut stamps: Vec<_> = self.history.lock().conflicts(true).cloned().collect();
        stamps.retain(|stamp| !stamp.poll().unwrap_or(false));
        stamps
    }

    /// Remembers how to end the mapping that a writing command has just begun, so that the next
    /// use or the drop can do it if the guard is leaked.
    pub fn note_mapping(
        &self,
        lane: &Arc<Lane>,
        unmap: impl FnMut(&cl_core::Queue, Events<'_>) -> cl_core::Result<()> + Send + 'static,
    ) {
        *self.mapping.lock() = Some(Mapping { lane: Arc::clone(lane), unmap: Box::new(unmap) });
    }

    /// Ends the mapping, if there is one. After an error it is still there.
    pub fn end_mapping(&self) -> Result<()> {
        let mut mapping = self.mapping.lock();
        if let Some(Mapping { lane, unmap }) = &mut *mapping {
            let uses = [self.write()];
            lane.submit(&Command { ends_mapping: true, ..Command::new("unmap", &uses) }, unmap)?;
            *mapping = None;
        }
        Ok(())
    }
}

impl Drop for Track {
    fn drop(&mut self) {
        // The driver keeps a mapped object for ever, so one failure is not the last word.
        if let Err(error) = self.end_mapping().or_else(|_| self.end_mapping()) {
            error.log("dropping mapped memory");
        }
        if let Some((bytes, discards)) = &self.memory {
            discards.add(*bytes, self.unfinished());
        }
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.0.history.lock().claim = None;
        self.0.unclaimed.notify_all();
    }
}

impl<'a> Use<'a> {
    /// Takes over from a command with this use and an event that has ended, unless one that
    /// conflicts has been issued since. `writes_before` was asked for before that command.
    pub fn claim(self, writes_before: u64) -> Option<Claim<'a>> {
        let mut history = self.track.history.lock();
        let is_last = history.writes == writes_before + u64::from(self.writes)
            && (!self.writes || history.readers.is_empty());
        (is_last && history.claim.is_none()).then(|| {
            history.claim = Some(self.writes);
            Claim(self.track)
        })
    }

    #[cold]
    pub(super) fn wait_for_claim(self) {
        let mut history = self.track.history.lock();
        self.track.unclaimed.wait_while(&mut history, |history| history.is_claimed(self.writes));
    }

    #[inline]
    pub(super) fn is_covered_by(self, run: u64) -> bool {
        self.track.covered_by.load(Relaxed) | u64::from(!self.writes) == run | 1
    }
}

impl History {
    /// What a new command must come after.
    pub fn conflicts(&self, writes: bool) -> impl Iterator<Item = &Arc<Stamp>> {
        self.writer.iter().chain(self.readers.iter().filter(move |_| writes))
    }

    /// Whether a new command conflicts with a [`Claim`].
    pub fn is_claimed(&self, writes: bool) -> bool {
        self.claim.is_some_and(|claim_writes| claim_writes || writes)
    }

    /// The reader that a new one on `lane` takes the place of, and must therefore come after.
    pub fn displaced_on(&self, lane: &Lane) -> Option<&Arc<Stamp>> {
        self.place_on(lane).map(|index| &self.readers[index])
    }

    fn place_on(&self, lane: &Lane) -> Option<usize> {
        let most = if lane.in_order { 1 } else { READERS_OUT_OF_ORDER };
        let mut own = (0..self.readers.len()).rev().filter(|&i| self.readers[i].is_on(lane));
        own.nth(most - 1)
    }

    pub fn add(&mut self, stamp: &Arc<Stamp>, lane: &Lane, writes: bool) {
        if writes {
            self.writes += 1;
            self.readers.clear();
            self.writer = Some(Arc::clone(stamp));
            return;
        }
        if let Some(index) = self.place_on(lane) {
            self.readers.remove(index);
        } else if (self.readers.len() + 1).is_multiple_of(READERS_BEFORE_THINNING) {
            self.readers.retain(|reader| !reader.poll().unwrap_or(false));
        }
        self.readers.push(Arc::clone(stamp));
    }
}
