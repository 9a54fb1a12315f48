//! For each kernel, a function that takes its arguments in order, and a struct that takes them by name.

use super::docs::doc;
use super::names::Names;
use super::types::Types;
use super::{indented, list};
use crate::model::{Kernel, Program, Takes};
use heck::ToUpperCamelCase;

/// The most arguments in one tuple.
const TUPLE: usize = 32;

const SAFETY: &str = "/// # Safety\n/// As for [`cl_hl::Queue::launch`].\n";

/// The type of a parameter.
struct Spelling {
    /// With `{}` in the place of a generic type, and `'a` and `'ctx` for its lifetimes.
    pattern: String,
    /// What that generic type must implement.
    bound: Option<String>,
}

impl Spelling {
    fn of(takes: &Takes, types: &Types<'_>) -> Self {
        let (pattern, bound) = match takes {
            Takes::Value(ty) => (types.spell(ty), None),
            Takes::Pointer { to, is_const } => {
                let to = to.as_ref().map_or("core::ffi::c_void".to_owned(), |it| types.spell(it));
                let access = if *is_const { "Readable" } else { "Writable" };
                ("{}".to_owned(), Some(format!("{access}<{to}>")))
            }
            Takes::Local(ty) => (format!("cl_hl::Local<{}>", types.spell(ty)), None),
            Takes::Image { axes, is_written } => {
                let borrow = if *is_written { "&'a mut" } else { "&'a" };
                (
                    format!("{borrow} cl_hl::Image<'ctx, {{}}, {axes}>"),
                    Some("cl_hl::Pixel".to_owned()),
                )
            }
            Takes::Pipe(ty) => (format!("&'a mut cl_hl::Pipe<'ctx, {}>", types.spell(ty)), None),
            Takes::Sampler => ("&'a cl_hl::Sampler<'ctx>".to_owned(), None),
            Takes::Queue => ("&'a cl_hl::DeviceQueue<'ctx>".to_owned(), None),
        };
        Self { pattern, bound }
    }

    fn in_function(&self) -> String {
        let generic = format!("impl {}", self.bound.as_deref().unwrap_or_default());
        self.pattern.replace("'a ", "").replace("'ctx", "'_").replace("{}", &generic)
    }
}

struct Function<'a> {
    kernel: &'a Kernel,
    name: String,
    /// Each parameter's name and type.
    parameters: Vec<(String, Spelling)>,
    /// The names of the queue, the grid and the kernel, which give way to the kernel's own.
    ours: [String; 3],
}

pub fn items(
    program: &Program,
    types: &Types<'_>,
    type_names: &mut Names,
    constants: &Names,
) -> Vec<String> {
    let (mut function_names, mut items) = (constants.clone(), Vec::new());
    for (index, kernel) in program.kernels.iter().enumerate() {
        let mut variables = constants.clone();
        let parameters = Vec::from_iter(kernel.parameters.iter().map(|parameter| {
            let name = if parameter.name.is_empty() { "unnamed" } else { &parameter.name };
            (variables.add(name), Spelling::of(&parameter.takes, types))
        }));
        let ours = ["queue", "grid", "kernel"].map(|name| variables.add(name));
        let function =
            Function { kernel, name: function_names.add(&kernel.name), parameters, ours };
        items.push(function.in_order(index));
        if !kernel.parameters.is_empty() {
            items.push(function.by_name(type_names));
        }
    }
    items
}

impl Function<'_> {
    /// Everything from the name of a launching function to its opening brace.
    fn signature(&self, name: &str, before: &[String], after: &[String]) -> String {
        let [queue, grid, _] = &self.ours;
        let own = [
            format!("{queue}: impl cl_hl::typed::Target"),
            format!("{grid}: impl cl_hl::IntoGrid"),
        ];
        list(
            &format!("pub unsafe fn {name}("),
            &[before, &own, after].concat(),
            ") -> cl_hl::Result<()> {",
        )
    }

    fn in_order(&self, index: usize) -> String {
        let (Self { name, parameters, .. }, [queue, grid, kernel]) = (self, &self.ours);
        let declared = parameters.iter().map(|(name, ty)| format!("{name}: {}", ty.in_function()));
        let arguments = tuple(parameters.iter().map(|(name, _)| name.clone()).collect());
        let body = format!(
            "let ({queue}, {kernel}) = KERNELS.resolve(&{queue}, {index})?;\n\
             // SAFETY: by the caller's promise.\n\
             unsafe {{ {queue}.launch(&{kernel}, {grid}, {arguments}) }}"
        );
        let Kernel { comment, name: c_name, file, .. } = self.kernel;
        let file = file.rsplit(['/', '\\']).next().unwrap_or_default();
        let paragraphs =
            [doc(comment), doc(&format!("Launches `{c_name}` of `{file}`.")), SAFETY.to_owned()];
        format!(
            "{}#[inline]\n{}\n{}}}",
            Vec::from_iter(paragraphs.into_iter().filter(|it| !it.is_empty())).join("///\n"),
            self.signature(name, &[], &Vec::from_iter(declared)),
            indented(&body)
        )
    }

    fn by_name(&self, type_names: &mut Names) -> String {
        let (Self { name: function, parameters, .. }, [queue, grid, _]) = (self, &self.ours);
        let name = type_names.add(&format!("{}Args", self.kernel.name.to_upper_camel_case()));
        let borrows = parameters.iter().any(|(_, ty)| ty.pattern.contains("'ctx"));
        let lifetimes = |names: [&str; 2]| {
            Vec::from_iter(names.map(str::to_owned).into_iter().filter(|_| borrows))
        };
        let (mut declared, mut used) = (lifetimes(["'a", "'ctx"]), lifetimes(["'_", "'_"]));
        let (mut fields, mut bounds, mut generic_names) =
            (String::new(), Vec::new(), type_names.clone());
        let mut arguments = vec![queue.clone(), grid.clone()];
        for (field, Spelling { pattern, bound }) in parameters {
            let mut ty = pattern.clone();
            if let Some(bound) = bound {
                let generic = generic_names.add(&format!("T{}", bounds.len()));
                ty = ty.replace("{}", &generic);
                bounds.push(format!("{generic}: {bound}"));
                declared.push(generic.clone());
                used.push(generic);
            }
            fields += &format!("    pub {field}: {ty},\n");
            arguments.push(format!("self.{field}"));
        }
        let generics =
            |names: &[String]| if names.is_empty() { String::new() } else { list("<", names, ">") };
        let body = format!(
            "// SAFETY: by the caller's promise.\nunsafe {{ {} }}",
            list(&format!("self::{function}("), &arguments, ")")
        );
        let method = format!(
            "{SAFETY}#[inline]\n{}\n{}}}",
            self.signature("launch", &["self".to_owned()], &[]),
            indented(&body)
        );
        format!(
            "/// The arguments of [`{}`](fn@{0}), by name.\npub struct {name}{} {{\n{fields}}}\nimpl{} {name}{} {{\n{}}}",
            function.trim_start_matches("r#"),
            generics(&declared),
            generics(&bounds),
            generics(&used),
            indented(&method)
        )
    }
}

fn tuple(arguments: Vec<String>) -> String {
    match &arguments[..] {
        [only] => format!("({only},)"),
        few if few.len() <= TUPLE => list("(", few, ")"),
        many => {
            let group =
                |part: &[String]| format!("cl_hl::typed::ArgTuple({})", tuple(part.to_vec()));
            tuple(many.chunks(TUPLE).map(group).collect())
        }
    }
}
