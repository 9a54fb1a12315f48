//! Raw OpenCL bindings, loaded at run time.
//!
//! Types and constants keep their C names. Entry points are fields of [`Api`], and any of them may
//! be absent. Building needs no OpenCL SDK, and a program starts on a machine without OpenCL.
//!
//! ```
//! let api = cl_sys::api()?;
//! let get_platforms = api.clGetPlatformIDs.ok_or("not an OpenCL library")?;
//! let mut count = 0;
//! // SAFETY: no list is asked for, and `count` is valid for a write.
//! let status = unsafe { get_platforms(0, std::ptr::null_mut(), &mut count) };
//! assert_eq!(status, cl_sys::CL_SUCCESS);
//! println!("{count} platforms");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Choosing the library
//!
//! [`api`] opens the system's OpenCL loader under its usual names. The environment variable
//! `CL_SYS_LIBRARY` names another library, which is then the only one tried.
//!
//! # Generating code for every entry point
//!
//! [`core_functions!`] and [`extension_functions!`] hand the signatures to a macro of yours. With
//! [`install`] that is enough to put a tracing or testing layer in front of the driver.

#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]

// The OpenCL specification documents these under the same names.
#[allow(missing_docs)]
#[macro_use]
#[rustfmt::skip]
mod generated {
    pub mod constants;
    #[macro_use]
    mod functions;
    pub mod types;
}
mod load;
mod table;

pub use generated::{constants::*, types::*};
pub use load::{LoadError, api, install};
pub use table::{Api, Extensions, since};
