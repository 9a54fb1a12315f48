use crate::context::Queue;
use crate::engine::Command;
use crate::error::Result;
use crate::memory::{Buffer, Image, Pipe, Pixel, Sealed};
use crate::types::ClType;
use cl_core::Mem;

/// A [`Buffer`], an [`Image`] or a [`Pipe`], for [`Queue::run_foreign`].
pub trait MemoryObject: Sealed {}

impl<T: ClType> MemoryObject for Buffer<'_, T> {}
impl<P: Pixel, const N: usize> MemoryObject for Image<'_, P, N> {}
impl<T: ClType> MemoryObject for Pipe<'_, T> {}

/// Other libraries' commands.
impl Queue<'_> {
    /// Lets other code, such as a C library, enqueue commands on this queue and on the memory named.
    /// They run after the earlier commands on that memory and before the later ones, on every queue.
    /// The host does not wait.
    ///
    /// `commands` gets the handles, and no lock is held while it runs.
    ///
    /// ```
    /// use cl_hl::cl_core::Events;
    ///
    /// let ctx = cl_hl::Context::new()?;
    /// let queue = ctx.queue()?;
    /// let (x, mut y) = (queue.upload(&[1u8, 2, 3])?, queue.zeros::<u8>(3)?);
    /// // SAFETY: the copy reads `x` and writes `y`, and stays inside both.
    /// unsafe {
    ///     queue.run_foreign([&mut y], [&x], |queue, [y], [x]| {
    ///         queue.enqueue_copy_buffer((y, 0), (x, 1), 2, Events::none())
    ///     })
    /// }??;
    /// assert_eq!(queue.download(&y)?, [2, 3, 0]);
    /// # Ok::<(), cl_hl::Error>(())
    /// ```
    ///
    /// # Safety
    /// The commands are enqueued on this queue, or have ended when `commands` returns. Of this
    /// crate's memory they write only the elements of `writes`, read only those and the elements of
    /// `reads`, store no uninitialised value and leave nothing mapped.
    pub unsafe fn run_foreign<const W: usize, const N: usize, R>(
        &self,
        writes: [&mut dyn MemoryObject; W],
        reads: [&dyn MemoryObject; N],
        commands: impl FnOnce(&cl_core::Queue, [&Mem; W], [&Mem; N]) -> R,
    ) -> Result<R> {
        let (writes, reads) =
            (writes.map(|it| Sealed::inside(it).0), reads.map(|it| it.inside().0));
        let uses = [&writes.map(|it| (it, true))[..], &reads.map(|it| (it, false))].concat();
        self.submit(&Command::barrier(&uses))?;
        // The end of the commands becomes the memory's last use, also after a panic.
        let closing = scopeguard::guard((), |()| {
            if let Err(error) = self.submit(&Command::end_of_foreign(&uses)) {
                self.ctx.state.lose(error.during("ordering foreign commands"));
            }
        });
        let (writes, reads) = (writes.map(|it| it.expose()), reads.map(|it| it.expose()));
        let result = commands(self.as_core(), writes, reads);
        drop(closing);
        self.ctx.state.check().map(|()| result)
    }
}
