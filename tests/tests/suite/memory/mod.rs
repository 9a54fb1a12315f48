//! Memory other than plain buffers, and the commands on it.

mod core_calls;
mod device_side;
mod faults;
mod futures;
mod image_arguments;
mod images;
mod rects;
mod residence;
mod scopes;
mod staging;
mod svm;

use cl_hl::{Context, ErrorKind, Feature, Result};
use cl_tests::refused;
use std::fmt::Debug;

/// Whether the context has the feature. If not, `attempt` must be refused for that reason.
#[track_caller]
fn offers<T: Debug>(ctx: &Context, feature: Feature, attempt: impl FnOnce() -> Result<T>) -> bool {
    let offered = ctx.supports(feature).unwrap();
    if !offered {
        let (feature, device) = (feature.to_string(), ctx.device().to_string());
        refused(attempt(), ErrorKind::Unsupported, &[&feature, &device]);
    }
    offered
}

/// `len` different pixels, none of them zero.
fn ramp(len: usize) -> Vec<[u8; 4]> {
    (0..len).map(|i| [i as u8, (i >> 8) as u8, 7, 200]).collect()
}

/// The indices of a part of a grid, row after row.
pub fn indices<const N: usize>(grid: [usize; N], part: &[std::ops::Range<usize>; N]) -> Vec<usize> {
    grid.iter().zip(part).rev().fold(vec![0], |outer, (len, range)| {
        outer.iter().flat_map(|outer| range.clone().map(move |at| outer * len + at)).collect()
    })
}
