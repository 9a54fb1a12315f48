//! `cl_hl::array` against ndarray and plain loops. Builds cost most here, so the tests share a context.

mod contract;
mod elementwise;
mod expressions;
mod foreign;
mod generic;
mod indexing;
mod mistakes;
mod plans;
mod products;
mod reductions;
mod sorting;

use crate::ops::{assert_same, has_doubles, has_longs, is_simulated, queue, random};
use cl_hl::array::{Array, Element, IntoShape};

fn array<T: Element>(shape: impl IntoShape, elements: &[T]) -> Array<'static, T> {
    Array::from_slice(&queue(), shape, elements).unwrap()
}

fn row<T: Element>(elements: &[T]) -> Array<'static, T> {
    array([elements.len()], elements)
}

/// Each must be within `tolerance` of the exact value, relative to that or to one, whichever is larger.
#[track_caller]
fn assert_close(name: &str, got: &[f32], exact: impl IntoIterator<Item = f64>, tolerance: f64) {
    let exact = Vec::from_iter(exact);
    assert_eq!(got.len(), exact.len());
    for (at, (&got, &exact)) in got.iter().zip(&exact).enumerate() {
        let got = f64::from(got);
        let is_close = got == exact || (got - exact).abs() <= tolerance * exact.abs().max(1.0);
        assert!(
            is_close || got.is_nan() && exact.is_nan(),
            "element {at} of {name} is {got}, not {exact}"
        );
    }
}

/// So that NaNs and the two zeros compare as they are written.
fn text(values: impl std::fmt::Debug) -> String {
    format!("{values:?}")
}
