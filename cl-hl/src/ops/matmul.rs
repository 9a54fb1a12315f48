//! The matrix product: picks a tile for the device and the shape, and cuts a long `k` into slices.

use super::blueprint::{Blueprint, Tile, stepping_down};
use super::checks::{check_readable, check_writable, named};
use super::element::{MatrixElement, Type};
use super::hardware::{Hardware, Style};
use crate::context::Queue;
use crate::error::Result;
use crate::memory::FirstUse::ThisQueue;
use crate::memory::{AsView, AsViewMut, View, ViewMut};
use crate::program::ProgramBuilder;
use crate::types::zeroed;

/// The kernels count rows and columns in an `int`, and a little past the edge.
const MAX_SIDE: usize = 1 << 30;

/// A shorter slice of `k` would not pay for adding up the slices.
const MIN_SLICE: usize = 512;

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

fn multiply<T: MatrixElement>(
    queue: &Queue<'_>,
    mut out: ViewMut<'_, T>,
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
    if out.is_empty() || k == 0 {
        return queue.fill(&mut out, zeroed());
    }
    refuse_if!(
        m.max(k).max(n) > MAX_SIDE,
        Unsupported,
        "[m, k, n] is {:?}, but the longest side is {MAX_SIDE}; multiply in parts",
        [m, k, n]
    );

    let quad = 4 * size_of::<T>();
    let aligned =
        (k | n).is_multiple_of(4) && (a.span.start() | b.span.start()).is_multiple_of(quad);
    let design = |hardware: &Hardware, limit| {
        Matmul::choose(hardware, hardware.style(limit), T::TYPE, [m, n], aligned)
    };
    stepping_down(queue, design, |attempt, blueprint| {
        let (tiles, span) = (blueprint.tiles([m, n]), blueprint.slice_length(hardware, [m, k, n]));
        let (len, slices) = (out.len(), k.div_ceil(span));
        let (kernel, grid) = attempt.prepare(blueprint, "ops_matmul", tiles * slices)?;
        let product = |to: ViewMut<'_, T>| {
            let args = (to.with_offset(), a.with_offset(), b.with_offset(), m, k, n, span);
            // SAFETY: the lengths of `a` and `b` are checked above, `to` is m x n for each slice, and
            // there is a group for each tile of those.
            attempt.launched(unsafe { queue.launch(&kernel, grid, args) })
        };
        if slices == 1 {
            return product(out.as_view_mut());
        }
        // SAFETY: `product` stores every element.
        let mut partial =
            unsafe { queue.buffer().unwritten::<T>(len.saturating_mul(slices), ThisQueue) }?;
        product(partial.as_view_mut())?;
        let (add, grid) =
            attempt.prepare(blueprint, "ops_add_slices", blueprint.tile().count(len))?;
        let args = (out.as_view_mut().with_offset(), &partial, len, slices);
        // SAFETY: `partial` holds `slices` times the `len` elements of `out`.
        attempt.launched(unsafe { queue.launch(&add, grid, args) })
    })
}

/// The defines of matmul_tiles.cl and of the kernel for the device.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Matmul {
    element: Type,
    rows: usize,
    columns: usize,
    depth: usize,
    own_rows: usize,
    inner: Inner,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Inner {
    Cpu { lanes: usize },
    Gpu { own_columns: usize, aligned: bool, reads_ahead: bool },
}

impl Matmul {
    fn choose(
        hardware: &Hardware,
        style: Style,
        element: Type,
        [m, n]: [usize; 2],
        aligned: bool,
    ) -> Self {
        if style == Style::Cpu {
            let lanes = (hardware.vector_bytes / usize::from(element.bytes))
                .clamp(4, 16)
                .next_power_of_two();
            // Two vectors of sums for each row; with 64-byte registers there are 32 of them, else 16.
            let own_rows = if hardware.vector_bytes >= 64 { 8 } else { 6 };
            let (rows, columns, inner) = (16 * own_rows, 2 * lanes, Inner::Cpu { lanes });
            return Self { element, rows, columns, depth: 128, own_rows, inner };
        }
        let gpu = |rows, columns, depth, own| {
            let reads_ahead = style == Style::Nvidia || own == 4 && element.bytes == 4;
            let inner = Inner::Gpu { own_columns: own, aligned, reads_ahead };
            Self { element, rows, columns, depth, own_rows: own, inner }
        };
        // Intel's GPUs have 128 registers of four bytes for a work-item, and NVIDIA's twice as many.
        let (large, small) = match (style, usize::from(element.bytes)) {
            (Style::Nvidia, bytes) => (gpu(64, 128, 64 / bytes, 8), gpu(32, 64, 16, 4)),
            (Style::Gpu(128..), 4) if element.is_float() => {
                (gpu(64, 128, 8, 8), gpu(32, 64, 16, 4))
            }
            (Style::Gpu(256..), bytes) => (gpu(64, 64, 16, 4), gpu(32, 32, 64 / bytes, 4)),
            (_, bytes) => return gpu(style.usual_group().min(64) / 2, 32, 64 / bytes, 4),
        };
        let fills_large = m > small.rows
            && n > small.columns
            && 2 * large.tiles([m, n]) >= hardware.compute_units;
        if fills_large { large } else { small }
    }

    /// How much of `k` one work-group takes: all, unless the tiles are too few to keep the device busy.
    fn slice_length(&self, hardware: &Hardware, [m, k, n]: [usize; 3]) -> usize {
        let busy =
            hardware.compute_units * if matches!(self.inner, Inner::Cpu { .. }) { 1 } else { 2 };
        let slices = (busy / self.tiles([m, n])).min(k / MIN_SLICE).max(1);
        // A work-item goes round its loops up to twice for each step along `k`.
        let longest = hardware.loop_limit.map_or(usize::MAX, |limit| limit / 4);
        // Whole slabs keep every slice aligned.
        k.div_ceil(slices).min(longest).next_multiple_of(16)
    }

    fn tiles(&self, [m, n]: [usize; 2]) -> usize {
        m.div_ceil(self.rows) * n.div_ceil(self.columns)
    }
}

impl Blueprint for Matmul {
    fn tile(&self) -> Tile {
        let group = match self.inner {
            Inner::Cpu { .. } => 1,
            Inner::Gpu { own_columns, .. } => {
                (self.rows / self.own_rows) * (self.columns / own_columns)
            }
        };
        Tile { group, items: 1 }
    }

    fn complete<'ctx>(&self, program: ProgramBuilder<'ctx>) -> ProgramBuilder<'ctx> {
        let program = program
            .define("T", self.element.name())
            .define("ROWS", self.rows)
            .define("COLUMNS", self.columns)
            .define("DEPTH", self.depth)
            .define("OWN_ROWS", self.own_rows)
            .source("matmul_tiles.cl", include_str!("kernels/matmul_tiles.cl"));
        match self.inner {
            Inner::Cpu { lanes } => program
                .define("LANES", lanes)
                .source("matmul_cpu.cl", include_str!("kernels/matmul_cpu.cl")),
            Inner::Gpu { own_columns, aligned, reads_ahead } => program
                .define("OWN_COLUMNS", own_columns)
                .define("ALIGNED", u8::from(aligned))
                .define("READS_AHEAD", u8::from(reads_ahead))
                .source("matmul_gpu.cl", include_str!("kernels/matmul_gpu.cl")),
        }
    }
}
