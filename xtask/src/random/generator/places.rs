//! Variables and their parts, and what the borrow checker allows to be done with them.

use super::Generator;
use super::text::grouped;
use super::types::{Type, USIZE};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    None,
    Read,
    Write,
}

/// One reference must not lead into two of these.
#[derive(Clone, Copy, PartialEq)]
pub enum Memory {
    Variables,
    Data,
    Tables,
    /// Any kind, such as that behind a parameter. The number tells it from others.
    Unknown(usize),
}

#[derive(Clone)]
pub struct Place {
    pub text: String,
    /// Whether `text` is a reference to the place.
    pub is_reference: bool,
    pub ty: Type,
    pub access: Access,
    pub memory: Memory,
    /// For a `usize`, a number that it is nearly always below.
    pub below: Option<usize>,
    pub was_read: bool,
    /// The position of the variable that it is a part of.
    pub variable: usize,
}

impl Access {
    /// The start of a borrow, or of a reference's type.
    pub fn sign(self) -> &'static str {
        if self == Self::Write { "&mut " } else { "&" }
    }

    /// The end of a method's name.
    pub fn suffix(self) -> &'static str {
        if self == Self::Write { "_mut" } else { "" }
    }
}

impl Place {
    pub fn new(text: String, ty: Type, access: Access, memory: Memory) -> Self {
        let (is_reference, was_read) = (false, false);
        Self { text, is_reference, ty, access, memory, below: None, was_read, variable: 0 }
    }

    pub fn value(&self) -> String {
        format!("{}{}", if self.is_reference { "*" } else { "" }, self.text)
    }

    pub fn borrow(&self, access: Access) -> String {
        format!("{}{}", access.sign(), self.value())
    }

    pub fn part(&self, path: &str, ty: Type) -> Self {
        let text = format!("{}{path}", self.text);
        Self { text, is_reference: false, ty, below: None, ..self.clone() }
    }
}

impl Generator {
    /// The positions of the variables that allow `access` and are not shadowed.
    pub(super) fn visible(&self, access: Access) -> Vec<usize> {
        let all = &self.body.variables;
        let is_shadowed = |at: usize| all[at + 1..].iter().any(|it| it.text == all[at].text);
        (0..all.len()).filter(|&at| all[at].access >= access && !is_shadowed(at)).collect()
    }

    pub(super) fn place(
        &mut self,
        access: Access,
        wanted: &dyn Fn(&Type) -> bool,
    ) -> Option<Place> {
        self.place_in(None, access, wanted)
    }

    pub(super) fn place_in(
        &mut self,
        memory: Option<Memory>,
        access: Access,
        wanted: &dyn Fn(&Type) -> bool,
    ) -> Option<Place> {
        let mut choices = self.visible(access);
        let all = &self.body.variables;
        choices.retain(|&at| all[at].ty.contains(wanted));
        choices.retain(|&at| memory.is_none_or(|memory| all[at].memory == memory));
        // The ten arrays of `data` would crowd out the rest.
        let own =
            Vec::from_iter(choices.iter().copied().filter(|&at| all[at].memory != Memory::Data));
        if !own.is_empty() && self.chance(70) {
            choices = own;
        }
        // The later of two, so that what an inner scope declares gets used.
        let variable = *self.random.choice(&choices).max(self.random.choice(&choices))?;
        self.body.variables[variable].was_read = access == Access::Read;
        let place = Place { variable, ..self.body.variables[variable].clone() };
        Some(self.descend(place, wanted))
    }

    fn descend(&mut self, place: Place, wanted: &dyn Fn(&Type) -> bool) -> Place {
        if wanted(&place.ty) && self.chance(60) {
            return place;
        }
        let part = match &place.ty {
            Type::Array(element, _) | Type::Slice(element, _) if element.contains(wanted) => {
                place.part(&format!("[{}]", self.index(&place)), (**element).clone())
            }
            Type::Vector(lane, lanes) if wanted(lane) => {
                // A vector is borrowed while its index is found.
                let index = self.scope(|g| {
                    g.lend(&place, Access::Write);
                    g.index_below(*lanes)
                });
                place.part(&format!("[{index}]"), (**lane).clone())
            }
            ty => {
                let mut fields = ty.fields();
                fields.retain(|(_, ty)| ty.contains(wanted));
                let Some((name, ty)) = self.random.choice(fields) else { return place };
                place.part(&format!(".{name}"), ty)
            }
        };
        self.descend(part, wanted)
    }

    /// Keeps what would conflict with a borrow of `place` out of the rest of the scope.
    pub(super) fn lend(&mut self, place: &Place, access: Access) {
        let left = if access == Access::Write { Access::None } else { Access::Read };
        let variable = &mut self.body.variables[place.variable];
        variable.access = variable.access.min(left);
    }

    fn index(&mut self, place: &Place) -> String {
        let len = place.ty.elements().map_or(1, |(_, len)| len);
        if matches!(place.ty, Type::Slice(..)) && self.chance(30) {
            let slice = &place.text;
            return match self.chance(70) {
                true => format!("{} % {slice}.len()", self.any_usize()),
                false => format!("{slice}.len() - 1"),
            };
        }
        self.index_below(len)
    }

    /// Seldom out of range, and then just so: a check that is wrongly left out must show.
    pub(super) fn index_below(&mut self, len: usize) -> String {
        let len = len.max(1);
        let mut counters = self.visible(Access::Read);
        counters.retain(|&at| self.body.variables[at].below.is_some_and(|below| below <= len));
        if let Some(at) = self.random.choice(counters).filter(|_| self.chance(60)) {
            let counter = self.body.variables[at].clone();
            let room = len - counter.below.unwrap_or(len);
            return match self.random.u32(..10) {
                0 => format!("{} - {}", len - 1, counter.text),
                1 | 2 => format!("{} + {}", counter.text, room + usize::from(self.chance(10))),
                _ => counter.text,
            };
        }
        if self.chance(if self.body.depth > 0 { 60 } else { 88 }) {
            return self.random.usize(..len).to_string();
        }
        let (value, end) = (self.any_usize(), len + usize::from(self.chance(7)));
        match self.random.u32(..8) {
            0 => format!("{value} & {}", end - 1),
            1 if end.is_power_of_two() => format!("{value} >> 1 & {}", end - 1),
            2 => format!("({value} % 8).min({})", end - 1),
            3 => format!("({value} as u8 as usize) * {end} / 256"),
            _ => format!("{value} % {end}"),
        }
    }

    pub(super) fn any_usize(&mut self) -> String {
        let ty = self.any_int();
        let value = self.operand(&ty);
        if ty == USIZE { value } else { grouped(format!("{value} as usize")) }
    }
}
