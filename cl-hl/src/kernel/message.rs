//! What a panic says. The device reports numbers, and the host makes the sentence.

use super::twin::syntax::Style;
use crate::codegen::{Location, Type};
use crate::engine::RECORD_WORDS;
use crate::types::Scalar;
use std::fmt::{Debug, Display};

pub(super) struct Message {
    pub at: Location,
    pub parts: Vec<Part>,
}

pub(super) enum Part {
    Text(String),
    /// The value at this place among those shown.
    Value(usize, Type, Style),
}

/// `messages` start with that of site one. The emitter's `define_report` says what a record holds.
pub(super) fn explain(kernel: &str, messages: &[Message], record: &[u32; RECORD_WORDS]) -> String {
    let item = &numbers_in(record)[..record[3].clamp(1, 3) as usize];
    sentence(&format!("kernel `{kernel}`"), &format!(" in work item {item:?}"), messages, record)
}

/// For a function whose work items mean nothing to the user.
#[cfg(feature = "array")]
pub(super) fn explain_call(
    function: &str,
    messages: &[Message],
    record: &[u32; RECORD_WORDS],
) -> String {
    sentence(&format!("function `{function}`"), "", messages, record)
}

fn numbers_in(record: &[u32; RECORD_WORDS]) -> Vec<u64> {
    record[4..].chunks(2).map(|it| u64::from(it[0]) | u64::from(it[1]) << 32).collect()
}

fn sentence(who: &str, item: &str, messages: &[Message], record: &[u32; RECORD_WORDS]) -> String {
    let shown = &numbers_in(record)[3..];
    let Some(Message { at, parts }) = messages.get((record[2] as usize).wrapping_sub(1)) else {
        return format!(
            "{who} failed{item}: this device ends the loops of a work item after 65,535 rounds in all; give each item less to do, or use another driver"
        );
    };
    let text = parts.iter().map(|part| match part {
        Part::Text(text) => text.clone(),
        Part::Value(place, ty, style) => show(shown.get(*place).copied().unwrap_or(0), ty, *style),
    });
    format!("{who} panicked at {at}{item}: {}", String::from_iter(text))
}

fn show(bits: u64, ty: &Type, style: Style) -> String {
    fn styled(value: impl Display + Debug, style: Style) -> String {
        match style {
            Style::Debug => format!("{value:?}"),
            Style::Digits(digits) => format!("{value:.*}", digits.into()),
            _ => value.to_string(),
        }
    }
    let spare = 64 - 8 * ty.size().clamp(1, 8);
    match (ty.scalar(), style) {
        (None, _) => styled(bits != 0, style),
        (Some(Scalar::Float), _) => styled(f32::from_bits(bits as u32), style),
        (Some(Scalar::Double), _) => styled(f64::from_bits(bits), style),
        (_, Style::Hex) => format!("{:x}", bits << spare >> spare),
        (Some(it), _) if it.is_signed() => styled((bits << spare) as i64 >> spare, style),
        _ => styled(bits << spare >> spare, style),
    }
}
