//! What new memory starts with. Each kind writes all of it, so no user sees what was there before.

use super::transfer::{HostSource, InFlight};
use crate::context::Queue;
use crate::driver::{HostAccess, Rectangles};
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

/// The elements of other memory. With rectangles, those that are packed into this.
pub(super) struct Copied<'a>(pub Span<'a>, pub Option<&'a Rectangles>);

pub(super) struct Repeated<T>(pub T);

macro_rules! contents {
    ($([$($generics:tt)*] $type:ty => $pending:ty, |$it:pat_param, $queue:ident, $to:ident| $store:expr;)*) => {$(
        impl<T: ClType, $($generics)*> Contents<T> for $type {
            type Pending = $pending;

            fn store(self, $queue: &Queue<'_>, $to: Span<'_>) -> Result<$pending> {
                let $it = self;
                $store
            }
        }
    )*};
}

contents! {
    [] Zeros => (), |_, queue, to| queue.clear_span(to);
    [] Repeated<T> => (), |Repeated(value), queue, to| queue.fill_span(to, value);
    [] Copied<'_> => (), |Copied(from, rectangles), queue, to| queue.copy_span::<T>(to, from, rectangles);
    [H: HostSource<T>] Owned<H> => InFlight<H>, |Owned(from), queue, to| queue.start_write(to, from);
    [] &[T] => (), |from, queue, to| match to.resource().permissions.host {
        HostAccess::ReadWrite | HostAccess::WriteOnly => queue.write_span(to, from, None),
        _ => queue.copy_span::<T>(to, queue.temporary(to.bytes(), from)?.span(), None),
    };
}
