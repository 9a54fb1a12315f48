//! When a transfer is staged, and the pinned memory for it.

use super::pinned::PinnedBlock;
use crate::device::Limits;
use crate::driver::{AddressRanges, Direction};
use crate::engine::context_state::ContextState;
use crate::engine::queue_state::QueueState;
use crate::engine::resource::HostTransfer;
use crate::error::{Result, log_failure};
use crate::lock::{Guard, Mutex, rank};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

const MIB: usize = 1 << 20;
/// The ring grows by blocks of this size, up to one for every two threads.
pub(super) const BLOCK_SIZE: usize = 4 * MIB;
/// Pinning a byte costs what staging saves on about this many.
const BYTES_PER_PINNED_BYTE: usize = 8;
/// Waking threads pays from this size on.
const SMALLEST_RELAY: usize = 2 * MIB;
/// Drivers put small writes into the command itself.
const SMALLEST_BOUNCED_WRITE: usize = 64 << 10;
/// From these sizes on, a driver's blocking call overlaps its own two copies and beats a bounce.
const SMALLEST_BLOCKING_READ: usize = 128 << 10;
const SMALLEST_BLOCKING_WRITE: usize = 512 << 10;
/// Keeps both ways within the reach of small tests.
const SMALLEST_FORCED_RELAY: usize = 4 << 10;
/// More than this only wait for the bus.
const MOST_THREADS: usize = 16;
/// What a transfer saves however small it is, counted in bytes.
const LEAST_DEMAND: usize = 64 << 10;
/// The demand that pays for the block that bounces them.
const PRICE: usize = SMALLEST_RELAY * BYTES_PER_PINNED_BYTE;

/// When blocking transfers, such as `write` and `download_image`, go through pinned memory; see
/// [`ContextBuilder::staging`](crate::ContextBuilder::staging).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Staging {
    /// Where it pays: on a device with its own memory.
    #[default]
    Auto,
    /// At every size and on every device, for testing and measuring.
    Always,
    /// Never: no threads are started and no memory is pinned.
    Never,
}

/// How a transfer goes through pinned memory.
#[derive(Clone, Copy)]
pub(crate) enum Way {
    /// Drivers hand plain memory to a thread of their own, which takes longer than a small copy.
    Bounce,
    /// The driver's blocking call if the transfer can start at once, and a bounce if not.
    Block,
    Relay,
}

/// A context's pinned memory, and what moves data through it.
pub(crate) struct Stager {
    mode: Staging,
    /// The caller's included.
    pub(super) threads: usize,
    ring: Mutex<rank::StagingRing, Ring>,
    bounce: Mutex<rank::Bounce, Bounce>,
    /// By the index of their device, made at first use. They never wait for other queues.
    queues: Mutex<rank::StagingQueues, BTreeMap<usize, Arc<QueueState>>>,
    pinned: Arc<AddressRanges>,
    context: Arc<ContextState>,
}

#[derive(Default)]
struct Bounce {
    /// `None` until it has been paid for, and while it is lent.
    block: Option<PinnedBlock>,
    is_pinned: bool,
    demand: usize,
    #[cfg(feature = "ops")]
    was_waived: bool,
}

/// What one staged transfer at a time has to itself.
#[derive(Default)]
pub(crate) struct Ring {
    /// They outlive a transfer, because starting them takes longer than moving several megabytes.
    pub(super) copy_threads: Option<rayon_core::ThreadPool>,
    pub(super) blocks: Vec<PinnedBlock>,
    /// The bytes of all transfers that were worth staging.
    demand: usize,
}

