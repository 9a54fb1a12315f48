//! Functions of values, for kernels that are written in OpenCL C to call.

use super::kernel::HEAD;
use super::prelude::{Prelude, declarator};
use super::writer::Writer;
use crate::codegen::builder::Function;
use crate::codegen::ir::Value;
use crate::codegen::target::Target;

/// Each has its head up to its name, its parameters with their C names and types, and its result.
/// None has variables or checks.
pub(crate) fn emit_functions<'a>(
    functions: impl IntoIterator<Item = (&'a str, &'a Function, &'a [(Value, String)], Value)>,
) -> String {
    let (mut prelude, mut text) = (Prelude::default(), String::new());
    for (head, function, parameters, result) in functions {
        let mut writer = Writer::new(function, &[result], &Target::FULL, &mut prelude);
        let declared =
            parameters.iter().map(|(value, ty)| declarator(ty, &writer.christen(*value)));
        let declared = Vec::from_iter(declared).join(", ");
        writer.statements(&function.body);
        let result = writer.take(result).text;
        text += &format!("{head}({declared}) {{\n{}    return {result};\n}}\n\n", writer.text);
    }
    format!("{HEAD}{}{text}", prelude.text)
}
