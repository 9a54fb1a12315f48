//! Picks a tile for the device and the shape, and cuts a long `k` into slices.

use crate::error::Result;
use crate::fusion::{Blueprint, Hardware, Style, Tile, Type};
use crate::program::ProgramBuilder;

/// On a CPU and on tensor cores, a shorter slice of `k` would not pay for adding up the slices.
const MIN_SLICE: usize = 512;

/// The same where the cost is estimated.
const MIN_GPU_SLICE: usize = 64;

/// Slices are made for at most this many groups on each compute unit, which bounds their memory.
const MOST_GROUPS_EACH: usize = 16;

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
            let (depth, columns) = (64 / element.size(), if is_half { 128 } else { 64 });
            let inner = Inner::Tensor { own_columns: columns / 2 };
            return Self { element, rows: 128, columns, depth, own_rows: 64, inner, is_deep };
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
        let (first, others): (_, &[_]) = match (style, usize::from(element.bytes)) {
            (Style::Nvidia, 4) => {
                (gpu(64, 128, 16, 8), &[gpu(64, 64, 16, 8), gpu(32, 64, 16, 4), gpu(64, 32, 32, 4)])
            }
            (Style::Nvidia, _) => (gpu(64, 128, 8, 8), &[gpu(32, 64, 16, 4), gpu(64, 32, 16, 4)]),
            (Style::Gpu(128..), 4) if element.is_float() => {
                (gpu(64, 128, 8, 8), &[gpu(32, 64, 16, 4)])
            }
            (Style::Gpu(256..), bytes) => (gpu(64, 64, 16, 4), &[gpu(32, 32, 64 / bytes, 4)]),
            (_, bytes) => return gpu(style.usual_group().min(64) / 2, 32, 64 / bytes, 4),
        };
        let time = |it: &Self| it.fastest_cut(hardware, [batch, m, n], k).0;
        let timed = [&first].into_iter().chain(others).map(|it| (time(it), it));
        timed.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(&first, |it| it.1).clone()
    }

    /// How much of `k` one work-group takes: all, unless slices keep the device busier.
    pub fn slice_length(&self, hardware: &Hardware, sides: [usize; 3], k: usize) -> usize {
        let filling = |each: usize| each * hardware.compute_units / self.tiles(sides);
        let slices = match self.inner {
            Inner::Cpu { .. } => filling(1).min(k / MIN_SLICE),
            Inner::Tensor { .. } => filling(2).min(k / MIN_SLICE),
            Inner::Gpu { .. } => self.fastest_cut(hardware, sides, k).1,
        };
        // A work-item goes round its loops up to twice for each step along `k`.
        let longest = hardware.loop_limit.map_or(usize::MAX, |limit| limit / 4);
        // Every slice stays aligned.
        k.div_ceil(slices.max(1)).min(longest).next_multiple_of(16)
    }

    /// The least time of matmul_gpu.cl, and the number of slices that gives it. The time is an estimate in
    /// nanoseconds, fitted to 400 random shapes on an H100. On other GPUs only its proportions count.
    fn fastest_cut(&self, hardware: &Hardware, sides: [usize; 3], k: usize) -> (f64, usize) {
        let (tiles, units) = (self.tiles(sides), hardware.compute_units);
        // Larger shares read less local memory, but storing their sums takes as long as more steps.
        let is_half_group = self.tile().group < 128;
        let (products_per_ns, storing) = match (self.own_rows, is_half_group) {
            (8, false) => (181.0, 70),
            (8, true) => (172.0, 70),
            (_, false) => (130.0, self.depth * 5 / 4),
            (_, true) => (102.0, self.depth * 5 / 4),
        };
        let step = (self.rows * self.columns) as f64 / products_per_ns;
        // The busiest compute unit decides, and it runs 128 work items at once.
        let multiplying = |slices: usize| {
            let each = tiles.saturating_mul(slices).div_ceil(units);
            let groups = if is_half_group { 2.0 * each.div_ceil(2) as f64 } else { each as f64 };
            (k.div_ceil(slices).next_multiple_of(self.depth) + storing) as f64
                * (groups * step + 8.0)
        };
        let sums = sides.map(|it| it as f64).iter().product::<f64>();
        let (adding_one, evenly) = (
            20.0 + 0.42 * sums / units as f64,
            tiles as f64 / units as f64 * (k + storing) as f64 * step,
        );
        let (mut best, mut last) = ((multiplying(1), 1), 1);
        for each in 1..=MOST_GROUPS_EACH {
            let slices = (each * units / tiles).min(k / MIN_GPU_SLICE);
            let adding = 2000.0 + slices as f64 * adding_one;
            if evenly + adding > best.0 {
                break;
            }
            if slices > last {
                let time = multiplying(slices) + adding;
                (best, last) = (if time < best.0 { (time, slices) } else { best }, slices);
            }
        }
        best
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
