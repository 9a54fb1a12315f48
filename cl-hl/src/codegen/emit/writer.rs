//! Values and places as text. A value that is used once is written where it is used, if nothing that
//! it reads can change before then.

use super::names::Names;
use super::operations::{Code, Level, Operand, constant};
use super::prelude::{Prelude, declarator, field_names};
use super::uses::{self, Use};
use crate::codegen::builder::Function;
use crate::codegen::ir::{Base, Expression, Label, Place, Query, Step, Value};
use crate::codegen::target::Target;
use crate::codegen::types::Type;
use crate::types::Scalar;
use std::collections::BTreeMap;
use std::fmt::Write;

/// A longer expression gets a name.
const LONGEST_INLINE: usize = 72;

pub(super) struct Writer<'a> {
    pub function: &'a Function,
    pub target: &'a Target,
    pub prelude: &'a mut Prelude,
    pub names: Names,
    /// What is declared ahead of the statements.
    pub declarations: String,
    pub text: String,
    pub depth: usize,
    pub variables: Vec<String>,
    pub must_load_once: &'a [bool],
    /// An `uint` that is zero, though no compiler can know.
    pub opaque_zero: Option<String>,
    pub has_barriers: bool,
    pub flow: Flow,
    /// Names by their types.
    hoisted: BTreeMap<String, Vec<String>>,
    queries: Vec<(Query, u8)>,
    uses: Vec<Use>,
    codes: Vec<Option<Code>>,
    /// What a checked value stands for.
    originals: Vec<Option<Value>>,
    /// Computed but not yet written, and whether each reads memory.
    waiting: Vec<(Value, Code, bool)>,
    /// Whether the expression that is being put together reads memory.
    reads: bool,
}

/// What the statements so far need of the function around them.
#[derive(Default)]
pub(super) struct Flow {
    /// The exit and the next round of each loop that is open.
    pub loops: Vec<[Label; 2]>,
    pub jumped_to: Vec<Label>,
    /// The open region.
    pub region: Option<usize>,
    /// A check outside all regions can fail.
    pub fails_outside: bool,
    /// The open loop ends by its condition once a check has failed.
    pub fails_by_condition: bool,
    pub has_regions: bool,
    pub votes: bool,
    /// The most values that a message shows, if anything can fail.
    pub shown: Option<usize>,
    /// The types that operations of the group work on.
    pub scratch: Vec<Type>,
}

impl<'a> Writer<'a> {
    pub fn new(
        function: &'a Function,
        results: &[Value],
        target: &'a Target,
        prelude: &'a mut Prelude,
    ) -> Self {
        Self {
            function,
            target,
            prelude,
            names: Names::default(),
            declarations: String::new(),
            text: String::new(),
            depth: 1,
            variables: Vec::new(),
            must_load_once: &[],
            opaque_zero: None,
            has_barriers: false,
            flow: Flow::default(),
            hoisted: BTreeMap::new(),
            queries: Vec::new(),
            uses: uses::count(function, results),
            codes: vec![None; function.values.len()],
            originals: vec![None; function.values.len()],
            waiting: Vec::new(),
            reads: false,
        }
    }

    pub fn line(&mut self, line: impl std::fmt::Display) {
        _ = writeln!(self.text, "{:width$}{line}", "", width = 4 * self.depth);
    }

    pub fn declare(&mut self, declaration: impl std::fmt::Display) {
        _ = writeln!(self.declarations, "    {declaration};");
    }

    /// Has a name declared at the top. Clang routes a `goto` through the end of each scope with
    /// variables that it leaves, and NVIDIA's compiler keeps those detours in every round of a loop.
    pub fn hoist(&mut self, ty: &str, name: &str) {
        self.hoisted.entry(ty.to_owned()).or_default().push(name.to_owned());
    }

    pub fn declare_hoisted(&mut self) {
        for (ty, names) in std::mem::take(&mut self.hoisted) {
            for names in names.chunks(if ty.ends_with('*') { 1 } else { 10 }) {
                self.declare(declarator(&ty, &names.join(", ")));
            }
        }
    }

