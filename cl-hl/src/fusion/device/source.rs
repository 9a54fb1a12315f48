//! The source of a stage: a template, the functions of its formula, and the macros that join the two.
//!
//! A template reaches the formula only through these macros. A state is an array for each member.
//!
//! | Macro | Does |
//! |---|---|
//! | `STAGE` | is the kernel's signature; a function passes on `ARGUMENTS` for its `PARAMETERS` |
//! | `ROWS`, `LEN`, `SPAN`, `SHARE` | the extent, and a number whose meaning is the template's |
//! | `VARIABLES` | declares what each pass finds, and the values that are kept for later passes |
//! | `STATES(space, name, n)` | declares `n` states of the current pass |
//! | `TERM(to, k, row, i, slot)` | sets `to[k]` to a term, and keeps values in that slot |
//! | `CLEAR(to, k)`, `COPY(to, k, from, j)`, `COMBINE(to, k, from, j)` | changes `to[k]` |
//! | `FOUND`, `SHARED` | name the current pass's one private state, and its array in local memory |
//! | `OUTPUTS(n)`, `COMPUTE(k, row, i, slot)`, `STORE(k)` | declares, computes and stores outputs |

use super::blueprint::{Blueprint, Tile};
use super::formula::{EXTENT_AT, Formula, SHARE_AT, Variable, Work};
use super::functions::{Builder, CALLS, held};
use super::geometry::{Design, Form, Template};
use super::hardware::Hardware;
use crate::codegen::{Functions, Operation, Space, word};
use crate::error::Result;
use crate::fusion::number::Type;
use crate::program::ProgramBuilder;
use std::fmt::Write;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

pub(crate) const GROUP_SCAN: &str = include_str!("kernels/group_scan.cl");

/// For each element of a row. More would not stay in registers.
const MOST_KEPT_BYTES: usize = 16;

/// The macros that each pass defines anew.
const OF_A_PASS: [&str; 7] = ["STATES", "TERM", "CLEAR", "COPY", "COMBINE", "FOUND", "SHARED"];

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Fused {
    /// The formula's. It comes first, so that most comparisons end here.
    pub hash: u64,
    pub form: Form,
    pub design: Design,
    pub formula: Arc<Formula>,
}

impl Hash for Fused {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.hash);
    }
}

impl Template {
    pub(super) fn kernel(self, form: Form) -> &'static str {
        match (self, form) {
            (_, Form::Fold { .. }) => "ops_reduce",
            (Self::Assign | Self::Tiles, _) => "ops_assign",
            (Self::Sort, _) => "ops_sort_rows",
            (Self::Bins { .. }, _) => "ops_tally",
            _ => "ops_scan",
        }
    }
}

impl Blueprint for Fused {
    fn tile(&self) -> Tile {
        self.design.tile
    }

    fn is_narrow(&self) -> bool {
        self.formula.is_narrow
    }

    fn complete<'ctx>(
        &self,
        hardware: &Hardware,
        mut program: ProgramBuilder<'ctx>,
    ) -> Result<ProgramBuilder<'ctx>> {
        let formula = &*self.formula;
        let mut text = Text::new(self, hardware);
        for (number, routine) in formula.routines.iter().enumerate() {
            let callable = routine.translate(&hardware.target)?;
            text.functions.add_callable(&format!("routine{number}u"), callable);
            if routine.key().function.is_some() {
                program = program.option(hardware.optimiser_option);
            }
        }
        let passes = Vec::from_iter((0..formula.passes.len()).map(|pass| text.pass(pass)));
        text.outputs();
        let (head, template) =
            (text.head(self.design.template.kernel(self.form)), self.template(&mut text, &passes));
        if formula.is_random() {
            program = program.source("random.cl", include_str!("kernels/random.cl"));
        }
        let source = format!("{head}\n{}{}", text.functions.finish()?, text.macros);
        Ok(program.source("<expression>", source).source("<kernel>", template))
    }
}

