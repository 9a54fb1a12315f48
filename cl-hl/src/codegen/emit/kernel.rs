//! A whole kernel: its parameters and variables, its start and its end.

use super::cooperation::SPARE_SCRATCH;
use super::names::identifier;
use super::prelude::{Prelude, declarator};
use super::statements::BARRIER;
use super::writer::{Writer, word};
use crate::codegen::builder::Function;
use crate::codegen::dependence::analyse;
use crate::codegen::ir::{Action, Expression, Value, any};
use crate::codegen::regions::arrange;
use crate::codegen::schedule::gather_checks;
use crate::codegen::target::Target;
use crate::codegen::types::{Space, Type};
use crate::codegen::unroll::batch_rounds;
use crate::error::Result;

/// How a kernel is called: with its buffers, then a record if it can panic, then its packed arguments.
/// Those start with the launch's ticket and the kernel's number.
pub(crate) struct Interface<'a> {
    pub name: &'a str,
    /// The pointer to each buffer's start.
    pub buffers: &'a [Value],
    /// Of the packed arguments: a multiple of 64, and then 0, 16 or 32 more.
    pub bytes: usize,
    pub local_size: Option<[usize; 3]>,
    /// The most items in a group, if it has operations of the group.
    pub largest_group: usize,
    /// For a target that needs one: the byte at which the packed arguments have a word that is zero.
    pub zero_at: Option<usize>,
}

pub(crate) struct Source {
    pub text: String,
    /// Of the kernel in the text.
    pub name: String,
    pub reports: bool,
    pub local_bytes: usize,
}

pub(super) const HEAD: &str = "\
// Without this, whether a * b + c rounds once or twice would be up to each compiler.
#pragma OPENCL FP_CONTRACT OFF
#define INLINE static inline __attribute__((always_inline))

";

/// Refuses a kernel in which the items of a group may reach different barriers.
pub(crate) fn emit_kernel(
    mut function: Function,
    interface: &Interface<'_>,
    target: &Target,
) -> Result<Source> {
    let findings = analyse(&function)?;
    arrange(&mut function, &findings.is_shared);
    gather_checks(&mut function.body, function.values.len());
    if target.batches_rounds {
        batch_rounds(&mut function);
    }
    let mut prelude = Prelude::default();
    let mut writer = Writer::new(&function, &[], target, &mut prelude);
    writer.must_load_once = &findings.must_load_once;
    writer.has_barriers = findings.is_shared.contains(&true) || function.bytes_in(Space::Local) > 0;
    writer.opaque_zero = interface.zero_at.map(word);
    let name = writer.names.fresh(&format!("{} kernel", identifier(interface.name)));
    let mut parameters = writer.buffers(interface.buffers.iter().copied().enumerate());
    let mut locals = writer.variables();
    if any(&function.body, &mut |it| matches!(it, Action::Let(_, Expression::Group(..)))) {
        writer.prelude.count_items(interface.local_size);
    }
    writer.statements(&function.body);

    let mut local_bytes = function.bytes_in(Space::Local);
    for ty in std::mem::take(&mut writer.flow.scratch) {
        let (name, len) = (writer.prelude.type_name(&ty), interface.largest_group + SPARE_SCRATCH);
        writer.declare(format_args!("local {name} scratch_{name}[{len}]"));
        local_bytes = local_bytes.saturating_add(len * ty.size());
    }
    if writer.flow.has_regions || writer.flow.votes {
        writer.declare("bool failed = false");
    }
    if writer.flow.votes {
        writer.declare("local uint votes[2]");
        writer.declare("uint turn = 0, stop = 0");
        locals.push(("votes".to_owned(), Type::Array(Type::U32.into(), 2)));
        local_bytes = local_bytes.saturating_add(8);
    }
    let start = writer.zero(&locals, interface.local_size);
    let reports = writer.finish("return;");
    writer.declare_hoisted();
    parameters.extend(reports.then(|| "volatile global uint *record".to_owned()));
    let vector = |at: usize| format!("uint{} words{}", (interface.bytes - at).min(64) / 4, at / 64);
    parameters.extend((0..interface.bytes).step_by(64).map(vector));

    let size = interface
        .local_size
        .map(|[x, y, z]| format!("__attribute__((reqd_work_group_size({x}, {y}, {z})))\n"));
    let Writer { declarations, text, .. } = writer;
    prelude.check(target)?;
    let text = format!(
        "{HEAD}{}{}kernel void {name}(\n    {}\n) {{\n{declarations}{start}{text}}}\n",
        prelude.text,
        size.unwrap_or_default(),
        parameters.join(",\n    ")
    );
    Ok(Source { text, name, reports, local_bytes })
}

