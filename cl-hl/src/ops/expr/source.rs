//! A formula as IR, and so as the OpenCL C that the kernels of `ops` call.

use super::formula::{Formula, Work};
use crate::codegen::{Function, Inline, Operation, Region, Space, Type, Value, emit_functions};
use crate::program::ProgramBuilder;
use crate::types::{Number, Scalar};
use std::fmt::Write;

/// Kernels unroll their loops, so a longer formula is called instead of being copied into each round.
const MAX_INLINE_STEPS: usize = 64;

impl Formula {
    /// Adds what kernels call "an expression": the type `T`, `PARAMETERS` and `VALUE(i)`. With an
    /// operation it adds `combine(a, b)` too.
    pub fn add_to<'ctx>(
        &self,
        program: ProgramBuilder<'ctx>,
        combine: Option<Operation>,
    ) -> ProgramBuilder<'ctx> {
        let program = match self.steps.iter().any(|step| step.work == Work::Seed) {
            true => program.source("random.cl", include_str!("../kernels/random.cl")),
            false => program,
        };
        program.source("<expression>", self.source(combine))
    }

    fn source(&self, combine: Option<Operation>) -> String {
        let (mut function, index_type) =
            (Function::default(), if self.has_longs { Type::U64 } else { Type::U32 });
        let index = function.value(index_type.clone());
        function.name(index, "i");
        let (mut inputs, mut values) = (vec![index], Vec::<Value>::new());
        let (mut parameters, mut arguments) = (String::new(), String::new());
        // Writing to a `String` cannot fail.
        for (i, step) in self.steps.iter().enumerate() {
            let ty = step.result.in_ir();
            let value = match &step.work {
                Work::Load(element) => {
                    // The IR holds a `half` as its bits.
                    let (name, is_half) = (element.name(), *element != step.result);
                    _ = write!(parameters, ", global const {name} *in{i}, INDEX in{i}_at");
                    _ = write!(
                        arguments,
                        ", {}in{i} + in{i}_at",
                        if is_half { "(global const ushort *)" } else { "" }
                    );
                    let region = Region { space: Space::ReadOnly, variable: None };
                    let pointer = function.value(Type::Pointer(region, element.in_ir().into()));
                    inputs.push(pointer);
                    let loaded = function
                        .pointee(pointer, Some(index))
                        .map_or(pointer, |it| function.load(it));
                    function.cast(loaded, ty)
                }
                Work::Constant | Work::Seed => {
                    let halves = Type::Number(Number { scalar: Scalar::Uint, lanes: 2 });
                    let (name, ty) = if step.work == Work::Seed {
                        ("uint2", halves)
                    } else {
                        (step.result.name(), ty)
                    };
                    _ = write!(parameters, ", {name} in{i}");
                    _ = write!(arguments, ", in{i}");
                    let input = function.value(ty);
                    inputs.push(input);
                    input
                }
                Work::Index => index,
                Work::Call(operation, operands) => function.apply(
                    *operation,
                    ty,
                    &Vec::from_iter(operands.iter().map(|&it| values[usize::from(it)])),
                ),
            };
            values.push(value);
        }
        let result = values.last().copied().unwrap_or(index);
        let (ty, is_inline) = (function.ty(result).clone(), self.steps.len() <= MAX_INLINE_STEPS);
        let mut all =
            vec![Inline { name: "value_at", function, parameters: inputs, result, is_inline }];
        all.extend(combine.map(|operation| {
            let mut function = Function::default();
            let parameters = vec![function.value(ty.clone()), function.value(ty)];
            let result = function.compute(operation, &parameters);
            Inline { name: "combine", function, parameters, result, is_inline: true }
        }));
        format!(
            "{}#define T {}\n#define PARAMETERS {parameters}\n#define VALUE(i) value_at(i{arguments})\n",
            emit_functions(&all),
            self.steps.last().map_or("", |step| step.result.name())
        )
    }
}
