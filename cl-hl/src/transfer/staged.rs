//! Makes a [staged](crate::staging) transfer one command, as far as anybody else can tell.
//!
//! A bounced transfer is one. For a relayed one, a marker on the user's queue waits for all that it
//! comes after. If no conflicting command has been issued by the time that ends, the transfer claims
//! the allocation and moves the data; a thread that issues such a command now waits for that.
//! Nothing is locked or claimed while the marker waits.

use crate::engine::{Command, Use, enqueue_marker};
use crate::error::Result;
use crate::memory::{HostAccess, Span, View, ViewMut};
use crate::queue::Queue;
use crate::staging::{Direction, Route, Way};
use crate::types::ClType;
use std::ptr;
use std::time::Instant;

/// How often another thread may get in first before the transfer takes the direct path.
const TRIES: usize = 3;

impl Queue<'_> {
    /// Does a whole transfer by staging, or returns false and leaves it to the direct path.
    ///
    /// # Safety
    /// `host` is valid for the direction, and nothing that conflicts uses it during the call.
    #[inline]
    pub(super) unsafe fn stage<T: ClType>(
        &self,
        direction: Direction,
        view: View<'_, T>,
        host: *mut [T],
    ) -> Result<bool> {
        let Some(way) = self.ctx.stager.way(self.limits(), direction, host.cast(), view.span.size)
        else {
            return Ok(false);
        };
        // Behind a user event a transfer must take its place in the order now, not when that is set.
        if self.ctx.shared.gates.any_unset() {
            return Ok(false);
        }
        let needs = if direction == Direction::Write {
            HostAccess::WriteOnly
        } else {
            HostAccess::ReadOnly
        };
        self.check_host_use(direction.verb(), view.span, needs)?;
        // The direct path has the words for lengths that differ.
        if view.len() != host.len() {
            return Ok(false);
        }
        // SAFETY: by the caller's promise, and both ends have the same size.
        unsafe {
            match way {
                Way::Bounce => self.through_block(direction, view.span, host.cast()),
                Way::Relay => self.through_ring(direction, view.span, host.cast()),
            }
        }
    }

    /// # Safety
    /// As for [`stage`](Self::stage); `host` has the span's size.
    unsafe fn through_block(
        &self,
        direction: Direction,
        span: Span<'_>,
        host: *mut u8,
    ) -> Result<bool> {
        // SAFETY: the block has the room, and the driver is done with it when the stamp is drained.
        let transfer = |pinned: *mut u8| unsafe {
            let bytes = ptr::slice_from_raw_parts_mut(pinned, span.size);
            let stamp = if direction == Direction::Write {
                ptr::copy_nonoverlapping(host, pinned, span.size);
                self.start_write(&ViewMut::new(span), bytes)?
            } else {
                self.start_read(View::new(span), bytes)?
            };
            stamp.inspect(|stamp| stamp.drain());
            self.ctx.shared.check()?;
            if direction != Direction::Write {
                ptr::copy_nonoverlapping(pinned, host, span.size);
            }
            Ok(true)
        };
        self.ctx.stager.bounce(self.device(), span.size, transfer).unwrap_or(Ok(false))
    }

    /// # Safety
    /// As for [`through_block`](Self::through_block).
    unsafe fn through_ring(
        &self,
        direction: Direction,
        span: Span<'_>,
        host: *mut u8,
    ) -> Result<bool> {
        let (ctx, stager, size) = (self.ctx, &self.ctx.stager, span.size);
        if !stager.prepare(self.device(), size) {
            return Ok(false);
        }
        let (verb, writes) = (direction.verb(), direction == Direction::Write);
        let (track, mem) = (&span.allocation.track, &*span.allocation.mem);
        let route = Route { direction, mem, offset: span.start, host, size };
        let uses = [Use { track, writes }];
        let command = Command { wants_event: true, ..Command::moving(verb, size, &uses) };
        for _ in 0..TRIES {
            let writes_before = track.writes_so_far();
            let Some(marker) = self.lane.submit(&command, enqueue_marker)? else {
                break;
            };
            marker.drain();
            ctx.shared.check()?;
            let Some(mut ring) = stager.ring(size) else { break };
            let Some(_claim) = uses[0].claim(writes_before) else { continue };
            let began = Instant::now();
            // SAFETY: by the caller's promise, and the claim keeps conflicting commands away.
            unsafe { stager.relay(&mut ring, route, self.device(), &ctx.pool) }?;
            marker.stand_for(began.elapsed());
            self.note(&command, &marker);
            return Ok(true);
        }
        Ok(false)
    }
}
