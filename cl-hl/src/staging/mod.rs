//! Moving plain host memory at nearly the rate of pinned memory.
//!
//! A device with its own memory copies quickly only to and from pinned memory. A large transfer
//! therefore goes through a ring of pinned chunks: a [crew](crew) of threads copies between the
//! user's slice and the ring while the device copies between the ring and the buffer. A small
//! one is [bounced](bounce) off one block by the caller alone.

mod bounce;
mod bytes;
mod crew;
mod pinned;
mod relay;

pub(crate) use bytes::prefer_huge_pages;
pub(crate) use pinned::PinnedBlock;
pub(crate) use relay::{Direction, Route};

use crate::device::{Device, Limits};
use crate::engine::{AddressRanges, Lane, Shared};
use crate::error::Result;
use bounce::Bounce;
use cl_core::QueueProperties;
use crew::Crew;
use parking_lot::{Mutex, MutexGuard};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

const MIB: usize = 1 << 20;
/// The ring grows by blocks of this size, up to one for every two threads.
const BLOCK_SIZE: usize = 4 * MIB;
/// Pinning a byte costs what staging saves on about this many.
const BYTES_PER_PINNED_BYTE: usize = 8;
/// Waking threads pays from this size on.
const SMALLEST_RELAY: usize = 2 * MIB;
/// Drivers put small writes into the command itself.
const SMALLEST_BOUNCED_WRITE: usize = 64 << 10;
/// Keeps both ways within the reach of small tests.
const SMALLEST_FORCED_RELAY: usize = 4 << 10;
/// More than this only wait for the bus.
const MOST_THREADS: usize = 16;

/// When `upload`, `write`, `read` and `download` go through pinned memory; see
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
    Bounce,
    Relay,
}

/// A context's pinned memory, and what moves data through it.
pub(crate) struct Stager {
    mode: Staging,
    /// The caller's included.
    threads: usize,
    ring: Mutex<Ring>,
    bounce: Mutex<Bounce>,
    /// By the address of the device's handle, made at first use. They never wait for other lanes.
    lanes: Mutex<BTreeMap<usize, Arc<Lane>>>,
    pinned: Arc<AddressRanges>,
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
            bounce: Mutex::default(),
            lanes: Mutex::default(),
            pinned: Arc::default(),
            shared: Arc::clone(shared),
        }
    }

    /// The way that is faster than the direct one for `size` bytes at `host`, if there is any.
    #[inline]
    pub fn way(
        &self,
        device: &Limits,
        direction: Direction,
        host: *const u8,
        size: usize,
    ) -> Option<Way> {
        let way = match (self.mode, size) {
            (Staging::Never, _) | (_, 0) => return None,
            (Staging::Always, ..SMALLEST_FORCED_RELAY) => Way::Bounce,
            (Staging::Always, _) => Way::Relay,
            _ if !device.has_own_memory => return None,
            (_, ..SMALLEST_BOUNCED_WRITE) if direction == Direction::Write => return None,
            (_, ..SMALLEST_RELAY) => Way::Bounce,
            // One thread is no faster than the driver's.
            _ if self.threads == 1 => return None,
            _ => Way::Relay,
        };
        (!self.pinned.contains(host.addr())).then_some(way)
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
            let Some(block) = self.pin_or_log(device, BLOCK_SIZE) else {
                // The next try must be paid for anew.
                ring.demand = 0;
                break;
            };
            ring.blocks.push(block);
        }
        !ring.blocks.is_empty()
    }

    /// `size` bytes of pinned memory with unspecified contents. `size` is not zero.
    pub fn pin(&self, device: &Device, size: usize) -> Result<PinnedBlock> {
        PinnedBlock::new(&self.lane(device)?, &self.pinned, size)
    }

    /// A transfer works without.
    fn pin_or_log(&self, device: &Device, size: usize) -> Option<PinnedBlock> {
        self.pin(device, size).inspect_err(|error| error.log("pinning memory for transfers")).ok()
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
