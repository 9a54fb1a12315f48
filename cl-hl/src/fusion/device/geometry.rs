//! How the elements of a stage are shared among groups and work items.

use super::blueprint::Tile;
use super::formula::Formula;
use super::hardware::{Hardware, Style};
use crate::codegen::Operation;

/// No device keeps a longer row between the passes over it.
pub(crate) const LONGEST_ROW_ON_CHIP: usize = 16384;

/// A group sorts at least this many keys, of one row or of several.
const SORT_TILE: usize = 1024;

/// The rows of a tile in which they share inputs.
pub(crate) const STRIP_ROWS: usize = 4;

/// What a core does before it takes another group.
const CPU_TILE: usize = 16384;

/// So many chunks are added one after another at most, which keeps rounding errors small.
const MOST_CHUNKS: usize = 16;

/// Twice as many chunks, for the large groups of a fold across.
const LONGEST_UNSLICED: usize = 8192;

/// The side of a tile in which reads and writes go in different directions.
const SQUARE: usize = 32;

/// What a kernel does with its rows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    /// Computes each element of its one row.
    Flat,
    /// The same in rectangles of rows.
    Tiles {
        transposes: bool,
    },
    /// Folds each row in one or more passes. It stores a value for each row, or, if it spreads, for each
    /// element. A fold is across if neighbouring rows are neighbours in memory.
    Fold {
        is_across: bool,
        spreads: bool,
    },
    /// A work item goes along each row, and stores every state.
    Walk {
        is_inclusive: bool,
    },
    /// A group scans each tile of a row.
    Scan {
        is_inclusive: bool,
        operation: Operation,
    },
    Sort,
    /// Each group adds its part of the one row into bins of its own. `rows` is their number.
    Bins,
}

#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub rows: usize,
    pub len: usize,
    /// How much of a row one group takes.
    pub span: usize,
}

/// The part of a geometry that is in the source.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Design {
    pub template: Template,
    pub tile: Tile,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Template {
    Assign,
    Tiles,
    /// Up to `lanes` work items share a row. Values that several passes need are kept in `slots` for each.
    Reduce {
        lanes: usize,
        slots: usize,
        /// All work items of a group share one row. Knowing that saves registers, so more loads overlap.
        has_one_row: bool,
    },
    Walk,
    Scan,
    Sort,
    Bins {
        capacity: usize,
    },
}

pub(super) struct Geometry {
    pub design: Design,
    pub groups: usize,
    /// Its meaning is the template's.
    pub share: usize,
    /// About how often a work item goes round its loops.
    pub rounds: usize,
}

/// The elements in each tile of a scan.
pub(crate) fn scan_tile(hardware: &Hardware, bytes: usize) -> usize {
    match hardware.style(hardware.largest_group) {
        Style::Cpu => 1024,
        style => style.usual_group() * if bytes == 8 { 8 } else { 16 },
    }
}

/// How many keys of this size fit, with their places, in the local memory of every device.
pub(crate) fn longest_sorted_row(bytes: usize) -> usize {
    (16 << 10) / bytes.max(4)
}

/// How many bins of this size fit in the local memory of every device.
pub(crate) fn most_bins(bytes: usize) -> usize {
    (16 << 10) / bytes
}

impl Geometry {
    fn new(
        template: Template,
        (group, items): (usize, usize),
        groups: usize,
        share: usize,
    ) -> Self {
        Self {
            design: Design { template, tile: Tile { group, items } },
            groups,
            share,
            rounds: items,
        }
    }

    fn with_rounds(self, rounds: usize) -> Self {
        Self { rounds, ..self }
    }

    fn of_elements(formula: &Formula, len: usize, style: Style, limit: usize) -> Self {
        let (group, items) = match style {
            // A driver keeps the variables of a whole group on one stack.
            Style::Cpu if !formula.routines.is_empty() => (limit.min(128), 1),
            // Every CPU driver vectorises across work items that do one thing each.
            Style::Cpu => (limit.min(1024), 1),
            // The bus is full once each work item has 16 bytes on their way.
            _ => (style.usual_group(), (16 / formula.widest()).max(4)),
        };
        Self::new(Template::Assign, (group, items), len.div_ceil(group * items), 0)
    }

