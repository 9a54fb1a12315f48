//! Each argument against its parameter, before the driver sees any.

use super::args::Value;
use super::fit::{Role, misfit, resolve_number};
use crate::error::{Error, Result};
use crate::memory::{Access, Borrow, Span};
use crate::program::{Kernel, Kind, Type};
use crate::queue::Queue;
use crate::types::{Layout, Number, Scalar, Shape};
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// One parameter of a kernel that is being launched.
#[derive(Clone, Copy)]
pub(super) struct Slot<'a> {
    pub queue: &'a Queue<'a>,
    pub kernel: &'a Kernel<'a>,
    pub index: usize,
}

impl<'a> Slot<'a> {
    #[inline]
    pub fn kind(self) -> &'a Kind {
        &self.kernel.core.signature.parameters()[self.index].kind
    }

    pub fn describe(self) -> String {
        format!(
            "kernel `{}`, argument {} (`{}`)",
            self.kernel.name(),
            self.index,
            self.kernel.signature().parameters()[self.index]
        )
    }

    #[cold]
    pub fn blame(self, error: Error) -> Error {
        error.during(self.describe())
    }

    /// Checks `value`, and turns a `usize` into the width of its parameter.
    #[inline]
    pub fn check(self, value: &mut Value<'_>) -> Result<()> {
        match (&mut *value, self.kind()) {
            (Value::Plain { layout, .. }, Kind::Value(wanted)) => {
                self.check_type(wanted, layout, Role::ByValue, value)
            }
            (&mut Value::Local { layout, size }, Kind::Local(wanted)) => {
                self.check_type(wanted, layout, Role::Elements, value)?;
                self.check_room(size, layout)
            }
            (
                &mut Value::Memory { span, layout, borrow, with_offset },
                &Kind::Pointer { ref to, is_const, is_constant },
            ) => {
                self.queue.ctx.check_owns(span.ctx, "the buffer")?;
                self.check_type(
                    to,
                    layout,
                    if with_offset { Role::CountedElements } else { Role::Elements },
                    value,
                )?;
                self.check_room(span.size, layout)?;
                check_access(span.allocation.permissions.kernel, borrow, is_const)?;
                if is_constant { self.check_constant(span, with_offset) } else { Ok(()) }
            }
            (&mut Value::Object(object), _) => self.check_object(object),
            (Value::Indirect(_), _) => Err(error!(
                Argument,
                "got `Indirect`, which fills no parameter; put it after the other arguments"
            )),
            (Value::Size { value, width }, Kind::Value(wanted)) => {
                self.narrow(*value, wanted).map(|bytes| *width = bytes)
            }
            (Value::Size { .. }, Kind::Unknown) => Err(error!(
                Argument,
                "got usize, but the driver does not tell this parameter's width; give a u32 or u64"
            )),
            (Value::Memory { span, .. }, Kind::Unknown) => {
                self.queue.ctx.check_owns(span.ctx, "the buffer")
            }
            (_, Kind::Unknown) => Ok(()),
            (_, wanted) => Err(wrong_kind(value, wanted)),
        }
    }

    #[inline]
    pub fn check_type(
        self,
        wanted: &Type,
        given: &'static Layout,
        role: Role,
        value: &Value<'_>,
    ) -> Result<()> {
        let last_fit = &self.kernel.core.last_fit[self.index];
        // The lowest bit, free in an aligned address, tells the two roles of a pointer apart.
        let strict = usize::from(role == Role::CountedElements);
        let key = ptr::from_ref(given).cast_mut().map_addr(|address| address | strict);
        if last_fit.layout.load(Acquire) != key {
            if let Some(why) = misfit(self.kernel, wanted, given, role)? {
                return Err(wrong_type(value, wanted, &why));
            }
            let number = resolve_number(self.kernel, wanted)?;
            last_fit.number_size.store(number.map_or(0, Number::size), Relaxed);
            last_fit.layout.store(key, Release);
        }
        Ok(())
    }

    /// The bytes of the built-in type that the parameter points to, or zero if it has another. Its
    /// type has been checked.
    #[inline]
    pub fn element_size(self) -> usize {
        self.kernel.core.last_fit[self.index].number_size.load(Relaxed)
    }

    /// Scalars may be given for vectors, but then enough for one.
    #[inline]
    pub fn check_room(self, size: usize, given: &Layout) -> Result<()> {
        let (needed, unit) = (self.element_size(), given.size.max(1));
        if size == 0 || size >= needed {
            return Ok(());
        }
        Err(error!(
            Argument,
            "got {} elements of {given}, but one element of this parameter takes {}; pass at least that many",
            size / unit,
            needed / unit
        ))
    }

    fn check_constant(self, span: Span<'_>, with_offset: bool) -> Result<()> {
        self.check_constant_size(if with_offset { span.allocation.size } else { span.size })
    }

    pub fn check_constant_size(self, size: usize) -> Result<()> {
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

    /// The width in bytes of the integer parameter that `value` fits.
    #[inline]
    fn narrow(self, value: u64, wanted: &Type) -> Result<usize> {
        let number = match wanted {
            Type::Number(number) => Some(*number),
            _ => resolve_number(self.kernel, wanted)?,
        };
        match number
            .filter(|number| number.lanes == 1)
            .and_then(|number| Some((number, number.scalar.integer_max()?)))
        {
            Some((number, largest)) if value <= largest => Ok(number.scalar.size()),
            Some((number, largest)) => Err(error!(
                Argument,
                "got the usize {value}, but the largest {number} is {largest}"
            )),
            None => Err(error!(
                Argument,
                "got usize, which fits only a parameter that is known to be an integer; give the parameter's own type"
            )),
        }
    }
}

