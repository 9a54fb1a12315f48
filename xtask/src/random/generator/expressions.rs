//! Expressions of a given type.

use std::collections::BTreeMap;

use super::places::Access;
use super::rules::{self, Rules};
use super::text::{block, grouped, one_line};
use super::types::{Bound, Int, Type, U8, U32};
use super::{DATA_LEN, Generator};

impl Generator {
    pub(super) fn expression(&mut self, ty: &Type) -> String {
        let Some(depth) = self.body.depth.checked_sub(1) else { return self.leaf(ty) };
        let effects = u32::from(!self.body.is_plain && self.statements_left > 0);
        one_line(&self.at_depth(depth, |g| {
            g.one_of(&[
                (70, &|g| Some(g.operation(ty))),
                (5, &|g| {
                    let (test, a, b) = (g.condition(), g.inner(ty), g.inner(ty));
                    Some(format!("if {test} {{ {a} }} else {{ {b} }}"))
                }),
                (3, &|g| Some(g.any_match(&|g, _| g.inner(ty)))),
                (4, &|g| g.about_elements(ty)),
                (5 * effects, &|g| Some(g.block_with_value(ty))),
                (4 * effects, &|g| g.changed_operand(ty)),
                (6 * effects, &|g| g.call(ty)),
                (2 * effects, &|g| Some(g.break_with_value(ty))),
                (effects, &|g| g.replacement(ty)),
            ])
        }))
    }

    /// A part of a larger expression.
    pub(super) fn inner(&mut self, ty: &Type) -> String {
        if self.chance(40) { self.expression(ty) } else { self.leaf(ty) }
    }

    pub(super) fn operand(&mut self, ty: &Type) -> String {
        grouped(self.inner(ty))
    }

    pub(super) fn condition(&mut self) -> String {
        let test = self.at_depth(self.body.depth.max(1), |g| g.expression(&Type::Bool));
        if test.contains('{') { grouped(test) } else { test }
    }

    pub(super) fn leaf(&mut self, ty: &Type) -> String {
        if self.chance(12) {
            return self.literal(ty);
        }
        if let Some(place) = self.place(Access::Read, &|it| it == ty) {
            return place.value();
        }
        match ty {
            Type::F64 if self.body.callers == 0 && self.chance(70) => {
                format!("f64::from_bits(data.f64s[{}])", self.random.usize(..DATA_LEN))
            }
            Type::Bool | Type::Int(_) | Type::F32 | Type::F64 => {
                let Some(place) = self.place(Access::Read, &Type::is_int) else {
                    return self.literal(ty);
                };
                let end = if *ty == Type::Bool { "& 2 == 0".into() } else { format!("as {ty}") };
                format!("{} {end}", place.value())
            }
            Type::F16 | Type::Generic(_) => self.literal(ty),
            _ => self.assemble(ty, Self::leaf),
        }
    }

    fn operation(&mut self, ty: &Type) -> String {
        let mut tables = self.tables(ty);
        tables.retain(|table| table.0 > 0);
        if tables.is_empty() {
            return self.compound_value(ty);
        }
        if let Some(special) = self.chance(20).then(|| self.special(ty)).flatten() {
            return special;
        }
        let weighted = tables.iter().flat_map(|&(weight, table)| vec![table; weight]);
        let table = self.pick(&Vec::from_iter(weighted));
        let is_exact = [rules::FLOAT_EXACT, rules::VECTOR_EXACT, rules::GENERIC_EXACT];
        self.needs_exact_f32 |= is_exact.contains(&table) && *ty.lane() != Type::F64;
        self.fill(table, ty)
    }

