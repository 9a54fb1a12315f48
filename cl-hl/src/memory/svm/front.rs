use super::view::{SvmView, SvmViewMut};
use crate::context::Queue;
use crate::device::Feature;
use crate::driver::{Object, Permissions};
use crate::error::Result;
use crate::memory::contents::{Contents, Owned, Zeros};
use crate::memory::fronts::{lengths, parts};
use crate::memory::lease::{Lease, byte_size, room_for};
use crate::memory::transfer::{HostSource, Transfer};
use crate::types::{ClType, element_size};
use cl_core::MemFlags;
use std::marker::PhantomData;
use std::ops::RangeBounds;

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
#[doc(alias = "clSVMFree")]
pub struct Svm<'ctx, T> {
    pub(crate) lease: Lease<'ctx>,
    pub(crate) element: PhantomData<T>,
}

/// Making shared virtual memory.
impl<'ctx> Queue<'ctx> {
    /// Shared virtual memory with a copy of `data`.
    pub fn upload_svm<T: ClType>(&self, grain: Grain, data: &[T]) -> Result<Svm<'ctx, T>> {
        self.make_svm(grain, data.len(), data).map(|(svm, ())| svm)
    }

    /// Starts an [`upload_svm`](Self::upload_svm), and gives the memory when the data is there.
    pub fn upload_svm_async<T: ClType>(
        &self,
        grain: Grain,
        data: impl HostSource<T>,
    ) -> Result<Transfer<'ctx, Svm<'ctx, T>>> {
        let (svm, write) = self.make_svm(grain, data.elements().len(), Owned(data))?;
        self.future(write.giving(svm))
    }

    /// Shared virtual memory of `len` elements whose bits are all zero.
    #[doc(alias = "clSVMAlloc")]
    pub fn zeros_svm<T: ClType>(&self, grain: Grain, len: usize) -> Result<Svm<'ctx, T>> {
        self.make_svm(grain, len, Zeros).map(|(svm, ())| svm)
    }

    fn make_svm<T: ClType, C: Contents<T>>(
        &self,
        grain: Grain,
        len: usize,
        contents: C,
    ) -> Result<(Svm<'ctx, T>, C::Pending)> {
        let (ctx, align, fine) = (self.ctx, align_of::<T>(), MemFlags::SVM_FINE_GRAIN_BUFFER);
        let (feature, flags) = match grain {
            Grain::Coarse => (Feature::CoarseSvm, MemFlags::empty()),
            Grain::Fine => (Feature::FineSvm, fine),
            Grain::FineWithAtomics => (Feature::SvmAtomics, fine | MemFlags::SVM_ATOMICS),
        };
        ctx.require(feature)?;
        let size = byte_size::<T>(ctx, len)?;
        let make = || Object::svm(&ctx.driver, flags, room_for(ctx, size).1, align);
        let (resource, device) = (ctx.pool.allocate(size, make), self.device());
        let resource = during!(resource, "allocating {size} bytes of shared memory on {device}")?;
        if let Some(start) = resource.svm_address().filter(|it| !it.cast::<T>().is_aligned()) {
            return Err(error!(
                Driver,
                "the driver's shared virtual memory at {start:p} is not aligned to {align} bytes"
            ));
        }
        let lease = Lease::of(ctx, resource).showing(self, size, Permissions::default())?;
        let pending = contents.store(self, lease.span())?;
        Ok((Svm { lease, element: PhantomData }, pending))
    }
}

lengths!(['ctx] Svm<'ctx, T>, |svm| svm.lease.span());

impl<'ctx, T: ClType> Svm<'ctx, T> {
    /// The elements in `range`, for reading.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<SvmView<'_, T>> {
        SvmView::from(self).slice(range)
    }

    /// The elements in `range`, for writing.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<SvmViewMut<'_, T>> {
        self.lease.exclusive().slice(range, element_size::<T>()).map(SvmViewMut::new)
    }

    /// The address of the first element, on the host and in kernels. Store it as a `u64`, and name
    /// the memory as [`Indirect`](crate::Indirect) in each launch that follows it.
    pub fn as_ptr(&self) -> *mut T {
        self.lease.svm_address().map_or(std::ptr::null_mut(), |start| start.as_ptr().cast())
    }
}

debug_as!([T: ClType] for Svm<'_, T>, |svm| "Svm<{}>({} elements)", T::LAYOUT, svm.len());

parts!([T: ClType] [T] Svm, SvmView, SvmViewMut, |svm| svm.lease.span(), svm.lease.exclusive());
