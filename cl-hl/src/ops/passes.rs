//! The passes that run a formula over tiles. Every length that their kernels rely on is checked or
//! derived in [`run`].

use super::blueprint::{Blueprint, Tile, prepare};
use super::checks::check_writable;
use super::element::{Class, Element, Number, Type, Typed};
use super::expr::IntoExpr;
use super::expr::formula::{Bound, Formula};
use super::hardware::{Hardware, Style};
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
    /// One value for each tile.
    Fold(Fold),
    /// Running sums: sum each tile, scan those sums, then scan each tile on top of its own. That reads
    /// the input twice, but no work-group waits for another and floats always round alike.
    Scan { inclusive: bool },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Fold {
    Sum,
    Min,
    Max,
}

impl Pass {
    /// The tile for a destination of `E`s, and how many of those the pass makes of `len` values.
    fn plan<E: Element>(self, queue: &Queue<'_>, len: usize) -> Result<(Tile, usize)> {
        let hardware = Hardware::of(queue)?;
        let (group, items) = match (self, hardware.style) {
            // Every CPU driver vectorises across work-items that do one thing each.
            (Self::Assign, Style::Cpu) => (hardware.largest_group.min(1024), 1),
            // The bus is full once each work-item has 16 bytes on their way.
            (Self::Assign, _) => (256, (16 / size_of::<E>()).max(4)),
            // A scan starts with a fold, so the two have one tile.
            (_, Style::Cpu) => (1, 1024),
            _ => (256, if size_of::<E::Value>() == 8 { 8 } else { 16 }),
        };
        let tile = Tile { group, items };
        Ok((tile, if matches!(self, Self::Fold(_)) { tile.count(len) } else { len }))
    }
}

/// Runs a pass that stores one element for each value, in a destination of the same length.
pub(super) fn store<'a, E: Element>(
    queue: &Queue<'_>,
    pass: Pass,
    out: ViewMut<'_, E>,
    expr: impl IntoExpr<'a, E::Value>,
) -> Result<()> {
    let bound = expr.into_expr().bind(queue)?;
    check_writable(queue, out.span, "the destination")?;
    run(queue, pass, out.len(), out, &bound)
}

/// Runs a pass over `len` values into a new buffer.
pub(super) fn collect<'ctx, T: Number>(
    queue: &Queue<'ctx>,
    pass: Pass,
    len: usize,
    bound: &Bound<'_>,
) -> Result<Buffer<'ctx, T>> {
    let (_, stored) = pass.plan::<T>(queue, len)?;
    // SAFETY: `run` stores every element before the buffer is returned.
    let mut out = unsafe { queue.buffer().unwritten(stored, ThisQueue) }?;
    run(queue, pass, len, out.as_view_mut(), bound)?;
    Ok(out)
}

/// Stores every element of `out`, from `len` values.
fn run<E: Element>(
    queue: &Queue<'_>,
    pass: Pass,
    len: usize,
    out: ViewMut<'_, E>,
    bound: &Bound<'_>,
) -> Result<()> {
    bound.check_fits(len)?;
    let (tile, stored) = pass.plan::<E>(queue, len)?;
    refuse_if!(out.len() != stored, Range, "the destination must have {stored} elements");
    if len == 0 {
        return Ok(());
    }
    let (tiles, mut carries) = (tile.count(len), None);
    if matches!(pass, Pass::Scan { .. }) && tiles > 1 {
        let totals = collect::<E::Value>(queue, Pass::Fold(Fold::Sum), len, bound)?;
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
    bound.push_to(list.push(len as u64));
    let blueprint = Tiled { pass, formula: bound.formula.clone(), out: E::TYPE, tile };
    let (kernel, grid) = prepare(queue, &blueprint, name, tiles)?;
    // SAFETY: the inputs have `len` elements, `out` has as many as the pass stores, and `carries` has
    // one for each tile, unless there is a single tile, which reads none. `out` is borrowed
    // exclusively, so only `update` has it as an input too: that assigns, and each element is read
    // by just the work-item that then writes it.
    unsafe { queue.launch(&kernel, grid, args) }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Tiled {
    pass: Pass,
    formula: Formula,
    out: Type,
    tile: Tile,
}

impl Blueprint for Tiled {
    fn tile(&self) -> Tile {
        self.tile
    }

    fn complete<'ctx>(&self, program: ProgramBuilder<'ctx>) -> ProgramBuilder<'ctx> {
        let Self { pass, ref formula, out, .. } = *self;
        match pass {
            Pass::Assign => formula
                .add_to(define_store(program, out))
                .source("assign.cl", include_str!("kernels/assign.cl")),
            Pass::Fold(fold) => formula
                .add_to(define_fold(program, fold, out))
                .source("reduce.cl", include_str!("kernels/reduce.cl")),
            Pass::Scan { inclusive } => formula
                .add_to(define_store(program, out))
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

/// Defines `FOLD` and `IDENTITY` for values of this type.
fn define_fold(program: ProgramBuilder<'_>, fold: Fold, out: Type) -> ProgramBuilder<'_> {
    const TOP_BIT: &str = "(1ul << (8 * sizeof(T) - 1))";
    let (fold, identity) = match (fold, out.class) {
        (Fold::Sum, _) => ("ADD", "0".to_owned()),
        (Fold::Min, Class::Float) => ("FLOAT_MIN_OF", "NAN".to_owned()),
        (Fold::Max, Class::Float) => ("FLOAT_MAX_OF", "NAN".to_owned()),
        (Fold::Min, Class::Signed) => ("INT_MIN_OF", format!("~{TOP_BIT}")),
        (Fold::Max, Class::Signed) => ("INT_MAX_OF", TOP_BIT.to_owned()),
        (Fold::Min, _) => ("INT_MIN_OF", "~0ul".to_owned()),
        (Fold::Max, _) => ("INT_MAX_OF", "0".to_owned()),
    };
    program.define("FOLD", fold).define("IDENTITY", format!("((T){identity})"))
}
