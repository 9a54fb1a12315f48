//! The one door to the driver: commands as data, the function that issues them, and the
//! workarounds for particular drivers.
//!
//! Nothing here knows about order. A command names its memory through a type `R` that derefs to an
//! [`Object`], and the engine hangs its own records on that type.

mod access;
mod backlog;
mod command;
mod context;
mod cuboid;
mod failures;
mod gates;
mod host;
mod image;
mod issue;
mod kept_views;
mod launch;
mod object;
mod queue;
mod quirks;
mod ranges;
mod rect;
mod span;
mod sub_buffers;

pub(crate) use access::Permissions;
pub use access::{Access, HostAccess};
pub(crate) use command::{Command, Mapping, Reach, Route};
pub(crate) use context::Context;
pub(crate) use cuboid::{Cuboid, three_axes};
pub(crate) use failures::status_error;
pub(crate) use gates::DeferredRelease;
pub(crate) use host::{Direction, HostSlice, HostTransfer};
pub use image::ImageKind;
pub(crate) use image::{ImageShape, check_pixel_count, format_name};
pub(crate) use issue::{complete_user_event, no_event};
pub(crate) use launch::{
    Argument, Borrow, Kernel, Launch, Origin, Passing, RECORD_WORDS, Report, ResourceArgument,
};
pub(crate) use object::{GUARD_SIZE, Handle, Object};
pub(crate) use queue::Queue;
pub(crate) use quirks::{cure_for_empty_platform, is_simulator, may_blame_local_size};
#[cfg(any(feature = "kernel", feature = "ops"))]
pub(crate) use quirks::{loop_limit, misfolds_functions, misnegates_shorts};
pub(crate) use ranges::AddressRanges;
pub use rect::Rect;
pub(crate) use rect::Rectangles;
pub(crate) use span::{Exclusive, Span};
