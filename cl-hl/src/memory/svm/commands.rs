use super::view::{SvmView, SvmViewMut};
use crate::context::Queue;
use crate::driver::HostSlice;
use crate::error::Result;
use crate::memory::transfer::{HostSource, HostTarget, MappedMut, Scope, Transfer};
use crate::types::ClType;

/// Shared virtual memory. Each command takes a borrowed [`Svm`](crate::Svm) or a slice of one.
impl Queue<'_> {
    /// The elements as a host slice. This blocks until earlier commands on the memory have ended,
    /// and none can be issued while the guard lives.
    #[doc(alias = "clEnqueueSVMMap", alias = "clEnqueueSVMUnmap")]
    pub fn map_svm<'a, T: ClType>(
        &self,
        svm: impl Into<SvmViewMut<'a, T>>,
    ) -> Result<MappedMut<'a, T>> {
        self.map_span_mut(svm.into().0)
    }

    /// Copies from a host slice of the same length, and returns when the data is there.
    pub fn write_svm<'a, T: ClType>(
        &self,
        to: impl Into<SvmViewMut<'a, T>>,
        from: &[T],
    ) -> Result<()> {
        self.write_span(to.into().0.span(), from, None)
    }

    /// Copies into a host slice of the same length, and returns when the data is there.
    pub fn read_svm<'a, T: ClType>(
        &self,
        from: impl Into<SvmView<'a, T>>,
        to: &mut [T],
    ) -> Result<()> {
        self.read_span(from.into().0, to, None)
    }

    /// The contents of shared virtual memory.
    pub fn download_svm<'a, T: ClType>(&self, from: impl Into<SvmView<'a, T>>) -> Result<Vec<T>> {
        self.download_span(from.into().0)
    }

    /// Copies between shared virtual memory of the same length, without waiting.
    #[doc(alias = "clEnqueueSVMMemcpy")]
    pub fn copy_svm<'a, 'b, T: ClType>(
        &self,
        to: impl Into<SvmViewMut<'a, T>>,
        from: impl Into<SvmView<'b, T>>,
    ) -> Result<()> {
        self.copy_span::<T>(to.into().0.span(), from.into().0, None)
    }

    /// Sets every element, without waiting.
    #[doc(alias = "clEnqueueSVMMemFill")]
    pub fn fill_svm<'a, T: ClType>(
        &self,
        to: impl Into<SvmViewMut<'a, T>>,
        value: T,
    ) -> Result<()> {
        self.fill_span(to.into().0.span(), value)
    }
}

/// Transfers of shared virtual memory that return at once, as [`write_async`](Self::write_async)
/// and its kin do.
impl<'ctx> Queue<'ctx> {
    /// Starts a [`write_svm`](Self::write_svm), and gives `from` back.
    pub fn write_svm_async<'a, T: ClType, H: HostSource<T>>(
        &self,
        to: impl Into<SvmViewMut<'a, T>>,
        from: H,
    ) -> Result<Transfer<'ctx, H>> {
        self.future(self.start_write(to.into().0.span(), from)?)
    }

    /// Starts a [`read_svm`](Self::read_svm), and gives `to` back.
    pub fn read_svm_async<'a, T: ClType, H: HostTarget<T>>(
        &self,
        from: impl Into<SvmView<'a, T>>,
        to: H,
    ) -> Result<Transfer<'ctx, H>> {
        self.future(self.start_read(from.into().0, to)?)
    }

    /// Starts a [`download_svm`](Self::download_svm).
    pub fn download_svm_async<'a, T: ClType>(
        &self,
        from: impl Into<SvmView<'a, T>>,
    ) -> Result<Transfer<'ctx, Vec<T>>> {
        self.future(self.start_download(from.into().0)?)
    }
}

impl<'scope> Scope<'scope, '_> {
    /// Starts a [`Queue::write_svm`]. The shared memory is borrowed for this call only.
    pub fn write_svm<'a, T: ClType>(
        &'scope self,
        queue: &Queue<'_>,
        to: impl Into<SvmViewMut<'a, T>>,
        from: &'scope [T],
    ) -> Result<()> {
        self.start(queue, to.into().0.span(), HostSlice::source(from), None)
    }

    /// Starts a [`Queue::read_svm`]. The shared memory is borrowed for this call only.
    pub fn read_svm<'a, T: ClType>(
        &'scope self,
        queue: &Queue<'_>,
        from: impl Into<SvmView<'a, T>>,
        to: &'scope mut [T],
    ) -> Result<()> {
        self.start(queue, from.into().0, HostSlice::target(to), None)
    }
}
