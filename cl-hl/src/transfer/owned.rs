use super::blocking::with_room;
use crate::engine::{Stamp, keep_until_ended};
use crate::error::Result;
use crate::event::{Completion, Event};
use crate::memory::{AsView, AsViewMut, Buffer, HostMemory, Pinned};
use crate::queue::Queue;
use crate::types::ClType;
use std::fmt;
use std::pin::Pin;
use std::ptr;
use std::sync::Arc;
use std::task::{self, Poll, ready};

/// # Safety
/// The elements stay where they are when `self` moves, and until what `detach` returns is dropped.
/// Nothing changes them but through `&mut self`, and leaking `self` leaks them.
pub unsafe trait Owner<T>: Send {
    fn elements(&self) -> *const [T];

    /// The memory without its lifetime.
    fn detach(self) -> Box<dyn Send>;
}

/// # Safety
/// Nobody else can see the elements.
pub unsafe trait SoleOwner<T>: Owner<T> {
    fn elements_mut(&mut self) -> *mut [T];
}

/// Host memory that a [`Transfer`] can own while it reads from it: a `Vec<T>`, an `Arc<[T]>` if you
/// want to keep a share, [`HostMemory`], or [`Pinned`] memory, which is the fastest.
#[diagnostic::on_unimplemented(
    message = "a transfer cannot own `{Self}` as its source",
    note = "give a `Vec`, an `Arc<[T]>`, `HostMemory` or `Pinned` by value; to lend a slice, use `Context::scope`"
)]
pub trait HostSource<T>: Owner<T> {}

/// Host memory that a [`Transfer`] can own while it writes to it: a `Vec<T>`, [`HostMemory`], or
/// [`Pinned`] memory, which is the fastest.
#[diagnostic::on_unimplemented(
    message = "a transfer cannot own `{Self}` as its destination",
    note = "give a `Vec`, `HostMemory` or `Pinned` by value; to lend a slice, use `Context::scope`"
)]
pub trait HostTarget<T>: SoleOwner<T> {}

#[diagnostic::do_not_recommend]
impl<T, H: Owner<T>> HostSource<T> for H {}
#[diagnostic::do_not_recommend]
impl<T, H: SoleOwner<T>> HostTarget<T> for H {}

macro_rules! owners {
    ($($owner:ty),*; sole: $($sole:ty),*) => {
        $(
            // SAFETY: the elements are on the heap, and this type owns them or a share of them.
            unsafe impl<T: ClType> Owner<T> for $owner {
                fn elements(&self) -> *const [T] {
                    &raw const self[..]
                }

                fn detach(self) -> Box<dyn Send> {
                    Box::new(self)
                }
            }
        )*
        $(
            // SAFETY: this type shares its elements with nobody.
            unsafe impl<T: ClType> SoleOwner<T> for $sole {
                fn elements_mut(&mut self) -> *mut [T] {
                    &raw mut self[..]
                }
            }
        )*
    };
}

owners!(Vec<T>, Arc<[T]>, HostMemory<T>; sole: Vec<T>, HostMemory<T>);

// SAFETY: the elements are in the block, which owns them.
unsafe impl<T: ClType> Owner<T> for Pinned<'_, T> {
    fn elements(&self) -> *const [T] {
        &raw const self[..]
    }

    fn detach(mut self) -> Box<dyn Send> {
        Box::new(self.block.take())
    }
}

// SAFETY: it shares its elements with nobody.
unsafe impl<T: ClType> SoleOwner<T> for Pinned<'_, T> {
    fn elements_mut(&mut self) -> *mut [T] {
        &raw mut self[..]
    }
}

/// A transfer under way that owns its host memory. `.await` it on any executor, or
/// [`wait`](Self::wait), to get an `R`.
///
/// The transfer has been issued when this is made, and goes on if this is dropped; the memory is
/// freed when the driver is done with it.
///
/// ```
/// let ctx = cl_hl::Context::new()?;
/// let queue = ctx.queue()?;
/// let x = queue.upload_async(vec![1u16, 2, 3])?.wait()?;
/// let download = queue.download_async(&x)?;
/// drop(x);
/// assert_eq!(download.wait()?, [1, 2, 3]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[must_use = "dropping a transfer drops its result"]
pub struct Transfer<'ctx, R> {
    completion: Completion<'ctx>,
    output: Option<R>,
    /// Takes what the driver may still be using out of the output.
    detach: fn(R) -> Box<dyn Send>,
    /// Host memory that is not part of the output.
    source: Option<Box<dyn Send>>,
    /// Of the host memory.
    bytes: usize,
    /// Makes the output whole once the transfer has succeeded.
    finish: Option<Finish<R>>,
}

type Finish<R> = Box<dyn FnOnce(&mut R) + Send>;

