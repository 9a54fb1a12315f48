//! Buffers and the ways to borrow parts of them.

mod access;
mod allocation;
mod buffer;
mod fill;
mod host;
mod pinned;
mod view;

pub(crate) use access::Permissions;
pub use access::{Access, HostAccess};
pub(crate) use allocation::{FirstUse, Lease, Span, byte_size};
pub use buffer::Buffer;
pub(crate) use fill::{Fillable, Filling, fill, fill_with_zeros};
pub(crate) use host::HostBlock;
pub use host::HostMemory;
pub use pinned::Pinned;
pub use view::{Aliased, AsView, AsViewMut, View, ViewMut, WithOffset};
pub(crate) use view::{Borrow, check_range};
