//! Device memory that dropped buffers leave for new ones.

use super::discards::{ALLOWANCE, Discards, wait_for};
use super::history::Point;
use super::queue_state::QueueState;
use super::resource::Resource;
use crate::driver::Object;
use crate::error::{Error, ErrorKind, Result};
use crate::lock::{Guard, Mutex, rank};
use cl_core::{MemFlags, Status};
use std::collections::VecDeque;
use std::sync::Arc;

/// Keeps a search short.
const MOST_BUFFERS: usize = 256;
/// How many buffers of the right size one search asks the driver about.
const MOST_POLLS: usize = 4;

/// The memory of dropped buffers, which new ones of about the same size take over.
///
/// The oldest is released when the pool passes its [limit](crate::ContextBuilder::pool_limit), and
/// all of it before anything reports that the device is out of memory. The driver frees released
/// memory only when its commands have ended, so while over 32 MiB are in that state, making more
/// waits for the device. It does not wait while a queue waits for a user event.
///
/// ```
/// let ctx = cl_hl::Context::new()?;
/// let queue = ctx.queue()?;
/// for _ in 0..3 {
///     let _temporary = queue.zeros::<f32>(1024)?;
/// }
/// assert_eq!((ctx.pool().stats().hits, ctx.pool().stats().misses), (2, 1));
/// assert_eq!(ctx.pool().trim(), 4096);
/// # Ok::<(), cl_hl::Error>(())
/// ```
pub struct Pool {
    pub(crate) limit: usize,
    state: Mutex<rank::Pool, State>,
    pub(crate) discards: Arc<Discards>,
}

/// What a [`Pool`] holds and how well it has served.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PoolStats {
    /// Dropped buffers that it holds.
    pub buffers: usize,
    /// Their size.
    pub bytes: usize,
    /// The most bytes that it may hold.
    pub limit: usize,
    /// New buffers that it had memory for.
    pub hits: u64,
    /// New buffers that it could have held, but had no memory for.
    pub misses: u64,
}

#[derive(Default)]
struct State {
    /// The oldest first.
    spares: VecDeque<Spare>,
    bytes: usize,
    hits: u64,
    misses: u64,
}

/// What makes two of the driver's buffers interchangeable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct SizeClass {
    pub capacity: usize,
    pub flags: MemFlags,
    /// Memory that was made for one device would have to migrate to another.
    pub device_index: usize,
}

/// The hazards come along, so a new owner's commands are ordered after the old one's.
struct Spare {
    class: SizeClass,
    buffer: Box<Resource>,
}

impl State {
    fn of(&self, class: SizeClass) -> impl Iterator<Item = (usize, &Spare)> {
        self.spares.iter().enumerate().filter(move |(_, spare)| spare.class == class)
    }
}

impl Spare {
    /// Whether each of its commands is known to have ended, or is on `behind`.
    fn is_free(&self, behind: Option<&QueueState>) -> bool {
        let history = self.buffer.hazards.history.lock();
        history.all().all(|it| it.has_ended() || behind.is_some_and(|queue| it.is_on(queue.id())))
    }

    /// The same, after asking the driver. A run is sealed, or its end would never be known.
    fn is_found_free(&self, behind: Option<&QueueState>) -> bool {
        let mut others = self.buffer.hazards.unfinished();
        others.retain(|it| behind.is_none_or(|queue| !it.is_on(queue.id())));
        others.iter().for_each(|it| _ = it.seal());
        self.is_free(behind)
    }
}

impl Pool {
    pub(crate) fn new(limit: usize) -> Self {
        Self { limit, state: Mutex::default(), discards: Arc::default() }
    }

    /// The figures so far.
    pub fn stats(&self) -> PoolStats {
        let State { ref spares, bytes, hits, misses } = *self.state.lock();
        PoolStats { buffers: spares.len(), bytes, limit: self.limit, hits, misses }
    }

    /// Releases all that the pool holds, and returns how many bytes that was.
    pub fn trim(&self) -> usize {
        let mut state = self.state.lock();
        let (spares, bytes) = (std::mem::take(&mut state.spares), std::mem::take(&mut state.bytes));
        drop(state);
        drop(spares);
        bytes
    }

