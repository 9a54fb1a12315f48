use super::core::ProgramCore;
use super::kernel::Kernel;
use super::workarounds;
use crate::context::Context;
use crate::driver::DeferredRelease;
use crate::error::{BuildLog, Diagnostic, Result, Severity};
use cl_core::info;
use std::sync::Arc;

/// Kernels, built for every device of a context. Made by [`Context::build`] and
/// [`Context::program`].
///
/// ```
/// let ctx = cl_hl::Context::new()?;
/// let program = ctx.build("kernel void clear(global int *x) { *x = 0; }")?;
/// assert_eq!(program.kernel_names()?, ["clear"]);
/// assert_eq!(program.kernel("clear")?.name(), "clear");
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[derive(Clone)]
pub struct Program<'ctx> {
    pub(crate) ctx: &'ctx Context,
    pub(crate) core: Arc<ProgramCore>,
}

impl<'ctx> Program<'ctx> {
    pub(super) fn new(ctx: &'ctx Context, core: ProgramCore) -> Self {
        let core = Arc::new(core);
        workarounds::put_off_release(ctx, &core);
        Self { ctx, core }
    }

    pub(crate) fn adopt(ctx: &'ctx Context, handle: DeferredRelease<cl_core::Program>) -> Self {
        let logs = super::log::read_logs(ctx, &handle, None);
        Self::new(ctx, ProgramCore::without_source(ctx, (handle, logs)))
    }

    /// Arguments that are set already would count as the kernel's own local memory, so a new kernel
    /// object answers the queries.
    pub(crate) fn adopt_kernel(
        &self,
        handle: DeferredRelease<cl_core::Kernel>,
    ) -> Result<Kernel<'ctx>> {
        let mut kernel = self.kernel(&handle.info(info::kernel::FUNCTION_NAME)?)?;
        if let Some(core) = Arc::get_mut(&mut kernel.core) {
            core.driver.handle = handle;
        }
        Ok(kernel)
    }

    /// The kernel of this name. It may outlive the program.
    #[doc(alias = "clCreateKernel")]
    pub fn kernel(&self, name: &str) -> Result<Kernel<'ctx>> {
        let listed = self.core.listed_kernels(self.ctx)?;
        if let Some((_, known)) = listed.iter().find(|(own, known)| own == name || known == name) {
            return Kernel::new(self.ctx, &self.core, known);
        }
        let names: Vec<_> = listed.into_iter().map(|(own, _)| own).collect();
        let names = if names.is_empty() {
            "none; is the word `kernel` missing?".to_owned()
        } else {
            format!("`{}`", names.join("`, `"))
        };
        Err(error!(UnknownKernel, "no kernel `{name}` in this program; it has {names}"))
    }

    /// Every kernel, sorted by name.
    #[doc(alias = "clCreateKernelsInProgram")]
    pub fn kernels(&self) -> Result<Vec<Kernel<'ctx>>> {
        let listed = self.core.listed_kernels(self.ctx)?;
        listed.iter().map(|(_, name)| Kernel::new(self.ctx, &self.core, name)).collect()
    }

    /// The names of the kernels, sorted.
    #[doc(alias = "clGetProgramInfo")]
    pub fn kernel_names(&self) -> Result<Vec<String>> {
        Ok(self.core.listed_kernels(self.ctx)?.into_iter().map(|(own, _)| own).collect())
    }

    /// What each device's compiler said.
    #[doc(alias = "clGetProgramBuildInfo")]
    pub fn logs(&self) -> &[BuildLog] {
        &self.core.logs
    }

    /// The warnings of all devices, each once.
    pub fn warnings(&self) -> Vec<&Diagnostic> {
        let mut seen = std::collections::HashSet::new();
        (self.logs().iter().flat_map(|log| &log.diagnostics))
            .filter(|found| {
                found.severity == Severity::Warning
                    && seen.insert((&found.file, found.line, found.column, &found.message))
            })
            .collect()
    }

    /// The context that the program belongs to.
    pub fn context(&self) -> &'ctx Context {
        self.ctx
    }

    /// The handle in the layer below. Launches are checked against the program as it was first
    /// built, so do not build it again.
    pub fn as_core(&self) -> &cl_core::Program {
        &self.core.handle
    }
}

debug_as!(for Program<'_>, |it| "Program({:?})", it.kernel_names().unwrap_or_default());
