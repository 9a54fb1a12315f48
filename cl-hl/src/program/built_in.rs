use super::built::Program;
use super::core::{ProgramCore, split_names};
use super::unit::build_without_source;
use super::workarounds;
use crate::context::Context;
use crate::device::Feature;
use crate::error::{ErrorKind, Result};

impl Context {
    /// A program of kernels that every device of the context has built in. Their names are in
    /// [`Device::built_in_kernels`](crate::Device::built_in_kernels), and what they do is in the
    /// vendor's manual.
    #[doc(alias = "clCreateProgramWithBuiltInKernels")]
    pub fn built_in_kernels(&self, names: &[&str]) -> Result<Program<'_>> {
        self.require(Feature::BuiltInKernels)?;
        refuse_if!(
            names.is_empty(),
            Build,
            "a program of built-in kernels needs at least one name"
        );
        let mut devices = Vec::new();
        for device in self.devices() {
            let offered = device.built_in_kernels()?;
            let offered: Vec<_> = split_names(&offered).collect();
            if let Some(name) = names.iter().find(|name| !offered.contains(name)) {
                return Err(error!(
                    UnknownKernel,
                    "no built-in kernel `{name}` on {device}; it has `{}`",
                    offered.join("`, `")
                ));
            }
            devices.push(device.as_core().try_clone()?);
        }
        let devices = self.defer(devices);
        let program =
            self.defer(self.as_core().create_program_with_built_in_kernels(&devices, names)?);
        let made = if workarounds::must_build_built_in_kernels(self) {
            build_without_source(self, program, "").map_err(|error| match error.kind() {
                ErrorKind::Build => error!(
                    Unsupported,
                    "{} lists the built-in kernels `{}`, but cannot make them; its driver may be installed without their sources",
                    self.device(),
                    names.join("`, `")
                )
                .with_status(error.status()),
                _ => error,
            })?
        } else {
            (program, Vec::new())
        };
        let built_in = Some(names.join(";"));
        Ok(Program::new(self, ProgramCore { built_in, ..ProgramCore::without_source(self, made) }))
    }
}
