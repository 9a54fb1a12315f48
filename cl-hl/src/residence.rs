//! Where memory lives and when it ends: migration and destructor callbacks.

use crate::context::Context;
use crate::device_side::Pipe;
use crate::engine::{Command, Track};
use crate::error::Result;
use crate::image::{Image, Pixel};
use crate::memory::Buffer;
use crate::queue::Queue;
use crate::svm::Svm;
use crate::types::ClType;
use cl_core::{Events, MigrationFlags};

/// Users can call a sealed trait's methods, so they must have no way to make this: one of the flags
/// leaves the contents undefined.
pub struct Destination(MigrationFlags);

pub trait Sealed {
    fn migrate(&self, queue: &Queue<'_>, to: Destination) -> Result<()>;
}

/// What can move between devices: a [`Buffer`], an [`Image`] or an [`Svm`].
pub trait Migrate: Sealed {}

/// Migration. It is never needed for a right result, and it does not wait.
impl Queue<'_> {
    /// Starts moving memory to this queue's device, ahead of the commands that need it there.
    #[doc(alias = "clEnqueueMigrateMemObjects", alias = "clEnqueueSVMMigrateMem")]
    pub fn migrate(&self, memory: &impl Migrate) -> Result<()> {
        memory.migrate(self, Destination(MigrationFlags::empty()))
    }

    /// Starts moving memory to the host.
    pub fn migrate_to_host(&self, memory: &impl Migrate) -> Result<()> {
        memory.migrate(self, Destination(MigrationFlags::HOST))
    }

    /// The specification wants a migration ordered against readers too.
    fn submit_migration(
        &self,
        owner: &Context,
        track: &Track,
        enqueue: impl FnMut(&cl_core::Queue, Events<'_>) -> cl_core::Result<()>,
    ) -> Result<()> {
        self.ctx.check_owns(owner, "the memory")?;
        self.submit(Command::new("migrate", &[track.write()]), enqueue).map(drop)
    }
}

impl<T: ClType> Migrate for Buffer<'_, T> {}

impl<T: ClType> Sealed for Buffer<'_, T> {
    fn migrate(&self, queue: &Queue<'_>, to: Destination) -> Result<()> {
        // SAFETY: the buffer is the queue's context's, and the command is ordered as a write.
        queue.submit_migration(self.context(), &self.lease.track, |core, events| unsafe {
            core.enqueue_migrate(&[&self.lease.mem], to.0, events)
        })
    }
}

impl<P: Pixel, const N: usize> Migrate for Image<'_, P, N> {}

impl<P: Pixel, const N: usize> Sealed for Image<'_, P, N> {
    fn migrate(&self, queue: &Queue<'_>, to: Destination) -> Result<()> {
        // SAFETY: the image is the queue's context's, and the command is ordered as a write.
        queue.submit_migration(self.context(), self.core.track(), |core, events| unsafe {
            core.enqueue_migrate(&[self.as_core()], to.0, events)
        })
    }
}

impl<T: ClType> Migrate for Svm<'_, T> {}

impl<T: ClType> Sealed for Svm<'_, T> {
    fn migrate(&self, queue: &Queue<'_>, to: Destination) -> Result<()> {
        // Even an empty allocation has one byte.
        let range = (self.as_ptr().cast_const().cast(), self.block.size.max(1));
        // SAFETY: the memory is the queue's context's, and the command is ordered as a write.
        queue.submit_migration(self.context(), &self.block.track, |core, events| unsafe {
            core.enqueue_svm_migrate(&[range], to.0, events)
        })
    }
}

macro_rules! destructor_callbacks {
    ($([$($generics:tt)*] $memory:ty, |$it:ident| $ctx:expr;)*) => {$(
        impl<$($generics)*> $memory {
            /// Calls `callback` when the driver destroys the memory: after this is dropped, its
            /// commands have ended, and no handle to it is left. It runs as the callbacks of
            /// [`Event::on_complete`](crate::Event::on_complete) do, never inside the driver.
            #[doc(alias = "clSetMemObjectDestructorCallback")]
            pub fn on_destroyed(&self, callback: impl FnOnce() + Send + 'static) -> Result<()> {
                let $it = self;
                Ok(self.as_core().on_destroyed($ctx.shared.callbacks.defer(callback)?)?)
            }
        }
    )*};
}

destructor_callbacks! {
    [T: ClType] Buffer<'_, T>, |buffer| buffer.context();
    [P: Pixel, const N: usize] Image<'_, P, N>, |image| image.context();
    [T: ClType] Pipe<'_, T>, |pipe| pipe.core.ctx;
}
