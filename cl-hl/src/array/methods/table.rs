//! The form of a table.

/// Rows for the elements `T` within a bound, or for one type. A row's closure gets the parts of `self` and
/// the call, and gives new parts, or for a method that returns a `Result` its value.
macro_rules! methods {
    (
        $(#[$heading:meta])* for[$($generics:tt)*] $element:ty;
        $($(#[$doc:meta])* fn $name:ident $([$($own:tt)*])? ($($argument:ident: $type:ty),*) -> $result:ty
            = |$parts:pat_param, $call:pat_param| $body:expr;)*
    ) => {
        $(#[$heading])*
        impl<'a, 'ctx, $($generics)*> $crate::array::expr::Expr<'a, 'ctx, $element> {$(
            $(#[$doc])*
            #[track_caller]
            pub fn $name $(<$($own)*>)? (&self, $($argument: $type),*) -> $result {
                $crate::array::expr::Call::run(stringify!($name), |call| {
                    let ($parts, $call) = (call.take(self)?, call);
                    $body
                })
            }
        )*}

        $(#[$heading])*
        impl<'ctx, $($generics)*> $crate::array::owned::Array<'ctx, $element> {$(
            $(#[$doc])*
            #[track_caller]
            #[allow(clippy::needless_lifetimes)]
            pub fn $name<'a, $($($own)*)?>(&'a self, $($argument: $type),*) -> $result {
                self.view().$name($($argument),*)
            }
        )*}
    };
}
