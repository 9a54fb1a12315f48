//! Running sums: sum each tile, scan those sums, then scan each tile on top of its own. That reads
//! the input twice, but no work-group waits for another and floats always round alike.

use super::checks::{check_writable, named};
use super::element::{Element, Type, Typed};
use super::elementwise::define_store;
use super::expr::{Expr, Formula, IntoExpr};
use super::recipe::{Recipe, Tile, run};
use super::reduce::{Fold, fold_tiles, tile_for};
use crate::error::Result;
use crate::{ArgList, AsViewMut, ProgramBuilder, Queue, ViewMut};

/// Stores running sums: `out[i]` is the sum of `expr[..=i]`.
///
/// Integers wrap. Floats are added in an order that is the same on every run, and if none is
/// negative the sums never go down.
///
/// ```
/// use cl_hl::{Context, ops};
///
/// let ctx = Context::new()?;
/// let queue = ctx.queue()?;
/// let (x, mut sums) = (queue.upload(&[3u32, 1, 4])?, queue.zeros::<u32>(3)?);
/// ops::inclusive_scan(&queue, &mut sums, &x)?;
/// assert_eq!(queue.download(&sums)?, [3, 4, 8]);
/// ops::exclusive_scan(&queue, &mut sums, &x * 10)?;
/// assert_eq!(queue.download(&sums)?, [0, 30, 40]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[doc(alias = "cumsum", alias = "prefix_sum")]
pub fn inclusive_scan<'a, E: Element>(
    queue: &Queue<'_>,
    out: &mut impl AsViewMut<E>,
    expr: impl IntoExpr<'a, E::Value>,
) -> Result<()> {
    named("inclusive_scan", || scan(queue, out.as_view_mut(), &expr.into_expr(), Ends::After))
}

/// Stores running sums: `out[i]` is the sum of `expr[..i]`. See [`inclusive_scan`].
pub fn exclusive_scan<'a, E: Element>(
    queue: &Queue<'_>,
    out: &mut impl AsViewMut<E>,
    expr: impl IntoExpr<'a, E::Value>,
) -> Result<()> {
    named("exclusive_scan", || scan(queue, out.as_view_mut(), &expr.into_expr(), Ends::Before))
}

/// Where each sum ends, seen from its own element.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Ends {
    Before,
    After,
}

pub(super) fn scan<E: Element>(
    queue: &Queue<'_>,
    out: ViewMut<'_, E>,
    expr: &Expr<'_, E::Value>,
    ends: Ends,
) -> Result<()> {
    let (len, bound) = (out.len(), expr.bind(queue)?);
    check_writable(queue, out.span, "the destination")?;
    bound.check_fits(len)?;
    if len == 0 {
        return Ok(());
    }
    let tile = tile_for(queue, E::Value::TYPE)?;
    let tiles = tile.count(len);
    // SAFETY: the scan below stores every element, and a single tile reads none.
    let mut carries = unsafe { queue.buffer().scratch::<E::Value>(tiles) }?;
    if tiles > 1 {
        // The same kind of scan, so that for a plain buffer one program serves every level.
        let totals = fold_tiles::<E::Value>(queue, &bound, len, Fold::Sum)?;
        scan(queue, carries.as_view_mut(), &(&totals).into_expr(), ends)?;
    }
    let mut args = ArgList::new();
    args.push(out.with_offset()).push(&carries).push(len as u64);
    bound.push_to(&mut args);
    let recipe = Scan { formula: bound.formula.clone(), out: E::TYPE, ends, tile };
    // SAFETY: `out` and the inputs have `len` elements and do not overlap, and `carries` has one
    // for each group.
    unsafe { run(queue, &recipe, "ops_scan", tiles, args) }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Scan {
    formula: Formula,
    out: Type,
    ends: Ends,
    tile: Tile,
}

impl Recipe for Scan {
    const KERNELS: &'static [&'static str] = &["ops_scan"];

    fn tile(&self) -> Tile {
        self.tile
    }

    fn complete<'ctx>(&self, program: ProgramBuilder<'ctx>) -> ProgramBuilder<'ctx> {
        let program = define_store(program, self.out)
            .define("SUM", "WRAPPING(T)")
            .define("IS_FLOAT", u8::from(self.out.is_float()));
        let program =
            self.formula.add_to(program.define("INCLUSIVE", u8::from(self.ends == Ends::After)));
        program
            .source("group_scan.cl", include_str!("kernels/group_scan.cl"))
            .source("scan.cl", include_str!("kernels/scan.cl"))
    }
}
