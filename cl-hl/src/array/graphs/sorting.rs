//! Orders, and searches in them. NaN comes after every number, and the two zeros are equal.

use super::parts::Parts;
use crate::codegen::Operation;
use crate::error::Result;
use crate::fusion::{Axes, Coordinate, Linear, Node, Rule, Shape, Type, longest_sorted_row};
use crate::ops::{SORT, sorted_bits};

/// The steps of a search that one kernel takes.
const SEARCH_STEPS: u32 = 8;

/// Places and counts are `u32`s.
pub fn check_countable(len: usize) -> Result<()> {
    require!(
        u32::try_from(len).is_ok(),
        Unsupported,
        "there are {len} elements to count, but the limit is {}; work in parts",
        u32::MAX
    )
}

/// An unsigned integer with the same order, or the reverse one. With `nan_first` a NaN is least either way.
pub fn order_key<'a>(x: &Node<'a>, is_reversed: bool, nan_first: bool) -> Node<'a> {
    let wide = x.cast(x.ty.widened());
    let (ty, bits) = (wide.ty.unsigned(), wide.apply(Operation::Reinterpret, wide.ty.unsigned()));
    let top = Node::literal(ty.with_bits(ty.top_bit()));
    if !wide.ty.is_float() {
        let key = if wide.ty.is_signed() { bits ^ top } else { bits };
        return if is_reversed { !key } else { key };
    }
    // Sign and size become one number, around the middle of the range.
    let (size, is_negative) = (&bits & !&top, bits.ge(&top));
    let is_lower = if is_reversed { !is_negative } else { is_negative };
    let nan = Node::literal(if nan_first || is_reversed { ty.least() } else { ty.greatest() });
    wide.test("isnan").select(&nan, is_lower.select(&(&top - &size), &top + &size))
}

/// All keys as one row, with the values that go with them.
fn radix_sorted<'a>(keys: &Node<'a>, values: Option<Node<'a>>) -> Node<'a> {
    let operands = [keys.clone()].into_iter().chain(values).collect();
    Node::new(Rule::Algorithm(SORT), keys.ty, keys.shape.clone(), operands)
}

/// The places along an axis of unsigned keys, from the least on. Equal keys keep their order.
pub fn order<'a>(keys: &Node<'a>, axis: usize) -> Result<Node<'a>> {
    let (len, last) = (keys.shape[axis], keys.rank() - 1);
    if len <= longest_sorted_row(keys.ty.size()) {
        return Ok(keys.sorted_in_rows(axis).second(Type::U32));
    }
    check_countable(keys.len().max(len))?;
    let rows = keys.with_axis_moved(axis, last);
    let positions = Node::position(&rows.shape, Linear::row_major(&rows.shape)).cast(Type::U32);
    let mut places = radix_sorted(&rows, Some(positions)).second(Type::U32);
    if keys.len() > len {
        // A second sort, by the rows, leaves the keys of each in order.
        let len = Node::number(Type::U32.with_bits(len as u64));
        places = radix_sorted(&(&places / &len), Some(places)).second(Type::U32) % len;
    }
    Ok(places.with_axis_moved(last, axis))
}

pub fn argsort<'a>(x: &Node<'a>, axis: usize, is_descending: bool) -> Result<Node<'a>> {
    order(&order_key(x, is_descending, false), axis)
}

pub fn sort<'a>(x: &Node<'a>, axis: usize) -> Result<Node<'a>> {
    let is_short = x.shape[axis] <= longest_sorted_row(x.ty.size());
    if !is_short && x.len() != x.shape[axis] {
        return Ok(x.gathered(axis, &argsort(x, axis, false)?));
    }
    let keys = x.cast(x.ty.widened());
    // An order of bits would put a NaN with a sign first.
    let keys = if x.ty.is_float() {
        keys.test("isnan").select(&keys.alike(f64::NAN), &keys)
    } else {
        keys
    };
    if is_short {
        let bits = keys.apply(Operation::Reinterpret, keys.ty.unsigned());
        let sorted = sorted_bits(&bits, keys.ty.class, axis);
        return Ok(sorted.apply(Operation::Reinterpret, keys.ty).cast(x.ty));
    }
    check_countable(x.len())?;
    Ok(radix_sorted(&keys, None).cast(x.ty))
}

