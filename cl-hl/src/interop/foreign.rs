use crate::context::Context;
use crate::device_side::Pipe;
use crate::engine::{Command, Track, Use, enqueue_barrier, enqueue_marker};
use crate::error::Result;
use crate::image::{Image, Pixel};
use crate::memory::Buffer;
use crate::queue::Queue;
use crate::types::ClType;
use cl_core::{Events, Mem};

pub struct Parts<'a> {
    ctx: &'a Context,
    track: &'a Track,
    mem: &'a Mem,
}

pub trait Sealed {
    fn parts(&self) -> Parts<'_>;
}

/// A [`Buffer`], an [`Image`] or a [`Pipe`], for [`Queue::run_foreign`].
pub trait MemoryObject: Sealed {}

impl<T: ClType> MemoryObject for Buffer<'_, T> {}

impl<T: ClType> Sealed for Buffer<'_, T> {
    fn parts(&self) -> Parts<'_> {
        Parts { ctx: self.context(), track: &self.lease.track, mem: self.as_core() }
    }
}

impl<P: Pixel, const N: usize> MemoryObject for Image<'_, P, N> {}

impl<P: Pixel, const N: usize> Sealed for Image<'_, P, N> {
    fn parts(&self) -> Parts<'_> {
        Parts { ctx: self.context(), track: self.core.track(), mem: self.as_core() }
    }
}

impl<T: ClType> MemoryObject for Pipe<'_, T> {}

impl<T: ClType> Sealed for Pipe<'_, T> {
    fn parts(&self) -> Parts<'_> {
        Parts { ctx: self.core.ctx, track: &self.core.track, mem: self.as_core() }
    }
}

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
            (writes.map(|memory| Sealed::parts(memory)), reads.map(Sealed::parts));
        for parts in writes.iter().chain(&reads) {
            self.ctx.check_owns(parts.ctx, "memory for foreign commands")?;
        }
        let uses: Vec<_> = (writes.iter().map(|parts| parts.track.write()))
            .chain(reads.iter().map(|parts| parts.track.read()))
            .collect();
        self.submit(Command::new("a barrier", &uses), enqueue_barrier)?;
        let closing = Closing { queue: self, uses: &uses };
        let result =
            commands(self.as_core(), writes.map(|parts| parts.mem), reads.map(|parts| parts.mem));
        drop(closing);
        self.ctx.shared.check().map(|()| result)
    }
}

/// Records the end of the foreign commands as the memory's last use, also after a panic.
struct Closing<'a> {
    queue: &'a Queue<'a>,
    uses: &'a [Use<'a>],
}

impl Drop for Closing<'_> {
    fn drop(&mut self) {
        let Self { queue, uses } = *self;
        let closed = queue.submit(Command::new("a foreign command", uses), |core, events| {
            // A marker with a wait list does not wait for the other commands before it.
            if !queue.lane.in_order {
                enqueue_barrier(core, Events::none())?;
            }
            enqueue_marker(core, events)
        });
        if let Err(error) = closed {
            queue.ctx.shared.lose(error.during("ordering foreign commands"));
        }
    }
}
