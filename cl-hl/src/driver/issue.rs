//! The one place that enqueues.
//!
//! No command is enqueued as blocking: drivers report success for a blocking one that never ran.

use super::command::{Action, Command, Mapping, Pattern};
use super::host::Direction;
use super::image::ImageKind;
use super::launch::{Argument, Launch, ResourceArgument};
use super::object::{Address, GUARD_SIZE, Handle, Object};
use super::queue::Queue;
use super::rect::Rectangles;
use super::span::{Place, Span};
use super::sub_buffers::SubBuffer;
use crate::error::{Error, Result};
use cl_core::{Blocking::No, Events, ExecutionStatus, MapFlags, MemFlags, Pitch, info};
use smallvec::SmallVec;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ops::Deref;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::Relaxed;

/// What no front of cl-hl asks for, such as a copy between a buffer and shared virtual memory.
#[cold]
fn no_such_command() -> Error {
    error!(Unsupported, "OpenCL has no such command for this kind of memory")
}

impl Queue {
    /// Enqueues a command that is not empty. After an error it is not in flight.
    ///
    /// # Safety
    /// - Its resources are of this context, and not mapped unless it unmaps them.
    /// - It is ordered, by this queue or by `events`, against every command that it conflicts with.
    /// - A resource that [must outlive](Object::must_outlive_commands) the command does.
    #[inline]
    pub unsafe fn issue<R: Deref<Target = Object>>(
        &self,
        command: &Command<'_, R>,
        events: Events<'_>,
    ) -> Result<()> {
        let core = &*self.core;
        // SAFETY: by the caller's promise, and by what making each kind of command has checked or
        // promised: spans lie inside their memory, and are as large as what they go to or come from.
        unsafe {
            match command.0 {
                Action::Launch(launch) => self.launch(launch, events),
                Action::Transfer(it, host) => {
                    self.transfer(it.span(), it.direction(), host, it.rectangles.as_ref(), events)
                }
                Action::Chunk(span, way, host) => self.transfer(span, way, host, None, events),
                Action::Copy(to, from, rectangles) => self.copy(to, from, rectangles, events),
                Action::Fill(to, ref pattern) => self.fill(to.place(), to.bytes(), pattern, events),
                Action::Map(span, flags, ref mapping) => {
                    self.map(span, flags, events).map(|it| mapping.set(Some(it)))
                }
                Action::Unmap(_, Mapping { mem, start, .. }) => Ok(match &**mem {
                    Some(mem) => core.enqueue_unmap(mem, start.0.as_ptr(), events),
                    None => core.enqueue_svm_unmap(start.0.as_ptr(), events),
                }?),
                Action::Migrate(it, flags) => Ok(match it.svm_address() {
                    Some(start) => core.enqueue_svm_migrate(
                        &[(start.as_ptr(), it.capacity().max(1))],
                        flags,
                        events,
                    ),
                    None => core.enqueue_migrate(&[it.mem()], flags, events),
                }?),
                Action::Free(_, ref memory) => {
                    core.enqueue_svm_free(&[memory.get().ok_or_else(no_such_command)?.0], events)?;
                    memory.set(None);
                    Ok(())
                }
                Action::Marker | Action::StandIn(_) => Ok(core.enqueue_marker(events)?),
                Action::Barrier(_) => Ok(core.enqueue_barrier(events)?),
                Action::Foreign(_) => {
                    // A marker with a wait list does not wait for the other commands before it.
                    if !self.in_order {
                        core.enqueue_barrier(Events::none())?;
                    }
                    Ok(core.enqueue_marker(events)?)
                }
            }
        }
    }

    /// An event for all commands so far.
    pub fn marker(&self) -> Result<cl_core::Event> {
        let mut event = None;
        // SAFETY: a marker uses no memory, and no object is released while it waits for a gate.
        unsafe { self.core.enqueue_marker(Events::none().signal(&mut event)) }?;
        event.ok_or_else(|| error!(Driver, "the driver made no event for a marker"))
    }

