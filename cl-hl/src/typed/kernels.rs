//! The description of an embedded program, and its builds.

use crate::context::{Context, OnceTable};
use crate::error::{Error, Result, Severity};
use crate::program::embedding::literal;
use crate::program::{Embedded, Kernel, KernelCore, Program, ProgramBuilder, ProgramCore};
use std::sync::{Arc, OnceLock};

/// OpenCL C files in the binary, with the settings that a build script gave them. A generated module
/// has one, called `KERNELS`. It is built once for each context, at the first launch.
///
/// ```
/// use cl_hl::typed::Kernels;
///
/// // cl-hl-build writes this.
/// static KERNELS: Kernels = Kernels::new("scale")
///     .with_files(&[("scale.cl", b"kernel void scale(global int *x) { *x *= BY; }")])
///     .with_sources(&["scale.cl"])
///     .with_defines(&[("BY", "2")])
///     .with_kernels(&[("scale", "x")]);
///
/// let ctx = cl_hl::Context::new()?;
/// assert_eq!(KERNELS.program(&ctx)?.kernel_names()?, ["scale"]);
///
/// let (queue, tripled) = (ctx.queue()?, KERNELS.variant(&ctx, |it| it.define("BY", 3))?);
/// let (mut x, target) = (queue.upload(&[5])?, tripled.on(&queue));
/// let (queue, kernel) = KERNELS.resolve(&target, 0)?;
/// // SAFETY: one work item touches the one element.
/// unsafe { queue.launch(&kernel, 1, &mut x) }?;
/// assert_eq!(queue.download(&x)?, [15]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct Kernels {
    pub(super) name: &'static str,
    embedded: Embedded,
    sources: &'static [&'static str],
    include_dirs: &'static [&'static str],
    defines: &'static [(&'static str, &'static str)],
    options: &'static [&'static str],
    kernels: &'static [(&'static str, &'static str)],
    enumerators: &'static [(&'static str, i64)],
}

/// What diagnostics call the text that checks the enumerators.
const CHECKS: &str = "<generated enums>";

/// A program without the lifetime, which a context can keep, and the kernels that have been used.
pub(super) struct Built {
    program: Arc<ProgramCore>,
    kernels: Box<[OnceLock<Arc<KernelCore>>]>,
}

