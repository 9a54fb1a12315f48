//! The passes that run a formula over tiles. Every length that their kernels rely on is checked or
//! derived in [`run`].

use super::blueprint::{Attempt, Blueprint, Tile, stepping_down};
use super::checks::check_writable;
use super::element::{Class, Element, Number, Type, Typed};
use super::expr::IntoExpr;
use super::expr::formula::{Bound, Formula};
use super::hardware::{Hardware, Style};
use crate::codegen::Operation;
use crate::context::Queue;
use crate::error::Result;
use crate::launch::ArgList;
use crate::memory::FirstUse::ThisQueue;
use crate::memory::{AsViewMut, Buffer, ViewMut};
use crate::program::ProgramBuilder;
use half::f16;

/// What is stored of a formula's values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Pass {
    /// Each as it is.
    Assign,
    /// One value for each tile, by `Add`, `Min` or `Max`.
    Fold(Operation),
    /// Running sums: sum each tile, scan those sums, then scan each tile on top of its own. That reads
    /// the input twice, but no work-group waits for another and floats always round alike.
    Scan { inclusive: bool },
}

/// Runs a pass that stores one element for each value, in a destination of the same length.
pub(super) fn store<'a, E: Element>(
    queue: &Queue<'_>,
    pass: Pass,
    mut out: ViewMut<'_, E>,
    expr: impl IntoExpr<'a, E::Value>,
) -> Result<()> {
    let bound = expr.into_expr().bind(queue)?;
    check_writable(queue, out.span, "the destination")?;
    stepping_down(queue, Tiled::design::<E>(pass, &bound), |attempt, blueprint| {
        run(attempt, blueprint, out.len(), out.as_view_mut(), &bound)
    })
}

/// Runs a pass over `len` values into a new buffer.
pub(super) fn collect<'ctx, T: Number>(
    queue: &Queue<'ctx>,
    pass: Pass,
    len: usize,
    bound: &Bound<'_>,
) -> Result<Buffer<'ctx, T>> {
    stepping_down(queue, Tiled::design::<T>(pass, bound), |attempt, blueprint| {
        run_into_new(attempt, blueprint, len, bound)
    })
}

fn run_into_new<'ctx, T: Number>(
    attempt: &Attempt<'_, 'ctx>,
    blueprint: &Tiled,
    len: usize,
    bound: &Bound<'_>,
) -> Result<Buffer<'ctx, T>> {
    // SAFETY: `run` stores every element before the buffer is returned.
    let mut out = unsafe { attempt.queue.buffer().unwritten(blueprint.stored(len), ThisQueue) }?;
    run(attempt, blueprint, len, out.as_view_mut(), bound)?;
    Ok(out)
}

