use crate::context::Context;
use crate::engine::{GUARD_SIZE, Held};
use crate::error::Result;
use crate::types::{ClType, element_size};
use cl_core::{Mem, MemFlags};
use parking_lot::{Condvar, Mutex};
use std::alloc::Layout;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::time::Duration;

/// More than any device asks for, and what integrated GPUs need to avoid a copy.
const PAGE: usize = 4096;

/// Host memory that is aligned for a device, so that a buffer can use it in place. It derefs to a
/// slice.
///
/// ```
/// let ctx = cl_hl::Context::new()?;
/// let queue = ctx.queue()?;
/// let mut buffer = queue.buffer().over(cl_hl::HostMemory::from_slice(&[1u32, 2, 3])?)?;
/// queue.fill(&mut buffer.slice_mut(1..)?, 9)?;
/// assert_eq!(*queue.take_host_memory(buffer)?, [1, 9, 9]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[doc(alias = "CL_MEM_USE_HOST_PTR")]
pub struct HostMemory<T> {
    /// No driver has it, and nobody else touches its bytes.
    pub(crate) block: Arc<HostBlock>,
    len: usize,
    element: PhantomData<T>,
}

/// Page-aligned bytes, with room for a guard at the end.
pub(crate) struct HostBlock {
    start: NonNull<u8>,
    layout: Layout,
    /// A driver's buffer lies over it.
    lent: Mutex<bool>,
    returned: Condvar,
}

// SAFETY: the block owns its bytes, and hands out no references to them.
unsafe impl Send for HostBlock {}
// SAFETY: as for `Send`.
unsafe impl Sync for HostBlock {}

impl<T: ClType> HostMemory<T> {
    /// `len` elements whose bits are all zero.
    pub fn zeros(len: usize) -> Result<Self> {
        let size =
            len.checked_mul(element_size::<T>()).and_then(|size| size.checked_add(GUARD_SIZE));
        let layout =
            size.and_then(|size| Layout::from_size_align(size, PAGE.max(align_of::<T>())).ok());
        let block = layout.and_then(|layout| {
            // SAFETY: the size is not zero.
            Some((NonNull::new(unsafe { std::alloc::alloc_zeroed(layout) })?, layout))
        });
        let (start, layout) = block.ok_or_else(|| {
            error!(OutOfMemory, "the host cannot allocate {len} elements of {}", T::LAYOUT)
        })?;
        let block = Arc::new(HostBlock {
            start,
            layout,
            lent: Mutex::new(false),
            returned: Condvar::new(),
        });
        Ok(Self { block, len, element: PhantomData })
    }

    /// A copy of `data`.
    pub fn from_slice(data: &[T]) -> Result<Self> {
        let mut memory = Self::zeros(data.len())?;
        memory.copy_from_slice(data);
        Ok(memory)
    }

    /// Takes a block back from a buffer that has been dropped, or a copy of it if the driver or the
    /// user still has the buffer after `patience`.
    ///
    /// # Safety
    /// The block holds `len` aligned elements, and no command writes it any more.
    pub(crate) unsafe fn reclaim(
        block: Arc<HostBlock>,
        len: usize,
        patience: Duration,
    ) -> Result<Self> {
        let mut lent = block.lent.lock();
        block.returned.wait_while_for(&mut lent, |lent| *lent, patience);
        let is_ours = !*lent;
        drop(lent);
        let memory = Self { block, len, element: PhantomData };
        if is_ours { Ok(memory) } else { Self::from_slice(&memory) }
    }
}

impl HostBlock {
    /// A driver's buffer over the first `size` bytes, which keeps the block alive.
    pub(super) fn lend(
        self: &Arc<Self>,
        ctx: &Context,
        flags: MemFlags,
        size: usize,
    ) -> Result<Held<Mem>> {
        if !self.layout.align().is_multiple_of(ctx.alignment) || size > self.layout.size() {
            return Err(error!(
                Unsupported,
                "{} needs host memory aligned to {} bytes",
                ctx.device(),
                ctx.alignment
            ));
        }
        *self.lent.lock() = true;
        let bytes = ptr::slice_from_raw_parts_mut(self.start.as_ptr(), size);
        // SAFETY: the bytes are aligned, and the callback below keeps them until the driver is done.
        let mem = ctx.shared.hold(unsafe {
            ctx.as_core().create_buffer_with_host(flags | MemFlags::USE_HOST_PTR, bytes)
        }?);
        let block = Arc::clone(self);
        let registered = mem.on_destroyed(move || {
            *block.lent.lock() = false;
            block.returned.notify_all();
        });
        // Nothing else will tell when the driver is done.
        registered.inspect_err(|_| std::mem::forget(Arc::clone(self)))?;
        Ok(mem)
    }
}

impl Drop for HostBlock {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout, and a driver that has it has a share of it.
        unsafe { std::alloc::dealloc(self.start.as_ptr(), self.layout) };
    }
}

impl<T> Deref for HostMemory<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the block holds `len` aligned elements, which accept any bits.
        unsafe { std::slice::from_raw_parts(self.block.start.as_ptr().cast(), self.len) }
    }
}

impl<T> DerefMut for HostMemory<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for `deref`, and nobody else touches the bytes.
        unsafe { std::slice::from_raw_parts_mut(self.block.start.as_ptr().cast(), self.len) }
    }
}

impl<T: fmt::Debug> fmt::Debug for HostMemory<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self[..].fmt(f)
    }
}
