//! What is compiled at once. A built program has one unit, and a linked one has several, each with
//! types of its own.

use super::facts::Facts;
use super::log::{build_error, read_logs};
use super::options::check_options;
use super::source::{File, Snapshot, Structs};
use super::workarounds::{self, Form};
use crate::context::Context;
use crate::driver::DeferredRelease;
use crate::error::{BuildLog, Result};
use crate::lock::{Mutex, rank};
use std::sync::{Arc, OnceLock};

/// A program that the driver has accepted, and what each device's compiler said.
pub(super) type Made = (DeferredRelease<cl_core::Program>, Vec<BuildLog>);
pub(super) type Object = Arc<DeferredRelease<cl_core::Program>>;

pub(super) struct Unit {
    /// How to ask the compiler about types, if there is source.
    pub recipe: Option<Recipe>,
    /// The compiled form, if the unit is linked with others.
    pub object: Option<Object>,
    pub facts: Mutex<rank::TypeFacts, Facts>,
    /// Read from the source when a probe first needs them.
    pub structs: OnceLock<Structs>,
}

/// All that a build depends on.
#[derive(Clone)]
pub(super) struct Recipe {
    pub source: Arc<Snapshot>,
    pub options: String,
}

impl Unit {
    pub fn new(recipe: Option<Recipe>, object: Option<Object>, facts: Facts) -> Arc<Self> {
        Arc::new(Self { recipe, object, facts: Mutex::new(facts), structs: OnceLock::new() })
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
        workarounds::build(ctx, |form| {
            self.make(ctx, form, |program, options| program.build(&[], options))
        })
    }

    /// For building it again, quietly, with a question added.
    pub fn extended(&self, ctx: &Context, prelude: &str, appendix: File) -> Result<Self> {
        Ok(Self {
            source: Arc::new(self.source.between(prelude, appendix)?),
            options: format!("{} {}", self.options, workarounds::quiet_option(ctx)),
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
        let (texts, options) = form.apply(&self.source.text, &self.options);
        let program = ctx.defer(ctx.as_core().create_program_with_source(&texts)?);
        let made = step(&program, &options);
        let logs = read_logs(ctx, &program, Some(&self.source));
        match made {
            Ok(()) => Ok((program, logs)),
            Err(cause) => Err(build_error(cause, &options, logs)),
        }
    }
}

/// Builds a program that was not made from source.
pub(super) fn build_without_source(
    ctx: &Context,
    program: DeferredRelease<cl_core::Program>,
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
