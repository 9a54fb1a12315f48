//! What new memory starts with. Each kind writes all of it, so no user sees what was there before.

use super::lease::Lease;
use super::transfer::{HostSource, InFlight};
use crate::context::Queue;
use crate::driver::HostAccess;
use crate::engine::Span;
use crate::error::Result;
use crate::types::ClType;

pub(super) trait Contents<T> {
    /// What must be waited for before the user gets the memory.
    type Pending;

    fn store(self, queue: &Queue<'_>, to: Span<'_>) -> Result<Self::Pending>;
}

pub(super) struct Zeros;

/// Host memory that a transfer owns.
pub(super) struct Owned<H>(pub H);

impl<T> Contents<T> for Zeros {
    type Pending = ();

    fn store(self, queue: &Queue<'_>, to: Span<'_>) -> Result<()> {
        queue.clear_span(to)
    }
}

impl<T: ClType> Contents<T> for &[T] {
    type Pending = ();

    fn store(self, queue: &Queue<'_>, to: Span<'_>) -> Result<()> {
        if matches!(to.resource().permissions.host, HostAccess::ReadWrite | HostAccess::WriteOnly) {
            return queue.write_span(to, self, None);
        }
        let open = Lease::temporary(queue, to.bytes())?;
        queue.write_span(open.span(), self, None)?;
        queue.copy_span::<T>(to, open.span(), None)
    }
}

impl<T: ClType, H: HostSource<T>> Contents<T> for Owned<H> {
    type Pending = InFlight<H>;

    fn store(self, queue: &Queue<'_>, to: Span<'_>) -> Result<InFlight<H>> {
        queue.start_write(to, self.0)
    }
}
