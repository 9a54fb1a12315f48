//! Every workaround for a driver's builds, with its reason. The rest of `program` asks here what to
//! do, and never which driver it has.

use super::signature::{Parameter, Signature};
use crate::context::Context;
use crate::driver::DeferredRelease;
use crate::error::{Error, ErrorKind, Result};
use cl_core::{Status, info};
use std::collections::BTreeMap;
use std::sync::Arc;

/// NVIDIA and Oclgrind ignore `#line` in their logs, and give the whole source one of these names.
pub(super) const NAMES_OF_THE_WHOLE_SOURCE: [&str; 2] = ["<kernel>", "input.cl"];

/// NVIDIA keeps argument info only with this option, and PoCL only with it or with no options.
pub(super) const KEEP_ARGUMENT_INFO: &str = "-cl-kernel-arg-info";

/// Drivers add these to every build's options, or change the language by them.
pub(super) const VARIABLES_THAT_CHANGE_BUILDS: [&str; 5] = [
    "AMD_OCL_BUILD_OPTIONS",
    "AMD_OCL_BUILD_OPTIONS_APPEND",
    "OCLGRIND_BUILD_OPTIONS",
    "POCL_EXTRA_BUILD_FLAGS",
    "RUSTICL_FEATURES",
];

/// With argument info, NVIDIA's compiler writes assembly that does not parse for a kernel without
/// parameters. Such kernels then get an `int` of this name, which users never see.
const FILLER_PARAMETER: &str = "cl_hl_filler";

/// For a binary that describes no parameters, Intel's GPUs invent types such as `__opaque_ptr;8`.
const MADE_UP_TYPE: &str = "__opaque";

/// The most bytes of a [`preface`]. Lines past it are not listed.
const PREFACE_LIMIT: usize = 8 << 20;

/// The option that keeps the library's own builds quiet. On NVIDIA `-w` would silence all later ones.
pub(crate) fn quiet_option(ctx: &Context) -> &'static str {
    ctx.driver.quirks.no_warnings
}

/// For Rust kernels. Oclgrind's optimiser turns bit tricks into instructions that it cannot run.
#[cfg(any(feature = "kernel", feature = "ops"))]
pub(crate) fn optimiser_option(ctx: &Context) -> &'static str {
    if ctx.driver.quirks.lacks_intrinsics { "-cl-opt-disable" } else { "" }
}

/// Those of the options that name folders which a build may do without. Apple refuses all options
/// for the sake of one folder in quotes.
pub(super) fn harmless_folders(ctx: &Context, options: &[String]) -> Vec<String> {
    let is_refused = |it: &String| ctx.driver.quirks.refuses_quoted_folders && it.contains('"');
    options.iter().filter(|option| !is_refused(option)).cloned().collect()
}

/// PoCL makes built-in kernels only after `clBuildProgram`, which the specification forbids.
pub(super) fn must_build_built_in_kernels(ctx: &Context) -> bool {
    ctx.driver.quirks.builds_built_in_kernels
}

/// NVIDIA waits for the device when a program is released. So that `Drop` does not block, the
/// context keeps each program until the first build after its last use.
pub(super) fn put_off_release(ctx: &Context, program: &Arc<impl Send + Sync + 'static>) {
    if ctx.driver.quirks.program_release_blocks {
        let mut programs = ctx.programs.lock();
        programs.retain(|program| Arc::strong_count(program) > 1);
        programs.push(program.clone());
    }
}

/// The local memory that a kernel declares. rusticl 22.3 reports twice as much.
pub(super) fn local_bytes(ctx: &Context, reported: u64) -> u64 {
    if ctx.driver.quirks.doubles_local_memory { reported / 2 } else { reported }
}

/// The most work items in a group that a launch may ask for, where the device reports `reported`.
/// AMD reports the size that it prefers, and a kernel that requires more gets up to 1,024.
pub(super) fn largest_group(
    ctx: &Context,
    reported: usize,
    kernels_own: impl FnOnce() -> cl_core::Result<usize>,
) -> Result<usize> {
    let is_more = ctx.driver.quirks.understates_device_groups;
    Ok(if is_more { kernels_own()?.max(reported) } else { reported })
}

/// Whether a group past a kernel's own limit is refused. NVIDIA reports 256 for a kernel that runs
/// with 1,024, and rusticl 32.
#[cfg(any(feature = "kernel", feature = "ops"))]
pub(crate) fn enforces_kernel_limits(ctx: &Context) -> bool {
    !ctx.driver.quirks.understates_kernel_groups
}

/// The names of a built program's kernels, joined by semicolons. Intel refuses when there are none.
pub(super) fn kernel_names(program: &cl_core::Program) -> cl_core::Result<String> {
    match program.info(info::program::KERNEL_NAMES) {
        Err(error) if error.status() == Some(Status::INVALID_PROGRAM_EXECUTABLE) => {
            Ok(String::new())
        }
        names => names,
    }
}

