use super::{Rect, check_same_size};
use crate::engine::{Command, Stamp};
use crate::error::Result;
use crate::memory::{AsView, AsViewMut, HostAccess, Span, View, ViewMut};
use crate::queue::Queue;
use crate::transfer::Scope;
use crate::types::ClType;
use cl_core::{Blocking, Pitch, Placement};
use std::ptr;
use std::sync::Arc;

/// A checked transfer that is not empty, in bytes, rows and slices.
struct Plan {
    to: Placement,
    from: Placement,
    region: [usize; 3],
}

impl Plan {
    fn bytes(&self) -> usize {
        self.region.iter().product()
    }
}

/// Each side is a rectangle, the length of its memory, and the byte at which that memory starts.
fn plan<T, const N: usize, const M: usize>(
    queue: &Queue<'_>,
    verb: &str,
    (to, to_len, to_start): (Rect<N>, usize, usize),
    (from, from_len, from_start): (Rect<M>, usize, usize),
) -> Result<Option<Plan>> {
    let to_part = to.check(to_len).map_err(|e| e.during(format_args!("{verb}, destination")))?;
    let from_part = from.check(from_len).map_err(|e| e.during(format_args!("{verb}, source")))?;
    check_same_size::<N, M>(verb, to_part, from_part)?;
    let [width, height, depth] = to_part.size;
    if to_part.is_empty() {
        return Ok(None);
    }
    let plan = Plan {
        to: to.place::<T>(to_part, to_start),
        from: from.place::<T>(from_part, from_start),
        region: [width * size_of::<T>(), height, depth],
    };
    let limit = queue.ctx.shared.quirks.largest_rect_coordinate;
    let reach = |side: Placement| (0..3).map(move |axis| side.origin[axis] + plan.region[axis]);
    if let Some(reached) = reach(plan.to).chain(reach(plan.from)).find(|&reached| reached > limit) {
        return Err(error!(
            Unsupported,
            "{verb}: the rectangle reaches {reached} along an axis, in bytes along a row, but the limit on {} is {limit}; transfer slices of the buffer instead",
            queue.device()
        ));
    }
    Ok(Some(plan))
}

