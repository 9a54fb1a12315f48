//! Transfers that are too small to share between threads still gain from pinned memory: drivers
//! hand those of plain memory to a thread of their own, which takes longer than the copy.

use super::stager::{BYTES_PER_PINNED_BYTE, SMALLEST_RELAY, Stager, Staging};
use std::time::Duration;

/// What a transfer saves however small it is, counted in bytes.
const LEAST_DEMAND: usize = 64 << 10;
/// The demand that pays for the block.
const PRICE: usize = SMALLEST_RELAY * BYTES_PER_PINNED_BYTE;

impl Stager {
    /// Has the next small transfer pin the block, paid for or not. After a refusal it must be paid.
    #[cfg(feature = "ops")]
    pub fn waive_bounce_price(&self) {
        let mut bounce = self.bounce.lock();
        if !std::mem::replace(&mut bounce.was_waived, true) {
            bounce.demand = PRICE;
        }
    }

    /// Runs `transfer` on pinned memory with room for `size` bytes, which is below the size that is
    /// relayed. `None` if that memory has not been paid for yet, or another thread has it.
    pub fn bounce<R>(
        &self,
        device: usize,
        size: usize,
        transfer: impl FnOnce(*mut u8) -> R,
    ) -> Option<R> {
        let mut bounce = self.bounce.try_lock_for(Duration::ZERO)?;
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
}
