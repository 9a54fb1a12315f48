//! Elements and parts of arrays and slices. Every index that comes from the user is checked here.

use super::state::{Lowered, Lowerer};
use super::terms::{Range, Slice, Slot, Term};
use crate::codegen::{Operation, Place, Type, Value};
use crate::kernel::twin::kinds::Kind;

/// What an index is for.
#[derive(Clone, Copy)]
pub(super) enum Bounds<'a> {
    /// It is checked, and a panic calls the slice this.
    Of(&'a str),
    /// The user has vouched for it.
    Unchecked,
}

impl<'a> Bounds<'a> {
    fn name(self) -> &'a str {
        if let Self::Of(name) = self { name } else { "the slice" }
    }
}

impl Lowerer<'_> {
    /// An array, a slice or a vector, behind any references, as one of the first two.
    fn elements(&mut self, slot: Slot) -> Lowered<Slot> {
        let slot = self.peel(slot)?;
        match self.kind_of(&slot) {
            Kind::Data(Type::Number(it)) if it.lanes > 1 => self.dereference(slot),
            _ => Ok(slot),
        }
    }

    pub fn slice(&mut self, slot: Slot) -> Lowered<Slice> {
        match self.elements(slot)? {
            Slot::Slice(slice) => Ok(slice),
            Slot::Memory(ref place @ Place { ty: Type::Array(_, len), .. }, access) => {
                let first = self.size(0);
                let first = place.element(first).ok_or_else(|| self.mismatch("an array"))?;
                Ok(Slice { pointer: self.function.address(first), len: self.size(len), access })
            }
            _ => Err(self.mismatch("an array or a slice")),
        }
    }

    /// The index is known to be in range.
    pub fn element(&mut self, slice: Slice, index: Value) -> Lowered<Slot> {
        Ok(Slot::Memory(self.pointee(slice.pointer, Some(index))?, slice.access))
    }

    /// The part is known to lie inside.
    pub fn part(&mut self, slice: Slice, start: Value, len: Value) -> Lowered<Slice> {
        let first = self.pointee(slice.pointer, Some(start))?;
        Ok(Slice { pointer: self.function.address(first), len, ..slice })
    }

    pub fn index(&mut self, slot: Slot, index: Term, bounds: Bounds<'_>) -> Lowered<Slot> {
        if let Term::Range(range) = index {
            let slice = self.slice(slot)?;
            return self.range_of(slice, range, bounds).map(Slot::Slice);
        }
        let (slot, index) = (self.peel(slot)?, self.value_of(index, &Type::USIZE)?);
        if let (&Slot::Fixed(Term::Value(vector)), Some(lane)) =
            (&slot, self.function.constant_bits(index))
            && let Some(&lane) = self.lanes(vector).get(lane as usize)
        {
            return Ok(Slot::Fixed(Term::Value(lane)));
        }
        match self.elements(slot)? {
            Slot::Memory(ref place @ Place { ty: Type::Array(_, len), .. }, access) => {
                let len = self.size(len);
                let index = self.below(index, len, bounds);
                Ok(Slot::Memory(
                    place.element(index).ok_or_else(|| self.mismatch("an array"))?,
                    access,
                ))
            }
            other => {
                let slice = self.slice(other)?;
                let index = self.below(index, slice.len, bounds);
                self.element(slice, index)
            }
        }
    }

    pub fn below(&mut self, index: Value, len: Value, bounds: Bounds<'_>) -> Value {
        let holds = self.compare(Operation::Lt, index, len);
        if self.function.constant_bits(holds) == Some(1) {
            return index;
        }
        let index = self.hide(index);
        let holds = self.compare(Operation::Lt, index, len);
        let texts = ["index ", &format!(" is out of range for {}, of length ", bounds.name())];
        let proof = self.ensure_bounds(bounds, holds, &texts, &[index, len]);
        self.function.checked(index, proof)
    }

    /// The user's promise may rest on an `assert!`, which does not stop all that a work item does.
    fn ensure_bounds(
        &mut self,
        bounds: Bounds<'_>,
        holds: Value,
        texts: &[&str],
        shown: &[Value],
    ) -> Option<Value> {
        let proof = self.ensure(holds, texts, shown)?;
        if let Bounds::Unchecked = bounds {
            self.function.vouch_for_check();
        }
        Some(proof)
    }

    pub fn range_of(&mut self, slice: Slice, range: Range, bounds: Bounds<'_>) -> Lowered<Slice> {
        use Operation::{Add, And, Le, Lt, Sub};
        let mut ends = [self.size(0), slice.len];
        for (end, given) in ends.iter_mut().zip([range.start, range.end]) {
            if let Some(given) = given {
                let given = self.value_of(Term::Value(given), &Type::USIZE)?;
                *end = self.hide(given);
            }
        }
        let [start, last] = ends;
        let end = self.with(last, Add, range.is_inclusive.into());
        let end = if range.is_inclusive { end } else { last };
        let fits = self.compare(if range.is_inclusive { Lt } else { Le }, last, slice.len);
        let is_ordered = self.compare(Le, start, end);
        let holds = self.compute(And, &[is_ordered, fits]);
        let dots = if range.is_inclusive { "..=" } else { ".." };
        let texts =
            ["the range ", dots, &format!(" does not lie in {}, of length ", bounds.name())];
        let proof = self.ensure_bounds(bounds, holds, &texts, &[start, last, slice.len]);
        // All that is reached through the part depends on its pointer, and so on the check.
        let (len, start) = (self.compute(Sub, &[end, start]), self.function.checked(start, proof));
        self.part(slice, start, len)
    }
}
