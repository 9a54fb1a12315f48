//! Compiling and linking as two steps.

use super::built::Program;
use super::core::ProgramCore;
use super::facts::Facts;
use super::log::{build_error, read_logs};
use super::options::check_options;
use super::source::{File, Snapshot};
use super::unit::{Made, Object, Recipe, Unit};
use super::workarounds::{self, Form};
use crate::context::Context;
use crate::device::Feature;
use crate::error::{BuildLog, ErrorKind, Result};
use std::collections::HashMap;
use std::sync::Arc;

/// Compiled code or a library, ready to be linked into any number of programs. Made by
/// [`ProgramBuilder::compile`](crate::ProgramBuilder::compile) and [`Linker::library`].
///
/// ```
/// let ctx = cl_hl::Context::new()?;
/// let unit = |name, text| ctx.program().header("twice.h", "uint twice(uint x);").source(name, text).compile();
/// let twice = unit("twice.cl", "#include \"twice.h\"\nuint twice(uint x) { return 2 * x; }")?;
/// let main = unit("main.cl", "#include \"twice.h\"\nkernel void run(global uint *x) { *x = twice(*x); }")?;
/// assert_eq!(ctx.link(&[&main, &twice])?.kernel_names()?, ["run"]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[derive(Clone)]
pub struct CompiledObject<'ctx> {
    ctx: &'ctx Context,
    handle: Object,
    logs: Vec<BuildLog>,
    units: Vec<Arc<Unit>>,
}

/// The inputs and options of a link.
#[derive(Clone, Debug)]
#[must_use]
pub struct Linker<'ctx> {
    ctx: &'ctx Context,
    inputs: Vec<CompiledObject<'ctx>>,
    options: Vec<String>,
}

impl Context {
    /// Links objects and libraries into a program.
    pub fn link<'ctx>(&'ctx self, inputs: &[&CompiledObject<'ctx>]) -> Result<Program<'ctx>> {
        inputs.iter().fold(self.linker(), |linker, input| linker.input(input)).link()
    }

    /// Starts a link with options, or one that makes a library.
    pub fn linker(&self) -> Linker<'_> {
        Linker { ctx: self, inputs: Vec::new(), options: Vec::new() }
    }
}

impl<'ctx> CompiledObject<'ctx> {
    pub(super) fn compile(ctx: &'ctx Context, recipe: Recipe, facts: Facts) -> Result<Self> {
        ctx.require(Feature::Linker)?;
        let (handle, logs) = recipe.compile(ctx, Form::AsWritten)?;
        let handle = Arc::new(handle);
        let unit = Unit::new(Some(recipe), Some(Arc::clone(&handle)), facts);
        Ok(Self { ctx, handle, logs, units: vec![unit] })
    }

    /// What each device's compiler said.
    pub fn logs(&self) -> &[BuildLog] {
        &self.logs
    }

    /// The handle in the layer below.
    pub fn as_core(&self) -> &cl_core::Program {
        &self.handle
    }
}

debug_as!(for CompiledObject<'_>, |it| "CompiledObject {{ units: {}, .. }}", it.units.len());

impl<'ctx> Linker<'ctx> {
    setters! { self;
        /// Adds an object or a library.
        fn input(input: &CompiledObject<'ctx>) => self.inputs.push(input.clone());
        /// Passes an option, such as `-cl-fast-relaxed-math`, to the driver as it is.
        fn option(option: impl Into<String>) => self.options.push(option.into());
    }

    /// Links a program for every device of the context. Its logs include those of its inputs.
    #[doc(alias = "clLinkProgram")]
    pub fn link(self) -> Result<Program<'ctx>> {
        let units = self.units();
        let recipes: Vec<_> = units.iter().filter_map(|unit| unit.recipe.as_ref()).collect();
        let made =
            self.run(|inputs, options| link_executable(self.ctx, inputs, &recipes, options))?;
        Ok(Program::new(self.ctx, ProgramCore::new(made, units)))
    }

    /// Joins the inputs into a library, which can be the input of other links.
    pub fn library(mut self) -> Result<CompiledObject<'ctx>> {
        self.options.insert(0, "-create-library".to_owned());
        let (handle, logs) = self.run(|inputs, options| link(self.ctx, inputs, options))?;
        Ok(CompiledObject { ctx: self.ctx, handle: Arc::new(handle), logs, units: self.units() })
    }

    fn units(&self) -> Vec<Arc<Unit>> {
        self.inputs.iter().flat_map(|input| input.units.iter().cloned()).collect()
    }

    fn run(&self, link: impl FnOnce(&[&cl_core::Program], &str) -> Result<Made>) -> Result<Made> {
        refuse_if!(
            self.inputs.is_empty(),
            Build,
            "there is nothing to link; add an object with `input`"
        );
        let mut holders = HashMap::new();
        for (index, input) in self.inputs.iter().enumerate() {
            self.ctx.check_owns(input.ctx, &format!("input {index} of the link"))?;
            // rusticl hangs on an object that comes twice, and Oclgrind ends the process.
            let mut units = input.units.iter().map(Arc::as_ptr);
            if let Some(earlier) = units.find_map(|unit| holders.insert(unit, index)) {
                return Err(error!(
                    Build,
                    "inputs {earlier} and {index} of the link hold the same compiled object; give it once"
                ));
            }
        }
        let options = self.options.join(" ");
        check_options(&options)?;
        let handles: Vec<_> = self.inputs.iter().map(CompiledObject::as_core).collect();
        let (program, mut logs) = link(&handles, &options)?;
        for input in self.inputs.iter().rev() {
            for (log, earlier) in logs.iter_mut().zip(&input.logs) {
                log.text.insert_str(0, &earlier.text);
                log.diagnostics.splice(..0, earlier.diagnostics.iter().cloned());
            }
        }
        Ok((program, logs))
    }
}

