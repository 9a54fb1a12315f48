//! Launches the tiled product on matrices that lie in memory.

use super::tiles::{Matmul, has_tensor_cores};
use crate::context::Queue;
use crate::engine::Span;
use crate::error::{ErrorKind, Result};
use crate::fusion::{
    Algorithm, Blueprint, Hardware, Linear, Memory, Node, Plan, Rule, Shape, Store, Strided, Type,
    stepping_down,
};
use crate::launch::Packed;
use crate::memory::FirstUse::ThisQueue;
use crate::memory::{AsViewMut, ViewMut};
use smallvec::SmallVec;
use std::mem::MaybeUninit;

/// The kernels keep the distance between lines in 32 bits.
const MAX_PITCH: i64 = i32::MAX as i64;

/// The product of factors of `f16` or of at least 32 bits.
pub(super) fn tiled<'a>(factors: [&Node<'a>; 2], shape: Shape) -> Node<'a> {
    let algorithm = Algorithm { name: "matrix product", is_in_place: false, run };
    let factors = factors.map(|it| if lies_as_matrices(it) { it.clone() } else { it.stored() });
    Node::new(Rule::Algorithm(algorithm), factors[0].ty, shape, factors.into())
}

/// Whether the kernels can read it as it is.
fn lies_as_matrices(node: &Node<'_>) -> bool {
    let Rule::Read(_, address) = &node.rule else { return false };
    let (rank, shape) = (node.rank(), &node.shape);
    lines(address, shape, [rank - 2, rank - 1]).is_some() && address.factors().all(|it| it.1 > 0)
}

/// Whether neighbours along `depth` are neighbours in memory, and how far the lines are apart.
fn lines(address: &Linear, shape: &[usize], [side, depth]: [usize; 2]) -> Option<(bool, usize)> {
    let stride = |axis: usize| if shape[axis] == 1 { 1 } else { address.factor(axis) };
    match (stride(side), stride(depth)) {
        (pitch @ 1..=MAX_PITCH, 1) => Some((true, pitch as usize)),
        (1, pitch @ 1..=MAX_PITCH) => Some((false, pitch as usize)),
        _ => None,
    }
}

/// Matrices whose elements all lie inside their span.
struct Factor<'a> {
    /// From the first element on.
    span: Span<'a>,
    is_deep: bool,
    pitch: usize,
    /// For each axis of the result's batch.
    strides: Shape,
    /// Every line starts and ends at a multiple of this many elements, a power of two.
    alignment: usize,
}

impl<'a> Factor<'a> {
    fn new(
        array: &Strided<'a>,
        axes @ [side, depth]: [usize; 2],
        batch_rank: usize,
    ) -> Result<Self> {
        let Strided { span, ty, shape, address } = *array;
        let (least, most) = address.range(|axis| shape[axis]);
        let Some((is_deep, pitch)) =
            lines(address, shape, axes).filter(|_| least == address.offset.into())
        else {
            return Err(error!(Range, "a factor does not lie in rows or columns"));
        };
        let end = usize::try_from(most + 1).unwrap_or(usize::MAX);
        let span = span.slice(least as usize..end, ty.size())?;
        let stride = |axis: usize| match (axis + shape.len() - 2).checked_sub(batch_rank) {
            Some(own) if shape[own] > 1 => address.factor(own) as usize,
            _ => 0,
        };
        let strides = Shape::from_iter((0..batch_rank).map(stride));
        let sizes = [span.start() / ty.size(), pitch, shape[if is_deep { depth } else { side }]];
        let alignment =
            1 << sizes.iter().chain(&strides).fold(8, |bits, it| bits | it).trailing_zeros();
        Ok(Self { span, is_deep, pitch, strides, alignment })
    }
}

/// An axis of a batch: its length, and its stride in each factor.
type BatchAxis = (usize, [usize; 2]);

/// Multiplies the first two of three row-major matrices into the third.
pub(super) fn run_dense(
    queue: &Queue<'_>,
    ty: Type,
    matrices: [(Span<'_>, [usize; 2]); 3],
) -> Result<()> {
    let matrices = matrices.map(|(span, shape)| (span, shape, Linear::row_major(&shape)));
    run(
        queue,
        &matrices.each_ref().map(|(span, shape, address)| Strided {
            span: *span,
            ty,
            shape,
            address,
        }),
    )
}

fn run(queue: &Queue<'_>, arrays: &[Strided<'_>]) -> Result<()> {
    let [a, b, c] = arrays else { return Err(error!(Argument, "a product has two factors")) };
    match launch_each(queue, [a, b, c]) {
        // Only tensor cores have a kernel for `f16`.
        Err(error)
            if c.ty == Type::F16
                && matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::Build) =>
        {
            let [a, b, c] = [a, b, c]
                .map(|it| Node::read(Memory::Given(it.span), it.ty, it.shape, it.address.clone()));
            let product = tiled([&a.cast(Type::F32), &b.cast(Type::F32)], c.shape.clone());
            Plan::store(queue, &Store::new([&c], [&product.cast(Type::F16)]))?.run(queue)
        }
        outcome => outcome,
    }
}