impl Stager {
    pub fn new(context: &Arc<ContextState>, mode: Staging, threads: Option<usize>) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            mode,
            threads: threads.unwrap_or(MOST_THREADS).clamp(1, cores.min(MOST_THREADS)),
            ring: Mutex::default(),
            bounce: Mutex::default(),
            queues: Mutex::default(),
            pinned: Arc::default(),
            context: Arc::clone(context),
        }
    }

    /// The way that is faster than the direct one, if there is any.
    #[inline]
    pub fn way(&self, device: &Limits, transfer: &HostTransfer<'_, '_>) -> Option<Way> {
        let (size, direction) = (transfer.bytes(), transfer.direction());
        let smallest_blocking = match direction {
            Direction::Write => SMALLEST_BLOCKING_WRITE,
            Direction::Read => SMALLEST_BLOCKING_READ,
            Direction::Download => usize::MAX,
        };
        let way = match (self.mode, size) {
            (Staging::Never, _) | (_, 0) => return None,
            (Staging::Always, ..SMALLEST_FORCED_RELAY) => Way::Bounce,
            (Staging::Always, _) => Way::Relay,
            _ if !device.has_own_memory => return None,
            (_, ..SMALLEST_BOUNCED_WRITE) if direction == Direction::Write => return None,
            (_, ..SMALLEST_RELAY) if size >= smallest_blocking && transfer.is_of_buffer() => {
                Way::Block
            }
            (_, ..SMALLEST_RELAY) => Way::Bounce,
            // One thread is no faster than the driver's.
            _ if self.threads == 1 => return None,
            _ => Way::Relay,
        };
        (!self.pinned.contains(transfer.host().addr()) && transfer.can_be_staged()).then_some(way)
    }

    /// The ring, unless it is busy for longer than `size` bytes take on the direct path.
    pub fn ring(&self, size: usize) -> Option<Guard<'_, rank::StagingRing, Ring>> {
        match self.mode {
            Staging::Always => Some(self.ring.lock()),
            _ => self.ring.try_lock_for(Duration::from_nanos(size as u64 / 8)),
        }
    }

    /// Grows the ring as far as the transfers so far and this one of `size` bytes pay for. False if
    /// it is busy or still empty.
    pub fn prepare(&self, device: usize, size: usize) -> bool {
        let Some(mut ring) = self.ring(size) else { return false };
        ring.demand = ring.demand.saturating_add(size);
        let paid_for = (ring.demand / BYTES_PER_PINNED_BYTE / BLOCK_SIZE)
            .max(usize::from(self.mode == Staging::Always));
        let useful = size.div_ceil(BLOCK_SIZE).min(self.threads.div_ceil(2));
        while ring.blocks.len() < paid_for.min(useful) {
            let Some(block) = self.pin_or_log(device, BLOCK_SIZE) else {
                // The next try must be paid for anew.
                ring.demand = 0;
                break;
            };
            ring.blocks.push(block);
        }
        !ring.blocks.is_empty()
    }

    /// Has the next small transfer pin the block, paid for or not. After a refusal it must be paid.
    #[cfg(feature = "ops")]
    pub fn waive_bounce_price(&self) {
        let mut bounce = self.bounce.lock();
        if !std::mem::replace(&mut bounce.was_waived, true) {
            bounce.demand = PRICE;
        }
    }

    /// Runs `transfer` on pinned memory with room for `size` bytes, if there is such. `None` also if
    /// it has not been paid for yet, or another thread has it.
    pub fn bounce<R>(
        &self,
        device: usize,
        size: usize,
        transfer: impl FnOnce(*mut u8) -> R,
    ) -> Option<R> {
        let mut bounce =
            self.bounce.try_lock_for(Duration::ZERO).filter(|_| size <= SMALLEST_RELAY)?;
        if !bounce.is_pinned {
            bounce.demand += size.max(LEAST_DEMAND);
            if self.mode != Staging::Always && bounce.demand < PRICE {
                return None;
            }
            bounce.demand = 0;
            bounce.block = self.pin_or_log(device, SMALLEST_RELAY);
            bounce.is_pinned = bounce.block.is_some();
        }
        let block = bounce.block.take()?;
        drop(bounce);
        let outcome = transfer(block.start());
        self.bounce.lock().block = Some(block);
        Some(outcome)
    }

    /// `size` bytes of pinned memory with unspecified contents. `size` is not zero.
    pub fn pin(&self, device: usize, size: usize) -> Result<PinnedBlock> {
        PinnedBlock::new(self.queue(device)?, &self.pinned, size)
    }

    /// A transfer works without.
    fn pin_or_log(&self, device: usize, size: usize) -> Option<PinnedBlock> {
        log_failure(self.pin(device, size), "pinning memory for transfers")
    }

    pub(super) fn queue(&self, device: usize) -> Result<Arc<QueueState>> {
        let mut queues = self.queues.lock();
        if let Some(queue) = queues.get(&device) {
            return Ok(Arc::clone(queue));
        }
        Ok(Arc::clone(queues.entry(device).or_insert(QueueState::private(&self.context, device)?)))
    }
}
