use super::core::ProgramCore;
use super::signature::Signature;
use super::workarounds;
use crate::context::Context;
use crate::device::{Device, Limits};
use crate::driver;
use crate::error::Result;
use cl_core::info;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize};

/// A kernel function, ready for [`Queue::launch`](crate::Queue::launch). It holds no arguments, so
/// threads and queues may share it.
///
/// ```
/// let ctx = cl_hl::Context::new()?;
/// let kernel = ctx.build("kernel void set(global int *x, int to) { *x = to; }")?.kernel("set")?;
/// assert_eq!(kernel.signature().to_string(), "set(global int *x, int to)");
/// let queue = ctx.queue()?;
/// let mut x = queue.zeros::<i32>(1)?;
/// // SAFETY: one work item writes the one element.
/// unsafe { queue.launch(&kernel, 1, (&mut x, 7)) }?;
/// assert_eq!(queue.download(&x)?, [7]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[derive(Clone)]
pub struct Kernel<'ctx> {
    pub(crate) ctx: &'ctx Context,
    pub(crate) core: Arc<KernelCore>,
}

/// A kernel without the lifetime, which a context can keep.
pub(crate) struct KernelCore {
    pub driver: driver::Kernel,
    pub signature: Signature,
    /// One for each parameter.
    pub last_fit: Box<[LastFit]>,
    /// One for each device of the context.
    pub needs: Box<[Needs]>,
    pub program: Arc<ProgramCore>,
    /// Its Rust types come from cl-hl-build, so any that only resemble the kernel's are out of date.
    pub is_generated: bool,
}

/// The last argument that a parameter has taken. Only the key ever changes. A thread may see it before
/// the others, which let nothing wrong pass while they are zero. An acquiring load would make the compiler
/// forget what it knows of a launch's arguments.
#[derive(Default)]
pub(crate) struct LastFit {
    pub key: AtomicU64,
    /// One more than the bytes of the built-in type that the parameter is or points to, or one.
    pub number_size_and_one: AtomicUsize,
    /// The largest value of an integer, or the most bytes behind a pointer, on every device.
    pub most: AtomicU64,
}

/// What a kernel asks of a launch on one device.
pub(crate) struct Needs {
    /// From `reqd_work_group_size`.
    pub local_size: Option<[usize; 3]>,
    /// The most work items in a group.
    pub largest_group: usize,
    /// For its own variables, without arguments.
    pub local_bytes: u64,
}

impl<'ctx> Kernel<'ctx> {
    /// The kernel that the driver lists under this name.
    pub(super) fn new(ctx: &'ctx Context, program: &Arc<ProgramCore>, name: &str) -> Result<Self> {
        let (handle, signature) =
            workarounds::create_kernel(ctx, &program.handle, name, &program.signatures)?;
        let needs = |(device, limits): (&Device, &Limits)| {
            let local_size = handle
                .work_group_info(device.as_core(), info::work_group::COMPILE_WORK_GROUP_SIZE)?;
            let local_bytes =
                handle.work_group_info(device.as_core(), info::work_group::LOCAL_MEM_SIZE)?;
            let own =
                || handle.work_group_info(device.as_core(), info::work_group::WORK_GROUP_SIZE);
            Ok(Needs {
                largest_group: workarounds::largest_group(ctx, limits.group_size, own)?,
                local_size: Some(local_size).filter(|size| !size.contains(&0)),
                local_bytes: workarounds::local_bytes(ctx, local_bytes),
            })
        };
        let has_filler =
            signature.parameters().is_empty() && handle.info(info::kernel::NUM_ARGS)? == 1;
        let core = KernelCore {
            last_fit: signature.parameters().iter().map(|_| LastFit::default()).collect(),
            needs: ctx.devices().iter().zip(&ctx.limits).map(needs).collect::<Result<_>>()?,
            program: Arc::clone(program),
            is_generated: false,
            driver: driver::Kernel::new(handle, signature.name(), has_filler),
            signature,
        };
        Ok(Self { ctx, core: Arc::new(core) })
    }

    /// The name of the function.
    #[doc(alias = "clGetKernelInfo")]
    pub fn name(&self) -> &str {
        &self.core.driver.name
    }

    /// What launches are checked against.
    pub fn signature(&self) -> &Signature {
        &self.core.signature
    }

    /// The context that the kernel belongs to.
    pub fn context(&self) -> &'ctx Context {
        self.ctx
    }

    /// The handle in the layer below. Every launch sets all its arguments anew.
    pub fn as_core(&self) -> &cl_core::Kernel {
        &self.core.driver.handle
    }
}

debug_as!(for Kernel<'_>, |kernel| "Kernel({})", kernel.signature());