/// What the source calls a kernel. PoCL's macros rename one that is called like a built-in function.
pub(super) fn name_in_source<'a>(ctx: &Context, listed: &'a str) -> &'a str {
    listed.strip_prefix(ctx.driver.quirks.kernel_prefix).unwrap_or(listed)
}

/// Oclgrind's reports quote the line of the whole text that has the user's line number. There the
/// text starts with a comment whose line `n` has line `n` of `files`, given as names and texts.
pub(super) fn preface<'a>(
    ctx: &Context,
    files: impl Iterator<Item = (&'a str, &'a str)>,
) -> String {
    if !ctx.driver.quirks.quotes_lines_by_number {
        return String::new();
    }
    let mut files: Vec<_> = files.map(|(name, text)| (name, text.lines())).collect();
    let mut index = String::from("/* ");
    while !files.is_empty() && index.len() < PREFACE_LIMIT {
        let mut code = Vec::new();
        files.retain_mut(|(name, lines)| {
            let line = lines.next().map(|line| (*name, line.trim()));
            code.extend(line.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')));
            line.is_some()
        });
        let line = match &code[..] {
            [(_, only)] => (*only).to_owned(),
            all => Vec::from_iter(
                all.iter().map(|(name, line)| format!("[{}] {line}", name.escape_debug())),
            )
            .join("   "),
        };
        // Nothing may end the comment, continue a line or draw a warning.
        let line = line.replace("*/", "* /").replace("/*", "/ *").replace("??", "? ?");
        index += line.trim_end_matches(|c: char| c == '\\' || c.is_whitespace());
        index.push('\n');
    }
    index + "*/\n"
}

/// How a source is given to the compiler.
#[derive(Clone, Copy)]
pub(super) enum Form<'a> {
    AsWritten,
    WithoutArgumentInfo,
    AfterMacros(&'a str),
}

impl<'a> Form<'a> {
    /// The texts and options that the driver gets.
    pub fn apply(self, text: &'a str, options: &str) -> (Vec<&'a str>, String) {
        match self {
            Self::AsWritten => (vec![text], options.to_owned()),
            Self::WithoutArgumentInfo => {
                (vec![text], options.replace(KEEP_ARGUMENT_INFO, "").trim().to_owned())
            }
            Self::AfterMacros(macros) => (vec![macros, text], options.to_owned()),
        }
    }
}

/// A program with its logs.
type Built<L> = Result<(DeferredRelease<cl_core::Program>, L)>;

/// Builds a source as it is written, or else with a [`FILLER_PARAMETER`] if the log calls for one.
pub(super) fn build<L>(ctx: &Context, build: impl Fn(Form<'_>) -> Built<L>) -> Built<L> {
    build(Form::AsWritten).or_else(|error| {
        let has_cure = |log: &str| log.contains("ptxas") && log.contains("Parsing error near '}'");
        let has_cure = error.build_logs().iter().any(|log| has_cure(&log.text));
        if has_cure { with_fillers(ctx, build) } else { Err(error) }
    })
}

/// NVIDIA's link does not say when it failed for want of a [`FILLER_PARAMETER`], so one that fails
/// there is tried again from source.
pub(super) fn link_again<L>(
    ctx: &Context,
    error: Error,
    link: impl Fn(Form<'_>) -> Built<L>,
) -> Built<L> {
    if !ctx.driver.quirks.links_need_fillers || error.kind() != ErrorKind::Build {
        return Err(error);
    }
    with_fillers(ctx, link).or(Err(error))
}

/// Makes a program without argument info, which tells the kernels that need a [`FILLER_PARAMETER`],
/// and then with both. The logs are the first one's, whose lines no macros have shifted.
fn with_fillers<L>(ctx: &Context, make: impl Fn(Form<'_>) -> Built<L>) -> Built<L> {
    let (plain, logs) = make(Form::WithoutArgumentInfo)?;
    let kernels = plain.create_kernels()?.into_iter().map(|kernel| ctx.defer(kernel));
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

/// The kernel that the driver lists under this name, and its signature, which may be among `saved`.
/// A [`FILLER_PARAMETER`] is left out of that, and each launch fills it.
pub(super) fn create_kernel(
    ctx: &Context,
    program: &cl_core::Program,
    listed: &str,
    saved: &BTreeMap<String, Signature>,
) -> Result<(DeferredRelease<cl_core::Kernel>, Signature)> {
    let kernel = ctx.defer(program.create_kernel(listed)?);
    let listed = kernel.info(info::kernel::FUNCTION_NAME)?;
    let name = name_in_source(ctx, &listed);
    let mut signature =
        saved.get(name).cloned().map_or_else(|| Signature::of(name, &kernel), Ok)?;
    for parameter in &mut signature.parameters {
        if parameter.type_name().is_some_and(|name| name.starts_with(MADE_UP_TYPE)) {
            *parameter = Parameter::new(None);
        }
    }
    if let [only] = signature.parameters()
        && (only.name(), only.type_name()) == (Some(FILLER_PARAMETER), Some("int"))
    {
        signature.parameters.clear();
    }
    Ok((kernel, signature))
}
