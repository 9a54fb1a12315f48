use super::report::{Name, Profile, ProfileTotal, TimedCommand, Track};
use crate::device::Device;
use crate::engine::{Command, Fence};
use crate::error::{Error, Result};
use crate::lock::{Mutex, rank};
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const MOST_COMMANDS: usize = 1 << 16;
/// Commands of further names are added up as one.
const MOST_NAMES: usize = 1 << 12;
/// How many events may gather before the ended ones are read and released.
const BATCH: usize = 256;

/// What a profiling queue remembers about its commands.
pub(crate) struct Journal {
    track: Arc<Track>,
    state: Mutex<rank::Journal, State>,
}

#[derive(Default)]
struct State {
    pending: Vec<(Fence, Name, usize)>,
    /// How many were still running at the last look.
    unended: usize,
    /// Ended commands that answer for all that may have come after a panic.
    suspected: Vec<Fence>,
    commands: VecDeque<TimedCommand>,
    totals: BTreeMap<Name, ProfileTotal>,
    /// Why a command is missing.
    failure: Option<Error>,
}

impl Journal {
    pub fn new(name: Option<String>, device: &Device) -> Arc<Self> {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let number = NEXT.fetch_add(1, Relaxed);
        let name = name.unwrap_or_else(|| format!("queue {number} on {device}"));
        Arc::new(Self { track: Arc::new(Track { number, name }), state: Mutex::default() })
    }

    pub fn add(&self, command: &Command<'_>, fence: &Fence) {
        let name = match command.kernel_name() {
            Some(kernel) => Name::Kernel(Arc::clone(kernel)),
            // Markers and barriers do no work.
            None if command.all_uses(|_, _| false) => return,
            None => Name::Verb(command.verb()),
        };
        let mut state = self.state.lock();
        state.pending.push((fence.clone(), name, command.bytes().unwrap_or(0)));
        if state.pending.len() >= 2 * state.unended + BATCH {
            // Some drivers run nothing until then. After a failure the events only gather longer.
            _ = fence.flush();
            state.read_ended(&self.track);
        }
    }

    /// Waits for the commands so far. It also gives those that may have come after a panic.
    pub fn profile(&self) -> Result<(Profile, Vec<Fence>)> {
        let pending = self.state.lock().pending.clone();
        pending.iter().try_for_each(|(fence, ..)| fence.wait())?;
        let mut state = self.state.lock();
        state.read_ended(&self.track);
        if let Some(failure) = &state.failure {
            return Err(failure.clone().during("reading the profile"));
        }
        let mut commands = Vec::from(state.commands.clone());
        commands.sort_by_key(|command| command.start);
        Ok((Profile { commands, totals: state.totals.clone() }, state.suspected.clone()))
    }

    pub fn clear(&self) {
        *self.state.lock() = State::default();
    }
}

impl State {
    fn read_ended(&mut self, track: &Arc<Track>) {
        for (fence, name, bytes) in std::mem::take(&mut self.pending) {
            if !fence.poll().unwrap_or(false) {
                self.pending.push((fence, name, bytes));
                continue;
            }
            match fence.times() {
                Ok([queued, start, end]) => {
                    let track = Arc::clone(track);
                    self.keep(TimedCommand { name, track, bytes, queued, start, end });
                }
                Err(error) => _ = self.failure.get_or_insert(error),
            }
            if fence.is_suspected() {
                self.suspected.retain(|old| !fence.answers_for(old));
                self.suspected.push(fence);
            }
        }
        self.unended = self.pending.len();
    }

    fn keep(&mut self, command: TimedCommand) {
        let has_room = self.totals.len() < MOST_NAMES || self.totals.contains_key(&command.name);
        let name = if has_room { command.name.clone() } else { Name::Verb("others") };
        let one = ProfileTotal { count: 1, time: command.duration(), bytes: command.bytes as u64 };
        self.totals.entry(name).or_default().add(one);
        if self.commands.len() == MOST_COMMANDS {
            self.commands.pop_front();
        }
        self.commands.push_back(command);
    }
}
