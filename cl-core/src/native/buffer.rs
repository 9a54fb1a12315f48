use super::lists::{bytes, pointer, terminated};
use super::memory::create_mem;
use crate::quirks::sub_buffers::Kin;
use crate::{
    Blocking, Context, Error, Events, MapFlags, Mem, MemFlags, MemType, Queue, Result, Status, info,
};
use cl_sys::{CL_BUFFER_CREATE_TYPE_REGION, cl_buffer_region};
use std::ffi::c_void;
use std::ptr;

/// The bytes from one row, and from one slice, to the next. Zero means tightly packed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pitch {
    /// From one row to the next.
    pub row: usize,
    /// From one 2-D slice to the next.
    pub slice: usize,
}

/// Where a rectangle lies in linear memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    /// Its corner, in bytes, rows and slices.
    pub origin: [usize; 3],
    /// The layout of the memory around it.
    pub pitch: Pitch,
}

impl Context {
    /// A buffer of `size` bytes with unspecified contents.
    #[doc(alias = "clCreateBuffer")]
    pub fn create_buffer(&self, flags: MemFlags, size: usize) -> Result<Mem> {
        if self.origin().driver.trusts_buffer_requests() {
            for device in self.info(info::context::DEVICES)? {
                if size as u64 > device.info(info::device::MAX_MEM_ALLOC_SIZE)? {
                    Status::INVALID_BUFFER_SIZE.check("clCreateBuffer")?;
                }
            }
        }
        // SAFETY: there is no host pointer, and the new buffer comes with one reference.
        unsafe { create_mem!(self, clCreateBuffer(flags.bits(), size, ptr::null_mut())) }
    }

    /// A buffer that starts as a copy of `data`. Flags without a name here are refused: with some,
    /// the driver takes the data for a struct of pointers.
    pub fn create_buffer_from<T: Copy>(&self, flags: MemFlags, data: &[T]) -> Result<Mem> {
        if flags != flags.iter_names().map(|(_, flag)| flag).collect() {
            let why = "an extension's flags need `create_buffer_with_host`";
            return Error::bad_input("clCreateBuffer", why);
        }
        let flags = flags.difference(MemFlags::USE_HOST_PTR) | MemFlags::COPY_HOST_PTR;
        // SAFETY: with these flags the driver only reads the slice, and only during the call.
        unsafe { self.create_buffer_with_host(flags, ptr::from_ref(data).cast_mut()) }
    }

    /// A buffer over, or copied from, host memory, as `flags` say.
    ///
    /// # Safety
    /// `host` is valid. With `USE_HOST_PTR` it is aligned for every type that kernels read it as,
    /// and is the driver's until [`Mem::on_destroyed`] calls back.
    pub unsafe fn create_buffer_with_host<T>(
        &self,
        flags: MemFlags,
        host: *mut [T],
    ) -> Result<Mem> {
        // SAFETY: by the caller's promise; the new buffer comes with one reference.
        unsafe { create_mem!(self, clCreateBuffer(flags.bits(), bytes(host), host.cast())) }
    }

    /// A buffer with a list of properties; `host` may be null.
    ///
    /// # Safety
    /// Each value is what its property asks for, and `host` is as for
    /// [`create_buffer_with_host`](Self::create_buffer_with_host), with `size` bytes.
    #[doc(alias = "clCreateBufferWithProperties")]
    pub unsafe fn create_buffer_with_properties(
        &self,
        properties: &[(u64, u64)],
        flags: MemFlags,
        size: usize,
        host: *mut c_void,
    ) -> Result<Mem> {
        let properties = terminated(properties);
        // SAFETY: by the caller's promise; the new buffer comes with one reference.
        unsafe {
            create_mem!(
                self,
                clCreateBufferWithProperties(pointer(&properties), flags.bits(), size, host)
            )
        }
    }
}

