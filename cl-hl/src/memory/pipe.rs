use super::lease::byte_size;
use crate::context::Context;
use crate::device::Feature;
use crate::driver::Object;
use crate::engine::Resource;
use crate::error::{Error, Result};
use crate::types::{ClType, element_size};
use std::marker::PhantomData;

/// A first-in, first-out store of packets of type `T`, which one kernel writes and a later one
/// reads. Reading removes packets, so both take `&mut pipe`.
pub struct Pipe<'ctx, T> {
    pub(super) ctx: &'ctx Context,
    pub(crate) resource: Resource,
    packet: PhantomData<T>,
}

impl Context {
    /// An empty pipe with room for `capacity` packets, and at least one.
    #[doc(alias = "clCreatePipe")]
    pub fn pipe<T: ClType>(&self, capacity: usize) -> Result<Pipe<'_, T>> {
        self.require(Feature::Pipes)?;
        let size = element_size::<T>();
        for device in self.devices() {
            let limit = device.pipe_max_packet_size()?;
            refuse_if!(
                size > limit as usize,
                Unsupported,
                "{} has {size} bytes, but a packet of a pipe on {device} has at most {limit}",
                T::LAYOUT
            );
        }
        // The call takes 32-bit numbers, whose product must not wrap in the driver.
        let limit = i32::MAX as usize / size;
        refuse_if!(
            capacity > limit,
            OutOfMemory,
            "a pipe of {capacity} packets of {}: it holds at most {limit}",
            T::LAYOUT
        );
        let in_pipe = |error: Error| error.during(format_args!("a pipe of {capacity} packets"));
        byte_size::<T>(self, capacity).map_err(in_pipe)?;
        let make = || Object::pipe(&self.driver, size as u32, capacity.max(1) as u32);
        Ok(Pipe::new(self, self.pool.allocate(capacity * size, make).map_err(in_pipe)?))
    }
}

impl<'ctx, T: ClType> Pipe<'ctx, T> {
    pub(crate) fn new(ctx: &'ctx Context, resource: Resource) -> Self {
        Self { ctx, resource, packet: PhantomData }
    }

    /// How many packets it has room for.
    #[doc(alias = "clGetPipeInfo")]
    pub fn capacity(&self) -> usize {
        self.resource.size() / element_size::<T>()
    }
}

debug_as!([T: ClType] for Pipe<'_, T>, |it| "Pipe<{}>({} packets)", T::LAYOUT, it.capacity());
