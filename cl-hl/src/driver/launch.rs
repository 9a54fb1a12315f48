//! A launch as data.

use super::gates::DeferredRelease;
use super::image::ImageKind;
use super::object::{Handle, Holder, Object};
use super::queue::Queue;
use super::span::Span;
use crate::error::Result;
use crate::lock::{Mutex, rank};
use crate::types::Layout;
use cl_core::WorkSize;
use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::Arc;

/// The length of the **record** that a work item fills in when it panics. It is zero until then.
/// The first word is the ticket of the launch, and the second the number of the kernel.
pub(crate) const RECORD_WORDS: usize = 32;

/// The record that a launch reports into, and its ticket.
pub(crate) type Report<'a> = (&'a Object, u32);

pub(crate) struct Kernel {
    pub handle: DeferredRelease<cl_core::Kernel>,
    pub name: Arc<str>,
    /// Its only parameter is the `int` that some builds must add, and that its signature hides.
    pub(super) has_filler: bool,
    /// Setting arguments and enqueueing are one critical section.
    pub(super) arguments: Mutex<rank::KernelArguments, LastLaunch>,
}

#[derive(Default)]
pub(super) struct LastLaunch {
    pub twin: Option<(SvmPattern, Twin)>,
    /// For the first parameters of a generated kernel, the number of the buffer that each has, or zero.
    pub buffers: [u64; 16],
}

/// Which parameters get shared virtual memory.
pub(super) type SvmPattern = smallvec::SmallVec<[bool; 32]>;
/// Another object for the same kernel.
pub(super) type Twin = Arc<DeferredRelease<cl_core::Kernel>>;

impl Kernel {
    pub fn new(handle: DeferredRelease<cl_core::Kernel>, name: &str, has_filler: bool) -> Self {
        Self { handle, name: name.into(), has_filler, arguments: Mutex::default() }
    }
}

/// One argument of a launch.
pub(crate) enum Argument<'a, R> {
    Plain {
        bytes: &'a [MaybeUninit<u8>],
        layout: &'static Layout,
        /// For messages.
        value: &'a dyn std::any::Any,
    },
    /// For an integer parameter of any width, which the check fills in.
    Size {
        value: u64,
        width: usize,
    },
    Local {
        size: usize,
        layout: &'static Layout,
    },
    /// Bytes of a generated kernel, whose ticket is filled in late.
    Words(&'a [Cell<MaybeUninit<u8>>]),
    /// The queue's record, which no command is ordered by. Setting it puts the ticket into these
    /// bytes, which are those of a later argument.
    Record(&'a [Cell<MaybeUninit<u8>>]),
    Null,
    Resource(ResourceArgument<'a, R>),
}

pub(crate) struct ResourceArgument<'a, R> {
    pub resource: &'a R,
    /// Which bytes of a buffer or of shared virtual memory.
    pub bytes: Range<usize>,
    /// Of its elements.
    pub layout: &'static Layout,
    pub borrow: Borrow,
    pub passing: Passing,
    /// The check sets this too where it does not know the parameter.
    pub writes: bool,
}

/// How a launch was given a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Borrow {
    Shared,
    Exclusive,
    Aliased,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Passing {
    Direct,
    /// A part of a buffer, which the kernel gets in the place of the whole.
    SubBuffer,
    /// The kernel gets the whole buffer, and the view's offset in the next argument.
    WithOffset,
    /// It fills no parameter, and comes after all that do.
    Indirect,
}

impl<'a, R: Holder> ResourceArgument<'a, R> {
    #[inline]
    pub fn new(
        span: Span<'a, R>,
        layout: &'static Layout,
        borrow: Borrow,
        passing: Passing,
    ) -> Self {
        let (bytes, writes) = (span.start()..span.start() + span.width(), borrow != Borrow::Shared);
        Self { resource: span.resource(), bytes, layout, borrow, passing, writes }
    }

    /// The size of what the kernel gets.
    #[inline]
    pub fn visible_bytes(&self) -> usize {
        if self.passing == Passing::WithOffset { self.resource.size() } else { self.bytes.len() }
    }
}

impl<'a, R: Holder> Argument<'a, R> {
    /// Whether it is set as an address in shared virtual memory.
    #[inline]
    pub(super) fn is_svm(&self) -> bool {
        self.as_resource()
            .is_some_and(|it| it.resource.svm_address().is_some() && !it.bytes.is_empty())
    }

    /// The number of the whole buffer that it is set as, or zero.
    #[inline(always)]
    pub(super) fn buffer_number(&self, report: Option<Report<'_>>) -> u64 {
        match (self, report) {
            (Self::Record(_), Some((record, _))) => record.number,
            (Self::Resource(it), _) if it.passing == Passing::WithOffset => it.resource.number,
            _ => 0,
        }
    }

    #[inline]
    pub fn as_resource(&self) -> Option<&ResourceArgument<'a, R>> {
        if let Self::Resource(given) = self { Some(given) } else { None }
    }

    #[inline]
    pub fn is_indirect(&self) -> bool {
        self.as_resource().is_some_and(|given| given.passing == Passing::Indirect)
    }
}

