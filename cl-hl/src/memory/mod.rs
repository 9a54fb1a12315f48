//! Buffers, images and shared virtual memory. They are typed fronts for one kind of resource, so
//! each command is written once, on spans.

mod buffer;
mod commands;
mod contents;
mod copy;
mod device_queue;
mod fill;
mod fronts;
mod host;
mod image;
mod lease;
mod pipe;
mod residence;
mod svm;
mod transfer;

#[cfg(feature = "array")]
pub(crate) use buffer::SealedView;
pub use buffer::{Aliased, AsView, AsViewMut, Buffer, BufferBuilder, View, ViewMut, WithOffset};
pub use device_queue::DeviceQueue;
pub(crate) use fill::GUARD_BYTE;
pub use host::{HostMemory, Pinned};
pub use image::{Image, ImageBuilder, Pixel, Region, RegionMut, Sampler};
pub(crate) use image::{check_format, holds_integers};
#[cfg(feature = "ops")]
pub(crate) use lease::FirstUse;
pub(crate) use lease::{Lease, byte_size};
pub use pipe::Pipe;
pub use residence::Migrate;
pub(crate) use residence::Sealed;
pub use svm::{Grain, Svm, SvmView, SvmViewMut};
pub use transfer::{HostSource, HostTarget, Mapped, MappedImageMut, MappedMut, Scope, Transfer};
