//! Rust structs as OpenCL C typedefs.

use super::{Field, Layout, Number, Scalar, Shape};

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
