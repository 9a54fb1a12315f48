use super::built::Program;
use super::define::{define, literal};
use super::facts::Facts;
use super::link::CompiledObject;
use super::options::check_options;
use super::saved::cache::build_through_cache;
use super::source::{Embedded, File, Inputs, Snapshot, Store};
use super::unit::Recipe;
use super::workarounds::{self, KEEP_ARGUMENT_INFO};
use crate::context::Context;
use crate::error::{ErrorKind, Result};
use crate::types::{ClType, Layout, declaration, structs_within};
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The sources and settings of a new [`Program`]. Mistakes are reported by [`build`](Self::build).
///
/// Files may be UTF-8, or UTF-16 with a byte-order mark, with any line endings. With its includes a
/// program may have 32 MiB, and includes may nest 64 deep.
///
/// ```
/// let ctx = cl_hl::Context::new()?;
/// let program = ctx
///     .program()
///     .header("square.h", "#define SQUARE(x) ((x) * (x))")
///     .source("area.cl", "#include \"square.h\"\nkernel void area(global int *a) { *a = SQUARE(SIDE); }")
///     .define("SIDE", 16)
///     .build()?;
/// assert_eq!(program.kernel("area")?.signature().to_string(), "area(global int *a)");
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ProgramBuilder<'ctx> {
    ctx: &'ctx Context,
    sources: Vec<Source>,
    headers: Vec<(String, String)>,
    include_dirs: Vec<PathBuf>,
    defines: Vec<(String, String)>,
    options: Vec<String>,
    declared: Vec<&'static Layout>,
    store: Store,
}

#[derive(Clone, Debug)]
enum Source {
    File(PathBuf),
    Text { name: String, text: String },
}

impl Context {
    /// Builds a program from one text, which diagnostics call `<source>`.
    pub fn build(&self, source: &str) -> Result<Program<'_>> {
        self.program().source("<source>", source).build().map_err(|error| {
            if source.ends_with(".cl") && !source.contains(['\n', '{']) {
                return error.during(
                    "`build` takes source text; for a path, use `program().file(path).build()`",
                );
            }
            error
        })
    }

    /// Starts a program with files, headers, defines or options.
    pub fn program(&self) -> ProgramBuilder<'_> {
        let (sources, headers, include_dirs, defines, options, declared, store) =
            Default::default();
        let ctx = self;
        ProgramBuilder { ctx, sources, headers, include_dirs, defines, options, declared, store }
    }
}

impl<'ctx> ProgramBuilder<'ctx> {
    setters! { self;
        /// Adds a file. Files and texts are compiled as one, in the order they were added.
        fn file(path: impl AsRef<Path>) =>
            self.sources.push(Source::File(path.as_ref().to_owned()));
        /// Adds a text, which diagnostics call `name`.
        #[doc(alias = "clCreateProgramWithSource")]
        fn source(name: impl Into<String>, text: impl Into<String>) =>
            self.sources.push(Source::Text { name: name.into(), text: text.into() });
        /// Gives `#include "name"` this text, ahead of any file of that name.
        fn header(name: impl Into<String>, text: impl Into<String>) =>
            self.headers.push((name.into(), text.into()));
        /// Looks for includes in this folder too, after the folder of the including file.
        fn include_dir(folder: impl AsRef<Path>) =>
            self.include_dirs.push(folder.as_ref().to_owned());
        /// Passes an option, such as `-cl-mad-enable`, to the driver as it is.
        fn option(option: impl Into<String>) => self.options.push(option.into());
    }

    /// Defines a macro, such as `TILE` or `SQUARE(x)`. The value is one line of any text. A later
    /// define of the same name replaces an earlier one.
    ///
    /// A float keeps its type: `4.0f32` is written `4.0f`, and `4.0f64` is written `4.0`. An integer
    /// is written as bare digits, which have the first of `int` and `long` that they fit.
    /// Any other type, such as `dyn Display` or your own wrapper of a float, is the text that it displays as.
    pub fn define(mut self, name: impl Into<String>, value: impl Display) -> Self {
        let name = name.into();
        self.defines.retain(|(earlier, _)| *earlier != name);
        self.defines.push((name, literal(&value)));
        self
    }

    /// Puts the typedef of the struct `T`, and of those inside it, before the source.
    pub fn declare<T: ClType>(mut self) -> Self {
        structs_within(T::LAYOUT, &mut self.declared);
        self
    }

    /// Builds the program for every device of the context.
    #[doc(alias = "clBuildProgram")]
    pub fn build(self) -> Result<Program<'ctx>> {
        self.make(|recipe| build_through_cache(self.ctx, recipe, self.facts()))
    }

    /// Compiles the program without linking it, for [`Context::link`]. It needs
    /// [`Feature::Linker`](crate::Feature::Linker).
    #[doc(alias = "clCompileProgram")]
    pub fn compile(self) -> Result<CompiledObject<'ctx>> {
        self.make(|recipe| CompiledObject::compile(self.ctx, recipe, self.facts()))
    }

    /// Takes files and headers from these, in the place of the disk.
    pub(crate) fn embedded(self, files: &'static Embedded) -> Self {
        Self { store: Store::Embedded(files), ..self }
    }

    fn facts(&self) -> Facts {
        Facts::of_declared(self.ctx.devices().len(), &self.declared)
    }

    /// Runs `step` until the text has all that the compiler reaches, which it nearly always has at once.
    fn make<T>(&self, step: impl Fn(Recipe) -> Result<T>) -> Result<T> {
        let own_options = self.options.join(" ");
        let sources = self.inputs()?.search(&own_options)?;
        check_options(&own_options)?;
        let [before, after] = &sources.search_options;
        let after = &workarounds::harmless_folders(self.ctx, after);
        let options = [&[KEEP_ARGUMENT_INFO.to_owned()], &before[..], &self.options, after];
        let options = options.concat().join(" ");
        let files = sources.files.iter().map(|file| (&*file.name, &*file.text));
        let preface = workarounds::preface(self.ctx, files);
        let mut source = Arc::new(Snapshot::new(sources, &preface)?);
        loop {
            match step(Recipe { source: Arc::clone(&source), options: options.clone() }) {
                Err(error) if error.kind() == ErrorKind::Build => {
                    source = Arc::new(source.after_failure(error)?);
                }
                outcome => return outcome,
            }
        }
    }

    fn inputs(&self) -> Result<Inputs> {
        refuse_if!(
            self.sources.is_empty(),
            Build,
            "the program has no source; add one with `file` or `source`"
        );
        let mut sources = self
            .defines
            .iter()
            .map(|(name, value)| define(name, value))
            .collect::<Result<Vec<_>>>()?;
        for layout in &self.declared {
            sources.push(File::new(&format!("<declare {layout}>"), &declaration(layout))?);
        }
        for source in &self.sources {
            sources.push(match source {
                Source::File(path) => self.store.read(path),
                Source::Text { name, text } => File::new(name, text),
            }?);
        }
        let header = |(name, text): &(String, String)| File::header(name, File::new(name, text));
        let headers = self.headers.iter().map(header).collect();
        Ok(Inputs { sources, headers, include_dirs: self.include_dirs.clone(), store: self.store })
    }
}
