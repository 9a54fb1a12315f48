//! The one place that enqueues.
//!
//! Drivers report success for a blocking command that never ran, so only an event says how one ended.

use super::command::{Action, Command, Mapping, Pattern};
use super::context::Context;
use super::gates::DeferredRelease;
use super::host::Direction;
use super::image::ImageKind;
use super::launch::{Argument, Launch, Origin, Passing, RECORD_WORDS, Report, SvmPattern, Twin};
use super::object::{Address, Handle, Holder};
use super::queue::Queue;
use super::rect::Rectangles;
use super::span::{Place, Span};
use super::sub_buffers::SubBuffersInUse;
use crate::error::{Error, Result};
use crate::system::is_static;
use cl_core::{Blocking, Blocking::No, Events, ExecutionStatus, MapFlags, MemFlags, Pitch, info};
use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// What no front of cl-hl asks for, such as a copy between a buffer and shared virtual memory.
#[cold]
fn no_such_command() -> Error {
    error!(Unsupported, "OpenCL has no such command for this kind of memory")
}

pub(crate) fn no_event() -> Error {
    error!(Driver, "the driver made no event for a marker")
}

impl Queue {
    /// Enqueues a command that is not empty, and returns its event if that is wanted and the driver
    /// has made one. After an error it is not in flight.
    ///
    /// # Safety
    /// - Its resources are of this context, and not mapped unless it unmaps them.
    /// - It is ordered, by this queue or by `after`, against every command that it conflicts with.
    /// - A resource that [must outlive](super::Object::must_outlive_commands) the command does.
    /// - `report` is given if it reports, and names a record of this context.
    #[inline(always)]
    pub unsafe fn issue<R: Holder>(
        &self,
        command: &Command<'_, R>,
        after: &[&cl_core::Event],
        wants_event: bool,
        report: Option<Report<'_>>,
    ) -> Result<Option<cl_core::Event>> {
        let (core, quirks, mut event) = (&*self.core, &self.context.quirks, None);
        let mut turn = self.turn_for(after);
        if let Some(turn) = &mut turn {
            turn.prepare(core, after, || self.bare_marker())?;
        }
        let makes_event = wants_event
            || turn.is_some()
            || quirks.fails_commands_alone
            || matches!(command.0, Action::Fill(..)) && quirks.fills_need_events;
        let events = Events::after(after);
        let events = if makes_event { events.signal(&mut event) } else { events };
        // SAFETY: by the caller's promise, and by what making each kind of command has checked or
        // promised: spans lie inside their memory, and are as large as what they go to or come from.
        unsafe {
            match command.0 {
                Action::Launch(launch) => self.with_arguments(
                    launch,
                    report,
                    #[inline(always)]
                    |it| core.enqueue_kernel(it, launch.size, events),
                )?,
                Action::Transfer(it, host, blocking) => {
                    let needs_seed = quirks.cannot_write_constants
                        && it.direction() == Direction::Write
                        && is_static(host);
                    let bytes = || std::slice::from_raw_parts(host.cast(), it.host_bytes());
                    let seed = needs_seed.then(|| self.seed(bytes())).transpose()?;
                    let host =
                        seed.as_deref().map_or(Place::Host(host.cast()), |it| Place::Buffer(it, 0));
                    let ends = it.direction().ends(it.span().place(), host);
                    self.copy(ends, it.bytes(), it.rectangles.as_ref(), blocking, events)?;
                }
                Action::Chunk(span, direction, host) => {
                    let ends = direction.ends(span.place(), Place::Host(host.cast()));
                    self.copy(ends, span.bytes(), None, No, events)?;
                }
                Action::ReadRecord(record, host) => {
                    let ends = [Place::Host(host.cast()), Place::Buffer(record.mem(), 0)];
                    self.copy(ends, size_of::<[u32; RECORD_WORDS]>(), None, No, events)?;
                }
                Action::Copy(to, from, rectangles) => {
                    self.copy([to.place(), from.place()], to.bytes(), rectangles, No, events)?;
                }
                Action::Fill(to, ref pattern) => self.fill(to, pattern, events)?,
                Action::Map(span, flags, ref mapping) => {
                    mapping.set(Some(self.map(span, flags, events)?))
                }
                Action::Unmap(_, Mapping { mem, start, .. }) => match &**mem {
                    Some(mem) => core.enqueue_unmap(mem, start.0.as_ptr(), events)?,
                    None => core.enqueue_svm_unmap(start.0.as_ptr(), events)?,
                },
                Action::Migrate(it, flags) => match it.svm_address().map(NonNull::as_ptr) {
                    // It is only a hint, and OpenCL 2.0 has no call for it.
                    Some(_) if !migrates_svm(core) => core.enqueue_marker(events)?,
                    Some(at) => core.enqueue_svm_migrate(&[(at, it.capacity())], flags, events)?,
                    None => core.enqueue_migrate(&[it.mem()], flags, events)?,
                },
                Action::Marker | Action::StandIn(_) => core.enqueue_marker(events)?,
                Action::Barrier(_) => core.enqueue_barrier(events)?,
                Action::Foreign(_) => {
                    // A marker with a wait list does not wait for the other commands before it.
                    if !self.in_order {
                        core.enqueue_barrier(Events::none())?;
                    }
                    core.enqueue_marker(events)?;
                }
            }
        }
        if let Some((turn, event)) = turn.as_mut().zip(event.as_ref()) {
            turn.follow(&self.core, event, after);
        }
        if quirks.fails_commands_alone {
            let name = (command.verb(), command.kernel_name());
            self.context.failures.follow(&self.core, event.as_ref(), name);
        }
        Ok(if wants_event { event } else { None })
    }

