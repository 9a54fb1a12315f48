use crate::context::Context;
use crate::device::Feature;
use crate::engine::{Held, Track};
use crate::error::{Error, Result};
use crate::memory::byte_size;
use crate::types::{ClType, element_size};
use cl_core::{Mem, MemFlags, MemType, info};
use std::fmt;
use std::marker::PhantomData;

/// A first-in, first-out store of packets of type `T`, which one kernel writes and a later one
/// reads. Reading removes packets, so both take `&mut pipe`.
pub struct Pipe<'ctx, T> {
    pub(crate) core: PipeCore<'ctx>,
    capacity: usize,
    packet: PhantomData<T>,
}

/// A pipe without its type of packet.
pub struct PipeCore<'ctx> {
    pub(crate) ctx: &'ctx Context,
    pub(crate) track: Track,
    pub(crate) mem: Held<Mem>,
}

impl Context {
    /// An empty pipe with room for `capacity` packets, and at least one.
    #[doc(alias = "clCreatePipe")]
    pub fn pipe<T: ClType>(&self, capacity: usize) -> Result<Pipe<'_, T>> {
        self.require(Feature::Pipes)?;
        let size = element_size::<T>();
        for device in self.devices() {
            let limit = device.pipe_max_packet_size()?;
            if size > limit as usize {
                return Err(error!(
                    Unsupported,
                    "{} has {size} bytes, but a packet of a pipe on {device} has at most {limit}",
                    T::LAYOUT
                ));
            }
        }
        // The call takes 32-bit numbers, whose product must not wrap in the driver.
        let limit = i32::MAX as usize / size;
        if capacity > limit {
            return Err(error!(
                OutOfMemory,
                "a pipe of {capacity} packets of {}: it holds at most {limit}",
                T::LAYOUT
            ));
        }
        let in_pipe = |error: Error| error.during(format_args!("a pipe of {capacity} packets"));
        byte_size::<T>(self, capacity).map_err(in_pipe)?;
        let (flags, capacity) = (MemFlags::READ_WRITE | MemFlags::HOST_NO_ACCESS, capacity.max(1));
        let mem = self.pool.allocate(capacity * size, || {
            Ok(self.as_core().create_pipe(flags, size as u32, capacity as u32)?)
        });
        Ok(Pipe::new(self, self.shared.hold(mem.map_err(in_pipe)?), capacity))
    }
}

impl<'ctx, T: ClType> Pipe<'ctx, T> {
    fn new(ctx: &'ctx Context, mem: Held<Mem>, capacity: usize) -> Self {
        let track = ctx.pool.track(capacity.saturating_mul(size_of::<T>()));
        Self { core: PipeCore { ctx, track, mem }, capacity, packet: PhantomData }
    }

    /// How many packets it has room for.
    #[doc(alias = "clGetPipeInfo")]
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The handle in the layer below.
    pub fn as_core(&self) -> &Mem {
        &self.core.mem
    }

    /// Adopts a pipe of this context, if its packets have the size of `T`.
    ///
    /// # Safety
    /// While the result's launches use it, no command that is not ordered against them does.
    pub unsafe fn from_core(ctx: &'ctx Context, mem: Mem) -> Result<Self> {
        let mem = ctx.shared.hold(mem);
        ctx.check_adoptable(mem.info(info::mem::CONTEXT)?, "pipe")?;
        let kind = mem.info(info::mem::TYPE)?;
        if kind != MemType::PIPE {
            return Err(error!(Argument, "the object is a {kind:?}, not a pipe"));
        }
        let (theirs, ours) = (mem.pipe_info(info::pipe::PACKET_SIZE)?, element_size::<T>());
        if theirs as usize != ours {
            return Err(error!(
                Argument,
                "the pipe's packets have {theirs} bytes, but {} has {ours}",
                T::LAYOUT
            ));
        }
        let capacity = mem.pipe_info(info::pipe::MAX_PACKETS)? as usize;
        Ok(Self::new(ctx, mem, capacity))
    }
}

impl<T: ClType> fmt::Debug for Pipe<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pipe<{}>({} packets)", T::LAYOUT, self.capacity)
    }
}
