//! Where variables and borrows end, and how values reach `out`.

use super::Generator;
use super::places::{Access, Memory, Place};
use super::text::{block, grouped, one_line};
use super::types::{Bound, Type};

/// The length of `Out`.
const OUT_LEN: usize = 8;

impl Generator {
    /// Ends the variables and the borrows that `write` starts.
    pub(super) fn scope<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let before = Vec::from_iter(self.body.variables.iter().map(|it| it.access));
        let written = write(self);
        self.body.variables.truncate(before.len());
        self.body.variables.iter_mut().zip(before).for_each(|(it, access)| it.access = access);
        written
    }

    /// For operands beside a borrow that the source does not show, as in `a == b` on vectors.
    pub(super) fn plain<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let was_plain = std::mem::replace(&mut self.body.is_plain, true);
        let written = write(self);
        self.body.is_plain = was_plain;
        written
    }

    pub(super) fn at_depth<T>(&mut self, depth: usize, write: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.body.depth, depth);
        let written = write(self);
        self.body.depth = before;
        written
    }

    pub(super) fn declare(&mut self, ty: &Type, access: Access) -> String {
        let name = self.name("v");
        self.body.variables.push(Place::new(name.clone(), ty.clone(), access, Memory::Variables));
        name
    }

    pub(super) fn declare_counter(&mut self, ty: &Type, access: Access, below: usize) -> String {
        let name = self.name("i");
        let counter = Place::new(name.clone(), ty.clone(), access, Memory::Variables);
        let below = (*ty == super::types::USIZE).then_some(below);
        self.body.variables.push(Place { below, ..counter });
        name
    }

    pub(super) fn declare_reference(&mut self, ty: Type, access: Access, memory: Memory) -> String {
        let name = self.name("r");
        let place = Place::new(name.clone(), ty, access, memory);
        self.body.variables.push(Place { is_reference: true, ..place });
        name
    }

    /// One or two statements. They end by noting what is unread of the variables from `first` on.
    pub(super) fn statements(&mut self, first: usize) -> Vec<String> {
        let mut lines = vec![self.statement()];
        if self.statements_left > 0 && self.chance(45) {
            lines.push(self.statement());
        }
        lines.extend(self.note_unread(first));
        lines
    }

    pub(super) fn any_block(&mut self) -> String {
        self.scope(|g| block(&g.statements(g.body.variables.len())))
    }

    /// Without this, a wrong value in a variable that nothing reads would go unseen.
    pub(super) fn note_unread(&mut self, first: usize) -> Vec<String> {
        let mut unread = self.visible(Access::Read);
        let all = &self.body.variables;
        // What is written through a reference is noted where it lives.
        let is_own = |place: &Place| !place.is_reference || place.access == Access::Read;
        unread.retain(|&at| at >= first && !all[at].was_read && is_own(&all[at]));
        unread.into_iter().map(|at| self.note(&self.body.variables[at].clone())).collect()
    }

    fn note(&mut self, place: &Place) -> String {
        self.notes += 1;
        self.mix(place, (self.notes - 1) % OUT_LEN)
    }

    fn mix(&mut self, place: &Place, slot: usize) -> String {
        let value = grouped(place.value());
        let bits = match &place.ty {
            Type::Bool | Type::Int(_) => format!("{value} as u64"),
            Type::F32 | Type::F64 => format!("bits_of_{}({})", place.ty, place.value()),
            Type::Generic(Bound::Integer) => format!("{value}.cast::<u64>()"),
            Type::Generic(Bound::ClType) => return String::new(),
            Type::F16 | Type::Generic(_) => format!("bits_of_f32({value}.to_f32())"),
            Type::Vector(part, _) | Type::Array(part, _) | Type::Slice(part, _) => {
                let is_vector = matches!(place.ty, Type::Vector(..));
                let (name, method) = (self.name("e"), if is_vector { "to_array" } else { "iter" });
                let element =
                    Place::new(name.clone(), (**part).clone(), place.access, place.memory);
                let body = self.mix(&Place { is_reference: !is_vector, ..element }, slot);
                return one_line(&format!(
                    "for {name} in {}.{method}() {}",
                    place.text,
                    block(&[body])
                ));
            }
            Type::Tuple(_) | Type::Struct(..) => {
                let parts = place.ty.fields().into_iter();
                let parts =
                    parts.map(|(name, ty)| self.mix(&place.part(&format!(".{name}"), ty), slot));
                return Vec::from_iter(parts).join("\n");
            }
        };
        format!("mix(&mut out[{slot}], {bits});")
    }
}
