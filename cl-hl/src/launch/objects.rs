//! The arguments other than values and buffers: what they are, their checks, and how they are set.

use super::args::{Arg, Push, Value, Values};
use super::check::{Slot, wrong_kind};
use super::fit::Role;
use crate::device::Feature;
use crate::device_side::{DeviceQueue, Pipe, PipeCore};
use crate::engine::{Stamp, Use, keep_until_ended};
use crate::error::{Error, Result};
use crate::image::{Image, ImageCore, ImageKind, Pixel, Sampler, holds_integers};
use crate::memory::{Access, Borrow, Buffer};
use crate::program::{Kernel, Kind, Type};
use crate::queue::Queue;
use crate::svm::{Svm, SvmSpan, SvmView, SvmViewMut};
use crate::types::{ClType, Layout};
use cl_core::{AccessQualifier, ChannelOrder, FilterMode};
use std::fmt;
use std::sync::Arc;

/// A null pointer, as the argument for any `global` or `constant` pointer. `None` in place of
/// `Some(&buffer)` or `Some(&mut buffer)` is one too.
#[derive(Clone, Copy, Debug)]
pub struct Null;

#[derive(Clone, Copy)]
pub enum Object<'a> {
    Null,
    Image { image: &'a ImageCore<'a>, borrow: Borrow },
    Sampler(&'a Sampler<'a>),
    Svm { span: SvmSpan<'a>, layout: &'static Layout, borrow: Borrow },
    Pipe { pipe: &'a PipeCore<'a>, layout: &'static Layout },
    Queue(&'a DeviceQueue<'a>),
}

pub trait AsObject {
    fn as_object(&self) -> Object<'_>;
}

/// Implements [`Arg`] from an expression that gives its [`Object`].
macro_rules! objects {
    ($([$($generics:tt)*] $type:ty, |$arg:pat_param| $object:expr;)*) => {$(
        impl<$($generics)*> Arg for $type {}

        impl<$($generics)*> AsObject for $type {
            fn as_object(&self) -> Object<'_> {
                let $arg = self;
                $object
            }
        }

        impl<$($generics)*> Push for $type {
            fn push<'a>(&'a self, values: &mut Values<'a>) {
                values.push(Value::Object(self.as_object()));
            }
        }
    )*};
}

fn svm<T: ClType>(span: SvmSpan<'_>, borrow: Borrow) -> Object<'_> {
    Object::Svm { span, layout: T::LAYOUT, borrow }
}

objects! {
    [] Null, |_| Object::Null;
    [P: Pixel, const N: usize] &Image<'_, P, N>, |image| Object::Image { image: &image.core, borrow: Borrow::Shared };
    [P: Pixel, const N: usize] &mut Image<'_, P, N>, |image| Object::Image { image: &image.core, borrow: Borrow::Exclusive };
    [] &Sampler<'_>, |sampler| Object::Sampler(sampler);
    [T: ClType] &Svm<'_, T>, |memory| svm::<T>(memory.block.span(), Borrow::Shared);
    [T: ClType] &mut Svm<'_, T>, |memory| svm::<T>(memory.block.span(), Borrow::Exclusive);
    [T: ClType] SvmView<'_, T>, |view| svm::<T>(view.span, Borrow::Shared);
    [T: ClType] &SvmView<'_, T>, |view| svm::<T>(view.span, Borrow::Shared);
    [T: ClType] SvmViewMut<'_, T>, |view| svm::<T>(view.0.span, Borrow::Exclusive);
    [T: ClType] &SvmViewMut<'_, T>, |view| svm::<T>(view.0.span, Borrow::Shared);
    [T: ClType] &mut SvmViewMut<'_, T>, |view| svm::<T>(view.0.span, Borrow::Exclusive);
    [T: ClType] &mut Pipe<'_, T>, |pipe| Object::Pipe { pipe: &pipe.core, layout: T::LAYOUT };
    [] &DeviceQueue<'_>, |queue| Object::Queue(queue);
}

macro_rules! optional {
    ($($buffer:ty),*) => {$(
        impl<T: ClType> Arg for Option<$buffer> {}

        impl<T: ClType> Push for Option<$buffer> {
            #[inline]
            fn push<'a>(&'a self, values: &mut Values<'a>) {
                match self {
                    Some(buffer) => buffer.push(values),
                    None => values.push(Value::Object(Object::Null)),
                }
            }
        }
    )*};
}

optional!(&Buffer<'_, T>, &mut Buffer<'_, T>);