    fn of_tiles(Extent { rows, len, .. }: Extent, transposes: bool, style: Style) -> Self {
        let group = style.usual_group();
        let (height, width, items) = match (style, transposes) {
            (Style::Cpu, true) => (2 * SQUARE, SQUARE, SQUARE),
            (Style::Cpu, false) => (CPU_TILE.div_ceil(len), CPU_TILE, CPU_TILE),
            (_, true) => (SQUARE, SQUARE, SQUARE * SQUARE / group),
            (_, false) => (STRIP_ROWS, group, STRIP_ROWS),
        };
        let groups = rows.div_ceil(height) * len.div_ceil(width);
        Self::new(Template::Tiles, (group, items), groups, height)
            .with_rounds(height * width.min(len) / group)
    }

    fn of_fold_on_cpu(
        formula: &Formula,
        extent: Extent,
        (is_across, is_repeated): (bool, bool),
        hardware: &Hardware,
    ) -> Self {
        let Extent { rows, len, span } = extent;
        if !is_repeated && rows > 1 && (is_across || len <= 16) {
            let (items, slices) = (512, len.div_ceil(span));
            let geometry = Self::new(Template::Walk, (1, items), rows.div_ceil(items) * slices, 0);
            return geometry.with_rounds(span.saturating_mul(rows.min(items)));
        }
        let keeps = is_repeated && hardware.is_cpu && len <= LONGEST_ROW_ON_CHIP;
        let slots = if keeps { LONGEST_ROW_ON_CHIP } else { 0 };
        let template = Template::Reduce { lanes: 1, slots, has_one_row: false };
        let height = CPU_TILE.div_ceil(span);
        Self::new(template, (1, 1024), rows.div_ceil(height) * len.div_ceil(span), height)
            .with_rounds(span.saturating_mul(3 * height.min(rows) * formula.passes.len()))
    }

    /// Rows fall into four classes, so that few programs serve all lengths.
    fn of_fold(
        formula: &Formula,
        extent: Extent,
        (is_across, is_repeated): (bool, bool),
        hardware: &Hardware,
        limit: usize,
    ) -> Self {
        let style = hardware.style(limit);
        let (Extent { rows, len, span }, group) = (extent, style.usual_group());
        // Strides and wide members take more registers.
        let many = if formula.widest() == 8 || is_across { 8 } else { 16 };
        // Large groups that are all on the device at once need no slices, and so no second kernel.
        let units = hardware.compute_units;
        let fills_device = (units..=2 * units).contains(&rows.div_ceil(32))
            && style == Style::Nvidia
            && is_across
            && !is_repeated
            && formula.widest() < 8;
        let is_single = rows == 1 && !is_repeated;
        let (group, items, most) = match len {
            // One large group needs few rounds for what the groups of a long fold have left.
            4097..=65536 if is_single && style == Style::Nvidia && limit >= 1024 => {
                (1024, many, 1024)
            }
            _ if is_single => (group, many, group),
            ..=64 => (group, 8, 8),
            65..=512 => (group, 8, group.min(64)),
            _ if is_repeated && style == Style::Nvidia && !is_across && len > group * many => {
                let group = if len > 512 * many && limit >= 1024 { 1024 } else { 512 };
                (group, many, group)
            }
            ..=LONGEST_UNSLICED if fills_device => (512, 16, 512),
            _ => (group, many, group),
        };
        let side_by_side = if is_across { rows.min(32).next_power_of_two() } else { 1 };
        let has_one_row = is_single || group > 256 && !is_across;
        let wanted = if has_one_row { group } else { span.div_ceil(items).min(most) };
        let lanes = wanted.next_power_of_two().min(group / side_by_side);
        let slots = if is_repeated && len <= lanes * items { items } else { 0 };
        let groups = rows.div_ceil(group / lanes) * len.div_ceil(span);
        Self::new(
            Template::Reduce { lanes: most, slots, has_one_row },
            (group, items),
            groups,
            lanes.ilog2() as usize,
        )
        .with_rounds((span / lanes).saturating_mul(4 * formula.passes.len()))
    }

