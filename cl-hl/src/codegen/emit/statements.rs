//! Statements as text, and the way out of a failed check.

use super::names::literal;
use super::operations::{Code, Level};
use super::prelude::field_names;
use super::writer::{Writer, word};
use crate::codegen::ir::{Action, Label, Loop, Query, Rounds, Site, Statement, Value, any};
use crate::codegen::types::Type;

pub(super) const BARRIER: &str = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);";

const MOST_UNROLLED: u64 = 64;

/// How each number in a type is reached, or each long array.
fn members(ty: &Type) -> Vec<String> {
    let parts = match ty {
        Type::Array(element, len) if ty.size() <= 512 => {
            Vec::from_iter((0..*len).map(|at| (format!("at[{at}]"), Type::clone(element))))
        }
        Type::Struct(_) | Type::Tuple(_) => {
            field_names(ty).into_iter().zip(ty.fields().into_iter().map(|it| it.2)).collect()
        }
        _ => return vec![String::new()],
    };
    parts
        .iter()
        .flat_map(|(name, ty)| members(ty).into_iter().map(move |rest| format!(".{name}{rest}")))
        .collect()
}

impl Writer<'_> {
    pub fn statements(&mut self, body: &[Statement]) {
        let is_check = |it: &Statement| matches!(it.action, Action::Check { .. });
        for run in body.chunk_by(|a, b| is_check(a) && is_check(b)) {
            match run {
                [one] => self.statement(one),
                checks => self.checks(checks),
            }
        }
    }

    /// Several in a row cost one branch. Only a work item that takes it finds out which has failed.
    fn checks(&mut self, checks: &[Statement]) {
        let mut all = Vec::new();
        for check in checks {
            if let Action::Check { holds, site, shown, line, .. } = &check.action {
                all.push((self.take(*holds).within(Level::Atom), self.failure(*site, shown), line));
            }
        }
        let Some(((holds, failure, line), earlier)) = all.split_last() else { return };
        if earlier.is_empty() {
            return self.line(format_args!("if (!{holds}) {{ {failure} }} // line {line}"));
        }
        let conditions = Vec::from_iter(all.iter().map(|it| &*it.0)).join(" & ");
        self.line(format_args!("if (!({conditions})) {{"));
        for (holds, failure, line) in earlier {
            self.line(format_args!("    if (!{holds}) {{ {failure} }} // line {line}"));
        }
        self.line(format_args!("    {failure} // line {line}"));
        self.line("}");
    }

    fn nested(&mut self, body: &[Statement]) {
        self.depth += 1;
        self.statements(body);
        self.depth -= 1;
    }

    fn statement(&mut self, statement: &Statement) {
        let number = statement.number;
        match &statement.action {
            Action::Let(value, expression) => self.define(number, *value, expression),
            Action::Store(to, value) => {
                let (value, to) = (self.take(*value), self.place(to));
                self.effect(&format!("{} = {};", to.text, value.text));
            }
            // llvmpipe's compiler confuses the members of structs that are copied whole.
            Action::Copy(to, from) if self.target.cuts_loops => {
                self.settle(true);
                let (members, from, to) =
                    (members(&to.ty), self.source(number, from), self.place(to));
                let [from, to] = [from, to].map(|it| it.within(Level::Atom));
                members.iter().for_each(|it| self.line(format_args!("{to}{it} = {from}{it};")));
            }
            Action::Copy(to, from) => {
                let (from, to) = (self.source(number, from), self.place(to));
                self.effect(&format!("{} = {};", to.text, from.text));
            }
            Action::Print(format, values) => {
                let arguments = [vec![Code::atom(literal(format))], self.take_all(values)].concat();
                self.effect(&format!(
                    "{};",
                    Code::call("printf", &Vec::from_iter(&arguments)).text
                ));
            }
            Action::Barrier(_) => self.effect(BARRIER),
            Action::Check { .. } => self.checks(std::slice::from_ref(statement)),
            Action::If(condition, yes, no, _) => {
                let condition = self.take(*condition);
                self.settle(true);
                self.line(format_args!("if ({}) {{", condition.text));
                self.nested(yes);
                if !no.is_empty() {
                    self.line("} else {");
                    self.nested(no);
                }
                self.line("}");
            }
            Action::Block(label, body) => {
                self.settle(true);
                self.line("{");
                self.nested(body);
                self.line("}");
                self.land(*label);
            }
            Action::Loop(it) => self.repeat(number, it),
            Action::Exit(label, _) => match self.flow.loops.last() {
                Some([exit, _]) if exit == label => self.line("break;"),
                Some([_, next]) if next == label => self.line("continue;"),
                _ => {
                    self.flow.jumped_to.push(*label);
                    self.line(format_args!("goto end{};", label.0));
                }
            },
            Action::Region { body, may_have_failed } => self.region(number, body, *may_have_failed),
            // A slot is written again only two votes later, when all have read it.
            Action::Vote { spreads } => {
                self.flow.votes = true;
                self.effect("if (failed) votes[turn] = 1;");
                self.line(BARRIER);
                self.line("stop = votes[turn];");
                // If a compiler could tell `stop` from `failed`, items would reach a barrier by
                // different ways, and PoCL takes the first item's way for all.
                if *spreads {
                    self.line("failed |= *(volatile local uint *)&votes[turn];");
                }
                self.line("turn ^= 1;");
            }
            Action::Stop if self.target.cuts_loops => self.line("if (stop) goto panicked;"),
            Action::Stop => self.line("if (stop) return;"),
        }
    }

    /// A line that changes memory.
    fn effect(&mut self, line: &str) {
        self.settle(false);
        self.line(line);
    }

    fn land(&mut self, label: Label) {
        if self.flow.jumped_to.contains(&label) {
            self.line(format_args!("end{}:;", label.0));
        }
    }

    fn repeat(&mut self, number: usize, &Loop { exit, next, rounds, ref body, .. }: &Loop) {
        self.settle(true);
        let has_barrier =
            body.iter().any(|it| matches!(it.action, Action::Barrier(_) | Action::Vote { .. }));
        // Items that leave a loop at different places may not get back in step, which slows a GPU.
        let has_one_exit = matches!(rounds, Rounds::Counted { .. })
            && (self.flow.region.is_some() || !self.has_barriers)
            && !self.target.cuts_loops
            && any(body, &mut Action::may_fail)
            && !any(body, &mut |it| matches!(it, Action::Loop(_)));
        match rounds {
            Rounds::UntilExit(_) if has_barrier => self.line("for (;;) {"),
            // Compilers may assume that a loop ends, and drop checks that follow if it cannot.
            Rounds::UntilExit(site) => {
                let (rounds, failure) = (format!("rounds{number}"), self.failure(site, &[]));
                self.hoist(self.widest(), &rounds);
                self.line(format_args!("for ({rounds} = 1;; {rounds}++) {{"));
                self.line(format_args!("    if ({rounds} == 0) {{ {failure} }}"));
            }
            Rounds::Counted { index, start, end, step } => {
                let ty = self.prelude.type_name(self.function.ty(index));
                let (first, last) = (self.take(start).text, self.take(end).within(Level::Sum));
                let name = self.christen(index);
                let advance = match step {
                    None => format!("{name}++"),
                    Some(step) if self.has_room(end, step) => {
                        format!("{name} += {}", self.take(step).text)
                    }
                    // It stops at the end. A sum that only saturates is a plain one to a compiler that knows the end.
                    Some(step) => {
                        let unsigned = self
                            .function
                            .ty(index)
                            .scalar()
                            .map_or("ulong", |it| it.unsigned().c_name());
                        let (step, end) = (
                            self.take(step).cast(unsigned).text,
                            self.take(end).cast(unsigned).text,
                        );
                        let left = format!("({unsigned})({end} - ({unsigned}){name})");
                        format!("{name} = ({ty})(({unsigned}){name} + min({step}, {left}))")
                    }
                };
                self.hoist(&ty, &name);
                let test = format!("{name} < {last}");
                let test = if has_one_exit { format!("({test}) & (site == 0)") } else { test };
                self.line(format_args!("for ({name} = {first}; {test}; {advance}) {{"));
            }
        }
        self.flow.loops.push([exit, next]);
        self.flow.fails_by_condition = has_one_exit;
        self.nested(body);
        self.flow.fails_by_condition = false;
        self.flow.loops.pop();
        self.land(next);
        self.line("}");
        if has_one_exit {
            self.line(format_args!("if (site != 0) {}", self.way_out()));
        }
        self.land(exit);
    }

    /// Whether many steps past the end cannot overflow. NVIDIA looks several ahead when it unrolls a
    /// loop, and runs rounds too many if that wraps.
    fn has_room(&self, end: Value, step: Value) -> bool {
        let most = self.function.ty(end).scalar().and_then(|it| it.integer_max());
        let ranges = self.function.range(end).zip(self.function.range(step));
        ranges
            .and_then(|(end, step)| end.1.checked_add(step.1.checked_mul(MOST_UNROLLED)?))
            .is_some_and(|sum| Some(sum) <= most)
    }

    fn region(&mut self, number: usize, body: &[Statement], may_have_failed: bool) {
        self.settle(true);
        self.flow.has_regions = true;
        self.line(if may_have_failed { "if (!failed) {" } else { "{" });
        self.flow.region = Some(number);
        self.nested(body);
        self.flow.region = None;
        if any(body, &mut Action::may_fail) {
            self.line(format_args!(
                "    if (false) {{ panicked{number}: REPORT(); failed = true; }}"
            ));
        }
        self.line("}");
        // A cut loop may skip the rest of its region, checks and all.
        if self.target.cuts_loops && any(body, &mut |it| matches!(it, Action::Loop(_))) {
            self.line("failed |= LOOPS_WERE_CUT();");
        }
    }

    pub fn widest(&self) -> &'static str {
        if self.target.without_longs.is_some() { "uint" } else { "ulong" }
    }

    /// Notes the message and its values, and goes to where they are reported.
    fn failure(&mut self, site: Site, shown: &[Value]) -> String {
        self.flow.shown = self.flow.shown.max(Some(shown.len()));
        self.flow.fails_outside |= self.flow.region.is_none();
        let mut text = format!("site = {site}; ");
        for (slot, &value) in shown.iter().enumerate() {
            let code = match self.function.ty(value) {
                Type::Number(it) if !it.scalar.is_integer() => Code::call(
                    &format!("as_{}", it.scalar.unsigned().c_name()),
                    &[&self.take(value)],
                ),
                _ => self.take(value),
            };
            text += &format!("shown{slot} = {}; ", code.text);
        }
        text + &self.way_out()
    }

    fn way_out(&self) -> String {
        match self.flow.region {
            _ if self.flow.fails_by_condition => "continue;".to_owned(),
            Some(number) => format!("goto panicked{number};"),
            None => "goto panicked;".to_owned(),
        }
    }

    /// Defines `REPORT()`. The first work item to fail fills in the record: the launch's ticket, the
    /// kernel's number, the site, the dimensions, and then in two words each its id and the values.
    pub fn define_report(&mut self, shown: usize) {
        let wide = self.widest();
        let ids = [0, 1, 2].map(|axis| self.ask(Query::GlobalId, axis));
        let values = ids.into_iter().chain((0..shown).map(|slot| format!("shown{slot}")));
        let notes = values
            .enumerate()
            .map(|(at, it)| format!("        note(record + {}, {it}); \\\n", 4 + 2 * at));
        let site = if self.target.cuts_loops { "LOOPS_WERE_CUT() ? 0 : site" } else { "site" };
        self.prelude.once("note".to_owned(), |_, name| {
            format!(
                "INLINE void {name}(volatile global uint *to, {wide} value) {{
    to[0] = (uint)value;
    to[1] = (uint)(value >> 16 >> 16);
}}"
            )
        });
        self.prelude.text += &format!(
            "#define REPORT() \\
    if (atomic_cmpxchg(record, 0u, {}) == 0u) {{ \\
        record[1] = {}; \\
        record[2] = {site}; \\
        record[3] = get_work_dim(); \\
{}    }}

",
            word(0),
            word(4),
            String::from_iter(notes)
        );
        self.declare("uint site = 0");
        (0..shown).for_each(|slot| self.declare(format_args!("{wide} shown{slot} = 0")));
    }
}
