//! What rustc knows about a function, gathered by its twin.

use super::kinds::{Constant, Described, Kind};
use super::syntax::{Fact, Syntax};
use std::any::{TypeId, type_name};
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

    pub fn place<'a>(self) -> &'a mut T {
        unreachable!()
    }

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
    /// With the function that rustc has found, for one that is no method.
    Callee(Callee, Option<Function>),
}

/// With its generic arguments. Two in different blocks can have one path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Function {
    pub id: TypeId,
    pub path: &'static str,
}

impl Function {
    pub fn of<F>() -> Self {
        Self { id: typeid::of::<F>(), path: type_name::<F>() }
    }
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
        self.0.insert(fact, Known::Callee(callee, Some(Function::of::<F>())));
    }
}

/// Once made it cannot be changed, so that a promise about it stays true.
pub struct Twin {
    pub(crate) syntax: &'static Syntax,
    pub(crate) facts: BTreeMap<Fact, Known>,
    pub(crate) function: Function,
    pub(crate) may_be_unsafe: bool,
}

impl Twin {
    pub fn new<F>(syntax: &'static Syntax, facts: Facts, _: F) -> Self {
        Self { syntax, facts: facts.0, function: Function::of::<F>(), may_be_unsafe: false }
    }

    /// Lets it call `get_unchecked` and unsafe functions.
    ///
    /// # Safety
    /// It is the twin of a function whose `unsafe` blocks are sound.
    pub unsafe fn with_unsafe_blocks(self) -> Self {
        Self { may_be_unsafe: true, ..self }
    }
}
