//! The C API, as a C program would call it. cl-core only makes and releases the objects, outside
//! the timed parts.

use anyhow::Result;
use cl_hl::cl_core::{self, MemFlags, QueueProperties};
pub use cl_sys;

/// Calls an entry point that returns a status, and returns from the function if that is an error.
#[macro_export]
macro_rules! raw {
    ($api:expr, $name:ident($($argument:expr),* $(,)?)) => {{
        let status = $api.$name.expect("every OpenCL library has it")($($argument),*);
        $crate::ensure!(status == 0, "{} returned {status}", stringify!($name));
    }};
}

/// Sets a kernel's arguments to these variables, from the first on.
#[macro_export]
macro_rules! set_args {
    ($api:expr, $kernel:expr, $($value:ident),*) => {{
        let mut indices = 0..;
        $(
            let (index, size) = (indices.next().unwrap_or(0), size_of_val(&$value));
            $crate::raw!($api, clSetKernelArg($kernel, index, size, (&raw const $value).cast()));
        )*
    }};
}

/// A context and a queue.
pub struct Raw {
    pub api: &'static cl_sys::Api,
    pub queue: cl_core::Queue,
    pub context: cl_core::Context,
    device: cl_core::Device,
}

impl Raw {
    /// A context of its own.
    pub fn new(device: &cl_hl::Device) -> Result<Self> {
        let device = device.as_core().clone();
        let context = cl_core::Context::new(std::slice::from_ref(&device), None)?;
        let queue = context.create_queue(&device, QueueProperties::empty())?;
        Ok(Self { api: cl_sys::api()?, queue, context, device })
    }

    /// cl-hl's own context and queue, so that only the calls differ.
    pub fn on(queue: &cl_hl::Queue) -> Result<Self> {
        let (context, device) =
            (queue.context().as_core().clone(), queue.device().as_core().clone());
        Ok(Self { api: cl_sys::api()?, queue: queue.as_core().clone(), context, device })
    }

    pub fn another_queue(&self) -> Result<cl_core::Queue> {
        Ok(self.context.create_queue(&self.device, QueueProperties::empty())?)
    }

    pub fn kernel(&self, source: &str, name: &str) -> Result<cl_core::Kernel> {
        let program = self.context.create_program_with_source(&[source])?;
        program.build(&[], "")?;
        Ok(program.create_kernel(name)?)
    }

    pub fn buffer(&self, bytes: usize) -> Result<cl_core::Mem> {
        Ok(self.context.create_buffer(MemFlags::READ_WRITE, bytes)?)
    }

    pub fn upload(&self, data: &[u32]) -> Result<cl_core::Mem> {
        Ok(self.context.create_buffer_from(MemFlags::READ_WRITE, data)?)
    }

    /// Makes a driver that allocates at first use do it now.
    pub fn touch(&self, buffer: &cl_core::Mem) -> Result<()> {
        // SAFETY: the buffer is this context's, and nothing else uses it.
        unsafe { self.queue.enqueue_fill_buffer(buffer, &0u32, 0, 4, cl_core::Events::none()) }?;
        Ok(self.queue.finish()?)
    }

    /// The first `len` words of one of this context's buffers.
    pub fn download(&self, buffer: &cl_core::Mem, len: usize) -> Result<Vec<u32>> {
        let mut words = vec![0; len];
        let (blocking, events) = (cl_core::Blocking::Yes, cl_core::Events::none());
        // SAFETY: the call blocks, and any bits are a word.
        unsafe { self.queue.enqueue_read_buffer(buffer, blocking, 0, &raw mut words[..], events) }?;
        Ok(words)
    }
}