impl Fused {
    /// Its text, with the macros of each pass where that runs.
    fn template(&self, text: &mut Text<'_>, passes: &[String]) -> String {
        let (formula, pass) = (&self.formula, passes.first().map_or("", |it| it));
        let first = formula.passes.first().map(|it| it.terms[0]);
        let ty = formula.step(first.unwrap_or(formula.outputs[0].value)).ty;
        text.define("T", ty.name());
        match self.form {
            Form::Fold { is_across, spreads } => {
                text.define("ACROSS", u8::from(is_across));
                text.define("SPREADS", u8::from(spreads));
                text.define("REPEATS", u8::from(spreads || passes.len() > 1));
            }
            Form::Tiles { transposes } => text.define("TRANSPOSES", u8::from(transposes)),
            Form::Walk { is_inclusive } => text.define("INCLUSIVE", u8::from(is_inclusive)),
            Form::Scan { is_inclusive, operation } => {
                let adds = operation == Operation::Add;
                text.define("INCLUSIVE", u8::from(is_inclusive));
                text.define("SUM", "WRAPPING(T)");
                text.define("PLUS", if adds { "+" } else { "*" });
                text.define("NOTHING", u8::from(!adds));
                text.define("RISES", u8::from(adds && ty.is_float()));
                text.define(
                    "CARRIES",
                    formula.carries.map_or("0".into(), |it| format!("buffer{it}")),
                );
            }
            _ => {}
        }
        match self.design.template {
            Template::Assign => include_str!("kernels/assign.cl").into(),
            Template::Tiles => include_str!("kernels/tiles.cl").into(),
            Template::Walk => [pass, include_str!("kernels/walk.cl")].concat(),
            Template::Scan => [pass, GROUP_SCAN, include_str!("kernels/scan.cl")].concat(),
            Template::Sort => {
                let is_place =
                    |&step| matches!(formula.step(step).work, Work::Found { member: 1, .. });
                let has_places = text.needed.iter().flatten().any(is_place);
                text.define("HAS_PLACES", u8::from(has_places));
                [pass, include_str!("kernels/sort_rows.cl")].concat()
            }
            Template::Bins { capacity } => {
                let buffer = formula.address(formula.outputs[0].place).map_or(0, |it| it.buffer);
                text.define("CAPACITY", capacity);
                text.define("TALLIES", format_args!("buffer{buffer}"));
                include_str!("kernels/tally.cl").into()
            }
            Template::Reduce { lanes, slots, has_one_row } => {
                text.define("ONE_ROW", u8::from(has_one_row));
                text.define("MOST_LANES", lanes);
                text.define("KEEPS", u8::from(slots > 0));
                let source = match self.design.tile.group {
                    1 => include_str!("kernels/reduce_cpu.cl"),
                    _ => include_str!("kernels/reduce_gpu.cl"),
                };
                let mut parts = source.split(PASS_MARK);
                let [start, each, end] = [(); 3].map(|()| parts.next().unwrap_or_default());
                let passes = String::from_iter(passes.iter().map(|pass| [pass, each].concat()));
                [start, &passes, end].concat()
            }
        }
    }
}

/// A template has this line before and after the part that is repeated for each pass.
const PASS_MARK: &str = "// Each pass\n";

struct Text<'a> {
    formula: &'a Formula,
    design: Design,
    functions: Functions<'a>,
    macros: String,
    /// The steps that each pass needs, and last those of the outputs.
    needed: Vec<Vec<u16>>,
    /// Steps that are computed once for all passes, each with the pass that does it.
    kept: Vec<(u16, usize)>,
}

impl<'a> Text<'a> {
    fn new(fused: &'a Fused, hardware: &'a Hardware) -> Self {
        let (formula, design) = (&*fused.formula, fused.design);
        let (functions, (macros, needed, kept)) =
            (Functions::new(&hardware.target), Default::default());
        let mut text = Self { formula, design, functions, macros, needed, kept };
        let outputs = text.output_steps();
        for roots in formula.passes.iter().map(|pass| &pass.terms[..]).chain([&outputs[..]]) {
            let needed = text.closure(roots, text.slots() > 0);
            text.needed.push(needed);
        }
        text
    }

    fn slots(&self) -> usize {
        if let Template::Reduce { slots, .. } = self.design.template { slots } else { 0 }
    }

    fn output_steps(&self) -> Vec<u16> {
        let outputs = self.formula.outputs.iter().flat_map(|it| [it.value, it.place]);
        outputs.chain(self.formula.condition).collect()
    }

    /// All steps that these need, in order. It stops at those that an earlier pass can keep.
    fn closure(&mut self, roots: &[u16], may_keep: bool) -> Vec<u16> {
        let formula = self.formula;
        let (mut is_needed, varies) = (vec![false; formula.steps.len()], varying_steps(formula));
        roots.iter().for_each(|&step| is_needed[usize::from(step)] = true);
        for step in (0..formula.steps.len() as u16).rev() {
            let at = usize::from(step);
            if is_needed[at] && !(may_keep && varies[at] && self.keep(step)) {
                formula.operands(step).iter().for_each(|&it| is_needed[usize::from(it)] = true);
            }
        }
        (0..formula.steps.len() as u16).filter(|&step| is_needed[usize::from(step)]).collect()
    }

