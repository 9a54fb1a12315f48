//! A radix sort, a byte at a time from the lowest, between the user's buffers and spare ones.

use super::calls::{named, store};
use super::element::Key;
use super::expr::memory_of;
use super::scan::sums;
use crate::context::Queue;
use crate::engine::Span;
use crate::error::Result;
#[cfg(feature = "array")]
use crate::fusion::{Algorithm, Strided};
use crate::fusion::{Attempt, Blueprint, Class, GROUP_SCAN, Hardware, Style, Tile, Type};
use crate::fusion::{Node, Plan, Store, longest_sorted_row};
use crate::fusion::{check_readable, check_writable, stepping_down};
use crate::launch::ArgList;
use crate::memory::FirstUse::ThisQueue;
use crate::memory::{AsView, AsViewMut, ViewMut};
use crate::program::ProgramBuilder;
use crate::types::ClType;
use std::mem::swap;

const DIGITS: usize = 256;

/// Tiles are counted in runs, which makes the scan between the two kernels shorter.
const LONGEST_RUN: usize = 16;
/// So many runs keep a compute unit busy.
const RUNS_EACH: usize = 3;

/// Places are counted in 32 bits.
const MAX_LEN: usize = u32::MAX as usize;

/// Values move in every pass, a word at a time.
const MAX_VALUE_BYTES: usize = 512;

/// Sorts in ascending order. Floats sort as by [`f32::total_cmp`], with NaNs at the ends by their
/// sign; `f64` keys work even on a device without `f64` arithmetic.
///
/// It takes up to 2³² - 1 keys, and spare memory of their size.
///
/// ```
/// let queue = cl_hl::Context::shared()?.queue()?;
/// let mut keys = queue.upload(&[3, -1, 2])?;
/// cl_hl::ops::sort(&queue, &mut keys)?;
/// assert_eq!(queue.download(&keys)?, [-1, 2, 3]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
pub fn sort<K: Key>(queue: &Queue<'_>, keys: &mut impl AsViewMut<K>) -> Result<()> {
    named("sort", || radix_sort::<K, u8>(queue, K::TYPE, keys.as_view_mut(), None))
}

/// Sorts `keys` as [`sort`] does and moves each of `values` with its key. Equal keys keep their order.
///
/// Values may be of any type of up to 512 bytes.
///
/// ```
/// use cl_hl::{Context, ops};
///
/// let ctx = Context::new()?;
/// let queue = ctx.queue()?;
/// let mut scores = queue.upload(&[0.7f32, -1.0, 0.7, 0.2])?;
/// let mut order = ops::eval(&queue, ops::index(scores.len()).cast::<u32>())?;
/// ops::sort_by_key(&queue, &mut scores, &mut order)?;
/// assert_eq!(queue.download(&order)?, [1, 3, 0, 2]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[doc(alias = "argsort")]
pub fn sort_by_key<K: Key, V: ClType>(
    queue: &Queue<'_>,
    keys: &mut impl AsViewMut<K>,
    values: &mut impl AsViewMut<V>,
) -> Result<()> {
    named("sort_by_key", || {
        let (keys, values) = (keys.as_view_mut(), values.as_view_mut());
        check_changeable(queue, values.span, "the buffer of values")?;
        let size = size_of::<V>();
        refuse_if!(
            size > MAX_VALUE_BYTES,
            Unsupported,
            "a value has {size} bytes, but the limit is {MAX_VALUE_BYTES}; sort indices instead"
        );
        radix_sort(queue, K::TYPE, keys, Some(values))
    })
}

fn check_changeable(queue: &Queue<'_>, span: Span<'_>, what: &str) -> Result<()> {
    check_readable(queue, span, what).and_then(|()| check_writable(queue, span, what))
}

/// Sorts its first operand, and moves the `u32`s of a second with those keys.
#[cfg(feature = "array")]
pub(crate) const SORT: Algorithm =
    Algorithm { name: "radix sort", is_in_place: true, run: sort_arrays };

