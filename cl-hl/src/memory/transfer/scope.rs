//! Transfers that borrow their host memory until the end of a scope.

use crate::context::{Context, Queue};
use crate::driver::{HostSlice, Rectangles};
use crate::engine::{Command, Fence, HostTransfer, Span};
use crate::error::Result;
use crate::lock::{Mutex, rank};
use std::marker::PhantomData;

/// Starts transfers that borrow their host memory; see [`Context::scope`].
pub struct Scope<'scope, 'env: 'scope> {
    ctx: &'env Context,
    pending: Mutex<rank::Fences, Vec<Fence>>,
    /// Invariant in both, or a borrow could be shortened to end before the scope does.
    borrows: PhantomData<(&'scope mut &'scope (), &'env mut &'env ())>,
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
        let drain = scopeguard::guard(&scope.pending, |pending| {
            let pending = std::mem::take(&mut *pending.lock());
            pending.iter().for_each(Fence::drain);
        });
        let result = transfers(&scope);
        drop(drain);
        result.and_then(|value| self.verdict().map(|()| value))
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
        let command = unsafe { Command::transfer(&transfer, transfer.host()) };
        let Some(fence) = queue.submit(&command)? else { return Ok(()) };
        let mut pending = self.pending.lock();
        pending.push(fence.clone());
        // Before the list grows, so that a long scope holds only what is in flight.
        if pending.len() >= 64 && pending.len() == pending.capacity() {
            pending.retain(|fence| !fence.poll().unwrap_or(false));
            let len = pending.len();
            pending.reserve(len);
        }
        drop(pending);
        fence.flush()
    }
}

debug_as!(for Scope<'_, '_>, |_| "Scope {{ .. }}");
