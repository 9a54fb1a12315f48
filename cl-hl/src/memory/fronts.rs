//! What the typed fronts have in common.

/// Gives types their length, from an expression for their span.
macro_rules! lengths {
    ($($type:ident, |$it:ident| $span:expr;)*) => {$(
        impl<T: ClType> $type<'_, T> {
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
    )*};
}
pub(super) use lengths;

/// Implements `From` for each way to name a part of some memory, given the spans of all of it.
macro_rules! parts {
    ($generics:tt [$($names:tt)*] $whole:ident, $part:ident, $part_mut:ident, |$it:ident| $span:expr, $exclusive:expr) => {
        parts!($generics $part<'a, $($names)*> from &'a $whole<'_, $($names)*>, |$it| $span);
        parts!($generics $part<'a, $($names)*> from &'a $part<'_, $($names)*>, |part| part.0);
        parts!($generics $part<'a, $($names)*> from &'a $part_mut<'_, $($names)*>, |part| part.0.span());
        parts!($generics $part_mut<'a, $($names)*> from &'a mut $whole<'_, $($names)*>, |$it| $exclusive);
        parts!($generics $part_mut<'a, $($names)*> from &'a mut $part_mut<'_, $($names)*>, |part| part.0.reborrow());
    };
    ([$($generics:tt)*] $part:ident<$a:lifetime, $($names:ident),*> from $source:ty, |$it:ident| $span:expr) => {
        impl<$a, $($generics)*> From<$source> for $part<$a, $($names),*> {
            fn from($it: $source) -> Self {
                Self($span, PhantomData)
            }
        }
    };
}
pub(super) use parts;
