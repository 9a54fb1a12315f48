use super::built::ProgramCore;
use super::signature::Signature;
use crate::context::Context;
use crate::engine::Held;
use crate::error::Result;
use crate::types::Layout;
use cl_core::info;
use parking_lot::Mutex;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicPtr, AtomicUsize};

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
    /// Setting arguments and enqueueing are one critical section. For each parameter, it holds what
    /// last passed its check.
    pub launching: Mutex<Box<[Fit]>>,
    pub handle: Held<cl_core::Kernel>,
    pub name: Arc<str>,
    pub signature: Signature,
    /// One for each parameter.
    pub last_fit: Box<[LastFit]>,
    /// One for each device of the context.
    pub needs: Box<[Needs]>,
    pub program: Arc<ProgramCore>,
}

/// What the check of a parameter's type has found.
#[derive(Default)]
pub(crate) struct LastFit {
    /// The last type that fitted. Only the address is compared.
    pub layout: AtomicPtr<Layout>,
    /// The bytes of the built-in type that the parameter is or points to, or zero.
    pub number_size: AtomicUsize,
}

/// An argument without its data.
#[derive(Clone, Copy, Default)]
pub(crate) struct Fit {
    /// Zeros match no argument.
    pub key: [usize; 2],
    /// For a `usize` the bytes of its parameter, and for a buffer the fewest that it may have.
    pub width: usize,
}

/// What a kernel asks of a launch on one device.
pub(crate) struct Needs {
    /// From `reqd_work_group_size`.
    pub local_size: Option<[usize; 3]>,
    /// For its own variables, without arguments.
    pub local_bytes: u64,
}

impl<'ctx> Kernel<'ctx> {
    /// `handle` has no arguments set.
    pub(super) fn new(
        ctx: &'ctx Context,
        program: &Arc<ProgramCore>,
        handle: cl_core::Kernel,
    ) -> Result<Self> {
        let handle = ctx.shared.hold(handle);
        let listed = handle.info(info::kernel::FUNCTION_NAME)?;
        let name = ctx.shared.quirks.kernel_name_in_source(&listed);
        let signature = match program.signatures.get(name) {
            Some(saved) => saved.clone(),
            None => Signature::of(name, &handle)?,
        };
        if signature.parameters().is_empty() && handle.info(info::kernel::NUM_ARGS)? == 1 {
            // SAFETY: the hidden parameter is the `int` of `quirks::FILLER_PARAMETER`, and nobody else has the kernel.
            unsafe { handle.set_arg(0, &0i32) }?;
        }
        let needs = |device: &crate::Device| {
            let local_size = handle
                .work_group_info(device.as_core(), info::work_group::COMPILE_WORK_GROUP_SIZE)?;
            let local_bytes =
                handle.work_group_info(device.as_core(), info::work_group::LOCAL_MEM_SIZE)?;
            Ok(Needs {
                local_size: Some(local_size).filter(|size| !size.contains(&0)),
                local_bytes: local_bytes
                    / if ctx.shared.quirks.doubles_local_memory { 2 } else { 1 },
            })
        };
        let core = KernelCore {
            launching: Mutex::new(vec![Fit::default(); signature.parameters().len()].into()),
            name: signature.name().into(),
            last_fit: signature.parameters().iter().map(|_| LastFit::default()).collect(),
            needs: ctx.devices().iter().map(needs).collect::<Result<_>>()?,
            program: Arc::clone(program),
            signature,
            handle,
        };
        Ok(Self { ctx, core: Arc::new(core) })
    }

    /// The name of the function.
    #[doc(alias = "clGetKernelInfo")]
    pub fn name(&self) -> &str {
        &self.core.name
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
        &self.core.handle
    }
}

impl fmt::Debug for Kernel<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kernel({})", self.signature())
    }
}
