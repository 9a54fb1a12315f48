//! One transfer's way through the ring.
//!
//! The transfer is cut into chunks, each of which takes a slot of the ring and one command, and
//! these into pieces, which threads copy. Only the calling thread speaks to the driver.

use super::bytes::{self, HUGE_PAGE};
use super::{BLOCK_SIZE, Ring, Stager};
use crate::device::Device;
use crate::engine::{Command, Lane, Pool, Stamp};
use crate::error::Result;
use cl_core::{Blocking, Mem};
use std::collections::VecDeque;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};

const LARGEST_CHUNK: usize = 2 << 20;
/// With fewer chunks under way, the threads and the device wait for each other.
const FEWEST_SLOTS: usize = 8;
const PIECE_SIZE: usize = 128 << 10;
/// Waking a thread is worth it for this many bytes.
const BYTES_PER_THREAD: usize = 512 << 10;
/// How far ahead of the copies fresh memory is populated. Threads that fault on one huge page
/// together would each clear a page of their own.
const POPULATE_AHEAD: usize = 32 * HUGE_PAGE;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Write,
    Read,
    /// A read into memory that has never been touched.
    Download,
}

/// The two ends of a transfer.
#[derive(Clone, Copy)]
pub(crate) struct Route<'a> {
    pub direction: Direction,
    pub mem: &'a Mem,
    /// Into `mem`, in bytes.
    pub offset: usize,
    pub host: *mut u8,
    /// Not zero.
    pub size: usize,
}

/// What the threads share.
struct Relay<'a> {
    route: Route<'a>,
    chunk_size: usize,
    piece_size: usize,
    slots: Vec<Slot>,
    /// The first piece that nobody has taken.
    next_piece: AtomicUsize,
    /// The chunks before this one may be copied: the device is done with their slots.
    open_chunks: AtomicUsize,
    /// The first huge page of `route.host` that nobody has populated.
    next_page: AtomicUsize,
    is_over: AtomicBool,
    streams: bool,
}

struct Slot {
    start: *mut u8,
    /// Of the chunk that has it now.
    bytes_copied: AtomicUsize,
}

// SAFETY: each piece of the host's memory and of a slot goes to one thread, and changes hands
// through `open_chunks` and `bytes_copied`.
unsafe impl Sync for Relay<'_> {}

/// The commands that use the ring. However the transfer ends, they and the threads end with it.
struct InFlight<'a>(VecDeque<Arc<Stamp>>, &'a AtomicBool);

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        self.1.store(true, Relaxed);
        self.0.iter().for_each(|stamp| stamp.drain());
    }
}

impl Direction {
    pub fn verb(self) -> &'static str {
        if self == Self::Write { "write" } else { "read" }
    }
}

impl Stager {
    /// Moves the bytes through a [prepared](Self::prepare) ring. Nothing touches either end after this has returned; after an error, the
    /// destination holds a part of them.
    ///
    /// # Safety
    /// Both ends are valid for the route's size, and nothing that conflicts uses them meanwhile.
    pub unsafe fn relay(
        &self,
        ring: &mut Ring,
        route: Route<'_>,
        device: &Device,
        pool: &Pool,
    ) -> Result<()> {
        let lane = self.lane(device)?;
        // A command costs a fixed time, and the first or last chunk overlaps with nothing, so the
        // best size grows with the root of the whole.
        let ring_size = ring.blocks.len() * BLOCK_SIZE;
        let largest = LARGEST_CHUNK.min(ring_size / FEWEST_SLOTS);
        let chunk_size = 1 << (route.size.isqrt() * 512).min(largest).ilog2();
        let threads = (route.size / BYTES_PER_THREAD).clamp(1, self.threads);
        // Many threads are limited by the memory's bandwidth, and save some with a ring that stays
        // in the cache. Few are limited by their own waits for it.
        let keeps_ring_cached =
            route.direction == Direction::Write && threads > 8 && route.size >= 4 * ring_size;
        let starts = ring.blocks.iter().flat_map(|block| {
            (0..BLOCK_SIZE).step_by(chunk_size).map(|at| block.start().wrapping_add(at))
        });
        let slots = starts.map(|start| Slot { start, bytes_copied: AtomicUsize::new(0) });
        let relay = Relay {
            route,
            chunk_size,
            piece_size: PIECE_SIZE.min(chunk_size),
            slots: slots.take(route.size.div_ceil(chunk_size)).collect(),
            next_piece: AtomicUsize::new(0),
            open_chunks: AtomicUsize::new(0),
            next_page: AtomicUsize::new(0),
            is_over: AtomicBool::new(false),
            streams: !keeps_ring_cached,
        };
        ring.crew.run(threads - 1, &|| relay.help(), || relay.lead(&lane, pool))
    }
}