fn launch_each(queue: &Queue<'_>, [a, b, c]: [&Strided<'_>; 3]) -> Result<()> {
    Hardware::of(queue)?.check(c.ty)?;
    let (ranks, batch_rank) = ([a, b].map(|it| it.shape.len()), c.shape.len() - 2);
    let sides = [
        a.shape[ranks[0] - 2],
        a.shape[ranks[0] - 1].min(b.shape[ranks[1] - 2]),
        b.shape[ranks[1] - 1],
    ];
    let factors = [
        Factor::new(a, [ranks[0] - 2, ranks[0] - 1], batch_rank)?,
        Factor::new(b, [ranks[1] - 1, ranks[1] - 2], batch_rank)?,
    ];
    // The kernels take two axes. Those that continue each other count as one, and more need more launches.
    let mut axes = SmallVec::<[BatchAxis; 4]>::from_elem((1, [0; 2]), 2);
    for (axis, &len) in c.shape[..batch_rank].iter().enumerate().filter(|it| *it.1 > 1) {
        let strides = [0, 1].map(|it| factors[it].strides[axis]);
        match axes.last_mut() {
            Some(last) if last.1 == strides.map(|it| it * len) => *last = (last.0 * len, strides),
            _ => axes.push((len, strides)),
        }
    }
    let (others, batch) = axes.split_at(axes.len() - 2);
    let len = batch[0].0 * batch[1].0 * sides[0] * sides[2];
    for launch in 0..others.iter().map(|it| it.0).product() {
        let (mut rest, mut starts) = (launch, [0; 2]);
        for &(count, strides) in others.iter().rev() {
            starts = [0, 1].map(|it| starts[it] + rest % count * strides[it]);
            rest /= count;
        }
        let first = c.address.offset as usize + launch * len;
        let out = ViewMut::new(c.span.slice(first..first + len, c.ty.size())?);
        multiply(queue, c.ty, out, (&factors, starts), [batch[0], batch[1]], sides)?;
    }
    Ok(())
}

/// `starts` and the batch lead only to matrices of the factors, which have these sides.
fn multiply(
    queue: &Queue<'_>,
    ty: Type,
    mut out: ViewMut<'_, u8>,
    (factors, starts): (&[Factor<'_>; 2], [usize; 2]),
    [outer, inner]: [BatchAxis; 2],
    [m, k, n]: [usize; 3],
) -> Result<()> {
    let (hardware, sides) = (Hardware::of(queue)?, [outer.0 * inner.0, m, n]);
    let lie =
        (factors.each_ref().map(|it| it.is_deep), factors[0].alignment.min(factors[1].alignment));
    refuse_if!(
        ty == Type::F16 && !has_tensor_cores(hardware, ty, lie.1),
        Unsupported,
        "it has no kernel for f16"
    );
    let design = |hardware: &Hardware, limit| {
        Matmul::choose(hardware, hardware.style(limit), ty, (sides, k), lie)
    };
    stepping_down(queue, design, |attempt, blueprint| {
        let span = blueprint.slice_length(hardware, sides, k);
        let (len, slices) = (out.len() / ty.size(), k.div_ceil(span));
        let groups = blueprint.tiles(sides).saturating_mul(slices);
        refuse_if!(
            u32::try_from(groups).is_err(),
            Unsupported,
            "the result has too many tiles; multiply in parts"
        );
        let (kernel, grid) = attempt.prepare(blueprint, "ops_matmul", groups)?;
        let product = |to: Span<'_>| {
            let [a, b] = [0, 1].map(|at| {
                let Factor { span, pitch, .. } = factors[at];
                [span.start() / ty.size() + starts[at], pitch, outer.1[at], inner.1[at]]
            });
            let sizes = [[m, k, n, span], [outer.0, inner.0, to.start() / ty.size(), 0], a, b];
            let mut packed = Packed::default();
            packed.buffers.extend([(to, true), (factors[0].span, false), (factors[1].span, false)]);
            for (span, _) in &packed.buffers {
                hardware.check_reach(((span.start() + span.width()) / ty.size()) as i128 - 1)?;
            }
            for shift in [0, 32] {
                let half = |size: usize| {
                    ((size as u64 >> shift) as u32).to_ne_bytes().map(MaybeUninit::new)
                };
                packed
                    .words
                    .extend_from_slice(sizes.map(|it| it.map(half)).as_flattened().as_flattened());
            }
            // SAFETY: each `Factor` has its matrices inside its span, `to` has the batch's results for each
            // slice, and there is a group for each tile of those. The sizes are as matmul_tiles.cl has them.
            attempt.launched(unsafe { queue.launch_packed(&kernel, grid, &mut packed) })
        };
        if slices == 1 {
            return product(out.span);
        }
        // SAFETY: `product` stores every element.
        let mut partial = unsafe {
            queue
                .buffer()
                .unwritten::<u8>((len * ty.widened().size()).saturating_mul(slices), ThisQueue)
        }?;
        product(partial.as_view_mut().span)?;
        let group = blueprint.tile().group;
        let lanes = if slices > 32 { group.min(8) } else { 1 };
        let (add, grid) =
            attempt.prepare(blueprint, "ops_add_slices", len.div_ceil(group / lanes))?;
        let args = (out.as_view_mut().with_offset(), &partial, len, slices, lanes);
        // SAFETY: `partial` holds `slices` times the `len` elements of `out`, and `lanes` divides the group.
        attempt.launched(unsafe { queue.launch(&add, grid, args) })
    })
}
