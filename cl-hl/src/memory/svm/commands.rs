use super::view::{SvmView, SvmViewMut};
use crate::context::Queue;
use crate::error::Result;
use crate::memory::transfer::MappedMut;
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
        self.map_span_mut(svm.into().0.0)
    }

    /// Copies between shared virtual memory of the same length, without waiting.
    #[doc(alias = "clEnqueueSVMMemcpy")]
    pub fn copy_svm<'a, 'b, T: ClType>(
        &self,
        to: impl Into<SvmViewMut<'a, T>>,
        from: impl Into<SvmView<'b, T>>,
    ) -> Result<()> {
        self.copy_span::<T>(to.into().0.span(), from.into().span, None)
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