/// Rectangles. Each side is some memory and a [`Rect`] in it, and both rectangles have one size.
impl Queue<'_> {
    /// Copies a rectangle of a slice into a buffer or view, and returns when it is there.
    #[doc(alias = "clEnqueueWriteBufferRect")]
    pub fn write_rect<T: ClType, const N: usize, const M: usize>(
        &self,
        to: &mut impl AsViewMut<T>,
        to_rect: impl Into<Rect<N>>,
        from: &[T],
        from_rect: impl Into<Rect<M>>,
    ) -> Result<()> {
        let (to, from) =
            ((to.as_view_mut(), to_rect.into()), (ptr::from_ref(from), from_rect.into()));
        // SAFETY: the transfer ends before this returns.
        self.finish_transfer(unsafe { self.start_rect_write(to, from) }?)
    }

    /// Copies a rectangle of a buffer or view into a slice, and returns when it is there.
    #[doc(alias = "clEnqueueReadBufferRect")]
    pub fn read_rect<T: ClType, const N: usize, const M: usize>(
        &self,
        from: &impl AsView<T>,
        from_rect: impl Into<Rect<M>>,
        to: &mut [T],
        to_rect: impl Into<Rect<N>>,
    ) -> Result<()> {
        let (from, to) = ((from.as_view(), from_rect.into()), (ptr::from_mut(to), to_rect.into()));
        // SAFETY: the transfer ends before this returns.
        self.finish_transfer(unsafe { self.start_rect_read(from, to) }?)
    }

    /// Copies a rectangle between buffers or views, without waiting.
    #[doc(alias = "clEnqueueCopyBufferRect")]
    pub fn copy_rect<T: ClType, const N: usize, const M: usize>(
        &self,
        to: &mut impl AsViewMut<T>,
        to_rect: impl Into<Rect<N>>,
        from: &impl AsView<T>,
        from_rect: impl Into<Rect<M>>,
    ) -> Result<()> {
        let (to, from) = (to.as_view_mut(), from.as_view());
        self.ctx.check_owns(to.span.ctx, "the destination")?;
        self.ctx.check_owns(from.span.ctx, "the source")?;
        let to_side = (to_rect.into(), to.len(), to.span.start);
        let from_side = (from_rect.into(), from.len(), from.span.start);
        let Some(plan) = plan::<T, N, M>(self, "copy_rect", to_side, from_side)? else {
            return Ok(());
        };
        if !std::ptr::eq(to.span.allocation, from.span.allocation) {
            return self.copy_planned(to.span, from.span, &plan);
        }
        // Within one buffer the specification allows only one pitch.
        let [row, height, _] = plan.region;
        let packed = Placement { origin: [0; 3], pitch: Pitch { row, slice: row * height } };
        // SAFETY: the first copy writes every byte.
        let between = unsafe { self.uninit::<u8>(plan.bytes()) }?;
        self.copy_planned(between.lease.span(), from.span, &Plan { to: packed, ..plan })?;
        self.copy_planned(to.span, between.lease.span(), &Plan { from: packed, ..plan })
    }

    /// # Safety
    /// As for [`start_write`](Self::start_write).
    unsafe fn start_rect_write<T: ClType, const N: usize, const M: usize>(
        &self,
        (to, to_rect): (ViewMut<'_, T>, Rect<N>),
        (from, from_rect): (*const [T], Rect<M>),
    ) -> Result<Option<Arc<Stamp>>> {
        let (verb, Span { allocation, start, .. }) = ("write_rect", to.span);
        self.check_host_use(verb, to.span, HostAccess::WriteOnly)?;
        let plan =
            plan::<T, N, M>(self, verb, (to_rect, to.len(), start), (from_rect, from.len(), 0))?;
        let Some(plan) = plan else { return Ok(None) };
        let (mem, host) = ((&*allocation.mem, plan.to), (from.cast(), plan.from));
        let uses = [allocation.track.write()];
        // SAFETY: by the caller's promise, and each rectangle lies inside its memory.
        self.start_transfer(Command::moving(verb, plan.bytes(), &uses), |core, events| unsafe {
            core.enqueue_write_buffer_rect(mem, Blocking::No, host, plan.region, events)
        })
    }

    /// # Safety
    /// As for [`start_read`](Self::start_read).
    unsafe fn start_rect_read<T: ClType, const N: usize, const M: usize>(
        &self,
        (from, from_rect): (View<'_, T>, Rect<M>),
        (to, to_rect): (*mut [T], Rect<N>),
    ) -> Result<Option<Arc<Stamp>>> {
        let (verb, Span { allocation, start, .. }) = ("read_rect", from.span);
        self.check_host_use(verb, from.span, HostAccess::ReadOnly)?;
        let plan =
            plan::<T, N, M>(self, verb, (to_rect, to.len(), 0), (from_rect, from.len(), start))?;
        let Some(plan) = plan else { return Ok(None) };
        let (mem, host) = ((&*allocation.mem, plan.from), (to.cast(), plan.to));
        let uses = [allocation.track.read()];
        // SAFETY: by the caller's promise, and each rectangle lies inside its memory.
        self.start_transfer(Command::moving(verb, plan.bytes(), &uses), |core, events| unsafe {
            core.enqueue_read_buffer_rect(mem, Blocking::No, host, plan.region, events)
        })
    }

    fn copy_planned(&self, to: Span<'_>, from: Span<'_>, plan: &Plan) -> Result<()> {
        let uses = [to.allocation.track.write(), from.allocation.track.read()];
        let (to, from) = ((&*to.allocation.mem, plan.to), (&*from.allocation.mem, plan.from));
        // SAFETY: each rectangle lies inside its buffer, and the command is ordered against both.
        self.submit(Command::moving("copy_rect", plan.bytes(), &uses), |core, events| unsafe {
            core.enqueue_copy_buffer_rect(to, from, plan.region, events)
        })
        .map(drop)
    }
}

impl<'scope> Scope<'scope, '_> {
    /// Starts a [`Queue::write_rect`]. The buffer is borrowed for this call only.
    pub fn write_rect<T: ClType, const N: usize, const M: usize>(
        &'scope self,
        queue: &Queue<'_>,
        to: &mut impl AsViewMut<T>,
        to_rect: impl Into<Rect<N>>,
        from: &'scope [T],
        from_rect: impl Into<Rect<M>>,
    ) -> Result<()> {
        let (to, from) =
            ((to.as_view_mut(), to_rect.into()), (ptr::from_ref(from), from_rect.into()));
        // SAFETY: the slice is borrowed until the scope has drained the stamp.
        self.start(queue, || unsafe { queue.start_rect_write(to, from) })
    }

    /// Starts a [`Queue::read_rect`]. The buffer is borrowed for this call only.
    pub fn read_rect<T: ClType, const N: usize, const M: usize>(
        &'scope self,
        queue: &Queue<'_>,
        from: &impl AsView<T>,
        from_rect: impl Into<Rect<M>>,
        to: &'scope mut [T],
        to_rect: impl Into<Rect<N>>,
    ) -> Result<()> {
        let (from, to) = ((from.as_view(), from_rect.into()), (ptr::from_mut(to), to_rect.into()));
        // SAFETY: the slice is borrowed exclusively until the scope has drained the stamp.
        self.start(queue, || unsafe { queue.start_rect_read(from, to) })
    }
}
