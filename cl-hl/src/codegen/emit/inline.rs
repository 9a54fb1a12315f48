//! Functions for kernels that are written in OpenCL C to call.

use super::kernel::HEAD;
use super::prelude::{Prelude, declarator};
use super::writer::{Writer, word};
use crate::codegen::builder::Function;
use crate::codegen::ir::Value;
use crate::codegen::regions::arrange;
use crate::codegen::target::Target;
use crate::codegen::types::Type;
use crate::engine::Explain;
use crate::error::Result;

/// The byte of the packed arguments at which a word is zero.
const ZERO_AT: usize = 8;

/// A longer function that can panic is called instead of being copied to each use.
const MOST_INLINE_STATEMENTS: usize = 200;

/// A function without checks or a result. It also sees a kernel's buffers and packed arguments.
pub(crate) struct Inline {
    pub name: String,
    pub function: Function,
    /// Pointers to the starts of buffers, each with the buffer's number.
    pub buffers: Vec<(usize, Value)>,
    pub parameters: Vec<Value>,
    /// Otherwise compilers are told not to inline it.
    pub is_inline: bool,
}

/// A function of numbers that can panic. In C it first takes a record and four words: a launch's ticket,
/// the number by which its panics are explained, and zeros.
pub(crate) struct Callable {
    pub function: Function,
    pub parameters: Vec<Value>,
    pub result: Value,
    pub explain: Explain,
}

/// The functions of one program.
pub(crate) struct Functions<'t> {
    target: &'t Target,
    prelude: Prelude,
}

impl<'t> Functions<'t> {
    pub fn new(target: &'t Target) -> Self {
        Self { target, prelude: Prelude::default() }
    }

    pub fn type_name(&mut self, ty: &Type) -> String {
        self.prelude.type_name(ty)
    }

    /// `shared` declares the parameters that come before its own.
    pub fn add(&mut self, inline: Inline, shared: &str) {
        self.write(&inline, shared, None);
    }

    pub fn add_callable(&mut self, name: &str, callable: Callable) {
        let Callable { mut function, parameters, result, .. } = callable;
        let is_shared = vec![false; function.len()];
        arrange(&mut function, &is_shared);
        let (name, is_inline) = (name.to_owned(), function.len() <= MOST_INLINE_STATEMENTS);
        let inline = Inline { name, function, buffers: Vec::new(), parameters, is_inline };
        self.write(&inline, "volatile global uint *record, uint4 words0", Some(result));
        self.prelude.text += "#undef REPORT\n\n";
    }

    fn write(&mut self, inline: &Inline, shared: &str, result: Option<Value>) {
        let Inline { name, function, buffers, parameters, is_inline } = inline;
        let mut writer = Writer::new(function, result.as_slice(), self.target, &mut self.prelude);
        writer.opaque_zero = Some(word(ZERO_AT));
        let declare = |&it: &Value| {
            format!(
                ", {}",
                declarator(&writer.prelude.type_name(function.ty(it)), &writer.christen(it))
            )
        };
        let parameters = String::from_iter(parameters.iter().map(declare));
        writer.buffers(buffers.iter().copied());
        writer.variables();
        writer.statements(&function.body);
        let ty = result.map_or("void".to_owned(), |it| writer.prelude.type_name(function.ty(it)));
        if let Some(result) = result {
            let code = writer.take(result).text;
            writer.declare(format_args!("{ty} result = 0"));
            writer.line(format_args!("result = {code};"));
            writer.finish("return result;");
            writer.line("return result;");
        }
        writer.declare_hoisted();
        let linkage = if *is_inline { "INLINE" } else { "__attribute__((noinline))" };
        let Writer { declarations, text, .. } = writer;
        self.prelude.text +=
            &format!("{linkage} {ty} {name}({shared}{parameters}) {{\n{declarations}{text}}}\n\n");
    }

    /// Refuses code that needs what a device lacks.
    pub fn finish(self) -> Result<String> {
        self.prelude.check(self.target).map(|()| format!("{HEAD}{}", self.prelude.text))
    }
}
