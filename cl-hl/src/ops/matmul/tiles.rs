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
    Tensor { own_columns: usize },
    Gpu { own_columns: usize, aligned: bool, reads_ahead: bool },
}

/// Whether matmul_tensor.cl serves factors whose lines start and end at multiples of `alignment`.
pub(super) fn has_tensor_cores(hardware: &Hardware, element: Type, alignment: usize) -> bool {
    let since = match (element.is_float(), element.bytes) {
        (true, 2) => 8,
        (true, 8) => 9,
        _ => return false,
    };
    hardware.generation >= since && alignment * element.size() >= 16
}

impl Matmul {
    pub fn choose(
        hardware: &Hardware,
        style: Style,
        element: Type,
        ([batch, m, n], k): ([usize; 3], usize),
        (is_deep, alignment): ([bool; 2], usize),
    ) -> Self {
        let (aligned, is_half) = (alignment >= 4, element == Type::F16);
        let is_worth_it = style == Style::Nvidia && m.min(n) > 64;
        if has_tensor_cores(hardware, element, alignment) && (is_half || is_worth_it) {
            let (depth, inner) =
                (64 / element.size(), Inner::Tensor { own_columns: if is_half { 64 } else { 32 } });
            return Self { element, rows: 128, columns: 128, depth, own_rows: 64, inner, is_deep };
        }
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
        let is_long = (batch * m.div_ceil(64) * n.div_ceil(64)).saturating_mul(k / MIN_SLICE)
            >= 4 * hardware.compute_units;
        let fills_large = m > small.rows
            && n > small.columns
            && 2 * large.tiles([batch, m, n]) >= hardware.compute_units;
        match style {
            // Slices of a long `k` keep the device busy too, and larger shares read less local memory.
            Style::Nvidia if !fills_large && is_long && m.min(n) > 32 && element.bytes == 4 => {
                gpu(64, 64, 16, 8)
            }
            _ if fills_large => large,
            _ => small,
        }
    }

    /// How much of `k` one work-group takes: all, unless the tiles are too few to keep the device busy.
    pub fn slice_length(&self, hardware: &Hardware, sides: [usize; 3], k: usize) -> usize {
        let busy = hardware.compute_units
            * match (self.inner, self.tile().group) {
                (Inner::Cpu { .. }, _) | (Inner::Tensor { .. }, 256) => 1,
                (_, 64) if self.own_rows == 8 => 4,
                _ => 2,
            };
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
            Inner::Tensor { own_columns } => {
                32 * (self.rows / self.own_rows) * (self.columns / own_columns)
            }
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
            .define("T", self.element.widened().name())
            .define("IS_HALF", u8::from(self.element == Type::F16))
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
            Inner::Tensor { own_columns } => program
                .define("OWN_COLUMNS", own_columns)
                .source("matmul_tensor.cl", include_str!("../kernels/matmul_tensor.cl")),
            Inner::Gpu { own_columns, aligned, reads_ahead } => program
                .define("OWN_COLUMNS", own_columns)
                .define("ALIGNED", u8::from(aligned))
                .define("READS_AHEAD", u8::from(reads_ahead))
                .source("matmul_gpu.cl", include_str!("../kernels/matmul_gpu.cl")),
        })
    }
}