#[cfg(feature = "array")]
fn sort_arrays(queue: &Queue<'_>, arrays: &[Strided<'_>]) -> Result<()> {
    let (Strided { span, ty, .. }, values) =
        (arrays[0], arrays.get(1).map(|it| ViewMut::new(it.span)));
    match ty.bytes {
        4 => radix_sort::<u32, u32>(queue, ty, ViewMut::new(span), values),
        _ => radix_sort::<u64, u32>(queue, ty, ViewMut::new(span), values),
    }
}

/// `key` says how to read the bits of a `K`.
fn radix_sort<K: Key, V: ClType>(
    queue: &Queue<'_>,
    key: Type,
    mut keys: ViewMut<'_, K>,
    mut values: Option<ViewMut<'_, V>>,
) -> Result<()> {
    let len = keys.len();
    let count = values.as_ref().map_or(len, ViewMut::len);
    refuse_if!(
        count != len,
        Range,
        "there are {len} keys, but {count} values; `slice_mut` the longer one"
    );
    check_changeable(queue, keys.span, "the buffer of keys")?;
    refuse_if!(
        len > MAX_LEN,
        Unsupported,
        "there are {len} keys, but the limit is {MAX_LEN}; sort in parts"
    );
    Hardware::of(queue)?.check(K::TYPE.unsigned())?;
    if len < 2 {
        return Ok(());
    }
    if values.is_none() && len <= longest_sorted_row(size_of::<K>()) && !Hardware::of(queue)?.is_cpu
    {
        return sort_in_one_group(queue, key.class, memory_of(keys.as_view()));
    }
    let value_bytes = values.as_ref().map_or(0, |_| size_of::<V>());
    let design = |hardware: &Hardware, limit| Sort {
        key: Type { class: key.class, ..K::TYPE },
        value_bytes,
        style: hardware.style(limit),
    };
    // After any number of passes the buffers hold all pairs, so a sort can start again.
    stepping_down(queue, design, |attempt, blueprint| {
        run_passes(
            attempt,
            blueprint,
            keys.as_view_mut(),
            values.as_mut().map(AsViewMut::as_view_mut),
        )
    })
}

/// One launch in the place of sixteen.
fn sort_in_one_group(queue: &Queue<'_>, class: Class, keys: Node<'_>) -> Result<()> {
    let Some(memory) = keys.memory() else { return keys.check() };
    let bits = Node::dense(memory, keys.ty.unsigned(), &keys.shape);
    Plan::store(queue, &Store::new([&bits], [&sorted_bits(&bits, class, 0)]))?.run(queue)
}

/// The bits of numbers of this class along a short axis, in the order of sort_keys.cl.
pub(crate) fn sorted_bits<'a>(bits: &Node<'a>, class: Class, axis: usize) -> Node<'a> {
    let flipped = if class == Class::Unsigned { 0 } else { bits.ty.top_bit() };
    let top = Node::literal(bits.ty.with_bits(flipped));
    if class != Class::Float {
        return (bits ^ &top).sorted_in_rows(axis) ^ top;
    }
    let sorted = bits.ge(&top).select(&!bits, bits ^ &top).sorted_in_rows(axis);
    sorted.lt(&top).select(&!&sorted, &sorted ^ &top)
}

