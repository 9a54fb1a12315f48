//! Structs, unions and enums, each with the layout that it has in C.

use super::docs::doc;
use super::names::Names;
use super::{VALUES, indented};
use crate::cargo::Target;
use crate::model::{Body, Definition, Enumerator, Member, Program, Scalar, Type};
use cl_hl::Result;
use heck::ToUpperCamelCase;

pub struct Types<'a> {
    definitions: &'a [Definition],
    target: Target,
    /// For each definition.
    names: Vec<String>,
    /// Whether it contains a type of the user's, which may be neither `Debug` nor `PartialEq`.
    has_supplied: Vec<bool>,
}

impl<'a> Types<'a> {
    /// An enum is a tuple struct, and so takes a name among the `constants` too.
    pub fn new(
        program: &'a Program,
        target: Target,
        type_names: &mut Names,
        constants: &mut Names,
    ) -> Result<Self> {
        let definitions = &program.definitions;
        let mut types = Self { definitions, target, names: Vec::new(), has_supplied: Vec::new() };
        for Definition { name, body, .. } in definitions {
            let (name, has_supplied) = match body {
                Body::Supplied(path) => (checked_path(name, path)?, true),
                Body::Struct(members) => {
                    (type_names.add(name), members.iter().any(|it| types.has_supplied(&it.ty)))
                }
                Body::Union(_) => (type_names.add(name), false),
                Body::Enum(..) => {
                    // A union's methods have variables of the last two names.
                    let hides = VALUES.split(' ').chain(["value", "union"]).any(|it| it == name);
                    let name = type_names.add(&format!("{name}{}", if hides { "_" } else { "" }));
                    constants.reserve(&name);
                    (name, false)
                }
            };
            types.names.push(name);
            types.has_supplied.push(has_supplied);
        }
        Ok(types)
    }

    pub fn spell(&self, ty: &Type) -> String {
        match ty {
            Type::Number(Scalar { rust_name: "f16", .. }, 1) => "cl_hl::f16".to_owned(),
            Type::Number(scalar, 1) => scalar.rust_name.to_owned(),
            Type::Number(scalar, lanes) => {
                format!("cl_hl::{}{lanes}", scalar.c_name.to_upper_camel_case())
            }
            Type::Array(element, len) => format!("[{}; {len}]", self.spell(element)),
            Type::Defined(index) => self.names[*index].clone(),
        }
    }

    /// In Rust.
    fn align(&self, ty: &Type) -> usize {
        match ty {
            Type::Number(scalar, 1) => scalar.size.min(self.target.widest_align),
            Type::Number(scalar, lanes) => scalar.size * lanes.next_power_of_two(),
            Type::Array(element, _) => self.align(element),
            Type::Defined(index) => self.definitions[*index].align,
        }
    }

    fn is_supplied(&self, ty: &Type) -> bool {
        ty.definition().is_some_and(|it| matches!(self.definitions[it].body, Body::Supplied(_)))
    }

    fn has_supplied(&self, ty: &Type) -> bool {
        ty.definition().is_some_and(|it| self.has_supplied[it])
    }

    pub fn items(&self) -> impl Iterator<Item = String> {
        self.definitions.iter().enumerate().map(|(index, definition)| {
            let (name, Definition { size, align, .. }) = (&self.names[index], definition);
            let mut checks = vec![
                format!("core::mem::size_of::<{name}>() == {size}"),
                format!("core::mem::align_of::<{name}>() == {align}"),
            ];
            let code = match &definition.body {
                Body::Struct(members) => self.structure(index, members, &mut checks),
                Body::Union(members) => self.union(index, members),
                Body::Enum(scalar, values) => self.enumeration(index, *scalar, values),
                Body::Supplied(_) => {
                    checks.pop();
                    format!("// `{name}` stands for `{}`.\n", definition.name)
                }
            };
            let checks: String = checks.iter().map(|it| format!("    assert!({it});\n")).collect();
            format!("{}{code}const _: () = {{\n{checks}}};", doc(&definition.comment))
        })
    }

