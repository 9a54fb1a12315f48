//! Commands as values. Making one checks it, and all that the engine asks about it is derived.

use super::access::HostAccess;
use super::context::Context;
use super::cuboid::check_same_size;
use super::gates::DeferredRelease;
use super::host::{Direction, HostTransfer, check_lengths};
use super::image::{ImageKind, check_pixel_count, format_name};
use super::launch::{Launch, Origin};
use super::object::{Address, Holder, Object};
use super::quirks::MOST_FILL_PATTERNS;
use super::rect::Rectangles;
use super::span::{Exclusive, Place, Span};
use crate::error::Result;
use cl_core::{Blocking, MapFlags, Mem, MigrationFlags, Pitch};
use std::cell::Cell;
use std::mem::MaybeUninit;
use std::sync::Arc;

/// The largest pattern that drivers fill with.
const LARGEST_PATTERN: usize = 128;

pub(crate) struct Command<'a, R>(pub(super) Action<'a, R>);

pub(super) enum Action<'a, R> {
    /// The host's bytes are at this address.
    Transfer(&'a HostTransfer<'a, 'a, R>, *mut u8, Blocking),
    /// A marker that takes the place of a staged transfer in the order.
    StandIn(&'a HostTransfer<'a, 'a, R>),
    /// A part of a staged transfer, which is not ordered by itself.
    Chunk(Span<'a, R>, Direction, *mut u8),
    /// To the host at this address. Launches may write the record meanwhile.
    ReadRecord(&'a Object, *mut u8),
    /// To the first span from the second.
    Copy(Span<'a, R>, Span<'a, R>, Option<&'a Rectangles>),
    Fill(Span<'a, R>, Pattern<'a>),
    Map(Span<'a, R>, MapFlags, Cell<Option<Mapping>>),
    Unmap(&'a R, &'a Mapping),
    Migrate(&'a R, MigrationFlags),
    Launch(&'a Launch<'a, R>),
    Marker,
    /// With the uses of other code's commands that follow it.
    Barrier(&'a [(&'a R, bool)]),
    /// The end of other code's commands, with their uses.
    Foreign(&'a [(&'a R, bool)]),
}

pub(super) enum Pattern<'a> {
    Repeated(&'a [MaybeUninit<u8>]),
    /// As many bytes as the span has.
    Once(&'a [MaybeUninit<u8>]),
    Color([u32; 4]),
}

/// What a command has mapped.
pub(crate) struct Mapping {
    /// Shared virtual memory has none.
    pub(super) mem: DeferredRelease<Option<Mem>>,
    pub start: Address,
    /// Of an image.
    pub pitch: Pitch,
    /// The rows that were mapped ahead of those asked for.
    pub skipped_rows: usize,
}

/// How a command orders the others of an out-of-order queue, whatever memory they use.
#[derive(Clone, Copy)]
pub(crate) struct Reach {
    pub follows_all: bool,
    pub precedes_all: bool,
}

/// How a copy gets to its destination.
pub(crate) enum Route<'a, R> {
    Direct(Command<'a, R>),
    /// It takes two copies, with a buffer in between.
    ThroughBuffer,
    /// It takes a read and a write, and so blocks.
    ThroughHost,
}

impl<'a, R: Holder> Command<'a, R> {
    /// # Safety
    /// `host` is the transfer's own address, or that of as many other bytes. Until the command has
    /// ended they stay valid, nothing else writes them, and nothing reads them unless it is a write.
    pub unsafe fn transfer(
        transfer: &'a HostTransfer<'a, 'a, R>,
        host: *mut u8,
        blocking: Blocking,
    ) -> Self {
        Self(Action::Transfer(transfer, host, blocking))
    }

    /// Whether the driver waits for it while it is issued.
    pub fn blocks(&self) -> bool {
        matches!(self.0, Action::Transfer(.., Blocking::Yes))
    }

    pub fn stand_in(transfer: &'a HostTransfer<'a, 'a, R>) -> Self {
        Self(Action::StandIn(transfer))
    }

    /// # Safety
    /// As for [`transfer`](Self::transfer), with as many bytes as `span` has. The span is of the
    /// queue's context and not mapped, and no command that conflicts with this one runs meanwhile.
    pub unsafe fn chunk(span: Span<'a, R>, direction: Direction, host: *mut u8) -> Self {
        Self(Action::Chunk(span, direction, host))
    }

    /// # Safety
    /// As for [`transfer`](Self::transfer), with the bytes of a record. The buffer is one, and is of
    /// the queue's context.
    pub unsafe fn read_record(record: &'a Object, host: *mut u8) -> Self {
        Self(Action::ReadRecord(record, host))
    }

    /// A copy of elements of `unit` bytes: of all, or of a rectangle.
    pub fn copy(
        context: &Context,
        (to, from): (Span<'a, R>, Span<'a, R>),
        unit: usize,
        rectangles: Option<&'a Rectangles>,
    ) -> Result<Route<'a, R>> {
        let command = Self(Action::Copy(to, from, rectangles));
        command.check_context(context)?;
        let (verb, shapes) = (command.verb(), [to, from].map(|it| it.resource().image_shape()));
        let size = |image: Span<'a, R>, kind: ImageKind, buffer: Span<'a, R>| {
            let size = &image.part().size[..kind.axes()];
            check_pixel_count(verb, size, "buffer", buffer.bytes() / unit)
        };
        match (shapes, rectangles) {
            (_, Some(rectangles)) => rectangles.check_extents([to.bytes(), from.bytes()])?,
            ([Some(ours), Some(theirs)], _) => {
                let axes = [ours.kind.axes(), theirs.kind.axes()];
                check_same_size(verb, (to.part(), axes[0]), (from.part(), axes[1]))?;
                refuse_if!(
                    ours.format != theirs.format,
                    Argument,
                    "{verb}: the destination has the format {} and the source has {}; convert with a kernel, or copy through a buffer",
                    format_name(ours.format),
                    format_name(theirs.format)
                );
            }
            ([Some(shape), None], _) => size(to, shape.kind, from)?,
            ([None, Some(shape)], _) => size(from, shape.kind, to)?,
            ([None, None], _) => check_lengths(verb, to.bytes() / unit, from.bytes() / unit)?,
        }
        if rectangles.is_none() {
            check_lengths(verb, to.bytes(), from.bytes())?;
        }
        let kinds = shapes.map(|shape| shape.map(|shape| shape.kind));
        Ok(match (to.place(), from.place()) {
            _ if command.is_empty() => Route::Direct(command),
            // Within one buffer the specification allows only one pitch.
            _ if rectangles.is_some() && std::ptr::eq(to.resource(), from.resource()) => {
                Route::ThroughBuffer
            }
            // Between kinds it copies only one row or slice at a time.
            (Place::Image(..), Place::Image(..)) if kinds[0] != kinds[1] => Route::ThroughBuffer,
            (Place::Image(..), Place::Buffer(..)) | (Place::Buffer(..), Place::Image(..))
                if context.quirks.cannot_copy_line_arrays
                    && kinds.contains(&Some(ImageKind::D1Array)) =>
            {
                Route::ThroughHost
            }
            _ => Route::Direct(command),
        })
    }

    /// Repeats `pattern`, if the driver can do that in one command. An image needs the `color` that
    /// the driver turns into the pattern.
    pub fn fill(
        to: Span<'a, R>,
        pattern: &'a [MaybeUninit<u8>],
        color: Option<[u32; 4]>,
    ) -> Option<Self> {
        let (unit, end) = (pattern.len(), (to.start() + to.width()) * to.unit());
        let repeats = unit.is_power_of_two()
            && unit <= LARGEST_PATTERN
            && (end | to.bytes()).is_multiple_of(unit)
            && end / unit <= MOST_FILL_PATTERNS;
        let pattern = match to.place() {
            _ if to.bytes() == 0 => Pattern::Once(&[]),
            Place::Image(..) => Pattern::Color(color?),
            _ if repeats => Pattern::Repeated(pattern),
            Place::Buffer(..) if unit == to.bytes() => Pattern::Once(pattern),
            _ => return None,
        };
        Some(Self(Action::Fill(to, pattern)))
    }

    /// Refuses a mapping that the user may not have.
    pub fn check_may_map(span: Span<'_, R>, flags: MapFlags) -> Result<()> {
        let needs =
            if flags == MapFlags::READ { HostAccess::ReadOnly } else { HostAccess::ReadWrite };
        span.resource()
            .permissions
            .host
            .check(span.resource().choose(["map", "map_image", "map_svm"]), needs)
    }

    pub fn map(span: &'a Exclusive<'_, R>, flags: MapFlags) -> Self {
        Self(Action::Map(span.span(), flags, Cell::new(None)))
    }

    /// What it has mapped, once the driver has accepted it.
    pub fn take_mapping(&self) -> Option<Mapping> {
        if let Action::Map(.., mapping) = &self.0 { mapping.take() } else { None }
    }

    /// # Safety
    /// The mapping is of memory that `resource` stands for in the order, and has not been ended.
    /// The host no longer uses it.
    pub unsafe fn unmap(resource: &'a R, mapping: &'a Mapping) -> Self {
        Self(Action::Unmap(resource, mapping))
    }

    pub fn migrate(resource: &'a R, to_host: bool) -> Self {
        let flags = if to_host { MigrationFlags::HOST } else { MigrationFlags::empty() };
        Self(Action::Migrate(resource, flags))
    }

    /// # Safety
    /// As for [`Queue::launch`](crate::Queue::launch). Besides, each argument fits its parameter and
    /// is set as written if the kernel may write it, and the device can run the work size.
    #[inline]
    pub unsafe fn launch(launch: &'a Launch<'a, R>) -> Self {
        Self(Action::Launch(launch))
    }

    pub fn marker() -> Self {
        Self(Action::Marker)
    }

    /// `uses` are those of other code's commands that follow it, and whether each writes.
    pub fn barrier(uses: &'a [(&'a R, bool)]) -> Self {
        Self(Action::Barrier(uses))
    }

    pub fn end_of_foreign(uses: &'a [(&'a R, bool)]) -> Self {
        Self(Action::Foreign(uses))
    }

    /// Whether `test` holds for each resource that it uses, given whether it writes that one.
    #[inline(always)]
    pub fn all_uses(&self, mut test: impl FnMut(&'a R, bool) -> bool) -> bool {
        match self.0 {
            // Reading a guard counts as a write, so that whatever waits for the memory waits for it.
            Action::Transfer(it, ..) | Action::StandIn(it) => test(
                it.span().resource(),
                it.direction() == Direction::Write || it.span().is_guard(),
            ),
            Action::Copy(to, from, _) => test(to.resource(), true) && test(from.resource(), false),
            Action::Fill(to, _) | Action::Map(to, ..) => test(to.resource(), true),
            // The specification wants a migration ordered against readers too.
            Action::Unmap(it, _) | Action::Migrate(it, _) => test(it, true),
            Action::Launch(launch) => {
                // `all` would not be inlined.
                for argument in launch.arguments {
                    if argument.as_resource().is_some_and(|it| !test(it.resource, it.writes)) {
                        return false;
                    }
                }
                true
            }
            Action::Barrier(uses) | Action::Foreign(uses) => uses.iter().all(|it| test(it.0, it.1)),
            Action::Chunk(..) | Action::ReadRecord(..) | Action::Marker => true,
        }
    }

    /// What kind of command it is, for messages and profiles.
    pub fn verb(&self) -> &'static str {
        match self.0 {
            Action::Transfer(it, ..) | Action::StandIn(it) => it.verb(),
            Action::Chunk(_, Direction::Write, _) => "write",
            Action::Chunk(..) => "read",
            Action::ReadRecord(..) => "reading the reports of panics",
            Action::Copy(.., Some(_)) => "copy_rect",
            Action::Copy(to, from, None) => to.resource().choose([
                from.resource().choose(["copy", "copy_image_to_buffer", "copy"]),
                from.resource().choose(["copy_buffer_to_image", "copy_image", "copy"]),
                "copy_svm",
            ]),
            Action::Fill(to, _) if to.is_guard() => "painting a guard",
            Action::Fill(to, _) => to.resource().choose(["fill", "fill_image", "fill_svm"]),
            Action::Map(span, ..) => span.resource().choose(["map", "map_image", "map_svm"]),
            Action::Unmap(..) => "unmap",
            Action::Migrate(..) => "migrate",
            Action::Launch(_) => "kernel",
            Action::Marker => "a marker",
            Action::Barrier(_) => "a barrier",
            Action::Foreign(_) => "a foreign command",
        }
    }

    pub fn kernel_name(&self) -> Option<&'a Arc<str>> {
        if let Action::Launch(launch) = self.0 { Some(&launch.kernel.name) } else { None }
    }

    /// Whether it is a launch that can panic.
    #[inline(always)]
    pub fn reports(&self) -> bool {
        matches!(self.0, Action::Launch(launch) if launch.origin == Origin::Reporting)
    }

    pub fn reach(&self, has_wait_list: bool) -> Reach {
        let (follows_all, precedes_all) = match self.0 {
            Action::Marker => (!has_wait_list, false),
            Action::Barrier(_) => (!has_wait_list, true),
            Action::Foreign(_) => (true, true),
            _ => (false, false),
        };
        Reach { follows_all, precedes_all }
    }

    /// What it copies or fills.
    #[inline]
    pub fn bytes(&self) -> Option<usize> {
        match self.0 {
            Action::Transfer(it, ..) | Action::StandIn(it) => Some(it.bytes()),
            Action::Copy(.., Some(rectangles)) => Some(rectangles.bytes()),
            Action::Chunk(span, ..) | Action::Copy(span, ..) | Action::Fill(span, _) => {
                Some(span.bytes())
            }
            _ => None,
        }
    }

    /// Whether it has nothing to do. Drivers refuse such commands.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        match self.0 {
            Action::Map(span, ..) => span.bytes() == 0,
            Action::Launch(launch) => {
                matches!(launch.size.global, [0, ..] | [_, 0, ..] | [_, _, 0])
            }
            _ => self.bytes() == Some(0),
        }
    }

    /// Whether the host must learn when it has ended, since it uses the host's memory.
    #[inline]
    pub fn needs_event(&self) -> bool {
        matches!(
            self.0,
            Action::Transfer(..)
                | Action::StandIn(_)
                | Action::Chunk(..)
                | Action::ReadRecord(..)
                | Action::Map(..)
        )
    }

    /// Clean-up goes ahead on mapped memory and in a lost context.
    #[inline]
    pub fn is_clean_up(&self) -> bool {
        matches!(self.0, Action::Unmap(..))
    }

    /// Refuses a command on resources of another context.
    pub fn check_context(&self, context: &Context) -> Result<()> {
        let mut outcome = Ok(());
        self.all_uses(|resource, writes| {
            let what = match self.0 {
                Action::Copy(..) if writes => "the destination",
                Action::Copy(..) => "the source",
                Action::Barrier(_) => "memory for foreign commands",
                _ => resource.noun(),
            };
            outcome = context.check_owns(resource.context(), what);
            outcome.is_ok()
        });
        outcome
    }
}
