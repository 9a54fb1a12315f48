//! `from_core`, where it is unsafe. Each takes the handle's reference; `as_core` sits with each type.

use crate::context::{Context, ContextBuilder, Event, Queue};
use crate::device::Device;
use crate::driver::{self, Cuboid, Handle, ImageKind, ImageShape, Object, Permissions};
use crate::engine::{Fence, QueueState};
use crate::error::Result;
use crate::memory::{Buffer, Image, Lease, Pipe, Pixel, Svm, byte_size, check_format};
use crate::program::{Kernel, Program};
use crate::types::{ClType, element_size};
use cl_core::{BuildStatus, Mem, QueueProperties, info};
use std::marker::PhantomData;
use std::ptr::NonNull;

impl Context {
    /// Adopts a context, such as one that shares objects with OpenGL. Settings are the defaults.
    ///
    /// # Safety
    /// While this lives, other code keeps the rules that this crate keeps for its own objects: it
    /// fails no user event, and releases nothing but events while a command waits for an unset one.
    pub unsafe fn from_core(context: cl_core::Context) -> Result<Self> {
        let devices = context.info(info::context::DEVICES)?;
        let devices = devices.into_iter().map(Device::from_core).collect();
        ContextBuilder::default().assemble(context, devices)
    }
}

impl<'ctx> Queue<'ctx> {
    /// Adopts a host queue of `ctx`.
    ///
    /// # Safety
    /// No other `Queue` has this handle. Other code's commands on it touch this crate's memory only
    /// inside [`run_foreign`](Self::run_foreign).
    pub unsafe fn from_core(ctx: &'ctx Context, queue: cl_core::Queue) -> Result<Self> {
        let device = Device::from_core(queue.info(info::queue::DEVICE)?);
        let profiles = queue.info(info::queue::PROPERTIES)?.contains(QueueProperties::PROFILING);
        let mut queue = driver::Queue::adopt(&ctx.driver, queue, 0)?;
        refuse_if!(
            !queue.in_order && !ctx.driver.allows_out_of_order(),
            Unsupported,
            "out-of-order queues can hang or lose their order on {device}; make the queue in-order"
        );
        queue.device_index = ctx.driver.index_of(&device)?;
        Ok(Self::open(ctx, queue, profiles, None))
    }
}

impl<'ctx, T: ClType> Buffer<'ctx, T> {
    /// Adopts a buffer of `ctx`, with its access flags. It never goes to the pool.
    ///
    /// # Safety
    /// - The contents are initialised, the buffer is not mapped, and earlier commands on it have ended.
    /// - No other `Buffer` has this handle, and other code uses the memory only inside
    ///   [`Queue::run_foreign`], or after this is dropped and its commands have ended.
    /// - Host memory behind it is aligned as the device asks, and lasts until the driver destroys
    ///   the buffer.
    pub unsafe fn from_core(ctx: &'ctx Context, mem: cl_core::Mem) -> Result<Self> {
        let buffer = Object::adopt_buffer(&ctx.driver, mem)?;
        let (size, unit) = (buffer.size(), element_size::<T>());
        refuse_if!(
            byte_size::<T>(ctx, size / unit)? != size,
            Range,
            "a buffer of {size} bytes is not a whole number of {} ({unit} bytes)",
            T::LAYOUT
        );
        Ok(Self::new(Lease::of(ctx, ctx.pool.adopt(buffer))))
    }
}

impl<'ctx, P: Pixel, const N: usize> Image<'ctx, P, N> {
    /// Adopts an image of this context, if it has `N` axes and pixels of type `P`.
    ///
    /// # Safety
    /// Its pixels are initialised. While the result or its commands use them, nothing else does:
    /// no mapping, no command that is not ordered against them, no other adopted object.
    pub unsafe fn from_core(ctx: &'ctx Context, mem: Mem) -> Result<Self> {
        let mem = ctx.defer(mem);
        ctx.driver.check_adoptable(mem.info(info::mem::CONTEXT)?, "image")?;
        let code = mem.info(info::mem::TYPE)?;
        let kind = ImageKind::ALL.into_iter().find(|kind| kind.code() == code && kind.axes() == N);
        let kind = kind.ok_or_else(|| {
            error!(Argument, "the object is a {code:?}, not an image with {N} axes")
        })?;
        refuse_if!(
            kind == ImageKind::D1Buffer,
            Argument,
            "commands on an {kind} need its buffer; adopt that, and make the image `over` it"
        );
        let format = mem.image_info(info::image::FORMAT)?;
        check_format(P::LAYOUT, format)?;
        let mut size = [1; N];
        let keys = [info::image::WIDTH, info::image::HEIGHT, info::image::DEPTH];
        for (axis, (len, key)) in size.iter_mut().zip(keys).enumerate() {
            let counts_layers = kind.layer_axis() == Some(axis);
            *len = mem.image_info(if counts_layers { info::image::ARRAY_SIZE } else { key })?;
        }
        let permissions = Permissions::from_flags(mem.info(info::mem::FLAGS)?);
        let shape = ImageShape { kind, format, whole: Cuboid::whole(size), pixel: P::LAYOUT };
        shape.check_pixel_size(&mem)?;
        let handle = Handle::Image(mem.into_inner(), shape, None);
        // SAFETY: the driver has told its context and its shape.
        let mut image = unsafe { Object::adopt(&ctx.driver, handle, shape.bytes()) };
        image.permissions = permissions;
        Ok(Self::new(ctx, ctx.pool.adopt(image), shape))
    }
}