    /// An event for all commands so far.
    pub fn marker(&self) -> Result<cl_core::Event> {
        let turn = self.turn_for(&[]);
        let event = self.bare_marker()?;
        turn.into_iter().for_each(|mut turn| turn.follow(&self.core, &event, &[]));
        Ok(event)
    }

    fn bare_marker(&self) -> Result<cl_core::Event> {
        let mut event = None;
        // SAFETY: a marker uses no memory, and no object is released while it waits for a gate.
        unsafe { self.core.enqueue_marker(Events::none().signal(&mut event)) }?;
        event.ok_or_else(no_event)
    }

    /// # Safety
    /// As for [`issue`](Self::issue). Both ends hold `size` bytes, or the rectangles. Only a plain
    /// transfer of a buffer heeds `blocking`.
    #[inline(always)]
    unsafe fn copy(
        &self,
        [to, from]: [Place<'_>; 2],
        size: usize,
        rectangles: Option<&Rectangles>,
        blocking: Blocking,
        events: Events<'_>,
    ) -> Result<()> {
        use Place::{Buffer, Host, Image, Svm};
        let core = &*self.core;
        if let Some(rectangles) = rectangles {
            let Rectangles { to: at, from: start, region, .. } =
                rectangles.placed(self, [to, from])?;
            // SAFETY: by the caller's promise.
            return Ok(unsafe {
                match (to, from) {
                    (Buffer(to, _), Buffer(from, _)) => {
                        core.enqueue_copy_buffer_rect((to, at), (from, start), region, events)
                    }
                    (Buffer(to, _), Host(from)) => {
                        core.enqueue_write_buffer_rect((to, at), No, (from, start), region, events)
                    }
                    (Host(to), Buffer(from, _)) => {
                        core.enqueue_read_buffer_rect((from, start), No, (to, at), region, events)
                    }
                    _ => return Err(no_such_command()),
                }
            }?);
        }
        let (bytes, packed) =
            (|at| ptr::slice_from_raw_parts_mut(at as *mut u8, size), Pitch::default());
        // SAFETY: by the caller's promise; the driver refuses ends that overlap.
        Ok(unsafe {
            match (to, from) {
                (Buffer(to, at), Buffer(from, start)) => {
                    core.enqueue_copy_buffer((to, at), (from, start), size, events)
                }
                (Buffer(to, at), Host(from)) => {
                    core.enqueue_write_buffer(to, blocking, at, bytes(from), events)
                }
                (Host(to), Buffer(from, at)) => {
                    core.enqueue_read_buffer(from, blocking, at, bytes(to), events)
                }
                (Image(to, size), Image(from, _)) => {
                    core.enqueue_copy_image(to, from, size, events)
                }
                (Image(to, size), Buffer(from, at)) => {
                    core.enqueue_copy_buffer_to_image(to, (from, at), size, events)
                }
                (Buffer(to, at), Image(from, size)) => {
                    core.enqueue_copy_image_to_buffer((to, at), from, size, events)
                }
                (Image(to, size), Host(from)) => {
                    core.enqueue_write_image(to, No, (from, packed), size, events)
                }
                (Host(to), Image(from, size)) => {
                    core.enqueue_read_image(from, No, (to, packed), size, events)
                }
                (Svm(to) | Host(to), Svm(from)) | (Svm(to), Host(from)) => {
                    core.enqueue_svm_copy(No, to, from, size, events)
                }
                _ => return Err(no_such_command()),
            }
        }?)
    }

    /// # Safety
    /// As for [`issue`](Self::issue), with the span and pattern of a [`Command::fill`].
    unsafe fn fill<R: Holder>(
        &self,
        to: Span<'_, R>,
        pattern: &Pattern<'_>,
        events: Events<'_>,
    ) -> Result<()> {
        let (core, size) = (&*self.core, to.bytes());
        // cl-core takes a pattern's size from its type.
        macro_rules! by_size {
            ($bytes:ident: $($n:literal)*) => {
                match (to.place(), $bytes.len()) {
                    $((Place::Buffer(mem, at), $n) => core.enqueue_fill_buffer(mem, &$bytes.as_chunks::<$n>().0[0], at, size, events),
                    (Place::Svm(at), $n) => core.enqueue_svm_fill(at, &$bytes.as_chunks::<$n>().0[0], size, events),)*
                    _ => return Err(no_such_command()),
                }
            };
        }
        let seed = if let Pattern::Once(bytes) = pattern { Some(self.seed(bytes)?) } else { None };
        // SAFETY: by the caller's promise, and nothing else knows the seed.
        Ok(unsafe {
            match (to.place(), pattern, &seed) {
                (_, Pattern::Repeated(bytes), _) => by_size!(bytes: 1 2 4 8 16 32 64 128),
                (Place::Image(to, size), &Pattern::Color(color), _) => {
                    core.enqueue_fill_image(to, color, size, events)
                }
                (Place::Buffer(mem, at), _, Some(seed)) => {
                    core.enqueue_copy_buffer((mem, at), (seed, 0), size, events)
                }
                _ => return Err(no_such_command()),
            }
        }?)
    }

    /// A buffer with these bytes, for one command to copy from.
    fn seed(&self, bytes: &[MaybeUninit<u8>]) -> Result<DeferredRelease<cl_core::Mem>> {
        Ok(self.context.defer(self.context.core.create_buffer_from(MemFlags::READ_ONLY, bytes)?))
    }

    /// # Safety
    /// As for [`issue`](Self::issue).
    unsafe fn map<R: Holder>(
        &self,
        span: Span<'_, R>,
        flags: MapFlags,
        events: Events<'_>,
    ) -> Result<Mapping> {
        let (core, mut place, size) = (&*self.core, span.place(), span.bytes());
        let shape = span.resource().image_shape();
        let rows_are_layers = shape.is_some_and(|shape| shape.kind == ImageKind::D1Array);
        let (mut pitch, mut skipped_rows) = (Pitch::default(), 0);
        if let Place::Image((_, at), size) = &mut place
            && rows_are_layers
            && self.context.quirks.maps_start_at_first_layer
        {
            skipped_rows = std::mem::take(&mut at[1]);
            size[1] += skipped_rows;
        }
        let mem = self.context.defer(match place {
            Place::Buffer(mem, _) | Place::Image((mem, _), _) => Some(mem.try_clone()?),
            _ => None,
        });
        // SAFETY: by the caller's promise.
        let start = unsafe {
            match place {
                Place::Buffer(mem, at) => {
                    core.enqueue_map_buffer(mem, No, flags, at, size, events)?
                }
                Place::Image(corner, size) => {
                    let mapped = core.enqueue_map_image(corner, No, flags, size, events)?;
                    pitch = mapped.pitch;
                    mapped.pixels
                }
                Place::Svm(at) => core.enqueue_svm_map(No, flags, at, size, events).map(|()| at)?,
                _ => return Err(no_such_command()),
            }
        };
        if rows_are_layers && pitch.slice != 0 {
            pitch.row = pitch.slice;
        }
        let start = NonNull::new(start)
            .ok_or_else(|| error!(Driver, "the driver mapped memory at null"))?;
        Ok(Mapping { mem, start: Address(start), pitch, skipped_rows })
    }

    /// Calls `then` while the kernel is locked and has the launch's arguments.
    ///
    /// # Safety
    /// The kernel and the arguments are of this context, and each argument, or the filler, fits its
    /// parameter. `report` is as for [`issue`](Self::issue).
    #[inline(always)]
    pub unsafe fn with_arguments<R: Holder, T>(
        &self,
        launch: &Launch<'_, R>,
        report: Option<Report<'_>>,
        then: impl FnOnce(&cl_core::Kernel) -> cl_core::Result<T>,
    ) -> Result<T> {
        let Launch { kernel, arguments, parameters, .. } = *launch;
        launch.check_for(self)?;
        let mut last = kernel.arguments.lock();
        let is_apart =
            self.context.sets_svm_apart.load(Relaxed) && arguments.iter().any(Argument::is_svm);
        let twin = match is_apart || arguments.len() > parameters {
            true => self.twin(launch, is_apart, &mut last.twin)?,
            false => None,
        };
        let handle = &**twin.as_deref().unwrap_or(&kernel.handle);
        let filler = &[Argument::Size { value: 0, width: size_of::<i32>() }];
        let given = if kernel.has_filler { filler } else { &arguments[..parameters] };
        let keeps_buffers = launch.origin != Origin::User && twin.is_none();
        let buffers = if keeps_buffers { &mut last.buffers[..] } else { &mut [] };
        let mut others = Setter {
            context: &self.context,
            kernel: handle,
            arguments,
            report,
            buffers,
            views: None,
        };
        // The usual kinds stay in a small loop, since a driver leaves little of our code in the caches.
        for (index, argument) in given.iter().enumerate() {
            // SAFETY: by the caller's promise; it lives past `then`, and the kernel is locked.
            let set = unsafe {
                if let Argument::Plain { bytes, .. } = argument {
                    let (size, value) = (bytes.len(), bytes.as_ptr().cast());
                    handle.set_arg_raw(index as u32, size, value).map_err(Error::from)
                } else if let Some(mem) = argument.as_lasting_buffer() {
                    handle.set_arg_mem(index as u32, mem).map_err(Error::from)
                } else {
                    others.set(index, argument)
                }
            };
            set.inspect_err(|_| launch.refused.set((index < parameters).then_some(index)))?;
        }
        Ok(then(handle)?)
    }

    /// The kernel object for a launch that `is_apart` or has indirect shared virtual memory. Not every
    /// driver can be made to forget a list of that, so such a twin serves only one launch.
    #[inline(never)]
    fn twin<R: Holder>(
        &self,
        &Launch { kernel, arguments, parameters, .. }: &Launch<'_, R>,
        is_apart: bool,
        last: &mut Option<(SvmPattern, Twin)>,
    ) -> Result<Option<Twin>> {
        let starts = arguments[parameters..]
            .iter()
            .filter_map(|it| it.as_resource()?.resource.svm_address());
        let pointers: Vec<_> = starts.map(|start| start.as_ptr().cast_const()).collect();
        let pattern = SvmPattern::from_iter(arguments.iter().map(Argument::is_svm));
        let known = last.as_ref().filter(|(known, _)| is_apart && *known == pattern);
        if pointers.is_empty() && (known.is_some() || !is_apart) {
            return Ok(known.map(|(_, twin)| Arc::clone(twin)));
        }
        let program = self.context.defer(kernel.handle.info(info::kernel::PROGRAM)?);
        // The driver's name for the kernel may differ from the user's.
        let name = kernel.handle.info(info::kernel::FUNCTION_NAME)?;
        let fresh = Arc::new(self.context.defer(program.create_kernel(&name)?));
        if pointers.is_empty() {
            return Ok(Some(Arc::clone(&last.insert((pattern, fresh)).1)));
        }
        // SAFETY: nobody else has this kernel, and only a launch with these arguments uses it.
        during!(unsafe { fresh.set_indirect_svm(&pointers) }, "naming the indirect memory")?;
        Ok(Some(fresh))
    }
}

/// Sets the arguments of one launch, and holds what they need until it is enqueued.
struct Setter<'a, R> {
    context: &'a Context,
    kernel: &'a cl_core::Kernel,
    arguments: &'a [Argument<'a, R>],
    report: Option<Report<'a>>,
    /// The numbers of the buffers that the kernel has, if they need not be set again.
    buffers: &'a mut [u64],
    views: Option<SubBuffersInUse>,
}

