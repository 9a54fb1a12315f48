//! Shorthands for what many types implement alike.

/// Implements `Display` or `Debug` from an expression that writes to the formatter.
macro_rules! print_as {
    ($trait:ident $([$($generics:tt)*])? for $type:ty, |$it:pat_param, $f:ident| $write:expr) => {
        impl$(<$($generics)*>)? std::fmt::$trait for $type {
            fn fmt(&self, $f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let $it = self;
                $write
            }
        }
    };
}

/// Implements `Debug` with a format string.
macro_rules! debug_as {
    ($([$($generics:tt)*])? for $type:ty, |$it:pat_param| $($format:tt)+) => {
        print_as!(Debug $([$($generics)*])? for $type, |$it, f| write!(f, $($format)+));
    };
}

/// Implements `Deref`, and with a second expression `DerefMut`.
macro_rules! deref_to {
    ([$($generics:tt)*] $type:ty => $target:ty, |$it:ident| $shared:expr) => {
        impl<$($generics)*> std::ops::Deref for $type {
            type Target = $target;

            #[inline]
            fn deref(&self) -> &$target {
                let $it = self;
                $shared
            }
        }
    };
    ([$($generics:tt)*] $type:ty => $target:ty, |$it:ident| $shared:expr, $exclusive:expr) => {
        deref_to!([$($generics)*] $type => $target, |$it| $shared);

        impl<$($generics)*> std::ops::DerefMut for $type {
            #[inline]
            fn deref_mut(&mut self) -> &mut $target {
                let $it = self;
                $exclusive
            }
        }
    };
}

/// The methods of a builder that change it and give it back.
macro_rules! setters {
    ($self:ident; $($(#[$meta:meta])* fn $name:ident($($argument:ident: $type:ty),*) => $change:expr;)*) => {$(
        $(#[$meta])*
        pub fn $name(mut $self, $($argument: $type),*) -> Self {
            $change;
            $self
        }
    )*};
}