impl Relay<'_> {
    /// Keeps the device busy, and copies pieces in between.
    fn lead(&self, lane: &Arc<Lane>, pool: &Pool) -> Result<()> {
        let chunks = self.route.size.div_ceil(self.chunk_size);
        // How far the threads may be ahead of the device, and the device ahead of the threads.
        let (copy_ahead, send_ahead) = match self.route.direction {
            Direction::Write => (self.slots.len(), 0),
            Direction::Read | Direction::Download => (0, self.slots.len()),
        };
        let mut in_flight = InFlight(VecDeque::new(), &self.is_over);
        // How many chunks the threads have copied, the device was sent, and the device has copied.
        let (mut copied, mut sent, mut moved) = (0, 0, 0);
        let mut pause = Pause::default();
        self.open_chunks.store(copy_ahead, Release);
        while copied < chunks || moved < chunks {
            let counter = &self.slot(copied).bytes_copied;
            if copied < chunks && counter.load(Acquire) == self.size_of_chunk(copied) {
                counter.store(0, Relaxed);
                copied += 1;
            } else if sent < chunks.min(copied + send_ahead) {
                in_flight.0.extend(pool.with_room(|| self.send(lane, sent))?);
                lane.flush()?;
                sent += 1;
            } else if let Some(oldest) = in_flight.0.front() {
                if oldest.poll()? || !self.copy_a_piece() {
                    oldest.drain();
                    oldest.outcome()?;
                    in_flight.0.pop_front();
                    moved += 1;
                    self.open_chunks.store(moved + copy_ahead, Release);
                }
            } else if !self.copy_a_piece() {
                pause.take();
                continue;
            }
            pause = Pause::default();
        }
        Ok(())
    }

    fn help(&self) {
        let pieces = self.route.size.div_ceil(self.piece_size);
        let mut pause = Pause::default();
        while self.next_piece.load(Relaxed) < pieces && !self.is_over.load(Relaxed) {
            if self.populate_a_page() || self.copy_a_piece() {
                pause = Pause::default();
            } else {
                pause.take();
            }
        }
    }

    fn slot(&self, chunk: usize) -> &Slot {
        &self.slots[chunk % self.slots.len()]
    }

    fn size_of_chunk(&self, chunk: usize) -> usize {
        self.chunk_size.min(self.route.size - chunk * self.chunk_size)
    }

    /// Starts the device's copy of a chunk. A private lane gives every command a stamp.
    fn send(&self, lane: &Arc<Lane>, chunk: usize) -> Result<Option<Arc<Stamp>>> {
        let Route { direction, mem, offset, .. } = self.route;
        let offset = offset + chunk * self.chunk_size;
        let slot = ptr::slice_from_raw_parts_mut(self.slot(chunk).start, self.size_of_chunk(chunk));
        // SAFETY: the chunk lies inside the buffer, and the slot is the device's until it has ended.
        lane.submit(&Command::new(direction.verb(), &[]), |core, events| unsafe {
            if direction == Direction::Write {
                core.enqueue_write_buffer(mem, Blocking::No, offset, slot, events)
            } else {
                core.enqueue_read_buffer(mem, Blocking::No, offset, slot, events)
            }
        })
    }

    /// False if no piece is ready.
    fn copy_a_piece(&self) -> bool {
        let open = self.open_chunks.load(Acquire).saturating_mul(self.chunk_size);
        let Some(piece) = take_below(&self.next_piece, open.min(self.route.size), self.piece_size)
        else {
            return false;
        };
        let at = piece * self.piece_size;
        let (slot, size) =
            (self.slot(at / self.chunk_size), self.piece_size.min(self.route.size - at));
        // SAFETY: the piece lies inside the host's memory and inside its slot, which the device is
        // done with, and this thread alone has taken it.
        unsafe {
            let (host, pinned) = (self.route.host.add(at), slot.start.add(at % self.chunk_size));
            let (from, to) = if self.route.direction == Direction::Write {
                (host, pinned)
            } else {
                (pinned, host)
            };
            if self.streams {
                bytes::stream(from, to, size)
            } else {
                ptr::copy_nonoverlapping(from, to, size)
            }
        }
        slot.bytes_copied.fetch_add(size, Release);
        true
    }

    /// False if enough are populated for now.
    fn populate_a_page(&self) -> bool {
        let Route { direction: Direction::Download, host, size, .. } = self.route else {
            return false;
        };
        let skipped = host.addr().wrapping_neg() % HUGE_PAGE;
        let wanted =
            (self.next_piece.load(Relaxed) * self.piece_size).saturating_add(POPULATE_AHEAD);
        let whole = size.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        take_below(&self.next_page, wanted.min(whole), HUGE_PAGE)
            .map(|page| bytes::populate(host.wrapping_add(skipped + page * HUGE_PAGE), HUGE_PAGE))
            .is_some()
    }
}

/// Takes the next unit from `counter`, if it starts before `end`.
fn take_below(counter: &AtomicUsize, end: usize, unit: usize) -> Option<usize> {
    counter.fetch_update(Relaxed, Relaxed, |next| (next * unit < end).then_some(next + 1)).ok()
}

/// A wait for another thread or the device. Most are over sooner than a sleeping thread wakes.
#[derive(Default)]
struct Pause(Option<Instant>);

impl Pause {
    fn take(&mut self) {
        match self.0.get_or_insert_with(Instant::now).elapsed().as_micros() {
            ..50 => (0..32).for_each(|_| std::hint::spin_loop()),
            50..1000 => std::thread::yield_now(),
            _ => std::thread::sleep(Duration::from_micros(100)),
        }
    }
}