impl<'ctx, T: ClType> Svm<'ctx, T> {
    /// Takes over memory from the layer below, and frees it when dropped.
    ///
    /// # Safety
    /// `start` came from this context's `svm_alloc`, and holds `len` aligned, initialised elements.
    /// It is not mapped, no command uses it, and nobody else uses or frees it from now on.
    pub unsafe fn from_core(ctx: &'ctx Context, start: NonNull<T>, len: usize) -> Self {
        // SAFETY: by the caller's promise.
        let svm =
            unsafe { Object::adopt_svm(&ctx.driver, start.cast(), len * element_size::<T>()) };
        Self { lease: Lease::of(ctx, ctx.pool.adopt(svm)), element: PhantomData }
    }
}

impl<'ctx, T: ClType> Pipe<'ctx, T> {
    /// Adopts a pipe of this context, if its packets have the size of `T`.
    ///
    /// # Safety
    /// While the result's launches use it, no command that is not ordered against them does.
    pub unsafe fn from_core(ctx: &'ctx Context, mem: Mem) -> Result<Self> {
        let ((pipe, theirs), ours) = (Object::adopt_pipe(&ctx.driver, mem)?, element_size::<T>());
        refuse_if!(
            theirs != ours,
            Argument,
            "the pipe's packets have {theirs} bytes, but {} has {ours}",
            T::LAYOUT
        );
        Ok(Self::new(ctx, ctx.pool.adopt(pipe)))
    }
}

impl<'ctx> Program<'ctx> {
    /// Adopts a program that is built for every device of `ctx`. Build it with
    /// `-cl-kernel-arg-info`, or launches may have no signatures to be checked against.
    ///
    /// # Safety
    /// Other code does not build or compile it again.
    pub unsafe fn from_core(ctx: &'ctx Context, program: cl_core::Program) -> Result<Self> {
        let program = ctx.defer(program);
        ctx.driver.check_adoptable(program.info(info::program::CONTEXT)?, "program")?;
        for device in ctx.devices() {
            let status = program.build_info(device.as_core(), info::build::STATUS)?;
            refuse_if!(
                status != BuildStatus::SUCCESS,
                Build,
                "the program is not built for {device} ({status:?}); build it before adopting it"
            );
        }
        Ok(Self::adopt(ctx, program))
    }
}

impl<'ctx> Kernel<'ctx> {
    /// Adopts a kernel of a program that [`Program::from_core`] accepts. Every launch sets all its
    /// arguments anew.
    ///
    /// # Safety
    /// No other `Kernel` has this handle, and other code does not use it during a launch.
    pub unsafe fn from_core(ctx: &'ctx Context, kernel: cl_core::Kernel) -> Result<Self> {
        let kernel = ctx.defer(kernel);
        ctx.driver.check_adoptable(kernel.info(info::kernel::CONTEXT)?, "kernel")?;
        // SAFETY: drivers refuse to build a program again while it has kernels.
        let program = unsafe { Program::from_core(ctx, kernel.info(info::kernel::PROGRAM)?) }?;
        program.adopt_kernel(kernel)
    }
}

impl<'ctx> Event<'ctx> {
    /// Adopts an event of `ctx`, to wait for it, await it or have a queue wait for it.
    ///
    /// # Safety
    /// - Its queue, if it has one, has not been released yet.
    /// - If it is a user event or waits for one, that is never failed, and nothing of the context
    ///   but events is dropped while a queue waits for it unset. [`Context::user_event`] has no
    ///   such rules.
    pub unsafe fn from_core(ctx: &'ctx Context, event: cl_core::Event) -> Result<Self> {
        ctx.driver.adopt_event(&event)?;
        let raw = NonNull::new(event.info(info::event::COMMAND_QUEUE)?);
        // SAFETY: by the caller's promise.
        let queue =
            raw.map(|raw| unsafe { cl_core::Queue::from_raw(raw.as_ptr().cast()) }).transpose()?;
        let queue = queue.map(|it| driver::Queue::adopt(&ctx.driver, it, 0)).transpose()?;
        let queue = queue.map(|queue| QueueState::new(&ctx.state, queue));
        Ok(Self::new(ctx, Fence::adopt(&ctx.queues, queue, event)))
    }

    /// The handle in the layer below. The commands are flushed, so any queue may wait for it. Queues
    /// wait for an unset [`UserEvent`](crate::UserEvent) safely only through [`Queue::wait_for`].
    pub fn as_core(&self) -> Result<&cl_core::Event> {
        // An event tells its queue.
        self.fence.queue().inspect(|queue| _ = queue.driver.expose());
        self.fence.flush()?;
        self.fence.event()
    }
}