    fn structure(&self, index: usize, members: &[Member], checks: &mut Vec<String>) -> String {
        let (name, &Definition { size, align, .. }) =
            (&self.names[index], &self.definitions[index]);
        let mut names = Names::default();
        let own_names = Vec::from_iter(members.iter().map(|it| names.add(&it.name)));
        let (mut fields, mut end, mut strictest) = (String::new(), 0usize, 1);
        // `Default` can be derived only for arrays of up to 32.
        let mut derives_default =
            !self.has_supplied[index] && !members.iter().any(|it| is_long(&it.ty));
        let mut gap = |end: usize, align: usize, next: usize| {
            if end.next_multiple_of(align) >= next {
                return String::new();
            }
            derives_default &= next - end <= 32;
            format!("pub {}: [u8; {}],\n", names.add(&format!("_gap_at_{end}")), next - end)
        };
        for (member, field) in members.iter().zip(own_names) {
            let (mut ty, mut needs) = (self.spell(&member.ty), self.align(&member.ty));
            if needs > align || member.offset % needs != 0 {
                (ty, needs) = (format!("Unaligned<{ty}>"), 1);
            }
            // A type of the user's may be aligned less strictly than C's.
            let needs = if self.is_supplied(&member.ty) { 1 } else { needs };
            fields += &gap(end, needs, member.offset);
            fields += &format!("{}pub {field}: {ty},\n", doc(&member.comment));
            checks.push(format!("core::mem::offset_of!({name}, {field}) == {}", member.offset));
            end = member.offset + member.size;
            strictest = strictest.max(needs);
        }
        fields += &gap(end, align, size);

        let default = if derives_default { " Default," } else { "" };
        let shown = if self.has_supplied[index] { "" } else { " Debug, PartialEq," };
        let mut code = format!(
            "#[derive(Clone, Copy,{default}{shown} cl_hl::ClType)]\n{}\npub struct {name} {{\n{}}}\n",
            repr(align, strictest),
            indented(&fields)
        );
        if !derives_default {
            code += &format!(
                "impl Default for {name} {{\n    fn default() -> Self {{\n        cl_hl::typed::zeroed()\n    }}\n}}\n"
            );
        }
        code
    }

    fn union(&self, index: usize, members: &[Member]) -> String {
        let (name, &Definition { size, align, .. }) =
            (&self.names[index], &self.definitions[index]);
        let mut names = Names::without("clone default");
        let getters = Vec::from_iter(members.iter().map(|it| names.add(&it.name)));
        // A launch compares a field with the member of its name.
        let bytes = names.clone().add("_bytes");
        let methods = members.iter().zip(getters).map(|(member, get)| {
            let [from, set] = ["from", "set"].map(|verb| names.add(&format!("{verb}_{}", member.name)));
            let (ty, offset, comment) = (self.spell(&member.ty), member.offset, doc(&member.comment));
            format!(
                "{comment}pub fn {get}(&self) -> {ty} {{\n    self.{bytes}.get::<_, {offset}>()\n}}\n\
                 pub fn {set}(&mut self, value: {ty}) {{\n    self.{bytes}.set::<_, {offset}>(value);\n}}\n\
                 pub fn {from}(value: {ty}) -> Self {{\n    let mut union = Self::default();\n    union.{set}(value);\n    union\n}}\n"
            )
        });
        format!(
            "#[derive(Clone, Copy, Default, Debug, PartialEq, cl_hl::ClType)]\n{}\n\
             pub struct {name} {{\n    {bytes}: cl_hl::typed::Overlay<{size}>,\n}}\nimpl {name} {{\n{}}}\n",
            repr(align, 1),
            indented(&Vec::from_iter(methods).join("\n"))
        )
    }

    /// Not a Rust enum, since a kernel may store any integer in it.
    fn enumeration(&self, index: usize, scalar: Scalar, values: &[Enumerator]) -> String {
        let (name, mut names) = (&self.names[index], Names::without("clone default"));
        let constant = |Enumerator { name, comment, value }: &Enumerator| {
            format!("{}pub const {}: Self = Self({value});\n", doc(comment), names.add(name))
        };
        format!(
            "#[derive(Clone, Copy, Default, Debug, PartialEq, Eq, Hash, cl_hl::ClType)]\n{}\n\
             pub struct {name}(pub {});\nimpl {name} {{\n{}}}\n",
            repr(self.definitions[index].align, self.align(&Type::Number(scalar, 1))),
            scalar.rust_name,
            indented(&values.iter().map(constant).collect::<String>())
        )
    }
}

fn is_long(ty: &Type) -> bool {
    matches!(ty, Type::Array(element, len) if *len > 32 || is_long(element))
}

fn repr(align: usize, of_fields: usize) -> String {
    if align > of_fields { format!("#[repr(C, align({align}))]") } else { "#[repr(C)]".to_owned() }
}

fn checked_path(c_name: &str, path: &str) -> Result<String> {
    let is_in_type = |c: char| c.is_alphanumeric() || "_:<>,[]; #".contains(c);
    let is_relative = path.starts_with("self::") || path.starts_with("super::");
    let is_bare = path.starts_with(char::is_uppercase) && !path.contains("::");
    if path.trim().is_empty() || !path.chars().all(is_in_type) || is_relative || is_bare {
        return Err(error!(
            "use_type: {path:?}, for `{c_name}`, is not the whole path of a type; write one such as `crate::Particle`"
        ));
    }
    Ok(path.to_owned())
}
