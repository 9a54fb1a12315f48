//! What the typed fronts have in common.

use crate::engine::Exclusive;
use std::marker::PhantomData;

/// What a part for writing holds.
pub(crate) struct Part<'a, T>(pub Exclusive<'a>, pub PhantomData<T>);

deref_to!(['a, T] Part<'a, T> => Exclusive<'a>, |part| &part.0, &mut part.0);

/// Gives a type its length, from an expression for its span.
macro_rules! lengths {
    ([$($a:lifetime)?] $type:ty, |$it:ident| $span:expr) => {
        impl<$($a,)? T: ClType> $type {
            /// The number of elements.
            #[inline]
            pub fn len(&self) -> usize {
                let $it = self;
                $span.elements::<T>().len()
            }

            /// Whether there are no elements.
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }
        }
    };
}
pub(super) use lengths;

/// Implements `From` for each way to name a part of some memory, given the spans of all of it.
macro_rules! parts {
    ([$($generics:tt)*] [$($names:tt)*] $whole:ident, $part:ident, $part_mut:ident, |$it:ident| $span:expr, $exclusive:expr) => {
        impl<'a, $($generics)*> $part<'a, $($names)*> {
            pub(super) fn new(span: crate::engine::Span<'a>) -> Self {
                Self { span, element: PhantomData }
            }
        }

        impl<'a, $($generics)*> $part_mut<'a, $($names)*> {
            pub(super) fn new(span: crate::engine::Exclusive<'a>) -> Self {
                Self(crate::memory::fronts::Part(span, PhantomData))
            }
        }

        parts!([$($generics)*] $part<'a, $($names)*> from &'a $whole<'_, $($names)*>, |$it| $span);
        parts!([$($generics)*] $part<'a, $($names)*> from &'a $part<'_, $($names)*>, |part| part.span);
        parts!([$($generics)*] $part<'a, $($names)*> from &'a $part_mut<'_, $($names)*>, |part| part.0.span());
        parts!([$($generics)*] $part_mut<'a, $($names)*> from &'a mut $whole<'_, $($names)*>, |$it| $exclusive);
        parts!([$($generics)*] $part_mut<'a, $($names)*> from &'a mut $part_mut<'_, $($names)*>, |part| part.0.reborrow());
    };
    ([$($generics:tt)*] $part:ident<$a:lifetime, $($names:ident),*> from $source:ty, |$it:ident| $span:expr) => {
        impl<$a, $($generics)*> From<$source> for $part<$a, $($names),*> {
            fn from($it: $source) -> Self {
                Self::new($span)
            }
        }
    };
}
pub(super) use parts;
