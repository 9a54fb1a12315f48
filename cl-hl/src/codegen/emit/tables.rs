//! Constant arrays and structs.

use super::operations::constant;
use super::prelude::Prelude;
use crate::codegen::types::Type;

type Scalars<'a> = dyn Iterator<Item = u64> + 'a;

impl Prelude {
    /// Defines one from the bits of its scalars, and says how code refers to it.
    pub fn table(&mut self, mut name: String, ty: &Type, scalars: &[u64]) -> String {
        // Another function of the program may have a table of this name.
        while !self.defined.insert(format!("table {name}")) {
            name += "x";
        }
        let (declared, scalars) = (self.type_name(ty), &mut scalars.iter().copied());
        if !ty.contains(&|it| it.number().is_some_and(|it| it.lanes == 3)) {
            let contents = self.contents(ty, scalars);
            self.text += &format!("constant {declared} {name} = {contents};\n\n");
            return name;
        }
        // Constants with vectors of three lanes have wrong values on NVIDIA.
        let mut bytes = vec![0; ty.size()];
        lay_out(ty, scalars, &mut bytes);
        let (len, bytes) = (bytes.len(), lines(&Vec::from_iter(bytes.iter().map(u8::to_string))));
        self.text += &format!(
            "constant union {{ uchar bytes[{len}]; {declared} value; }} {name} = {{{{{bytes}}}}};\n\n"
        );
        name + ".value"
    }

    fn contents(&mut self, ty: &Type, scalars: &mut Scalars<'_>) -> String {
        let (open, close) = match ty {
            Type::Array(..) => ("{{".to_owned(), "}}"),
            Type::Number(it) if it.lanes > 1 => (format!("({})(", self.type_name(ty)), ")"),
            Type::Struct(_) | Type::Tuple(_) => ("{".to_owned(), "}"),
            _ => return constant(ty, scalars.next().unwrap_or(0)).text,
        };
        let parts = Vec::from_iter(parts(ty).iter().map(|it| self.contents(&it.1, scalars)));
        format!("{open}{}{close}", lines(&parts))
    }
}

fn lines(items: &[String]) -> String {
    Vec::from_iter(items.chunks(8).map(|it| it.join(", "))).join(",\n    ")
}

/// The elements, lanes or fields, each with its offset.
fn parts(ty: &Type) -> Vec<(usize, Type)> {
    let row = |ty: &Type, len: usize| (0..len).map(|at| (at * ty.size(), ty.clone())).collect();
    match ty {
        Type::Array(element, len) => row(element, *len),
        Type::Number(it) if it.lanes > 1 => row(&Type::of(it.scalar), it.lanes.into()),
        _ => ty.fields().into_iter().map(|(_, offset, ty)| (offset, ty)).collect(),
    }
}

/// `bytes` has at least the type's size.
fn lay_out(ty: &Type, scalars: &mut Scalars<'_>, bytes: &mut [u8]) {
    let parts = parts(ty);
    if parts.is_empty() {
        let (bits, size) = (scalars.next().unwrap_or(0), ty.size());
        let low = if cfg!(target_endian = "big") { 8 - size } else { 0 };
        bytes[..size].copy_from_slice(&bits.to_ne_bytes()[low..][..size]);
    }
    parts.iter().for_each(|(offset, ty)| lay_out(ty, scalars, &mut bytes[*offset..]));
}
