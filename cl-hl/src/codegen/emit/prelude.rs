//! What comes before a function: the types and the helpers that it has turned out to need.

use super::names::{Names, identifier};
use crate::codegen::target::Target;
use crate::codegen::types::{Space, Type};
use crate::error::Result;
use crate::types::{Number, Scalar};
use std::collections::HashSet;
use std::fmt::Write;

#[derive(Default)]
pub(super) struct Prelude {
    pub text: String,
    pub has_longs: bool,
    aggregates: Vec<(Type, String)>,
    pub defined: HashSet<String>,
}

impl Space {
    pub(super) fn qualifier(self) -> &'static str {
        match self {
            Self::Private => "",
            Self::Local => "local ",
            Self::Global => "global ",
            Self::ReadOnly => "global const ",
            Self::Constant => "constant ",
        }
    }
}

/// The C names of a struct's or tuple's fields.
pub(super) fn field_names(ty: &Type) -> Vec<String> {
    let mut names = Names::default();
    ty.fields().iter().map(|(name, ..)| names.fresh(name)).collect()
}

/// Joins a type and a name.
pub(super) fn declarator(ty: &str, name: &str) -> String {
    format!("{ty}{}{name}", if ty.ends_with('*') { "" } else { " " })
}

impl Prelude {
    /// Adds a definition unless one of that name is there, and gives the name back.
    pub fn once(
        &mut self,
        name: String,
        definition: impl FnOnce(&mut Self, &str) -> String,
    ) -> String {
        if self.defined.insert(name.clone()) {
            let definition = definition(self, &name);
            _ = writeln!(self.text, "{}\n", definition.trim_end());
        }
        name
    }

    pub fn enable(&mut self, extension: &str) {
        self.once(extension.to_owned(), |_, it| format!("#pragma OPENCL EXTENSION {it} : enable"));
    }

    /// Refuses code that needs what a device lacks.
    pub fn check(&self, target: &Target) -> Result<()> {
        if let Some(device) =
            target.without_longs.as_ref().filter(|_| self.has_longs && usize::BITS == 64)
        {
            return Err(error!(
                Unsupported,
                "{device} has no 64-bit integers, which `usize` needs on this host; use `ops`, or a kernel in OpenCL C"
            ));
        }
        for (is_used, is_float) in
            [(self.has_longs, false), (self.defined.contains("cl_khr_fp64"), true)]
        {
            is_used.then(|| target.check_wide(is_float)).transpose()?;
        }
        match target
            .without_long_atomics
            .as_ref()
            .filter(|_| self.defined.contains("cl_khr_int64_base_atomics"))
        {
            Some(device) => {
                Err(error!(Unsupported, "{device} has no 64-bit atomics; use 32-bit ones"))
            }
            None => Ok(()),
        }
    }

    pub fn type_name(&mut self, ty: &Type) -> String {
        match ty {
            Type::Bool => "bool".to_owned(),
            &Type::Atomic(scalar) => self.type_name(&Type::of(scalar)),
            // Most devices can only load and store it.
            &Type::Number(Number { scalar: Scalar::Half, lanes }) => {
                Number { scalar: Scalar::Ushort, lanes }.to_string()
            }
            Type::Number(number) => {
                self.has_longs |= matches!(number.scalar, Scalar::Long | Scalar::Ulong);
                if number.scalar == Scalar::Double {
                    self.enable("cl_khr_fp64");
                }
                number.to_string()
            }
            Type::Pointer(region, to) => {
                format!("{}{} *", region.space.qualifier(), self.type_name(to))
            }
            _ => match self.aggregates.iter().find(|it| it.0 == *ty) {
                Some((_, name)) => name.clone(),
                None => self.declare(ty),
            },
        }
    }

    /// Arrays are wrapped in structs, so that they can be assigned.
    fn declare(&mut self, ty: &Type) -> String {
        let (fields, names) = (ty.fields(), field_names(ty));
        let mut members = String::new();
        if let Type::Array(element, len) = ty {
            _ = writeln!(members, "    {} at[{len}];", self.type_name(element));
        }
        for ((_, offset, field), name) in fields.iter().zip(&names) {
            // 32-bit x86 aligns 8-byte numbers to 4 bytes, and OpenCL C every number to its size.
            let is_loose = offset % field.align() != 0 || field.align() > ty.align();
            let packing = if is_loose { " __attribute__((packed, aligned(4)))" } else { "" };
            _ = writeln!(members, "    {} {name}{packing};", self.type_name(field));
        }
        let number = self.aggregates.len() + 1;
        let name = match ty {
            Type::Struct(layout) => format!("Struct{number}_{}", identifier(&layout.to_string())),
            Type::Array(..) => format!("Array{number}"),
            _ => format!("Tuple{number}"),
        };
        if let Type::Struct(layout) = ty {
            let (size, align) = (layout.size, layout.align);
            _ = writeln!(
                self.text,
                "typedef struct __attribute__((aligned({align}))) {{\n{members}}} {name};"
            );
            _ = write!(
                self.text,
                "typedef char Check{number}_is_laid_out_as_in_rust[2 * (sizeof({name}) == {size})"
            );
            for ((_, offset, _), field) in fields.iter().zip(&names) {
                _ = write!(self.text, "\n    * (__builtin_offsetof({name}, {field}) == {offset})");
            }
            self.text += " - 1];\n\n";
        } else {
            _ = writeln!(self.text, "typedef struct {{\n{members}}} {name};\n");
        }
        self.aggregates.push((ty.clone(), name.clone()));
        name
    }
}
