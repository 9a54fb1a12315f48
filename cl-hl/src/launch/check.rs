//! Each argument against its parameter, before the driver sees any.

use super::binding::{Binding, image_type, wrong_kind};
use super::fit::Role;
use super::list::Argument;
use crate::context::Queue;
use crate::device::Feature;
use crate::driver::{Access, Borrow, Handle, ImageKind, ImageShape, Passing, ResourceArgument};
use crate::engine::Resource;
use crate::error::{Error, Result};
use crate::memory::holds_integers;
use crate::program::{Kernel, ParameterKind as Takes, Type};
use crate::types::Layout;
use cl_core::{AccessQualifier, FilterMode};

type Given<'a> = ResourceArgument<'a, Resource>;

impl Binding<'_> {
    /// Checks an argument, and fills in what only its parameter can tell.
    pub fn check(self, argument: &mut Argument<'_>) -> Result<()> {
        match (&mut *argument, self.kind()) {
            (&mut Argument::Plain { layout, .. }, Takes::Value(wanted)) => {
                self.check_type(wanted, layout, Role::ByValue, argument).map(drop)
            }
            (Argument::Resource(given), wanted) => {
                refuse_if!(
                    given.passing == Passing::Indirect,
                    Argument,
                    "got `Indirect`, which fills no parameter; put it after the other arguments"
                );
                check_owner(self.queue, given)?;
                let is_sampler = matches!(given.resource.handle(), Handle::Sampler(..));
                given.writes |= matches!(wanted, Takes::Unknown) && !is_sampler;
                self.check_resource(argument)
            }
            (Argument::Size { value, width }, Takes::Value(wanted)) => {
                self.narrow(*value, wanted).map(|bytes| *width = bytes)
            }
            (&mut Argument::Local { layout, size }, Takes::Local(wanted)) => {
                check_room(size, layout, self.check_type(wanted, layout, Role::Elements, argument)?)
            }
            (Argument::Size { .. }, Takes::Unknown) => Err(error!(
                Argument,
                "got usize, but the driver does not tell this parameter's width; give a u32 or u64"
            )),
            (Argument::Null, Takes::Pointer { .. }) | (_, Takes::Unknown) => Ok(()),
            (_, wanted) => Err(wrong_kind(argument, wanted)),
        }
    }

    fn check_resource(self, argument: &Argument<'_>) -> Result<()> {
        let Argument::Resource(given @ Given { resource, layout, .. }) = argument else {
            return Ok(());
        };
        match (resource.handle(), self.kind()) {
            (
                Handle::Buffer(_) | Handle::Svm(_),
                &Takes::Pointer { ref to, is_const, is_constant },
            ) => {
                let is_counted = given.passing == Passing::WithOffset;
                let role = if is_counted { Role::CountedElements } else { Role::Elements };
                let unit = self.check_type(to, layout, role, argument)?;
                check_room(given.bytes.len(), layout, unit)?;
                check_access(given, is_const, !is_const)?;
                if resource.svm_address().is_some() {
                    check_alignment(given.bytes.start, layout, unit)?;
                }
                let (size, limit) = (given.visible_bytes(), self.queue.limits().constant_bytes);
                require!(
                    !is_constant || size as u64 <= limit,
                    Argument,
                    "got {size} bytes, but constant memory on {} holds {limit}; make the parameter `global const`",
                    self.queue.device()
                )
            }
            (Handle::Image(_, shape, _), Takes::Image { name, access }) => {
                self.check_image(given, shape, name, *access)
            }
            (Handle::Pipe(_), Takes::Pipe(packet)) => {
                self.check_type(packet, layout, Role::ByValue, argument).map(drop)
            }
            (Handle::Sampler(..), Takes::Sampler)
            | (Handle::DeviceQueue(..), Takes::Queue)
            | (_, Takes::Unknown) => Ok(()),
            (Handle::Sampler(..), Takes::Value(Type::Named(name)))
                if self.kernel.core.program.is_sampler(
                    self.queue.ctx,
                    self.kernel.name(),
                    name,
                )? =>
            {
                let is_taken = self.queue.ctx.driver.takes_sampler_behind_typedef();
                is_taken.then_some(()).ok_or_else(|| self.hidden_by_typedef(name, "sampler_t"))
            }
            (_, wanted) => Err(wrong_kind(argument, wanted)),
        }
    }

    fn check_image(
        self,
        given: &Given<'_>,
        shape: &ImageShape,
        name: &str,
        access: AccessQualifier,
    ) -> Result<()> {
        // A name that is not built in is a typedef, which only the driver can check.
        let is_plain = |kind: &ImageKind| {
            let stem = kind.c_name().trim_end_matches("_t");
            matches!(name.strip_prefix(stem), Some("_t" | "_depth_t"))
        };
        refuse_if!(
            name != image_type(shape) && ImageKind::ALL.iter().any(is_plain),
            Argument,
            "got an {}; pass an {name}",
            image_type(shape)
        );
        if !self.queue.ctx.driver.takes_image_as(name) {
            return Err(self.hidden_by_typedef(name, image_type(shape)));
        }
        if access == AccessQualifier::READ_WRITE {
            // A compiler may accept such a parameter although its device does not offer it.
            self.queue.device().require(Feature::ReadWriteImages)?;
        }
        check_access(
            given,
            access != AccessQualifier::WRITE_ONLY,
            access != AccessQualifier::READ_ONLY,
        )
    }

    fn hidden_by_typedef(self, name: &str, built_in: &str) -> Error {
        error!(
            Argument,
            "the driver of {} does not see through the typedef `{name}`; declare the parameter as `{built_in}`, or make `{name}` a macro",
            self.queue.device()
        )
    }
}

