//! Functions of values, for kernels that are written in OpenCL C to call.

use super::kernel::HEAD;
use super::prelude::{Prelude, declarator};
use super::writer::Writer;
use crate::codegen::builder::Function;
use crate::codegen::ir::Value;
use crate::codegen::target::Target;

/// A function without variables or checks.
pub(crate) struct Inline {
    pub name: &'static str,
    pub function: Function,
    pub parameters: Vec<Value>,
    pub result: Value,
    /// Otherwise compilers are told not to inline it.
    pub is_inline: bool,
}

pub(crate) fn emit_functions(functions: &[Inline]) -> String {
    let (mut prelude, mut text, target) = (Prelude::default(), String::new(), Target::FULL);
    for Inline { name, function, parameters, result, is_inline } in functions {
        let mut writer = Writer::new(function, &[*result], &target, &mut prelude);
        let declare = |&it: &Value| {
            declarator(&writer.prelude.type_name(function.ty(it)), &writer.christen(it))
        };
        let parameters = Vec::from_iter(parameters.iter().map(declare)).join(", ");
        writer.statements(&function.body);
        let (ty, result) =
            (writer.prelude.type_name(function.ty(*result)), writer.take(*result).text);
        writer.declare_hoisted();
        let linkage = if *is_inline { "INLINE" } else { "__attribute__((noinline))" };
        text += &format!(
            "{linkage} {ty} {name}({parameters}) {{\n{}{}    return {result};\n}}\n\n",
            writer.declarations, writer.text
        );
    }
    format!("{HEAD}{}{text}", prelude.text)
}
