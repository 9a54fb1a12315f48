//! Objects that only kernels use: pipes and on-device queues.

mod pipe;
mod queue;

pub use pipe::Pipe;
pub(crate) use pipe::PipeCore;
pub use queue::DeviceQueue;