impl Slot<'_> {
    /// [`check`](Self::check) for an object.
    pub fn check_object(self, object: Object<'_>) -> Result<()> {
        let (value, quirks) = (&Value::Object(object), &self.queue.ctx.shared.quirks);
        object.check_owner(self.queue)?;
        match (object, self.kind()) {
            (_, Kind::Unknown)
            | (Object::Null, Kind::Pointer { .. })
            | (Object::Sampler(_), Kind::Sampler)
            | (Object::Queue(_), Kind::Queue) => Ok(()),
            (Object::Image { image, borrow }, Kind::Image { name, access }) => {
                check_image_kind(image, name)?;
                if !quirks.recognises_image(name) {
                    return Err(self.hidden_by_typedef(name, image_type(image)));
                }
                if *access == AccessQualifier::READ_WRITE {
                    // NVIDIA compiles such a parameter without offering it.
                    self.queue.device().require(Feature::ReadWriteImages)?;
                }
                check_image_access(image.permissions.kernel, borrow, *access)
            }
            (
                Object::Svm { span, layout, borrow },
                &Kind::Pointer { ref to, is_const, is_constant },
            ) => {
                self.check_type(to, layout, Role::Elements, value)?;
                if borrow == Borrow::Shared && !is_const {
                    return Err(error!(
                        Argument,
                        "got a shared borrow, but the kernel may write through this pointer; pass `&mut svm`, or make the pointer const"
                    ));
                }
                self.check_room(span.size, layout)?;
                check_alignment(span.start, layout, self.element_size())?;
                if is_constant { self.check_constant_size(span.size) } else { Ok(()) }
            }
            (Object::Pipe { layout, .. }, Kind::Pipe(packet)) => {
                self.check_type(packet, layout, Role::ByValue, value)
            }
            (Object::Sampler(_), Kind::Value(Type::Named(name)))
                if self.kernel.core.program.is_sampler(
                    self.queue.ctx,
                    self.kernel.name(),
                    name,
                )? =>
            {
                if quirks.knows_samplers_by_name {
                    Err(self.hidden_by_typedef(name, "sampler_t"))
                } else {
                    Ok(())
                }
            }
            (_, wanted) => Err(wrong_kind(value, wanted)),
        }
    }

    fn hidden_by_typedef(self, name: &str, built_in: &str) -> Error {
        error!(
            Argument,
            "the driver of {} does not see through the typedef `{name}`; declare the parameter as `{built_in}`, or make `{name}` a macro",
            self.queue.device()
        )
    }
}

/// A slice of scalars may start in the middle of the vectors that a kernel takes it as.
fn check_alignment(start: usize, element: &Layout, wanted: usize) -> Result<()> {
    if wanted == 0 || start.is_multiple_of(wanted) {
        return Ok(());
    }
    Err(error!(
        Argument,
        "got a slice that starts at element {}, but a pointer to such vectors must start at a multiple of {}",
        start / element.size.max(1),
        wanted / element.size.max(1)
    ))
}

/// A name that is not built in is a typedef, which only the driver can check.
fn check_image_kind(image: &ImageCore<'_>, wanted: &str) -> Result<()> {
    let is_built_in =
        ImageKind::ALL.iter().any(|kind| kind.c_name() == wanted.replace("_depth_t", "_t"));
    let given = image_type(image);
    if !is_built_in || given == wanted {
        return Ok(());
    }
    Err(error!(Argument, "got an {given}; pass an {wanted}"))
}