    /// # Safety
    /// As for [`issue`](Self::issue) and [`Command::transfer`].
    unsafe fn transfer<R: Deref<Target = Object>>(
        &self,
        span: Span<'_, R>,
        direction: Direction,
        host: *mut u8,
        rectangles: Option<&Rectangles>,
        events: Events<'_>,
    ) -> Result<()> {
        let (core, size, writes) = (&*self.core, span.bytes(), direction == Direction::Write);
        let (bytes, host) = (ptr::slice_from_raw_parts_mut(host, size), host.cast::<c_void>());
        let starts = if writes { [span.start(), 0] } else { [0, span.start()] };
        let (rectangles, packed) = (self.place_rectangles(rectangles, starts)?, Pitch::default());
        // SAFETY: by the caller's promise.
        Ok(unsafe {
            match (span.place(), rectangles, writes) {
                (Place::Buffer(mem, _), Some(it), true) => core.enqueue_write_buffer_rect(
                    (mem, it.to),
                    No,
                    (host, it.from),
                    it.region,
                    events,
                ),
                (Place::Buffer(mem, _), Some(it), false) => core.enqueue_read_buffer_rect(
                    (mem, it.from),
                    No,
                    (host, it.to),
                    it.region,
                    events,
                ),
                (Place::Buffer(mem, at), None, true) => {
                    core.enqueue_write_buffer(mem, No, at, bytes, events)
                }
                (Place::Buffer(mem, at), None, false) => {
                    core.enqueue_read_buffer(mem, No, at, bytes, events)
                }
                (Place::Image(mem, at, size), None, true) => {
                    core.enqueue_write_image((mem, at), No, (host, packed), size, events)
                }
                (Place::Image(mem, at, size), None, false) => {
                    core.enqueue_read_image((mem, at), No, (host, packed), size, events)
                }
                (Place::Svm(at), None, true) => core.enqueue_svm_copy(No, at, host, size, events),
                (Place::Svm(at), None, false) => core.enqueue_svm_copy(No, host, at, size, events),
                _ => return Err(no_such_command()),
            }
        }?)
    }

    /// # Safety
    /// As for [`issue`](Self::issue), with the spans of a [`Command::copy`].
    unsafe fn copy<R: Deref<Target = Object>>(
        &self,
        to: Span<'_, R>,
        from: Span<'_, R>,
        rectangles: Option<&Rectangles>,
        events: Events<'_>,
    ) -> Result<()> {
        use Place::{Buffer, Image, Svm};
        let (core, size) = (&*self.core, to.bytes());
        let rectangles = self.place_rectangles(rectangles, [to.start(), from.start()])?;
        // SAFETY: by the caller's promise; the driver refuses spans that overlap.
        Ok(unsafe {
            match (to.place(), from.place(), rectangles) {
                (Buffer(to, _), Buffer(from, _), Some(it)) => {
                    core.enqueue_copy_buffer_rect((to, it.to), (from, it.from), it.region, events)
                }
                (Buffer(to, at), Buffer(from, start), None) => {
                    core.enqueue_copy_buffer((to, at), (from, start), size, events)
                }
                (Buffer(to, at), Image(from, start, size), None) => {
                    core.enqueue_copy_image_to_buffer((to, at), (from, start), size, events)
                }
                (Image(to, at, size), Buffer(from, start), None) => {
                    core.enqueue_copy_buffer_to_image((to, at), (from, start), size, events)
                }
                (Image(to, at, size), Image(from, start, _), None) => {
                    core.enqueue_copy_image((to, at), (from, start), size, events)
                }
                (Svm(to), Svm(from), None) => core.enqueue_svm_copy(No, to, from, size, events),
                _ => return Err(no_such_command()),
            }
        }?)
    }

    /// Rectangles whose memories begin at `starts`, unless the driver would move other data.
    fn place_rectangles(
        &self,
        rectangles: Option<&Rectangles>,
        starts: [usize; 2],
    ) -> Result<Option<Rectangles>> {
        let Some(it) = rectangles.map(|it| it.shifted(starts)) else { return Ok(None) };
        let limit = self.context.quirks.largest_rect_coordinate;
        let reach = |axis: usize| it.to.origin[axis].max(it.from.origin[axis]) + it.region[axis];
        match (0..3).map(reach).find(|&reached| reached > limit) {
            None => Ok(Some(it)),
            Some(reached) => Err(error!(
                Unsupported,
                "the rectangle reaches {reached} along an axis, in bytes along a row, but the limit on {} is {limit}; transfer slices of the buffer instead",
                self.device()
            )),
        }
    }