/// Transfers that return at once. Only if dropped transfers and buffers that are still under way have
/// [piled up](crate::Pool) do they first wait for the device.
impl<'ctx> Queue<'ctx> {
    /// Starts copying `data` into a new buffer. To issue commands on the buffer before the copy has
    /// ended, use [`write_async`](Self::write_async).
    pub fn upload_async<T: ClType>(
        &self,
        data: impl HostSource<T>,
    ) -> Result<Transfer<'ctx, Buffer<'ctx, T>>> {
        // SAFETY: the buffer is handed out only when the write has succeeded.
        let mut buffer = unsafe { self.buffer().scratch(data.elements().len()) }?;
        // SAFETY: the transfer owns `data` until the stamp has ended.
        let stamp = unsafe { self.start_write(&buffer.as_view_mut(), data.elements()) }?;
        self.transfer((stamp, buffer.lease.size), buffer, |_| Box::new(()), Some(data.detach()))
    }

    /// Starts copying `from` into a buffer or view of the same length, and gives `from` back.
    pub fn write_async<T: ClType, H: HostSource<T>>(
        &self,
        to: &mut impl AsViewMut<T>,
        from: H,
    ) -> Result<Transfer<'ctx, H>> {
        // SAFETY: the transfer owns `from` until the stamp has ended.
        let stamp = unsafe { self.start_write(&to.as_view_mut(), from.elements()) }?;
        self.transfer((stamp, to.as_view().span.size), from, H::detach, None)
    }

    /// Starts copying a buffer or view into `to`, which has the same length, and gives `to` back.
    pub fn read_async<T: ClType, H: HostTarget<T>>(
        &self,
        from: &impl AsView<T>,
        mut to: H,
    ) -> Result<Transfer<'ctx, H>> {
        // SAFETY: the transfer owns `to` until the stamp has ended.
        let stamp = unsafe { self.start_read(from.as_view(), to.elements_mut()) }?;
        self.transfer((stamp, from.as_view().span.size), to, H::detach, None)
    }

    /// Starts copying a buffer or view into a new `Vec`.
    pub fn download_async<T: ClType>(
        &self,
        from: &impl AsView<T>,
    ) -> Result<Transfer<'ctx, Vec<T>>> {
        let len = from.as_view().len();
        let mut values = with_room(len)?;
        // SAFETY: the `Vec` has the room, and the transfer owns it until the stamp has ended.
        let stamp = unsafe {
            self.start_read(from.as_view(), ptr::slice_from_raw_parts_mut(values.as_mut_ptr(), len))
        }?;
        let mut transfer =
            self.transfer((stamp, from.as_view().span.size), values, Vec::detach, None)?;
        // SAFETY: this runs when the read has succeeded, so every element is written.
        transfer.finish = Some(Box::new(move |values| unsafe { values.set_len(len) }));
        Ok(transfer)
    }

    fn transfer<R>(
        &self,
        (stamp, bytes): (Option<Arc<Stamp>>, usize),
        output: R,
        detach: fn(R) -> Box<dyn Send>,
        source: Option<Box<dyn Send>>,
    ) -> Result<Transfer<'ctx, R>> {
        let event = match stamp {
            Some(stamp) => Event::new(self.ctx, stamp),
            None => Event::ended(self.ctx)?,
        };
        let transfer = Transfer {
            completion: event.into_future(),
            output: Some(output),
            detach,
            source,
            bytes,
            finish: None,
        };
        transfer.event().stamp.flush()?;
        self.ctx.pool.discards.wait(bytes);
        Ok(transfer)
    }
}

impl<'ctx, R> Transfer<'ctx, R> {
    /// The end of the transfer.
    pub fn event(&self) -> &Event<'ctx> {
        &self.completion.event
    }

    /// Blocks until the data is there.
    pub fn wait(mut self) -> Result<R> {
        self.event().wait()?;
        self.take_output()
    }

    /// The transfer has succeeded.
    fn take_output(&mut self) -> Result<R> {
        let mut output = self
            .output
            .take()
            .ok_or_else(|| error!(Argument, "this transfer has already given its result"))?;
        if let Some(finish) = self.finish.take() {
            finish(&mut output);
        }
        Ok(output)
    }
}

// SAFETY: a shared reference reaches only the event.
unsafe impl<R> Sync for Transfer<'_, R> {}

impl<R> Unpin for Transfer<'_, R> {}

impl<R> Future for Transfer<'_, R> {
    type Output = Result<R>;

    fn poll(mut self: Pin<&mut Self>, task: &mut task::Context<'_>) -> Poll<Result<R>> {
        ready!(Pin::new(&mut self.completion).poll(task))?;
        Poll::Ready(self.take_output())
    }
}

impl<R> Drop for Transfer<'_, R> {
    fn drop(&mut self) {
        let stamp = &self.completion.event.stamp;
        if !stamp.has_ended() {
            self.event().ctx.pool.discards.add(self.bytes, vec![Arc::clone(stamp)]);
            keep_until_ended(stamp, (self.output.take().map(self.detach), self.source.take()));
        }
    }
}

impl<R> fmt::Debug for Transfer<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Transfer").field(self.event()).finish()
    }
}
