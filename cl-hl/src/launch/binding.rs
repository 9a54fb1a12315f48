//! One parameter of a kernel that is being launched: its type, and the words for what does not fit.

use super::fit::{Role, misfit, resolve_number};
use super::list::{Argument, key_of};
use crate::context::Queue;
use crate::driver::{Handle, ImageKind, ImageShape};
use crate::error::{Error, Result};
use crate::program::{Kernel, ParameterKind, Type};
use crate::types::{Layout, Number, Scalar, Shape};
use cl_core::ChannelOrder;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Clone, Copy)]
pub(super) struct Binding<'a> {
    pub queue: &'a Queue<'a>,
    pub kernel: &'a Kernel<'a>,
    pub index: usize,
}

impl<'a> Binding<'a> {
    pub fn kind(self) -> &'a ParameterKind {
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

    pub fn blame(self, error: Error) -> Error {
        error.during(self.describe())
    }

    /// Checks a type, and returns the bytes of the built-in type that the parameter is or points to,
    /// or zero.
    pub fn check_type(
        self,
        wanted: &Type,
        given: &'static Layout,
        role: Role,
        argument: &Argument<'_>,
    ) -> Result<usize> {
        match misfit(self.kernel, wanted, given, role)? {
            Some(why) => Err(wrong_type(argument, wanted, &why)),
            None => Ok(resolve_number(self.kernel, wanted)?.map_or(0, Number::size)),
        }
    }

    /// Notes an argument that has passed its check.
    pub fn remember(self, argument: &Argument<'_>) -> Result<()> {
        use ParameterKind::{Local, Pipe, Pointer, Value};
        let (Some(key), Value(wanted) | Local(wanted) | Pipe(wanted) | Pointer { to: wanted, .. }) =
            (key_of(argument), self.kind())
        else {
            return Ok(());
        };
        let (number, limits) = (resolve_number(self.kernel, wanted)?, &self.queue.ctx.limits);
        let most = match self.kind() {
            Value(_) => number.and_then(|number| number.scalar.integer_max()),
            Pointer { is_constant: true, .. } => limits.iter().map(|it| it.constant_bytes).min(),
            _ => None,
        };
        let fit = &self.kernel.core.last_fit[self.index];
        fit.number_size_and_one.store(number.map_or(0, Number::size) + 1, Relaxed);
        fit.most.store(most.unwrap_or(u64::MAX), Relaxed);
        fit.key.store(key, Relaxed);
        Ok(())
    }

    /// The width in bytes of the integer parameter that `value` fits.
    pub fn narrow(self, value: u64, wanted: &Type) -> Result<usize> {
        match resolve_number(self.kernel, wanted)?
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

pub(super) fn image_type(shape: &ImageShape) -> &'static str {
    match (shape.kind, shape.format.order) {
        (ImageKind::D2, ChannelOrder::DEPTH) => "image2d_depth_t",
        (ImageKind::D2Array, ChannelOrder::DEPTH) => "image2d_array_depth_t",
        (kind, _) => kind.c_name(),
    }
}

fn describe(argument: &Argument<'_>) -> String {
    match argument {
        Argument::Plain { layout, .. } => layout.to_string(),
        Argument::Size { .. } => "usize".to_owned(),
        Argument::Local { layout, .. } => format!("Local<{layout}>"),
        Argument::Words(_) | Argument::Record(_) => "a generated argument".to_owned(),
        Argument::Null => "a null pointer".to_owned(),
        Argument::Resource(given) => match given.resource.handle() {
            Handle::Buffer(_) | Handle::Gone => format!("a buffer of {}", given.layout),
            Handle::Image(_, shape, _) => format!("an {}", image_type(shape)),
            Handle::Svm(_) => format!("shared virtual memory of {}", given.layout),
            Handle::Pipe(_) => format!("a pipe of {}", given.layout),
            Handle::Sampler(..) => "a sampler".to_owned(),
            Handle::DeviceQueue(..) => "an on-device queue".to_owned(),
        },
    }
}

fn rust_name(wanted: &Type) -> String {
    match wanted {
        Type::Number(number) => number.rust_name(),
        Type::Void => "u8".to_owned(),
        Type::Named(name) => format!("the Rust type of `{name}`"),
    }
}

pub(super) fn wrong_kind(argument: &Argument<'_>, wanted: &ParameterKind) -> Error {
    let needed = match wanted {
        ParameterKind::Value(wanted) => format!("{} by value", rust_name(wanted)),
        ParameterKind::Pointer { to, .. } => format!("a buffer of {}", rust_name(to)),
        ParameterKind::Local(wanted) => format!("`Local::new(len)` of {}", rust_name(wanted)),
        ParameterKind::Image { name, .. } => format!("an {name}"),
        ParameterKind::Pipe(packet) => format!("a pipe of {}", rust_name(packet)),
        ParameterKind::Sampler => "a sampler".to_owned(),
        ParameterKind::Queue => "an on-device queue".to_owned(),
        ParameterKind::Unknown => "something else".to_owned(),
    };
    error!(Argument, "got {}; pass {needed}", describe(argument))
}

fn wrong_type(argument: &Argument<'_>, wanted: &Type, why: &str) -> Error {
    let mut parts = vec![format!("got {}", describe(argument))];
    parts.extend((!why.is_empty()).then(|| why.to_owned()));
    if let Type::Number(number) = wanted {
        let name = number.rust_name();
        parts.push(match argument {
            Argument::Resource(given) if matches!(given.resource.handle(), Handle::Buffer(_)) => {
                way_to_buffer_of(*number, given.layout)
            }
            Argument::Resource(_) => format!("pass one of {name}"),
            Argument::Local { .. } => format!("pass Local<{name}>"),
            _ => literal(argument, *number).map_or_else(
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
fn literal(argument: &Argument<'_>, wanted: Number) -> Option<String> {
    let Argument::Plain { value, .. } = argument else { return None };
    let digits = match (
        value.downcast_ref::<f64>(),
        value.downcast_ref::<i32>(),
        wanted.scalar.integer_max(),
    ) {
        _ if wanted.lanes != 1 || wanted.scalar == Scalar::Half => return None,
        (Some(&number), _, None) => (number as f32).is_finite().then(|| format!("{number:?}"))?,
        (_, Some(&number), largest) => {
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