    /// # Safety
    /// As for [`issue`](Self::issue), with the span and pattern of a [`Command::fill`].
    unsafe fn fill(
        &self,
        to: Place<'_>,
        size: usize,
        pattern: &Pattern<'_>,
        events: Events<'_>,
    ) -> Result<()> {
        let core = &*self.core;
        match (to, pattern) {
            (Place::Image(mem, at, size), &Pattern::Color(color)) => {
                // SAFETY: by the caller's promise.
                Ok(unsafe { core.enqueue_fill_image((mem, at), color, size, events) }?)
            }
            (Place::Buffer(mem, at), Pattern::Once(bytes)) => {
                let seed = self.context.core.create_buffer_from(MemFlags::READ_ONLY, bytes)?;
                let seed = self.context.defer(seed);
                // SAFETY: by the caller's promise, and nothing else knows the seed.
                Ok(unsafe { core.enqueue_copy_buffer((mem, at), (&seed, 0), size, events) }?)
            }
            (_, Pattern::Repeated(bytes)) => {
                let by_size = [
                    Self::repeat::<1>,
                    Self::repeat::<2>,
                    Self::repeat::<4>,
                    Self::repeat::<8>,
                    Self::repeat::<16>,
                    Self::repeat::<32>,
                    Self::repeat::<64>,
                    Self::repeat::<128>,
                ];
                // SAFETY: by the caller's promise.
                unsafe { by_size[bytes.len().ilog2() as usize](self, to, size, bytes, events) }
            }
            _ => Err(no_such_command()),
        }
    }

    /// # Safety
    /// As for [`fill`](Self::fill).
    unsafe fn repeat<const N: usize>(
        &self,
        to: Place<'_>,
        size: usize,
        pattern: &[MaybeUninit<u8>],
        events: Events<'_>,
    ) -> Result<()> {
        let (core, pattern) =
            (&*self.core, pattern.first_chunk::<N>().ok_or_else(no_such_command)?);
        // SAFETY: by the caller's promise.
        Ok(unsafe {
            match to {
                Place::Buffer(mem, at) => core.enqueue_fill_buffer(mem, pattern, at, size, events),
                Place::Svm(at) => core.enqueue_svm_fill(at, pattern, size, events),
                _ => return Err(no_such_command()),
            }
        }?)
    }

    /// # Safety
    /// As for [`issue`](Self::issue).
    unsafe fn map<R: Deref<Target = Object>>(
        &self,
        span: Span<'_, R>,
        flags: MapFlags,
        events: Events<'_>,
    ) -> Result<Mapping> {
        let (core, mut place, size) = (&*self.core, span.place(), span.bytes());
        let shape = span.resource().image_shape();
        let rows_are_layers = shape.is_some_and(|shape| shape.kind == ImageKind::D1Array);
        let (mut pitch, mut skipped_rows) = (Pitch::default(), 0);
        if let Place::Image(_, at, size) = &mut place
            && rows_are_layers
            && self.context.quirks.maps_start_at_first_layer
        {
            skipped_rows = std::mem::take(&mut at[1]);
            size[1] += skipped_rows;
        }
        let mem = self.context.defer(match place {
            Place::Buffer(mem, _) | Place::Image(mem, ..) => Some(mem.try_clone()?),
            _ => None,
        });
        // SAFETY: by the caller's promise.
        let start = unsafe {
            match place {
                Place::Buffer(mem, at) => {
                    core.enqueue_map_buffer(mem, No, flags, at, size, events)?
                }
                Place::Image(mem, at, size) => {
                    let mapped = core.enqueue_map_image((mem, at), No, flags, size, events)?;
                    pitch = mapped.pitch;
                    mapped.pixels
                }
                Place::Svm(at) => core.enqueue_svm_map(No, flags, at, size, events).map(|()| at)?,
                Place::Nowhere => return Err(no_such_command()),
            }
        };
        if rows_are_layers && pitch.slice != 0 {
            pitch.row = pitch.slice;
        }
        let start = NonNull::new(start)
            .ok_or_else(|| error!(Driver, "the driver mapped memory at null"))?;
        Ok(Mapping { mem, start: Address(start), pitch, skipped_rows })
    }

