//! Programs from bytes that somebody vouches for, since drivers crash on others. The drivers' own
//! binaries are unchecked, and [`Program::save`] wraps them in a format that is checked.

use super::built::Program;
use super::core::ProgramCore;
use super::saved::format::{Contents, MAGIC};
use super::spirv::SpirvBuilder;
use super::unit::{Made, Recipe, build_without_source};
use crate::context::{CacheFolder, Context};
use crate::device::Device;
use crate::error::{Error, ErrorKind, Result};
use cl_core::Status;

impl Program<'_> {
    /// Each device of the context with the driver's binary for it, such as PTX on NVIDIA. To keep a
    /// program for later, prefer [`save`](Self::save).
    #[doc(alias = "CL_PROGRAM_BINARIES")]
    pub fn binaries(&self) -> Result<Vec<(Device, Vec<u8>)>> {
        let ctx = self.context();
        let listed = ctx.defer(self.as_core().binaries()?);
        let binary_of = |device: &Device| {
            // A driver may list a sub-device as its parent.
            let mut holder = Some(device.clone());
            while let Some(candidate) = holder {
                let found = (listed.iter())
                    .find(|(listed, bytes)| listed == candidate.as_core() && !bytes.is_empty());
                if let Some((_, bytes)) = found {
                    return Ok((device.clone(), bytes.clone()));
                }
                holder = candidate.parent_device()?;
            }
            Err(error!(Unsupported, "{device} gives no binary of this program"))
        };
        ctx.devices().iter().map(binary_of).collect()
    }
}

impl Context {
    /// A program from one driver's binary for each device of the context. If the driver refuses
    /// any, the error names their devices and has the [statuses](Error::binary_statuses).
    ///
    /// # Safety
    /// Each binary is whole and came from its device's driver. Drivers crash on others.
    #[doc(alias = "clCreateProgramWithBinary")]
    pub unsafe fn load_binaries(
        &self,
        binaries: &[(Device, impl AsRef<[u8]>)],
    ) -> Result<Program<'_>> {
        let binaries: Vec<_> =
            binaries.iter().map(|(device, bytes)| (device, bytes.as_ref())).collect();
        binaries.iter().try_for_each(|(device, _)| self.driver.index_of(device).map(drop))?;
        for (index, device) in self.devices().iter().enumerate() {
            let own: Vec<_> = binaries.iter().filter(|(owner, _)| *owner == device).collect();
            let got = match own[..] {
                [(_, bytes)] if bytes.starts_with(&MAGIC) => {
                    "a saved program, which goes to `load`".to_owned()
                }
                [(_, [_, ..])] => continue,
                [_] => "an empty one".to_owned(),
                _ => own.len().to_string(),
            };
            return Err(error!(
                Binary,
                "device {index} ({device}) needs one binary, but got {got}"
            ));
        }
        // SAFETY: by the caller's promise.
        let made = unsafe { build_binaries(self, &binaries, "") }?;
        Ok(Program::new(self, ProgramCore::without_source(self, made)))
    }

    /// The program that [`Program::save`] wrote. Bytes that are damaged, cut short or for another
    /// device or driver version are a [`Binary`](crate::ErrorKind::Binary) error, and never reach
    /// the driver.
    ///
    /// # Safety
    /// Nobody has forged the bytes. They hold machine code, and the checksum only finds accidents.
    pub unsafe fn load(&self, bytes: &[u8]) -> Result<Program<'_>> {
        let contents = Contents::from_bytes(bytes)?;
        let core = contents.restore(self, None, |binaries, options| {
            // SAFETY: by the caller's promise; each binary is whole, and from this very driver.
            unsafe { build_binaries(self, binaries, options) }
        })?;
        Ok(Program::new(self, core))
    }
}

impl<'ctx> SpirvBuilder<'ctx, '_> {
    /// Builds the program for every device of the context.
    ///
    /// # Safety
    /// The module is valid SPIR-V for OpenCL. Only its framing is checked here, and drivers crash on
    /// invalid modules.
    #[doc(alias = "clCreateProgramWithIL")]
    pub unsafe fn build(self) -> Result<Program<'ctx>> {
        // SAFETY: by the caller's promise.
        self.build_with(|ctx, module| unsafe { ctx.create_program_with_il(module) })
    }
}

/// The program that an earlier build of `recipe` has left under `key`, if it still loads.
pub(super) fn load_cached(
    ctx: &Context,
    folder: &CacheFolder,
    key: u128,
    recipe: &Recipe,
) -> Option<ProgramCore> {
    let contents = Contents::cached(folder, key)?;
    let core = contents.restore(ctx, Some(recipe.clone()), |binaries, options| {
        // SAFETY: the folder is trusted, and only this user can have written the entry. Each binary
        // is whole, and from this very driver.
        unsafe { build_binaries(ctx, binaries, options) }
    });
    core.inspect_err(|error| log::warn!("rebuilding a cached program: {error}")).ok()
}

/// # Safety
/// As for [`Context::load_binaries`].
unsafe fn build_binaries(
    ctx: &Context,
    binaries: &[(&Device, &[u8])],
    options: &str,
) -> Result<Made> {
    let pairs: Vec<_> = binaries.iter().map(|&(device, bytes)| (device.as_core(), bytes)).collect();
    // SAFETY: by the caller's promise.
    let program = unsafe { ctx.as_core().create_program_with_binaries(&pairs) };
    let program = program.map_err(|failure| {
        let error = Error::from(failure.error);
        if error.status() != Some(Status::INVALID_BINARY) {
            return error;
        }
        // A driver that singles out none has refused them all.
        let mut statuses = failure.detail;
        if statuses.iter().all(|&status| status == Status::SUCCESS) {
            statuses.fill(Status::INVALID_BINARY);
        }
        let refused: Vec<_> = (binaries.iter().zip(&statuses))
            .filter(|(_, status)| **status != Status::SUCCESS)
            .map(|((device, _), status)| {
                let index = ctx.driver.index_of(device).unwrap_or_default();
                format!("device {index} ({device}) refuses its binary with {status}")
            })
            .collect();
        error!(Binary, "{}; build the program from source", refused.join(", and "))
            .with_status(error.status())
            .with_binary_statuses(statuses)
    })?;
    build_without_source(ctx, ctx.defer(program), options).map_err(|error| {
        if error.kind() != ErrorKind::Build && error.status() != Some(Status::INVALID_BINARY) {
            return error;
        }
        error
            .with_kind(ErrorKind::Binary)
            .during(format_args!("loading binaries on {:?}", ctx.devices()))
    })
}