    fn keep(&mut self, step: u16) -> bool {
        let size = |step| self.formula.step(step).ty.widened().size();
        let bytes = size(step) + self.kept.iter().map(|it| size(it.0)).sum::<usize>();
        match self.needed.iter().position(|steps| steps.contains(&step)) {
            _ if self.kept.iter().any(|it| it.0 == step) => return true,
            Some(pass) if bytes <= MOST_KEPT_BYTES => self.kept.push((step, pass)),
            _ => return false,
        }
        true
    }

    fn define(&mut self, name: &str, value: impl std::fmt::Display) {
        // Writing to a `String` cannot fail.
        _ = writeln!(self.macros, "#define {name} {value}");
    }

    fn type_of(&mut self, step: u16) -> String {
        self.functions.type_name(&held(self.formula, self.formula.step(step).ty))
    }

    /// Adds the function that computes `roots` at an element, and gives the start of a call to it. The
    /// places of the roots are left to add.
    fn function_of_element(&mut self, name: String, pass: usize, roots: &[u16]) -> String {
        let mut builder = Builder::at_element(self.formula);
        let mut call = format!("{name}(ARGUMENTS, row, i");
        for &step in &self.needed[pass] {
            match self.formula.step(step).work {
                Work::Found { pass, member } => _ = write!(call, ", found{pass}_{member}[0]"),
                _ if self.kept.iter().any(|it| it.0 == step && it.1 < pass) => {
                    _ = write!(call, ", kept{step}[slot]");
                }
                _ => continue,
            }
            builder.take(step);
        }
        builder.compute(&self.needed[pass]);
        for &(step, _) in self.kept.iter().filter(|it| it.1 == pass) {
            builder.give(step);
            _ = write!(call, ", &kept{step}[slot]");
        }
        roots.iter().for_each(|&step| builder.give(step));
        self.functions.add(builder.finish(name), "PARAMETERS");
        call
    }

    /// Adds the functions of a pass, and gives its macros.
    fn pass(&mut self, number: usize) -> String {
        let (formula, pass) = (self.formula, &self.formula.passes[number]);
        let term = self.function_of_element(format!("term{number}"), number, &pass.terms);
        for (name, roots) in [("start", &pass.start), ("combine", &pass.combined)] {
            let (mut builder, needed) = (Builder::new(formula), self.closure(roots, false));
            if name == "combine" {
                builder.take_states(&pass.terms, &needed);
            }
            builder.compute(&needed);
            roots.iter().for_each(|&step| builder.give(step));
            self.functions.add(builder.finish(format!("{name}{number}")), "PARAMETERS");
        }
        let types = Vec::from_iter(pass.terms.iter().map(|&step| self.type_of(step)));
        let each = |text: &str, between: &str| {
            let member =
                |(at, ty): (usize, &String)| text.replace('#', &at.to_string()).replace('$', ty);
            Vec::from_iter(types.iter().enumerate().map(member)).join(between)
        };
        let (to, from) = (each("JOIN(to, _#)[k]", ", "), each("JOIN(from, _#)[j]", ", "));
        let places = each("&JOIN(to, _#)[k]", ", ");
        let definitions = [
            format!("(space, name, n) {}", each("space $ JOIN(name, _#)[n]", "; ")),
            format!("(to, k, row, i, slot) {term}, {places})"),
            format!("(to, k) start{number}(ARGUMENTS, {places})"),
            format!("(to, k, from, j) ({})", each("JOIN(to, _#)[k] = JOIN(from, _#)[j]", ", ")),
            format!("(to, k, from, j) combine{number}(ARGUMENTS, {to}, {from}, {places})"),
            format!(" found{number}"),
            format!(" shared{number}"),
        ];
        let anew = |(name, rest)| format!("#undef {name}\n#define {name}{rest}\n");
        OF_A_PASS.iter().zip(definitions).map(anew).collect()
    }

