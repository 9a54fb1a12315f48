//! Each argument against its parameter, before the driver sees any.

use super::args::Argument;
use super::binding::{Binding, image_type, wrong_kind};
use super::fit::Role;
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
    #[inline]
    pub fn check(self, argument: &mut Argument<'_>) -> Result<()> {
        match (&mut *argument, self.kind()) {
            (&mut Argument::Plain { layout, .. }, Takes::Value(wanted)) => {
                self.check_type(wanted, layout, Role::ByValue, argument).map(drop)
            }
            (Argument::Resource(given), Takes::Unknown) => {
                given.writes |= !matches!(
                    given.resource.handle(),
                    Handle::Sampler(..) | Handle::DeviceQueue(..)
                );
                check_owner(self.queue, given)
            }
            (Argument::Resource(_), _) => self.check_resource(argument),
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

    #[inline]
    fn check_resource(self, argument: &Argument<'_>) -> Result<()> {
        let Some(given @ &Given { resource, layout, .. }) = argument.as_resource() else {
            return Ok(());
        };
        check_owner(self.queue, given)?;
        match (resource.handle(), self.kind()) {
            (
                Handle::Buffer(_) | Handle::Svm(_),
                &Takes::Pointer { ref to, is_const, is_constant },
            ) => {
                let is_counted = given.passing == Passing::WithOffset;
                let role = if is_counted { Role::CountedElements } else { Role::Elements };
                let unit = self.check_type(to, layout, role, argument)?;
                check_room(given.bytes.len(), layout, unit)?;
                check_access(given, is_const)?;
                if resource.svm_address().is_some() {
                    check_alignment(given.bytes.start, layout, unit)?;
                }
                if !is_constant {
                    return Ok(());
                }
                self.check_constant_size(if is_counted {
                    resource.size()
                } else {
                    given.bytes.len()
                })
            }
            (Handle::Image(_, shape, _), Takes::Image { name, access }) => {
                self.check_image(given, shape, name, *access)
            }
            (Handle::Pipe(_), Takes::Pipe(packet)) => {
                self.check_type(packet, layout, Role::ByValue, argument).map(drop)
            }
            (Handle::Sampler(..), Takes::Sampler) | (Handle::DeviceQueue(..), Takes::Queue) => {
                Ok(())
            }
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

    fn check_constant_size(self, size: usize) -> Result<()> {
        let limit = self.queue.limits().constant_bytes;
        if size as u64 <= limit {
            return Ok(());
        }
        Err(error!(
            Argument,
            "got {size} bytes, but constant memory on {} holds {limit}; make the parameter `global const`",
            self.queue.device()
        ))
    }

    #[inline(never)]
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
        if name != image_type(shape) && ImageKind::ALL.iter().any(is_plain) {
            return Err(error!(Argument, "got an {}; pass an {name}", image_type(shape)));
        }
        if !self.queue.ctx.driver.takes_image_as(name) {
            return Err(self.hidden_by_typedef(name, image_type(shape)));
        }
        if access == AccessQualifier::READ_WRITE {
            // A compiler may accept such a parameter although its device does not offer it.
            self.queue.device().require(Feature::ReadWriteImages)?;
        }
        check_image_access(given.resource.permissions.kernel, given.borrow, access)
    }

    fn hidden_by_typedef(self, name: &str, built_in: &str) -> Error {
        error!(
            Argument,
            "the driver of {} does not see through the typedef `{name}`; declare the parameter as `{built_in}`, or make `{name}` a macro",
            self.queue.device()
        )
    }
}

#[inline]
pub(super) fn check_owner(queue: &Queue<'_>, Given { resource, .. }: &Given<'_>) -> Result<()> {
    let context = &queue.ctx.driver;
    match *resource.handle() {
        _ if !std::sync::Arc::ptr_eq(context, resource.context()) => {
            context.check_owns(resource.context(), resource.noun())
        }
        Handle::DeviceQueue(_, device) if device != queue.device_index => Err(error!(
            Argument,
            "got a queue on {}, but the launch is on another device", context.devices[device]
        )),
        _ => Ok(()),
    }
}

/// Scalars may be given for vectors, but then enough for one, which takes `needed` bytes.
#[inline]
fn check_room(size: usize, given: &Layout, needed: usize) -> Result<()> {
    if size == 0 || size >= needed {
        return Ok(());
    }
    Err(error!(
        Argument,
        "got {} elements of {given}, but one element of this parameter takes {}; pass at least that many",
        size / given.size.max(1),
        needed / given.size.max(1)
    ))
}

#[inline]
fn check_access(given: &Given<'_>, is_const: bool) -> Result<()> {
    let why = match (given.resource.permissions.kernel, is_const) {
        (Access::ReadOnly, false) => {
            "got a buffer made with Access::ReadOnly, but the kernel may write it; make the pointer const, or the buffer writable"
        }
        (Access::WriteOnly, true) => {
            "got a buffer made with Access::WriteOnly, but the kernel can only read it"
        }
        (_, false) if given.borrow == Borrow::Shared && given.resource.svm_address().is_some() => {
            "got a shared borrow, but the kernel may write through this pointer; pass `&mut svm`, or make the pointer const"
        }
        (_, false) if given.borrow == Borrow::Shared => {
            "got a shared borrow, but the kernel may write through this pointer; pass `&mut buffer` or `buffer.aliased()`, or make the pointer const"
        }
        _ => return Ok(()),
    };
    Err(error!(Argument, "{why}"))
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

/// What a view must be to become a sub-buffer. The specification lets one be used with its parent,
/// or with one that it overlaps, only for reading.
#[inline]
pub(super) fn check_view(view: &Given<'_>, arguments: &[Argument<'_>]) -> Result<()> {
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
        if is_written && (overlaps || !other.is_sub_buffer()) {
            return Err(error!(
                Argument,
                "got a view that shares memory with argument {index}, and one of them is written; pass both `with_offset()`"
            ));
        }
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
