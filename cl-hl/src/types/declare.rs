//! Rust structs as OpenCL C typedefs.

use super::layout::{Field, Layout, Number, Scalar, Shape, field_name};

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
        let c_name = layout.c_name();
        let (c_type, extents) = c_name.split_at(c_name.find('[').unwrap_or(c_name.len()));
        let number = Number::named(c_type);
        if number.is_some_and(|number| number.scalar == Scalar::Half) {
            text += "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
        }
        // 32-bit x86 aligns 8-byte numbers to 4 bytes, and OpenCL C every number to its size.
        let looser = number.filter(|number| layout.align < number.size()).map(|_| layout.align);
        let packing = looser.map(|align| format!(" __attribute__((packed, aligned({align})))"));
        members += &format!("    {c_type} {field}{extents}{};\n", packing.unwrap_or_default());
        // Compilers warn about `&&` and `&` between constants.
        checks += &format!(" * (__builtin_offsetof({name}, {field}) == {offset})");
    }
    text += &format!(
        "typedef struct __attribute__((aligned({}))) {name} {{\n{members}}} {name};\n",
        layout.align
    );
    text + &format!("typedef char {name}_is_laid_out_as_in_rust[2 * {checks} - 1];\n")
}
