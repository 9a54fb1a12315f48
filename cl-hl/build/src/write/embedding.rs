//! The static that holds the files and the settings.

use super::{indented, list};
use crate::model::{Body, Kernel, Program};
use cl_hl::__build::{Contents, Settings};
use cl_hl::Result;
use std::path::{Path, PathBuf};

pub struct Embedding<'a> {
    pub name: &'a str,
    pub settings: &'a Settings,
    pub contents: &'a Contents,
    /// What `include_bytes!` finds a file by.
    pub expression: &'a dyn Fn(&Path) -> Result<String>,
}

/// With `/`, which every system takes.
pub fn path_text(path: &Path) -> Result<String> {
    match path.to_str().filter(|text| !text.contains(['\n', '\r'])) {
        Some(text) if cfg!(windows) => Ok(text.trim_start_matches(r"\\?\").replace('\\', "/")),
        Some(text) => Ok(text.to_owned()),
        None => Err(error!(
            "{path:?} cannot be embedded, since its name is not one line of Unicode; rename it"
        )),
    }
}

impl Embedding<'_> {
    pub(super) fn item(&self, program: &Program) -> Result<String> {
        let Self { name, settings, contents, expression } = *self;
        let quoted = |path: &PathBuf| path_text(path).map(|text| format!("{text:?}"));
        let file = |(name, path): &(PathBuf, PathBuf)| {
            Ok(format!("({}, include_bytes!({}))", quoted(name)?, expression(path)?))
        };
        let link =
            |(name, to): &(PathBuf, PathBuf)| Ok(format!("({}, {})", quoted(name)?, quoted(to)?));
        let kernel = |kernel: &Kernel| {
            let parameters = Vec::from_iter(kernel.parameters.iter().map(|it| &*it.name));
            format!("{:?}", (&kernel.name, parameters.join(" ")))
        };
        let enums = program.definitions.iter().filter_map(|it| match &it.body {
            Body::Enum(_, enumerators) => Some(enumerators),
            _ => None,
        });
        // A value past `i64` is compared as C converts it, which gives the same bits.
        let enumerators = enums.flatten().map(|it| format!("{:?}", (&it.name, it.value as i64)));
        let lists: [(_, Vec<String>); 9] = [
            ("files", contents.files.iter().map(file).collect::<Result<_>>()?),
            ("links", contents.links.iter().map(link).collect::<Result<_>>()?),
            ("expansions", contents.expansions.iter().map(|it| format!("{it:?}")).collect()),
            ("sources", settings.files.iter().map(quoted).collect::<Result<_>>()?),
            ("include_dirs", settings.include_dirs.iter().map(quoted).collect::<Result<_>>()?),
            ("defines", settings.defines.iter().map(|it| format!("{it:?}")).collect()),
            ("options", settings.options.iter().map(|it| format!("{it:?}")).collect()),
            ("kernels", program.kernels.iter().map(kernel).collect()),
            ("enumerators", enumerators.collect()),
        ];
        let calls = lists.iter().filter(|(_, items)| !items.is_empty());
        let calls = Vec::from_iter(
            calls.map(|(method, items)| list(&format!(".with_{method}(&["), items, "])")),
        );
        Ok(format!(
            "/// The embedded files. `program` builds them early, and `variant` with other defines.\n\
             pub static KERNELS: cl_hl::typed::Kernels = cl_hl::typed::Kernels::new({name:?})\n{}",
            indented(&(calls.join("\n") + ";"))
        ))
    }
}
