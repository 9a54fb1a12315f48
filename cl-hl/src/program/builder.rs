use super::built::Program;
use super::facts::Facts;
use super::link::CompiledObject;
use super::options::check_options;
use super::saved::build_through_cache;
use super::source::{File, Inputs, is_identifier};
use super::unit::Recipe;
use crate::context::Context;
use crate::error::Result;
use crate::quirks::KEEP_ARGUMENT_INFO;
use crate::types::{ClType, Layout, declaration, structs_within};
use std::fmt::Display;
use std::path::{Path, PathBuf};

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
        let (sources, headers, include_dirs, defines, options, declared) = Default::default();
        ProgramBuilder { ctx: self, sources, headers, include_dirs, defines, options, declared }
    }
}

impl<'ctx> ProgramBuilder<'ctx> {
    /// Adds a file. Files and texts are compiled as one, in the order they were added.
    pub fn file(mut self, path: impl AsRef<Path>) -> Self {
        self.sources.push(Source::File(path.as_ref().to_owned()));
        self
    }

    /// Adds a text, which diagnostics call `name`.
    #[doc(alias = "clCreateProgramWithSource")]
    pub fn source(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.sources.push(Source::Text { name: name.into(), text: text.into() });
        self
    }

    /// Gives `#include "name"` this text, ahead of any file of that name.
    pub fn header(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.headers.push((name.into(), text.into()));
        self
    }

    /// Looks for includes in this folder too, after the folder of the including file.
    pub fn include_dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.include_dirs.push(folder.as_ref().to_owned());
        self
    }

    /// Defines a macro, such as `TILE` or `SQUARE(x)`. The value is one line of any text. A later
    /// define of the same name replaces an earlier one.
    pub fn define(mut self, name: impl Into<String>, value: impl Display) -> Self {
        let name = name.into();
        self.defines.retain(|(earlier, _)| *earlier != name);
        self.defines.push((name, value.to_string()));
        self
    }

    /// Passes an option, such as `-cl-mad-enable`, to the driver as it is.
    pub fn option(mut self, option: impl Into<String>) -> Self {
        self.options.push(option.into());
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
        build_through_cache(self.ctx, self.recipe()?, self.facts())
    }

    /// Compiles the program without linking it, for [`Context::link`]. It needs
    /// [`Feature::Linker`](crate::Feature::Linker).
    #[doc(alias = "clCompileProgram")]
    pub fn compile(self) -> Result<CompiledObject<'ctx>> {
        CompiledObject::compile(self.ctx, self.recipe()?, self.facts())
    }

    fn facts(&self) -> Facts {
        Facts::of_declared(self.ctx.devices().len(), &self.declared)
    }

    fn recipe(&self) -> Result<Recipe> {
        if self.sources.is_empty() {
            return Err(error!(
                Build,
                "the program has no source; add one with `file` or `source`"
            ));
        }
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
                Source::File(path) => File::read(path),
                Source::Text { name, text } => File::new(name, text),
            }?);
        }
        let headers =
            self.headers.iter().map(|(name, text)| File::new(name, text)).collect::<Result<_>>()?;
        let source =
            Inputs { sources, headers, include_dirs: self.include_dirs.clone() }.expand()?;

        check_options(&self.options.join(" "))?;
        let mut options = vec![KEEP_ARGUMENT_INFO.to_owned()];
        for folder in &source.folders_for_driver {
            options.push(include_option(folder)?);
        }
        options.extend_from_slice(&self.options);
        Ok(Recipe { source, options: options.join(" ") })
    }
}

/// A define goes into the source, because drivers split options at spaces in ways of their own.
fn define(name: &str, value: &str) -> Result<File> {
    let (plain, parameters) =
        name.strip_suffix(')').and_then(|name| name.split_once('(')).unwrap_or((name, ""));
    let is_parameter = |text: &str| matches!(text, "" | "...") || is_identifier(text);
    if !is_identifier(plain)
        || !parameters.split(',').all(|text| is_parameter(text.trim_matches(' ')))
    {
        return Err(error!(
            Build,
            "define: {name:?} is not the name of a macro; give the name and the value separately"
        ));
    }
    if value.contains(['\n', '\r']) || value.trim_end().ends_with('\\') {
        return Err(error!(
            Build,
            "define `{name}`: the value {value:?} is not one line; put it into a header"
        ));
    }
    File::new(&format!("<define {plain}>"), &format!("#define {name} {value}"))
}

fn include_option(folder: &Path) -> Result<String> {
    let folder = std::path::absolute(folder.join("."))?;
    let text = folder
        .to_str()
        .map(|text| if cfg!(windows) { text.replace('\\', "/") } else { text.to_owned() });
    match text.filter(|text| !text.contains(|c: char| c.is_control() || "\"'\\".contains(c))) {
        Some(text) if text.contains(' ') => Ok(format!("-I \"{text}\"")),
        Some(text) => Ok(format!("-I {text}")),
        None => Err(error!(
            Build,
            "a computed #include needs the driver to search {folder:?}, but options cannot spell that name; include the header by its name"
        )),
    }
}