fn image_type(image: &ImageCore<'_>) -> &'static str {
    match (image.shape.kind, image.shape.format.order) {
        (ImageKind::D2, ChannelOrder::DEPTH) => "image2d_depth_t",
        (ImageKind::D2Array, ChannelOrder::DEPTH) => "image2d_array_depth_t",
        (kind, _) => kind.c_name(),
    }
}

fn check_image_access(access: Access, borrow: Borrow, wanted: AccessQualifier) -> Result<()> {
    let (reads, writes) =
        (wanted != AccessQualifier::WRITE_ONLY, wanted != AccessQualifier::READ_ONLY);
    let why = match access {
        Access::ReadOnly if writes => {
            "got an image made with Access::ReadOnly, but the kernel writes it"
        }
        Access::WriteOnly if reads => {
            "got an image made with Access::WriteOnly, but the kernel reads it"
        }
        _ if writes && borrow == Borrow::Shared => {
            "got a shared borrow, but the kernel writes this image; pass `&mut image`"
        }
        _ => return Ok(()),
    };
    Err(error!(Argument, "{why}"))
}

/// Integer pixels cannot be interpolated. Signatures do not say which image a sampler is for, so
/// this refuses a linear one only if it suits none.
pub(super) fn check_filters(
    queue: &Queue<'_>,
    kernel: &Kernel<'_>,
    values: &[Value<'_>],
) -> Result<()> {
    let (mut linear, mut all_integers) = (None, None);
    for (index, value) in values.iter().enumerate() {
        let slot = Slot { queue, kernel, index };
        match (value, slot.kind()) {
            (Value::Object(Object::Sampler(sampler)), _)
                if sampler.filter == FilterMode::LINEAR =>
            {
                linear = linear.or(Some(slot));
            }
            (_, Kind::Image { access: AccessQualifier::WRITE_ONLY, .. }) => {}
            (Value::Object(Object::Image { image, .. }), _) => {
                *all_integers.get_or_insert(true) &= holds_integers(image.shape.format);
            }
            _ => {}
        }
    }
    match (linear, all_integers) {
        (Some(slot), Some(true)) => Err(slot.blame(error!(
            Argument,
            "got a linear sampler, but the kernel reads only integer pixels; make the image `normalized()`, or use FilterMode::NEAREST"
        ))),
        _ => Ok(()),
    }
}

pub(super) fn check_lone_image(queue: &Queue<'_>, values: &[Value<'_>]) -> Result<()> {
    let mut memory = values.iter().filter_map(|value| match value {
        Value::Memory { span, .. } if span.size > 0 => Some(None),
        Value::Object(Object::Image { image, .. }) => Some(Some(image.shape.kind)),
        _ => None,
    });
    let is_lone = memory.next() == Some(Some(ImageKind::D1Buffer)) && memory.next().is_none();
    if is_lone && queue.ctx.shared.quirks.crashes_on_lone_buffer_image {
        return Err(error!(
            Unsupported,
            "the driver of {} crashes when an image1d_buffer_t is a kernel's only memory; add a buffer parameter, or use PoCL 7",
            queue.device()
        ));
    }
    Ok(())
}

impl<'a> Object<'a> {
    pub(super) fn check_owner(self, queue: &Queue<'_>) -> Result<()> {
        let (owner, what) = match self {
            Self::Null => return Ok(()),
            Self::Image { image, .. } => (image.ctx, "the image"),
            Self::Sampler(sampler) => (sampler.ctx, "the sampler"),
            Self::Svm { span, .. } => (span.block.ctx, "the shared virtual memory"),
            Self::Pipe { pipe, .. } => (pipe.ctx, "the pipe"),
            Self::Queue(queue) => (queue.ctx, "the on-device queue"),
        };
        queue.ctx.check_owns(owner, what)?;
        match self {
            Self::Queue(given) if given.device_index != queue.device_index => Err(error!(
                Argument,
                "got a queue on {}, but the launch is on another device",
                given.device()
            )),
            _ => Ok(()),
        }
    }

    /// How a launch uses it, given whether its parameter is known.
    pub(super) fn usage(self, is_checked: bool) -> Option<Use<'a>> {
        let writes = |borrow| borrow != Borrow::Shared || !is_checked;
        match self {
            Self::Null => None,
            Self::Image { image, borrow } => {
                Some(Use { track: image.track(), writes: writes(borrow) })
            }
            Self::Sampler(sampler) => self.is_kept().then(|| sampler.core.track.read()),
            Self::Svm { span, borrow, .. } => {
                Some(Use { track: &span.block.track, writes: writes(borrow) })
            }
            Self::Pipe { pipe, .. } => Some(pipe.track.write()),
            Self::Queue(queue) => Some(queue.core.track.read()),
        }
    }

    /// Whether the launch needs an event, to keep the object alive until it has ended.
    pub(super) fn is_kept(self) -> bool {
        match self {
            Self::Sampler(sampler) => sampler.ctx.shared.quirks.launches_forget_samplers,
            Self::Image { image, .. } => {
                image.shape.kind == ImageKind::D1Buffer
                    && image.ctx.shared.quirks.launches_forget_buffer_images
            }
            other => matches!(other, Self::Queue(_)),
        }
    }

    /// Gives a launch its share of an image. The other objects that are kept see to it in `Drop`.
    pub(super) fn keep_for(self, launch: &Arc<Stamp>) {
        if let Self::Image { image, .. } = self
            && self.is_kept()
        {
            keep_until_ended(launch, image.ctx.shared.hold(image.mem.clone()));
        }
    }

    /// # Safety
    /// As for [`cl_core::Kernel::set_arg_raw`].
    pub(super) unsafe fn set(self, kernel: &cl_core::Kernel, index: u32) -> cl_core::Result<()> {
        // SAFETY: by the caller's promise; shared virtual memory is freed after the launch.
        unsafe {
            match self {
                Self::Null => kernel.set_arg_mem(index, None),
                Self::Image { image, .. } => kernel.set_arg_mem(index, &*image.mem),
                Self::Sampler(sampler) => kernel.set_arg_sampler(index, &sampler.core),
                // An empty slice may start past the end, where the driver knows no memory.
                Self::Svm { span, .. } if span.size == 0 => kernel.set_arg_mem(index, None),
                Self::Svm { span, .. } => kernel.set_arg_svm(index, span.address()),
                Self::Pipe { pipe, .. } => kernel.set_arg_mem(index, &*pipe.mem),
                Self::Queue(queue) => kernel.set_arg_queue(index, &queue.core),
            }
        }
    }
}

impl fmt::Display for Object<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("a null pointer"),
            Self::Image { image, .. } => write!(f, "an {}", image_type(image)),
            Self::Sampler(_) => f.write_str("a sampler"),
            Self::Svm { layout, .. } => write!(f, "shared virtual memory of {layout}"),
            Self::Pipe { layout, .. } => write!(f, "a pipe of {layout}"),
            Self::Queue(_) => f.write_str("an on-device queue"),
        }
    }
}