#[inline]
fn check_access(access: Access, borrow: Borrow, is_const: bool) -> Result<()> {
    let why = match (access, is_const) {
        (Access::ReadOnly, false) => {
            "got a buffer made with Access::ReadOnly, but the kernel may write it; make the pointer const, or the buffer writable"
        }
        (Access::WriteOnly, true) => {
            "got a buffer made with Access::WriteOnly, but the kernel can only read it"
        }
        (_, false) if borrow == Borrow::Shared => {
            "got a shared borrow, but the kernel may write through this pointer; pass `&mut buffer` or `buffer.aliased()`, or make the pointer const"
        }
        _ => return Ok(()),
    };
    Err(error!(Argument, "{why}"))
}

fn describe(value: &Value<'_>) -> String {
    match value {
        Value::Plain { layout, .. } => layout.to_string(),
        Value::Size { .. } => "usize".to_owned(),
        Value::Memory { layout, .. } => format!("a buffer of {layout}"),
        Value::Local { layout, .. } => format!("Local<{layout}>"),
        Value::Object(object) | Value::Indirect(object) => object.to_string(),
    }
}

fn rust_name(wanted: &Type) -> String {
    match wanted {
        Type::Number(number) => number.rust_name(),
        Type::Void => "u8".to_owned(),
        Type::Named(name) => format!("the Rust type of `{name}`"),
    }
}

#[cold]
pub(super) fn wrong_kind(value: &Value<'_>, wanted: &Kind) -> Error {
    let needed = match wanted {
        Kind::Value(wanted) => format!("{} by value", rust_name(wanted)),
        Kind::Pointer { to, .. } => format!("a buffer of {}", rust_name(to)),
        Kind::Local(wanted) => format!("`Local::new(len)` of {}", rust_name(wanted)),
        Kind::Image { name, .. } => format!("an {name}"),
        Kind::Pipe(packet) => format!("a pipe of {}", rust_name(packet)),
        Kind::Sampler => "a sampler".to_owned(),
        Kind::Queue => "an on-device queue".to_owned(),
        Kind::Unknown => "something else".to_owned(),
    };
    error!(Argument, "got {}; pass {needed}", describe(value))
}

#[cold]
fn wrong_type(value: &Value<'_>, wanted: &Type, why: &str) -> Error {
    let mut parts = vec![format!("got {}", describe(value))];
    parts.extend((!why.is_empty()).then(|| why.to_owned()));
    if let Type::Number(number) = wanted {
        let name = number.rust_name();
        parts.push(match value {
            Value::Memory { layout, .. } => way_to_buffer_of(*number, layout),
            Value::Object(_) => format!("pass one of {name}"),
            Value::Local { .. } => format!("pass Local<{name}>"),
            _ => literal(value, *number).map_or_else(
                || match (number.lanes, number.scalar.integer_max()) {
                    (1, Some(_)) => format!("pass {name}, or a usize whose value fits"),
                    _ => format!("pass {name}"),
                },
                |literal| format!("write the literal as `{literal}`"),
            ),
        });
    }
    error!(Argument, "{}", parts.join("; "))
}

fn way_to_buffer_of(wanted: Number, given: &Layout) -> String {
    let name = wanted.rust_name();
    let plain = format!("pass a buffer of {name}");
    match (given.as_scalars(), &given.shape) {
        // The same numbers, in other groups.
        (Some(scalar), Shape::Number(_) | Shape::Array(..)) if scalar == wanted.scalar => {
            match wanted.lanes {
                3 => plain,
                _ => format!("{plain}, or `cast::<{name}>()` this one"),
            }
        }
        (Some(_), Shape::Number(Number { lanes: 1, .. }))
            if cfg!(feature = "ops") && wanted.lanes == 1 && wanted.scalar != Scalar::Half =>
        {
            format!(
                "{plain}; `ops::eval(&queue, ops::expr(&buffer).cast::<{name}>())?` converts the values into a new one"
            )
        }
        _ => format!(
            "{plain}; convert the values on the host or in a kernel, since a buffer's own `cast` converts nothing"
        ),
    }
}

/// An `i32` or `f64` is most likely a literal without a suffix.
fn literal(value: &Value<'_>, wanted: Number) -> Option<String> {
    let &Value::Plain { address, size, layout: Layout { shape: Shape::Number(given), .. } } = value
    else {
        return None;
    };
    let digits = match (given.scalar, given.lanes, wanted.scalar.integer_max()) {
        _ if wanted.lanes != 1 || wanted.scalar == Scalar::Half || size != given.size() => {
            return None;
        }
        (Scalar::Double, 1, None) => {
            // SAFETY: the address is that of a live value of this size without padding.
            let number = unsafe { address.cast::<f64>().read_unaligned() };
            (number as f32).is_finite().then(|| format!("{number:?}"))?
        }
        (Scalar::Int, 1, largest) => {
            // SAFETY: as above.
            let number = unsafe { address.cast::<i32>().read_unaligned() };
            let Some(largest) = largest.map(i128::from) else {
                return Some(format!("{number}.0{}", wanted.scalar.rust_name()));
            };
            let least = if wanted.scalar.rust_name().starts_with('i') { -largest - 1 } else { 0 };
            (least..=largest).contains(&number.into()).then(|| number.to_string())?
        }
        _ => return None,
    };
    Some(digits + wanted.scalar.rust_name())
}
