//! What compilers have said about a program's own types.

use crate::types::{Layout, Number, Shape};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// A type as a signature names it, and the path to a member of it, which is empty for the type
/// itself.
pub(super) type Question = (String, String);

/// In place of a path, asks whether the type is `sampler_t`. The answer's size is then 1.
pub(super) const SAMPLER: &str = "<sampler>";
/// Has an entry once all of a program's types have been asked about.
pub(super) const SURVEYED: Question = (String::new(), String::new());

/// The answer about a type or a member.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fact {
    pub size: usize,
    /// Of a type.
    pub align: usize,
    /// Of a member.
    pub offset: usize,
    /// The built-in type that it is another name for.
    pub number: Option<Number>,
}

/// For each device of the context, the answers so far. `None` means that the compiler refused the
/// question: there is no such member, or the type has no size.
pub(super) struct Facts(pub Vec<BTreeMap<Question, Option<Fact>>>);

/// What one device's compiler has said about one type.
#[derive(Default)]
pub(crate) struct TypeFacts {
    /// `None` if it was never asked, and `Some(None)` if the type has no size.
    pub whole: Option<Option<Fact>>,
    /// By path. An array stands for its first element.
    pub members: BTreeMap<String, Fact>,
    /// The paths that the compiler has refused.
    pub absent: BTreeSet<String>,
    pub is_sampler: bool,
}

impl TypeFacts {
    /// Version 0.1.0 stored a `bool` as a byte that is no number.
    pub fn may_have_unknown_bool(&self) -> bool {
        let mut all = self.whole.iter().flatten().chain(self.members.values());
        all.any(|fact| fact.size == 1 && fact.number.is_none())
    }

    /// Whether it could have a member in these bytes, and no number is known there.
    pub fn may_hide_member_in(&self, bytes: &Range<usize>) -> bool {
        let overlaps = |fact: &Fact| {
            fact.offset < bytes.end && bytes.start < fact.offset.saturating_add(fact.size)
        };
        self.whole.is_none_or(|whole| whole.is_some_and(|whole| whole.number.is_none()))
            && !self.members.values().filter(|fact| fact.number.is_some()).any(overlaps)
            && self.numbers_at(bytes.start).next().is_none()
    }

    /// The members of built-in types that have this byte: several in a union, and none in padding.
    pub fn numbers_at(&self, byte: usize) -> impl Iterator<Item = (&str, Number)> {
        self.members.iter().filter_map(move |(path, fact)| {
            let mut byte = byte;
            for (at, first) in path.match_indices("[0]") {
                let array = self.members.get(&path[..at])?;
                let element = self.members.get(&path[..at + first.len()])?;
                let inside =
                    byte.checked_sub(array.offset).filter(|&inside| inside < array.size)?;
                byte = array.offset + inside.checked_rem(element.size)?;
            }
            byte.checked_sub(fact.offset).filter(|&inside| inside < fact.size)?;
            Some((path.as_str(), fact.number?))
        })
    }
}

impl Facts {
    /// A declared struct needs no asking: its declaration builds only if it is laid out as in Rust.
    pub fn of_declared(devices: usize, declared: &[&'static Layout]) -> Self {
        let mut known = BTreeMap::new();
        for &layout in declared {
            for (member, offset, part) in
                std::iter::once((String::new(), 0, layout)).chain(layout.members())
            {
                let number =
                    if let Shape::Number(number) = part.shape { Some(number) } else { None };
                known.insert(
                    (layout.to_string(), member),
                    Some(Fact { size: part.size, align: part.align, offset, number }),
                );
            }
        }
        Self(vec![known; devices])
    }

    pub fn list(&self, device: usize) -> Vec<(Question, Option<Fact>)> {
        self.0[device].clone().into_iter().collect()
    }

    pub fn about(&self, type_name: &str) -> Vec<TypeFacts> {
        let on_device = |answers: &BTreeMap<Question, Option<Fact>>| {
            let mut facts = TypeFacts::default();
            let from_here = answers.range((type_name.to_owned(), String::new())..);
            for ((_, path), &fact) in from_here.take_while(|((name, _), _)| name == type_name) {
                match path.as_str() {
                    "" => facts.whole = Some(fact),
                    SAMPLER => facts.is_sampler = fact.is_some_and(|fact| fact.size == 1),
                    _ if fact.is_none() => _ = facts.absent.insert(path.clone()),
                    _ => facts.members.extend(fact.map(|fact| (path.clone(), fact))),
                }
            }
            if facts.is_sampler {
                facts.whole = Some(None);
            }
            facts
        };
        self.0.iter().map(on_device).collect()
    }

    pub fn lacks(&self, question: &Question) -> bool {
        self.0.iter().any(|answers| !answers.contains_key(question))
    }
}
