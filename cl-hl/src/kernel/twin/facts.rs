//! What rustc knows about a function, gathered by its twin.

use super::kinds::{Constant, Described, Kind};
use super::syntax::{Fact, Syntax};
use std::any::type_name;
use std::collections::BTreeMap;
use std::marker::PhantomData;

/// Learns a type from a copy of the function's body that rustc checks but that never runs.
pub struct Probe<T: ?Sized>(PhantomData<fn(&T)>);

impl<T: ?Sized> Clone for Probe<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Probe<T> {}

impl<T: ?Sized> Probe<T> {
    pub const NEW: Self = Self(PhantomData);

    /// For a type before any coercion.
    pub fn at(self, place: &T) -> &T {
        place
    }
}

impl<T> Probe<T> {
    /// For the type that a value is coerced to.
    pub fn is(self, value: T) -> T {
        value
    }

    pub fn get(self) -> T {
        unreachable!()
    }
}

/// A function that is called. Its twin runs only when a kernel that reaches it is built.
#[derive(Clone, Copy)]
pub struct Callee(pub Option<fn() -> Twin>);

#[derive(Clone)]
pub(crate) enum Known {
    Kind(Kind),
    Constant(Constant),
    /// With the path of the function that rustc has found, for one that is no method.
    Callee(Callee, Option<&'static str>),
}

#[derive(Default)]
pub struct Facts(pub(super) BTreeMap<Fact, Known>);

impl Facts {
    pub fn kind<M, T: Described<M> + ?Sized>(&mut self, fact: Fact, _: Probe<T>) {
        self.0.insert(fact, Known::Kind(T::kind().0));
    }

    pub fn name<M, T: Described<M> + ?Sized>(&mut self, fact: Fact, value: &T) {
        self.0.insert(fact, Known::Constant(value.contents().0));
    }

    pub fn function<F>(&mut self, fact: Fact, callee: Callee, _: Probe<F>) {
        self.0.insert(fact, Known::Callee(callee, Some(type_name::<F>())));
    }
}

/// Once made it cannot be changed, so that a promise about it stays true.
pub struct Twin {
    pub(crate) syntax: &'static Syntax,
    pub(crate) facts: BTreeMap<Fact, Known>,
    /// With the generic arguments.
    pub(crate) path: &'static str,
    pub(crate) may_be_unsafe: bool,
    pub(crate) may_be_launched: bool,
}

impl Twin {
    pub fn new<F>(syntax: &'static Syntax, facts: Facts, _: F) -> Self {
        let (may_be_unsafe, may_be_launched) = (false, !syntax.is_unsafe);
        Self { syntax, facts: facts.0, path: type_name::<F>(), may_be_unsafe, may_be_launched }
    }

    /// Lets it call `get_unchecked` and unsafe functions.
    ///
    /// # Safety
    /// It is the twin of a function whose `unsafe` blocks are sound.
    pub unsafe fn with_unsafe_blocks(self) -> Self {
        Self { may_be_unsafe: true, ..self }
    }

    /// Lets an `unsafe fn` be launched.
    ///
    /// # Safety
    /// The conditions of the function hold in each launch.
    pub unsafe fn for_unsafe_launch(self) -> Self {
        Self { may_be_launched: true, ..self }
    }
}
