//! One function per entry point, expanded from cl-sys's table. Each turns its arguments into a
//! [`Call`], so the rest of the layer handles all entry points alike.

use cl_sys::*;

use super::LAYER;
use super::call::{Argument, Call, EntryPoint, from_word, to_word};
use crate::driver::real_api;

macro_rules! shims {
    ($(fn $name:ident($($arg:ident: $ty:ty),* $(,)?) -> $ret:ty, since($major:literal, $minor:literal);)*) => {
        pub const NAMES: &[&str] = &[$(stringify!($name)),*];

        /// The real table, with a shim in place of each entry that is present.
        pub fn table() -> Api {
            let mut api = *real_api();
            $(api.$name = api.$name.and(Some($name));)*
            api
        }

        $(
            /// # Safety
            /// As the entry point of this name.
            #[allow(non_snake_case, unused_mut, unused_variables, clippy::unused_unit)]
            unsafe extern "system" fn $name($($arg: $ty),*) -> $ret {
                static ENTRY: EntryPoint = EntryPoint {
                    name: stringify!($name),
                    since: ($major, $minor),
                    returns: stringify!($ret),
                    driver: |arguments| {
                        let mut words = arguments.iter().map(|argument| argument.word);
                        let real = real_api().$name.unwrap();
                        // SAFETY: the words are the caller's arguments, or a rule's valid stand-ins.
                        to_word(unsafe { real($(from_word::<$ty>(words.next().unwrap())),*) })
                    },
                };
                let arguments = &mut [$(
                    Argument { name: stringify!($arg), ty: stringify!($ty), word: to_word($arg) }
                ),*];
                let rules = LAYER.rules.read().clone();
                let reply = LAYER.account(&mut Call::new(&ENTRY, arguments, &rules));
                // SAFETY: a reply holds a value of the entry point's return type.
                unsafe { from_word(reply.word) }
            }
        )*
    };
}

core_functions!(shims);
