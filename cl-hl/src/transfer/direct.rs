//! The checks and the driver call that every kind of host transfer shares.
//!
//! No transfer is enqueued as blocking: drivers report success for a blocking one that never ran.

use crate::engine::{Command, Stamp};
use crate::error::Result;
use crate::memory::{HostAccess, Span, View, ViewMut};
use crate::queue::Queue;
use crate::types::ClType;
use cl_core::{Blocking, Events};
use std::sync::Arc;

pub(crate) fn check_lengths(verb: &str, destination: usize, source: usize) -> Result<()> {
    if destination == source {
        return Ok(());
    }
    // An empty destination is most likely a `Vec` that was expected to grow.
    let way_out =
        if destination == 0 { "make the destination that long" } else { "slice the longer one" };
    Err(error!(
        Range,
        "{verb}: the destination has {destination} elements and the source has {source}; {way_out}"
    ))
}

impl Queue<'_> {
    /// Whether the host may use `span` as it `needs` to.
    pub(crate) fn check_host_use(
        &self,
        verb: &str,
        span: Span<'_>,
        needs: HostAccess,
    ) -> Result<()> {
        self.ctx.check_owns(span.ctx, "the buffer")?;
        span.allocation.permissions.host.check(verb, needs)
    }

    /// Starts a write, unless it is empty.
    ///
    /// # Safety
    /// `from` stays valid and unchanged until the stamp has ended.
    pub(crate) unsafe fn start_write<T: ClType>(
        &self,
        to: &ViewMut<'_, T>,
        from: *const [T],
    ) -> Result<Option<Arc<Stamp>>> {
        self.check_host_use("write", to.span, HostAccess::WriteOnly)?;
        check_lengths("write", to.len(), from.len())?;
        let Span { allocation, start, size, .. } = to.span;
        let uses = [allocation.track.write()];
        // SAFETY: the view is as long as `from`, and the command is ordered as a write.
        self.start_transfer(Command::moving("write", size, &uses), |core, events| unsafe {
            core.enqueue_write_buffer(&allocation.mem, Blocking::No, start, from, events)
        })
    }

    /// Starts a read, unless it is empty.
    ///
    /// # Safety
    /// `to` is the driver's until the stamp has ended.
    pub(crate) unsafe fn start_read<T: ClType>(
        &self,
        from: View<'_, T>,
        to: *mut [T],
    ) -> Result<Option<Arc<Stamp>>> {
        self.check_host_use("read", from.span, HostAccess::ReadOnly)?;
        check_lengths("read", to.len(), from.len())?;
        let Span { allocation, start, size, .. } = from.span;
        let uses = [allocation.track.read()];
        // SAFETY: the view is as long as `to`, whose elements accept any bits.
        self.start_transfer(Command::moving("read", size, &uses), |core, events| unsafe {
            core.enqueue_read_buffer(&allocation.mem, Blocking::No, start, to, events)
        })
    }

    /// Issues a command that uses host memory, unless it moves no bytes.
    pub(crate) fn start_transfer(
        &self,
        command: Command<'_>,
        enqueue: impl FnMut(&cl_core::Queue, Events<'_>) -> cl_core::Result<()>,
    ) -> Result<Option<Arc<Stamp>>> {
        (command.bytes > 0).then(|| self.submit_with_event(command, enqueue)).transpose()
    }

    /// Blocks until the driver is done with a transfer's host memory, and says how it went.
    pub(crate) fn finish_transfer(&self, stamp: Option<Arc<Stamp>>) -> Result<()> {
        if let Some(stamp) = stamp {
            stamp.drain();
        }
        self.ctx.verdict()
    }
}
