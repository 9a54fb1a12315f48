//! The methods of slices and arrays.

use crate::codegen::Operation::*;
use crate::codegen::Type;
use crate::kernel::lower::indexing::Bounds;
use crate::kernel::lower::state::{Lowered, Lowerer};
use crate::kernel::lower::terms::{Range, Slot, Source, Term};

impl Lowerer<'_> {
    /// `called` is what a panic calls the slice.
    pub fn slice_method(
        &mut self,
        name: &str,
        slot: Slot,
        called: &str,
        arguments: Vec<Term>,
    ) -> Lowered<Term> {
        let (kind, bounds) = (self.kind_of(&slot), Bounds::Of(called));
        let is_mutable =
            name.contains("_mut") || matches!(name, "swap" | "fill" | "copy_from_slice");
        let slice = self.borrow(slot, is_mutable).and_then(|it| self.slice(it))?;
        let whole = Slot::Slice(slice);
        Ok(match (&*name.replace("_mut", ""), &arguments[..]) {
            ("len", []) => Term::Value(slice.len),
            ("is_empty", []) => Term::Value(self.with(slice.len, Eq, 0)),
            ("as_slice", []) => Term::to(whole),
            ("iter", []) => Term::Sequence(self.sequence(Term::to(whole))?),
            ("get_unchecked", [index]) => {
                self.require_unsafe()?;
                Term::to(self.index(whole, index.clone(), Bounds::Unchecked)?)
            }
            ("swap", [a, b]) => {
                let (a, b) = (
                    self.index(whole.clone(), a.clone(), bounds)?,
                    self.index(whole, b.clone(), bounds)?,
                );
                self.swap(&a, &b)?
            }
            ("fill", [value]) => {
                self.count_to(slice.len, |this, at| {
                    this.element(slice, at).and_then(|it| this.write(&it, value.clone()))
                })?;
                Term::UNIT
            }
            ("copy_from_slice", [from]) => {
                let from = self.slice(Slot::of(from.clone()))?;
                let holds = self.compare(Eq, from.len, slice.len);
                let texts =
                    ["`copy_from_slice` got ", &format!(" elements for {called}, of length ")];
                self.ensure(holds, &texts, &[from.len, slice.len]);
                let len = self.compute(Min, &[from.len, slice.len]);
                self.count_to(len, |this, at| {
                    let value = this.element(from, at).and_then(|it| this.read(&it))?;
                    this.element(slice, at).and_then(|it| this.write(&it, value))
                })?;
                Term::UNIT
            }
            ("split_at", [middle]) => {
                let middle = Some(self.value(middle.clone())?);
                let halves = [(None, middle), (middle, None)].into_iter().map(|(start, end)| {
                    let half =
                        self.range_of(slice, Range { start, end, is_inclusive: false }, bounds)?;
                    Ok(Term::to(Slot::Slice(half)))
                });
                Term::Tuple(halves.collect::<Lowered<_>>()?)
            }
            (name @ ("chunks" | "chunks_exact" | "windows"), [size]) => {
                let size = self.value_of(size.clone(), &Type::USIZE)?;
                let size = self.nonzero(size, &format!("the size for `{name}` is zero"));
                let (count, stride) = match name {
                    "chunks" => (self.divide_up(slice.len, size), size),
                    "chunks_exact" => (self.compute(Div, &[slice.len, size]), size),
                    _ => {
                        let rest = self.with(size, Sub, 1);
                        (self.compute(Call("sub_sat"), &[slice.len, rest]), self.size(1))
                    }
                };
                Term::Sequence(self.counting(
                    count,
                    Source::Parts { slice, size, stride, are_whole: name != "chunks" },
                    false,
                ))
            }
            _ => return Err(self.unknown(name, kind)),
        })
    }
}
