use super::block::{Address, Block};
use super::{SvmView, SvmViewMut};
use crate::context::Context;
use crate::device::Feature;
use crate::error::Result;
use crate::memory::{Filling, byte_size, fill_with_zeros};
use crate::queue::Queue;
use crate::types::{ClType, element_size};
use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::ptr::NonNull;

/// When the host and the devices see each other's writes to shared virtual memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Grain {
    /// At a mapping, which may copy.
    Coarse,
    /// When a command starts and ends, with no copy.
    Fine,
    /// Also while a kernel runs, through atomics on [`Svm::as_ptr`].
    FineWithAtomics,
}

/// Elements of type `T` in shared virtual memory, which has the same address on the host and the
/// devices and can therefore hold pointers.
///
/// Commands read it through `&` and write it through `&mut`, and are ordered as on a buffer. The
/// host reaches it through [`Queue::map_svm`], whatever its grain. It may be dropped while commands
/// still use it, and is freed after them.
///
/// ```
/// use cl_hl::{Context, Feature, Grain};
///
/// let ctx = Context::new()?;
/// let queue = ctx.queue()?;
/// if ctx.supports(Feature::CoarseSvm)? {
///     let mut x = queue.upload_svm(Grain::Coarse, &[1, 2, 3])?;
///     queue.fill_svm(x.slice_mut(1..)?, 9)?;
///     assert_eq!(*queue.map_svm(&mut x)?, [1, 9, 9]);
/// }
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[doc(alias = "clSVMFree", alias = "clEnqueueSVMFree")]
pub struct Svm<'ctx, T> {
    pub(crate) block: Block<'ctx>,
    element: PhantomData<T>,
}

/// Making shared virtual memory.
impl<'ctx> Queue<'ctx> {
    /// Shared virtual memory with a copy of `data`.
    pub fn upload_svm<T: ClType>(&self, grain: Grain, data: &[T]) -> Result<Svm<'ctx, T>> {
        let mut svm = self.unfilled_svm(grain, data.len())?;
        self.write_svm(&mut svm, data).map(|()| svm)
    }

    /// Shared virtual memory of `len` elements whose bits are all zero.
    #[doc(alias = "clSVMAlloc")]
    pub fn zeros_svm<T: ClType>(&self, grain: Grain, len: usize) -> Result<Svm<'ctx, T>> {
        let svm = self.unfilled_svm(grain, len)?;
        fill_with_zeros(&Filling(self, "fill_svm", svm.block.span()))?;
        Ok(svm)
    }

    /// The caller writes every element before the user sees it.
    fn unfilled_svm<T: ClType>(&self, grain: Grain, len: usize) -> Result<Svm<'ctx, T>> {
        self.ctx.require(match grain {
            Grain::Coarse => Feature::CoarseSvm,
            Grain::Fine => Feature::FineSvm,
            Grain::FineWithAtomics => Feature::SvmAtomics,
        })?;
        let size = byte_size::<T>(self.ctx, len)?;
        Ok(Svm { block: Block::new(self, grain, size, align_of::<T>())?, element: PhantomData })
    }
}

impl<'ctx, T: ClType> Svm<'ctx, T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.block.size / element_size::<T>()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.block.size == 0
    }

    /// The context that the memory belongs to.
    pub fn context(&self) -> &'ctx Context {
        self.block.ctx
    }

    /// The elements in `range`, for reading.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<SvmView<'_, T>> {
        SvmView::from(self).slice(range)
    }

    /// The elements in `range`, for writing.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<SvmViewMut<'_, T>> {
        self.slice(range).map(SvmViewMut)
    }

    /// The address of the first element, on the host and in kernels. Store it as a `u64`, and name
    /// the memory as [`Indirect`](crate::Indirect) in each launch that follows it.
    pub fn as_ptr(&self) -> *mut T {
        self.block.start.0.as_ptr().cast()
    }

    /// Takes over memory from the layer below, and frees it when dropped.
    ///
    /// # Safety
    /// `start` came from this context's `svm_alloc`, and holds `len` aligned, initialised elements.
    /// It is not mapped, no command uses it, and nobody else uses or frees it from now on.
    pub unsafe fn from_core(ctx: &'ctx Context, start: NonNull<T>, len: usize) -> Self {
        let size = len * element_size::<T>();
        let (track, start) = (ctx.pool.track(size), Address(start.cast()));
        Self { block: Block { ctx, track, start, size, guarded: false }, element: PhantomData }
    }
}

impl<T: ClType> fmt::Debug for Svm<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Svm<{}>({} elements)", T::LAYOUT, self.len())
    }
}
