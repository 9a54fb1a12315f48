//! Where memory lives and when it ends: migration and destructor callbacks.

use super::buffer::Buffer;
use super::image::{Image, Pixel};
use super::pipe::Pipe;
use super::svm::Svm;
use crate::context::Queue;
use crate::engine::{Command, Resource};
use crate::error::Result;
use crate::types::ClType;

/// Users can call a sealed trait's methods, so what it gives them is of no use outside this crate.
pub struct Inside<'a>(pub(crate) &'a Resource);

pub trait Sealed {
    fn inside(&self) -> Inside<'_>;
}

/// What can move between devices: a [`Buffer`], an [`Image`] or an [`Svm`].
pub trait Migrate: Sealed {}

/// Migration. It is never needed for a right result, and it does not wait.
impl Queue<'_> {
    /// Starts moving memory to this queue's device, ahead of the commands that need it there.
    #[doc(alias = "clEnqueueMigrateMemObjects", alias = "clEnqueueSVMMigrateMem")]
    pub fn migrate(&self, memory: &impl Migrate) -> Result<()> {
        self.submit(&Command::migrate(memory.inside().0, false)).map(drop)
    }

    /// Starts moving memory to the host.
    pub fn migrate_to_host(&self, memory: &impl Migrate) -> Result<()> {
        self.submit(&Command::migrate(memory.inside().0, true)).map(drop)
    }
}

impl<T: ClType> Migrate for Buffer<'_, T> {}
impl<P: Pixel, const N: usize> Migrate for Image<'_, P, N> {}
impl<T: ClType> Migrate for Svm<'_, T> {}

/// Each row has a type, its resource, and its context if the driver can tell when it is destroyed.
macro_rules! memory {
    ([$($generics:tt)*] $memory:ty, $field:ident) => {
        impl<$($generics)*> Sealed for $memory {
            fn inside(&self) -> Inside<'_> {
                Inside(&self.$field)
            }
        }
    };
    ([$($generics:tt)*] $memory:ty, $field:ident, $($ctx:ident).+) => {
        memory!([$($generics)*] $memory, $field);

        impl<$($generics)*> $memory {
            /// Calls `callback` when the driver destroys the memory: after this is dropped, its
            /// commands have ended, and no handle to it is left. It runs as the callbacks of
            /// [`Event::on_complete`](crate::Event::on_complete) do, never inside the driver.
            #[doc(alias = "clSetMemObjectDestructorCallback")]
            pub fn on_destroyed(&self, callback: impl FnOnce() + Send + 'static) -> Result<()> {
                Ok(self.as_core().on_destroyed(self.$($ctx).+.state.callbacks.defer(callback)?)?)
            }
        }
    };
}

memory!([T: ClType] Buffer<'_, T>, lease, lease.ctx);
memory!([P: Pixel, const N: usize] Image<'_, P, N>, resource, ctx);
memory!([T: ClType] Pipe<'_, T>, resource, ctx);
memory!([T: ClType] Svm<'_, T>, lease);