macro_rules! lists {
    ($($(#[$doc:meta])* $name:ident: $item:ty => $($field:ident).+;)*) => {$(
        $(#[$doc])*
        pub const fn $name(mut self, list: &'static [$item]) -> Self {
            self.$($field).+ = list;
            self
        }
    )*};
}

/// For generated code.
impl Kernels {
    /// No files yet. Errors call it `name`.
    pub const fn new(name: &'static str) -> Self {
        let embedded = Embedded { files: &[], links: &[], expansions: &[] };
        Self {
            name,
            embedded,
            sources: &[],
            include_dirs: &[],
            defines: &[],
            options: &[],
            kernels: &[],
            enumerators: &[],
        }
    }

    lists! {
        /// The path and the bytes of each source and header.
        with_files: (&'static str, &'static [u8]) => embedded.files;
        /// Further paths that lead to a file, each with the one that it has in `files`.
        with_links: (&'static str, &'static str) => embedded.links;
        /// What follows a computed `#include`, what that expands to, and a digest of its macros. One
        /// whose digest no longer matches is ignored.
        with_expansions: (&'static str, &'static str, u64) => embedded.expansions;
        /// The paths of the files that are compiled, in order.
        with_sources: &'static str => sources;
        /// The folders of `files` that includes are looked for in.
        with_include_dirs: &'static str => include_dirs;
        /// Each macro with its text.
        with_defines: (&'static str, &'static str) => defines;
        /// The options for the driver.
        with_options: &'static str => options;
        /// Each kernel's name, and those of its parameters with spaces between them.
        with_kernels: (&'static str, &'static str) => kernels;
        /// The names in the generated enums, each with the value that it must have on the device.
        with_enumerators: (&'static str, i64) => enumerators;
    }
}

impl Kernels {
    /// The program that the generated functions use in this context. It is built now, if no launch
    /// has done that yet.
    pub fn program<'ctx>(&'static self, ctx: &'ctx Context) -> Result<Program<'ctx>> {
        Ok(self.built(ctx)?.program(ctx))
    }

    #[inline]
    pub(super) fn built<'ctx>(&'static self, ctx: &'ctx Context) -> Result<&'ctx Built> {
        let address = std::ptr::from_ref(self).addr();
        let table = ctx.extras.get::<OnceTable<usize, Built>>();
        table.get(address, address / size_of::<Self>(), || self.build(ctx, |it| it))
    }

    pub(super) fn build<'ctx>(
        &'static self,
        ctx: &'ctx Context,
        change: impl FnOnce(ProgramBuilder<'ctx>) -> ProgramBuilder<'ctx>,
    ) -> Result<Built> {
        let mut builder = ctx.program().embedded(&self.embedded);
        builder = self.sources.iter().fold(builder, ProgramBuilder::file);
        builder = self.include_dirs.iter().fold(builder, ProgramBuilder::include_dir);
        builder = self.defines.iter().fold(builder, |it, &(name, text)| it.define(name, text));
        builder = self.options.iter().copied().fold(builder, ProgramBuilder::option);
        builder = change(builder);
        if !self.enumerators.is_empty() {
            let check = |(name, value): &(&str, i64)| {
                format!(
                    "typedef char cl_hl_value_of_{name}[({name}) == {} ? 1 : -1];\n",
                    literal(value)
                )
            };
            builder =
                builder.source(CHECKS, self.enumerators.iter().map(check).collect::<String>());
        }
        let program = builder.build().map_err(|error| self.blame_enumerator(error));
        let program = during!(program, "kernels `{}`", self.name)?;
        ctx.check_owns(program.ctx, "the changed program")?;
        let kernels = self.kernels.iter().map(|_| OnceLock::new()).collect();
        Ok(Built { program: program.core, kernels })
    }

    fn blame_enumerator(&self, error: Error) -> Error {
        let mut all = error.build_logs().iter().flat_map(|log| &log.diagnostics);
        let first = all.find(|it| it.severity == Severity::Error).filter(|it| it.file == CHECKS);
        match first.and_then(|it| self.enumerators.get(it.line.wrapping_sub(1))) {
            Some((name, value)) => error!(
                Argument,
                "`{name}` is {value} in the generated enum, but not for the device's compiler; generate the Rust again, with the same defines"
            ),
            None => error,
        }
    }
}

impl Built {
    pub fn program<'ctx>(&self, ctx: &'ctx Context) -> Program<'ctx> {
        Program { ctx, core: Arc::clone(&self.program) }
    }

    /// `ctx` and `of` are what this was built from.
    #[inline]
    pub fn kernel<'ctx>(
        &self,
        ctx: &'ctx Context,
        of: &Kernels,
        index: usize,
    ) -> Result<Kernel<'ctx>> {
        match self.kernels.get(index).and_then(OnceLock::get) {
            Some(core) => Ok(Kernel { ctx, core: Arc::clone(core) }),
            None => during!(self.create_kernel(ctx, of, index), "kernels `{}`", of.name),
        }
    }

    #[cold]
    fn create_kernel<'ctx>(
        &self,
        ctx: &'ctx Context,
        of: &Kernels,
        index: usize,
    ) -> Result<Kernel<'ctx>> {
        let Some((&(name, parameters), slot)) = of.kernels.get(index).zip(self.kernels.get(index))
        else {
            return Err(error!(UnknownKernel, "there is no kernel number {index}"));
        };
        let mut kernel = self.program(ctx).kernel(name)?;
        if let Some(core) = Arc::get_mut(&mut kernel.core) {
            core.is_generated = true;
        }
        // No check of types would notice that two integers have changed places. A name that is only
        // different is no fault, since drivers' macros rename some.
        let expected = Vec::from_iter(parameters.split(' '));
        for (index, parameter) in kernel.signature().parameters().iter().enumerate() {
            let place =
                expected.iter().position(|&it| !it.is_empty() && Some(it) == parameter.name());
            refuse_if!(
                place.is_some_and(|place| place != index),
                Argument,
                "the device compiles `{}`, but the Rust function is for `{name}({})`; generate it again, with the same defines",
                kernel.signature(),
                expected.join(", ")
            );
        }
        Ok(Kernel { ctx, core: Arc::clone(slot.get_or_init(|| kernel.core)) })
    }
}