    /// A network waits between all its rounds, so a long row gets as many work items as it can.
    fn of_sort(Extent { rows, len, .. }: Extent, style: Style, limit: usize) -> Self {
        let width = len.next_power_of_two().max(4);
        let is_wide = style == Style::Nvidia && limit >= 1024;
        let (tile, group) = match width {
            ..=SORT_TILE => (SORT_TILE, style.usual_group()),
            _ => (width, if is_wide { width / 4 } else { style.usual_group() }),
        };
        let (items, bits) = (tile / group, width.ilog2() as usize);
        Self::new(Template::Sort, (group, items), rows.div_ceil(tile / width), bits)
            .with_rounds(items * (bits * bits / 2 + 2))
    }
}

impl Form {
    pub(super) fn geometry(
        self,
        formula: &Formula,
        extent: Extent,
        hardware: &Hardware,
        limit: usize,
    ) -> Geometry {
        let (Extent { rows, len, span }, style) = (extent, hardware.style(limit));
        let (group, slices) = (style.usual_group(), len.div_ceil(span));
        match self {
            Self::Flat => Geometry::of_elements(formula, len, style, limit),
            Self::Tiles { transposes } => Geometry::of_tiles(extent, transposes, style),
            Self::Fold { is_across, spreads } => {
                let manner = (is_across, spreads || formula.passes.len() > 1);
                match style {
                    Style::Cpu => Geometry::of_fold_on_cpu(formula, extent, manner, hardware),
                    _ => Geometry::of_fold(formula, extent, manner, hardware, limit),
                }
            }
            Self::Walk { .. } => {
                let (group, items) = if style == Style::Cpu { (1, 64) } else { (group.min(64), 1) };
                Geometry::new(Template::Walk, (group, items), rows.div_ceil(group * items), 0)
                    .with_rounds(len.saturating_mul(items))
            }
            Self::Scan { .. } => {
                Geometry::new(Template::Scan, (group, span / group), rows * slices, 0)
            }
            Self::Sort => Geometry::of_sort(extent, style, limit),
            Self::Bins => {
                let capacity = match rows {
                    _ if style == Style::Cpu => 0,
                    ..=512 => 512,
                    _ => most_bins(formula.widest()),
                };
                Geometry::new(Template::Bins { capacity }, (group, 16), slices, 0)
                    .with_rounds(4 * (span + rows) / group)
            }
        }
    }

    /// How many of `len` elements each group adds into its `bins`.
    pub fn span_of_bins(hardware: &Hardware, len: usize, bins: usize) -> usize {
        let groups = hardware.compute_units * if hardware.is_cpu { 2 } else { 8 };
        let longest = if hardware.loop_limit.is_some() { 1 << 16 } else { 1 << 20 };
        len.div_ceil(groups).max(4 * bins).min(longest).next_multiple_of(4096)
    }

    /// Of a fold: whether the values that several passes need are computed only once.
    pub fn keeps_rows(self, formula: &Formula, extent: Extent, hardware: &Hardware) -> bool {
        let design = self.geometry(formula, extent, hardware, hardware.largest_group).design;
        let strides_on_cpu = hardware.is_cpu && matches!(self, Self::Fold { is_across: true, .. });
        matches!(design.template, Template::Reduce { slots: 1.., .. }) && !strides_on_cpu
    }

    /// Of a fold in one pass: how much of a row a group should take to keep the device busy.
    pub fn best_span(self, formula: &Formula, extent: Extent, hardware: &Hardware) -> usize {
        let Geometry { design: Design { template, tile }, groups, share, .. } =
            self.geometry(formula, extent, hardware, hardware.largest_group);
        let chunk = match template {
            Template::Walk => 16,
            _ if tile.group == 1 => tile.items,
            _ => tile.items << share,
        };
        let busy = hardware.compute_units
            * match self {
                _ if tile.group == 1 => 4,
                // Its slices are many values each, which the next kernel must read.
                Self::Fold { is_across: true, .. } => 32,
                _ => 64,
            };
        let chunks = extent.len.div_ceil(chunk);
        let each = match template {
            // Groups that read side by side go through memory fastest, but each leaves a value.
            Template::Reduce { has_one_row: true, .. } if extent.rows == 1 => chunks >> 20,
            _ => groups.saturating_mul(chunks) / busy,
        }
        .clamp(1, MOST_CHUNKS);
        // A few more rounds cost less than a second kernel.
        let few = match tile.group {
            1 => 4,
            512.. => 2 * MOST_CHUNKS,
            _ => 12,
        };
        if chunks <= each.max(few) { extent.len } else { each * chunk }
    }
}
