//! Profiles: rules that make PoCL behave as the driver of a vendor whose hardware we lack.
//!
//! Each follows that driver's source or its users' reports. With `CL_TESTS_POSE_AS` set, the whole
//! process runs behind a profile, and [`Layer::heal`] leaves it in place.

mod amd;
mod apple;
mod compiler;
mod handles;
mod identity;
mod intel_gpu;
mod mobile;

use std::env;

use clap::ValueEnum;

use super::{LAYER, Layer, shims};
use crate::{Child, Driver, skip};

const VARIABLE: &str = "CL_TESTS_POSE_AS";

/// A vendor that has a profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Vendor {
    /// AMD's GPUs, as ROCm drives them.
    Amd,
    /// Intel's GPUs.
    IntelGpu,
    /// Apple's OpenCL 1.2, with the faults of both its own GPUs and Intel's.
    Apple,
    /// A phone's GPU, with the embedded profile.
    Mobile,
}

impl Vendor {
    /// The one that this process poses as.
    pub fn current() -> Option<Self> {
        let name = env::var(VARIABLE).ok().filter(|name| !name.is_empty())?;
        Some(Self::from_str(&name, false).expect(VARIABLE))
    }

    /// As `--pose-as` takes it.
    pub fn name(self) -> String {
        self.to_possible_value().expect("none is skipped").get_name().to_owned()
    }
}

/// Puts the process behind the profile of [`Vendor::current`], if there is one. Call it first.
pub fn pose_if_asked() -> Option<&'static Layer> {
    let (vendor, mut table) = (Vendor::current()?, shims::table());
    match vendor {
        Vendor::Amd => amd::impose(&LAYER),
        Vendor::IntelGpu => intel_gpu::impose(&LAYER),
        Vendor::Apple => apple::impose(&LAYER, &mut table),
        Vendor::Mobile => mobile::impose(&LAYER),
    }
    LAYER.profile.set(LAYER.rules.read().clone()).ok().expect("a process poses once");
    super::install(table);
    Some(&LAYER)
}

/// As [`with_layer`](super::with_layer), behind the profile of `vendor`.
#[track_caller]
pub fn posing_as(vendor: Vendor, body: impl FnOnce(&'static Layer)) {
    if !cfg!(target_os = "linux") || Driver::current() != Driver::Pocl3 {
        skip("profiles are imposed on PoCL 3 on Linux");
    }
    let child = Child::new().env("CL_HL_CACHE_DIR", "").env(VARIABLE, vendor.name());
    child.run(|| Layer::watch(body));
}

/// Ends a test that brings a library, a table of entry points or a platform of its own.
pub fn skip_if_posing() {
    if Vendor::current().is_some() {
        skip("it needs a driver that no profile has changed");
    }
}
