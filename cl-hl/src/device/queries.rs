//! One typed getter per query, from cl-core's tables.

use super::handles::{Device, Platform};
use crate::error::{Error, Result};
use cl_core::{
    AffinityDomain, AtomicCapabilities, CacheType, DeviceEnqueueCapabilities, DeviceType,
    DotProductAcceleration, DotProductCapabilities, ExecCapabilities, FpConfig, LocalMemType,
    NameList, NameVersion, NumericVersion, QueueProperties, SvmCapabilities, info,
};

/// Turns cl-core's answer into ours; only handles differ.
trait Lift<T> {
    fn lift(self) -> T;
}

impl<T> Lift<T> for T {
    fn lift(self) -> T {
        self
    }
}

impl Lift<Platform> for cl_core::Platform {
    fn lift(self) -> Platform {
        Platform::from_core(self)
    }
}

impl Lift<Option<Device>> for Option<cl_core::Device> {
    fn lift(self) -> Option<Device> {
        self.map(Device::from_core)
    }
}

macro_rules! getters {
    ($keys:ident $($(#[$meta:meta])* $getter:ident, $key:ident = $constant:ident: $answer:ty, ($major:literal, $minor:literal);)*) => {$(
        #[doc = concat!("`", stringify!($constant), "`, since OpenCL ", $major, ".", $minor, ".")]
        $(#[$meta])*
        pub fn $getter(&self) -> Result<$answer> {
            self.as_core().info(info::$keys::$key).map(Lift::lift).map_err(|error| {
                Error::from(error).during(self.as_core().info(info::$keys::NAME).unwrap_or_default())
            })
        }
    )*};
}

macro_rules! platform_getters {
    ($($rows:tt)*) => { getters!(platform $($rows)*); };
}

macro_rules! device_getters {
    ($($rows:tt)*) => { getters!(device $($rows)*); };
}

/// A query that is newer than the platform is an `Unsupported` error.
impl Platform {
    cl_core::platform_queries!(platform_getters);
}

/// A query that is newer than the device is an `Unsupported` error.
impl Device {
    cl_core::device_queries!(device_getters);
}