impl Mem {
    /// `size` bytes of this buffer from `origin` on, as a buffer of their own.
    #[doc(alias = "clCreateSubBuffer")]
    pub fn create_sub_buffer(&self, flags: MemFlags, origin: usize, size: usize) -> Result<Self> {
        const CALL: &str = "clCreateSubBuffer";
        let Some(end) = origin.checked_add(size) else {
            return Error::bad_input(CALL, "the origin plus the size overflows");
        };
        if self.origin().driver.trusts_buffer_requests() {
            self.check_kind(CALL, |kind| kind == MemType::BUFFER)?;
        }
        self.part(flags, origin..end, |flags, bytes| {
            let region = cl_buffer_region { origin: bytes.start, size: bytes.len() };
            let (kind, region) = (CL_BUFFER_CREATE_TYPE_REGION, (&raw const region).cast());
            // SAFETY: the region is what this creation type takes; the result has one reference.
            unsafe {
                create!(self.origin(), clCreateSubBuffer(self.as_raw(), flags.bits(), kind, region))
                    .map(|raw| Self::own(raw, self.origin(), Kin::None))
            }
        })
    }
}

impl Queue {
    /// Fills `host` from the buffer, starting `offset` bytes in.
    ///
    /// # Safety
    /// The buffer belongs to this context and holds valid `T`s there. `host` is the driver's until
    /// the command has ended.
    #[doc(alias = "clEnqueueReadBuffer")]
    pub unsafe fn enqueue_read_buffer<T>(
        &self,
        buffer: &Mem,
        blocking: Blocking,
        offset: usize,
        host: *mut [T],
        events: Events<'_>,
    ) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe {
            enqueue!(
                self,
                events,
                clEnqueueReadBuffer(
                    buffer.as_raw(),
                    blocking as u32,
                    offset,
                    bytes(host),
                    host.cast()
                )
            )
        }
    }

    /// Copies `host` into the buffer, starting `offset` bytes in.
    ///
    /// # Safety
    /// The buffer belongs to this context, and no mapping or unordered command uses it. `host`
    /// stays valid and unchanged until the command has ended.
    #[doc(alias = "clEnqueueWriteBuffer")]
    pub unsafe fn enqueue_write_buffer<T>(
        &self,
        buffer: &Mem,
        blocking: Blocking,
        offset: usize,
        host: *const [T],
        events: Events<'_>,
    ) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe {
            enqueue!(
                self,
                events,
                clEnqueueWriteBuffer(
                    buffer.as_raw(),
                    blocking as u32,
                    offset,
                    bytes(host),
                    host.cast()
                )
            )
        }
    }

    /// Copies `size` bytes; each side is a buffer and an offset.
    ///
    /// # Safety
    /// Both buffers belong to this context, and no mapping or unordered command conflicts.
    #[doc(alias = "clEnqueueCopyBuffer")]
    pub unsafe fn enqueue_copy_buffer(
        &self,
        (to, to_offset): (&Mem, usize),
        (from, from_offset): (&Mem, usize),
        size: usize,
        events: Events<'_>,
    ) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe {
            enqueue!(
                self,
                events,
                clEnqueueCopyBuffer(from.as_raw(), to.as_raw(), from_offset, to_offset, size)
            )
        }
    }

    /// Repeats `pattern`, whose size is a power of two up to 128 bytes, over `size` bytes.
    ///
    /// # Safety
    /// The buffer belongs to this context, and no mapping or unordered command uses it.
    #[doc(alias = "clEnqueueFillBuffer")]
    pub unsafe fn enqueue_fill_buffer<T: Copy>(
        &self,
        buffer: &Mem,
        pattern: &T,
        offset: usize,
        size: usize,
        events: Events<'_>,
    ) -> Result<()> {
        let pattern = ptr::from_ref(pattern).cast();
        // SAFETY: by the caller's promise; the driver copies the pattern during the call.
        unsafe {
            enqueue!(
                self,
                events,
                clEnqueueFillBuffer(buffer.as_raw(), pattern, size_of::<T>(), offset, size)
            )
        }
    }

    /// Reads a rectangle of `region` bytes, rows and slices.
    ///
    /// # Safety
    /// As for [`enqueue_read_buffer`](Self::enqueue_read_buffer); the rectangle lies inside the
    /// host memory.
    #[doc(alias = "clEnqueueReadBufferRect")]
    pub unsafe fn enqueue_read_buffer_rect(
        &self,
        (buffer, at): (&Mem, Placement),
        blocking: Blocking,
        (host, host_at): (*mut c_void, Placement),
        region: [usize; 3],
        events: Events<'_>,
    ) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe {
            enqueue!(
                self,
                events,
                clEnqueueReadBufferRect(
                    buffer.as_raw(),
                    blocking as u32,
                    at.origin.as_ptr(),
                    host_at.origin.as_ptr(),
                    region.as_ptr(),
                    at.pitch.row,
                    at.pitch.slice,
                    host_at.pitch.row,
                    host_at.pitch.slice,
                    host,
                )
            )
        }
    }

    /// Writes a rectangle of `region` bytes, rows and slices.
    ///
    /// # Safety
    /// As for [`enqueue_write_buffer`](Self::enqueue_write_buffer); the rectangle lies inside the
    /// host memory.
    #[doc(alias = "clEnqueueWriteBufferRect")]
    pub unsafe fn enqueue_write_buffer_rect(
        &self,
        (buffer, at): (&Mem, Placement),
        blocking: Blocking,
        (host, host_at): (*const c_void, Placement),
        region: [usize; 3],
        events: Events<'_>,
    ) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe {
            enqueue!(
                self,
                events,
                clEnqueueWriteBufferRect(
                    buffer.as_raw(),
                    blocking as u32,
                    at.origin.as_ptr(),
                    host_at.origin.as_ptr(),
                    region.as_ptr(),
                    at.pitch.row,
                    at.pitch.slice,
                    host_at.pitch.row,
                    host_at.pitch.slice,
                    host,
                )
            )
        }
    }

    /// Copies a rectangle of `region` bytes, rows and slices.
    ///
    /// # Safety
    /// As for [`enqueue_copy_buffer`](Self::enqueue_copy_buffer).
    #[doc(alias = "clEnqueueCopyBufferRect")]
    pub unsafe fn enqueue_copy_buffer_rect(
        &self,
        (to, to_at): (&Mem, Placement),
        (from, from_at): (&Mem, Placement),
        region: [usize; 3],
        events: Events<'_>,
    ) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe {
            enqueue!(
                self,
                events,
                clEnqueueCopyBufferRect(
                    from.as_raw(),
                    to.as_raw(),
                    from_at.origin.as_ptr(),
                    to_at.origin.as_ptr(),
                    region.as_ptr(),
                    from_at.pitch.row,
                    from_at.pitch.slice,
                    to_at.pitch.row,
                    to_at.pitch.slice,
                )
            )
        }
    }

    /// Maps `size` bytes into the host's address space, from when the command has ended.
    ///
    /// # Safety
    /// The buffer belongs to this context. Until [`enqueue_unmap`](Self::enqueue_unmap) no command
    /// writes it, nor reads it if it is mapped for writing.
    #[doc(alias = "clEnqueueMapBuffer")]
    pub unsafe fn enqueue_map_buffer(
        &self,
        buffer: &Mem,
        blocking: Blocking,
        flags: MapFlags,
        offset: usize,
        size: usize,
        events: Events<'_>,
    ) -> Result<*mut c_void> {
        // SAFETY: by the caller's promise.
        unsafe {
            events.pass(self, |waits, wait_list, event| {
                create!(
                    self.origin(),
                    clEnqueueMapBuffer(
                        self.as_raw(),
                        buffer.as_raw(),
                        blocking as u32,
                        flags.bits(),
                        offset,
                        size,
                        waits,
                        wait_list,
                        event,
                    )
                )
            })
        }
    }
}
