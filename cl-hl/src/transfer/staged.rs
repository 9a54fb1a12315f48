//! Makes a [staged](crate::staging) transfer one command, as far as anybody else can tell.
//!
//! A marker on the user's queue waits for all that the transfer comes after. If no conflicting
//! command has been issued by the time it ends, the transfer claims the allocation and moves the
//! data; a thread that issues such a command now waits for that. Nothing is locked or claimed while
//! the marker waits.

use crate::engine::{Command, Use};
use crate::error::Result;
use crate::memory::{HostAccess, Span};
use crate::queue::Queue;
use crate::staging::{Direction, Route};
use std::time::Instant;

/// How often another thread may get in first before the transfer takes the direct path.
const TRIES: usize = 3;

impl Queue<'_> {
    /// Does a whole transfer by staging, or returns false and leaves it to the direct path.
    ///
    /// # Safety
    /// `host` is valid for the direction, and nothing that conflicts uses it during the call.
    pub(super) unsafe fn stage<T>(
        &self,
        direction: Direction,
        span: Span<'_>,
        host: *mut [T],
    ) -> Result<bool> {
        let (ctx, stager, size) = (self.ctx, &self.ctx.stager, span.size);
        // Behind a user event a transfer must take its place in the order now, not when that is set.
        if !stager.suits(self.limits(), host.cast(), size) || ctx.shared.gates.any_unset() {
            return Ok(false);
        }
        let (verb, writes) = (direction.verb(), direction == Direction::Write);
        self.check_host_use(
            verb,
            span,
            if writes { HostAccess::WriteOnly } else { HostAccess::ReadOnly },
        )?;
        // The direct path has the words for lengths that differ.
        if host.len() * size_of::<T>() != size || !stager.prepare(self.device(), size) {
            return Ok(false);
        }
        let (track, mem) = (&span.allocation.track, &*span.allocation.mem);
        let route = Route { direction, mem, offset: span.start, host: host.cast(), size };
        let uses = [Use { track, writes }];
        let command = Command { wants_event: true, ..Command::moving(verb, size, &uses) };
        for _ in 0..TRIES {
            let writes_before = track.writes_so_far();
            let Some(marker) = self.lane.submit(&command, cl_core::Queue::enqueue_marker)? else {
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
