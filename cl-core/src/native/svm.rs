use super::lists::{List, count, pointer};
use crate::quirks::svm_turn;
use crate::{
    Blocking, Cause, Context, Error, Events, MapFlags, MemFlags, MigrationFlags, Queue, Result,
    Status,
};
use std::ffi::c_void;
use std::ptr::{self, NonNull};

impl Context {
    /// Allocates shared virtual memory. An `alignment` of zero suits every built-in type.
    ///
    /// The driver gives no reason for a refusal; it is reported as a failed allocation.
    #[doc(alias = "clSVMAlloc")]
    pub fn svm_alloc(
        &self,
        flags: MemFlags,
        size: usize,
        alignment: u32,
    ) -> Result<NonNull<c_void>> {
        let allocate = entry!(self.version(), clSVMAlloc)?;
        let _turn = svm_turn(self.origin());
        // SAFETY: the context is alive.
        NonNull::new(unsafe { allocate(self.as_raw(), flags.bits(), size, alignment) }).ok_or_else(
            || Error::new("clSVMAlloc", Cause::Status(Status::MEM_OBJECT_ALLOCATION_FAILURE)),
        )
    }

    /// Frees shared virtual memory at once.
    ///
    /// # Safety
    /// `memory` came from this context's [`svm_alloc`](Self::svm_alloc), every command that uses
    /// it has ended, and it is not used again.
    #[doc(alias = "clSVMFree")]
    pub unsafe fn svm_free(&self, memory: NonNull<c_void>) -> Result<()> {
        let free = entry!(self.version(), clSVMFree)?;
        let _turn = svm_turn(self.origin());
        // SAFETY: by the caller's promise.
        unsafe { free(self.as_raw(), memory.as_ptr()) };
        Ok(())
    }
}

impl Queue {
    /// Frees shared virtual memory when the command runs.
    ///
    /// # Safety
    /// Each pointer came from this context's [`svm_alloc`](Context::svm_alloc), and every use of
    /// it is ordered before this command. On NVIDIA, which races with itself, no shared virtual memory
    /// is allocated or freed otherwise while the command may run.
    #[doc(alias = "clEnqueueSVMFree")]
    pub unsafe fn enqueue_svm_free(
        &self,
        memory: &[NonNull<c_void>],
        events: Events<'_>,
    ) -> Result<()> {
        let mut raw: List<_> = memory.iter().map(|memory| memory.as_ptr()).collect();
        let list = if raw.is_empty() { ptr::null_mut() } else { raw.as_mut_ptr() };
        // SAFETY: by the caller's promise; the list matches its count.
        unsafe {
            enqueue!(self, events, clEnqueueSVMFree(count(memory)?, list, None, ptr::null_mut()))
        }
    }

    /// Copies `size` bytes; each side is shared virtual memory or host memory.
    ///
    /// # Safety
    /// Both ranges are valid, apart, and free of conflicting use until the command has ended.
    #[doc(alias = "clEnqueueSVMMemcpy")]
    pub unsafe fn enqueue_svm_copy(
        &self,
        blocking: Blocking,
        to: *mut c_void,
        from: *const c_void,
        size: usize,
        events: Events<'_>,
    ) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe { enqueue!(self, events, clEnqueueSVMMemcpy(blocking as u32, to, from, size)) }
    }

    /// Repeats `pattern`, whose size is a power of two up to 128 bytes, over `size` bytes.
    ///
    /// # Safety
    /// The range is valid, and nothing else uses it until the command has ended.
    #[doc(alias = "clEnqueueSVMMemFill")]
    pub unsafe fn enqueue_svm_fill<T: Copy>(
        &self,
        to: *mut c_void,
        pattern: &T,
        size: usize,
        events: Events<'_>,
    ) -> Result<()> {
        // SAFETY: by the caller's promise; the driver copies the pattern during the call.
        unsafe {
            enqueue!(
                self,
                events,
                clEnqueueSVMMemFill(to, ptr::from_ref(pattern).cast(), size_of::<T>(), size)
            )
        }
    }

    /// Lets the host access coarse-grained memory, from when the command has ended.
    ///
    /// # Safety
    /// The range is this context's shared virtual memory, and no command conflicts with the
    /// mapping until [`enqueue_svm_unmap`](Self::enqueue_svm_unmap).
    #[doc(alias = "clEnqueueSVMMap")]
    pub unsafe fn enqueue_svm_map(
        &self,
        blocking: Blocking,
        flags: MapFlags,
        memory: *mut c_void,
        size: usize,
        events: Events<'_>,
    ) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe {
            enqueue!(self, events, clEnqueueSVMMap(blocking as u32, flags.bits(), memory, size))
        }
    }

    /// Hands mapped memory back to the devices.
    ///
    /// # Safety
    /// `memory` was mapped, and the host has stopped accessing it.
    #[doc(alias = "clEnqueueSVMUnmap")]
    pub unsafe fn enqueue_svm_unmap(&self, memory: *mut c_void, events: Events<'_>) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe { enqueue!(self, events, clEnqueueSVMUnmap(memory)) }
    }

    /// Moves ranges, each a start and a size, to this queue's device or to the host.
    ///
    /// # Safety
    /// The ranges are this context's shared virtual memory, and no unordered command uses them.
    #[doc(alias = "clEnqueueSVMMigrateMem")]
    pub unsafe fn enqueue_svm_migrate(
        &self,
        ranges: &[(*const c_void, usize)],
        flags: MigrationFlags,
        events: Events<'_>,
    ) -> Result<()> {
        let (mut starts, sizes): (List<_>, List<_>) = ranges.iter().copied().unzip();
        // SAFETY: by the caller's promise; both lists match the count.
        unsafe {
            enqueue!(
                self,
                events,
                clEnqueueSVMMigrateMem(
                    count(ranges)?,
                    starts.as_mut_ptr(),
                    pointer(&sizes),
                    flags.bits()
                )
            )
        }
    }
}
