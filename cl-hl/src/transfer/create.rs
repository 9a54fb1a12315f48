use crate::error::Result;
use crate::memory::{
    Access, AsView, AsViewMut, Buffer, Filling, FirstUse, HostAccess, HostBlock, HostMemory, Lease,
    Permissions, byte_size, fill_with_zeros,
};
use crate::queue::Queue;
use crate::types::ClType;
use cl_core::MapFlags;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// The access flags of a new [`Buffer`].
///
/// ```
/// use cl_hl::{Access, Context, HostAccess};
///
/// let ctx = Context::new()?;
/// let queue = ctx.queue()?;
/// let weights = queue.buffer().kernel_access(Access::ReadOnly).host_access(HostAccess::None).upload(&[0.5f32])?;
/// assert!(queue.download(&weights).is_err());
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct BufferBuilder<'q, 'ctx> {
    queue: &'q Queue<'ctx>,
    permissions: Permissions,
}

/// Making buffers.
impl<'ctx> Queue<'ctx> {
    /// A buffer with a copy of `data`.
    pub fn upload<T: ClType>(&self, data: &[T]) -> Result<Buffer<'ctx, T>> {
        self.buffer().upload(data)
    }

    /// A buffer of `len` elements whose bits are all zero.
    #[doc(alias = "clCreateBuffer")]
    pub fn zeros<T: ClType>(&self, len: usize) -> Result<Buffer<'ctx, T>> {
        self.buffer().zeros(len)
    }

    /// A buffer of `len` elements, without the cost of filling it.
    ///
    /// # Safety
    /// No element is read, by the host or a kernel, before it has been written.
    pub unsafe fn uninit<T: ClType>(&self, len: usize) -> Result<Buffer<'ctx, T>> {
        // SAFETY: by the caller's promise.
        unsafe { self.buffer().uninit(len) }
    }

    /// Starts a buffer with access flags, or over host memory.
    pub fn buffer(&self) -> BufferBuilder<'_, 'ctx> {
        BufferBuilder { queue: self, permissions: Permissions::default() }
    }

    /// Ends a buffer and returns its contents. One made [`over`](BufferBuilder::over) host memory
    /// gives that memory back without a copy, unless the driver cannot let go of it yet: while a
    /// queue waits for a user event, or while the handle is retained elsewhere.
    pub fn take_host_memory<T: ClType>(&self, buffer: Buffer<'_, T>) -> Result<HostMemory<T>> {
        let Some(block) = buffer.lease.host.clone().filter(|_| !buffer.is_empty()) else {
            let mut copy = HostMemory::zeros(buffer.len())?;
            return self.read(&buffer, &mut copy).map(|()| copy);
        };
        self.ctx.check_owns(buffer.context(), "the buffer")?;
        // Only a mapping brings the host's copy up to date.
        drop(self.begin_mapping(buffer.as_view(), MapFlags::READ)?);
        // Not a marker: with nothing left to wait for, it would wait for the whole queue.
        let track = &buffer.lease.track;
        track.end_mapping()?;
        track.unfinished().iter().try_for_each(|stamp| stamp.wait())?;
        self.ctx.verdict()?;

        let may_be_held = buffer.lease.exposed.load(Relaxed)
            || self.ctx.shared.gates.any_unset()
            || self.ctx.shared.quirks.kernels_keep_arguments;
        let patience = if may_be_held { Duration::ZERO } else { Duration::from_secs(1) };
        let len = buffer.len();
        drop(buffer);
        // SAFETY: the block was behind these elements, and every command on them has ended.
        unsafe { HostMemory::reclaim(block, len, patience) }
    }
}

impl<'ctx> BufferBuilder<'_, 'ctx> {
    /// Limits what kernels may do with the buffer.
    pub fn kernel_access(mut self, access: Access) -> Self {
        self.permissions.kernel = access;
        self
    }

    /// Limits what the host may do with the buffer once it is made.
    pub fn host_access(mut self, access: HostAccess) -> Self {
        self.permissions.host = access;
        self
    }

    /// See [`Queue::upload`].
    pub fn upload<T: ClType>(self, data: &[T]) -> Result<Buffer<'ctx, T>> {
        // SAFETY: every element is written below, or the buffer is dropped.
        let mut buffer = unsafe { self.scratch(data.len()) }?;
        match self.permissions.host {
            HostAccess::ReadWrite | HostAccess::WriteOnly => self.queue.write(&mut buffer, data)?,
            HostAccess::ReadOnly | HostAccess::None => {
                self.queue.copy(&mut buffer, &self.queue.upload(data)?)?
            }
        }
        Ok(buffer)
    }

    /// See [`Queue::zeros`].
    pub fn zeros<T: ClType>(self, len: usize) -> Result<Buffer<'ctx, T>> {
        // SAFETY: every element is written below, or the buffer is dropped.
        let mut buffer = unsafe { self.scratch(len) }?;
        fill_with_zeros(&Filling(self.queue, "fill", buffer.as_view_mut().span))?;
        Ok(buffer)
    }

    /// See [`Queue::uninit`].
    ///
    /// # Safety
    /// No element is read, by the host or a kernel, before it has been written.
    pub unsafe fn uninit<T: ClType>(self, len: usize) -> Result<Buffer<'ctx, T>> {
        self.lease::<T>(len, None, FirstUse::AnyQueue).map(Buffer::new)
    }

    /// [`uninit`](Self::uninit) for a buffer whose first command comes on this queue, which lets it
    /// take memory that the queue is still using.
    ///
    /// # Safety
    /// As for `uninit`.
    pub(crate) unsafe fn scratch<T: ClType>(self, len: usize) -> Result<Buffer<'ctx, T>> {
        self.lease::<T>(len, None, FirstUse::ThisQueue).map(Buffer::new)
    }

    /// A buffer that owns `memory` and works in it, with no copy on devices that share the host's
    /// memory. [`Queue::take_host_memory`] gives it back.
    pub fn over<T: ClType>(self, memory: HostMemory<T>) -> Result<Buffer<'ctx, T>> {
        self.lease::<T>(memory.len(), Some(memory.block), FirstUse::AnyQueue).map(Buffer::new)
    }

    fn lease<T: ClType>(
        self,
        len: usize,
        host: Option<Arc<HostBlock>>,
        first_use: FirstUse,
    ) -> Result<Lease<'ctx>> {
        Lease::new(
            self.queue,
            byte_size::<T>(self.queue.ctx, len)?,
            self.permissions,
            host,
            first_use,
        )
    }
}
