//! How the elements of a stage are shared among groups and work items.

use super::blueprint::Tile;
use super::formula::Formula;
use super::hardware::{Hardware, Style};
use crate::codegen::Operation;

/// No device keeps a longer row between the passes over it.
pub(crate) const LONGEST_ROW_ON_CHIP: usize = 16384;

/// A group sorts this many keys and their places in local memory.
pub(crate) const LONGEST_SORTED_ROW: usize = 2048;

/// What a core does before it takes another group.
const CPU_TILE: usize = 16384;

/// So many chunks are added one after another at most, which keeps rounding errors small.
const MOST_CHUNKS: usize = 16;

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

/// How many bins of this size fit in the local memory of every device.
pub(crate) fn most_bins(bytes: usize) -> usize {
    (16 << 10) / bytes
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
        let new = |template, (group, items), groups, share| {
            let design = Design { template, tile: Tile { group, items } };
            Geometry { design, groups, share, rounds: items }
        };
        match (self, style) {
            (Self::Flat, _) => {
                let (group, items) = match style {
                    // A driver keeps the variables of a whole group on one stack.
                    Style::Cpu if !formula.routines.is_empty() => (limit.min(128), 1),
                    // Every CPU driver vectorises across work items that do one thing each.
                    Style::Cpu => (limit.min(1024), 1),
                    // The bus is full once each work item has 16 bytes on their way.
                    _ => (group, (16 / formula.widest()).max(tune("FLAT", 4))),
                };
                new(Template::Assign, (group, items), len.div_ceil(group * items), 0)
            }
            (Self::Tiles { transposes }, _) => {
                let (height, width, items) = match style {
                    Style::Cpu if transposes => (2 * SQUARE, SQUARE, SQUARE),
                    Style::Cpu => (CPU_TILE.div_ceil(len), CPU_TILE, CPU_TILE),
                    _ => (SQUARE, SQUARE, SQUARE * SQUARE / group),
                };
                let groups = rows.div_ceil(height) * len.div_ceil(width);
                let rounds = height * width.min(len) / group;
                Geometry { rounds, ..new(Template::Tiles, (group, items), groups, height) }
            }
            (Self::Fold { is_across, spreads }, Style::Cpu) => {
                let is_repeated = spreads || formula.passes.len() > 1;
                if !is_repeated && rows > 1 && (is_across || len <= 16) {
                    let items = 512;
                    let groups = rows.div_ceil(items) * slices;
                    let rounds = span.saturating_mul(rows.min(items));
                    return Geometry { rounds, ..new(Template::Walk, (1, items), groups, 0) };
                }
                let keeps = is_repeated && hardware.is_cpu && len <= LONGEST_ROW_ON_CHIP;
                let slots = if keeps { LONGEST_ROW_ON_CHIP } else { 0 };
                let (template, height) =
                    (Template::Reduce { lanes: 1, slots }, CPU_TILE.div_ceil(span));
                let rounds = span.saturating_mul(3 * height.min(rows) * formula.passes.len());
                Geometry {
                    rounds,
                    ..new(template, (1, 1024), rows.div_ceil(height) * slices, height)
                }
            }
            (Self::Fold { is_across, spreads }, _) => {
                let is_repeated = spreads || formula.passes.len() > 1;
                let many = if formula.widest() == 8 || is_across {
                    tune("ACROSS", 8)
                } else {
                    tune("MANY", 16)
                };
                let (group, items, most) = match len {
                    _ if rows == 1 && !is_repeated => (group, many, group),
                    ..=64 => (group, 8, 8),
                    65..=512 => (group, 8, group.min(64)),
                    _ if is_repeated
                        && style == Style::Nvidia
                        && !is_across
                        && len > group * many =>
                    {
                        let group = if len > 512 * many && limit >= 1024 { 1024 } else { 512 };
                        (group, many, group)
                    }
                    _ => (group, many, group),
                };
                let side_by_side =
                    if is_across { rows.min(tune("SIDE", 32)).next_power_of_two() } else { 1 };
                let lanes =
                    span.div_ceil(items).min(most).next_power_of_two().min(group / side_by_side);
                let slots = if is_repeated && len <= lanes * items { items } else { 0 };
                let groups = rows.div_ceil(group / lanes) * slices;
                let template = Template::Reduce { lanes: most, slots };
                let rounds = (span / lanes).saturating_mul(4 * formula.passes.len());
                Geometry { rounds, ..new(template, (group, items), groups, lanes.ilog2() as usize) }
            }
            (Self::Walk { .. }, _) => {
                let (group, items) = if style == Style::Cpu { (1, 64) } else { (group.min(64), 1) };
                let groups = rows.div_ceil(group * items);
                Geometry {
                    rounds: len.saturating_mul(items),
                    ..new(Template::Walk, (group, items), groups, 0)
                }
            }
            (Self::Scan { .. }, _) => new(Template::Scan, (group, span / group), rows * slices, 0),
            (Self::Sort, _) => {
                let (width, items) = (len.next_power_of_two(), LONGEST_SORTED_ROW / group);
                let groups = rows.div_ceil(LONGEST_SORTED_ROW / width);
                let share = width.ilog2() as usize;
                let rounds = items * (share * share / 2 + 2);
                Geometry { rounds, ..new(Template::Sort, (group, items), groups, share) }
            }
            (Self::Bins, _) => {
                let capacity = match style {
                    Style::Cpu => 0,
                    _ => {
                        if rows <= 512 {
                            512
                        } else {
                            most_bins(formula.widest())
                        }
                    }
                };
                let items = if style == Style::Cpu { 16 } else { tune("BI", 16) };
                let rounds = 4 * (span + rows) / group;
                Geometry { rounds, ..new(Template::Bins { capacity }, (group, items), slices, 0) }
            }
        }
    }

    /// How many of `len` elements each group adds into its `bins`.
    pub fn span_of_bins(hardware: &Hardware, len: usize, bins: usize) -> usize {
        let groups = hardware.compute_units * if hardware.is_cpu { 2 } else { tune("BG", 8) };
        let longest = if hardware.loop_limit.is_some() { 1 << 16 } else { 1 << 20 };
        len.div_ceil(groups).max(4 * bins).min(longest).next_multiple_of(2048)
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
        let busy = hardware.compute_units * if tile.group == 1 { 4 } else { tune("BUSY", 64) };
        let chunks = extent.len.div_ceil(chunk);
        let each = (groups.saturating_mul(chunks) / busy).clamp(1, MOST_CHUNKS);
        // A few more rounds cost less than a second kernel.
        if chunks <= each.max(4) { extent.len } else { each * chunk }
    }
}

// TUNING
pub(super) fn tune(name: &str, usual: usize) -> usize {
    static ALL: std::sync::OnceLock<Vec<(String, usize)>> = std::sync::OnceLock::new();
    let all = ALL.get_or_init(|| {
        std::env::vars()
            .filter_map(|(k, v)| Some((k.strip_prefix("TUNE_")?.to_owned(), v.parse().ok()?)))
            .collect()
    });
    all.iter().find(|it| it.0 == name).map_or(usual, |it| it.1)
}
