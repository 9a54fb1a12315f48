//! Host memory of our own that devices can use: in place, or at the full speed of their bus.

use super::lease::{Lease, byte_size, room_for};
use super::transfer::{Owner, SoleOwner, owner};
use crate::context::{Context, Queue};
use crate::driver::{GUARD_SIZE, Handle, Object, Permissions};
use crate::engine::PinnedBlock;
use crate::error::Result;
use crate::lock::{Mutex, rank};
use crate::types::{ClType, element_size};
use cl_core::MemFlags;
use parking_lot::Condvar;
use std::alloc::Layout;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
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
    block: Arc<HostBlock>,
    len: usize,
    element: PhantomData<T>,
}

/// Page-aligned bytes, with room for a guard at the end.
struct HostBlock {
    start: NonNull<u8>,
    layout: Layout,
    /// A driver's buffer lies over it.
    lent: Mutex<rank::Leaf, bool>,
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
        let (lent, returned) = Default::default();
        let block = Arc::new(HostBlock { start, layout, lent, returned });
        Ok(Self { block, len, element: PhantomData })
    }

    /// A copy of `data`.
    pub fn from_slice(data: &[T]) -> Result<Self> {
        let mut memory = Self::zeros(data.len())?;
        memory.copy_from_slice(data);
        Ok(memory)
    }

    /// A buffer over this memory. The library hands it back, whatever the user may do with it.
    pub(super) fn lend<'ctx>(
        self,
        queue: &Queue<'ctx>,
        permissions: Permissions,
    ) -> Result<Lease<'ctx>> {
        let (ctx, size) = (queue.ctx, byte_size::<T>(queue.ctx, self.len)?);
        let capacity = room_for(ctx, size).1;
        let lend = || self.block.lend(ctx, permissions.kernel.flags(), capacity);
        let buffer = ctx.pool.allocate(capacity, lend);
        let mut buffer = during!(buffer, "allocating {size} bytes on {}", queue.device())?;
        buffer.host = Some(self.block);
        Lease::of(ctx, buffer).showing(queue, size, permissions)
    }

    /// Ends a buffer, and takes its memory back if that was lent. If the driver or the user still has
    /// the buffer after a while, or it never was host memory, this is a copy.
    pub(super) fn reclaim(queue: &Queue<'_>, mut buffer: Lease<'_>) -> Result<Self> {
        let (ctx, len) = (queue.ctx, buffer.size() / element_size::<T>());
        let block = buffer.host.clone().and_then(|host| host.downcast::<HostBlock>().ok());
        let Some(block) = block.filter(|it| len > 0 && it.start.cast::<T>().is_aligned()) else {
            let mut copy = Self::zeros(len)?;
            return queue.read_span(buffer.span(), &mut copy, None).map(|()| copy);
        };
        // Only a mapping brings the host's copy up to date.
        queue.refresh_host_memory(buffer.exclusive())?;
        // Not a marker: with nothing left to wait for, it would wait for the whole queue.
        buffer.end_mapping()?;
        buffer.hazards.unfinished().iter().try_for_each(|fence| fence.wait())?;
        ctx.verdict([])?;
        let is_let_go = ctx.driver.destroys_promptly() && !buffer.is_exposed.load(Relaxed);
        drop(buffer);
        let mut lent = block.lent.lock();
        block.returned.wait_while_for(
            &mut lent.inner,
            |lent| *lent,
            Duration::from_secs(is_let_go.into()),
        );
        let is_ours = !*lent;
        drop(lent);
        let memory = Self { block, len, element: PhantomData };
        if is_ours { Ok(memory) } else { Self::from_slice(&memory) }
    }
}

impl HostBlock {
    /// A driver's buffer over the first `size` bytes, which keeps the block alive.
    fn lend(self: &Arc<Self>, ctx: &Context, flags: MemFlags, size: usize) -> Result<Object> {
        let (device, alignment) = (ctx.device(), ctx.driver.alignment);
        let fits = self.layout.align().is_multiple_of(alignment) && size <= self.layout.size();
        refuse_if!(!fits, Unsupported, "{device} needs host memory aligned to {alignment} bytes");
        *self.lent.lock() = true;
        let (flags, bytes) = (
            flags | MemFlags::USE_HOST_PTR,
            ptr::slice_from_raw_parts_mut(self.start.as_ptr(), size),
        );
        // SAFETY: the bytes are aligned, and the callback below keeps them until the driver is done.
        let mem = unsafe { ctx.as_core().create_buffer_with_host(flags, bytes) }?;
        // SAFETY: it has just been made in this context, with this size.
        let buffer = unsafe { Object::adopt(&ctx.driver, Handle::Buffer(mem), size) };
        let block = Arc::clone(self);
        let registered = buffer.mem().on_destroyed(move || {
            *block.lent.lock() = false;
            block.returned.notify_all();
        });
        // Nothing else will tell when the driver is done.
        registered.inspect_err(|_| std::mem::forget(Arc::clone(self)))?;
        Ok(buffer)
    }
}

