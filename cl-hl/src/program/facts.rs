//! What compilers have said about a program's own types.

use crate::types::{Layout, Number, Shape};
use std::collections::BTreeMap;

/// A type as a signature names it, and the path to a member of it, which is empty for the type
/// itself.
pub(super) type Question = (String, String);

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

    pub fn lacks(&self, question: &Question) -> bool {
        self.0.iter().any(|answers| !answers.contains_key(question))
    }
}
