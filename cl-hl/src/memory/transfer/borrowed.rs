//! Transfers that borrow their host memory until the end of a scope. A blocking one ends with its
//! call, and may therefore be staged.
//!
//! To others a staged transfer is one command. A bounced one really is. For a relayed one, a marker
//! on the user's queue waits for all that it comes after. If no conflicting command has been issued
//! by the time that ends, the transfer claims the resource and moves the data; a thread that issues
//! such a command now waits for that. Nothing is locked or claimed while the marker waits.

use crate::context::{Context, Queue};
use crate::driver::{Direction, HostSlice, Rectangles};
use crate::engine::{Command, Fence, HostTransfer, Span, Way};
use crate::error::Result;
use crate::lock::{Mutex, rank};
use crate::system::{Advice, advise};
use crate::types::{ClType, element_size};
use cl_core::Blocking;
use scopeguard::ScopeGuard;
use smallvec::SmallVec;
use std::marker::PhantomData;
use std::time::Instant;

/// How often another thread may get in first before a transfer takes the direct way.
const TRIES: usize = 3;

/// Starts transfers that borrow their host memory; see [`Context::scope`].
pub struct Scope<'scope, 'env: 'scope> {
    ctx: &'env Context,
    pending: Mutex<rank::Fences, Fences>,
    /// Invariant in both, or a borrow could be shortened to end before the scope does.
    borrows: PhantomData<(&'scope mut &'scope (), &'env mut &'env ())>,
}

type Fences = SmallVec<[Fence; 1]>;

fn drain(pending: &Mutex<rank::Fences, Fences>) -> Fences {
    let pending = std::mem::take(&mut *pending.lock());
    pending.iter().for_each(Fence::drain);
    pending
}

impl Context {
    /// Runs `transfers`, which may start transfers on borrowed slices without waiting for each.
    /// All of them have ended when this returns, also after an error or a panic.
    ///
    /// ```
    /// let ctx = cl_hl::Context::new()?;
    /// let (up, down) = (ctx.queue()?, ctx.queue()?);
    /// let mut x = up.zeros::<i32>(3)?;
    /// let (data, mut back) = ([1, 2, 3], [0; 3]);
    /// ctx.scope(|s| {
    ///     s.write(&up, &mut x, &data)?;
    ///     s.read(&down, &x, &mut back)
    /// })?;
    /// assert_eq!(back, data);
    /// # Ok::<(), cl_hl::Error>(())
    /// ```
    pub fn scope<'env, R>(
        &'env self,
        transfers: impl for<'scope> FnOnce(&'scope Scope<'scope, 'env>) -> Result<R>,
    ) -> Result<R> {
        let scope = Scope { ctx: self, pending: Mutex::default(), borrows: PhantomData };
        // This waits also when the closure panics.
        let guard = scopeguard::guard(&scope.pending, |pending| drop(drain(pending)));
        let result = transfers(&scope);
        let ended = drain(ScopeGuard::into_inner(guard));
        result.and_then(|value| self.verdict(&ended).map(|()| value))
    }
}

impl<'scope> Scope<'scope, '_> {
    pub(crate) fn start(
        &self,
        queue: &Queue<'_>,
        span: Span<'_>,
        host: HostSlice<'scope>,
        rectangles: Option<Rectangles>,
    ) -> Result<()> {
        self.ctx.check_owns(queue.ctx, "the queue")?;
        let transfer = HostTransfer::new(span, host, rectangles)?;
        // SAFETY: the slice is borrowed until the scope has drained the fence.
        let command = unsafe { Command::transfer(&transfer, transfer.host(), Blocking::No) };
        let Some(fence) = queue.submit_awaited(&command)? else { return Ok(()) };
        let mut pending = self.pending.lock();
        // Before the list grows, so that a long scope holds only what is in flight.
        if pending.len() >= 64 && pending.len() == pending.capacity() {
            pending.retain(|old| {
                let is_needed = old.is_suspected() && !fence.answers_for(old);
                is_needed || !old.poll().unwrap_or(false)
            });
            let len = pending.len();
            pending.reserve(len);
        }
        pending.push(fence.clone());
        drop(pending);
        fence.flush()
    }
}

debug_as!(for Scope<'_, '_>, |_| "Scope {{ .. }}");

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
        let (host, size) = (transfer.host(), transfer.bytes());
        let run = |at: *mut u8, blocking| -> Result<_> {
            // SAFETY: it is given the slice or the pinned block below. Both are ours until this returns,
            // and the command is drained at once.
            let command = unsafe { Command::transfer(transfer, at, blocking) };
            Ok(self.submit_awaited(&command)?.inspect(Fence::drain))
        };
        let Some(way) = way else { return self.ctx.verdict(&run(host, Blocking::No)?) };
        let through = |pinned: *mut u8| -> Result<_> {
            let writes = transfer.direction() == Direction::Write;
            let (from, to) = if writes { (host, pinned) } else { (pinned, host) };
            // SAFETY: both have `size` bytes, and this runs only while no command uses the block.
            let copy = || unsafe { std::ptr::copy_nonoverlapping(from, to, size) };
            writes.then(copy);
            let fence = run(pinned, Blocking::No)?;
            self.ctx.state.check()?;
            (!writes).then(copy);
            Ok(fence)
        };
        // Each way may leave the transfer to the next.
        let mut fence = None;
        if let Way::Block = way {
            // An error may be a refusal or a failure halfway. The next way tells them apart.
            fence = run(host, Blocking::Yes).unwrap_or(None);
        }
        fence = match (fence, way) {
            (None, Way::Block | Way::Bounce) if transfer.can_be_staged() => {
                self.ctx.stager.bounce(self.device_index, size, through).unwrap_or(Ok(None))?
            }
            (None, Way::Relay) => self.relay(transfer)?,
            (fence, _) => fence,
        };
        if fence.is_none() {
            fence = run(host, Blocking::No)?;
        }
        self.ctx.verdict(&fence)
    }

    /// `None` leaves the transfer to the direct way.
    fn relay(&self, transfer: &HostTransfer<'_, '_>) -> Result<Option<Fence>> {
        let (ctx, size, command) = (self.ctx, transfer.bytes(), Command::stand_in(transfer));
        if !transfer.can_be_staged() || !ctx.stager.prepare(self.device_index, size) {
            return Ok(None);
        }
        let hazards = &transfer.span().resource().hazards;
        for _ in 0..TRIES {
            ctx.lookout.read_ahead(&self.state);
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
            return Ok(Some(marker));
        }
        Ok(None)
    }
}