impl Writer<'_> {
    /// They are `void *`, so that no launch has to ask the compiler about their types.
    pub fn buffers(&mut self, buffers: impl Iterator<Item = (usize, Value)>) -> Vec<String> {
        let parameter = |(number, pointer): (usize, Value)| {
            let ty = self.prelude.type_name(self.function.ty(pointer));
            let name = self.christen(pointer);
            self.declare(format_args!("{} = ({ty})buffer{number}", declarator(&ty, &name)));
            match self.function.ty(pointer) {
                Type::Pointer(region, _) if region.space == Space::ReadOnly => {
                    format!("global const void *restrict buffer{number}")
                }
                _ => format!("global void *buffer{number}"),
            }
        };
        buffers.map(parameter).collect()
    }

    /// Declares them all, and returns those in local memory.
    pub fn variables(&mut self) -> Vec<(String, Type)> {
        let mut locals = Vec::new();
        for (number, variable) in self.function.variables.iter().enumerate() {
            let name = variable.name.as_ref().map(|it| self.names.fresh(it));
            let name = name.unwrap_or_else(|| format!("v{number}"));
            let declared = declarator(&self.prelude.type_name(&variable.ty), &name);
            match variable.space {
                Space::Constant => {
                    let table = self.prelude.table(name, &variable.ty, &variable.contents);
                    self.variables.push(table);
                    continue;
                }
                Space::Local => {
                    self.declare(format_args!("local {declared}"));
                    locals.push((name.clone(), variable.ty.clone()));
                }
                _ if !variable.ty.is_aggregate() => self.declare(format_args!("{declared} = 0")),
                _ if variable.needs_zeros => self.declare(format_args!("{declared} = {{0}}")),
                _ => self.declare(declared),
            }
            self.variables.push(name);
        }
        locals
    }

    /// The statements by which a group clears its local memory.
    fn zero(&mut self, locals: &[(String, Type)], local_size: Option<[usize; 3]>) -> String {
        if locals.is_empty() {
            return String::new();
        }
        self.prelude.count_items(local_size);
        let clear = |(name, ty): &(String, Type)| {
            let (unit, size) = if ty.align() >= 4 { ("uint", 4) } else { ("uchar", 1) };
            // With constant bounds a compiler unrolls it, and most rounds need no test.
            let len = format!("(uint)sizeof({name}) / {size}");
            format!(
                "    for (uint at = 0; at < {len}; at += item_count())
        if (at + item_count() <= {len} || at + item_index() < {len}) ((local {unit} *)&{name})[at + item_index()] = 0;\n"
            )
        };
        String::from_iter(locals.iter().map(clear)) + &format!("    {BARRIER}\n")
    }

    /// Writes the end of a function that `leave` returns from, and says whether it needs a record.
    pub fn finish(&mut self, leave: &str) -> bool {
        if let Some(zero) = self.opaque_zero.clone().filter(|_| self.target.cuts_loops) {
            // Once the device has cut a loop, it runs each later one only once.
            self.prelude.once("loops_were_cut".to_owned(), |_, _| {
                format!(
                    "INLINE bool loops_were_cut(uint zero) {{
    uint sum = zero;
    for (uint round = 0; round < zero + 2; round++) sum = sum * sum + 3;
    return sum != 12;
}}

#define LOOPS_WERE_CUT() loops_were_cut({zero})"
                )
            });
            // A cut loop takes none of its exits, so only what follows them all is sure to run.
            self.text += "panicked:\n    if ((site != 0) | LOOPS_WERE_CUT()) REPORT();\n";
            self.flow.shown.get_or_insert(0);
        } else if self.flow.fails_outside {
            self.line(leave);
            self.text += "panicked:\n    REPORT();\n";
        }
        self.flow.shown.inspect(|&shown| self.define_report(shown)).is_some()
    }
}