impl Drop for HostBlock {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout, and a driver that has it has a share of it.
        unsafe { std::alloc::dealloc(self.start.as_ptr(), self.layout) };
    }
}

/// Host memory that a device copies to and from at the full speed of its bus, and without the
/// host's help, so that asynchronous transfers overlap with other work. It derefs to a slice.
///
/// Every transfer takes it, or any part of it, in place of a plain slice or `Vec`. Pinning is slow,
/// so make it once and use it often.
///
/// ```
/// let ctx = cl_hl::Context::new()?;
/// let queue = ctx.queue()?;
/// let mut host = ctx.pinned_zeros::<f32>(4)?;
/// host[..2].copy_from_slice(&[1.0, 2.0]);
/// let x = queue.upload(&host[..2])?;
/// queue.read(&x, &mut host[2..])?;
/// assert_eq!(*host, [1.0, 2.0, 1.0, 2.0]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[doc(alias = "CL_MEM_ALLOC_HOST_PTR", alias = "page-locked")]
pub struct Pinned<'ctx, T> {
    /// Holds `len` elements from its first aligned address on. There is none if that is no bytes.
    block: Option<PinnedBlock>,
    len: usize,
    marker: PhantomData<(&'ctx Context, T)>,
}

/// Pinned host memory.
impl Context {
    /// `len` elements of [`Pinned`] memory whose bits are all zero.
    pub fn pinned_zeros<T: ClType>(&self, len: usize) -> Result<Pinned<'_, T>> {
        let size = byte_size::<T>(self, len)?;
        if size == 0 {
            return Ok(Pinned { block: None, len, marker: PhantomData });
        }
        // Some drivers align a mapping only as `malloc` does.
        let padded = if align_of::<T>() > 16 { size + align_of::<T>() } else { size };
        let block = self.pool.make_room_for(size, || self.stager.pin(0, padded));
        let block = during!(block, "pinning {size} bytes")?;
        refuse_if!(
            misalignment::<T>(&block) > padded - size,
            Driver,
            "the driver's pinned memory at {:p} is not aligned for {}; use a `Vec`",
            block.start(),
            T::LAYOUT
        );
        // SAFETY: the block has this size, and nobody else knows it.
        unsafe { block.start().write_bytes(0, padded) };
        Ok(Pinned { block: Some(block), len, marker: PhantomData })
    }

    /// A copy of `data` in [`Pinned`] memory.
    pub fn pinned_from_slice<T: ClType>(&self, data: &[T]) -> Result<Pinned<'_, T>> {
        let mut pinned = self.pinned_zeros(data.len())?;
        pinned.copy_from_slice(data);
        Ok(pinned)
    }
}

/// The bytes before the block's first address that suits a `T`.
fn misalignment<T>(block: &PinnedBlock) -> usize {
    block.start().addr().wrapping_neg() % align_of::<T>()
}

impl<T> Pinned<'_, T> {
    fn all(&self) -> *mut [T] {
        let first =
            |block: &PinnedBlock| block.start().wrapping_add(misalignment::<T>(block)).cast();
        let first = self.block.as_ref().map_or(NonNull::dangling().as_ptr(), first);
        ptr::slice_from_raw_parts_mut(first, self.len)
    }
}

impl<T> HostMemory<T> {
    fn all(&self) -> *mut [T] {
        ptr::slice_from_raw_parts_mut(self.block.start.as_ptr().cast(), self.len)
    }
}

/// Makes the borrow of the context last until the drop, as a buffer's does.
impl<T> Drop for Pinned<'_, T> {
    fn drop(&mut self) {}
}

macro_rules! slices {
    ($($memory:ty),*) => {$(
        // SAFETY: the block holds `len` aligned elements, which accept any bits and are ours alone.
        deref_to!([T] $memory => [T], |it| unsafe { &*it.all() }, unsafe { &mut *it.all() });
        print_as!(Debug [T: Debug] for $memory, |memory, f| memory[..].fmt(f));
    )*};
}

slices!(HostMemory<T>, Pinned<'_, T>);
// SAFETY: in both the elements are in the block, which owns them and shares them with nobody.
owner!(unsafe sole HostMemory<T>, |memory| memory.block);
owner!(unsafe sole Pinned<'_, T>, |mut pinned| pinned.block.take());
