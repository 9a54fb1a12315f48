//! Moving plain host memory at nearly the rate of pinned memory.
//!
//! A device with its own memory copies quickly only to and from pinned memory. A large transfer
//! therefore goes through a ring of pinned chunks: a [crew](crew) of threads copies between the
//! user's slice and the ring while the device copies between the ring and the buffer.

mod bytes;
mod crew;
mod pinned;
mod relay;

pub(crate) use bytes::prefer_huge_pages;
pub(crate) use pinned::PinnedBlock;
pub(crate) use relay::{Direction, Route};

use crate::device::{Device, Limits};
use crate::engine::{Lane, Shared};
use crate::error::Result;
use cl_core::QueueProperties;
use crew::Crew;
use parking_lot::{Mutex, MutexGuard};
use pinned::PinnedRanges;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

const MIB: usize = 1 << 20;
/// The ring grows by blocks of this size, up to one for every two threads.
const BLOCK_SIZE: usize = 4 * MIB;
/// Pinning a byte costs what staging saves on about this many.
const BYTES_PER_PINNED_BYTE: usize = 8;
/// The driver's own copy is as fast below this size, or with fewer threads.
const SMALLEST_TRANSFER: usize = 2 * MIB;
const FEWEST_THREADS: usize = 2;
/// More than this only wait for the bus.
const MOST_THREADS: usize = 16;

/// When `upload`, `write`, `read` and `download` go through pinned memory on several threads; see
/// [`ContextBuilder::staging`](crate::ContextBuilder::staging).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Staging {
    /// Where it pays: large transfers on a device with its own memory.
    #[default]
    Auto,
    /// At every size and on every device, for testing and measuring.
    Always,
    /// Never: no threads are started and no memory is pinned.
    Never,
}

/// A context's pinned memory, and what moves data through it.
pub(crate) struct Stager {
    mode: Staging,
    /// The caller's included.
    threads: usize,
    ring: Mutex<Ring>,
    /// By the address of the device's handle, made at first use. They never wait for other lanes.
    lanes: Mutex<BTreeMap<usize, Arc<Lane>>>,
    pinned: Arc<PinnedRanges>,
    shared: Arc<Shared>,
}

/// What one staged transfer at a time has to itself.
#[derive(Default)]
pub(crate) struct Ring {
    crew: Crew,
    blocks: Vec<PinnedBlock>,
    /// The bytes of all transfers that were worth staging.
    demand: usize,
}

impl Stager {
    pub fn new(shared: &Arc<Shared>, mode: Staging, threads: Option<usize>) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            mode,
            threads: threads.unwrap_or(MOST_THREADS).clamp(1, cores.min(MOST_THREADS)),
            ring: Mutex::default(),
            lanes: Mutex::default(),
            pinned: Arc::default(),
            shared: Arc::clone(shared),
        }
    }

    /// Whether `size` bytes at `host` would move faster through the ring.
    #[inline]
    pub fn suits(&self, device: &Limits, host: *const u8, size: usize) -> bool {
        let is_worth_it = match self.mode {
            Staging::Auto => {
                size >= SMALLEST_TRANSFER && self.threads >= FEWEST_THREADS && device.has_own_memory
            }
            Staging::Always => size > 0,
            Staging::Never => false,
        };
        is_worth_it && !self.pinned.contains(host)
    }

    /// The ring, unless it is busy for longer than `size` bytes take on the direct path.
    pub fn ring(&self, size: usize) -> Option<MutexGuard<'_, Ring>> {
        match self.mode {
            Staging::Always => Some(self.ring.lock()),
            _ => self.ring.try_lock_for(Duration::from_nanos(size as u64 / 8)),
        }
    }

    /// Grows the ring as far as the transfers so far and this one of `size` bytes pay for. False if
    /// it is busy or still empty.
    pub fn prepare(&self, device: &Device, size: usize) -> bool {
        let Some(mut ring) = self.ring(size) else { return false };
        ring.demand = ring.demand.saturating_add(size);
        let paid_for = (ring.demand / BYTES_PER_PINNED_BYTE / BLOCK_SIZE)
            .max(usize::from(self.mode == Staging::Always));
        let useful = size.div_ceil(BLOCK_SIZE).min(self.threads.div_ceil(2));
        while ring.blocks.len() < paid_for.min(useful) {
            match self.pin(device, BLOCK_SIZE) {
                Ok(block) => ring.blocks.push(block),
                Err(error) => {
                    // The transfer works without it, and the next try must be paid for anew.
                    error.log("pinning memory for transfers");
                    ring.demand = 0;
                    break;
                }
            }
        }
        !ring.blocks.is_empty()
    }

    /// `size` bytes of pinned memory with unspecified contents. `size` is not zero.
    pub fn pin(&self, device: &Device, size: usize) -> Result<PinnedBlock> {
        PinnedBlock::new(&self.lane(device)?, &self.pinned, size)
    }

    fn lane(&self, device: &Device) -> Result<Arc<Lane>> {
        let (mut lanes, key) = (self.lanes.lock(), device.as_core().as_raw().addr());
        if let Some(lane) = lanes.get(&key) {
            return Ok(Arc::clone(lane));
        }
        let core = self.shared.core.create_queue(device.as_core(), QueueProperties::empty())?;
        let lane = Lane::private(&self.shared, core, true);
        lanes.insert(key, Arc::clone(&lane));
        Ok(lane)
    }
}