/// `recipes` are those of all the units in `inputs`.
fn link_executable(
    ctx: &Context,
    inputs: &[&cl_core::Program],
    recipes: &[&Recipe],
    options: &str,
) -> Result<Made> {
    link(ctx, inputs, options).or_else(|error| {
        workarounds::link_again(ctx, error, |form| {
            let objects: Vec<_> =
                recipes.iter().map(|recipe| recipe.compile(ctx, form)).collect::<Result<_>>()?;
            link(ctx, &Vec::from_iter(objects.iter().map(|(object, _)| &**object)), options)
        })
    })
}

fn link(ctx: &Context, inputs: &[&cl_core::Program], options: &str) -> Result<Made> {
    let failure = match ctx.as_core().link_program(&[], options, inputs) {
        Ok(program) => {
            let program = ctx.defer(program);
            let logs = read_logs(ctx, &program, None);
            return Ok((program, logs));
        }
        Err(failure) => failure,
    };
    let logs = match failure.detail {
        Some(program) => read_logs(ctx, &ctx.defer(program), None),
        None => ctx.devices().iter().map(|device| super::log::read(device, "", None)).collect(),
    };
    let error = build_error(failure.error, options, logs);
    Err(match failure.error.status() {
        // Most drivers say nothing more than this code.
        Some(cl_core::Status::LINK_PROGRAM_FAILURE) => error
            .during("linking needs each function that is used to be defined in exactly one input"),
        _ => error,
    })
}

impl ProgramCore {
    /// Builds the program once more, with `recipe` in the place of `unit`.
    pub(super) fn rebuild(&self, ctx: &Context, unit: &Unit, recipe: &Recipe) -> Result<Made> {
        if unit.object.is_none() {
            return recipe.build(ctx);
        }
        let (replacement, _) = recipe.compile(ctx, Form::AsWritten)?;
        let others = self.units.iter().filter(|other| !std::ptr::eq(&***other, unit));
        let objects = others.clone().filter_map(|other| other.object.as_deref());
        let inputs: Vec<_> = objects.chain([&replacement]).map(|object| &**object).collect();
        let recipes: Vec<_> =
            others.filter_map(|other| other.recipe.as_ref()).chain([recipe]).collect();
        link_executable(ctx, &inputs, &recipes, "")
    }

    /// The index of the unit whose types the kernel's signature speaks of. Units may give one name
    /// different meanings, and macros may make up kernels' names, so the compiler is asked: a unit
    /// that declares the kernel refuses a type of that name.
    pub(super) fn home_of(&self, ctx: &Context, kernel: &str) -> Result<usize> {
        let mut homes = self.homes.lock();
        if let Some(&known) = homes.get(kernel) {
            return Ok(known);
        }
        let mut candidates: Vec<_> = (self.units.iter().enumerate())
            .filter_map(|(index, unit)| Some((index, unit.recipe.as_ref()?)))
            .collect();
        let may_have_it = |recipe: &Recipe| {
            let Snapshot { text, sources, .. } = &*recipe.source;
            [
                text.contains(kernel) || recipe.options.contains(kernel),
                text.contains("##") || sources.is_partial,
            ]
        };
        candidates.retain(|(_, recipe)| may_have_it(recipe).contains(&true));
        candidates.sort_by_key(|(_, recipe)| !may_have_it(recipe)[0]);
        let mut home = candidates.pop().map_or(0, |(last, _)| last);
        for (index, recipe) in candidates {
            let clash = File::new("<kernel probe>", &format!("typedef int {kernel};"))?;
            match recipe.extended(ctx, "", clash)?.compile(ctx, Form::AsWritten) {
                Ok(_) => continue,
                Err(error) if error.kind() == ErrorKind::Build => home = index,
                Err(error) => return Err(error),
            }
            break;
        }
        homes.insert(kernel.to_owned(), home);
        Ok(home)
    }
}
