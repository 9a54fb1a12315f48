//! The one place where buffers get and give back their device memory.

use super::{Filling, HostBlock, Permissions, fill};
use crate::context::Context;
use crate::engine::{Class, GUARD_BYTE, GUARD_SIZE, Held, Spare, Track, keep_while_used};
use crate::error::{Error, Result};
use crate::queue::Queue;
use crate::types::{ClType, element_size};
use cl_core::{Mem, MemFlags};
use std::mem::ManuallyDrop;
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
    /// The user has seen the handle and may have retained it, or sub-buffers hang on it.
    pub exposed: AtomicBool,
    /// What is behind `USE_HOST_PTR`.
    pub host: Option<Arc<HostBlock>>,
}

/// An allocation while a buffer owns it.
pub(crate) struct Lease<'ctx> {
    pub ctx: &'ctx Context,
    allocation: ManuallyDrop<Box<Allocation>>,
    /// Set if the memory may go to the pool.
    class: Option<Class>,
}

/// Which queue has the first command on new memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FirstUse {
    ThisQueue,
    AnyQueue,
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

/// Rounds up by less than an eighth, so that buffers of similar sizes can take each other's place.
fn pooled_capacity(ctx: &Context, size: usize) -> usize {
    // Guards and a simulator's checks are there to catch the first byte past the end.
    if ctx.overruns.is_some() || ctx.limits.iter().any(|limits| limits.is_simulator) {
        return size;
    }
    let rounded = size.next_multiple_of(1 << size.ilog2().saturating_sub(3));
    let limits =
        ctx.limits.iter().flat_map(|limits| [limits.constant_bytes, limits.allocation_bytes]);
    // What fits a limit still does afterwards.
    limits.filter(|&limit| size as u64 <= limit).fold(rounded as u64, u64::min) as usize
}

impl<'ctx> Lease<'ctx> {
    /// `size` bytes, from [`byte_size`], with unspecified contents or over `host`, which covers
    /// them and a guard.
    pub fn new(
        queue: &Queue<'ctx>,
        size: usize,
        permissions: Permissions,
        host: Option<Arc<HostBlock>>,
        first_use: FirstUse,
    ) -> Result<Self> {
        let ctx = queue.ctx;
        let (guarded, capacity) = ctx.room_for(size);
        // The library itself reads guards and hands host memory back, whatever the user may do.
        let host_flags =
            if guarded || host.is_some() { MemFlags::empty() } else { permissions.host.flags() };
        let flags = permissions.kernel.flags() | host_flags;
        let class = (host.is_none().then(|| pooled_capacity(ctx, capacity)))
            .filter(|&capacity| capacity <= ctx.pool.limit)
            .map(|capacity| Class { capacity, flags, device_index: queue.device_index });

        let lane = &*queue.lane;
        let is_first = lane.in_order && (first_use == FirstUse::ThisQueue || lane.is_alone());
        let (track, mem) =
            match class.and_then(|class| ctx.pool.take(class, is_first.then_some(lane))) {
                Some(Spare { track, mem, .. }) => (track, mem),
                None => {
                    let capacity = class.map_or(capacity, |class| class.capacity);
                    let mem = ctx.pool.allocate(capacity, || match &host {
                        Some(host) => host.lend(ctx, flags, capacity),
                        None => Ok(ctx.shared.hold(ctx.as_core().create_buffer(flags, capacity)?)),
                    });
                    let explain = |error: Error| {
                        error.during(format_args!("allocating {size} bytes on {}", queue.device()))
                    };
                    (ctx.pool.track(capacity), mem.map_err(explain)?)
                }
            };
        let exposed = AtomicBool::new(false);
        let allocation = Allocation { track, mem, size, permissions, guarded, exposed, host };
        let lease = Self { ctx, allocation: ManuallyDrop::new(Box::new(allocation)), class };
        if guarded {
            lease.paint_guard(queue)?;
        }
        Ok(lease)
    }

    /// Somebody else's buffer of `size` bytes.
    pub fn adopt(
        ctx: &'ctx Context,
        mem: Held<Mem>,
        size: usize,
        permissions: Permissions,
    ) -> Self {
        let (track, exposed) = (ctx.pool.track(size), AtomicBool::new(true));
        let allocation =
            Allocation { track, mem, size, permissions, guarded: false, exposed, host: None };
        Self { ctx, allocation: ManuallyDrop::new(Box::new(allocation)), class: None }
    }

    #[inline]
    pub fn span(&self) -> Span<'_> {
        Span { ctx: self.ctx, allocation: &self.allocation, start: 0, size: self.size }
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        let allocation = *unsafe { ManuallyDrop::take(&mut self.allocation) };
        if let Some(host) = &allocation.host
            && self.ctx.shared.quirks.launches_forget_host_memory
        {
            keep_while_used(&allocation.track, host);
        }
        let Some(class) = self.class else { return };
        let Allocation { track, mem, exposed, .. } = allocation;
        let spare = Spare { class, track, mem };
        if !exposed.into_inner() && spare.track.end_mapping().is_ok() {
            self.ctx.pool.put(spare);
        }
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
        let guard = Span { ctx: queue.ctx, allocation: self, start: self.size, size: GUARD_SIZE };
        fill(&Filling(queue, "painting a guard", guard), GUARD_BYTE)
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
