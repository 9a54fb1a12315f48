//! What is compiled at once. A built program has one unit, and a linked one has several, each with
//! types of its own.

use super::facts::Facts;
use super::log::{build_error, read_logs};
use super::options::check_options;
use super::source::{File, Snapshot, Structs};
use crate::context::Context;
use crate::diagnostic::BuildLog;
use crate::engine::Held;
use crate::error::Result;
use crate::quirks::{FILLER_PARAMETER, KEEP_ARGUMENT_INFO, may_need_filler_parameters};
use cl_core::info;
use parking_lot::Mutex;
use std::sync::{Arc, OnceLock};

/// A program that the driver has accepted, and what each device's compiler said.
pub(super) type Made = (Held<cl_core::Program>, Vec<BuildLog>);

pub(super) struct Unit {
    /// How to ask the compiler about types, if there is source.
    pub recipe: Option<Recipe>,
    /// The compiled form, if the unit is linked with others.
    pub object: Option<Arc<Held<cl_core::Program>>>,
    pub facts: Mutex<Facts>,
    /// Read from the source when a probe first needs them.
    pub structs: OnceLock<Structs>,
}

/// All that a build depends on.
pub(super) struct Recipe {
    pub source: Arc<Snapshot>,
    pub options: String,
}

impl Unit {
    pub fn new(recipe: Option<Recipe>, facts: Facts) -> Arc<Self> {
        Arc::new(Self { recipe, object: None, facts: Mutex::new(facts), structs: OnceLock::new() })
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

/// How a [`Recipe`] is given to the compiler.
#[derive(Clone, Copy)]
pub(super) enum Form<'a> {
    AsWritten,
    WithoutArgumentInfo,
    AfterMacros(&'a str),
}

impl Recipe {
    pub fn build(&self, ctx: &Context) -> Result<Made> {
        let build =
            |form: Form<'_>| self.make(ctx, form, |program, options| program.build(&[], options));
        build(Form::AsWritten).or_else(|error| {
            let has_cure =
                error.build_logs().iter().any(|log| may_need_filler_parameters(&log.text));
            if has_cure { with_fillers(ctx, build) } else { Err(error) }
        })
    }

    /// For building it again, quietly, with a question added.
    pub fn extended(&self, ctx: &Context, prelude: &str, appendix: File) -> Result<Self> {
        Ok(Self {
            source: Arc::new(self.source.between(prelude, appendix)?),
            options: format!("{} {}", self.options, ctx.shared.quirks.no_warnings),
        })
    }

    pub fn compile(&self, ctx: &Context, form: Form<'_>) -> Result<Made> {
        self.make(ctx, form, |program, options| program.compile(&[], options, &[]))
    }

    fn make(
        &self,
        ctx: &Context,
        form: Form<'_>,
        step: impl FnOnce(&cl_core::Program, &str) -> cl_core::Result<()>,
    ) -> Result<Made> {
        let (text, options) = (self.source.text.as_str(), self.options.clone());
        let (texts, options) = match form {
            Form::AsWritten => (vec![text], options),
            Form::WithoutArgumentInfo => {
                (vec![text], options.replace(KEEP_ARGUMENT_INFO, "").trim().to_owned())
            }
            Form::AfterMacros(macros) => (vec![macros, text], options),
        };
        let program = ctx.shared.hold(ctx.as_core().create_program_with_source(&texts)?);
        let made = step(&program, &options);
        let logs = read_logs(ctx, &program, Some(&self.source));
        match made {
            Ok(()) => Ok((program, logs)),
            Err(cause) => Err(build_error(cause, &options, logs)),
        }
    }
}

/// Makes a program without argument info, which tells the kernels that need a [`FILLER_PARAMETER`],
/// and then with both. The logs are the first one's, whose lines no macros have shifted.
pub(super) fn with_fillers(ctx: &Context, make: impl Fn(Form<'_>) -> Result<Made>) -> Result<Made> {
    let (plain, logs) = make(Form::WithoutArgumentInfo)?;
    let kernels = plain.create_kernels()?.into_iter().map(|kernel| ctx.shared.hold(kernel));
    let mut macros = String::new();
    for kernel in kernels.collect::<Vec<_>>() {
        if kernel.info(info::kernel::NUM_ARGS)? == 0 {
            let name = kernel.info(info::kernel::FUNCTION_NAME)?;
            macros += &format!("#define {name}(nothing) {name}(int {FILLER_PARAMETER})\n");
        }
    }
    match make(Form::AfterMacros(&macros)) {
        Ok((filled, _)) => Ok((filled, logs)),
        Err(error) => {
            log::warn!(
                "arguments go unchecked, since the program builds only without their info: {error}"
            );
            Ok((plain, logs))
        }
    }
}

/// Builds a program that was not made from source.
pub(super) fn build_without_source(
    ctx: &Context,
    program: Held<cl_core::Program>,
    options: &str,
) -> Result<Made> {
    check_options(options)?;
    let built = program.build(&[], options);
    let logs = read_logs(ctx, &program, None);
    match built {
        Ok(()) => Ok((program, logs)),
        Err(cause) => Err(build_error(cause, options, logs)),
    }
}
