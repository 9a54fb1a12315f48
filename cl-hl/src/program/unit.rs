//! What is compiled at once. A built program has one unit, and a linked one has several, each with
//! types of its own.

use super::facts::Facts;
use super::log::{build_error, read_logs};
use super::source::Snapshot;
use crate::context::Context;
use crate::diagnostic::BuildLog;
use crate::engine::Held;
use crate::error::Result;
use crate::quirks::{FILLER_PARAMETER, KEEP_ARGUMENT_INFO, may_need_filler_parameters};
use cl_core::info;
use parking_lot::Mutex;
use std::sync::Arc;

/// A program that the driver has accepted, and what each device's compiler said.
pub(super) type Made = (Held<cl_core::Program>, Vec<BuildLog>);

pub(super) struct Unit {
    /// How to ask the compiler about types, if there is source.
    pub recipe: Option<Recipe>,
    /// The compiled form, if the unit is linked with others.
    pub object: Option<Arc<Held<cl_core::Program>>>,
    pub facts: Mutex<Facts>,
}

/// All that a build depends on.
pub(super) struct Recipe {
    pub source: Snapshot,
    pub options: String,
}

impl Unit {
    pub fn new(recipe: Option<Recipe>, facts: Facts) -> Arc<Self> {
        Arc::new(Self { recipe, object: None, facts: Mutex::new(facts) })
    }

    pub fn object(&self) -> Option<&cl_core::Program> {
        self.object.as_ref().map(|object| &***object)
    }

    /// Without source only the driver knows, and it is left to refuse.
    pub fn allows_uneven_groups(&self) -> bool {
        let Some(recipe) = &self.recipe else { return true };
        let options = || recipe.options.split_whitespace();
        options()
            .filter_map(|option| option.strip_prefix("-cl-std="))
            .next_back()
            .is_some_and(|language| !language.starts_with("CL1"))
            && !options().any(|option| option == "-cl-uniform-work-group-size")
    }
}

impl Recipe {
    pub fn build(&self, ctx: &Context) -> Result<Made> {
        self.make(ctx, &self.options, build).or_else(|error| {
            let has_cure =
                error.build_logs().iter().any(|log| may_need_filler_parameters(&log.text));
            if has_cure { self.build_with_fillers(ctx) } else { Err(error) }
        })
    }

    /// For building it again with a question added.
    pub fn quiet_options(&self, ctx: &Context) -> String {
        format!("{} {}", self.options, ctx.shared.quirks.no_warnings)
    }

    pub fn compile(&self, ctx: &Context) -> Result<Made> {
        self.make(ctx, &self.options, |program, options| program.compile(&[], options, &[]))
    }

    fn make(
        &self,
        ctx: &Context,
        options: &str,
        step: impl FnOnce(&cl_core::Program, &str) -> cl_core::Result<()>,
    ) -> Result<Made> {
        let program =
            ctx.shared.hold(ctx.as_core().create_program_with_source(&[&self.source.text])?);
        let made = step(&program, options);
        let logs = read_logs(ctx, &program, Some(&self.source));
        match made {
            Ok(()) => Ok((program, logs)),
            Err(cause) => Err(build_error(cause, options, logs)),
        }
    }

    /// A build without argument info tells which kernels need a [`FILLER_PARAMETER`].
    fn build_with_fillers(&self, ctx: &Context) -> Result<Made> {
        let (plain, logs) =
            self.make(ctx, self.options.replace(KEEP_ARGUMENT_INFO, "").trim(), build)?;
        let mut macros = String::new();
        for kernel in plain
            .create_kernels()?
            .into_iter()
            .map(|kernel| ctx.shared.hold(kernel))
            .collect::<Vec<_>>()
        {
            if kernel.info(info::kernel::NUM_ARGS)? == 0 {
                let name = kernel.info(info::kernel::FUNCTION_NAME)?;
                macros += &format!("#define {name}(nothing) {name}(int {FILLER_PARAMETER})\n");
            }
        }
        let filled = ctx
            .shared
            .hold(ctx.as_core().create_program_with_source(&[&macros, &self.source.text])?);
        if let Err(error) = build(&filled, &self.options) {
            log::warn!(
                "arguments go unchecked, since the program builds only without their info: {error}"
            );
            return Ok((plain, logs));
        }
        Ok((filled, logs))
    }
}

fn build(program: &cl_core::Program, options: &str) -> cl_core::Result<()> {
    program.build(&[], options)
}

/// Builds a program that was not made from source.
pub(super) fn build_without_source(
    ctx: &Context,
    program: Held<cl_core::Program>,
    options: &str,
) -> Result<Made> {
    let built = program.build(&[], options);
    let logs = read_logs(ctx, &program, None);
    match built {
        Ok(()) => Ok((program, logs)),
        Err(cause) => Err(build_error(cause, options, logs)),
    }
}