    /// # Safety
    /// As for [`issue`](Self::issue) and [`Command::launch`].
    #[inline]
    unsafe fn launch<R: Deref<Target = Object>>(
        &self,
        launch: &Launch<'_, R>,
        events: Events<'_>,
    ) -> Result<()> {
        let Launch { kernel, mut arguments, size, .. } = *launch;
        self.check_launch(launch)?;
        let mut own_handle = None;
        if arguments.last().is_some_and(Argument::is_indirect) {
            let indirect;
            (arguments, indirect) =
                arguments.split_at(arguments.partition_point(|it| !it.is_indirect()));
            own_handle = self.kernel_with_pointers(&kernel.handle, indirect)?;
        }
        let handle = own_handle.as_ref().unwrap_or(&kernel.handle);
        let _arguments = kernel.arguments.lock();
        // Declared first, so that it ends after the sub-buffers have gone.
        let mut turn = None;
        let mut sub_buffers = SmallVec::<[SubBuffer; 8]>::new();
        for (index, argument) in arguments.iter().enumerate() {
            let refused = |error: Error| {
                launch.refused.set(Some(index));
                error
            };
            let mut sub_buffer = None;
            if let Some(view) =
                argument.as_resource().filter(|it| it.is_sub_buffer() && !it.bytes.is_empty())
            {
                if sub_buffers.is_empty() {
                    turn = self
                        .context
                        .quirks
                        .nests_sub_buffers
                        .then(|| self.context.sub_buffer_turn.lock());
                    let views = arguments.iter().filter_map(Argument::as_resource);
                    views.for_each(|it| it.resource.sub_buffers.limit(&self.context));
                }
                sub_buffers.push(self.sub_buffer(view).map_err(refused)?);
                sub_buffer = sub_buffers.last().map(|it| &***it);
            }
            // SAFETY: by the caller's promise; it lives past the enqueue, and the kernel is locked.
            unsafe { set_argument(handle, index as u32, argument, sub_buffer) }
                .map_err(|error| refused(error.into()))?;
        }
        // SAFETY: by the caller's promise; every argument is set, and the kernel is locked.
        let outcome = unsafe { self.core.enqueue_kernel(handle, size, events) };
        drop((sub_buffers, turn));
        Ok(outcome?)
    }

    /// Refuses a launch that this driver would crash on, or run with other ids.
    #[inline]
    fn check_launch<R: Deref<Target = Object>>(&self, launch: &Launch<'_, R>) -> Result<()> {
        let (quirks, cl_core::WorkSize { global, offset, .. }) =
            (&self.context.quirks, launch.size);
        let reach = |axis| offset.get(axis).unwrap_or(&0) + if axis > 0 { global[axis] } else { 0 };
        if (0..global.len()).any(|axis| reach(axis) > quirks.largest_grid_start) {
            return Err(error!(
                Grid,
                "global size {global:?} at offset {offset:?} is past the limit of {} for offsets and for the second and third axes on {}; use the first axis, and pass the offset as a `ulong`",
                quirks.largest_grid_start,
                self.device()
            ));
        }
        let mut memory =
            launch.arguments.iter().filter_map(Argument::as_resource).filter_map(|it| {
                match it.resource.handle() {
                    Handle::Buffer(_) if !it.bytes.is_empty() => Some(false),
                    Handle::Image(_, shape, _) => Some(shape.kind == ImageKind::D1Buffer),
                    _ => None,
                }
            });
        if quirks.crashes_on_lone_buffer_image
            && memory.next() == Some(true)
            && memory.next().is_none()
        {
            return Err(error!(
                Unsupported,
                "the driver of {} crashes when an image1d_buffer_t is a kernel's only memory; add a buffer parameter, or use PoCL 7",
                self.device()
            ));
        }
        Ok(())
    }

