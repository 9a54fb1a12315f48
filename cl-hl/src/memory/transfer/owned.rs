//! Transfers that own their host memory until they have ended.

use super::borrowed::room_for;
use crate::context::{Completion, Event, Queue};
use crate::driver::HostSlice;
use crate::engine::{Command, Fence, HostTransfer, Span, keep_until_ended};
use crate::error::Result;
use crate::types::ClType;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{self, Poll, ready};

/// # Safety
/// The elements stay where they are when `self` moves, and until what `detach` returns is dropped.
/// Nothing changes them but through `&mut self`, and leaking `self` leaks them.
pub unsafe trait Owner<T>: Send {
    fn elements(&self) -> &[T];

    /// The memory without its lifetime.
    fn detach(self) -> Box<dyn Send>;
}

/// # Safety
/// Nobody else can see the elements.
pub unsafe trait SoleOwner<T>: Owner<T> {
    fn elements_mut(&mut self) -> &mut [T];
}

/// Host memory that a [`Transfer`] can own while it reads from it: a `Vec<T>`, an `Arc<[T]>` if you
/// want to keep a share, [`HostMemory`](crate::HostMemory), or [`Pinned`](crate::Pinned) memory, which is the fastest.
#[diagnostic::on_unimplemented(
    message = "a transfer cannot own `{Self}` as its source",
    note = "give a `Vec`, an `Arc<[T]>`, `HostMemory` or `Pinned` by value; to lend a slice, use `Context::scope`"
)]
pub trait HostSource<T>: Owner<T> {}

/// Host memory that a [`Transfer`] can own while it writes to it: a `Vec<T>`, [`HostMemory`](crate::HostMemory), or
/// [`Pinned`](crate::Pinned) memory, which is the fastest.
#[diagnostic::on_unimplemented(
    message = "a transfer cannot own `{Self}` as its destination",
    note = "give a `Vec`, `HostMemory` or `Pinned` by value; to lend a slice, use `Context::scope`"
)]
pub trait HostTarget<T>: SoleOwner<T> {}

#[diagnostic::do_not_recommend]
impl<T, H: Owner<T>> HostSource<T> for H {}
#[diagnostic::do_not_recommend]
impl<T, H: SoleOwner<T>> HostTarget<T> for H {}

/// Implements [`Owner`], and with `sole` [`SoleOwner`], for a type that derefs to its elements.
macro_rules! owner {
    (unsafe sole $owner:ty, |$it:pat_param| $detached:expr) => {
        owner!(unsafe $owner, |$it| $detached);

        // SAFETY: by the caller's promise.
        unsafe impl<T: ClType> SoleOwner<T> for $owner {
            fn elements_mut(&mut self) -> &mut [T] {
                self
            }
        }
    };
    (unsafe $owner:ty, |$it:pat_param| $detached:expr) => {
        // SAFETY: by the caller's promise.
        unsafe impl<T: ClType> Owner<T> for $owner {
            fn elements(&self) -> &[T] {
                self
            }

            fn detach(self) -> Box<dyn Send> {
                let $it = self;
                Box::new($detached)
            }
        }
    };
}
pub(crate) use owner;

// SAFETY: the elements are on the heap. A `Vec` owns them alone, and an `Arc` a share of them.
owner!(unsafe sole Vec<T>, |vec| vec);
owner!(unsafe Arc<[T]>, |share| share);

/// A transfer, and what it gives when it has succeeded. If it is dropped, it goes on.
pub(crate) struct InFlight<R> {
    /// An empty transfer has none.
    fence: Option<Fence>,
    output: Option<R>,
    /// Takes what the driver may still be using out of the output.
    detach: fn(R) -> Box<dyn Send>,
    /// Host memory that is not part of the output.
    source: Option<Box<dyn Send>>,
    /// Of the host memory.
    bytes: usize,
    /// Makes the output whole.
    finish: Option<Finish<R>>,
}

type Finish<R> = Box<dyn FnOnce(&mut R) + Send>;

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
    in_flight: InFlight<R>,
}

impl<'ctx> Queue<'ctx> {
    pub(crate) fn start_write<T: ClType, H: HostSource<T>>(
        &self,
        to: Span<'_>,
        from: H,
    ) -> Result<InFlight<H>> {
        // SAFETY: the slice is the owner's elements.
        unsafe { self.start(to, from, |from| HostSlice::source(from.elements())) }
    }

