//! Picks a tile for the device and the shape, and cuts a long `k` into slices.

use crate::error::Result;
use crate::fusion::{Blueprint, Hardware, Style, Tile, Type};
use crate::program::ProgramBuilder;

/// A shorter slice of `k` would not pay for adding up the slices.
const MIN_SLICE: usize = 512;

/// The defines of matmul_tiles.cl and of the kernel for the device.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Matmul {
    element: Type,
    rows: usize,
    columns: usize,
    depth: usize,
    own_rows: usize,
    inner: Inner,
    /// Whether neighbours in memory are neighbours along `k`, for `a` and for `b`.
    is_deep: [bool; 2],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Inner {
    Cpu { lanes: usize },
    Gpu { own_columns: usize, aligned: bool, reads_ahead: bool },
}

impl Matmul {
    pub fn choose(
        hardware: &Hardware,
        style: Style,
        element: Type,
        [batch, m, n]: [usize; 3],
        (is_deep, aligned): ([bool; 2], bool),
    ) -> Self {
        if style == Style::Cpu {
            let lanes = (hardware.vector_bytes / usize::from(element.bytes))
                .clamp(4, 16)
                .next_power_of_two();
            // Two vectors of sums for each row; with 64-byte registers there are 32 of them, else 16.
            let own_rows = if hardware.vector_bytes >= 64 { 8 } else { 6 };
            let (rows, columns, inner) = (16 * own_rows, 2 * lanes, Inner::Cpu { lanes });
            return Self { element, rows, columns, depth: 128, own_rows, inner, is_deep };
        }
        let gpu = |rows, columns, depth, own| {
            let reads_ahead = style == Style::Nvidia || own == 4 && element.bytes == 4;
            let inner = Inner::Gpu { own_columns: own, aligned, reads_ahead };
            Self { element, rows, columns, depth, own_rows: own, inner, is_deep }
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
            && 2 * large.tiles([batch, m, n]) >= hardware.compute_units;
        if fills_large { large } else { small }
    }

    /// How much of `k` one work-group takes: all, unless the tiles are too few to keep the device busy.
    pub fn slice_length(&self, hardware: &Hardware, sides: [usize; 3], k: usize) -> usize {
        let busy =
            hardware.compute_units * if matches!(self.inner, Inner::Cpu { .. }) { 1 } else { 2 };
        let slices = (busy / self.tiles(sides)).min(k / MIN_SLICE).max(1);
        // A work-item goes round its loops up to twice for each step along `k`.
        let longest = hardware.loop_limit.map_or(usize::MAX, |limit| limit / 4);
        // Whole slabs keep every slice aligned.
        k.div_ceil(slices).min(longest).next_multiple_of(16)
    }

    pub fn tiles(&self, [batch, m, n]: [usize; 3]) -> usize {
        batch * m.div_ceil(self.rows) * n.div_ceil(self.columns)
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

    fn complete<'ctx>(
        &self,
        _: &Hardware,
        program: ProgramBuilder<'ctx>,
    ) -> Result<ProgramBuilder<'ctx>> {
        let program = program
            .define("T", self.element.name())
            .define("ROWS", self.rows)
            .define("COLUMNS", self.columns)
            .define("DEPTH", self.depth)
            .define("A_IS_DEEP", u8::from(self.is_deep[0]))
            .define("B_IS_DEEP", u8::from(self.is_deep[1]))
            .define("OWN_ROWS", self.own_rows)
            .source("matmul_tiles.cl", include_str!("../kernels/matmul_tiles.cl"));
        Ok(match self.inner {
            Inner::Cpu { lanes } => program
                .define("LANES", lanes)
                .source("matmul_cpu.cl", include_str!("../kernels/matmul_cpu.cl")),
            Inner::Gpu { own_columns, aligned, reads_ahead } => program
                .define("OWN_COLUMNS", own_columns)
                .define("ALIGNED", u8::from(aligned))
                .define("READS_AHEAD", u8::from(reads_ahead))
                .source("matmul_gpu.cl", include_str!("../kernels/matmul_gpu.cl")),
        })
    }
}