    /// The rules that give `ty`, with their weights.
    fn tables(&self, ty: &Type) -> Vec<(usize, Rules)> {
        let only_if = |holds: bool, weight: usize| if holds { weight } else { 0 };
        let has = |wanted: fn(&Type) -> bool| self.palette.iter().any(wanted);
        let numbers = [
            (1, rules::CONVERSIONS),
            (only_if(has(is_number_vector), 4), rules::FROM_VECTOR),
            (only_if(has(is_generic_number), 8), rules::FROM_GENERIC),
        ];
        match ty {
            Type::Bool => vec![
                (6, rules::COMPARISONS),
                (3, rules::TESTS),
                (only_if(has(is_generic_number), 6), rules::GENERIC_COMPARISONS),
            ],
            Type::Int(int) => {
                let by_sign = if int.is_signed { rules::SIGNED } else { rules::UNSIGNED };
                let own = [(12, rules::INTEGER_OPERATORS), (10, rules::INTEGER_METHODS)];
                [&own[..], &[(2, by_sign), (1, rules::INTEGER_CONSTANTS)], &numbers].concat()
            }
            Type::F32 | Type::F64 => {
                let own = [(10, rules::FLOAT_OPERATORS), (9, rules::FLOAT_METHODS)];
                [&own[..], &[(3, rules::FLOAT_EXACT)], &numbers].concat()
            }
            Type::F16 => vec![(1, rules::HALF)],
            Type::Vector(lane, _) => {
                let is_signed = matches!(**lane, Type::Int(Int { is_signed: true, .. }));
                vec![
                    (1, rules::VECTOR_STORAGE),
                    (only_if(lane.is_number(), 5), rules::VECTOR_OPERATORS),
                    (only_if(lane.is_int(), 5), rules::VECTOR_INTEGER),
                    (only_if(is_signed || lane.is_float(), 1), rules::VECTOR_SIGNED),
                    (only_if(lane.is_float(), 3), rules::VECTOR_FLOAT),
                    (only_if(lane.is_float(), 2), rules::VECTOR_EXACT),
                ]
            }
            Type::Generic(bound) if *bound != Bound::ClType => vec![
                (6, rules::GENERIC_NUMBER),
                (only_if(self.may_use_f64, 1), rules::GENERIC_F64),
                (only_if(*bound == Bound::Integer, 6), rules::GENERIC_INTEGER),
                (only_if(*bound == Bound::Float, 4), rules::GENERIC_FLOAT),
                (only_if(*bound == Bound::Float, 1), rules::GENERIC_EXACT),
            ],
            _ => Vec::new(),
        }
    }

    /// What the templates cannot say.
    fn special(&mut self, ty: &Type) -> Option<String> {
        match ty {
            Type::Bool if self.chance(40) => Some(self.any_matches()),
            Type::Vector(lane, lanes) if lane.is_number() => Some(self.lanes_moved(lane, *lanes)),
            _ if ty.is_number() && self.chance(20) => {
                let Type::Vector(lane, lanes) = self.palette_type(is_number_vector)? else {
                    return None;
                };
                let named = ["z()", "xy().y()", "w()", "xyz().z()"];
                let mut methods = named[..2 * (lanes.min(4) - 2)].to_vec();
                methods.extend(lane.is_float().then_some("length()"));
                let method = self.random.choice(methods)?;
                self.needs_exact_f32 |= method == "length()" && *lane == Type::F32;
                Some(format!("{}.{method} as {ty}", self.operand(&Type::Vector(lane, lanes))))
            }
            _ => None,
        }
    }

    /// A vector from others by `cross`, `swizzle` or `cast`.
    fn lanes_moved(&mut self, lane: &Type, lanes: usize) -> String {
        let vector = |lane: &Type, lanes| Type::Vector(lane.clone().into(), lanes);
        let ty = vector(lane, lanes);
        if lane.is_float() && lanes == 3 && self.chance(50) {
            format!("{}.cross({})", self.operand(&ty), self.operand(&ty))
        } else if self.chance(50) {
            let from = self.pick(&[lanes, 4]);
            let order = Vec::from_iter((0..lanes).map(|_| self.random.usize(..from)));
            format!("{}.swizzle({order:?})", self.operand(&vector(lane, from)))
        } else {
            let fixed = self.int_where(|int| int.width.is_some());
            let from = if self.chance(40) { self.any_float() } else { fixed };
            format!("{}.cast::<{ty}>()", self.operand(&vector(&from, lanes)))
        }
    }

    fn compound_value(&mut self, ty: &Type) -> String {
        match ty {
            Type::Generic(_) => self.leaf(ty),
            Type::Struct(name, fields) if fields[0].0 != "0" && self.chance(20) => {
                let (field, part) = self.pick(fields);
                format!("{name} {{ {field}: {}, ..{} }}", self.inner(&part), self.operand(ty))
            }
            Type::Array(lane, lanes @ 2..=4) if lane.fits(Bound::Number) && self.chance(10) => {
                if lane.is_generic() {
                    return self.leaf(ty);
                }
                format!("<{ty}>::from({})", self.inner(&Type::Vector(lane.clone(), *lanes)))
            }
            _ => self.assemble(ty, Self::inner),
        }
    }

