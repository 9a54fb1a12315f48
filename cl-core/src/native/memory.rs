//! What buffers, images and pipes have in common, and pipes themselves.

use super::lists::{List, count, pointer};
use crate::callback::{give, on_destroyed};
use crate::{
    Context, Error, Events, Mem, MemFlags, MemType, MigrationFlags, Queue, Result, Status, info,
};
use cl_sys::cl_mem;
use std::ffi::c_void;

/// Calls an entry point that makes a memory object from `$parent`.
macro_rules! create_mem {
    ($parent:expr, $name:ident($($argument:expr),* $(,)?)) => {
        create!($parent.origin(), $name($parent.as_raw(), $($argument),*))
            .map(|raw| {
                let kin = $crate::quirks::sub_buffers::Kin::of_new(raw, $parent.origin());
                $crate::Mem::own(raw, $parent.origin(), kin)
            })
    };
}
pub(super) use create_mem;

pub(super) fn raw_list(objects: &[&Mem]) -> List<cl_mem> {
    objects.iter().map(|mem| mem.as_raw()).collect()
}

impl Context {
    /// A pipe that holds up to `packets` packets of `packet_size` bytes, less than 2 GiB in all.
    #[doc(alias = "clCreatePipe")]
    pub fn create_pipe(&self, flags: MemFlags, packet_size: u32, packets: u32) -> Result<Mem> {
        // Drivers work out the size in 32 bits.
        if i32::try_from(u64::from(packet_size) * u64::from(packets)).is_err() {
            return Error::bad_input("clCreatePipe", "the packets take 2 GiB or more");
        }
        // SAFETY: there are no properties, and the new pipe comes with one reference.
        unsafe {
            create_mem!(self, clCreatePipe(flags.bits(), packet_size, packets, std::ptr::null()))
        }
    }
}

impl Mem {
    query! {
        /// Answers a query from [`info::mem`].
        #[doc(alias = "clGetMemObjectInfo")]
        info(): Self = clGetMemObjectInfo()
    }

    query! {
        /// Answers a query from [`info::pipe`].
        #[doc(alias = "clGetPipeInfo")]
        pipe_info(): info::OfPipe = clGetPipeInfo()
    }

    /// Refuses an object of the wrong kind, which Oclgrind would read as one of the right kind.
    pub(super) fn check_kind(&self, call: &'static str, fits: fn(MemType) -> bool) -> Result<()> {
        if fits(self.info(info::mem::TYPE)?) {
            Ok(())
        } else {
            Status::INVALID_MEM_OBJECT.check(call)
        }
    }

    /// Calls `callback`, on any thread, when the driver destroys the object. Only then is host
    /// memory behind `USE_HOST_PTR` free. It must not block.
    #[doc(alias = "clSetMemObjectDestructorCallback")]
    pub fn on_destroyed<F: FnOnce() + Send + 'static>(&self, callback: F) -> Result<()> {
        let Some(callback) = self.keep_callback(callback) else { return Ok(()) };
        // SAFETY: the driver calls back once, with `data`.
        give(callback, |data| unsafe {
            call!(
                self.origin(),
                clSetMemObjectDestructorCallback(
                    self.as_raw(),
                    Some(on_destroyed::<cl_mem, F>),
                    data
                )
            )
        })
    }
}

impl Queue {
    /// Ends a mapping of a buffer or image.
    ///
    /// # Safety
    /// `mapped` came from mapping `mem`, and is not used again.
    #[doc(alias = "clEnqueueUnmapMemObject")]
    pub unsafe fn enqueue_unmap(
        &self,
        mem: &Mem,
        mapped: *mut c_void,
        events: Events<'_>,
    ) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe { enqueue!(self, events, clEnqueueUnmapMemObject(mem.as_raw(), mapped)) }
    }

    /// Moves memory objects to this queue's device, or to the host.
    ///
    /// # Safety
    /// The objects belong to this context, and no mapping or unordered command uses them.
    #[doc(alias = "clEnqueueMigrateMemObjects")]
    pub unsafe fn enqueue_migrate(
        &self,
        objects: &[&Mem],
        flags: MigrationFlags,
        events: Events<'_>,
    ) -> Result<()> {
        let raw = raw_list(objects);
        // SAFETY: by the caller's promise; the list matches its count.
        unsafe {
            enqueue!(
                self,
                events,
                clEnqueueMigrateMemObjects(count(&raw)?, pointer(&raw), flags.bits())
            )
        }
    }
}
