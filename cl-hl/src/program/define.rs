//! Macros that the host defines.

use super::source::{File, is_identifier};
use crate::error::Result;
use std::fmt::Display;

/// A value as OpenCL C: what it displays as, save for the numbers whose meaning that would change.
pub fn literal<T: Display>(value: &T) -> String {
    let text = value.to_string();
    let number = match pointee(std::any::type_name::<T>()) {
        "f32" => text.parse().ok().map(single),
        name if name == std::any::type_name::<half::f16>() => text.parse().ok().map(single),
        "f64" => text.parse().ok().map(double),
        // C reads this as the negation of a number that only an unsigned type can hold.
        "i64" | "isize" if text.parse() == Ok(i64::MIN) => Some(format!("(-{} - 1)", i64::MAX)),
        _ => None,
    };
    number.unwrap_or(text)
}

/// The name of the type behind references and the standard library's pointers. A `TypeId` would
/// need a type without borrows.
fn pointee(name: &str) -> &str {
    let name = name.trim_start_matches(['&', ' ']);
    let is_standard = ["alloc::", "core::", "std::"].iter().any(|start| name.starts_with(start));
    match (name.strip_prefix("mut "), name.split_once('<')) {
        (Some(rest), _) => pointee(rest),
        (None, Some((_, inner))) if is_standard => {
            pointee(inner.trim_start_matches("'_, ").trim_end_matches('>'))
        }
        _ => name.strip_prefix("'_ ").map_or(name, pointee),
    }
}

fn single(value: f32) -> String {
    match value {
        f32::INFINITY => "INFINITY".to_owned(),
        f32::NEG_INFINITY => "(-INFINITY)".to_owned(),
        _ if value.is_nan() => "NAN".to_owned(),
        _ => format!("{value:?}f"),
    }
}

/// `INFINITY` and `NAN` are floats.
fn double(value: f64) -> String {
    match value {
        _ if value.is_finite() => format!("{value:?}"),
        _ if value.is_nan() => "(0.0 / 0.0)".to_owned(),
        _ => format!("({:?} / 0.0)", value.signum()),
    }
}

/// A define goes into the source, because drivers split options at spaces in ways of their own.
pub(super) fn define(name: &str, value: &str) -> Result<File> {
    let (plain, parameters) =
        name.strip_suffix(')').and_then(|name| name.split_once('(')).unwrap_or((name, ""));
    let is_parameter = |text: &str| matches!(text, "" | "...") || is_identifier(text);
    refuse_if!(
        !is_identifier(plain)
            || !parameters.split(',').all(|text| is_parameter(text.trim_matches(' '))),
        Build,
        "define: {name:?} is not the name of a macro; give the name and the value separately"
    );
    refuse_if!(
        value.contains(['\n', '\r']) || value.trim_end().ends_with('\\'),
        Build,
        "define `{name}`: the value {value:?} is not one line; put it into a header"
    );
    File::new(&format!("<define {plain}>"), &format!("#define {name} {value}"))
}
