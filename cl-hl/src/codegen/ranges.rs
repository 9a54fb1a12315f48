//! What is known of an integer before the kernel runs. It removes checks, so it must never be too narrow.

use super::ir::Operation;
use super::types::Type;

/// The least and the greatest value of a `bool` or an integer that is never negative.
pub(crate) type Range = (u64, u64);

/// What follows from the type alone.
pub(super) fn of_type(ty: &Type) -> Option<Range> {
    match ty {
        Type::Bool => Some((0, 1)),
        _ => Some((0, ty.scalar().filter(|it| !it.is_signed())?.integer_max()?)),
    }
}

/// The range of a result of type `ty`, if the operands' ranges tell more than that type does.
pub(super) fn of_result(
    operation: Operation,
    ty: &Type,
    operands: &[Option<Range>],
) -> Option<Range> {
    use Operation::*;
    let most = if *ty == Type::Bool { 1 } else { ty.scalar()?.integer_max()? };
    let truth = |always: bool, never: bool| (u64::from(always), u64::from(!never));
    let is_shift = |by: u64| by < 8 * ty.size() as u64;
    let range = match (operation, operands) {
        (Cast, &[Some(a)]) => a,
        (Not, &[Some(a)]) if *ty == Type::Bool => (1 - a.1, 1 - a.0),
        (Select, &[_, Some(a), Some(b)]) => (a.0.min(b.0), a.1.max(b.1)),
        (And, &[None, Some(a)] | &[Some(a), None]) => (0, a.1),
        (_, &[Some(a), Some(b)]) => match operation {
            Add => (a.0.checked_add(b.0)?, a.1.checked_add(b.1)?),
            Sub => (a.0.checked_sub(b.1)?, a.1 - b.0),
            Mul => (a.0.checked_mul(b.0)?, a.1.checked_mul(b.1)?),
            Div if b.0 > 0 => (a.0 / b.1, a.1 / b.0),
            Div => (0, a.1),
            Rem if b.0 > 0 && (a.0, b.0) == (a.1, b.1) => (a.0 % b.0, a.0 % b.0),
            Rem if b.0 > 0 => (0, a.1.min(b.1 - 1)),
            And if (a.0, b.0) == (a.1, b.1) => (a.0 & b.0, a.0 & b.0),
            And => (0, a.1.min(b.1)),
            Or | Xor => (0, u64::MAX.checked_shr((a.1 | b.1).leading_zeros()).unwrap_or(0)),
            Shl if is_shift(b.1) => (a.0.checked_mul(1 << b.0)?, a.1.checked_mul(1 << b.1)?),
            Shr if is_shift(b.1) => (a.0 >> b.1, a.1 >> b.0),
            Shr => (0, a.1),
            Min => (a.0.min(b.0), a.1.min(b.1)),
            Max => (a.0.max(b.0), a.1.max(b.1)),
            Lt => truth(a.1 < b.0, a.0 >= b.1),
            Le => truth(a.1 <= b.0, a.0 > b.1),
            Gt => truth(a.0 > b.1, a.1 <= b.0),
            Ge => truth(a.0 >= b.1, a.1 < b.0),
            Eq => truth(a.0 == b.1 && a.1 == b.0, a.1 < b.0 || b.1 < a.0),
            Ne => truth(a.1 < b.0 || b.1 < a.0, a.0 == b.1 && a.1 == b.0),
            _ => return None,
        },
        _ => return None,
    };
    (range.1 <= most).then_some(range)
}

#[test]
fn every_result_on_bytes_lies_in_its_range() {
    use Operation::*;
    type Meaning = fn(u8, u8) -> u8;
    let meanings: [(Operation, Meaning); 18] = [
        (Add, u8::wrapping_add),
        (Sub, u8::wrapping_sub),
        (Mul, u8::wrapping_mul),
        (Div, |a, b| a.checked_div(b).unwrap_or(0)),
        (Rem, |a, b| a.checked_rem(b).unwrap_or(a)),
        (And, |a, b| a & b),
        (Or, |a, b| a | b),
        (Xor, |a, b| a ^ b),
        (Shl, |a, b| a.wrapping_shl(b.into())),
        (Shr, |a, b| a.wrapping_shr(b.into())),
        (Min, u8::min),
        (Max, u8::max),
        (Lt, |a, b| (a < b).into()),
        (Le, |a, b| (a <= b).into()),
        (Gt, |a, b| (a > b).into()),
        (Ge, |a, b| (a >= b).into()),
        (Eq, |a, b| (a == b).into()),
        (Ne, |a, b| (a != b).into()),
    ];
    let ranges = [(0, 0), (0, 1), (1, 1), (0, 7), (3, 9), (8, 8), (15, 17), (120, 130), (250, 255)];
    let byte = Type::of(crate::types::Scalar::Uchar);
    for (operation, meaning) in meanings {
        for (a, b) in ranges.iter().flat_map(|&a| ranges.map(|b| (a, b))) {
            let (least, most) =
                of_result(operation, &byte, &[Some(a), Some(b)]).unwrap_or((0, 255));
            for (x, y) in (a.0..=a.1).flat_map(|x| (b.0..=b.1).map(move |y| (x, y))) {
                let result = meaning(x as u8, y as u8).into();
                assert!((least..=most).contains(&result), "{x} {operation:?} {y}");
            }
        }
    }
}