    fn outputs(&mut self) {
        let (formula, steps) = (self.formula, self.output_steps());
        let compute = self.function_of_element("compute".into(), formula.passes.len(), &steps);
        let declared =
            steps.iter().enumerate().map(|(at, &it)| format!("{} out{at}[n]", self.type_of(it)));
        let declared = Vec::from_iter(declared).join("; ");
        self.define("OUTPUTS(n)", declared);
        let places = String::from_iter((0..steps.len()).map(|at| format!(", &out{at}[k]")));
        self.define("COMPUTE(k, row, i, slot)", format_args!("{compute}{places})"));

        let bins = match self.design.template {
            Template::Bins { capacity: 0 } => Some(Space::Global),
            Template::Bins { .. } => Some(Space::Local),
            _ => None,
        };
        let mut builder = Builder::new(formula);
        builder.store(bins);
        self.functions.add(builder.finish("store".into()), "PARAMETERS");
        let stored = 2 * formula.outputs.len();
        let values = String::from_iter((0..stored).map(|at| format!(", out{at}[k]")));
        let holds = formula.condition.map_or("true".into(), |_| format!("out{stored}[k]"));
        let bins = if bins.is_some() { ", bins" } else { "" };
        self.define(
            "STORE(k)",
            format_args!("do if ({holds}) store(ARGUMENTS{bins}{values}); while (false)"),
        );

        let mut variables = String::new();
        let is_shared = matches!(self.design.template, Template::Reduce { lanes: 2.., .. });
        for (number, pass) in formula.passes.iter().enumerate() {
            for (member, &step) in pass.terms.iter().enumerate() {
                let ty = self.type_of(step);
                _ = write!(variables, "{ty} found{number}_{member}[1]; ");
                if is_shared {
                    _ = write!(variables, "local {ty} shared{number}_{member}[GROUP]; ");
                }
            }
        }
        for (step, _) in self.kept.clone() {
            _ = write!(variables, "{} kept{step}[{}]; ", self.type_of(step), self.slots());
        }
        self.define("VARIABLES", variables);
    }

    /// What the functions need before them.
    fn head(&self, kernel: &str) -> String {
        let formula = self.formula;
        let buffer = |(number, &writes): (usize, &bool)| {
            let ty = if writes { "global void *restrict" } else { "global const void *restrict" };
            (ty.to_owned(), format!("buffer{number}"))
        };
        let mut all = Vec::from_iter(formula.buffers.iter().enumerate().map(buffer));
        if !formula.routines.is_empty() {
            all.push(("volatile global uint *".into(), "record".into()));
        }
        for at in (0..formula.bytes).step_by(64) {
            all.push((
                format!("uint{}", (formula.bytes - at).min(64) / 4),
                format!("words{}", at / 64),
            ));
        }
        let parameters =
            Vec::from_iter(all.iter().map(|(ty, name)| format!("{ty} {name}"))).join(", ");
        let arguments = Vec::from_iter(all.iter().map(|it| &*it.1)).join(", ");
        // Oclgrind cannot run what inlining makes of a function's `restrict`.
        let mut head = format!("#define STAGE KERNEL {kernel}({parameters})\n");
        _ = writeln!(head, "#define PARAMETERS {}", parameters.replace("restrict", ""));
        _ = writeln!(head, "#define ARGUMENTS {arguments}");
        head += "#define AFTER(check, value) ((void)(check), (value))\n";
        _ = writeln!(head, "#define SHARE {}", word(SHARE_AT));
        for (name, at) in ["ROWS", "LEN", "SPAN"].into_iter().zip((EXTENT_AT..).step_by(8)) {
            _ = match formula.is_narrow {
                true => writeln!(head, "#define {name} {}", word(at)),
                false => writeln!(
                    head,
                    "#define {name} as_ulong((uint2)({}, {}))",
                    word(at),
                    word(at + 4)
                ),
            };
        }
        for (count, name) in CALLS.iter().enumerate().filter(|_| !formula.routines.is_empty()) {
            let rest = &", a, b, c"[..3 * count];
            let words = format!("(uint4)({}, number, {}, 0)", word(0), word(8));
            _ = writeln!(head, "#define {name}(n, number{rest}) routine##n(record, {words}{rest})");
        }
        head
    }
}

/// Whether each step may differ along a row. A position is cheaper to compute again than to keep.
fn varying_steps(formula: &Formula) -> Vec<bool> {
    let mut varies = Vec::new();
    for step in 0..formula.steps.len() as u16 {
        let variables = formula.address(step).into_iter().flat_map(|it| &it.variables);
        let is_along = variables.map(|it| it.0).any(|it| matches!(it, Variable::Inner(_)));
        let inherits = formula.operands(step).iter().any(|&it| varies[usize::from(it)]);
        varies.push(is_along || inherits);
    }
    varies
        .iter()
        .zip(&formula.steps)
        .map(|(&varies, step)| varies && step.ty != Type::INDEX)
        .collect()
}
