//! The matrix product, as a call and as a node.

mod tiled;
mod tiles;

use super::calls::named;
use super::element::{Element, MatrixElement};
use crate::codegen::Operation;
use crate::context::Queue;
use crate::error::Result;
use crate::fusion::{Axes, Hardware, Memory, Node, Plan, Store, Type, broadcast_shapes};
use crate::fusion::{check_readable, check_writable};
use crate::memory::{AsView, AsViewMut, View, ViewMut};
use half::f16;
use tiled::tiled;

/// The kernels count rows and columns in an `int`, and a little past the edge.
const MAX_SIDE: usize = 1 << 30;

/// A result with no more elements would leave most of a tile empty.
const MAX_UNTILED: usize = 64;

/// A CPU's tile has no idle work items, so from this depth on it is quicker for any result.
const MIN_CPU_DEPTH: usize = 32;

/// Stores the product of `a` (`m` x `k`) and `b` (`k` x `n`) in `out` (`m` x `n`). All are row-major,
/// with sides of up to 2³⁰.
///
/// Floats keep their full precision, and are added in an order that is the same on every run.
/// Integers wrap.
///
/// ```
/// use cl_hl::{Context, ops};
///
/// let ctx = Context::new()?;
/// let queue = ctx.queue()?;
/// let matrix = queue.upload(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0])?;
/// let (column, mut out) = (queue.upload(&[1.0f32, 0.0, -1.0])?, queue.zeros(2)?);
/// ops::matmul(&queue, &mut out, &matrix, &column, [2, 3, 1])?;
/// assert_eq!(queue.download(&out)?, [-2.0, -2.0]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[doc(alias = "gemm")]
pub fn matmul<T: MatrixElement>(
    queue: &Queue<'_>,
    out: &mut impl AsViewMut<T>,
    a: &impl AsView<T>,
    b: &impl AsView<T>,
    [m, k, n]: [usize; 3],
) -> Result<()> {
    named("matmul", || multiply(queue, out.as_view_mut(), a.as_view(), b.as_view(), [m, k, n]))
}

/// The same as [`matmul`] for `f16`. It multiplies and adds in `f32`, and rounds each result once.
///
/// NVIDIA's GPUs from compute capability 8 on use their tensor cores, if `k` and `n` are multiples of 8 and
/// the factors start at such an element. Otherwise it needs temporary `f32` copies of the matrices.
///
/// ```
/// use cl_hl::{Context, f16, ops};
///
/// let ctx = Context::new()?;
/// let queue = ctx.queue()?;
/// let (ones, mut out) = (queue.upload(&[f16::ONE; 5000])?, queue.zeros(1)?);
/// ops::matmul_f16(&queue, &mut out, &ones, &ones, [1, 5000, 1])?;
/// assert_eq!(queue.download(&out)?, [f16::from_f32(5000.0)]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
pub fn matmul_f16(
    queue: &Queue<'_>,
    out: &mut impl AsViewMut<f16>,
    a: &impl AsView<f16>,
    b: &impl AsView<f16>,
    [m, k, n]: [usize; 3],
) -> Result<()> {
    named("matmul_f16", || multiply(queue, out.as_view_mut(), a.as_view(), b.as_view(), [m, k, n]))
}

fn multiply<T: Element>(
    queue: &Queue<'_>,
    out: ViewMut<'_, T>,
    a: View<'_, T>,
    b: View<'_, T>,
    [m, k, n]: [usize; 3],
) -> Result<()> {
    check_writable(queue, out.span, "the destination")?;
    check_readable(queue, a.span, "`a`")?;
    check_readable(queue, b.span, "`b`")?;
    for (what, len, rows, columns) in
        [("`a`", a.len(), m, k), ("`b`", b.len(), k, n), ("the destination", out.len(), m, n)]
    {
        let needed = rows as u128 * columns as u128;
        refuse_if!(
            len as u128 != needed,
            Range,
            "{what} has {len} elements, but with [m, k, n] = {:?} it is {rows} x {columns} and needs {needed}",
            [m, k, n]
        );
    }
    let hardware = Hardware::of(queue)?;
    hardware.check(T::TYPE)?;
    if out.is_empty() {
        return Ok(());
    }
    let matrices = [(a.span, [m, k]), (b.span, [k, n]), (out.span, [m, n])];
    if suits_tiles(hardware, [m, k, n]) {
        // There is nothing to plan.
        return tiled::run_dense(queue, T::TYPE, matrices);
    }
    let [a, b, out] =
        matrices.map(|(span, shape)| Node::dense(Memory::Given(span), T::TYPE, &shape));
    Plan::store(queue, &Store::new([&out], [&product(hardware, &a, &b)]))?.run(queue)
}

fn suits_tiles(hardware: &Hardware, sides @ [m, k, n]: [usize; 3]) -> bool {
    sides.iter().all(|side| (2..=MAX_SIDE).contains(side))
        && (m.saturating_mul(n) > MAX_UNTILED || hardware.is_cpu && k >= MIN_CPU_DEPTH)
}

/// The products of the matrices in the last two axes, which fit each other. The other axes broadcast.
pub(crate) fn product<'a>(hardware: &Hardware, a: &Node<'a>, b: &Node<'a>) -> Node<'a> {
    let [(a_batch, a_sides), (b_batch, b_sides)] =
        [a, b].map(|it| it.shape.split_at(it.rank() - 2));
    let mut shape = broadcast_shapes(a_batch, b_batch).unwrap_or_default();
    let sides @ [m, k, n] = [a_sides[0], a_sides[1], b_sides[1]];
    shape.extend([m, n]);
    if k == 0 || shape.contains(&0) {
        return a.alike(0.0).broadcast(&shape);
    }
    if m.max(k).max(n) > MAX_SIDE {
        let error = error!(
            Unsupported,
            "[m, k, n] is {sides:?}, but the longest side is {MAX_SIDE}; multiply in parts"
        );
        return Node::refused(error, a.ty, shape);
    }
    let (ty, [wide_a, wide_b]) = (a.ty, [a, b].map(|it| it.cast(it.ty.widened())));
    if k == 1 {
        // A sum starts from zero, so it is never `-0.0`.
        return (wide_a * wide_b + 0).cast(ty);
    }
    if !suits_tiles(hardware, sides) {
        let terms = wide_a.with_new_axes(Axes::one(a.rank()))
            * wide_b.with_new_axes(Axes::one(b.rank() - 2));
        return terms.fold(Axes::one(shape.len() - 1), Operation::Add).cast(ty);
    }
    let factors = if ty == Type::F16 { [a, b] } else { [&wide_a, &wide_b] };
    tiled(factors, shape).cast(ty)
}