    /// Fills in one of the templates, as rules.rs describes.
    pub(super) fn fill(&mut self, table: Rules, ty: &Type) -> String {
        let (mut text, mut types) = (String::new(), BTreeMap::new());
        let mut chars = self.pick(table).chars().peekable();
        while let Some(sign) = chars.next() {
            let Some(letter) = chars.next_if(|c| "$~?+@#".contains(sign) && c.is_uppercase())
            else {
                text.push(sign);
                continue;
            };
            let ty = &*types.entry(letter).or_insert_with(|| self.type_for(letter, ty));
            text += &match sign {
                '$' => self.operand(ty),
                '~' => self.plain(|g| g.operand(ty)),
                '?' => self.divisor(ty),
                '+' if self.chance(90) => format!("({} & {ty}::MAX | 1)", self.operand(ty)),
                '+' => self.operand(ty),
                '@' => grouped(self.literal(ty)),
                _ => ty.to_string(),
            };
        }
        text
    }

    fn type_for(&mut self, letter: char, ty: &Type) -> Type {
        match (letter, ty) {
            ('L', _) => ty.lane().clone(),
            ('O', Type::Int(int)) => Type::Int(Int { is_signed: !int.is_signed, ..*int }),
            ('E', _) => {
                let all = Int::all().map(Type::Int).chain([Type::Bool, Type::F32]);
                let narrower = all.filter(|from| from.widens_to(ty));
                self.pick(&Vec::from_iter(narrower))
            }
            ('A', Type::Int(int)) => Type::Array(U8.into(), int.bits() as usize / 8),
            ('A', Type::Vector(lane, lanes)) => Type::Array(lane.clone(), *lanes),
            ('I', _) => self.any_int(),
            ('S' | 'U', _) => self.int_where(|int| int.is_signed == (letter == 'S')),
            ('F', _) => self.any_float(),
            ('N', _) => self.any_number(),
            ('V', _) => self.palette_type(is_number_vector).expect("the table asks for one"),
            ('G', _) => self.palette_type(is_generic_number).expect("the table asks for one"),
            ('B', _) => Type::Bool,
            ('W', _) => U32,
            ('H', _) => Type::F16,
            ('R', _) => Type::F32,
            ('D', _) => Type::F64,
            _ => ty.clone(),
        }
    }

    pub(super) fn divisor(&mut self, ty: &Type) -> String {
        let operand = self.operand(ty);
        match ty {
            _ if ty.lane().is_float() || self.chance(10) => operand,
            Type::Int(int) if self.chance(30) => match self.int_value(*int) {
                0 => format!("7{ty}"),
                value => grouped(format!("{value}{ty}")),
            },
            Type::Vector(..) => format!("({operand} | {ty}::splat(1))"),
            Type::Generic(_) => format!("({operand} | T::ONE)"),
            _ => format!("({operand} | 1)"),
        }
    }

    fn block_with_value(&mut self, ty: &Type) -> String {
        self.scope(|g| {
            let mut lines = g.statements(g.body.variables.len());
            lines.push(grouped(g.inner(ty)));
            block(&lines)
        })
    }

    /// An operand must keep its value when a later one changes the variable that it came from.
    fn changed_operand(&mut self, ty: &Type) -> Option<String> {
        if !ty.is_number() {
            return None;
        }
        let place = self.plain(|g| g.place(Access::Write, &|it| it == ty))?.value();
        let changing = format!("{{ {place} = {}; {} }}", self.expression(ty), self.leaf(ty));
        Some(match self.random.u32(..6) {
            0 => format!("({changing}) - {place}"),
            1 => format!("({place}, {changing}).0"),
            2 if ty.is_int() => format!("{}.wrapping_sub({changing})", grouped(place)),
            _ => format!("{place} {} {changing}", self.pick(&["+", "-", "*"])),
        })
    }
}

fn is_number_vector(ty: &Type) -> bool {
    matches!(ty, Type::Vector(lane, _) if lane.is_number())
}

fn is_generic_number(ty: &Type) -> bool {
    matches!(ty, Type::Generic(bound) if *bound != Bound::ClType)
}
