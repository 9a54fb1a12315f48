//! Reading, writing and borrowing places, and the coercions between references.

use super::state::{Lowered, Lowerer};
use super::terms::{Access, Slice, Slot, Term};
use crate::codegen::{Action, CUT_LOOP, Operation, Place, Region, Space, Type, Value};
use crate::kernel::twin::kinds::{Constant, Kind};
use std::sync::Arc;

/// Whether they are the same but for `mut`, which each write checks for itself.
fn is_like(a: &Kind, b: &Kind) -> bool {
    match (a, b) {
        (Kind::Reference(_, a), Kind::Reference(_, b)) => is_like(a, b),
        (Kind::Tuple(a), Kind::Tuple(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_like(a, b))
        }
        _ => a == b,
    }
}

fn pointee_kind(pointer: &Type, is_slice: bool) -> Kind {
    let kind = if let Type::Pointer(_, to) = pointer { Kind::of(to) } else { Kind::Unsupported };
    if is_slice { Kind::Slice(kind.into()) } else { kind }
}

impl Lowerer<'_> {
    pub fn kind_of(&self, slot: &Slot) -> Kind {
        match slot {
            Slot::Memory(place, _) => Kind::of(&place.ty),
            Slot::Slice(slice) => pointee_kind(self.function.ty(slice.pointer), true),
            Slot::Tuple(parts) => Kind::Tuple(parts.iter().map(|it| self.kind_of(it)).collect()),
            Slot::Pointer { pointer, len, .. } => {
                Kind::Reference(false, pointee_kind(&pointer.ty, len.is_some()).into())
            }
            Slot::Fixed(Term::Value(value)) => Kind::Data(self.ty(*value)),
            Slot::Fixed(Term::Reference(to)) => Kind::Reference(false, self.kind_of(to).into()),
            Slot::Fixed(Term::Item) => Kind::Item,
            Slot::Fixed(_) => Kind::Unsupported,
        }
    }

    pub fn read(&mut self, slot: &Slot) -> Lowered<Term> {
        Ok(match slot {
            Slot::Memory(place, _) if place.ty.contains(&|it| matches!(it, Type::Atomic(_))) => {
                refuse!(self, "an `Atomic` cannot be moved; use `load` and `store`")
            }
            Slot::Memory(Place { ty: Type::Tuple(_), .. }, _) | Slot::Tuple(_) => Term::Tuple(
                self.parts(slot)?.iter().map(|it| self.read(it)).collect::<Lowered<_>>()?,
            ),
            Slot::Memory(place, _) if !place.ty.is_aggregate() => {
                Term::Value(self.function.load(place.clone()))
            }
            Slot::Memory(place, Access::Frozen) => Term::Aggregate(place.clone(), Access::Frozen),
            Slot::Memory(place, _) => Term::Aggregate(self.copy_of(place), Access::Write),
            Slot::Pointer { pointer, len, access } => {
                let (pointer, access) = (self.function.load(pointer.clone()), *access);
                let len = len.clone().map(|it| self.function.load(it));
                let pointer = self.unless_lost(pointer, len)?;
                Term::to(match len {
                    Some(len) => Slot::Slice(Slice { pointer, len, access }),
                    None => Slot::Memory(self.pointee(pointer, None)?, access),
                })
            }
            Slot::Fixed(term) => term.clone(),
            Slot::Slice(_) => return Err(self.mismatch("something with a size")),
        })
    }

    /// On a device that cuts loops short, what a cut loop should have stored is zero. Only for private and
    /// local memory is that an address.
    fn unless_lost(&mut self, pointer: Value, len: Option<Value>) -> Lowered<Value> {
        let space = self.pointee(pointer, None)?.region.space;
        if !self.target.cuts_loops || matches!(space, Space::Private | Space::Local) {
            return Ok(pointer);
        }
        let address = self.function.cast(pointer, Type::USIZE);
        let address = self.hide(address);
        let mut holds = self.with(address, Operation::Ne, 0);
        if let Some(len) = len {
            let is_empty = self.with(len, Operation::Eq, 0);
            holds = self.compute(Operation::Or, &[holds, is_empty]);
        }
        let proof = self.function.check(holds, CUT_LOOP, Default::default(), self.at.line);
        Ok(self.function.checked(pointer, Some(proof)))
    }

    fn copy_of(&mut self, place: &Place) -> Place {
        let copy = self.function.variable(place.ty.clone(), Space::Private);
        self.function.push(Action::Copy(copy.clone(), place.clone()));
        copy
    }

    pub fn pointee(&self, pointer: Value, index: Option<Value>) -> Lowered<Place> {
        self.function.pointee(pointer, index).ok_or_else(|| self.mismatch("a reference"))
    }

    pub fn write(&mut self, slot: &Slot, term: Term) -> Lowered<()> {
        let kind = self.kind_of(slot);
        match (slot, self.coerce_leniently(term, &kind, false)?) {
            (Slot::Memory(place, Access::Write), Term::Value(value))
                if *self.function.ty(value) == place.ty =>
            {
                self.function.push(Action::Store(place.clone(), value));
            }
            (Slot::Memory(to, Access::Write), Term::Aggregate(from, _)) if to.ty == from.ty => {
                self.function.push(Action::Copy(to.clone(), from));
            }
            (
                Slot::Memory(Place { ty: Type::Tuple(_), .. }, _) | Slot::Tuple(_),
                Term::Tuple(terms),
            ) => {
                let parts = self.parts(slot)?;
                if parts.len() != terms.len() {
                    return Err(self.mismatch(&format!("`{kind}`")));
                }
                parts.iter().zip(terms).try_for_each(|(part, term)| self.write(part, term))?;
            }
            (Slot::Pointer { pointer, len, access }, Term::Reference(to)) => {
                let (address, length, given) = self.materialise(*to)?;
                if *access == Access::Write && given != Access::Write
                    || len.is_some() != length.is_some()
                {
                    refuse!(
                        self,
                        "these references differ in their type; say which is meant, as in `let x: &[f32] =`"
                    );
                }
                let address = self.function.widen(address, *access == Access::Write);
                if *self.function.ty(address) != pointer.ty {
                    refuse!(
                        self,
                        "one reference may lead into two kinds of memory here, of arguments, local memory, variables and constants; choose between the values instead"
                    );
                }
                self.function.push(Action::Store(pointer.clone(), address));
                len.iter()
                    .zip(length)
                    .for_each(|(to, len)| self.function.push(Action::Store(to.clone(), len)));
            }
            (Slot::Fixed(Term::Item), Term::Item) => {}
            (Slot::Fixed(Term::Range(_) | Term::Sequence(_)), _) => {
                refuse!(
                    self,
                    "a range or an iterator cannot be assigned, nor chosen by an `if`; choose its bounds instead"
                )
            }
            _ => return Err(self.mismatch(&format!("a `{kind}` that can be written"))),
        }
        Ok(())
    }

    /// The pointer to a slot, and its length if it is a slice.
    fn materialise(&mut self, slot: Slot) -> Lowered<(Value, Option<Value>, Access)> {
        match slot {
            Slot::Memory(place, access) => Ok((self.function.address(place), None, access)),
            Slot::Slice(Slice { pointer, len, access }) => Ok((pointer, Some(len), access)),
            Slot::Fixed(Term::Value(value)) => {
                let place = self.spill(value);
                Ok((self.function.address(place), None, Access::Read))
            }
            _ => refuse!(
                self,
                "a reference to `{}` cannot be assigned, nor chosen by an `if`; do that with its parts",
                self.kind_of(&slot)
            ),
        }
    }

    pub fn spill(&mut self, value: Value) -> Place {
        let place = self.function.variable(self.ty(value), Space::Private);
        self.function.push(Action::Store(place.clone(), value));
        place
    }

    /// New variables that can hold something like `term`.
    pub fn room_for(&mut self, term: &Term) -> Lowered<Slot> {
        let mut variable = |ty| self.function.variable(ty, Space::Private);
        Ok(match term {
            Term::Aggregate(place, _) => Slot::Memory(variable(place.ty.clone()), Access::Write),
            Term::Value(value) => {
                Slot::Memory(self.function.variable(self.ty(*value), Space::Private), Access::Write)
            }
            Term::Tuple(parts) => {
                Slot::Tuple(parts.iter().map(|it| self.room_for(it)).collect::<Lowered<_>>()?)
            }
            Term::Reference(to) => {
                let (pointer, len, access) = self.materialise(Slot::clone(to))?;
                let pointer = self.function.widen(pointer, false);
                Slot::Pointer {
                    pointer: self.function.variable(self.ty(pointer), Space::Private),
                    len: len.map(|_| self.function.variable(Type::USIZE, Space::Private)),
                    access: if access == Access::Write { access } else { Access::Read },
                }
            }
            other => Slot::Fixed(other.clone()),
        })
    }

    /// A mutable variable that starts with this value.
    pub fn own(&mut self, term: Term) -> Lowered<Slot> {
        match term {
            Term::Tuple(parts) => {
                parts.into_iter().map(|it| self.own(it)).collect::<Lowered<_>>().map(Slot::Tuple)
            }
            Term::Aggregate(_, Access::Write) | Term::Range(_) | Term::Sequence(_) => {
                Ok(Slot::of(term))
            }
            _ => {
                let slot = self.room_for(&term)?;
                self.write(&slot, term).map(|()| slot)
            }
        }
    }

    pub fn borrow(&mut self, slot: Slot, is_mutable: bool) -> Lowered<Slot> {
        match slot {
            _ if !is_mutable => Ok(slot.shared()),
            Slot::Tuple(parts) => parts
                .into_iter()
                .map(|it| self.borrow(it, true))
                .collect::<Lowered<_>>()
                .map(Slot::Tuple),
            // These are temporaries, or rustc would have refused.
            Slot::Fixed(_) | Slot::Memory(_, Access::Frozen) => {
                let term = self.read(&slot)?;
                self.own(term)
            }
            _ => Ok(slot),
        }
    }

    /// What a reference leads to, or the lanes of a vector as an array.
    pub fn dereference(&mut self, slot: Slot) -> Lowered<Slot> {
        match (self.kind_of(&slot), slot) {
            (Kind::Data(Type::Number(vector)), slot) if vector.lanes > 1 => {
                let (pointer, _, access) = self.materialise(slot)?;
                let region: Region = self.pointee(pointer, None)?.region;
                let lanes = Type::Array(Arc::new(Type::of(vector.scalar)), vector.lanes.into());
                let pointer = self.function.cast(pointer, Type::Pointer(region, Arc::new(lanes)));
                Ok(Slot::Memory(self.pointee(pointer, None)?, access))
            }
            (_, slot) => match self.read(&slot)? {
                Term::Reference(to) => Ok(*to),
                _ => Err(self.mismatch("a reference")),
            },
        }
    }

    /// What is behind all references.
    pub fn peel(&mut self, mut slot: Slot) -> Lowered<Slot> {
        while matches!(slot, Slot::Pointer { .. } | Slot::Fixed(Term::Reference(_))) {
            slot = self.dereference(slot)?;
        }
        Ok(slot)
    }

    /// The `bool`, number or vector that a term is or refers to.
    pub fn value(&mut self, term: Term) -> Lowered<Value> {
        let slot = self.peel(Slot::of(term))?;
        match self.read(&slot)? {
            Term::Value(value) => Ok(value),
            _ => Err(self.mismatch("a number, a `bool` or a vector")),
        }
    }

    pub fn value_of(&mut self, term: Term, ty: &Type) -> Lowered<Value> {
        let value = self.value(term)?;
        if self.function.ty(value) == ty {
            Ok(value)
        } else {
            Err(self.mismatch(&format!("`{ty}`")))
        }
    }

    /// The fields of a tuple or a struct.
    pub fn parts(&self, slot: &Slot) -> Lowered<Vec<Slot>> {
        match slot {
            Slot::Tuple(parts) => Ok(parts.clone()),
            Slot::Memory(place @ Place { ty: Type::Struct(_) | Type::Tuple(_), .. }, access) => {
                Ok((0..)
                    .map_while(|at| place.field(at))
                    .map(|it| Slot::Memory(it, *access))
                    .collect())
            }
            _ => Err(self.mismatch("a tuple or a struct")),
        }
    }

    pub fn field(&mut self, slot: Slot, name: &str) -> Lowered<Slot> {
        let slot = self.peel(slot)?;
        let named = || match &slot {
            Slot::Memory(place, _) => place.ty.fields().iter().position(|it| it.0 == name),
            _ => None,
        };
        let part = name
            .parse()
            .ok()
            .or_else(named)
            .and_then(|at| self.parts(&slot).ok()?.into_iter().nth(at));
        part.ok_or_else(|| {
            self.refusal(format_args!("`{}` has no field `{name}` of its own", self.kind_of(&slot)))
        })
    }

    /// Does what rustc does where a type is expected, and refuses a term that does not fit even then.
    pub fn coerce(&mut self, term: Term, kind: &Kind) -> Lowered<Term> {
        let term = self.coerce_leniently(term, kind, true)?;
        match is_like(&self.kind_of(&Slot::of(term.clone())), kind) {
            true => Ok(term),
            false => Err(self.mismatch(&format!("`{kind}`"))),
        }
    }

    /// With `shares`, `&mut` becomes `&` where that is expected.
    pub fn coerce_leniently(&mut self, term: Term, kind: &Kind, shares: bool) -> Lowered<Term> {
        match (term, kind) {
            (Term::Tuple(parts), Kind::Tuple(kinds)) if parts.len() == kinds.len() => {
                let parts = parts
                    .into_iter()
                    .zip(kinds)
                    .map(|(it, kind)| self.coerce_leniently(it, kind, shares));
                parts.collect::<Lowered<_>>().map(Term::Tuple)
            }
            (Term::Reference(to), Kind::Reference(is_mutable, wanted)) => {
                let mut slot = *to;
                loop {
                    slot = match (self.kind_of(&slot), &**wanted) {
                        (given, _) if is_like(&given, wanted) => break,
                        (Kind::Data(Type::Array(..)), Kind::Slice(_)) => {
                            Slot::Slice(self.slice(slot)?)
                        }
                        (Kind::Reference(..), _) => self.dereference(slot)?,
                        (Kind::Data(Type::Number(it)), _) if it.lanes > 1 => {
                            self.dereference(slot)?
                        }
                        _ => break,
                    };
                }
                Ok(Term::to(if shares && !is_mutable { slot.shared() } else { slot }))
            }
            (term, _) => Ok(term),
        }
    }

    pub fn constant(&mut self, constant: &Constant) -> Lowered<Slot> {
        Ok(match constant {
            Constant::Data(ty, scalars) if ty.is_aggregate() => {
                let ty = self.stored(&Kind::of(ty))?;
                Slot::Memory(self.function.table(ty, scalars), Access::Frozen)
            }
            Constant::Data(ty, scalars) => {
                let lane = ty.number().map_or(Type::Bool, |it| Type::of(it.scalar));
                let lanes = Vec::from_iter(
                    scalars.iter().map(|&it| self.function.constant(lane.clone(), it)),
                );
                Slot::Fixed(Term::Value(self.vector(&lanes)?))
            }
            Constant::Tuple(parts) => {
                Slot::Tuple(parts.iter().map(|it| self.constant(it)).collect::<Lowered<_>>()?)
            }
            Constant::Reference(to) => Slot::Fixed(Term::to(self.constant(to)?)),
            Constant::Slice(array) => {
                let array = self.constant(array)?;
                Slot::Slice(self.slice(array)?)
            }
            Constant::Variable(number) => {
                let variable = self.frame.variables.iter().rfind(|it| it.0 == *number);
                variable.ok_or_else(|| self.mismatch("a variable in scope"))?.1.clone()
            }
            Constant::Unsupported => refuse!(self, "a kernel cannot use a constant of this type"),
        })
    }
}
