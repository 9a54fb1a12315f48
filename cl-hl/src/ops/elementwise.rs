//! Stores an expression.

use super::checks::{check_writable, named};
use super::element::{Element, Number, Type, Typed};
use super::expr::{Bound, Expr, Formula, IntoExpr};
use super::hardware::{Hardware, Style};
use super::recipe::{Recipe, Tile, run};
use crate::error::Result;
use crate::{ArgList, AsViewMut, Buffer, ProgramBuilder, Queue, View, ViewMut, f16};

/// Computes an expression into a new buffer.
///
/// ```
/// use cl_hl::{Context, ops};
///
/// let ctx = Context::new()?;
/// let queue = ctx.queue()?;
/// let x = queue.upload(&[1.0f32, 4.0, 9.0])?;
/// let steps = ops::eval(&queue, x.slice(1..)? - x.slice(..2)?)?;
/// assert_eq!(queue.download(&steps)?, [3.0, 5.0]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
pub fn eval<'ctx, 'a, T: Number>(
    queue: &Queue<'ctx>,
    expr: impl IntoExpr<'a, T>,
) -> Result<Buffer<'ctx, T>> {
    named("eval", || {
        let bound = expr.into_expr().bind(queue)?;
        // SAFETY: every element is stored before the buffer is returned.
        let mut out = unsafe { queue.buffer().scratch(bound.len()?) }?;
        store(queue, out.as_view_mut(), &bound)?;
        Ok(out)
    })
}

/// Computes an expression into a buffer or view of the same length.
pub fn assign<'a, E: Element>(
    queue: &Queue<'_>,
    out: &mut impl AsViewMut<E>,
    expr: impl IntoExpr<'a, E::Value>,
) -> Result<()> {
    named("assign", || store(queue, out.as_view_mut(), &expr.into_expr().bind(queue)?))
}

/// Replaces the elements of a buffer or view by an expression of themselves.
///
/// ```
/// use cl_hl::{Context, ops};
///
/// let ctx = Context::new()?;
/// let queue = ctx.queue()?;
/// let (x, mut y) = (queue.upload(&[1.0f32, 2.0])?, queue.upload(&[10.0f32, 20.0])?);
/// ops::update(&queue, &mut y, |y| y + 3.0 * &x)?;
/// assert_eq!(queue.download(&y)?, [13.0, 26.0]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
pub fn update<'a, E: Element, R: IntoExpr<'a, E::Value>>(
    queue: &Queue<'_>,
    out: &'a mut impl AsViewMut<E>,
    change: impl FnOnce(Expr<'a, E::Value>) -> R,
) -> Result<()> {
    let out = out.as_view_mut();
    let new = change(View::<E>::new(out.span).into_expr()).into_expr();
    named("update", || store(queue, out, &new.bind(queue)?))
}

fn store<E: Element>(queue: &Queue<'_>, out: ViewMut<'_, E>, bound: &Bound<'_>) -> Result<()> {
    let len = out.len();
    check_writable(queue, out.span, "the destination")?;
    bound.check_fits(len)?;
    if len == 0 {
        return Ok(());
    }
    let hardware = Hardware::of(queue)?;
    let tile = match hardware.style {
        // Every CPU driver vectorises across work-items that do one thing each.
        Style::Cpu => Tile { group: hardware.largest_group.min(1024), items: 1 },
        // The bus is full once each work-item has 16 bytes on their way.
        Style::Gpu | Style::Nvidia => Tile { group: 256, items: (16 / size_of::<E>()).max(4) },
    };
    let mut args = ArgList::new();
    args.push(out.with_offset()).push(len as u64);
    bound.push_to(&mut args);
    let recipe = Assign { formula: bound.formula.clone(), out: E::TYPE, tile };
    // SAFETY: all arrays have `len` elements. An input that overlaps `out` is `out` itself, and each
    // of its elements is read by just the work-item that then writes it.
    unsafe { run(queue, &recipe, "ops_assign", tile.count(len), args) }
}

/// Defines `OUT` and `STORE` for a destination of this type.
pub(super) fn define_store(program: ProgramBuilder<'_>, out: Type) -> ProgramBuilder<'_> {
    let store =
        if out == f16::TYPE { "vstore_half_rte(value, i, to)" } else { "((to)[i] = (value))" };
    program.define("OUT", out.name()).define("STORE(value, i, to)", store)
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Assign {
    formula: Formula,
    out: Type,
    tile: Tile,
}

impl Recipe for Assign {
    const KERNELS: &'static [&'static str] = &["ops_assign"];

    fn tile(&self) -> Tile {
        self.tile
    }

    fn complete<'ctx>(&self, program: ProgramBuilder<'ctx>) -> ProgramBuilder<'ctx> {
        self.formula
            .add_to(define_store(program, self.out))
            .source("assign.cl", include_str!("kernels/assign.cl"))
    }
}
