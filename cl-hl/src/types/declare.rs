//! Rust structs as OpenCL C typedefs.

use super::{Field, Layout, Number, Scalar, Shape};

/// The words of OpenCL C that cannot name a field.
const RESERVED: &str = "asm auto bool break case char const constant continue default do double else \
    enum extern false float for generic global goto half if inline int kernel local long pipe private \
    read_only read_write register restrict return short signed sizeof static struct switch true \
    typedef typeof union unsigned vec_step void volatile while write_only";

/// What a kernel calls a field among `fields`: a reserved word gets `_` after it.
pub(crate) fn field_name(name: &str, fields: &[Field]) -> String {
    let mut free = name.to_owned();
    if RESERVED.split(' ').any(|word| word == name) {
        free.push('_');
        while fields.iter().any(|field| field.name == free) {
            free.push('_');
        }
    }
    free
}

/// Adds the structs that `layout` is made of to `found`, each after those it contains.
pub(crate) fn structs_within(layout: &'static Layout, found: &mut Vec<&'static Layout>) {
    match layout.shape {
        Shape::Number(_) => {}
        Shape::Array(element, _) => structs_within(element, found),
        Shape::Struct(..) if found.contains(&layout) => {}
        Shape::Struct(_, fields) => {
            fields.iter().for_each(|field| structs_within(field.layout, found));
            found.push(layout);
        }
    }
}

/// The typedef of a struct, which does not compile unless the device lays it out as Rust does.
pub(crate) fn declaration(layout: &Layout) -> String {
    let Shape::Struct(name, fields) = layout.shape else { return String::new() };
    let mut text = String::new();
    let mut checks = format!("(sizeof({name}) == {})", layout.size);
    let mut members = String::new();
    for Field { name: field, offset, layout } in fields {
        let field = field_name(field, fields);
        let (mut element, mut extents) = (*layout, String::new());
        while let Shape::Array(inner, len) = element.shape {
            extents += &format!("[{len}]");
            element = inner;
        }
        let c_type = match element.shape {
            Shape::Number(number) => {
                text += extension_pragma(number);
                number.to_string()
            }
            _ => element.to_string(),
        };
        members += &format!("    {c_type} {field}{extents};\n");
        // Compilers warn about `&&` and `&` between constants.
        checks += &format!(" * (__builtin_offsetof({name}, {field}) == {offset})");
    }
    text += &format!(
        "typedef struct __attribute__((aligned({}))) {name} {{\n{members}}} {name};\n",
        layout.align
    );
    text + &format!("typedef char {name}_is_laid_out_as_in_rust[2 * {checks} - 1];\n")
}

fn extension_pragma(number: Number) -> &'static str {
    if number.scalar == Scalar::Half {
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
    } else {
        ""
    }
}
