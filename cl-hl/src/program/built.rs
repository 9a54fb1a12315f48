use super::facts::Facts;
use super::kernel::Kernel;
use super::log::{build_error, read_logs};
use super::source::Snapshot;
use crate::context::Context;
use crate::diagnostic::{BuildLog, Diagnostic, Severity};
use crate::engine::Held;
use crate::error::Result;
use cl_core::info;
use parking_lot::Mutex;
use std::fmt;
use std::sync::Arc;

/// Kernels, built for every device of a context. Made by [`Context::build`] and
/// [`Context::program`].
#[derive(Clone)]
pub struct Program<'ctx> {
    ctx: &'ctx Context,
    core: Arc<ProgramCore>,
}

/// What a program's kernels keep of it.
pub(crate) struct ProgramCore {
    pub handle: Held<cl_core::Program>,
    logs: Vec<BuildLog>,
    /// How to ask the compiler about types, if there is source.
    pub(super) recipe: Option<Recipe>,
    pub(super) facts: Mutex<Facts>,
    /// It is compiled so that the local size need not divide the global size.
    pub uneven_groups: bool,
}

/// All that a build depends on.
pub(super) struct Recipe {
    pub source: Snapshot,
    pub options: String,
}

impl Recipe {
    pub fn build(&self, ctx: &Context) -> Result<(Held<cl_core::Program>, Vec<BuildLog>)> {
        let program =
            ctx.shared.hold(ctx.as_core().create_program_with_source(&[&self.source.text])?);
        let built = program.build(&[], &self.options);
        let logs = read_logs(ctx, &program, Some(&self.source));
        match built {
            Ok(()) => Ok((program, logs)),
            Err(cause) => Err(build_error(cause, &self.options, logs)),
        }
    }

    fn allows_uneven_groups(&self) -> bool {
        let options = || self.options.split_whitespace();
        options()
            .filter_map(|option| option.strip_prefix("-cl-std="))
            .next_back()
            .is_some_and(|language| !language.starts_with("CL1"))
            && !options().any(|option| option == "-cl-uniform-work-group-size")
    }
}

impl ProgramCore {
    pub(super) fn new(
        handle: Held<cl_core::Program>,
        logs: Vec<BuildLog>,
        recipe: Option<Recipe>,
        facts: Facts,
    ) -> Self {
        let uneven_groups = recipe.as_ref().is_none_or(Recipe::allows_uneven_groups);
        Self { handle, logs, recipe, facts: Mutex::new(facts), uneven_groups }
    }
}

impl<'ctx> Program<'ctx> {
    pub(super) fn new(ctx: &'ctx Context, core: ProgramCore) -> Self {
        Self { ctx, core: Arc::new(core) }
    }

    /// The kernel of this name. It may outlive the program.
    #[doc(alias = "clCreateKernel")]
    pub fn kernel(&self, name: &str) -> Result<Kernel<'ctx>> {
        let names = self.kernel_names()?;
        if names.iter().any(|known| known == name) {
            return Kernel::new(self.ctx, &self.core, self.as_core().create_kernel(name)?);
        }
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
        self.kernel_names()?
            .iter()
            .map(|name| Kernel::new(self.ctx, &self.core, self.as_core().create_kernel(name)?))
            .collect()
    }

    /// The names of the kernels, sorted.
    #[doc(alias = "clGetProgramInfo")]
    pub fn kernel_names(&self) -> Result<Vec<String>> {
        let names = match self.as_core().info(info::program::KERNEL_NAMES) {
            Err(error) if crate::quirks::means_no_kernels(&error) => String::new(),
            names => names?,
        };
        let mut names: Vec<_> = names
            .split(';')
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .map(str::to_owned)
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

    /// The handle in the layer below.
    pub fn as_core(&self) -> &cl_core::Program {
        &self.core.handle
    }
}

impl fmt::Debug for Program<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Program").field(&self.kernel_names().unwrap_or_default()).finish()
    }
}
