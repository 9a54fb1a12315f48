//! Programs as bytes that are checked before a driver sees them, and the cache that keeps them.

pub(super) mod cache;
pub(super) mod format;

use super::built::Program;
use super::core::ProgramCore;
use super::facts::Facts;
use super::probe::named_types;
use super::signature::Signature;
use super::unit::{Made, Recipe, Unit};
use crate::context::{CacheFolder, Context};
use crate::device::Device;
use crate::error::Result;
use format::{Bytes, Contents, Identity, Target};

impl Program<'_> {
    /// The program as bytes for [`Context::load`]: each device's binary, the kernels' signatures and
    /// the layouts of their types, but no source.
    ///
    /// ```
    /// let ctx = cl_hl::Context::new()?;
    /// let bytes = ctx.build("kernel void one(global int *x) { *x = 1; }")?.save()?;
    /// // SAFETY: the bytes come from `save`.
    /// let program = unsafe { ctx.load(&bytes) }?;
    /// assert_eq!(program.kernel("one")?.signature().to_string(), "one(global int *x)");
    /// # Ok::<(), cl_hl::Error>(())
    /// ```
    pub fn save(&self) -> Result<Vec<u8>> {
        let (ctx, core) = (self.context(), &self.core);
        let mut kernels = Vec::new();
        for signature in core.all_signatures(ctx)? {
            let mut unit = 0;
            for (type_name, _) in named_types(&signature) {
                core.ask(ctx, &signature.name, type_name, &[])?;
                unit = core.home_of(ctx, &signature.name)?;
            }
            kernels.push((signature, unit));
        }
        Ok(self.contents(kernels)?.to_bytes())
    }

    /// With the facts known so far, and without logs, which quote the source.
    fn contents(&self, kernels: Vec<(Signature, usize)>) -> Result<Contents> {
        let mut targets = Vec::new();
        for (index, (device, binary)) in self.binaries()?.into_iter().enumerate() {
            targets.push(Target {
                identity: Identity::of(&device)?,
                log: String::new(),
                facts: self.core.units.iter().map(|unit| unit.facts.lock().list(index)).collect(),
                binary: Bytes(binary),
            });
        }
        let (options, uneven_groups) = (self.core.options.clone(), self.core.uneven_groups);
        Ok(Contents { key: 0, options, uneven_groups, kernels, targets })
    }
}

impl Contents {
    /// What the folder has under this key, if that is whole.
    pub(super) fn cached(folder: &CacheFolder, key: u128) -> Option<Self> {
        Self::from_bytes(&folder.read(key)?)
            .inspect_err(|error| log::warn!("passing over a cache entry: {error}"))
            .ok()
            .filter(|contents| contents.key == key)
    }

    /// The program again. `build` gets the options, and for each device a binary that was saved
    /// from this very driver.
    pub(super) fn restore(
        self,
        ctx: &Context,
        mut recipe: Option<Recipe>,
        build: impl FnOnce(&[(&Device, &[u8])], &str) -> Result<Made>,
    ) -> Result<ProgramCore> {
        let targets = (ctx.devices().iter().enumerate())
            .map(|(index, device)| self.target_for(index, device))
            .collect::<Result<Vec<_>>>()?;
        let binaries: Vec<_> =
            ctx.devices().iter().zip(targets.iter().map(|target| &target.binary.0[..])).collect();
        let (handle, mut logs) = build(&binaries, &self.options)?;
        if let Some(Recipe { source, .. }) = &recipe {
            let read = |(device, target): (_, &&Target)| {
                super::log::read(device, &target.log, Some(source))
            };
            logs = ctx.devices().iter().zip(&targets).map(read).collect();
        }
        let unit = |index: usize| {
            let known = targets.iter().map(|target| target.facts[index].iter().cloned().collect());
            Unit::new(recipe.take(), None, Facts(known.collect()))
        };
        let units = (0..targets[0].facts.len()).map(unit).collect();
        let mut core = ProgramCore::new((handle, logs), units);
        for (signature, unit) in self.kernels {
            core.homes.get_mut().insert(signature.name.clone(), unit);
            core.signatures.insert(signature.name.clone(), signature);
        }
        Ok(ProgramCore { options: self.options, uneven_groups: self.uneven_groups, ..core })
    }

    /// Any binary for the same kind of device will do, but the one in the same place comes first.
    fn target_for(&self, index: usize, device: &Device) -> Result<&Target> {
        let identity = Identity::of(device)?;
        let mut candidates = self.targets.get(index).into_iter().chain(&self.targets);
        candidates.find(|target| target.identity == identity).ok_or_else(|| {
            let saved: Vec<_> = self.targets.iter().map(|target| target.identity.to_string()).collect();
            error!(
                Binary,
                "the saved program is for {}, but device {index} is {identity}; build it from source",
                saved.join(" and ")
            )
        })
    }
}

impl Identity {
    fn of(device: &Device) -> Result<Self> {
        let platform = device.platform()?;
        Ok(Self {
            platform: platform.name()?,
            platform_version: platform.version_string()?,
            vendor: device.vendor()?,
            device: device.name()?,
            device_version: device.version_string()?,
            driver_version: device.driver_version()?,
        })
    }
}

print_as!(Display for Identity, |it, f| {
    let Self { platform, platform_version, vendor, device, device_version, driver_version } = it;
    write!(f, "{device} ({vendor}, {device_version}, driver {driver_version}, on {platform}, {platform_version})")
});
