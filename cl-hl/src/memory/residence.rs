//! Where memory lives and when it ends: its context and handle, migration and destructor callbacks.

use super::buffer::Buffer;
use super::image::{Image, Pixel};
use super::pipe::Pipe;
use super::svm::Svm;
use crate::context::{Context, Queue};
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

/// Each row has a type, its resource and its context, and `object` if the driver has a handle for it.
macro_rules! memory {
    ([$($generics:tt)*] $memory:ident<$($name:ident),*>, $resource:ident, $($ctx:ident).+) => {
        impl<$($generics)*> Sealed for $memory<'_, $($name),*> {
            fn inside(&self) -> Inside<'_> {
                Inside(&self.$resource)
            }
        }

        impl<'ctx, $($generics)*> $memory<'ctx, $($name),*> {
            /// The context that the memory belongs to.
            pub fn context(&self) -> &'ctx Context {
                self.$($ctx).+
            }
        }
    };
    (object [$($generics:tt)*] $memory:ident<$($name:ident),*>, $($fields:tt)+) => {
        memory!([$($generics)*] $memory<$($name),*>, $($fields)+);

        impl<'ctx, $($generics)*> $memory<'ctx, $($name),*> {
            /// The handle in the layer below. A buffer's may be larger than its elements need. Commands
            /// on it are ordered against this crate's only inside [`Queue::run_foreign`].
            #[doc(alias = "clGetMemObjectInfo")]
            pub fn as_core(&self) -> &cl_core::Mem {
                self.inside().0.expose()
            }
        }

        impl<$($generics)*> $memory<'_, $($name),*> {
            /// Calls `callback` when the driver destroys the memory: after this is dropped, its
            /// commands have ended, and no handle to it is left. It runs as the callbacks of
            /// [`Event::on_complete`](crate::Event::on_complete) do, never inside the driver.
            #[doc(alias = "clSetMemObjectDestructorCallback")]
            pub fn on_destroyed(&self, callback: impl FnOnce() + Send + 'static) -> Result<()> {
                Ok(self.as_core().on_destroyed(self.context().state.callbacks.defer(callback)?)?)
            }
        }
    };
}

memory!(object [T: ClType] Buffer<T>, lease, lease.ctx);
memory!(object [P: Pixel, const N: usize] Image<P, N>, resource, ctx);
memory!(object [T: ClType] Pipe<T>, resource, ctx);
memory!([T: ClType] Svm<T>, lease, lease.ctx);
