//! One method per entry point, one file per kind of object.

/// Declares a method that asks one `clGet*Info` function; `$extra` are its arguments between the
/// object and the key, each made from the object's origin. What `$before` returns is kept meanwhile.
macro_rules! query {
    ($(#[$meta:meta])* $method:ident($($parameter:ident: $type:ty),*): $of:ty = $function:ident($($extra:expr),*) $(, after $before:expr)?) => {
        $(#[$meta])*
        #[inline]
        pub fn $method<T>(&self, $($parameter: $type,)* key: $crate::info::Key<$of, T>) -> $crate::Result<T> {
            $(let _kept = ($before)(self, key)?;)?
            // SAFETY: the object is alive, and `ask` supplies room that matches the size.
            unsafe {
                key.ask(self.version(), |id, size, value, size_ret| {
                    call!(self.origin(), $function(self.as_raw(), $(($extra)(self.origin())?,)* id, size, value, size_ret))
                })
            }
        }
    };
}

/// Calls an entry point that takes a queue first and a wait list and an event last.
macro_rules! enqueue {
    ($queue:expr, $events:expr, $name:ident($($argument:expr),* $(,)?)) => {
        $events.pass($queue, #[inline(always)] |waits, wait_list, event| {
            call!($queue.origin(), $name($queue.as_raw(), $($argument,)* waits, wait_list, event))
        })
    };
}

mod buffer;
mod context;
mod device;
mod event;
mod gl;
mod image;
mod kernel;
mod lists;
mod memory;
mod platform;
mod program;
mod queue;
mod sampler;
mod svm;

pub use buffer::{Pitch, Placement};
pub use device::Partition;
pub use event::Events;
pub use image::{ImageDesc, ImageMapping};
pub use kernel::WorkSize;
pub(crate) use lists::zeroed;
pub use queue::Blocking;
