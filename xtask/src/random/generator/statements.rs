//! Statements: declarations, assignments and control flow.

use super::places::{Access, Memory, Place};
use super::text::{block, grouped};
use super::types::{Bound, Type, USIZE};
use super::{Generator, rules};

/// Loops nest no deeper than this in one function, so that a work item's rounds stay few.
const MOST_LOOPS: usize = 2;

/// A loop or a labelled block around the statement that is being written.
#[derive(Clone)]
pub struct Target {
    label: String,
    is_loop: bool,
    value: Option<Type>,
}

impl Generator {
    pub(super) fn statement(&mut self) -> String {
        self.statements_left = self.statements_left.saturating_sub(1);
        let nested = u32::from(self.statements_left > 0);
        let loops = nested * u32::from(self.body.targets.len() < MOST_LOOPS);
        let jumps = if self.body.targets.is_empty() { 1 } else { 16 };
        self.at_depth(1 + nested as usize, |g| {
            g.one_of(&[
                (12, &|g| Some(g.declaration())),
                (3, &|g| g.destructuring()),
                (12, &|g| g.assignment()),
                (22, &|g| g.compound_assignment()),
                (2, &|g| g.tuple_assignment()),
                (5, &|g| g.change_of_elements()),
                (3, &|g| Some(g.fill(rules::CHECKS, &Type::Bool))),
                (jumps, &|g| Some(g.jump())),
                (8 * nested, &|g| Some(g.branch())),
                (3 * nested, &|g| g.guarded_index()),
                (nested, &|g| Some(g.late_initialisation())),
                (4 * nested, &|g| Some(g.any_match(&|g, first| block(&g.statements(first))))),
                (10 * nested, &|g| g.with_reference()),
                (7 * nested, &|g| g.call_for_effect()),
                (14 * loops, &|g| Some(g.for_loop())),
                (5 * loops, &|g| Some(g.counted_loop(None))),
                (loops, &|g| g.shrinking_slice()),
            ])
        })
    }

    pub(super) fn declaration(&mut self) -> String {
        let ty = self.any_type();
        let value = self.at_depth(self.body.depth.max(1), |g| g.expression(&ty));
        let annotation = if self.chance(30) { format!(": {ty}") } else { String::new() };
        let mut same = self.visible(Access::Read);
        let all = &self.body.variables;
        same.retain(|&at| all[at].ty == ty && all[at].text.starts_with('v'));
        let name = match self.random.choice(same).filter(|_| self.chance(15)) {
            Some(shadowed) => {
                let name = self.body.variables[shadowed].text.clone();
                let variable = Place::new(name.clone(), ty, Access::Write, Memory::Variables);
                self.body.variables.push(variable);
                name
            }
            None => self.declare(&ty, Access::Write),
        };
        format!("let mut {name}{annotation} = {value};")
    }

    fn late_initialisation(&mut self) -> String {
        let (ty, test) = (self.any_type(), self.condition());
        let (a, b) = (self.inner(&ty), self.expression(&ty));
        let name = self.declare(&ty, Access::Read);
        format!("let {name}: {ty};\nif {test} {{ {name} = {a}; }} else {{ {name} = {b}; }}")
    }

    fn assignment(&mut self) -> Option<String> {
        let place = self.place(Access::Write, &is_sized)?;
        Some(format!("{} = {};", place.value(), self.expression(&place.ty)))
    }

    fn compound_assignment(&mut self) -> Option<String> {
        let write = |g: &mut Self| {
            let place = g.place(Access::Write, &|ty| !assigning_operators(ty).is_empty())?;
            let operator = g.pick(assigning_operators(&place.ty));
            let right = |g: &mut Self| match operator {
                "/" | "%" => g.divisor(&place.ty),
                "<<" | ">>" => {
                    let count = g.any_int();
                    g.inner(&count)
                }
                _ if g.chance(25) => g.inner(place.ty.lane()),
                _ => g.expression(&place.ty),
            };
            // A vector is borrowed while the right side is evaluated.
            let right =
                if matches!(place.ty, Type::Vector(..)) { g.plain(right) } else { right(g) };
            Some(format!("{} {operator}= {right};", place.value()))
        };
        // There the order of the two sides must not matter.
        if self.body.is_generic { self.plain(write) } else { write(self) }
    }

    fn tuple_assignment(&mut self) -> Option<String> {
        let a = self.place(Access::Write, &is_sized)?;
        let b = self.place(Access::Write, &|ty| *ty == a.ty)?.value();
        let (a, new) = (a.value(), self.inner(&a.ty));
        Some(match self.random.u32(..3) {
            0 => format!("({a}, {b}) = ({b}, {a});"),
            1 => format!("({a}, {b}) = ({new}, {a});"),
            _ => format!("(_, {a}) = ({new}, {b});"),
        })
    }

    fn branch(&mut self) -> String {
        let start = format!("if {} {}", self.condition(), self.any_block());
        match self.random.u32(..10) {
            0..4 => start,
            4 if self.statements_left > 0 => format!("{start} else {}", self.branch()),
            _ => format!("{start} else {}", self.any_block()),
        }
    }