pub(super) fn check_owner(queue: &Queue<'_>, Given { resource, .. }: &Given<'_>) -> Result<()> {
    let context = &queue.ctx.driver;
    context.check_owns(resource.context(), resource.noun())?;
    match *resource.handle() {
        Handle::DeviceQueue(_, device) if device != queue.device_index => Err(error!(
            Argument,
            "got a queue on {}, but the launch is on another device", context.devices[device]
        )),
        _ => Ok(()),
    }
}

/// Scalars may be given for vectors, but then enough for one, which takes `needed` bytes.
fn check_room(size: usize, given: &Layout, needed: usize) -> Result<()> {
    require!(
        size == 0 || size >= needed,
        Argument,
        "got {} elements of {given}, but one element of this parameter takes {}; pass at least that many",
        size / given.size.max(1),
        needed / given.size.max(1)
    )
}

/// `reads` and `writes` are what the parameter's type says that the kernel does.
fn check_access(given: &Given<'_>, reads: bool, writes: bool) -> Result<()> {
    let why = match (given.resource.permissions.kernel, given.borrow) {
        (Access::ReadOnly, _) if writes => [
            "got a buffer made with Access::ReadOnly, but the kernel may write it; make the pointer const, or the buffer writable",
            "got an image made with Access::ReadOnly, but the kernel writes it",
            "",
        ],
        (Access::WriteOnly, _) if reads => [
            "got a buffer made with Access::WriteOnly, but the kernel can only read it",
            "got an image made with Access::WriteOnly, but the kernel reads it",
            "",
        ],
        (_, Borrow::Shared) if writes => [
            "got a shared borrow, but the kernel may write through this pointer; pass `&mut buffer` or `buffer.aliased()`, or make the pointer const",
            "got a shared borrow, but the kernel writes this image; pass `&mut image`",
            "got a shared borrow, but the kernel may write through this pointer; pass `&mut svm`, or make the pointer const",
        ],
        _ => return Ok(()),
    };
    Err(error!(Argument, "{}", given.resource.choose(why)))
}

/// A slice of scalars may start in the middle of the vectors that a kernel takes it as.
fn check_alignment(start: usize, element: &Layout, wanted: usize) -> Result<()> {
    require!(
        wanted == 0 || start.is_multiple_of(wanted),
        Argument,
        "got a slice that starts at element {}, but a pointer to such vectors must start at a multiple of {}",
        start / element.size.max(1),
        wanted / element.size.max(1)
    )
}

/// What a view must be to become a sub-buffer. The specification lets one be used with its parent,
/// or with one that it overlaps, only for reading.
#[inline]
pub(super) fn check_view(argument: &Argument<'_>, arguments: &[Argument<'_>]) -> Result<()> {
    let is_view = |it: &&Given<'_>| it.passing == Passing::SubBuffer && !it.bytes.is_empty();
    let Some(view) = argument.as_resource().filter(is_view) else { return Ok(()) };
    let (Given { resource, bytes, .. }, alignment) = (view, view.resource.context().alignment);
    for (index, other) in arguments.iter().enumerate() {
        let Some(other) = other.as_resource().filter(|it| std::ptr::eq(it.resource, *resource))
        else {
            continue;
        };
        let overlaps = other.bytes != *bytes
            && !other.bytes.is_empty()
            && other.bytes.start < bytes.end
            && bytes.start < other.bytes.end;
        let is_written = view.borrow != Borrow::Shared || other.borrow != Borrow::Shared;
        refuse_if!(
            is_written && (overlaps || other.passing != Passing::SubBuffer),
            Argument,
            "got a view that shares memory with argument {index}, and one of them is written; pass both `with_offset()`"
        );
    }
    if bytes.start.is_multiple_of(alignment) {
        return Ok(());
    }
    let unit = view.layout.size.max(1);
    let step =
        (1..=alignment).find(|count| (count * unit).is_multiple_of(alignment)).unwrap_or(alignment);
    Err(error!(
        Argument,
        "got a view that starts at element {}, but here one must start at a multiple of {step} elements ({} bytes); \
         pass `view.with_offset()` and add an offset parameter",
        bytes.start / unit,
        step * unit,
    ))
}

/// Integer pixels cannot be interpolated. Signatures do not say which image a sampler is for, so
/// this refuses a linear one only if it suits none.
pub(super) fn check_filters(
    queue: &Queue<'_>,
    kernel: &Kernel<'_>,
    arguments: &[Argument<'_>],
) -> Result<()> {
    let (mut linear, mut all_integers) = (None, None);
    for (index, argument) in arguments.iter().enumerate() {
        let binding = Binding { queue, kernel, index };
        match (argument.as_resource().map(|it| it.resource.handle()), binding.kind()) {
            (Some(Handle::Sampler(_, FilterMode::LINEAR)), _) => linear = linear.or(Some(binding)),
            (_, Takes::Image { access: AccessQualifier::WRITE_ONLY, .. }) => {}
            (Some(Handle::Image(_, shape, _)), _) => {
                *all_integers.get_or_insert(true) &= holds_integers(shape.format);
            }
            _ => {}
        }
    }
    match (linear, all_integers) {
        (Some(binding), Some(true)) => Err(binding.blame(error!(
            Argument,
            "got a linear sampler, but the kernel reads only integer pixels; make the image `normalized()`, or use FilterMode::NEAREST"
        ))),
        _ => Ok(()),
    }
}