/// Stores every element of `out`, from `len` values. The blueprint is for `E` and the bound formula.
fn run<E: Element>(
    attempt: &Attempt<'_, '_>,
    blueprint: &Tiled,
    len: usize,
    out: ViewMut<'_, E>,
    bound: &Bound<'_>,
) -> Result<()> {
    bound.check_fits(len)?;
    let (queue, pass, stored) = (attempt.queue, blueprint.pass, blueprint.stored(len));
    refuse_if!(out.len() != stored, Range, "the destination must have {stored} elements");
    if len == 0 {
        return Ok(());
    }
    let (tiles, mut carries) = (blueprint.tile.count(len), None);
    if matches!(pass, Pass::Scan { .. }) && tiles > 1 {
        let sum =
            Tiled { pass: Pass::Fold(Operation::Add), out: E::Value::TYPE, ..blueprint.clone() };
        let totals = run_into_new::<E::Value>(attempt, &sum, len, bound)?;
        // The same kind of scan, so that for a plain buffer one program serves every level.
        carries =
            Some(collect::<E::Value>(queue, pass, tiles, &(&totals).into_expr().bind(queue)?)?);
    }
    let mut args = ArgList::new();
    let (name, list) = match pass {
        Pass::Assign => ("ops_assign", args.push(out.with_offset())),
        Pass::Fold(_) => ("ops_reduce", args.push(out)),
        Pass::Scan { .. } => ("ops_scan", args.push(out.with_offset()).push(carries.as_ref())),
    };
    bound.push_to(list.push(len));
    let (kernel, grid) = attempt.prepare(blueprint, name, tiles)?;
    // SAFETY: the inputs have `len` elements, `out` has as many as the pass stores, and `carries` has
    // one for each tile, unless there is a single tile, which reads none. `out` is borrowed
    // exclusively, so only `update` has it as an input too: that assigns, and each element is read
    // by just the work-item that then writes it.
    attempt.launched(unsafe { queue.launch(&kernel, grid, args) })
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Tiled {
    pass: Pass,
    formula: Formula,
    out: Type,
    tile: Tile,
}

impl Tiled {
    /// For a destination of `E`s.
    fn design<E: Element>(pass: Pass, bound: &Bound<'_>) -> impl Fn(&Hardware, usize) -> Self {
        move |hardware, limit| {
            let style = hardware.style(limit);
            let (group, items) = match (pass, style) {
                // Every CPU driver vectorises across work-items that do one thing each.
                (Pass::Assign, Style::Cpu) => (limit.min(1024), 1),
                // The bus is full once each work-item has 16 bytes on their way.
                (Pass::Assign, _) => (style.usual_group(), (16 / size_of::<E>()).max(4)),
                // A scan starts with a fold, so the two have one tile.
                (_, Style::Cpu) => (1, 1024),
                _ => (style.usual_group(), if size_of::<E::Value>() == 8 { 8 } else { 16 }),
            };
            Self { pass, formula: bound.formula.clone(), out: E::TYPE, tile: Tile { group, items } }
        }
    }

    /// How many elements it makes of `len` values.
    fn stored(&self, len: usize) -> usize {
        if matches!(self.pass, Pass::Fold(_)) { self.tile.count(len) } else { len }
    }
}

impl Blueprint for Tiled {
    fn tile(&self) -> Tile {
        self.tile
    }

    fn complete<'ctx>(&self, program: ProgramBuilder<'ctx>) -> ProgramBuilder<'ctx> {
        let Self { pass, ref formula, out, .. } = *self;
        match pass {
            Pass::Assign => formula
                .add_to(define_store(program, out), None)
                .source("assign.cl", include_str!("kernels/assign.cl")),
            Pass::Fold(fold) => formula
                .add_to(define_identity(program, fold, out), Some(fold))
                .source("reduce.cl", include_str!("kernels/reduce.cl")),
            Pass::Scan { inclusive } => formula
                .add_to(define_store(program, out), None)
                .define("SUM", "WRAPPING(T)")
                .define("IS_FLOAT", u8::from(out.is_float()))
                .define("INCLUSIVE", u8::from(inclusive))
                .source("group_scan.cl", include_str!("kernels/group_scan.cl"))
                .source("scan.cl", include_str!("kernels/scan.cl")),
        }
    }
}

/// Defines `OUT` and `STORE` for a destination of this type.
fn define_store(program: ProgramBuilder<'_>, out: Type) -> ProgramBuilder<'_> {
    let store =
        if out == f16::TYPE { "vstore_half_rte(value, i, to)" } else { "((to)[i] = (value))" };
    program.define("OUT", out.name()).define("STORE(value, i, to)", store)
}

/// Defines `IDENTITY` for values of this type.
fn define_identity(program: ProgramBuilder<'_>, fold: Operation, out: Type) -> ProgramBuilder<'_> {
    const TOP_BIT: &str = "((WRAPPING(T))1 << (8 * sizeof(T) - 1))";
    let identity = match (fold, out.class) {
        (Operation::Min | Operation::Max, Class::Float) => "NAN",
        (Operation::Min, Class::Signed) => &format!("~{TOP_BIT}"),
        (Operation::Max, Class::Signed) => TOP_BIT,
        (Operation::Min, _) => "-1",
        _ => "0",
    };
    program.define("IDENTITY", format!("((T){identity})"))
}
