//! The one place where buffers get and give back their device memory.

use super::{HostBlock, Permissions};
use crate::context::Context;
use crate::engine::{Command, GUARD_BYTE, GUARD_SIZE, Held, Track};
use crate::error::{Error, Result};
use crate::queue::Queue;
use crate::types::{ClType, element_size};
use cl_core::{Mem, MemFlags};
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// A driver's buffer and what is known about it.
pub(crate) struct Allocation {
    /// Dropped first: a leaked mapping ends before the memory is released.
    pub track: Track,
    pub mem: Held<Mem>,
    /// The bytes that the buffer shows.
    pub size: usize,
    pub permissions: Permissions,
    /// Guard bytes follow `size`.
    pub guarded: bool,
    /// The user has seen the handle, and may have retained it.
    pub exposed: AtomicBool,
    /// What is behind `USE_HOST_PTR`.
    pub host: Option<Arc<HostBlock>>,
}

/// An allocation while a buffer owns it.
pub(crate) struct Lease<'ctx> {
    pub ctx: &'ctx Context,
    allocation: Box<Allocation>,
}

/// Some bytes of an allocation.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub(crate) ctx: &'a Context,
    pub(crate) allocation: &'a Allocation,
    pub(crate) start: usize,
    pub(crate) size: usize,
}

/// The size of `len` elements, if the context's devices can hold them in one piece.
pub(crate) fn byte_size<T: ClType>(ctx: &Context, len: usize) -> Result<usize> {
    if align_of::<T>() > ctx.alignment {
        return Err(error!(
            Unsupported,
            "{} needs an alignment of {} bytes, but {} aligns buffers to {}",
            T::LAYOUT,
            align_of::<T>(),
            ctx.device(),
            ctx.alignment
        ));
    }
    let size = len as u128 * element_size::<T>() as u128;
    for (device, limits) in ctx.devices().iter().zip(&ctx.limits) {
        let limit = limits.allocation_bytes.min(isize::MAX as u64);
        if size > limit.into() {
            return Err(error!(
                OutOfMemory,
                "{len} elements of {} are {size} bytes, but {device} allocates at most {limit} in one piece",
                T::LAYOUT
            ));
        }
    }
    Ok(size as usize)
}

impl<'ctx> Lease<'ctx> {
    /// `size` bytes, from [`byte_size`], with unspecified contents or over `host`, which covers
    /// them and a guard.
    pub fn new(
        queue: &Queue<'ctx>,
        size: usize,
        permissions: Permissions,
        host: Option<Arc<HostBlock>>,
    ) -> Result<Self> {
        let ctx = queue.ctx;
        let guarded = ctx.overruns.is_some()
            && ctx
                .limits
                .iter()
                .all(|limits| (size + GUARD_SIZE) as u64 <= limits.allocation_bytes);
        // Drivers refuse a size of zero.
        let capacity = if guarded { size + GUARD_SIZE } else { size.max(1) };
        // The library itself reads guards and hands host memory back, whatever the user may do.
        let host_flags =
            if guarded || host.is_some() { MemFlags::empty() } else { permissions.host.flags() };
        let flags = permissions.kernel.flags() | host_flags;
        let mem = match &host {
            Some(host) => host.lend(ctx, flags, capacity),
            None => ctx
                .as_core()
                .create_buffer(flags, capacity)
                .map(|mem| ctx.shared.hold(mem))
                .map_err(Error::from),
        };
        let mem = mem.map_err(|error| {
            error.during(format_args!("allocating {size} bytes on {}", queue.device()))
        })?;
        let (track, exposed) = Default::default();
        let allocation =
            Box::new(Allocation { track, mem, size, permissions, guarded, exposed, host });
        if guarded {
            allocation.paint_guard(queue)?;
        }
        Ok(Self { ctx, allocation })
    }

    #[inline]
    pub fn span(&self) -> Span<'_> {
        Span { ctx: self.ctx, allocation: &self.allocation, start: 0, size: self.size }
    }
}

impl Deref for Lease<'_> {
    type Target = Allocation;

    #[inline]
    fn deref(&self) -> &Allocation {
        &self.allocation
    }
}

impl Allocation {
    pub fn paint_guard(&self, queue: &Queue<'_>) -> Result<()> {
        queue.submit(
            Command::new("painting a guard", &[self.track.write()]),
            // SAFETY: the guard lies inside the buffer, and the command is ordered as a write.
            |core, events| unsafe {
                core.enqueue_fill_buffer(&self.mem, &GUARD_BYTE, self.size, GUARD_SIZE, events)
            },
        )?;
        Ok(())
    }
}

impl Span<'_> {
    /// `size` bytes from `offset` on, which the caller has checked to lie inside.
    #[inline]
    pub(crate) fn part(self, offset: usize, size: usize) -> Self {
        Self { start: self.start + offset, size, ..self }
    }

    #[inline]
    pub(crate) fn is_whole(self) -> bool {
        self.size == self.allocation.size
    }
}
