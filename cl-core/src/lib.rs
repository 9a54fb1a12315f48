//! Thin, checked OpenCL calls, for people who want low-level control. Applications are better
//! served by `cl-hl`.
//!
//! Every entry point is a method of an owning handle: slices go in and a [`Result`] comes out.
//! Search these pages for the C name to find it. Sizes and offsets count bytes, as in C.
//!
//! A handle knows the [`Version`] of the driver behind it, and a call that is newer than that is an
//! [`Error`] that never reaches the driver. Whatever can reach memory unchecked is `unsafe`.
//!
//! Safe calls refuse, or work around, what drivers are known to crash on. For that, a call that runs
//! the driver's compiler is made on a short-lived thread with a large stack.
//!
//! ```
//! use cl_core::{DeviceType, Platform, info};
//!
//! for platform in Platform::all()? {
//!     for device in platform.devices(DeviceType::ALL)? {
//!         let name: String = device.info(info::device::NAME)?;
//!         println!("{name}: OpenCL {}", device.version());
//!     }
//! }
//! # Ok::<(), cl_core::Error>(())
//! ```

#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used, clippy::panic))]

#[macro_use]
mod error;
mod callback;
mod handle;
pub mod info;
mod native;
mod quirks;
mod types;

/// The raw layer, for the types that `as_raw` and `from_raw` speak of.
pub use cl_sys as sys;

pub use callback::ErrorCallback;
pub use error::{Cause, Error, Failure, Result};
pub use handle::{Context, Device, Event, Kernel, Mem, Platform, Program, Queue, Sampler};
pub use native::{
    Blocking, Events, ImageDesc, ImageMapping, Partition, Pitch, Placement, WorkSize,
};
#[doc(hidden)]
pub use quirks::options::BadOption;
pub use types::*;
