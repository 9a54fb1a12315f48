//! `from_core`. Each takes the handle's reference; `as_core` sits with each type.

use crate::context::{Context, ContextBuilder};
use crate::device::Device;
use crate::engine::Stamp;
use crate::error::Result;
use crate::event::Event;
use crate::memory::{Buffer, Lease, Permissions, byte_size};
use crate::program::{Kernel, Program};
use crate::queue::Queue;
use crate::types::{ClType, element_size};
use cl_core::{BuildStatus, MemType, QueueProperties, info};

impl Context {
    /// Adopts a context, such as one that shares objects with OpenGL. Settings are the defaults.
    ///
    /// # Safety
    /// While this lives, other code keeps the rules that this crate keeps for its own objects: it
    /// fails no user event, and releases nothing but events while a command waits for an unset one.
    pub unsafe fn from_core(context: cl_core::Context) -> Result<Self> {
        let devices = context.info(info::context::DEVICES)?;
        let devices = devices.into_iter().map(Device::from_core).collect();
        Self::assemble(context, devices, &ContextBuilder::default())
    }
}

impl<'ctx> Queue<'ctx> {
    /// Adopts a host queue of `ctx`.
    ///
    /// # Safety
    /// No other `Queue` has this handle. Other code's commands on it touch this crate's memory only
    /// inside [`run_foreign`](Self::run_foreign).
    pub unsafe fn from_core(ctx: &'ctx Context, queue: cl_core::Queue) -> Result<Self> {
        ctx.check_adoptable(queue.info(info::queue::CONTEXT)?, "queue")?;
        let properties = queue.info(info::queue::PROPERTIES)?;
        if properties.contains(QueueProperties::ON_DEVICE) {
            return Err(error!(Argument, "an on-device queue takes no commands from the host"));
        }
        let device = Device::from_core(queue.info(info::queue::DEVICE)?);
        if properties.contains(QueueProperties::OUT_OF_ORDER) && ctx.shared.quirks.in_order_only {
            return Err(error!(
                Unsupported,
                "out-of-order queues can hang on {device}; make the queue in-order"
            ));
        }
        Self::assemble(ctx, queue, ctx.index_of(&device)?, properties, None)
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
        let mem = ctx.shared.hold(mem);
        ctx.check_adoptable(mem.info(info::mem::CONTEXT)?, "buffer")?;
        let kind = mem.info(info::mem::TYPE)?;
        if kind != MemType::BUFFER {
            return Err(error!(Argument, "expected a buffer to adopt, but got a {kind:?}"));
        }
        if ctx.shared.hold(mem.info(info::mem::ASSOCIATED_MEMOBJECT)?).is_some() {
            return Err(error!(
                Argument,
                "a sub-buffer cannot have views of its own; adopt its parent, and `slice` that"
            ));
        }
        let (size, unit) = (mem.info(info::mem::SIZE)?, element_size::<T>());
        if byte_size::<T>(ctx, size / unit)? != size {
            return Err(error!(
                Range,
                "a buffer of {size} bytes is not a whole number of {} ({unit} bytes)",
                T::LAYOUT
            ));
        }
        let permissions = Permissions::from_flags(mem.info(info::mem::FLAGS)?);
        Ok(Self::new(Lease::adopt(ctx, mem, size, permissions)))
    }
}

impl<'ctx> Program<'ctx> {
    /// Adopts a program that is built for every device of `ctx`. Build it with
    /// `-cl-kernel-arg-info`, or launches may have no signatures to be checked against.
    ///
    /// # Safety
    /// Other code does not build or compile it again.
    pub unsafe fn from_core(ctx: &'ctx Context, program: cl_core::Program) -> Result<Self> {
        let program = ctx.shared.hold(program);
        ctx.check_adoptable(program.info(info::program::CONTEXT)?, "program")?;
        for device in ctx.devices() {
            let status = program.build_info(device.as_core(), info::build::STATUS)?;
            if status != BuildStatus::SUCCESS {
                return Err(error!(
                    Build,
                    "the program is not built for {device} ({status:?}); build it before adopting it"
                ));
            }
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
        let kernel = ctx.shared.hold(kernel);
        ctx.check_adoptable(kernel.info(info::kernel::CONTEXT)?, "kernel")?;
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
        ctx.check_adoptable(event.info(info::event::CONTEXT)?, "event")?;
        // SAFETY: by the caller's promise.
        Ok(Self::new(ctx, unsafe { Stamp::adopt(&ctx.shared, event) }?))
    }

    /// The handle in the layer below. The commands are flushed, so any queue may wait for it. Queues
    /// wait for an unset [`UserEvent`](crate::UserEvent) safely only through [`Queue::wait_for`].
    pub fn as_core(&self) -> Result<&cl_core::Event> {
        self.stamp.flush()?;
        self.stamp.event()
    }
}
