//! Choosing a program's types, and declaring its structs and constants.

use super::Generator;
use super::places::{Access, Memory, Place};
use super::text::with_fields;
use super::types::{Bound, Int, Type, U8};

impl Generator {
    pub(super) fn choose_palette(&mut self) {
        self.may_use_f64 = self.chance(20);
        self.palette = vec![self.any_int(), self.any_int()];
        if self.may_use_f64 {
            self.palette.push(Type::F64);
        }
        for (percent, ty) in [(35, Type::F32), (15, Type::Bool), (8, Type::F16)] {
            if self.chance(percent) {
                self.palette.push(ty);
            }
        }
        for _ in 0..self.random.usize(1..=2) {
            let compound = self.compound();
            self.palette.push(compound);
        }
    }

    fn compound(&mut self) -> Type {
        self.one_of(&[
            (3, &|g| {
                let element = g.any_type();
                let longest = if element.is_number() { 6 } else { 3 };
                Some(Type::Array(element.into(), g.random.usize(2..=longest)))
            }),
            (2, &|g| {
                let len = g.pick(&[2, 2, 2, 2, 3, 3, 3, 8]);
                let part = |_| if len < 8 { g.any_type() } else { g.any_int() };
                Some(Type::Tuple((0..len).map(part).collect()))
            }),
            (3, &|g| {
                let lane = g.palette_type(|ty| ty.fits(Bound::Number) || *ty == Type::F16)?;
                Some(Type::Vector(lane.into(), g.pick(&[2, 2, 3, 3, 3, 4, 4, 4, 4, 8, 16])))
            }),
            (2, &|g| Some(g.declare_struct())),
        ])
    }

    fn declare_struct(&mut self) -> Type {
        let (name, start) = (self.name("S"), self.pick(&["f", "f", ""]));
        let fields = Vec::from_iter((0..self.random.usize(1..=3)).map(|n| {
            let mut ty = self.palette_type(|ty| ty.fits(Bound::ClType)).unwrap_or(U8);
            if ty.is_number() && self.chance(20) {
                ty = Type::Array(ty.into(), 3);
            }
            (format!("{start}{n}"), ty)
        }));
        let pieces = Vec::from_iter(fields.iter().map(|(name, ty)| (name.clone(), ty.to_string())));
        let (definition, end) = (with_fields(&name, &pieces), if start == "f" { "" } else { ";" });
        self.items.push(format!(
            "#[derive(Clone, Copy, ClType)]\n#[repr(C)]\nstruct {definition}{end}\n\n"
        ));
        Type::Struct(name, fields)
    }

    pub(super) fn declare_constants(&mut self) {
        while self.chance(30) {
            let (mut ty, mut memory) = (self.any_type(), Memory::Unknown(self.names));
            if self.chance(65) {
                (ty, memory) = (Type::Array(ty.into(), self.random.usize(2..=5)), Memory::Tables);
            }
            let (keyword, name) = (self.pick(&["const", "static"]), self.name("C"));
            let value = self.literal(&ty);
            self.items.push(format!("{keyword} {name}: {ty} = {value};\n\n"));
            self.constants.push(Place::new(name, ty, Access::Read, memory));
        }
        if self.chance(6) {
            let (text, ty) = (r#"b"a\0\xff\\z""#.into(), Type::Array(U8.into(), 5));
            let bytes = Place::new(text, ty, Access::Read, Memory::Unknown(usize::MAX));
            self.constants.push(Place { is_reference: true, ..bytes });
        }
    }

    pub(super) fn palette_type(&mut self, wanted: impl Fn(&Type) -> bool) -> Option<Type> {
        let types = Vec::from_iter(self.palette.iter().filter(|ty| wanted(ty)));
        self.random.choice(types).cloned()
    }

    pub(super) fn any_type(&mut self) -> Type {
        self.palette[self.random.usize(..self.palette.len())].clone()
    }

    pub(super) fn any_int(&mut self) -> Type {
        self.int_where(|_| true)
    }

    pub(super) fn int_where(&mut self, wanted: impl Fn(Int) -> bool) -> Type {
        let usual = self.palette_type(|ty| matches!(ty, Type::Int(int) if wanted(*int)));
        let other = Type::Int(self.pick(&Vec::from_iter(Int::all().filter(|&int| wanted(int)))));
        usual.filter(|_| self.palette.len() > 1 && self.chance(70)).unwrap_or(other)
    }

    pub(super) fn any_float(&mut self) -> Type {
        if self.may_use_f64 && self.chance(65) { Type::F64 } else { Type::F32 }
    }

    pub(super) fn any_number(&mut self) -> Type {
        let has_floats = self.palette.iter().any(Type::is_float);
        if self.chance(if has_floats { 45 } else { 15 }) {
            self.any_float()
        } else {
            self.any_int()
        }
    }

    /// A type to call a generic function with.
    pub(super) fn type_within(&mut self, bound: Bound) -> Type {
        match (self.palette_type(|ty| ty.fits(bound)), bound) {
            (Some(ty), _) => ty,
            (None, Bound::Float) => self.any_float(),
            (None, _) => self.int_where(|int| int.width.is_some()),
        }
    }
}