    /// Names a value, and returns the name.
    pub fn christen(&mut self, value: Value) -> String {
        let name = self.function.values[value.0].name.as_ref().map(|it| self.names.fresh(it));
        let name = name.unwrap_or_else(|| format!("t{}", value.0));
        self.codes[value.0] = Some(Code::atom(&name));
        name
    }

    pub fn take(&mut self, mut value: Value) -> Code {
        while let Some(original) = self.originals[value.0] {
            value = original;
        }
        if let Some(at) = self.waiting.iter().rposition(|it| it.0 == value) {
            let (_, code, reads) = self.waiting.remove(at);
            self.reads |= reads;
            return code;
        }
        let ty = self.function.ty(value);
        let Some(bits) = self.function.constant_bits(value) else {
            // A value from nowhere does not compile.
            return self.codes[value.0].clone().unwrap_or_else(|| Code::atom("missing"));
        };
        self.prelude.type_name(ty);
        self.hide_constant(constant(ty, bits), ty)
    }

    pub fn take_all(&mut self, values: &[Value]) -> Vec<Code> {
        values.iter().map(|&it| self.take(it)).collect()
    }

    /// Gives a name to what waits: to all, or to what reads memory.
    pub fn settle(&mut self, all: bool) {
        for (value, code, reads) in std::mem::take(&mut self.waiting) {
            if all || reads {
                self.write(value, &code);
            } else {
                self.waiting.push((value, code, reads));
            }
        }
    }

    fn write(&mut self, value: Value, code: &Code) {
        let (ty, name) = (self.prelude.type_name(self.function.ty(value)), self.christen(value));
        if self.uses[value.0].outlives_region {
            self.declare(format_args!("{} = 0", declarator(&ty, &name)));
            self.line(format_args!("{name} = {};", code.text));
        } else if self.depth > 1 {
            self.hoist(&ty, &name);
            self.line(format_args!("{name} = {};", code.text));
        } else {
            self.line(format_args!("{} = {};", declarator(&ty, &name), code.text));
        }
    }

    pub fn place(&mut self, place: &Place) -> Code {
        let mut code = match place.base {
            Base::Variable(variable) => Code::atom(&self.variables[variable.0]),
            Base::Pointer(pointer, index) => {
                let pointer = self.take(pointer).within(Level::Atom);
                match index {
                    Some(index) => Code::atom(format!("{pointer}[{}]", self.index(index))),
                    None => Code::unary(format!("*{pointer}")),
                }
            }
        };
        for step in &place.steps {
            let member = match step {
                Step::Field(ty, index) => field_names(ty).swap_remove(*index),
                Step::Index(index) => format!("at[{}]", self.index(*index)),
            };
            code = Code::atom(format!("{}.{member}", code.within(Level::Atom)));
        }
        code
    }

    fn index(&mut self, index: Value) -> String {
        self.function
            .constant_bits(index)
            .map_or_else(|| self.take(index).text, |it| it.to_string())
    }

    pub fn address(&mut self, place: &Place) -> Code {
        Code::unary(format!("&{}", self.place(place).text))
    }

    /// What the statement of this number reads.
    pub fn source(&mut self, number: usize, place: &Place) -> Code {
        self.reads = true;
        if self.must_load_once.get(number) != Some(&true) {
            return self.place(place);
        }
        let ty = format!(
            "volatile {}{} *",
            place.region.space.qualifier(),
            self.prelude.type_name(&place.ty)
        );
        Code::unary(format!("*{}", self.address(place).cast(&ty).text))
    }

    /// Each is asked once, at the start. A compiler would merge the calls of two branches into one
    /// with a variable axis, and PoCL 7 cannot link that.
    fn query(&mut self, query: Query, axis: u8, ty: &Type) -> Code {
        let (name, ty) = (query_name(query), self.prelude.type_name(ty));
        if !self.queries.contains(&(query, axis)) {
            self.queries.push((query, axis));
            let answer = self.ask(query, axis);
            self.declare(format_args!("const {ty} {name}{axis} = {answer}"));
        }
        Code::atom(format!("{name}{axis}"))
    }