    /// A buffer whose commands have all ended, or are on `behind`: an in-order queue whose earlier
    /// commands the new owner would wait for anyway.
    pub(crate) fn take(
        &self,
        class: SizeClass,
        behind: Option<&QueueState>,
    ) -> Option<Box<Resource>> {
        let mut state = self.state.lock();
        let is_ready = |spare: &Spare| spare.class == class && spare.is_free(behind);
        let mut found = state.spares.iter().rposition(is_ready);
        if found.is_none() {
            (state, found) = self.look_closer(state, class, behind);
        }
        let spare = found.and_then(|index| {
            // It is usually the last, and `remove` is slower for that one too.
            if index + 1 == state.spares.len() {
                state.spares.pop_back()
            } else {
                state.spares.remove(index)
            }
        });
        if spare.is_some() {
            state.hits += 1;
            state.bytes -= class.capacity;
        } else {
            state.misses += 1;
        }
        drop(state);
        let buffer = spare?.buffer;
        // A fence may be the last share of its queue, whose release can block.
        let _past = buffer.hazards.history.lock().disown();
        Some(buffer)
    }

    /// Asks the driver about the oldest buffers of a class that has none known to be free.
    ///
    /// Where the pool has no room for one more of them, new memory would only push out the same,
    /// still in use. Waiting for the oldest costs no more than the wait that follows then.
    #[cold]
    fn look_closer<'a>(
        &'a self,
        mut state: Guard<'a, rank::Pool, State>,
        class: SizeClass,
        behind: Option<&QueueState>,
    ) -> (Guard<'a, rank::Pool, State>, Option<usize>) {
        let held = state.of(class).count() * class.capacity;
        let is_crowded = held > ALLOWANCE && held > self.limit - class.capacity;
        let oldest = state.of(class).next().filter(|_| is_crowded);
        if let Some(users) = oldest.map(|(_, spare)| spare.buffer.hazards.unfinished()) {
            drop(state);
            wait_for(&users);
            drop(users);
            state = self.state.lock();
        }
        let found = state.of(class).take(MOST_POLLS).find(|(_, spare)| spare.is_found_free(behind));
        let index = found.map(|(index, _)| index);
        (state, index)
    }

    /// Keeps a dropped buffer, if it can have a new owner. It is no larger than the limit.
    pub(crate) fn put(&self, class: SizeClass, mut buffer: Box<Resource>) {
        if !buffer.recycle() || buffer.end_mapping().is_err() {
            return;
        }
        let spare = Spare { class, buffer };
        let mut evicted = Vec::new();
        let mut state = self.state.lock();
        while (state.bytes > self.limit - spare.class.capacity
            || state.spares.len() >= MOST_BUFFERS)
            && let Some(oldest) = state.spares.pop_front()
        {
            state.bytes -= oldest.class.capacity;
            evicted.push(oldest);
        }
        state.bytes += spare.class.capacity;
        state.spares.push_back(spare);
        drop(state);
    }

    /// Counts the memory of `object` if it is dropped while in use.
    pub(crate) fn adopt(&self, object: Object) -> Resource {
        let mut resource = Resource::new(object);
        resource.discards = Some(Arc::clone(&self.discards));
        resource
    }

    /// Has the driver make new memory, once it is not keeping too much that was dropped.
    pub(crate) fn allocate(
        &self,
        size: usize,
        make: impl FnMut() -> Result<Object>,
    ) -> Result<Resource> {
        self.make_room_for(size, make).map(|object| self.adopt(object))
    }

    /// The same for what is no resource.
    pub(crate) fn make_room_for<R>(
        &self,
        size: usize,
        make: impl FnMut() -> Result<R>,
    ) -> Result<R> {
        self.discards.wait(size);
        self.with_room(make)
    }

    /// Runs `attempt`, and once more if it ran out of memory that the pool can give back. Some
    /// drivers allocate at a buffer's first use, so commands need this as much as creation does.
    #[inline(always)]
    pub(crate) fn with_room<R>(&self, mut attempt: impl FnMut() -> Result<R>) -> Result<R> {
        let mut may_retry = true;
        loop {
            match attempt() {
                Err(error) if may_retry && self.makes_room(&error) => may_retry = false,
                outcome => return outcome,
            }
        }
    }

    /// Trims if that may cure `error`, and says whether it has released anything.
    #[cold]
    fn makes_room(&self, error: &Error) -> bool {
        let is_out_of_memory = match error.kind() {
            ErrorKind::Driver => error.status() == Some(Status::OUT_OF_RESOURCES),
            kind => kind == ErrorKind::OutOfMemory,
        };
        is_out_of_memory && self.trim() > 0
    }
}

debug_as!(for Pool, |pool| "Pool({:?})", pool.stats());