    /// A view that ends with its buffer takes the guard along.
    fn sub_buffer<R: Deref<Target = Object>>(
        &self,
        view: &ResourceArgument<'_, R>,
    ) -> Result<SubBuffer> {
        let (buffer, mut bytes) = (&**view.resource, view.bytes.clone());
        if buffer.is_guarded() && bytes.end == buffer.size() {
            bytes.end += GUARD_SIZE;
        }
        if self.context.quirks.keeps_sub_buffers {
            buffer.has_kept_views.store(true, Relaxed);
        }
        buffer.sub_buffers.get(&self.context, buffer.mem(), bytes)
    }

    /// A kernel object for one launch that knows the shared virtual memory among `indirect`, if there
    /// is any. Not every driver can be made to forget such a list, which would outlive the memory.
    fn kernel_with_pointers<R: Deref<Target = Object>>(
        &self,
        kernel: &cl_core::Kernel,
        indirect: &[Argument<'_, R>],
    ) -> Result<Option<super::gates::DeferredRelease<cl_core::Kernel>>> {
        let starts = indirect.iter().filter_map(|it| it.as_resource()?.resource.svm_address());
        let pointers: Vec<_> = starts.map(|start| start.as_ptr().cast_const()).collect();
        if pointers.is_empty() {
            return Ok(None);
        }
        let program = self.context.defer(kernel.info(info::kernel::PROGRAM)?);
        // The driver's name for the kernel may differ from the user's.
        let name = kernel.info(info::kernel::FUNCTION_NAME)?;
        let fresh = self.context.defer(program.create_kernel(&name)?);
        // SAFETY: nobody else has this kernel, and only a launch with these arguments uses it.
        unsafe { fresh.set_indirect_svm(&pointers) }
            .map_err(|error| Error::from(error).during("naming the indirect memory"))?;
        Ok(Some(fresh))
    }
}

/// # Safety
/// As for [`cl_core::Kernel::set_arg_raw`].
#[inline]
unsafe fn set_argument<R: Deref<Target = Object>>(
    kernel: &cl_core::Kernel,
    index: u32,
    argument: &Argument<'_, R>,
    sub_buffer: Option<&cl_core::Mem>,
) -> cl_core::Result<()> {
    // SAFETY: by the caller's promise.
    unsafe {
        match *argument {
            Argument::Plain { bytes, .. } => {
                kernel.set_arg_raw(index, bytes.len(), bytes.as_ptr().cast())
            }
            Argument::Size { value, width } => {
                let low = if cfg!(target_endian = "big") { size_of::<u64>() - width } else { 0 };
                kernel.set_arg_raw(index, width, (&raw const value).wrapping_byte_add(low).cast())
            }
            // Drivers refuse a size of zero.
            Argument::Local { size, layout } => kernel.set_arg_local(index, size.max(layout.size)),
            Argument::Null => kernel.set_arg_mem(index, None),
            // An empty view has no sub-buffer, and becomes a null pointer.
            Argument::Resource(ref it) if it.is_sub_buffer() => {
                kernel.set_arg_mem(index, sub_buffer)
            }
            Argument::Resource(ref it) => match it.resource.handle() {
                Handle::Buffer(mem) | Handle::Image(mem, ..) | Handle::Pipe(mem) => {
                    kernel.set_arg_mem(index, mem)
                }
                Handle::Svm(block) if !it.bytes.is_empty() => kernel
                    .set_arg_svm(index, block.start.0.as_ptr().wrapping_byte_add(it.bytes.start)),
                // An empty slice may start past the end, where the driver knows no memory.
                Handle::Svm(_) | Handle::Gone => kernel.set_arg_mem(index, None),
                Handle::Sampler(sampler, _) => kernel.set_arg_sampler(index, sampler),
                Handle::DeviceQueue(queue, _) => kernel.set_arg_queue(index, queue),
            },
        }
    }
}

/// Lets the commands behind a user event run. Drivers abort or lie after a negative status, so
/// there is no way to fail one.
pub(crate) fn complete_user_event(event: &cl_core::Event) -> cl_core::Result<()> {
    // SAFETY: whoever issued those commands has promised to keep all they touch until they end.
    unsafe { event.set_status(ExecutionStatus::COMPLETE) }
}
