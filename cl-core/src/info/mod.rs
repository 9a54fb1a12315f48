//! Typed query keys, one module per query function.
//!
//! A key for a vendor's query is one line:
//!
//! ```
//! use cl_core::{Device, info::Key};
//!
//! // SAFETY: cl_nv_device_attribute_query says that this query answers with a cl_uint.
//! const WARP_SIZE: Key<Device, u32> = unsafe { Key::new("CL_DEVICE_WARP_SIZE_NV", 0x4003) };
//! ```

mod answer;
mod hardware;
mod key;
mod tables;

pub use answer::Answer;
pub(crate) use answer::{Decode, Plain, fixed_answer};
pub use key::*;
pub use tables::*;
