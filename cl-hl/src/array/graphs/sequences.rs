//! Arrays that are a function of the position alone.

use super::parts::{Parts, check_shape};
use crate::error::Result;
use crate::fusion::{Constant, Node, Type};

pub fn range<'a>(start: Constant, end: Constant, step: Constant) -> Result<Parts<'a>> {
    let count = match start.ty.is_float() {
        true => {
            let [first, end, step] = [start, end, step].map(Constant::to_f64);
            let (count, round) =
                (((end - first) / step).ceil(), |it| start.ty.widened().constant(it).to_f64());
            // The last element may round to the end, as a hundred steps of 0.01 do.
            let last = start.ty.constant(round(round(round(count - 1.0) * step) + first)).to_f64();
            count - f64::from((end - last) * step.signum() <= 0.0)
        }
        false => {
            let (way, step) = (end.to_i128() - start.to_i128(), step.to_i128());
            (way + step - step.signum()).checked_div(step).map_or(f64::NAN, |count| count as f64)
        }
    };
    refuse_if!(!count.is_finite(), Range, "the step is zero, or a number is not finite");
    let len = count as usize;
    check_shape(&[len])?;
    let [first, step] = [start, step].map(|it| Node::number(it).computable());
    Ok(Parts::real((Node::counter(1, 0, len).cast(first.ty) * step + first).cast(start.ty)))
}

/// Each half counts from its own end, so that both ends are exact.
pub fn linspace<'a>(start: Constant, end: Constant, len: usize) -> Parts<'a> {
    let (gaps, ty) = (len.saturating_sub(1), start.ty.widened());
    let step = Node::number(
        ty.constant(end.to_f64() / gaps.max(1) as f64 - start.to_f64() / gaps.max(1) as f64),
    );
    let [first, last] = [start, end].map(|it| Node::number(it).cast(ty));
    let ahead = Node::counter(1, 0, len);
    let behind = Node::size(gaps) - &ahead;
    let (rising, falling) = (first + ahead.cast(ty) * &step, last - behind.cast(ty) * &step);
    Parts::real(ahead.le(behind).select(&rising, falling).cast(start.ty))
}

pub fn uniform<'a>(ty: Type, shape: &[usize], seed: u64) -> Parts<'a> {
    Parts::real(match ty {
        // With more than its 11 bits, a number could round up to 1.
        Type::F16 => ((Node::uniform(Type::F32, shape, seed) * 2048).call("floor") / 2048).cast(ty),
        _ => Node::uniform(ty, shape, seed),
    })
}
