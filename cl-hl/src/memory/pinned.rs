use super::byte_size;
use crate::context::Context;
use crate::error::Result;
use crate::staging::PinnedBlock;
use crate::types::ClType;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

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
    pub(crate) block: Option<PinnedBlock>,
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
        let block = (self.pool.allocate(size, || self.stager.pin(self.device(), padded)))
            .map_err(|error| error.during(format_args!("pinning {size} bytes")))?;
        if misalignment::<T>(&block) > padded - size {
            return Err(error!(
                Driver,
                "the driver's pinned memory at {:p} is not aligned for {}; use a `Vec`",
                block.start(),
                T::LAYOUT
            ));
        }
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
    fn first(&self) -> *mut T {
        let first =
            |block: &PinnedBlock| block.start().wrapping_add(misalignment::<T>(block)).cast();
        self.block.as_ref().map_or(NonNull::dangling().as_ptr(), first)
    }
}

impl<T> Deref for Pinned<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the block holds `len` aligned elements, which accept any bits.
        unsafe { std::slice::from_raw_parts(self.first(), self.len) }
    }
}

impl<T> DerefMut for Pinned<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for `deref`, and nobody else touches the bytes.
        unsafe { std::slice::from_raw_parts_mut(self.first(), self.len) }
    }
}

/// Makes the borrow of the context last until the drop, as a buffer's does.
impl<T> Drop for Pinned<'_, T> {
    fn drop(&mut self) {}
}

impl<T: fmt::Debug> fmt::Debug for Pinned<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self[..].fmt(f)
    }
}
