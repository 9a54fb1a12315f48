//! Rust's types and constants as values.

use crate::codegen::Type;
use crate::kernel::device::{Atomic, AtomicElement, Item};
use crate::types::{ClType, scalars_of};
use std::sync::Arc;

/// A Rust type. Only part of them can be in memory on a device, and have a [`Type`].
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    /// No tuple.
    Data(Type),
    Tuple(Vec<Kind>),
    /// `&mut` if it is true.
    Reference(bool, Box<Kind>),
    Slice(Box<Kind>),
    Item,
    /// An array of something that cannot be in memory, or a packed type.
    Unsupported,
}

#[derive(Clone)]
pub(crate) enum Constant {
    /// With the bits of its scalars, in order.
    Data(Type, Vec<u64>),
    Tuple(Vec<Constant>),
    Reference(Box<Constant>),
    /// A reference to all of an array.
    Slice(Box<Constant>),
    /// The name was no constant, but that of this variable.
    Variable(usize),
    Unsupported,
}

/// This and the next keep what they hold out of the interface.
pub struct Description(pub(crate) Kind);
pub struct Contents(pub(crate) Constant);

/// What a twin binds to the name of each of the function's variables.
pub struct Binding(pub usize);

impl Kind {
    pub fn of(ty: &Type) -> Self {
        match ty {
            Type::Tuple(types) => Self::Tuple(types.iter().map(Self::of).collect()),
            _ => Self::Data(ty.clone()),
        }
    }

    pub fn to_type(&self) -> Option<Type> {
        match self {
            Self::Data(ty) => Some(ty.clone()),
            Self::Tuple(kinds) => {
                kinds.iter().map(Self::to_type).collect::<Option<_>>().map(Type::Tuple)
            }
            _ => None,
        }
    }

    fn array(&self, len: usize) -> Self {
        self.to_type().map_or(Self::Unsupported, |it| Self::Data(Type::Array(Arc::new(it), len)))
    }
}

impl Constant {
    fn add_scalars_to(&self, all: &mut Vec<u64>) {
        match self {
            Self::Data(_, scalars) => all.extend(scalars),
            Self::Tuple(parts) => parts.iter().for_each(|it| it.add_scalars_to(all)),
            _ => {}
        }
    }

    fn array<M, T: Described<M>>(elements: &[T]) -> Self {
        let Kind::Data(ty) = T::kind().0.array(elements.len()) else { return Self::Unsupported };
        let mut scalars = Vec::new();
        elements.iter().for_each(|it| it.contents().0.add_scalars_to(&mut scalars));
        Self::Data(ty, scalars)
    }
}

/// `M` only keeps the impls apart, and is inferred.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use the type `{Self}`",
    label = "not available on a device",
    note = "use numbers, `bool`, vectors, structs with #[derive(ClType)], and tuples, arrays, slices and references of them",
    note = "in the place of an enum or an `Option`, use integer constants or a `bool`"
)]
pub trait Described<M> {
    fn kind() -> Description;

    fn contents(&self) -> Contents {
        Contents(Constant::Unsupported)
    }
}

/// What an array may hold though it is no `ClType`.
pub trait Unshared {}

impl<T: Unshared, const N: usize> Unshared for [T; N] {}
impl<T: AtomicElement> Unshared for Atomic<T> {}

pub struct Shared;
pub struct Inside<M>(M);

/// The emitted source takes it that every number is aligned.
fn shared<T: ClType>() -> Option<Type> {
    (!T::LAYOUT.is_packed()).then(|| Type::of_layout(T::LAYOUT))
}

/// Each row has a type with its marker, its kind, and how to read a constant.
macro_rules! describe {
    ($([$($generics:tt)*] $type:ty: $marker:ty => $kind:expr $(, |$it:pat_param| $constant:expr)?;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Described<$marker> for $type {
            fn kind() -> Description {
                Description($kind)
            }

            $(fn contents(&self) -> Contents {
                let $it = self;
                Contents($constant)
            })?
        }
    )*};
}

describe! {
    [T: ClType] T: Shared => shared::<T>().map_or(Kind::Unsupported, Kind::Data),
        |it| shared::<T>().map_or(Constant::Unsupported, |ty| Constant::Data(ty, scalars_of(it)));
    [] bool: () => Kind::Data(Type::Bool), |it| Constant::Data(Type::Bool, vec![(*it).into()]);
    [] usize: () => Kind::Data(Type::USIZE), |it| Constant::Data(Type::USIZE, vec![*it as u64]);
    [] isize: () => Kind::Data(Type::ISIZE), |it| Constant::Data(Type::ISIZE, vec![*it as u64]);
    [] Item: () => Kind::Item;
    [] Binding: () => Kind::Unsupported, |it| Constant::Variable(it.0);
    [T: AtomicElement] Atomic<T>: () =>
        Type::of_layout(T::LAYOUT).scalar().map_or(Kind::Unsupported, |it| Kind::Data(Type::Atomic(it)));
    [M, T: Described<M> + Unshared, const N: usize] [T; N]: Inside<M> => T::kind().0.array(N),
        |it| Constant::array(it);
    [M, T: Described<M>] [T]: Inside<M> => Kind::Slice(T::kind().0.into()),
        |it| Constant::Slice(Constant::array(it).into());
    [M, T: Described<M> + ?Sized] &T: Inside<M> => Kind::Reference(false, T::kind().0.into()),
        |it| Constant::Reference(T::contents(it).0.into());
    [M, T: Described<M> + ?Sized] &mut T: Inside<M> => Kind::Reference(true, T::kind().0.into());
}

impl Unshared for bool {}
impl Unshared for usize {}
impl Unshared for isize {}

macro_rules! tuples {
    ($(($($T:ident $M:ident)*))*) => {$(
        impl<$($T),*> Unshared for ($($T,)*) {}

        #[allow(non_snake_case, reason = "each value is named as its type")]
        const _: () = {
            describe! {
                [$($M, $T: Described<$M>),*] ($($T,)*): Inside<($($M,)*)> => Kind::Tuple(vec![$($T::kind().0),*]),
                    |($($T,)*)| Constant::Tuple(vec![$($T.contents().0),*]);
            }
        };
    )*};
}

tuples! {
    () (A I) (A I B J) (A I B J C K) (A I B J C K D L) (A I B J C K D L E M) (A I B J C K D L E M F N)
    (A I B J C K D L E M F N G O) (A I B J C K D L E M F N G O H P)
}

print_as!(Display for Kind, |it, f| match it {
    Kind::Data(ty) => write!(f, "{ty}"),
    Kind::Tuple(kinds) => write!(f, "({})", Vec::from_iter(kinds.iter().map(Kind::to_string)).join(", ")),
    Kind::Reference(is_mutable, to) => write!(f, "&{}{to}", if *is_mutable { "mut " } else { "" }),
    Kind::Slice(element) => write!(f, "[{element}]"),
    Kind::Item => f.write_str("Item"),
    Kind::Unsupported => f.write_str("an array of references, or a type with `Unaligned` in it"),
});
