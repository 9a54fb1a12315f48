//! Safe, fast OpenCL. The only `unsafe` in an ordinary program is running its own kernel.
//!
//! ```
//! use cl_hl::Context;
//!
//! let ctx = Context::new()?;
//! let queue = ctx.queue()?;
//! let program = ctx.build("kernel void scale(float by, global float *x) { x[get_global_id(0)] *= by; }")?;
//! let mut x = queue.upload(&[1.0f32, 2.0, 3.0])?;
//! // SAFETY: each of the three work items touches its own element.
//! unsafe { queue.launch(&program.kernel("scale")?, x.len(), (2.0f32, &mut x)) }?;
//! assert_eq!(queue.download(&x)?, [2.0, 4.0, 6.0]);
//! # Ok::<(), cl_hl::Error>(())
//! ```
//!
//! Start at [`Context`], then [`Queue`], which has every command. Lengths and offsets count
//! elements, and destinations come first. Commands on the same buffer run in the order they were
//! issued, whatever queue or thread issued them.

#![deny(unsafe_code)]
#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used, clippy::panic))]

// Each module imports only those above it in this list.

mod diagnostic;

#[macro_use]
mod error;

mod quirks;

#[allow(unsafe_code)]
mod types;

#[allow(unsafe_code)]
mod device;

#[allow(unsafe_code)]
mod engine;

#[allow(unsafe_code)]
mod staging;

mod profile;

#[allow(unsafe_code)]
mod context;

mod event;

#[allow(unsafe_code)]
mod queue;

#[allow(unsafe_code)]
mod memory;

#[allow(unsafe_code)]
mod transfer;

#[allow(unsafe_code)]
mod rect;

#[allow(unsafe_code)]
mod image;

#[allow(unsafe_code)]
mod svm;

#[allow(unsafe_code)]
mod device_side;

#[allow(unsafe_code)]
mod residence;

#[allow(unsafe_code)]
mod program;

#[allow(unsafe_code)]
mod launch;

#[allow(unsafe_code)]
mod interop;

#[cfg(feature = "ops")]
#[allow(unsafe_code)]
pub mod ops;

/// The layer below, for the types that `as_core` and `from_core` speak of.
pub use cl_core;
pub use cl_core::{AddressSpace, DeviceType, ExecutionStatus, Status, Version};
pub use cl_core::{AddressingMode, ChannelOrder, ChannelType, FilterMode, ImageFormat};
pub use cl_core::{
    AffinityDomain, AtomicCapabilities, CacheType, DeviceEnqueueCapabilities, ExecCapabilities,
    FpConfig, LocalMemType, NameVersion, NumericVersion, Partition, PciAddress, QueueProperties,
    SvmCapabilities,
};
pub use cl_hl_derive::ClType;
pub use half::f16;

pub use context::{Context, ContextBuilder};
pub use device::{Device, Feature, Platform, Timers};
pub use device_side::{DeviceQueue, Pipe};
pub use diagnostic::{BuildLog, Diagnostic, Severity};
pub use engine::{Pool, PoolStats};
pub use error::{Error, ErrorKind, Result};
pub use event::{Completion, Event, UserEvent};
pub use image::{Image, ImageBuilder, ImageKind, MappedImage, Pixel, Region, RegionMut, Sampler};
pub use interop::MemoryObject;
pub use launch::{Arg, ArgList, Args, Extent, Grid, Indirect, IntoGrid, Local, Null};
pub use memory::{
    Access, Aliased, AsView, AsViewMut, Buffer, HostAccess, HostMemory, Pinned, View, ViewMut,
    WithOffset,
};
pub use profile::{Profile, ProfileTotal, TimedCommand};
pub use program::{
    CompiledObject, Kernel, Linker, Parameter, Program, ProgramBuilder, Signature, SpirvBuilder,
};
pub use queue::{Queue, QueueBuilder};
pub use rect::Rect;
pub use residence::Migrate;
pub use staging::Staging;
pub use svm::{Grain, Svm, SvmView, SvmViewMut};
pub use transfer::{BufferBuilder, HostSource, HostTarget, Mapped, MappedRef, Scope, Transfer};
#[doc(no_inline)]
pub use types::vector::*;
pub use types::{ClType, Layout, vector};

/// What `#[derive(ClType)]` expands to. Not part of the API.
#[doc(hidden)]
pub mod __derive {
    pub use crate::types::{Field, zeroed};
}
