//! What commands and kernels work on, as the driver knows it.

use super::access::Permissions;
use super::context::Context;
use super::gates::DeferredRelease;
use super::image::{ImageKind, ImageShape};
use super::kept_views::KeptViews;
use super::ranges::AddressRanges;
use crate::device::Device;
use crate::error::{Error, Result, log_failure};
use crate::types::ClType;
use cl_core::{FilterMode, ImageDesc, Mem, MemFlags, MemType, Pitch, QueueProperties, info};
use std::ffi::c_void;
use std::ops::DerefMut;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// Bytes of guard after a buffer: one work-group of 256 `float4`s.
pub(crate) const GUARD_SIZE: usize = 4096;
/// What drivers align shared virtual memory to by themselves: the size of the largest built-in type.
const SVM_ALIGNMENT: usize = 128;

/// The coarse-grained shared virtual memory of all contexts.
pub(super) static COARSE: AddressRanges = AddressRanges::new();

/// What commands name their memory by.
pub(crate) trait Holder: DerefMut<Target = Object> {}

impl<R: DerefMut<Target = Object>> Holder for R {}

/// A handle of the driver's, and what is known about the memory behind it.
pub(crate) struct Object {
    pub(super) views: KeptViews,
    pub(super) handle: DeferredRelease<Handle>,
    pub(super) context: Arc<Context>,
    /// Never zero, and never reused, as the address of a handle may be.
    pub(super) number: u64,
    capacity: usize,
    /// The bytes that it shows. These and the guard fit the capacity.
    size: usize,
    is_guarded: bool,
    pub permissions: Permissions,
    /// The user has seen the handle and may have retained it.
    pub is_exposed: AtomicBool,
    /// Sub-buffers hang on it for good.
    pub(super) is_tied: AtomicBool,
}

pub(crate) enum Handle {
    Buffer(Mem),
    /// With the buffer that holds its pixels, if it has one.
    Image(Mem, ImageShape, Option<Mem>),
    Svm(SvmBlock),
    Pipe(Mem),
    Sampler(cl_core::Sampler, FilterMode),
    /// With the index of its device.
    DeviceQueue(cl_core::Queue, usize),
    /// It has been handed to whatever releases it.
    Gone,
}

/// An address that the driver has given out.
#[derive(Clone, Copy)]
pub(crate) struct Address(pub NonNull<c_void>);

// SAFETY: it is only a number until an unsafe block uses it.
unsafe impl Send for Address {}
// SAFETY: as for `Send`.
unsafe impl Sync for Address {}

/// Shared virtual memory, which no command retains. No command frees it either: on NVIDIA that would
/// race with allocations, where cl-core cannot make them take turns.
pub(crate) struct SvmBlock {
    pub(super) start: Address,
    context: Arc<Context>,
}

impl Drop for SvmBlock {
    fn drop(&mut self) {
        COARSE.remove(self.start.0.addr().get());
        // SAFETY: it came from this context, and whoever issued commands on it has promised to keep
        // it until they have ended.
        let freed = unsafe { self.context.core.svm_free(self.start.0) };
        log_failure(freed.map_err(Error::from), "dropping shared virtual memory");
    }
}

impl Object {
    /// # Safety
    /// The handle is of this context. A buffer has `size` bytes, and an image has its shape.
    pub unsafe fn adopt(context: &Arc<Context>, handle: Handle, size: usize) -> Self {
        Self::new(context, handle, size)
    }

    /// # Safety
    /// `start` is `size` bytes from this context's `svm_alloc`, which nobody else frees.
    pub unsafe fn adopt_svm(context: &Arc<Context>, start: NonNull<c_void>, size: usize) -> Self {
        let mut svm = Self::of_svm(context, start, size.max(1));
        svm.show(size, false);
        svm
    }

    /// Refuses anything but a whole buffer of this context.
    pub fn adopt_buffer(context: &Arc<Context>, mem: Mem) -> Result<Self> {
        let mem = context.defer(mem);
        context.check_adoptable(mem.info(info::mem::CONTEXT)?, "buffer")?;
        let kind = mem.info(info::mem::TYPE)?;
        refuse_if!(
            kind != MemType::BUFFER,
            Argument,
            "expected a buffer to adopt, but got a {kind:?}"
        );
        refuse_if!(
            context.defer(mem.info(info::mem::ASSOCIATED_MEMOBJECT)?).is_some(),
            Argument,
            "a sub-buffer cannot have views of its own; adopt its parent, and `slice` that"
        );
        let (size, flags) = (mem.info(info::mem::SIZE)?, mem.info(info::mem::FLAGS)?);
        let mut buffer = Self::new(context, Handle::Buffer(mem.into_inner()), size);
        buffer.permissions = Permissions::from_flags(flags);
        Ok(buffer)
    }

