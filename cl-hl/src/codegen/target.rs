use super::builder::Function;
use super::types::Type;
use crate::device::{Device, Feature};
use crate::driver;
use crate::error::Result;
use crate::types::Scalar;
use cl_core::{DeviceType, FpConfig};

/// What generated code may rely on: the weakest of a context's devices, since programs are for all.
#[derive(Clone, Debug)]
pub(crate) struct Target {
    /// The name of a device that lacks them.
    pub without_doubles: Option<String>,
    pub without_longs: Option<String>,
    pub without_long_atomics: Option<String>,
    pub rounds_division: bool,
    /// The devices are GPUs, which gain from having the loads of several rounds of a loop in flight.
    pub batches_rounds: bool,
    /// A device ends loops early, and its compiler has by then relied on their conditions.
    pub cuts_loops: bool,
    /// A compiler must not know the operands of a math function.
    pub misfolds_functions: bool,
    /// A compiler must not see that a `short` has been negated.
    pub misnegates_shorts: bool,
    /// A device reports races, so an atomic load must not look like a plain one.
    pub finds_races: bool,
}

impl Target {
    /// A device that has everything.
    pub const FULL: Self = Self {
        without_doubles: None,
        without_longs: None,
        without_long_atomics: None,
        rounds_division: true,
        batches_rounds: true,
        cuts_loops: false,
        misfolds_functions: false,
        misnegates_shorts: false,
        finds_races: false,
    };

    pub fn of(devices: &[Device]) -> Result<Self> {
        let mut target = Self {
            misfolds_functions: driver::misfolds_functions(devices)?,
            misnegates_shorts: driver::misnegates_shorts(devices)?,
            ..Self::FULL
        };
        for device in devices {
            let has_long_atomics = device.has_extension("cl_khr_int64_base_atomics")?
                && device.has_extension("cl_khr_int64_extended_atomics")?;
            for (has, without) in [
                (device.supports(Feature::Fp64)?, &mut target.without_doubles),
                (device.supports(Feature::Int64)?, &mut target.without_longs),
                (has_long_atomics, &mut target.without_long_atomics),
            ] {
                if !has {
                    *without = Some(device.to_string());
                }
            }
            target.rounds_division &=
                device.single_fp_config()?.contains(FpConfig::CORRECTLY_ROUNDED_DIVIDE_SQRT);
            target.cuts_loops |= driver::loop_limit(&device.name()?).is_some();
            target.batches_rounds &=
                device.device_type()?.contains(DeviceType::GPU) && !target.cuts_loops;
            target.finds_races |= driver::is_simulator(device.device_type()?);
        }
        Ok(target)
    }

    /// Whether a kernel needs an argument that is zero, to hide numbers from its compiler.
    pub fn needs_zero(&self, function: &Function) -> bool {
        let has_shorts = || function.values.iter().any(|it| it.ty == Type::of(Scalar::Short));
        self.cuts_loops || self.misfolds_functions || self.misnegates_shorts && has_shorts()
    }

    /// The build option that makes `/` and `sqrt` round as in Rust, where there is one.
    pub fn float_option(&self) -> &'static str {
        if self.rounds_division { "-cl-fp32-correctly-rounded-divide-sqrt" } else { "" }
    }

    /// Refuses `f64`, or else 64-bit integers, if a device cannot compute with them.
    pub fn check_wide(&self, is_float: bool) -> Result<()> {
        let (device, what, instead, feature) = match is_float {
            true => (&self.without_doubles, "f64 arithmetic", "f32", Feature::Fp64),
            false => (&self.without_longs, "64-bit integers", "32-bit ones", Feature::Int64),
        };
        device.as_ref().map_or(Ok(()), |device| {
            Err(error!(
                Unsupported,
                "{device} has no {what}; use {instead}, or ask `device.supports(Feature::{feature:?})` first"
            ))
        })
    }
}
