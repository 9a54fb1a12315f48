use super::facts::Facts;
use super::kernel::Kernel;
use super::signature::Signature;
use super::unit::{Made, Unit};
use crate::context::Context;
use crate::diagnostic::{BuildLog, Diagnostic, Severity};
use crate::engine::Held;
use crate::error::Result;
use cl_core::info;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::fmt;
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
    ctx: &'ctx Context,
    pub(super) core: Arc<ProgramCore>,
}

/// What a program's kernels keep of it.
pub(crate) struct ProgramCore {
    pub handle: Held<cl_core::Program>,
    pub(super) logs: Vec<BuildLog>,
    /// Never empty.
    pub(super) units: Vec<Arc<Unit>>,
    /// The unit of each kernel, as far as it has been asked for.
    pub(super) homes: Mutex<BTreeMap<String, usize>>,
    /// Those of a saved program: a driver may not tell them any more.
    pub(super) signatures: BTreeMap<String, Signature>,
    /// What its binaries are to be built with, as a driver may leave some of the work until then.
    pub(super) options: String,
    pub(super) cache_key: Option<u128>,
    /// The names of built-in kernels, which PoCL 7 does not tell.
    pub(super) built_in: Option<String>,
    /// It is compiled so that the local size need not divide the global size.
    pub uneven_groups: bool,
}

impl ProgramCore {
    pub(super) fn new((handle, logs): Made, units: Vec<Arc<Unit>>) -> Self {
        let uneven_groups = units.iter().any(|unit| unit.allows_uneven_groups());
        let (homes, signatures, options, cache_key, built_in) = Default::default();
        Self { handle, logs, units, homes, signatures, options, cache_key, built_in, uneven_groups }
    }

    pub(super) fn all_signatures(self: &Arc<Self>, ctx: &Context) -> Result<Vec<Signature>> {
        let kernels = Program { ctx, core: Arc::clone(self) }.kernels()?;
        Ok(kernels.iter().map(|kernel| kernel.signature().clone()).collect())
    }

    pub(super) fn without_source(ctx: &Context, made: Made) -> Self {
        Self::new(made, vec![Unit::new(None, Facts::of_declared(ctx.devices().len(), &[]))])
    }
}

impl<'ctx> Program<'ctx> {
    pub(super) fn new(ctx: &'ctx Context, core: ProgramCore) -> Self {
        let core = Arc::new(core);
        if ctx.shared.quirks.program_release_blocks {
            let mut programs = ctx.programs.lock();
            programs.retain(|program| Arc::strong_count(program) > 1);
            programs.push(core.clone());
        }
        Self { ctx, core }
    }

    pub(crate) fn adopt(ctx: &'ctx Context, handle: Held<cl_core::Program>) -> Self {
        let logs = super::log::read_logs(ctx, &handle, None);
        Self::new(ctx, ProgramCore::without_source(ctx, (handle, logs)))
    }

    /// Arguments that are set already would count as the kernel's own local memory, so a new kernel
    /// object answers the queries.
    pub(crate) fn adopt_kernel(&self, handle: Held<cl_core::Kernel>) -> Result<Kernel<'ctx>> {
        let mut kernel = self.kernel(&handle.info(info::kernel::FUNCTION_NAME)?)?;
        if let Some(core) = Arc::get_mut(&mut kernel.core) {
            core.handle = handle;
        }
        Ok(kernel)
    }

    /// The kernel of this name. It may outlive the program.
    #[doc(alias = "clCreateKernel")]
    pub fn kernel(&self, name: &str) -> Result<Kernel<'ctx>> {
        let listed = self.listed_kernels()?;
        if let Some((_, known)) = listed.iter().find(|(own, known)| own == name || known == name) {
            return Kernel::new(self.ctx, &self.core, self.as_core().create_kernel(known)?);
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
        self.listed_kernels()?
            .iter()
            .map(|(_, name)| Kernel::new(self.ctx, &self.core, self.as_core().create_kernel(name)?))
            .collect()
    }

    /// The names of the kernels, sorted.
    #[doc(alias = "clGetProgramInfo")]
    pub fn kernel_names(&self) -> Result<Vec<String>> {
        Ok(self.listed_kernels()?.into_iter().map(|(own, _)| own).collect())
    }

    /// Each kernel's name in the source and to the driver.
    fn listed_kernels(&self) -> Result<Vec<(String, String)>> {
        let quirks = &self.ctx.shared.quirks;
        let ask = || crate::quirks::kernel_names(self.as_core());
        let mut names: Vec<_> = self
            .core
            .built_in
            .clone()
            .map_or_else(ask, Ok)?
            .split(';')
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .map(|name| (quirks.kernel_name_in_source(name).to_owned(), name.to_owned()))
            .collect();
        names.sort();
        Ok(names)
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

impl fmt::Debug for Program<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Program").field(&self.kernel_names().unwrap_or_default()).finish()
    }
}
