use super::front::Buffer;
use crate::context::Queue;
use crate::driver::{Access, HostAccess, Permissions};
use crate::error::Result;
use crate::memory::contents::{Contents, Owned, Zeros};
use crate::memory::host::HostMemory;
use crate::memory::lease::{FirstUse, Lease, byte_size};
use crate::memory::transfer::{HostSource, Transfer};
use crate::types::ClType;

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

    /// Starts copying `data` into a new buffer. To issue commands on the buffer before the copy has
    /// ended, use [`write_async`](Self::write_async).
    pub fn upload_async<T: ClType>(
        &self,
        data: impl HostSource<T>,
    ) -> Result<Transfer<'ctx, Buffer<'ctx, T>>> {
        let (buffer, write) = self.buffer().make(data.elements().len(), Owned(data))?;
        self.future(write.giving(buffer))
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

    /// A buffer of `size` bytes between two commands on this queue.
    pub(in crate::memory) fn temporary<T: ClType>(
        &self,
        size: usize,
        contents: impl Contents<T>,
    ) -> Result<Lease<'ctx>> {
        self.buffer().make(size / size_of::<T>(), contents).map(|(buffer, _)| buffer.lease)
    }

    /// Starts a buffer with access flags, or over host memory.
    pub fn buffer(&self) -> BufferBuilder<'_, 'ctx> {
        BufferBuilder { queue: self, permissions: Permissions::default() }
    }

    /// Ends a buffer and returns its contents. One made [`over`](BufferBuilder::over) host memory
    /// gives that memory back without a copy, unless the driver cannot let go of it yet: while a
    /// queue waits for a user event, or while the handle is retained elsewhere.
    pub fn take_host_memory<T: ClType>(&self, buffer: Buffer<'_, T>) -> Result<HostMemory<T>> {
        HostMemory::reclaim(self, buffer.lease)
    }
}

impl<'ctx> BufferBuilder<'_, 'ctx> {
    setters! { self;
        /// Limits what kernels may do with the buffer.
        fn kernel_access(access: Access) => self.permissions.kernel = access;
        /// Limits what the host may do with the buffer once it is made.
        fn host_access(access: HostAccess) => self.permissions.host = access;
    }

    /// See [`Queue::upload`].
    pub fn upload<T: ClType>(self, data: &[T]) -> Result<Buffer<'ctx, T>> {
        self.make(data.len(), data).map(|(buffer, ())| buffer)
    }

    /// See [`Queue::zeros`].
    pub fn zeros<T: ClType>(self, len: usize) -> Result<Buffer<'ctx, T>> {
        self.make(len, Zeros).map(|(buffer, ())| buffer)
    }

    /// See [`Queue::uninit`].
    ///
    /// # Safety
    /// No element is read, by the host or a kernel, before it has been written.
    pub unsafe fn uninit<T: ClType>(self, len: usize) -> Result<Buffer<'ctx, T>> {
        // SAFETY: by the caller's promise.
        unsafe { self.unwritten(len, FirstUse::AnyQueue) }
    }

    /// A buffer that owns `memory` and works in it, with no copy on devices that share the host's
    /// memory. [`Queue::take_host_memory`] gives it back.
    pub fn over<T: ClType>(self, memory: HostMemory<T>) -> Result<Buffer<'ctx, T>> {
        memory.lend(self.queue, self.permissions).map(Buffer::new)
    }

    fn make<T: ClType, C: Contents<T>>(
        self,
        len: usize,
        contents: C,
    ) -> Result<(Buffer<'ctx, T>, C::Pending)> {
        // SAFETY: every kind of contents is stored in all of a span, or is an error.
        let buffer = unsafe { self.unwritten::<T>(len, FirstUse::ThisQueue) }?;
        contents.store(self.queue, buffer.lease.span()).map(|pending| (buffer, pending))
    }

    /// With `FirstUse::ThisQueue` it may take memory that the queue is still using.
    ///
    /// # Safety
    /// As for [`uninit`](Self::uninit).
    pub(crate) unsafe fn unwritten<T: ClType>(
        self,
        len: usize,
        first_use: FirstUse,
    ) -> Result<Buffer<'ctx, T>> {
        let size = byte_size::<T>(self.queue.ctx, len)?;
        // SAFETY: by the caller's promise.
        unsafe { Lease::buffer(self.queue, size, self.permissions, first_use) }.map(Buffer::new)
    }
}
