//! Brings the result of a reduction to the host. NVIDIA takes up to 70 µs longer to read even four
//! bytes into plain memory than into pinned memory, which is half the time of a large sum.
//! The queue pins memory for small reads only once many have paid for it; beside the build that a
//! first reduction needs, pinning at once costs little.

use super::element::Number;
use crate::error::Result;
use crate::staging::{Direction, PinnedBlock};
use crate::types::zeroed;
use crate::{Buffer, Queue};
use parking_lot::Mutex;
use std::{ptr, slice};

/// As many as threads have waited for results at once. Each has room for any [`Number`].
#[derive(Default)]
struct Spots(Mutex<Vec<PinnedBlock>>);

const SPOT_SIZE: usize = 2 * size_of::<u64>();

/// The one element of `result`.
pub(super) fn read_one<T: Number>(queue: &Queue<'_>, result: &Buffer<'_, T>) -> Result<T> {
    let ctx = queue.context();
    // Memory is pinned just where the context would do so for this read.
    if ctx.stager.way(queue.limits(), Direction::Read, ptr::null(), SPOT_SIZE).is_none() {
        let mut value = [zeroed()];
        return queue.read(result, &mut value).map(|()| value[0]);
    }
    let spots = &ctx.extra::<Spots>().0;
    let free = spots.lock().pop();
    let spot = free.map_or_else(|| ctx.stager.pin(queue.device(), SPOT_SIZE), Ok)?;
    // SAFETY: the spot is this call's alone, and has room for a `T` after the padding that aligns it.
    let value = unsafe {
        let place =
            spot.start().add(spot.start().addr().wrapping_neg() % align_of::<T>()).cast::<T>();
        place.write(zeroed());
        slice::from_raw_parts_mut(place, 1)
    };
    let value = queue.read(result, value).map(|()| value[0]);
    spots.lock().push(spot);
    value
}
