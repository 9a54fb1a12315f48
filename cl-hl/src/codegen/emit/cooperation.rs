//! The helpers by which work items work together: atomics and operations of a group.

use super::operations::Code;
use super::prelude::Prelude;
use crate::codegen::ir::{AtomicOperation, GroupOperation, Operation};
use crate::codegen::types::{Space, Type};
use crate::types::Scalar;

/// The elements that a group's scratch array has beyond one for each item: a total for each member of
/// the largest team, and the result.
pub(super) const SPARE_SCRATCH: usize = 33;

impl Prelude {
    /// Defines `item_index()` and `item_count()`, which count a group's items along all axes.
    pub fn count_items(&mut self, local_size: Option<[usize; 3]>) {
        self.once("item_index".to_owned(), |_, _| {
            let size = |axis: usize| match local_size {
                Some(size) => format!("{}u", size[axis]),
                None => format!("(uint)get_local_size({axis})"),
            };
            let id = |axis: usize| match local_size {
                Some(size) if size[axis] == 1 => "0u".to_owned(),
                _ => format!("(uint)get_local_id({axis})"),
            };
            let ([x, y, z], [width, height, depth]) = ([0, 1, 2].map(id), [0, 1, 2].map(size));
            format!(
                "INLINE uint item_index(void) {{\n    return ({z} * {height} + {y}) * {width} + {x};\n}}\n\n\
                 INLINE uint item_count(void) {{\n    return {width} * {height} * {depth};\n}}"
            )
        });
    }

    /// `place` is the address of an atomic of this scalar.
    pub fn atomic(
        &mut self,
        operation: AtomicOperation,
        (scalar, space): (Scalar, Space),
        place: &Code,
        operands: &[Code],
        finds_races: bool,
    ) -> Code {
        let (ty, is_wide) = (Type::of(scalar), scalar.size() == 8);
        if is_wide {
            self.enable("cl_khr_int64_base_atomics");
            self.enable("cl_khr_int64_extended_atomics");
        }
        let (name, prefix) = (self.type_name(&ty), if is_wide { "atom" } else { "atomic" });
        let bits = if scalar.is_integer() { scalar } else { scalar.unsigned() }.c_name();
        let pointer = format!("volatile {}{bits} *", space.qualifier());
        let convert = |to: &str, code: &Code| match scalar.is_integer() {
            true => code.clone(),
            false => Code::call(&format!("as_{to}"), &[code]),
        };
        let mut arguments = vec![place.cast(&pointer)];
        arguments.extend(operands.iter().map(|it| convert(bits, it)));
        let function = match operation {
            // An aligned word is read in one piece.
            AtomicOperation::Load if !is_wide && !finds_races => "*".to_owned(),
            AtomicOperation::Load => {
                arguments.push(Code::atom("0").cast(bits));
                format!("{prefix}_or")
            }
            AtomicOperation::Swap => format!("{prefix}_xchg"),
            AtomicOperation::CompareAndSwap => format!("{prefix}_cmpxchg"),
            AtomicOperation::Fetch(it) if scalar.is_integer() => {
                format!("{prefix}_{it:?}").to_lowercase()
            }
            AtomicOperation::Fetch(it) => {
                let (old, new) = (format!("as_{name}(seen)"), format!("as_{name}(value)"));
                let new = self.combine(it, &ty, [&old, &new]);
                let first = if finds_races {
                    format!("{prefix}_or(at, ({bits})0)")
                } else {
                    "*at".to_owned()
                };
                self.once(format!("fetch_{it:?}_{space:?}_{name}").to_lowercase(), |_, function| {
                    format!(
                        "INLINE {bits} {function}({pointer}at, {bits} value) {{
    {bits} seen, found = {first};
    do {{
        seen = found;
        found = {prefix}_cmpxchg(at, seen, as_{bits}({new}));
    }} while (found != seen);
    return seen;
}}"
                    )
                })
            }
        };
        convert(&name, &Code::call(&function, &Vec::from_iter(&arguments)))
    }

    /// A function of a value, perhaps an item's place, and a scratch array. A small team does the work
    /// between barriers that are in no loop, and always in the same order.
    pub fn group(&mut self, operation: GroupOperation, ty: &Type) -> String {
        let name = self.type_name(ty);
        let (verb, combine) = match operation {
            GroupOperation::Reduce(it) => (format!("{it:?}").to_lowercase(), it),
            GroupOperation::ExclusiveScan => ("scan".to_owned(), Operation::Add),
            GroupOperation::Broadcast => ("broadcast".to_owned(), Operation::Add),
        };
        let next = self.combine(combine, ty, ["total", "next"]);
        let sync = "barrier(CLK_LOCAL_MEM_FENCE);";
        let team = "const uint team = min(count, count > 256 ? 32u : 16u);";
        let (from, body) = match operation {
            GroupOperation::Broadcast => (
                "uint from, ",
                format!("{sync}\n    if (id == from) *result = value;\n    {sync}\n    return *result;"),
            ),
            GroupOperation::Reduce(_) => (
                "",
                format!(
                    "{team}
    scratch[id] = value;
    {sync}
    if (id < team) {{
        {name} total = value;
        for (uint i = id + team; i < count; i += team) {{ const {name} next = scratch[i]; total = {next}; }}
        totals[id] = total;
    }}
    {sync}
    if (id == 0) {{
        {name} total = totals[0];
        for (uint i = 1; i < team; i++) {{ const {name} next = totals[i]; total = {next}; }}
        *result = total;
    }}
    {sync}
    return *result;"
                ),
            ),
            GroupOperation::ExclusiveScan => {
                let step = |array| format!("const {name} next = {array}[i]; {array}[i] = total; total = {next};");
                let (within, across) = (step("scratch"), step("totals"));
                (
                    "",
                    format!(
                        "{team}
    // An odd share spreads the team over the banks of local memory.
    const uint share = ((count + team - 1) / team) | 1;
    scratch[id] = value;
    {sync}
    if (id < team) {{
        {name} total = 0;
        for (uint i = id * share; i < min(count, (id + 1) * share); i++) {{ {within} }}
        totals[id] = total;
    }}
    {sync}
    if (id == 0) {{
        {name} total = 0;
        for (uint i = 0; i < team; i++) {{ {across} }}
    }}
    {sync}
    const {name} total = totals[id / share], next = scratch[id];
    return {next};"
                    ),
                )
            }
        };
        self.once(format!("group_{verb}_of_{name}"), |_, function| {
            format!(
                "INLINE {name} {function}({name} value, {from}local {name} *scratch) {{
    const uint id = item_index(), count = item_count();
    local {name} *totals = scratch + count, *result = totals + {};
    {body}
}}",
                SPARE_SCRATCH - 1
            )
        })
    }
}
