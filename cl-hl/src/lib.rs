//! Safe, fast OpenCL. The modules `array` and `kernel` let you compute on a device with no `unsafe`. The
//! manual, in the repository's `docs` folder, starts with a tutorial.
//!
//! You can also run kernels in OpenCL C. Their arguments are checked, but what they do is not:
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
//! # Rules that hold everywhere
//!
//! - Lengths and offsets count elements. A command names device memory first, and of two device
//!   memories the destination.
//! - `&` reads and `&mut` writes. Commands on the same memory run in the order they were issued,
//!   whatever queue or thread issued them.
//! - Everything borrows its [`Context`]. For threads, tasks and structs without a lifetime,
//!   use the [`shared`](Context::shared) one, or [`leak`](Context::leak) your own.
//! - Every failure is an [`Error`] whose message names its cause, with a [kind](ErrorKind).
//!
//! # Where things are
//!
//! A [`Context`] makes queues and programs. A [`Queue`] makes device memory and has every command.
//! Search these pages for a C name, such as `clEnqueueFillBuffer`, to find its counterpart.
//!
//! | To | See |
//! |---|---|
//! | choose a device | [`Context::new`], [`ContextBuilder`], [`Device`], [`Feature`] |
//! | write a kernel in Rust, and launch it safely | the module `kernel` |
//! | build kernels in OpenCL C | [`Context::build`], [`ProgramBuilder`], [`Program`], [`Linker`], [`SpirvBuilder`] |
//! | call the kernels of your `.cl` files as Rust functions | [`typed`] |
//! | run one | [`Queue::launch`], [`Arg`], [`Grid`] |
//! | compute without a kernel | the module `array`, or on flat buffers `ops` |
//! | share a struct or a vector with a kernel | [`ClType`](trait@ClType), [`vector`] |
//! | wait, or order queues by hand | [`Queue::finish`], [`Event`], [`UserEvent`] |
//! | overlap transfers with work | [`Context::scope`], [`Transfer`], [`Pinned`] |
//! | measure | [`Queue::record`], [`Profile`] |
//! | find a kernel that writes too far | [`ContextBuilder::check_overruns`] |
//! | start faster | [`ContextBuilder::cache_dir`], [`Program::save`] |
//! | work with a C library | [`Queue::run_foreign`], [`cl_core`] |
//!
//! The kinds of device memory have the same commands:
//!
//! | | [`Buffer`] | [`Image`] | [`Svm`] |
//! |---|---|---|---|
//! | make | [`upload`](Queue::upload), [`zeros`](Queue::zeros), [`buffer`](Queue::buffer) | [`image`](Queue::image) | [`upload_svm`](Queue::upload_svm), [`zeros_svm`](Queue::zeros_svm) |
//! | a part | [`View`], [`ViewMut`], [`Rect`] | [`Region`], [`RegionMut`] | [`SvmView`], [`SvmViewMut`] |
//! | from the host | [`write`](Queue::write) | [`write_image`](Queue::write_image) | [`write_svm`](Queue::write_svm) |
//! | to the host | [`read`](Queue::read), [`download`](Queue::download) | [`read_image`](Queue::read_image), [`download_image`](Queue::download_image) | [`read_svm`](Queue::read_svm), [`download_svm`](Queue::download_svm) |
//! | without waiting | [`Scope::write`], [`Scope::read`] | [`Scope::write_image`], [`Scope::read_image`] | [`Scope::write_svm`], [`Scope::read_svm`] |
//! | as a future | [`write_async`](Queue::write_async), [`download_async`](Queue::download_async) | [`write_image_async`](Queue::write_image_async), [`download_image_async`](Queue::download_image_async) | [`write_svm_async`](Queue::write_svm_async), [`download_svm_async`](Queue::download_svm_async) |
//! | on the device | [`copy`](Queue::copy), [`fill`](Queue::fill) | [`copy_image`](Queue::copy_image), [`fill_image`](Queue::fill_image) | [`copy_svm`](Queue::copy_svm), [`fill_svm`](Queue::fill_svm) |
//! | in place | [`map`](Queue::map) | [`map_image`](Queue::map_image) | [`map_svm`](Queue::map_svm) |

#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used, clippy::panic))]

// Each module imports only those above it in this list. tests/tests/layout.rs checks that, and
// where `unsafe` is.

#[macro_use]
mod macros;

#[macro_use]
mod error;

mod lock;

mod system;

mod types;

mod device;

mod driver;

mod engine;

mod context;

mod memory;

mod program;

mod launch;

mod interop;

pub mod typed;

#[cfg(any(feature = "kernel", feature = "ops"))]
mod codegen;

#[cfg(feature = "kernel")]
pub mod kernel;

#[cfg(feature = "ops")]
mod fusion;

#[cfg(feature = "ops")]
pub mod ops;

#[cfg(feature = "array")]
pub mod array;

/// The layer below, for the types that `as_core` and `from_core` speak of.
pub use cl_core;
pub use cl_core::{AddressSpace, DeviceType, ExecutionStatus, Status, Version};
pub use cl_core::{AddressingMode, ChannelOrder, ChannelType, FilterMode, ImageFormat};
pub use cl_core::{
    AffinityDomain, AtomicCapabilities, CacheType, DeviceEnqueueCapabilities, ExecCapabilities,
    FpConfig, LocalMemType, NameVersion, NumericVersion, Partition, PciAddress, QueueProperties,
    SvmCapabilities,
};
pub use cl_core::{DotProductAcceleration, DotProductCapabilities, NameList};
pub use cl_hl_derive::ClType;
#[cfg(feature = "kernel")]
pub use cl_hl_derive::{device_fn, kernel};
pub use half::f16;

pub use context::{Completion, Context, ContextBuilder, Event, Queue, QueueBuilder, UserEvent};
pub use context::{Profile, ProfileTotal, TimedCommand, Wait};
pub use device::{Device, Feature, Platform, Timers};
pub use driver::{Access, HostAccess, ImageKind, Rect};
pub use engine::{Pool, PoolStats, Staging};
pub use error::{BuildLog, Diagnostic, Error, ErrorKind, Result, Severity};
pub use interop::MemoryObject;
pub use launch::{Arg, ArgList, Args, Extent, Grid, Indirect, IntoGrid, Local, Null};
pub use memory::{
    Aliased, AsView, AsViewMut, Buffer, BufferBuilder, DeviceQueue, Grain, HostMemory, HostSource,
    HostTarget, Image, ImageBuilder, Mapped, MappedImageMut, MappedMut, Migrate, Pinned, Pipe,
    Pixel, Region, RegionMut, Sampler, Scope, Svm, SvmView, SvmViewMut, Transfer, View, ViewMut,
    WithOffset,
};
pub use program::{
    CompiledObject, Kernel, Linker, Parameter, Program, ProgramBuilder, Signature, SpirvBuilder,
};
#[doc(no_inline)]
pub use types::vector::*;
pub use types::{ClType, Layout, vector};

/// What `#[derive(ClType)]` expands to. Not part of the API.
#[doc(hidden)]
pub mod __derive {
    pub use crate::types::{Field, Struct, zeroed};
}

/// What cl-hl-build reads files with. Not part of the API.
#[doc(hidden)]
pub use program::embedding as __build;

/// What `#[kernel]` and `#[device_fn]` expand to. Not part of the API.
#[cfg(feature = "kernel")]
#[doc(hidden)]
pub use kernel::expansion as __kernel;
