//! Reductions: each pass turns every tile into one value, until one is left.

use super::checks::named;
use super::element::{Class, Number, Type};
use super::expr::{Bound, Expr, Formula, IntoExpr};
use super::hardware::{Hardware, Style};

use super::recipe::{Recipe, Tile, run};
use crate::error::Result;
use crate::types::zeroed;
use crate::{ArgList, Buffer, ProgramBuilder, Queue};

/// Adds up an array or expression, and waits for the result. An empty one gives zero.
///
/// Integers wrap; [`cast`](Expr::cast) to a wider type first if that matters. Floats are added
/// pairwise, in an order that is the same on every run.
///
/// ```
/// use cl_hl::{Context, ops};
///
/// let ctx = Context::new()?;
/// let queue = ctx.queue()?;
/// let (x, y) = (queue.upload(&[1.0f32, 2.0, 3.0])?, queue.upload(&[4.0f32, 5.0, 6.0])?);
/// assert_eq!(ops::sum(&queue, &x * &y)?, 32.0);
/// assert_eq!(ops::sum(&queue, ops::expr(&x).gt(1.5).cast::<u32>())?, 2);
/// # Ok::<(), cl_hl::Error>(())
/// ```
pub fn sum<'a, T: Number>(queue: &Queue<'_>, expr: impl IntoExpr<'a, T>) -> Result<T> {
    named("sum", || Ok(reduce(queue, &expr.into_expr(), Fold::Sum)?.unwrap_or_else(zeroed)))
}

/// The smallest element, or `None` if there is none. It is NaN only if all are. Waits for the result.
pub fn min<'a, T: Number>(queue: &Queue<'_>, expr: impl IntoExpr<'a, T>) -> Result<Option<T>> {
    named("min", || reduce(queue, &expr.into_expr(), Fold::Min))
}

/// The largest element, or `None` if there is none. It is NaN only if all are. Waits for the result.
pub fn max<'a, T: Number>(queue: &Queue<'_>, expr: impl IntoExpr<'a, T>) -> Result<Option<T>> {
    named("max", || reduce(queue, &expr.into_expr(), Fold::Max))
}

fn reduce<T: Number>(queue: &Queue<'_>, expr: &Expr<'_, T>, fold: Fold) -> Result<Option<T>> {
    let bound = expr.bind(queue)?;
    let len = bound.len()?;
    if len == 0 {
        return Ok(None);
    }
    let mut partial = fold_tiles::<T>(queue, &bound, len, fold)?;
    while partial.len() > 1 {
        let next = fold_tiles(queue, &(&partial).into_expr().bind(queue)?, partial.len(), fold)?;
        partial = next;
    }
    // NVIDIA takes up to 70 µs longer to read even four bytes into plain memory, which is half the
    // time of a large sum. Beside the build that a first reduction needs, pinning costs little.
    queue.ctx.stager.waive_bounce_price();
    let mut value = [zeroed()];
    queue.read(&partial, &mut value).map(|()| Some(value[0]))
}

/// The tile of reductions and of scans, which start with one.
pub(super) fn tile_for(queue: &Queue<'_>, value: Type) -> Result<Tile> {
    Ok(match Hardware::of(queue)?.style {
        Style::Cpu => Tile { group: 1, items: 1024 },
        Style::Gpu | Style::Nvidia => {
            Tile { group: 256, items: if value.bytes == 8 { 8 } else { 16 } }
        }
    })
}

/// One value for each tile of `bound`, whose values are `T` and whose arrays have `len` elements.
pub(super) fn fold_tiles<'ctx, T: Number>(
    queue: &Queue<'ctx>,
    bound: &Bound<'_>,
    len: usize,
    fold: Fold,
) -> Result<Buffer<'ctx, T>> {
    bound.check_fits(len)?;
    let tile = tile_for(queue, T::TYPE)?;
    // SAFETY: every element is stored before the buffer is returned.
    let mut out = unsafe { queue.buffer().scratch(tile.count(len)) }?;
    let mut args = ArgList::new();
    args.push(&mut out).push(len as u64);
    bound.push_to(&mut args);
    let recipe = Reduce { formula: bound.formula.clone(), value: T::TYPE, fold, tile };
    // SAFETY: the inputs have `len` elements, and `out` has one for each group.
    unsafe { run(queue, &recipe, "ops_reduce", tile.count(len), args) }?;
    Ok(out)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Fold {
    Sum,
    Min,
    Max,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Reduce {
    formula: Formula,
    value: Type,
    fold: Fold,
    tile: Tile,
}

impl Recipe for Reduce {
    const KERNELS: &'static [&'static str] = &["ops_reduce"];

    fn tile(&self) -> Tile {
        self.tile
    }

    fn complete<'ctx>(&self, program: ProgramBuilder<'ctx>) -> ProgramBuilder<'ctx> {
        const TOP_BIT: &str = "(1ul << (8 * sizeof(T) - 1))";
        let (fold, identity) = match (self.fold, self.value.class) {
            (Fold::Sum, _) => ("ADD", "0".to_owned()),
            (Fold::Min, Class::Float) => ("FLOAT_MIN_OF", "NAN".to_owned()),
            (Fold::Max, Class::Float) => ("FLOAT_MAX_OF", "NAN".to_owned()),
            (Fold::Min, Class::Signed) => ("INT_MIN_OF", format!("~{TOP_BIT}")),
            (Fold::Max, Class::Signed) => ("INT_MAX_OF", TOP_BIT.to_owned()),
            (Fold::Min, _) => ("INT_MIN_OF", "~0ul".to_owned()),
            (Fold::Max, _) => ("INT_MAX_OF", "0".to_owned()),
        };
        let program = program.define("FOLD", fold).define("IDENTITY", format!("((T){identity})"));
        self.formula.add_to(program).source("reduce.cl", include_str!("kernels/reduce.cl"))
    }
}