    /// A test that makes an index safe, unless it is off by one or the index changes after it.
    fn guarded_index(&mut self) -> Option<String> {
        self.scope(|g| {
            let has_numbers = |ty: &Type| ty.elements().is_some_and(|it| it.0.is_number());
            let array = g.plain(|g| g.place(Access::Write, &has_numbers))?;
            let (element, len) = array.ty.elements()?;
            let start = format!("{} % {}", g.any_usize(), len + 4);
            let (i, array) = (g.declare_counter(&USIZE, Access::Read, len), &array.text);
            let (test, between) = match g.random.u32(..10) {
                0 => (format!("{i} <= {len}"), String::new()),
                1 => (format!("{i} < {array}.len()"), format!("{i} += 1;")),
                2 => (format!("{i} < {len}"), format!("if {} {{ {i} -= 1; }}", g.condition())),
                3 => (format!("{i} < {len} || {i} == {}", len + 2), String::new()),
                4 => (format!("!({i} >= {len})"), String::new()),
                5 => (format!("{} && {len} > {i}", g.operand(&Type::Bool)), String::new()),
                _ => (format!("{i} < {array}.len()"), String::new()),
            };
            let body = block(&[between, format!("{array}[{i}] = {};", g.expression(element))]);
            Some(format!("let mut {i} = {start};\nif {test} {body}"))
        })
    }

    fn jump(&mut self) -> String {
        let (test, count) = (self.condition(), self.body.targets.len());
        if count == 0 || self.chance(8) {
            let value = self.body.result.clone().map(|ty| format!(" {}", self.inner(&ty)));
            let rare =
                if value.is_none() { self.fill(&["$I % 4 == 1 && "], &USIZE) } else { "".into() };
            return format!(
                "if {rare}{} {{ return{}; }}",
                grouped(test),
                value.unwrap_or_default()
            );
        }
        let at = self.random.usize(..count);
        let Target { label, is_loop, value } = self.body.targets[at].clone();
        let needs_label = !is_loop || at + 1 < count || self.chance(20);
        let label = if needs_label { format!(" {label}") } else { String::new() };
        if is_loop && self.chance(50) {
            return format!("if {test} {{ continue{label}; }}");
        }
        let value = value.map(|ty| format!(" {}", self.operand(&ty))).unwrap_or_default();
        format!("if {test} {{ break{label}{value}; }}")
    }

    /// Gives the label that `write` may jump to, or nothing if it does not, and what it has written.
    pub(super) fn within(
        &mut self,
        is_loop: bool,
        value: Option<&Type>,
        write: impl FnOnce(&mut Self) -> String,
    ) -> (String, String) {
        let label = format!("{}_", self.name("'l"));
        self.body.targets.push(Target { label: label.clone(), is_loop, value: value.cloned() });
        let body = write(self);
        self.body.targets.pop();
        (if body.contains(&label) { format!("{label}: ") } else { String::new() }, body)
    }

    /// A `while` or a `loop`. Its counter comes first in the body, where no `continue` skips it.
    fn counted_loop(&mut self, value: Option<&Type>) -> String {
        self.scope(|g| {
            let (ty, rounds) =
                (if g.chance(50) { USIZE } else { g.any_int() }, g.random.usize(2..6));
            let i = g.declare_counter(&ty, Access::Read, rounds + 1);
            let mut start = vec![format!("{i} += 1;")];
            let head = if value.is_some() || g.chance(30) {
                let result = value.map(|ty| format!(" {}", g.plain(|g| g.operand(ty))));
                let end = format!("if {i} == {rounds} {{ break{}; }}", result.unwrap_or_default());
                start.insert(0, end);
                "loop".into()
            } else if g.chance(50) {
                // A jump without a label cannot leave a loop's condition.
                let targets = std::mem::take(&mut g.body.targets);
                let test = grouped(g.condition());
                g.body.targets = targets;
                format!("while {i} < {rounds} && {test}")
            } else {
                format!("while {i} < {rounds}")
            };
            let (label, body) = g.within(true, value, |g| {
                block(&[start, g.statements(g.body.variables.len())].concat())
            });
            format!("let mut {i} = 0{ty};\n{label}{head} {body}")
        })
    }

    pub(super) fn break_with_value(&mut self, ty: &Type) -> String {
        if self.body.targets.len() < MOST_LOOPS && self.chance(50) {
            return block(&[self.counted_loop(Some(ty))]);
        }
        let (label, body) = self.within(false, Some(ty), |g| {
            g.scope(|g| block(&[g.jump(), g.statement(), grouped(g.inner(ty))]))
        });
        label + &body
    }
}

pub fn is_sized(ty: &Type) -> bool {
    !matches!(ty, Type::Slice(..))
}

fn assigning_operators(ty: &Type) -> &'static [&'static str] {
    match (ty, ty.lane()) {
        (Type::Bool, _) => &["&", "|", "^"],
        (Type::Int(_), _) => &["+", "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"],
        (Type::F64, _) => &["+", "-", "*", "/", "%"],
        (Type::Generic(Bound::ClType), _) => &[],
        (_, Type::Int(_) | Type::F32 | Type::F64 | Type::Generic(_)) => &["+", "-", "*"],
        _ => &[],
    }
}
