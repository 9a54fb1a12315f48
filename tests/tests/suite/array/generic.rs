//! What other people's code needs of arrays: generics, ordinary values, and their kernels.

use super::*;
use cl_hl::array::{Expr, Float, IntoExpr, Slice};
use cl_hl::kernel::{self, Item};
use cl_hl::{ErrorKind, Result, ops};
use cl_tests::refused;

#[cl_hl::kernel]
fn add_to<T: kernel::Float>(item: Item, x: &[T], y: &mut [T]) {
    y[item.global_id(0)] += x[item.global_id(0)];
}

fn half_of_distance<'a, 'ctx, T: Float>(x: impl IntoExpr<'a, 'ctx, T>) -> Expr<'a, 'ctx, T> {
    let x = x.into_expr();
    (x.abs() - x) * T::constant(0.5)
}

fn with_both_bounds<T: Float + kernel::Float>(x: &Array<'static, T>) -> Result<Vec<T>> {
    let mut y = (half_of_distance(x) + T::ONE).eval()?;
    add_to(x.queue(), x.len(), x, &mut y)?;
    y.to_vec()
}

#[test]
fn generic_code_mixes_arrays_and_kernels() -> Result<()> {
    assert_eq!(with_both_bounds(&row(&[-3.0f32, 2.0]))?, [1.0, 3.0]);
    Ok(())
}

#[test]
fn an_array_passes_for_a_buffer() -> Result<()> {
    let (mut x, queue) = (array([2, 2], &[4, 3, 2, 1]), queue());
    ops::sort(&queue, &mut x)?;
    let source = "kernel void copy(global const uchar *from, global int *to) { to[1] = from[1]; }";
    let copy = queue.context().build(source)?.kernel("copy")?;
    // SAFETY: both have a second element.
    unsafe { queue.launch(&copy, 1, (&row(&[false, true]), &mut x)) }?;
    let mut last_row = x.slice_mut(1)?.into_buffer_mut()?;
    queue.fill(&mut last_row, 9)?;
    assert_eq!(queue.download(&x)?, [1, 1, 9, 9]);
    Ok(())
}

#[test]
fn shapes_axes_and_slices_take_ordinary_values() -> Result<()> {
    let mut x = Array::from_slice(&queue(), 6, &[0, 1, 7, 3, 4, 5])?;
    assert_eq!(x.slice(x.argmax().item()?).item()?, 7);
    refused(x.set_shape(vec![4, 2]), ErrorKind::Shape, &["`set_shape`", "[4, 2]"]);
    x.set_shape([1, 2, 3])?;
    assert_eq!(x.sum_axis(Vec::from_iter(0..2)).to_vec()?, [3, 5, 12]);
    assert_eq!(x.slice(vec![Slice::from(0); 2]).diff(0, 2).to_vec()?, [5]);
    refused(x.dot(x.matrix_transpose()).eval(), ErrorKind::Shape, &["`dot`", "`matmul`"]);
    Ok(())
}