    pub fn ask(&self, query: Query, axis: u8) -> String {
        match query {
            // After a barrier that might not be reached, PoCL 7 gives a group's first item a wrong one.
            Query::GlobalId if self.has_barriers => format!(
                "get_global_offset({axis}) + get_group_id({axis}) * {} + {}",
                self.ask(Query::LocalSize, axis),
                self.ask(Query::LocalId, axis)
            ),
            // Groups are small, and a compiler that is told so computes in 32 bits.
            Query::LocalId | Query::LocalSize => format!("(uint)get_{}({axis})", query_name(query)),
            _ => format!("get_{}({axis})", query_name(query)),
        }
    }

    pub fn define(&mut self, number: usize, value: Value, expression: &Expression) {
        let (function, Use { count, outlives_region, .. }) = (self.function, self.uses[value.0]);
        let has_effect = matches!(expression, Expression::Atomic(..) | Expression::Group(..));
        let ty = function.ty(value);
        self.reads = false;
        let code = match expression {
            &Expression::Checked(original, _) => return self.originals[value.0] = Some(original),
            _ if count == 0 && !has_effect => return,
            Expression::Apply(operation, values) => {
                let operand = |&it: &Value| Operand {
                    code: self.take_for(*operation, it, ty),
                    ty: function.ty(it),
                    known: function.constant_bits(it).filter(|_| function.range(it).is_some()),
                };
                let operands = Vec::from_iter(values.iter().map(operand));
                let code = self.prelude.operation(*operation, ty, &operands);
                self.hide_result(code, *operation, &operands, ty)
            }
            &Expression::Query(query, axis) => self.query(query, axis, ty),
            &Expression::Argument(at) => argument(at, ty.size(), &self.prelude.type_name(ty)),
            Expression::Address(place) => self.address(place),
            Expression::Load(place) => self.source(number, place),
            Expression::Atomic(operation, place, values) => {
                let atomic = (ty.scalar().unwrap_or(Scalar::Uint), place.region.space);
                let (place, operands) = (self.address(place), self.take_all(values));
                self.prelude.atomic(*operation, atomic, &place, &operands, self.target.finds_races)
            }
            Expression::Group(operation, values, _) => {
                let mut operands = self.take_all(values);
                operands.push(Code::atom(format!("scratch_{}", self.prelude.type_name(ty))));
                if !self.flow.scratch.contains(ty) {
                    self.flow.scratch.push(ty.clone());
                }
                Code::call(&self.prelude.group(*operation, ty), &Vec::from_iter(&operands))
            }
        };
        let is_fixed =
            has_effect || outlives_region || self.must_load_once.get(number) == Some(&true);
        if has_effect {
            self.settle(false);
        }
        if count == 0 {
            self.line(format_args!("{};", code.text));
        } else if count > 1
            || is_fixed
            || function.values[value.0].name.is_some()
            || code.text.len() > LONGEST_INLINE
        {
            self.write(value, &code);
        } else {
            self.waiting.push((value, code, self.reads));
        }
    }
}

fn query_name(query: Query) -> &'static str {
    match query {
        Query::GlobalId => "global_id",
        Query::GlobalSize => "global_size",
        Query::LocalId => "local_id",
        Query::LocalSize => "local_size",
        Query::GroupId => "group_id",
        Query::NumGroups => "num_groups",
    }
}

/// The word of the packed arguments that holds this byte.
pub(crate) fn word(byte: usize) -> String {
    format!("words{}.s{:x}", byte / 64, byte / 4 % 16)
}

fn argument(at: usize, size: usize, ty: &str) -> Code {
    Code::atom(match size {
        8 => format!("as_{ty}((uint2)({}, {}))", word(at), word(at + 4)),
        4 => format!("as_{ty}({})", word(at)),
        _ => format!("as_{ty}{}({}).s{}", 4 / size, word(at), at % 4 / size),
    })
}