/// The places of the `k` greatest, from the greatest on. They all lie in the `k` tiles with the greatest
/// maxima, so only those maxima and those tiles are sorted.
pub fn places_of_greatest<'a>(x: &Node<'a>, axis: usize, k: usize) -> Result<Node<'a>> {
    let (len, last) = (x.shape[axis], x.rank() - 1);
    refuse_if!(
        k > len,
        Range,
        "{k} elements are wanted, but axis {axis} of the shape {:?} has {len}",
        x.shape
    );
    let first_of = |keys: &Node<'a>| order(keys, last).map(|it| it.part(last, 0, k, 1));
    let keys = order_key(x, true, false).with_axis_moved(axis, last);
    let span = 1 << (len / k.max(1)).isqrt().max(1).ilog2();
    if len <= longest_sorted_row(x.ty.size()) || span < 8 {
        return Ok(first_of(&keys)?.with_axis_moved(last, axis));
    }
    check_countable(len)?;
    let with_end = |end: &[usize]| Shape::from_iter(keys.shape[..last].iter().chain(end).copied());
    let tiles = [len.div_ceil(span), span];
    let coordinate = |axis: usize| match axis == last {
        true => Coordinate::Computed(Node::position(&tiles, Linear::row_major(&tiles))),
        false => Coordinate::Linear(Linear::of(axis)),
    };
    let best = keys
        .view(&with_end(&tiles), (0..=last).map(coordinate))
        .fold(Axes::one(last + 1), Operation::Min);
    // In the order of the row, so that the first of equal elements still wins.
    let chosen =
        sort(&first_of(&best)?.stored(), last)?.stored().with_new_axes(Axes::one(last + 1));
    let places = chosen.cast(Type::INDEX) * Node::size(span) + Node::counter(1, 0, span);
    let places = places.reshaped(&with_end(&[k * span]));
    let candidates =
        places.lt(Node::size(len)).select(&keys.gathered(last, &places), keys.ty.greatest());
    Ok(places.gathered(last, &first_of(&candidates)?).cast(Type::U32).with_axis_moved(last, axis))
}

/// The element of a row at each place. A place past the end gives the last.
fn element_at<'a>(row: &Node<'a>, places: &Node<'a>) -> Node<'a> {
    row.view(&places.shape, [Coordinate::Computed(places.clone())].into_iter())
}

/// How many elements of a sorted row come before each value, and with `counts_equal` how many do not come after.
pub fn search<'a>(sorted: &Node<'a>, values: &Node<'a>, counts_equal: bool) -> Result<Node<'a>> {
    let [len] = sorted.shape[..] else {
        return Err(error!(
            Shape,
            "the sorted array must have one axis, but its shape is {:?}", sorted.shape
        ));
    };
    check_countable(len)?;
    let is_before = |a: &Node<'a>, b: &Node<'a>| match a.ty.is_float() {
        true => !(a.ge(b) | a.test("isnan")),
        false => a.lt(b),
    };
    let (sorted, values) = (sorted.stored().computable(), values.computable());
    let (mut count, limit) = (
        Node::literal(Type::U32.least()).broadcast(&values.shape),
        Node::number(Type::U32.with_bits(len as u64)),
    );
    for bit in (0..(usize::BITS - len.leading_zeros()).next_multiple_of(SEARCH_STEPS)).rev() {
        let more = &count + Type::U32.with_bits(1 << bit);
        let element = element_at(&sorted, &(&more - 1));
        let counts =
            if counts_equal { !is_before(&values, &element) } else { is_before(&element, &values) };
        count = (more.le(&limit) & counts).select(&more, &count);
        if bit % SEARCH_STEPS == 0 {
            count = count.stored();
        }
    }
    Ok(count)
}

pub fn is_in<'a>(x: &Node<'a>, set: &Node<'a>) -> Result<Parts<'a>> {
    if set.len() == 0 {
        return Ok(Parts::real(Node::literal(Type::BOOL.least()).broadcast(&x.shape)));
    }
    let sorted = sort(&set.flattened(), 0)?.stored();
    Ok(Parts::real(
        element_at(&sorted, &search(&sorted, x, false)?).computable().eq(x.computable()),
    ))
}

/// Whether each element of a row differs from the one before, or with `is_last` from the one after.
pub fn is_end_of_run<'a>(row: &Node<'a>, is_last: bool) -> Node<'a> {
    let place = Node::counter(1, 0, row.len());
    // A place before the first wraps, and so lies past the end too.
    let neighbour = if is_last { &place + 1 } else { &place - 1 };
    neighbour.ge(Node::size(row.len()))
        | element_at(row, &neighbour).computable().ne(row.computable())
}
