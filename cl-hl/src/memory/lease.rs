//! The one place where buffers get and give back their device memory.

use crate::context::{Context, Queue};
use crate::device::Limits;
use crate::driver::{GUARD_SIZE, Object, Permissions};
use crate::engine::{Exclusive, Resource, SizeClass, Span};
use crate::error::Result;
use crate::types::{ClType, element_size};
use cl_core::MemFlags;

/// A resource while a buffer or shared virtual memory owns it.
pub(crate) struct Lease<'ctx> {
    pub ctx: &'ctx Context,
    /// `None` only during the drop.
    resource: Option<Box<Resource>>,
    /// Set if the memory may go to the pool.
    class: Option<SizeClass>,
}

/// Which queue has the first command on new memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FirstUse {
    ThisQueue,
    AnyQueue,
}

/// The size of `len` elements, if the context's devices can hold them in one piece.
pub(crate) fn byte_size<T: ClType>(ctx: &Context, len: usize) -> Result<usize> {
    refuse_if!(
        align_of::<T>() > ctx.driver.alignment,
        Unsupported,
        "{} needs an alignment of {} bytes, but {} aligns buffers to {}",
        T::LAYOUT,
        align_of::<T>(),
        ctx.device(),
        ctx.driver.alignment
    );
    let size = len as u128 * element_size::<T>() as u128;
    for (device, limits) in ctx.devices().iter().zip(&ctx.limits) {
        let limit = limits.allocation_bytes.min(isize::MAX as u64);
        refuse_if!(
            size > limit.into(),
            OutOfMemory,
            "{len} elements of {} are {size} bytes, but {device} allocates at most {limit} in one piece",
            T::LAYOUT
        );
    }
    Ok(size as usize)
}

/// Whether memory of `size` bytes gets a guard, and how many bytes to allocate for it.
pub(super) fn room_for(ctx: &Context, size: usize) -> (bool, usize) {
    let fits = |limits: &Limits| (size + GUARD_SIZE) as u64 <= limits.allocation_bytes;
    let guarded = ctx.overruns.is_some() && ctx.limits.iter().all(fits);
    // Drivers refuse a size of zero.
    (guarded, if guarded { size + GUARD_SIZE } else { size.max(1) })
}

/// Rounds up by less than an eighth, so that buffers of similar sizes can take each other's place.
fn pooled_capacity(ctx: &Context, size: usize) -> usize {
    if ctx.allocates_exactly {
        return size;
    }
    let rounded = size.next_multiple_of(1 << size.ilog2().saturating_sub(3));
    let limits =
        ctx.limits.iter().flat_map(|limits| [limits.constant_bytes, limits.allocation_bytes]);
    // What fits a limit still does afterwards.
    limits.filter(|&limit| size as u64 <= limit).fold(rounded as u64, u64::min) as usize
}

impl<'ctx> Lease<'ctx> {
    /// Memory that never goes to the pool.
    pub fn of(ctx: &'ctx Context, resource: Resource) -> Self {
        Self { ctx, resource: Some(Box::new(resource)), class: None }
    }

    /// A buffer of `size` bytes, from [`byte_size`], with unspecified contents.
    ///
    /// # Safety
    /// No byte is read before it has been written.
    pub(super) unsafe fn buffer(
        queue: &Queue<'ctx>,
        size: usize,
        permissions: Permissions,
        first_use: FirstUse,
    ) -> Result<Self> {
        let (ctx, state) = (queue.ctx, &*queue.state);
        let (guarded, needed) = room_for(ctx, size);
        // The library itself reads guards, whatever the user may do.
        let flags = permissions.kernel.flags()
            | if guarded { MemFlags::empty() } else { permissions.host.flags() };
        let class = Some(pooled_capacity(ctx, needed))
            .filter(|&capacity| capacity <= ctx.pool.limit)
            .map(|capacity| SizeClass { capacity, flags, device_index: queue.device_index });
        let is_first =
            state.driver.in_order && (first_use == FirstUse::ThisQueue || state.is_alone());
        let spare = class.and_then(|class| ctx.pool.take(class, is_first.then_some(state)));
        let capacity = class.map_or(needed, |class| class.capacity);
        let make = || Object::buffer(&ctx.driver, flags, capacity);
        let resource = spare.map_or_else(|| ctx.pool.allocate(capacity, make).map(Box::new), Ok);
        let resource = during!(resource, "allocating {size} bytes on {}", queue.device())?;
        Self { ctx, resource: Some(resource), class }.showing(queue, size, permissions)
    }

    /// Has new memory, made with the [room](room_for) for it, show `size` bytes.
    pub(super) fn showing(
        mut self,
        queue: &Queue<'_>,
        size: usize,
        permissions: Permissions,
    ) -> Result<Self> {
        let (guarded, resource) = (room_for(self.ctx, size).0, self.resource_mut());
        resource.show(size, guarded);
        resource.permissions = permissions;
        queue.paint_guard(resource).map(|()| self)
    }

    fn resource_mut(&mut self) -> &mut Resource {
        self.resource.as_mut().unwrap_or_else(|| unreachable!())
    }

    #[inline]
    pub fn span(&self) -> Span<'_> {
        Span::whole(self)
    }

    pub fn exclusive(&mut self) -> Exclusive<'_> {
        Exclusive::whole(self.resource_mut())
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        if let (Some(class), Some(buffer)) = (self.class, self.resource.take()) {
            self.ctx.pool.put(class, buffer);
        }
    }
}

deref_to!([] Lease<'_> => Resource, |it| it.resource.as_ref().unwrap_or_else(|| unreachable!()));
