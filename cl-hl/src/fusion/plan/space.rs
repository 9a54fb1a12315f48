//! Puts a kernel's axes in the order of its memory, merges those that continue each other, and picks its form.

use crate::fusion::device::{Access, Form, Hardware, SLICE, STRIP_ROWS, Space, Style};
use crate::fusion::graph::{Axes, Linear, Sweep};
use smallvec::SmallVec;
use std::cmp::Reverse;

type Run = SmallVec<[(usize, usize); 4]>;

/// A shorter row is scanned by one work item.
const SHORT_ROW: usize = 64;

/// The ends of such rows leave few work items idle.
const LONG_ROW: usize = 2048;

pub(super) struct Arranger<'p, 'a> {
    pub accesses: &'p [Access<'a>],
    pub lengths: &'p [usize],
    pub hardware: &'p Hardware,
}

impl Arranger<'_, '_> {
    /// For a kernel without passes.
    pub fn elements(&self) -> (Space, Form) {
        let mut axes = self.merged(self.long(Axes::all(self.lengths.len())));
        let across = self.transposed_axis(&axes);
        let is_cpu = self.hardware.style(self.hardware.largest_group) == Style::Cpu;
        if axes.len() < 2 || across.is_none() && !is_cpu && !self.rows_share_input(&axes) {
            return ([Run::new(), axes], Form::Flat);
        }
        let inner = axes.pop().into_iter().collect();
        if let Some(at) = across {
            let axis = axes.remove(at);
            axes.push(axis);
        }
        ([axes, inner], Form::Tiles { transposes: across.is_some() })
    }

    /// Whether there are long rows, and an input that is the same for neighbouring ones.
    fn rows_share_input(&self, axes: &Run) -> bool {
        let &[.., (down, rows), (along, len)] = &axes[..] else { return false };
        let is_shared = |it: &Access<'_>| {
            it.memory.is_some() && it.sum.factor(down) == 0 && it.sum.factor(along) != 0
        };
        len >= LONG_ROW && rows >= 4 * STRIP_ROWS && self.accesses.iter().any(is_shared)
    }

    /// The place of an axis along which an input lies more densely than along the last.
    fn transposed_axis(&self, axes: &Run) -> Option<usize> {
        let (&(last, len), others) = axes.split_last()?;
        self.accesses.iter().filter(|it| it.memory.is_some() && len >= 16).find_map(|it| {
            let stride = |axis| it.sum.factor(axis).unsigned_abs();
            let is_denser = |&(axis, len): &(usize, usize)| {
                len >= 8 && (1..=stride(last) / 8).contains(&stride(axis))
            };
            others
                .iter()
                .enumerate()
                .filter(|it| is_denser(it.1))
                .min_by_key(|it| stride(it.1.0))
                .map(|it| it.0)
        })
    }

    /// For a kernel whose passes go along the `inner` axes.
    pub fn rows(&self, inner: Axes, sweep: Sweep, spreads: bool) -> (Space, Form) {
        let main = self.main_input();
        let stride = |axis: usize| main.map_or(0, |it| it.factor(axis).unsigned_abs());
        let outer = Axes::all(self.lengths.len()).without(inner);
        let [mut outer, mut inner] = [outer, inner].map(|axes| self.long(axes));
        let densest = |run: &Run| {
            let strides = run.iter().filter(|it| it.1 > 1).map(|it| stride(it.0));
            strides.filter(|&it| it > 0).min()
        };
        let is_across =
            densest(&outer).zip(densest(&inner)).is_some_and(|(outer, inner)| outer < inner);
        if matches!(sweep, Sweep::Fold | Sweep::Slices { in_order: false, .. }) {
            // An axis that the input does not have goes first.
            for run in [&mut outer, &mut inner] {
                run.sort_by_key(|it| Reverse(stride(it.0).wrapping_sub(1)));
            }
        }
        let space = [outer, inner].map(|run| self.merged(run));
        let [rows, len] = [0, 1].map(|kind| space[kind].iter().map(|it| it.1).product::<usize>());
        // One work item for each row keeps a device busy only if there are many, and neighbours read neighbours.
        let enough = self.hardware.compute_units * if self.hardware.is_cpu { 64 } else { 128 };
        let may_loop = self.hardware.loop_limit.is_none_or(|limit| len < limit / 4);
        let walks = rows > 1 && len <= SHORT_ROW || is_across && rows >= enough && may_loop;
        let form = match sweep {
            Sweep::Scan { is_inclusive, operation: Some(operation), tile }
                if tile.is_some() || !walks =>
            {
                Form::Scan { is_inclusive, operation }
            }
            Sweep::Scan { is_inclusive, .. } => Form::Walk { is_inclusive },
            Sweep::Sort => Form::Sort,
            Sweep::Fold | Sweep::Slices { .. } => Form::Fold { is_across, spreads },
        };
        (space, form)
    }

    /// The address of the input with the most elements.
    fn main_input(&self) -> Option<&Linear> {
        let elements = |sum: &&Linear| {
            let axes = sum.factors().filter(|it| it.0 < SLICE);
            axes.fold(1usize, |len, it| len.saturating_mul(self.lengths[it.0]))
        };
        let inputs = self.accesses.iter().filter(|it| it.memory.is_some() && !it.writes);
        inputs.rev().map(|it| &it.sum).max_by_key(elements)
    }

    /// Those that are longer than one, or else the last.
    fn long(&self, axes: Axes) -> Run {
        let all = axes.iter().map(|axis| (axis, self.lengths[axis]));
        let long = Run::from_iter(all.clone().filter(|it| it.1 != 1));
        if long.is_empty() { all.rev().take(1).collect() } else { long }
    }

    /// Two axes become the later one where every address takes a step of one as a whole round of the other.
    fn merged(&self, axes: Run) -> Run {
        let mut merged = Run::new();
        for (axis, len) in axes {
            let continues = |before: usize| {
                let mut sums = self.accesses.iter().map(|it| &it.sum);
                sums.all(|it| it.factor(before) == it.factor(axis).wrapping_mul(len as i64))
            };
            match merged.last_mut() {
                Some(last) if continues(last.0) => *last = (axis, last.1 * len),
                _ => merged.push((axis, len)),
            }
        }
        merged
    }

    /// All axes as one row.
    pub fn one_row(&self) -> Space {
        [Run::new(), self.merged(self.long(Axes::all(self.lengths.len())))]
    }
}
