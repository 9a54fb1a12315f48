//! How a call finds the twin of its callee.
//!
//! A function has a macro of the same name, which `use` carries along, and which gives its [`Id`].
//! A method has a sibling in its `impl` block. Where there is none, the call gets a [`Builtin`].

use super::checks::{Atomics, Has, Items, Receiver, receivers};
use super::facts::{Callee, Facts, Known, Probe};
use super::syntax::Fact;
use crate::kernel::device::{Atomic, AtomicElement, Item};
use crate::types::{Struct, zeroed};
use std::marker::PhantomData;

receivers!(Items: [] Item);
receivers!(Atomics: [T: AtomicElement] Atomic<T>);

/// Zero is a function without a twin, and one is of the standard library.
pub struct Id<const ID: u64>;

/// `T` is a type of the function's own crate, whose methods give its twin.
#[diagnostic::on_unimplemented(
    message = "a kernel can call only functions that are marked `#[device_fn]`",
    label = "not a `#[device_fn]`",
    note = "if it is one and has the name of a standard macro or attribute, such as `line`, call it by a path with its module"
)]
pub trait Registered<T> {
    const FUNCTION: T;
}

pub fn find<const ID: u64, T>() -> T
where
    Id<ID>: Registered<T>,
{
    Id::<ID>::FUNCTION
}

pub struct Standard;

#[diagnostic::do_not_recommend]
impl Registered<Standard> for Id<1> {
    const FUNCTION: Standard = Standard;
}

impl Standard {
    pub fn twin(self, _signature: impl Sized) -> Callee {
        Callee(None)
    }
}

impl<T: Struct> Probe<T> {
    /// Something to call a method's sibling on.
    pub fn subject(self) -> T::Base {
        zeroed()
    }
}

/// For all that is no struct.
pub trait AnySubject: Sized {
    fn subject(self) -> Self {
        self
    }
}

impl<T: ?Sized> AnySubject for Probe<T> {}

#[diagnostic::do_not_recommend]
impl<T: Receiver + ?Sized> Receiver for Probe<T> {
    type Class = T::Class;
}

/// A method of `T` that has no sibling.
pub struct Builtin<T: ?Sized>(pub PhantomData<T>);

/// That the method with this key has a translation.
pub trait Translated<const KEY: u64> {
    fn callee(self) -> Callee;
}

impl<const KEY: u64> Translated<KEY> for Callee {
    fn callee(self) -> Callee {
        self
    }
}

impl<const KEY: u64, T: Receiver<Class: Has<KEY>> + ?Sized> Translated<KEY> for Builtin<T> {
    fn callee(self) -> Callee {
        Callee(None)
    }
}

impl Facts {
    pub fn method<const KEY: u64>(&mut self, fact: Fact, found: impl Translated<KEY>) {
        self.0.insert(fact, Known::Callee(found.callee(), None));
    }
}
