//! One transfer's way through the ring.
//!
//! The transfer is cut into chunks, each of which takes a slot of the ring and one command, and
//! these into pieces, which threads copy. Only the calling thread speaks to the driver.

use super::stager::{BLOCK_SIZE, Ring, Stager};
use crate::driver::Direction;
use crate::engine::fence::Fence;
use crate::engine::pool::Pool;
use crate::engine::queue_state::QueueState;
use crate::engine::resource::{Command, HostTransfer, Span};
use crate::error::Result;
use crate::system::{Advice, HUGE_PAGE, advise};
use smallvec::SmallVec;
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

/// What the threads share.
struct Relay<'a> {
    direction: Direction,
    span: Span<'a>,
    host: *mut u8,
    /// Not zero.
    size: usize,
    chunk_size: usize,
    piece_size: usize,
    slots: Vec<Slot>,
    /// The first piece that nobody has taken.
    next_piece: AtomicUsize,
    /// The chunks before this one may be copied: the device is done with their slots.
    open_chunks: AtomicUsize,
    /// The first huge page of `host` that nobody has populated.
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

/// The commands of one chunk.
type Fences = SmallVec<[Fence; 1]>;

impl Stager {
    /// Moves the bytes through a [prepared](Self::prepare) ring. Nothing touches either end after
    /// this has returned; after an error, the destination holds a part of them.
    ///
    /// # Safety
    /// The transfer has a [way](Self::way), its span is of this context and not mapped, and no
    /// command that conflicts with it runs meanwhile.
    pub unsafe fn relay(
        &self,
        ring: &mut Ring,
        transfer: &HostTransfer<'_, '_>,
        device: usize,
        pool: &Pool,
    ) -> Result<()> {
        let (queue, direction, size) =
            (self.queue(device)?, transfer.direction(), transfer.bytes());
        // A command costs a fixed time, and the first or last chunk overlaps with nothing, so the
        // best size grows with the root of the whole.
        let ring_size = ring.blocks.len() * BLOCK_SIZE;
        let largest = LARGEST_CHUNK.min(ring_size / FEWEST_SLOTS);
        let chunk_size = 1 << (size.isqrt() * 512).min(largest).ilog2();
        let threads = (size / BYTES_PER_THREAD).clamp(1, self.threads);
        // Many threads are limited by the memory's bandwidth, and save some with a ring that stays
        // in the cache. Few are limited by their own waits for it.
        let keeps_ring_cached =
            direction == Direction::Write && threads > 8 && size >= 4 * ring_size;
        let starts = ring.blocks.iter().flat_map(|block| {
            (0..BLOCK_SIZE).step_by(chunk_size).map(|at| block.start().wrapping_add(at))
        });
        let slots = starts.map(|start| Slot { start, bytes_copied: AtomicUsize::new(0) });
        let relay = Relay {
            direction,
            span: transfer.span(),
            host: transfer.host(),
            size,
            chunk_size,
            piece_size: PIECE_SIZE.min(chunk_size),
            slots: slots.take(size.div_ceil(chunk_size)).collect(),
            next_piece: AtomicUsize::new(0),
            open_chunks: AtomicUsize::new(0),
            next_page: AtomicUsize::new(0),
            is_over: AtomicBool::new(false),
            streams: !keeps_ring_cached,
        };
        if threads > 1 && ring.copy_threads.is_none() {
            let builder = rayon_core::ThreadPoolBuilder::new().num_threads(self.threads - 1);
            ring.copy_threads = builder.thread_name(|_| "cl-hl staging".to_owned()).build().ok();
        }
        let lead = || relay.lead(&queue, pool);
        // The caller can do it all, if threads cannot be started or wake too late.
        let Some(helpers) = ring.copy_threads.as_ref().filter(|_| threads > 1) else {
            return lead();
        };
        let together = || {
            helpers.in_place_scope(|scope| {
                (1..threads).for_each(|_| scope.spawn(|_| relay.help()));
                lead()
            })
        };
        if rayon_core::current_thread_index().is_none() {
            return together();
        }
        // At the end of a scope, a thread of the user's own pool would run other jobs of that pool,
        // which may wait for the ring or the claim that it holds.
        std::thread::scope(|scope| {
            match std::thread::Builder::new().spawn_scoped(scope, together) {
                Ok(thread) => {
                    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                }
                Err(_) => lead(),
            }
        })
    }
}