/// The blueprint is for these types, and there is a value for each key.
fn run_passes<K: Key, V: ClType>(
    attempt: &Attempt<'_, '_>,
    blueprint: &Sort,
    mut keys: ViewMut<'_, K>,
    mut values: Option<ViewMut<'_, V>>,
) -> Result<()> {
    let (queue, len) = (attempt.queue, keys.len());
    let tiles = blueprint.tile().count(len);
    let hardware = Hardware::of(queue)?;
    // Where loops are cut short, a run could be too long.
    let longest = if hardware.loop_limit.is_some() { 1 } else { LONGEST_RUN };
    let run = (tiles / (RUNS_EACH * hardware.compute_units)).clamp(1, longest);
    let runs = tiles.div_ceil(run);
    let (count, count_grid) = attempt.prepare(blueprint, "ops_count_digits", runs)?;
    let (scatter, scatter_grid) = attempt.prepare(blueprint, "ops_scatter", tiles)?;
    // SAFETY: each pass stores every element of these before it reads any.
    let (mut counts, mut starts, mut earlier, mut spare_keys, mut spare_values) = unsafe {
        let spare_values =
            values.as_ref().map(|_| queue.buffer().unwritten::<V>(len, ThisQueue)).transpose()?;
        (
            queue.buffer().unwritten::<u32>(runs * DIGITS, ThisQueue)?,
            queue.buffer().unwritten::<u32>(runs * DIGITS, ThisQueue)?,
            queue.buffer().unwritten::<u32>(tiles * DIGITS, ThisQueue)?,
            queue.buffer().unwritten::<K>(len, ThisQueue)?,
            spare_values,
        )
    };
    let mut from = (keys.as_view_mut(), values.as_mut().map(AsViewMut::as_view_mut));
    let mut to = (spare_keys.as_view_mut(), spare_values.as_mut().map(AsViewMut::as_view_mut));

    // The number of passes is even, so the last one ends in the user's buffers.
    for shift in (0..8 * size_of::<K>() as u32).step_by(8) {
        let args = (&mut counts, &mut earlier, from.0.as_view().with_offset(), len, shift, run);
        // SAFETY: there are `len` keys, no run is too long, and there is a count for each digit of each
        // run and of each tile.
        attempt.launched(unsafe { queue.launch(&count, count_grid, args) })?;
        store(queue, starts.as_view_mut(), &counts, |it| sums(it, false))?;

        let mut args = ArgList::new();
        args.push(to.0.as_view_mut().with_offset()).push(from.0.as_view().with_offset());
        args.push(&starts).push(&earlier).push(len).push(shift).push(run);
        if let (Some(to), Some(from)) = (&mut to.1, &from.1) {
            args.push(to.as_view_mut().with_offset()).push(from.as_view().with_offset());
        }
        // SAFETY: keys and values have `len` elements on both sides. `starts` and `earlier` were
        // counted from these very keys, which are borrowed exclusively, so each of `len` places is
        // written once.
        attempt.launched(unsafe { queue.launch(&scatter, scatter_grid, args) })?;
        swap(&mut from, &mut to);
    }
    Ok(())
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Sort {
    key: Type,
    value_bytes: usize,
    style: Style,
}

impl Blueprint for Sort {
    /// On a GPU, as many keys as local memory holds: their runs of one digit are what is written at once.
    fn tile(&self) -> Tile {
        let (group, items) = match (self.style, self.key.bytes, self.value_bytes) {
            (Style::Cpu, ..) => (1, 16384),
            (Style::Gpu(group), 4, _) => (group, 24),
            (Style::Gpu(group), ..) => (group, 12),
            (Style::Nvidia, 4, 0) => (512, 18),
            (Style::Nvidia, 4, _) => (512, 12),
            (Style::Nvidia, ..) => (512, 8),
        };
        Tile { group, items }
    }

    fn complete<'ctx>(
        &self,
        _: &Hardware,
        program: ProgramBuilder<'ctx>,
    ) -> Result<ProgramBuilder<'ctx>> {
        let unsigned = |bytes| Type { class: Class::Unsigned, bytes }.name();
        // The widest word that divides a value and fits where the keys were.
        let word_bytes = 1 << self.value_bytes.trailing_zeros().min(self.key.bytes.ilog2());
        let program = program
            .define("KEY", unsigned(self.key.bytes))
            .define("SIGNED", u8::from(self.key.class == Class::Signed))
            .define("FLOAT", u8::from(self.key.is_float()))
            .define("WORD", unsigned(word_bytes))
            .define("WORDS", self.value_bytes / usize::from(word_bytes))
            .source("sort_keys.cl", include_str!("kernels/sort_keys.cl"));
        Ok(match self.style {
            Style::Cpu => program.source("sort_cpu.cl", include_str!("kernels/sort_cpu.cl")),
            Style::Gpu(_) | Style::Nvidia => program
                .define("LONGEST_RUN", LONGEST_RUN)
                .define("SUM", "uint")
                .define("PLUS", "+")
                .define("NOTHING", 0)
                .define("NVIDIA_WARPS", u8::from(self.style == Style::Nvidia))
                .source("group_scan.cl", GROUP_SCAN)
                .source("sort_gpu.cl", include_str!("kernels/sort_gpu.cl")),
        })
    }
}
