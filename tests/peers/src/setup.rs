//! The other bindings, each with a context of its own on the same device.

use anyhow::Result;
use cl_hl::Device;
use opencl3::command_queue::CommandQueue;

/// ocl's context and queue, with `source` built.
pub fn ocl(device: &Device, source: &str) -> Result<ocl::ProQue> {
    // SAFETY: both handles are valid, and ocl reaches the same loader.
    let (platform, device) = unsafe {
        (
            ocl::core::PlatformId::from_raw(device.platform()?.as_core().as_raw().cast()),
            ocl::core::DeviceId::from_raw(device.as_core().as_raw().cast()),
        )
    };
    let (platform, device) = (ocl::Platform::new(platform), ocl::Device::from(device));
    Ok(ocl::ProQue::builder().platform(platform).device(device).src(source).dims(1).build()?)
}

/// opencl3's context and queue, and a built program.
pub struct Opencl3 {
    pub program: opencl3::program::Program,
    pub queue: CommandQueue,
    pub context: opencl3::context::Context,
}

impl Opencl3 {
    pub fn new(device: &Device, source: &str) -> Result<Self> {
        let device = opencl3::device::Device::new(device.as_core().as_raw().cast());
        let context = opencl3::context::Context::from_device(&device)?;
        let queue = CommandQueue::create_default(&context, 0)?;
        let program = opencl3::program::Program::create_and_build_from_source(&context, source, "")
            .map_err(anyhow::Error::msg)?;
        Ok(Self { program, queue, context })
    }
}