/// Whose kernel is launched.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    /// Other code may have set its arguments.
    User,
    /// It has only such launches, so a buffer that it has need not be set again.
    Generated,
    /// The same, and one of its arguments is a record.
    Reporting,
}

pub(crate) struct Launch<'a, R> {
    pub kernel: &'a Kernel,
    pub arguments: &'a [Argument<'a, R>],
    /// How many of them are not indirect.
    pub parameters: usize,
    pub size: WorkSize<'a>,
    pub origin: Origin,
    /// After an error, the argument that the driver has refused, if it was that.
    pub refused: Cell<Option<usize>>,
}

impl<'a, R: Holder> Launch<'a, R> {
    /// Of a user's kernel.
    #[inline(always)]
    pub fn new(
        kernel: &'a Kernel,
        arguments: &'a [Argument<'a, R>],
        parameters: usize,
        size: WorkSize<'a>,
    ) -> Self {
        Self { kernel, arguments, parameters, size, origin: Origin::User, refused: None.into() }
    }

    #[inline]
    pub(super) fn has_views(&self) -> bool {
        self.arguments
            .iter()
            .filter_map(Argument::as_resource)
            .any(|it| it.passing == Passing::SubBuffer)
    }

    /// Refuses what this driver would crash on, or run with other ids.
    #[inline(always)]
    pub(super) fn check_for(&self, queue: &Queue) -> Result<()> {
        let (WorkSize { global, offset, .. }, quirks) = (self.size, &queue.context.quirks);
        let reach = |axis| offset.get(axis).unwrap_or(&0) + if axis > 0 { global[axis] } else { 0 };
        refuse_if!(
            (global.len() > 1 || !offset.is_empty())
                && (0..global.len()).any(|axis| reach(axis) > quirks.largest_grid_start),
            Grid,
            "global size {global:?} at offset {offset:?} is past the limit of {} for offsets and for the second and third axes on {}; use the first axis, and pass the offset as a `ulong`",
            quirks.largest_grid_start,
            queue.device()
        );
        refuse_if!(
            global.iter().any(|&size| size > quirks.largest_global_size),
            Grid,
            "global size {global:?} is past the limit of {} for each axis on {}; launch it in parts with `Grid::offset`",
            quirks.largest_global_size,
            queue.device()
        );
        let is_buffer_image = |it: &ResourceArgument<'_, R>| match it.resource.handle() {
            Handle::Buffer(_) if !it.bytes.is_empty() => Some(false),
            Handle::Image(_, shape, _) => Some(shape.kind == ImageKind::D1Buffer),
            _ => None,
        };
        let memory = self.arguments.iter().filter_map(|it| is_buffer_image(it.as_resource()?));
        refuse_if!(
            quirks.crashes_on_lone_buffer_image && memory.eq([true]),
            Unsupported,
            "the driver of {} crashes when an image1d_buffer_t is a kernel's only memory; add a buffer parameter, or use PoCL 7",
            queue.device()
        );
        Ok(())
    }
}
