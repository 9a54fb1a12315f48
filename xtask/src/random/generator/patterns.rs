//! Patterns, in `let`, `match` and `matches!`.

use super::Generator;
use super::places::Access;
use super::text::{block, grouped, with_fields};
use super::types::{Int, Type};

impl Generator {
    pub(super) fn destructuring(&mut self) -> Option<String> {
        let has_parts =
            |ty: &Type| matches!(ty, Type::Array(..) | Type::Tuple(_) | Type::Struct(..));
        let (ty, value) = match self.palette_type(has_parts).filter(|_| self.chance(80)) {
            Some(ty) => (ty.clone(), self.inner(&ty)),
            None => {
                let int = self.any_int();
                let rules = &["$T.overflowing_add($T)", "$T.overflowing_mul($T)", "($T, $B)"];
                (Type::Tuple(vec![int.clone(), Type::Bool]), self.fill(rules, &int))
            }
        };
        Some(format!("let {} = {value};", self.parts(&ty)))
    }

    /// A pattern that always matches. It declares its variables.
    fn binding(&mut self, ty: &Type) -> String {
        match self.random.u32(..10) {
            0 | 1 => "_".into(),
            2..5 => self.parts(ty),
            5..8 => format!("mut {}", self.declare(ty, Access::Write)),
            _ => self.declare(ty, Access::Read),
        }
    }

    fn parts(&mut self, ty: &Type) -> String {
        if let Type::Array(element, len) = ty {
            let mut parts = Vec::from_iter((0..*len.min(&2)).map(|_| self.binding(element)));
            if *len > 2 {
                parts.insert(self.random.usize(..=2), "..".into());
            }
            return format!("[{}]", parts.join(", "));
        }
        let fields = ty.fields().into_iter().map(|(name, ty)| (name, self.binding(&ty)));
        match (Vec::from_iter(fields), ty) {
            (fields, Type::Struct(name, _)) => with_fields(name, &fields),
            (fields, Type::Tuple(_)) => with_fields("", &fields),
            _ => self.declare(ty, Access::Read),
        }
    }

    /// `arm` is given the position of the first variable that its pattern has declared.
    pub(super) fn any_match(&mut self, arm: &dyn Fn(&mut Self, usize) -> String) -> String {
        let (ty, value) = self.scrutinee();
        let count = self.random.usize(2..=3);
        let arms = Vec::from_iter((1..=count).map(|number| {
            self.scope(|g| {
                let first = g.body.variables.len();
                let pattern = if number < count { g.guarded(&ty) } else { "_".into() };
                format!("{pattern} => {},", arm(g, first))
            })
        }));
        format!("match {value} {}", block(&arms))
    }

    pub(super) fn any_matches(&mut self) -> String {
        let (ty, value) = self.scrutinee();
        format!("matches!({value}, {})", self.scope(|g| g.guarded(&ty)))
    }

    /// Mostly a small number, so that the arms get their turns.
    fn scrutinee(&mut self) -> (Type, String) {
        let int = self.any_int();
        let value = self.fill(&["$T % 4", "$T & 7", "$T % 5", "$T"], &int);
        match self.random.u32(..10) {
            0 | 1 => {
                let value = format!("({value}, {})", self.inner(&Type::Bool));
                (Type::Tuple(vec![int, Type::Bool]), value)
            }
            _ => (int, grouped(value)),
        }
    }

    fn guarded(&mut self, ty: &Type) -> String {
        let pattern = self.pattern(ty);
        // A guard may not change what is being matched.
        if self.chance(25) {
            format!("{pattern} if {}", self.plain(Self::condition))
        } else {
            pattern
        }
    }

    fn pattern(&mut self, ty: &Type) -> String {
        match ty {
            Type::Tuple(types) => {
                format!("({})", Vec::from_iter(types.iter().map(|ty| self.pattern(ty))).join(", "))
            }
            Type::Int(int) => match self.random.u32(..10) {
                0 => self.declare(ty, Access::Read),
                1 | 2 => format!("{} @ ({})", self.declare(ty, Access::Read), self.values(*int)),
                3 | 4 => format!("{} | {}", self.values(*int), self.values(*int)),
                _ => self.values(*int),
            },
            _ => self.pick(&["true", "false", "_"]).into(),
        }
    }

    fn values(&mut self, int: Int) -> String {
        let (ty, small) = (Type::Int(int), self.random.i128(int.min().max(-2)..4));
        let other = self.int_value(int);
        let (low, high) = (small.min(other), small.max(other));
        match self.random.u32(..10) {
            0 | 1 => format!("{low}..={high}"),
            2 if low < high => format!("{low}..{high}"),
            3 => format!("{ty}::MIN..={small}"),
            4 => format!("{}..", small + 2),
            // `matches!` needs the parentheses.
            5 => format!("(..={small})"),
            6 => {
                let name = self.name("C");
                self.items.push(format!("const {name}: {ty} = {small};\n\n"));
                name
            }
            _ => small.to_string(),
        }
    }
}