impl<'a, R: Holder> Setter<'a, R> {
    /// # Safety
    /// As for [`cl_core::Kernel::set_arg_raw`].
    #[inline(never)]
    unsafe fn set(&mut self, index: usize, argument: &'a Argument<'a, R>) -> Result<()> {
        let mem = match argument {
            Argument::Resource(it) if it.passing == Passing::SubBuffer => {
                self.views.get_or_insert_default().add(self.context, it, self.arguments)?
            }
            Argument::Record(bytes) => self.report.map(|(record, ticket)| {
                let ticket = ticket.to_ne_bytes().map(MaybeUninit::new);
                bytes.iter().zip(ticket).for_each(|(to, byte)| to.set(byte));
                record.mem()
            }),
            _ => None,
        };
        let number = argument.buffer_number(self.report);
        let kept = self.buffers.get_mut(index).filter(|_| number != 0);
        if kept.as_deref() == Some(&number) {
            return Ok(());
        }
        let (kernel, index) = (self.kernel, index as u32);
        // SAFETY: by the caller's promise.
        let set = unsafe {
            match *argument {
                Argument::Plain { bytes, .. } => {
                    kernel.set_arg_raw(index, bytes.len(), bytes.as_ptr().cast())
                }
                Argument::Words(bytes) => {
                    kernel.set_arg_raw(index, bytes.len(), bytes.as_ptr().cast())
                }
                Argument::Record(_) => kernel.set_arg_mem(index, mem),
                Argument::Size { value, width } => {
                    let low =
                        if cfg!(target_endian = "big") { size_of::<u64>() - width } else { 0 };
                    kernel.set_arg_raw(
                        index,
                        width,
                        (&raw const value).wrapping_byte_add(low).cast(),
                    )
                }
                // Drivers refuse a size of zero.
                Argument::Local { size, layout } => {
                    kernel.set_arg_local(index, size.max(layout.size))
                }
                Argument::Null => kernel.set_arg_mem(index, None),
                Argument::Resource(ref it) if it.passing == Passing::SubBuffer => {
                    kernel.set_arg_mem(index, mem)
                }
                Argument::Resource(ref it) => match it.resource.handle() {
                    Handle::Buffer(mem) | Handle::Image(mem, ..) | Handle::Pipe(mem) => {
                        kernel.set_arg_mem(index, mem)
                    }
                    Handle::Svm(block) if !it.bytes.is_empty() => kernel.set_arg_svm(
                        index,
                        block.start.0.as_ptr().wrapping_byte_add(it.bytes.start),
                    ),
                    // An empty slice may start past the end, where the driver knows no memory.
                    Handle::Svm(_) | Handle::Gone => kernel.set_arg_mem(index, None),
                    Handle::Sampler(sampler, _) => kernel.set_arg_sampler(index, sampler),
                    Handle::DeviceQueue(queue, _) => kernel.set_arg_queue(index, queue),
                },
            }
        };
        kept.into_iter().for_each(|it| *it = if set.is_ok() { number } else { 0 });
        Ok(set?)
    }
}

/// Lets the commands behind a user event run. Drivers abort or lie after a negative status, so
/// there is no way to fail one.
pub(crate) fn complete_user_event(event: &cl_core::Event) -> cl_core::Result<()> {
    // SAFETY: whoever issued those commands has promised to keep all they touch until they end.
    unsafe { event.set_status(ExecutionStatus::COMPLETE) }
}

fn migrates_svm(queue: &cl_core::Queue) -> bool {
    queue.version() >= cl_core::Version::V2_1
        && cl_core::sys::api().is_ok_and(|api| api.clEnqueueSVMMigrateMem.is_some())
}