    pub(crate) fn start_read<T: ClType, H: HostTarget<T>>(
        &self,
        from: Span<'_>,
        to: H,
    ) -> Result<InFlight<H>> {
        // SAFETY: the slice is the owner's elements, which nobody else can see.
        unsafe { self.start(from, to, |to| HostSlice::target(to.elements_mut())) }
    }

    pub(crate) fn start_download<T: ClType>(&self, from: Span<'_>) -> Result<InFlight<Vec<T>>> {
        let (values, len) = room_for::<T>(from)?;
        // SAFETY: the slice is the room of the `Vec`, which stays and is kept as its elements are.
        let mut in_flight = unsafe {
            self.start(from, values, |values| {
                HostSlice::fresh(&mut values.spare_capacity_mut()[..len])
            })
        }?;
        // SAFETY: this runs when the read has succeeded, so every element is written.
        in_flight.finish = Some(Box::new(move |values| unsafe { values.set_len(len) }));
        Ok(in_flight)
    }

    /// # Safety
    /// What `slice` returns is memory of which [`Owner`] speaks, and for a read [`SoleOwner`] too.
    unsafe fn start<T: ClType, H: Owner<T>>(
        &self,
        span: Span<'_>,
        mut owner: H,
        slice: impl for<'a> FnOnce(&'a mut H) -> HostSlice<'a>,
    ) -> Result<InFlight<H>> {
        let transfer = HostTransfer::new(span, slice(&mut owner), None)?;
        // SAFETY: the result owns the memory, and lets go of it only when the fence has ended.
        let fence = self.submit_awaited(&unsafe {
            Command::transfer(&transfer, transfer.host(), cl_core::Blocking::No)
        })?;
        let (output, bytes) = (Some(owner), span.bytes());
        Ok(InFlight { fence, output, detach: H::detach, source: None, bytes, finish: None })
    }

    pub(crate) fn future<R>(&self, in_flight: InFlight<R>) -> Result<Transfer<'ctx, R>> {
        let event = match &in_flight.fence {
            Some(fence) => Event::new(self.ctx, fence.clone()),
            None => Event::ended(self.ctx)?,
        };
        let transfer = Transfer { completion: event.into_future(), in_flight };
        transfer.event().fence.flush()?;
        self.ctx.pool.discards.wait(transfer.in_flight.bytes);
        Ok(transfer)
    }
}

impl<R> InFlight<R> {
    pub fn fence(&self) -> Option<&Fence> {
        self.fence.as_ref()
    }

    /// The same transfer, which gives `output` in the place of its host memory.
    pub fn giving<O>(mut self, output: O) -> InFlight<O> {
        let source: Box<dyn Send> =
            Box::new((self.output.take().map(self.detach), self.source.take()));
        let (fence, output, source) = (self.fence.take(), Some(output), Some(source));
        let bytes = self.bytes;
        InFlight { fence, output, detach: |_| Box::new(()), source, bytes, finish: None }
    }

    /// Waits, and gives the output if the transfer has succeeded.
    pub fn take(&mut self) -> Result<R> {
        self.fence.iter().try_for_each(Fence::wait)?;
        let output = self.output.take();
        let mut output =
            output.ok_or_else(|| error!(Argument, "this transfer has already given its result"))?;
        if let Some(finish) = self.finish.take() {
            finish(&mut output);
        }
        Ok(output)
    }
}

impl<R> Drop for InFlight<R> {
    fn drop(&mut self) {
        if let Some(fence) = self.fence.as_ref().filter(|fence| !fence.has_ended()) {
            keep_until_ended(fence, (self.output.take().map(self.detach), self.source.take()));
        }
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
        self.in_flight.take()
    }
}

// SAFETY: a shared reference reaches only the event.
unsafe impl<R> Sync for Transfer<'_, R> {}

impl<R> Unpin for Transfer<'_, R> {}

impl<R> Future for Transfer<'_, R> {
    type Output = Result<R>;

    fn poll(mut self: Pin<&mut Self>, task: &mut task::Context<'_>) -> Poll<Result<R>> {
        ready!(Pin::new(&mut self.completion).poll(task))?;
        Poll::Ready(self.in_flight.take())
    }
}

impl<R> Drop for Transfer<'_, R> {
    fn drop(&mut self) {
        let Event { ctx, fence, .. } = &self.completion.event;
        if !fence.has_ended() {
            ctx.pool.discards.add(self.in_flight.bytes, vec![fence.clone()]);
        }
    }
}

debug_as!([R] for Transfer<'_, R>, |transfer| "Transfer({:?})", transfer.event());