    /// Refuses anything but a pipe of this context. It comes with the size of its packets.
    pub fn adopt_pipe(context: &Arc<Context>, mem: Mem) -> Result<(Self, usize)> {
        let mem = context.defer(mem);
        context.check_adoptable(mem.info(info::mem::CONTEXT)?, "pipe")?;
        let kind = mem.info(info::mem::TYPE)?;
        refuse_if!(kind != MemType::PIPE, Argument, "the object is a {kind:?}, not a pipe");
        let packet = mem.pipe_info(info::pipe::PACKET_SIZE)? as usize;
        let size = (mem.pipe_info(info::pipe::MAX_PACKETS)? as usize).saturating_mul(packet);
        Ok((Self::new(context, Handle::Pipe(mem.into_inner()), size), packet))
    }

    fn new(context: &Arc<Context>, handle: Handle, size: usize) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self {
            number: NEXT.fetch_add(1, Relaxed),
            views: KeptViews::default(),
            handle: context.defer(handle),
            context: Arc::clone(context),
            capacity: size,
            size,
            is_guarded: false,
            permissions: Permissions::default(),
            is_exposed: AtomicBool::new(false),
            is_tied: AtomicBool::new(false),
        }
    }

    fn of_svm(context: &Arc<Context>, start: NonNull<c_void>, size: usize) -> Self {
        context.sets_svm_apart.store(context.quirks.svm_spoils_parameters, Relaxed);
        let block = SvmBlock { start: Address(start), context: Arc::clone(context) };
        Self::new(context, Handle::Svm(block), size)
    }

    pub fn buffer(context: &Arc<Context>, flags: MemFlags, size: usize) -> Result<Self> {
        Ok(Self::new(context, Handle::Buffer(context.core.create_buffer(flags, size)?), size))
    }

    pub fn buffer_with<T: ClType>(context: &Arc<Context>, data: &[T]) -> Result<Self> {
        let mem = context.core.create_buffer_from(MemFlags::READ_WRITE, data)?;
        Ok(Self::new(context, Handle::Buffer(mem), size_of_val(data)))
    }

    pub fn svm(context: &Arc<Context>, grain: MemFlags, size: usize, align: usize) -> Result<Self> {
        let asked = if align > SVM_ALIGNMENT { align as u32 } else { 0 };
        let start = context.core.svm_alloc(grain | MemFlags::READ_WRITE, size, asked)?;
        if grain.is_empty() {
            COARSE.insert(start.addr().get(), size);
        }
        Ok(Self::of_svm(context, start, size))
    }

    /// `backing` is a buffer for the pixels, and the bytes of each of its rows.
    pub fn image(
        context: &Arc<Context>,
        shape: ImageShape,
        permissions: Permissions,
        backing: Option<(&Self, usize)>,
    ) -> Result<Self> {
        // Drivers refuse a size of zero.
        let (kind, given) =
            (shape.kind, if shape.whole.is_empty() { [1; 3] } else { shape.whole.size });
        let covers = |(buffer, row): (&Self, usize)| {
            Arc::ptr_eq(&buffer.context, context)
                && given[0].saturating_mul(shape.pixel.size) <= row
                && row.saturating_mul(given[1]).saturating_mul(given[2]) <= buffer.size
        };
        refuse_if!(!backing.is_none_or(covers), Range, "the buffer does not cover the image");
        let pixel_axes = kind.layer_axis().unwrap_or(kind.axes());
        let extent = std::array::from_fn(|axis| if axis < pixel_axes { given[axis] } else { 0 });
        let mut desc = ImageDesc::new(kind.code(), extent);
        desc.layers = kind.layer_axis().map_or(0, |axis| given[axis]);
        let row = backing.filter(|_| kind == ImageKind::D2).map_or(0, |(_, row)| row);
        desc.pitch = Pitch { row, slice: 0 };
        desc.backing = backing.map(|(buffer, _)| buffer.expose());
        let (flags, host) = (permissions.kernel.flags(), std::ptr::null_mut());
        // SAFETY: there is no host pointer, and a backing buffer covers the image.
        let mem = unsafe { context.core.create_image(flags, shape.format, desc, host) }?;
        let handle = Handle::Image(mem, shape, desc.backing.cloned());
        let mut image = Self::new(context, handle, shape.bytes());
        image.permissions = permissions;
        shape.check_pixel_size(image.mem()).map(|()| image)
    }

    pub fn pipe(context: &Arc<Context>, packet_size: u32, packets: u32) -> Result<Self> {
        let flags = MemFlags::READ_WRITE | MemFlags::HOST_NO_ACCESS;
        let mem = context.core.create_pipe(flags, packet_size, packets)?;
        Ok(Self::new(context, Handle::Pipe(mem), packet_size as usize * packets as usize))
    }

    pub fn sampler(context: &Arc<Context>, sampler: cl_core::Sampler) -> Result<Self> {
        let sampler = context.defer(sampler);
        context.check_adoptable(sampler.info(info::sampler::CONTEXT)?, "sampler")?;
        let filter = sampler.info(info::sampler::FILTER_MODE)?;
        Ok(Self::new(context, Handle::Sampler(sampler.into_inner(), filter), 0))
    }

    pub fn adopt_device_queue(context: &Arc<Context>, queue: cl_core::Queue) -> Result<Self> {
        let queue = context.defer(queue);
        context.check_adoptable(queue.info(info::queue::CONTEXT)?, "queue")?;
        let is_on_device =
            queue.info(info::queue::PROPERTIES)?.contains(QueueProperties::ON_DEVICE);
        refuse_if!(!is_on_device, Argument, "the queue is on the host, not on a device");
        let device = context.defer(Device::from_core(queue.info(info::queue::DEVICE)?));
        let index = context.index_of(&device)?;
        Ok(Self::new(context, Handle::DeviceQueue(queue.into_inner(), index), 0))
    }

    pub fn device_queue(
        context: &Arc<Context>,
        device_index: usize,
        properties: QueueProperties,
        size: u32,
    ) -> Result<Self> {
        let device = context.devices[device_index].as_core();
        // SAFETY: commands take an object only as a kernel's argument, never as their queue.
        let queue = unsafe { context.core.create_device_queue(device, properties, size) }?;
        Ok(Self::new(context, Handle::DeviceQueue(queue, device_index), 0))
    }

    /// Shows only the first `size` bytes, and a guard after them if asked and there is room.
    pub fn show(&mut self, size: usize, with_guard: bool) {
        self.size = size.min(self.capacity);
        self.is_guarded = with_guard && self.capacity - self.size >= GUARD_SIZE;
    }

    /// Prepares a buffer for a new owner, if it can have one.
    pub fn recycle(&mut self) -> bool {
        // Its commands may still be pending.
        if !self.context.quirks.sub_buffers_race_with_commands && !self.views.is_empty() {
            self.views = KeptViews::default();
        }
        !*self.is_exposed.get_mut() && !*self.is_tied.get_mut()
    }

    #[inline]
    pub fn handle(&self) -> &Handle {
        &self.handle
    }

    #[inline]
    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn is_guarded(&self) -> bool {
        self.is_guarded
    }

    /// The handle of a buffer, an image or a pipe.
    pub fn mem(&self) -> &Mem {
        match self.handle() {
            Handle::Buffer(mem) | Handle::Image(mem, ..) | Handle::Pipe(mem) => mem,
            _ => unreachable!(),
        }
    }

    /// The same, for somebody who may retain it.
    pub fn expose(&self) -> &Mem {
        self.is_exposed.store(true, Relaxed);
        self.mem()
    }

    #[inline]
    pub fn image_shape(&self) -> Option<&ImageShape> {
        if let Handle::Image(_, shape, _) = self.handle() { Some(shape) } else { None }
    }

    #[inline]
    pub fn svm_address(&self) -> Option<NonNull<c_void>> {
        if let Handle::Svm(block) = self.handle() { Some(block.start.0) } else { None }
    }

    /// Of these words for a buffer, an image and shared virtual memory, its own.
    #[inline]
    pub fn choose(&self, [buffer, image, svm]: [&'static str; 3]) -> &'static str {
        match self.handle() {
            Handle::Image(..) => image,
            Handle::Svm(_) => svm,
            _ => buffer,
        }
    }

    /// What messages call it.
    #[inline]
    pub fn noun(&self) -> &'static str {
        match self.handle() {
            Handle::Buffer(_) | Handle::Gone => "the buffer",
            Handle::Image(..) => "the image",
            Handle::Svm(_) => "the shared virtual memory",
            Handle::Pipe(_) => "the pipe",
            Handle::Sampler(..) => "the sampler",
            Handle::DeviceQueue(..) => "the on-device queue",
        }
    }

    /// Whether pending commands may use it without retaining it, or its release would wait for them
    /// or race with them, so that it must outlive them.
    pub fn must_outlive_commands(&mut self, has_host_memory: bool) -> bool {
        let quirks = &self.context.quirks;
        let has_views = !self.views.is_empty();
        match self.handle() {
            Handle::Buffer(_) | Handle::Image(..) if quirks.memory_release_blocks => true,
            Handle::Buffer(_) if quirks.sub_buffers_race_with_commands && has_views => true,
            Handle::Buffer(_) => has_host_memory && quirks.launches_forget_host_memory,
            Handle::Image(_, shape, _) => {
                quirks.launches_forget_images
                    || shape.kind == ImageKind::D1Buffer && quirks.launches_forget_buffer_images
            }
            Handle::Sampler(..) => quirks.launches_forget_samplers,
            Handle::Svm(_) | Handle::DeviceQueue(..) => true,
            Handle::Pipe(_) | Handle::Gone => false,
        }
    }

    /// Takes the handle and its sub-buffers out, after which commands refuse the object. What issuing
    /// a command has promised about the object's life now holds for the result's.
    pub fn take_handle(&mut self) -> impl Send + Sync + use<> {
        let views = std::mem::take(&mut self.views);
        (views, std::mem::replace(&mut self.handle, self.context.defer(Handle::Gone)))
    }
}
