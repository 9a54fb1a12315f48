use crate::context::Context;
use crate::engine::Stamp;
use crate::error::Result;
use crate::memory::{AsView, AsViewMut};
use crate::queue::Queue;
use crate::types::ClType;
use parking_lot::Mutex;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

/// Starts transfers that borrow their host memory; see [`Context::scope`].
pub struct Scope<'scope, 'env: 'scope> {
    ctx: &'env Context,
    pending: Mutex<Vec<Arc<Stamp>>>,
    /// Invariant in both, or a borrow could be shortened to end before the scope does.
    borrows: PhantomData<(&'scope mut &'scope (), &'env mut &'env ())>,
}

/// Waits for a scope's transfers, also when its closure panics.
struct Drain<'a>(&'a Mutex<Vec<Arc<Stamp>>>);

impl Drop for Drain<'_> {
    fn drop(&mut self) {
        std::mem::take(&mut *self.0.lock()).iter().for_each(|stamp| stamp.drain());
    }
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
        let drain = Drain(&scope.pending);
        let result = transfers(&scope);
        drop(drain);
        result.and_then(|value| self.verdict().map(|()| value))
    }
}

impl<'scope> Scope<'scope, '_> {
    /// Starts copying `from` into a buffer or view, which is borrowed for this call only.
    pub fn write<T: ClType>(
        &'scope self,
        queue: &Queue<'_>,
        to: &mut impl AsViewMut<T>,
        from: &'scope [T],
    ) -> Result<()> {
        // SAFETY: the slice is borrowed until the scope has drained the stamp.
        self.start(queue, || unsafe { queue.start_write(&to.as_view_mut(), from) })
    }

    /// Starts copying a buffer or view, which is borrowed for this call only, into `to`.
    pub fn read<T: ClType>(
        &'scope self,
        queue: &Queue<'_>,
        from: &impl AsView<T>,
        to: &'scope mut [T],
    ) -> Result<()> {
        // SAFETY: the slice is borrowed exclusively until the scope has drained the stamp.
        self.start(queue, || unsafe { queue.start_read(from.as_view(), to) })
    }

    /// Starts a transfer on `queue`, whose stamp is drained before the scope ends.
    pub(crate) fn start(
        &self,
        queue: &Queue<'_>,
        transfer: impl FnOnce() -> Result<Option<Arc<Stamp>>>,
    ) -> Result<()> {
        self.ctx.check_owns(queue.ctx, "the queue")?;
        let Some(stamp) = transfer()? else { return Ok(()) };
        let mut pending = self.pending.lock();
        pending.push(Arc::clone(&stamp));
        // Before the list grows, so that a long scope holds only what is in flight.
        if pending.len() >= 64 && pending.len() == pending.capacity() {
            pending.retain(|stamp| !stamp.poll().unwrap_or(false));
            let len = pending.len();
            pending.reserve(len);
        }
        drop(pending);
        stamp.flush()
    }
}

impl fmt::Debug for Scope<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scope").finish_non_exhaustive()
    }
}