impl Relay<'_> {
    /// Keeps the device busy, and copies pieces in between.
    fn lead(&self, queue: &Arc<QueueState>, pool: &Pool) -> Result<()> {
        let chunks = self.size.div_ceil(self.chunk_size);
        // How far the threads may be ahead of the device, and the device ahead of the threads.
        let (copy_ahead, send_ahead) = match self.direction {
            Direction::Write => (self.slots.len(), 0),
            Direction::Read | Direction::Download => (0, self.slots.len()),
        };
        // However the transfer ends, the threads and the commands that use the ring end with it.
        let mut in_flight = scopeguard::guard(VecDeque::<Fences>::new(), |commands| {
            self.is_over.store(true, Relaxed);
            commands.iter().flatten().for_each(Fence::drain);
        });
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
                let mut fences = Fences::new();
                let outcome = self.send(queue, pool, sent, &mut fences);
                in_flight.push_back(fences);
                outcome?;
                sent += 1;
            } else if let Some(oldest) = in_flight.front() {
                if oldest.last().map_or(Ok(true), Fence::poll)? || !self.copy_a_piece() {
                    oldest.iter().for_each(Fence::drain);
                    queue.context.check()?;
                    in_flight.pop_front();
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
        let pieces = self.size.div_ceil(self.piece_size);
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
        self.chunk_size.min(self.size - chunk * self.chunk_size)
    }

    /// Starts the device's copy of a chunk, which takes several commands if it ends inside a row or
    /// a slice of an image. Each command's fence goes to `fences`, also if a later one is refused.
    fn send(
        &self,
        queue: &Arc<QueueState>,
        pool: &Pool,
        chunk: usize,
        fences: &mut Fences,
    ) -> Result<()> {
        let (size, mut sent) = (self.size_of_chunk(chunk), 0);
        while sent < size {
            let piece = self.span.piece(chunk * self.chunk_size + sent, size - sent);
            let pinned = self.slot(chunk).start.wrapping_add(sent);
            // SAFETY: by the promise to `relay`, and the slot is the device's until this has ended.
            let command = unsafe { Command::chunk(piece, self.direction, pinned) };
            let fence = pool.with_room(|| queue.submit(&command, &[], true))?;
            fences.push(fence.ok_or_else(|| error!(Unsupported, "a chunk holds no whole pixel"))?);
            sent += piece.bytes();
        }
        queue.driver.flush()
    }

    /// False if no piece is ready.
    fn copy_a_piece(&self) -> bool {
        let open = self.open_chunks.load(Acquire).saturating_mul(self.chunk_size);
        let Some(piece) = take_below(&self.next_piece, open.min(self.size), self.piece_size) else {
            return false;
        };
        let at = piece * self.piece_size;
        let (slot, size) = (self.slot(at / self.chunk_size), self.piece_size.min(self.size - at));
        // SAFETY: the piece lies inside the host's memory and inside its slot, which the device is
        // done with, and this thread alone has taken it.
        unsafe {
            let (host, pinned) = (self.host.add(at), slot.start.add(at % self.chunk_size));
            let (from, to) =
                if self.direction == Direction::Write { (host, pinned) } else { (pinned, host) };
            if self.streams {
                stream(from, to, size)
            } else {
                ptr::copy_nonoverlapping(from, to, size)
            }
        }
        slot.bytes_copied.fetch_add(size, Release);
        true
    }

    /// False if enough are populated for now.
    fn populate_a_page(&self) -> bool {
        let &Self { direction: Direction::Download, host, size, .. } = self else {
            return false;
        };
        let skipped = host.addr().wrapping_neg() % HUGE_PAGE;
        let wanted =
            (self.next_piece.load(Relaxed) * self.piece_size).saturating_add(POPULATE_AHEAD);
        let whole = size.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        let page = take_below(&self.next_page, wanted.min(whole), HUGE_PAGE);
        let start = page.map(|page| host.wrapping_add(skipped + page * HUGE_PAGE));
        start.map(|start| advise(start, HUGE_PAGE, Advice::Populate)).is_some()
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

/// Copies past the cache, which saves reading the destination first.
///
/// # Safety
/// As for [`std::ptr::copy_nonoverlapping`].
#[cfg(target_arch = "x86_64")]
unsafe fn stream(from: *const u8, to: *mut u8, size: usize) {
    const LINE: usize = 64;
    let head = (to.addr().wrapping_neg() % LINE).min(size);
    let tail = size - (size - head) % LINE;
    // SAFETY: the three parts cover the caller's bytes. The middle is whole aligned lines of the
    // destination, and the fence orders its stores before whatever publishes them.
    unsafe {
        std::ptr::copy_nonoverlapping(from, to, head);
        if tail > head {
            std::arch::asm!(
                "2:",
                "movdqu {a}, [{from} + {at}]",
                "movdqu {b}, [{from} + {at} + 16]",
                "movdqu {c}, [{from} + {at} + 32]",
                "movdqu {d}, [{from} + {at} + 48]",
                "movntdq [{to} + {at}], {a}",
                "movntdq [{to} + {at} + 16], {b}",
                "movntdq [{to} + {at} + 32], {c}",
                "movntdq [{to} + {at} + 48], {d}",
                "add {at}, 64",
                "cmp {at}, {tail}",
                "jb 2b",
                "sfence",
                from = in(reg) from,
                to = in(reg) to,
                tail = in(reg) tail,
                at = inout(reg) head => _,
                a = out(xmm_reg) _,
                b = out(xmm_reg) _,
                c = out(xmm_reg) _,
                d = out(xmm_reg) _,
                options(nostack),
            );
        }
        std::ptr::copy_nonoverlapping(from.add(tail), to.add(tail), size - tail);
    }
}

#[cfg(not(target_arch = "x86_64"))]
use std::ptr::copy_nonoverlapping as stream;
