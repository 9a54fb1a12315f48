//! Each mistake is refused in the user's terms, before anything is changed.

use super::{array, has_doubles, queue, row};
use cl_hl::ErrorKind::{Argument, ForeignContext, Range, Shape, Unsupported};
use cl_hl::array::{Array, Expr, concatenate, stack, step};
use cl_hl::{Access, Context, Result};
use cl_tests::refused;

#[test]
fn a_misfit_names_its_operation_shapes_and_line() -> Result<()> {
    let (a, mut b) = (array([2, 3], &[0.0f32; 6]), row(&[1.0f32; 4]));
    let (wrong, line) = (&a + &b, line!());
    let error = refused((wrong.exp().sum_axis(0) * 2.0).eval(), Shape, &["[2, 3] and [4]"]);
    assert!(error.to_string().starts_with(&format!("`+` at {}:{line}:", file!())), "{error}");
    refused(a.matmul(&a).eval(), Shape, &["`matmul`", "[2, 3] and [2, 3]", "3 columns"]);
    refused(a.tensordot(&a, 0, 1).eval(), Shape, &["`tensordot`", "[0]", "[1]"]);
    refused(a.vecdot(&b).eval(), Shape, &["`vecdot`", "[2, 3] and [4]"]);
    refused(a.reshape([4]).eval(), Shape, &["[2, 3] and [4]"]);
    refused(a.broadcast([3, 3]).eval(), Shape, &["[2, 3]", "[3, 3]"]);
    refused(concatenate(0, [&a, &b]).eval(), Shape, &["[2, 3] and [4]", "axis 0"]);
    refused(stack(0, [a.view(), a.t()]).eval(), Shape, &["[2, 3] and [3, 2]"]);
    refused(stack(0, [&a; 0]).eval(), Shape, &["no array"]);
    refused(a.filter(b.gt(0.0)), Shape, &["`filter`", "[4]", "[2, 3]"]);
    refused(a.take_along_axis(0, b.cast::<i32>()).eval(), Shape, &["[2, 3] and [4]"]);
    refused(a.searchsorted(1.0).eval(), Shape, &["one axis"]);
    refused(a.item(), Shape, &["`item`", "[2, 3]"]);
    refused(a.t().as_buffer(), Shape, &["`eval` it first"]);
    refused(Array::from_slice(&queue(), [2, 2], &[1; 3]), Shape, &["[2, 2] has 4", "are 3"]);
    refused(b.assign(&a), Shape, &["`assign`", "[2, 3]", "[4]"]);
    refused(b.update(|b| b.slice(1..)), Shape, &["`update`", "[3]", "[4]"]);
    refused(b.put(0, 1, &a), Shape, &["`put`", "[2, 3]", "[]"]);
    assert_eq!(b.to_vec()?, [1.0; 4]);
    Ok(())
}

#[test]
fn axes_and_slices_must_exist() {
    let mut a = array([2, 3], &[0; 6]);
    refused(a.sum_axis(2).eval(), Shape, &["`sum_axis`", "no axis 2", "[2, 3]"]);
    refused(a.flip(-3).eval(), Shape, &["no axis -3"]);
    refused(a.max_axis([1, -1]).eval(), Shape, &["axis 1", "twice"]);
    refused(a.permuted_axes([1]).eval(), Shape, &["every axis"]);
    refused(a.remove_axis(0).eval(), Shape, &["not of length one"]);
    refused(a.sum().sort(0).eval(), Shape, &["no axis 0", "[]"]);
    refused(a.flatten().tril(0).eval(), Shape, &["two axes"]);
    refused(a.slice((0, 0, 0)).eval(), Shape, &["3 axes"]);
    refused(a.slice((.., 3)).eval(), Range, &["3 lies outside axis 1"]);
    refused(a.slice(..=usize::MAX).eval(), Range, &["axis 0"]);
    refused(a.slice(step(.., 0)).eval(), Range, &["zero"]);
    refused(a.top_k(1, 4).eval(), Range, &["4 elements", "has 3"]);
    refused(a.slice(..0).take(0, 0).eval(), Range, &["length 0"]);
    refused(a.slice_mut(-3..), Range, &["`slice_mut`", "-3"]);
    refused(Array::range(&queue(), 0, 5, 0), Range, &["zero"]);
    refused(a.cast::<f32>().with_im(1.0).cast::<f32>().eval(), Argument, &["imaginary"]);
}

#[test]
fn limits_are_named() -> Result<()> {
    let x = row(&[1i32, 2]);
    refused(x.reshape([1, 1, 1, 1, 2, 1, 1, 1, 1]).eval(), Shape, &["9 axes", "8"]);
    refused(x.insert_axis([0; 40]).eval(), Shape, &["41 axes"]);
    refused(Array::<u8>::zeros(&queue(), [usize::MAX, 0, 3]), Unsupported, &["too many elements"]);
    refused(
        x.tile([usize::MAX, usize::MAX]).t().flatten().sort(0).eval(),
        Unsupported,
        &["`tile`"],
    );
    refused((0..100_000).fold(x.view(), |x, _| -x).eval(), Unsupported, &["512", "`eval`"]);
    refused(
        (0..48).fold(x.view(), |x, it| x + it).eval(),
        Unsupported,
        &["48 buffers and numbers"],
    );
    // As deep as is allowed, in one kernel and in many, on a test's small stack.
    assert_eq!((0..512).fold(x.view(), |x, _| -x).plan()?.num_stages(), 1);
    assert_eq!((0..511).fold(x.view(), |x, _| concatenate(0, [x])).plan()?.num_stages(), 511);
    assert!((0..120).fold(x.view(), |x, _| &x - x.cumsum(0).sum()).plan()?.num_stages() >= 120);
    Ok(())
}

#[test]
fn memory_must_be_of_the_context_and_readable() -> Result<()> {
    let (queue, other, x) = (queue(), Context::new()?, row(&[1.0f32]));
    let foreign = Array::<f32>::zeros(&other.queue()?, [1])?;
    refused((&x + &foreign).eval(), ForeignContext, &["expression"]);
    refused(
        Array::from_buffer(&queue, [1], foreign.into_buffer()),
        ForeignContext,
        &["`from_buffer`"],
    );
    let blind = queue.buffer().kernel_access(Access::WriteOnly).zeros::<f32>(200)?;
    let blind = Expr::from_buffer(&queue, [20, 10], &blind);
    refused(blind.sum().item(), Argument, &["WriteOnly"]);
    refused(blind.matmul(blind.t()).eval(), Argument, &["WriteOnly"]);
    if !has_doubles(&queue) {
        refused(x.cast::<f64>().eval(), Unsupported, &["f64"]);
    }
    Ok(())
}
