//! Transfers that return when the data is there, and may therefore be staged.
//!
//! To others a staged transfer is one command. A bounced one really is. For a relayed one, a marker
//! on the user's queue waits for all that it comes after. If no conflicting command has been issued
//! by the time that ends, the transfer claims the resource and moves the data; a thread that issues
//! such a command now waits for that. Nothing is locked or claimed while the marker waits.

use crate::context::Queue;
use crate::driver::{Direction, HostSlice, Rectangles};
use crate::engine::{Command, Fence, HostTransfer, Span, Way};
use crate::error::Result;
use crate::system::{Advice, advise};
use crate::types::{ClType, element_size};
use std::time::Instant;

/// How often another thread may get in first before a transfer takes the direct way.
const TRIES: usize = 3;

/// An empty `Vec` with room for the elements of `span`, and their number.
pub(super) fn room_for<T: ClType>(span: Span<'_>) -> Result<(Vec<T>, usize)> {
    let (mut values, len) = (Vec::<T>::new(), span.bytes() / element_size::<T>());
    values.try_reserve_exact(len).map_err(|_| {
        error!(OutOfMemory, "the host cannot allocate {len} elements of {}", T::LAYOUT)
    })?;
    advise(values.as_mut_ptr().cast(), span.bytes(), Advice::HugePages);
    Ok((values, len))
}

impl Queue<'_> {
    pub(crate) fn write_span<T: ClType>(
        &self,
        to: Span<'_>,
        from: &[T],
        rectangles: Option<Rectangles>,
    ) -> Result<()> {
        self.transfer(&HostTransfer::new(to, HostSlice::source(from), rectangles)?)
    }

    pub(crate) fn read_span<T: ClType>(
        &self,
        from: Span<'_>,
        to: &mut [T],
        rectangles: Option<Rectangles>,
    ) -> Result<()> {
        self.transfer(&HostTransfer::new(from, HostSlice::target(to), rectangles)?)
    }

    pub(crate) fn download_span<T: ClType>(&self, from: Span<'_>) -> Result<Vec<T>> {
        let (mut values, len) = room_for(from)?;
        let room = HostSlice::fresh(&mut values.spare_capacity_mut()[..len]);
        self.transfer(&HostTransfer::new(from, room, None)?)?;
        // SAFETY: the read has succeeded, so every element is written.
        unsafe { values.set_len(len) };
        Ok(values)
    }

    fn transfer(&self, transfer: &HostTransfer<'_, '_>) -> Result<()> {
        // Behind a user event a transfer must take its place in the order now, not when that is set.
        let way =
            self.ctx.stager.way(self.limits(), transfer).filter(|_| !self.ctx.state.is_gated());
        let is_done = match way {
            Some(Way::Bounce) => self.bounce(transfer)?,
            Some(Way::Relay) => self.relay(transfer)?,
            None => false,
        };
        if !is_done {
            // SAFETY: the transfer borrows the host's memory, and the command is drained at once.
            let command = unsafe { Command::transfer(transfer, transfer.host()) };
            self.submit(&command)?.iter().for_each(Fence::drain);
        }
        self.ctx.verdict()
    }

    /// False leaves the transfer to the direct way.
    fn bounce(&self, transfer: &HostTransfer<'_, '_>) -> Result<bool> {
        let (host, size) = (transfer.host(), transfer.bytes());
        let writes = transfer.direction() == Direction::Write;
        let through = |pinned: *mut u8| {
            let (from, to) = if writes { (host, pinned) } else { (pinned, host) };
            // SAFETY: both have `size` bytes, and this runs only while no command uses the block.
            let copy = || unsafe { std::ptr::copy_nonoverlapping(from, to, size) };
            writes.then(copy);
            // SAFETY: the block is ours until this returns, and the command is drained at once.
            let command = unsafe { Command::transfer(transfer, pinned) };
            self.submit(&command)?.iter().for_each(Fence::drain);
            self.ctx.state.check()?;
            (!writes).then(copy);
            Ok(true)
        };
        let bounce = || self.ctx.stager.bounce(self.device_index, size, through);
        transfer.can_be_staged().then(bounce).flatten().unwrap_or(Ok(false))
    }

    /// False leaves the transfer to the direct way.
    fn relay(&self, transfer: &HostTransfer<'_, '_>) -> Result<bool> {
        let (ctx, size, command) = (self.ctx, transfer.bytes(), Command::stand_in(transfer));
        if !transfer.can_be_staged() || !ctx.stager.prepare(self.device_index, size) {
            return Ok(false);
        }
        let hazards = &transfer.span().resource().hazards;
        for _ in 0..TRIES {
            let writes_before = hazards.writes_so_far();
            let Some(marker) = self.state.submit(&command, &[], true)? else { break };
            marker.drain();
            ctx.state.check()?;
            let Some(mut ring) = ctx.stager.ring(size) else { break };
            let writes = transfer.direction() == Direction::Write;
            let Some(_claim) = hazards.claim(writes, writes_before) else { continue };
            let began = Instant::now();
            // SAFETY: the marker was accepted for the span and has ended, and the claim keeps
            // conflicting commands away.
            unsafe { ctx.stager.relay(&mut ring, transfer, self.device_index, &ctx.pool) }?;
            marker.stand_for(began.elapsed());
            self.note(&command, &marker);
            return Ok(true);
        }
        Ok(false)
    }
}
