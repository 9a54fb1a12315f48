//! Elements that other arrays choose. Every index is checked on the device.

use super::parts::{Parts, check_rank, common_shape};
use super::sorting::check_countable;
use crate::codegen::{self, Callable, Function, Operation};
use crate::engine::RECORD_WORDS;
use crate::error::Result;
use crate::fusion::{
    Axes, Class, Coordinate, Linear, Node, Routine, RoutineKey, Rule, Shape, Type,
};
use std::collections::HashSet;
use std::panic::Location;

/// An operation, and where the user has written it.
#[derive(Clone, Copy)]
pub(in crate::array) struct Caller {
    pub name: &'static str,
    pub at: &'static Location<'static>,
}

print_as!(Display for Caller, |it, f| write!(f, "`{}` at {}", it.name, it.at));

/// A function that panics unless its first parameter holds, and shows the index and the length that follow.
fn check_of(caller: Caller, index: Type) -> Callable {
    let mut function = Function::default();
    let parameters =
        [codegen::Type::Bool, index.in_ir(), index.unsigned().in_ir()].map(|ty| function.value(ty));
    function.check(parameters[0], 1, parameters[1..].into(), 0);
    let explain = move |record: &[u32; RECORD_WORDS]| {
        let [shown, len] = [10, 12]
            .map(|at| index.with_bits(u64::from(record[at]) | u64::from(record[at + 1]) << 32));
        match record[2] {
            codegen::CUT_LOOP => {
                format!("{caller}: this device has ended the loops of a work item early")
            }
            _ => format!(
                "{caller}: index {} is out of range for an axis of length {}",
                shown.to_i128(),
                len.bits
            ),
        }
    };
    Callable {
        function,
        parameters: parameters.into(),
        result: parameters[0],
        explain: Box::new(explain),
    }
}

/// The places along an axis of length `len` that the indices name. Negative ones count from the end.
pub fn checked<'a>(indices: &Node<'a>, len: usize, caller: Caller) -> Result<Node<'a>> {
    refuse_if!(
        len == 0 && indices.len() > 0,
        Range,
        "no index is in range for an axis of length 0"
    );
    let ty = if i32::try_from(len).is_ok() {
        indices.ty.widened()
    } else {
        Type { bytes: 8, ..indices.ty }
    };
    let (index, len) = (indices.cast(ty), Node::number(ty.unsigned().with_bits(len as u64)));
    let mut place = index.cast(len.ty);
    if ty.class == Class::Signed {
        place = index.lt(0).select(&(&place + &len), &place);
    }
    let types = [Type::BOOL, ty, len.ty, Type::BOOL][..].into();
    let key = RoutineKey { name: caller.name, function: None, at: Some(caller.at), types };
    let routine = Routine::new(key, move |_| Ok(check_of(caller, ty)));
    Ok(place.after(&Node::each(Rule::Call(routine), Type::BOOL, vec![place.lt(&len), index, len])))
}

/// Whether every index that the nodes check is in range. Computing it reports one that is not.
pub fn all_in_range<'a>(nodes: impl IntoIterator<Item = Node<'a>>) -> Option<Node<'a>> {
    let mut pending = Vec::from_iter(nodes.into_iter().filter(|it| it.has_calls));
    let (mut seen, mut all) = (HashSet::new(), None::<Node<'a>>);
    while let Some(node) = pending.pop() {
        if matches!(&node.rule, Rule::Call(it) if it.key().function.is_none()) {
            let holds = node.operands[0]
                .after(&node)
                .cast(Type::U32)
                .fold(Axes::all(node.rank()), Operation::Min);
            all = Some(all.map_or(holds.clone(), |all| all.with(Operation::Min, holds)));
        }
        pending.extend(
            node.operands.iter().filter(|it| it.has_calls && seen.insert(it.id())).cloned(),
        );
    }
    all.map(|it| it.cast(Type::BOOL))
}

/// The shape of `x`, with the axes of the indices in the place of one of its own.
pub fn taken_shape(x: &[usize], axis: usize, indices: &[usize]) -> Result<Shape> {
    check_rank(x.len() + indices.len() - 1)?;
    Ok([&x[..axis], indices, &x[axis + 1..]].into_iter().flatten().copied().collect())
}

/// The places, with an axis of length one for each axis of `x` after theirs.
pub fn spread<'a>(places: &Node<'a>, x: &[usize], axis: usize) -> Node<'a> {
    places.with_new_axes((0..x.len() - 1 - axis).map(|it| places.rank() + it).collect())
}

pub fn at_places<'a>(x: &Node<'a>, axis: usize, places: &Node<'a>, shape: &[usize]) -> Node<'a> {
    let coordinate = |own: usize| match own.cmp(&axis) {
        std::cmp::Ordering::Less => Coordinate::Linear(Linear::of(own)),
        std::cmp::Ordering::Equal => Coordinate::Computed(spread(places, &x.shape, axis)),
        std::cmp::Ordering::Greater => Coordinate::Linear(Linear::of(own + places.rank() - 1)),
    };
    x.view(shape, (0..x.rank()).map(coordinate))
}

/// Elements that are alike along the axis need no place, but its check must still run.
fn with_check<'a>(x: &Node<'a>, axis: usize, taken: Node<'a>) -> Node<'a> {
    match (&x.rule, taken.operands.get(1)) {
        (Rule::Read(_, address), _) if address.factor(axis) != 0 => taken,
        (_, Some(places)) => taken.after(places),
        _ => taken,
    }
}

pub fn take<'a>(
    x: &Parts<'a>,
    axis: usize,
    indices: &Node<'a>,
    caller: Caller,
) -> Result<Parts<'a>> {
    let (shape, places) =
        (taken_shape(x.shape(), axis, &indices.shape)?, checked(indices, x.shape()[axis], caller)?);
    Ok(x.each(|it| with_check(it, axis, at_places(it, axis, &places, &shape))))
}

pub fn take_along<'a>(
    x: &Parts<'a>,
    axis: usize,
    indices: &Node<'a>,
    caller: Caller,
) -> Result<Parts<'a>> {
    let (own, theirs, along) = (x.shape(), &indices.shape[..], Axes::one(axis));
    refuse_if!(
        own.len() != theirs.len()
            || common_shape([&along.beside(own)[..], &along.beside(theirs)]).is_err(),
        Shape,
        "the shapes {own:?} and {theirs:?} must have as many axes, and broadcast along all but axis {axis}"
    );
    let places = checked(indices, own[axis], caller)?;
    Ok(x.each(|it| with_check(it, axis, it.gathered(axis, &places))))
}

/// For each element of a shape, the sum of the values whose bin is its position. Values count only where
/// the condition holds.
pub fn tally<'a>(
    shape: &[usize],
    bins: &Node<'a>,
    values: &Node<'a>,
    condition: &Node<'a>,
) -> Node<'a> {
    let operands = vec![bins.cast(Type::INDEX), values.clone(), condition.clone()];
    Node::new(Rule::Tally, values.ty, shape.into(), operands)
}

pub fn bincount<'a>(x: &Node<'a>, len: usize, caller: Caller) -> Result<Parts<'a>> {
    check_countable(x.len())?;
    let (one, always) =
        (Node::literal(Type::U32.constant(1.0)), Node::literal(Type::BOOL.constant(1.0)));
    // One bin needs no place, but the check must still run.
    let places = checked(x, len, caller)?;
    Ok(Parts::real(tally(&[len], &places, &one.after(&places), &always)))
}

pub fn histogram<'a>(x: &Node<'a>, bins: usize, [low, high]: [f64; 2]) -> Result<Parts<'a>> {
    check_countable(x.len().max(bins))?;
    let x = x.computable();
    let [low, high] = [low, high].map(|it| x.ty.constant(it));
    let scale = x.ty.constant(bins as f64 / (high.to_f64() - low.to_f64()));
    let width = x.ty.constant(high.to_f64() - low.to_f64());
    refuse_if!(
        !(scale.to_f64() > 0.0 && scale.to_f64().is_finite() && width.to_f64().is_finite()),
        Range,
        "{bins} bins from {} to {} have no finite width",
        low.to_f64(),
        high.to_f64()
    );
    let [low, high, scale] = [low, high, scale].map(Node::number);
    // The upper end falls past the last bin, and so into it.
    let bin = ((&x - &low) * scale).cast(Type::U32);
    Ok(Parts::real(tally(&[bins], &bin, &bin.alike(1.0), &(x.ge(low) & x.le(high)))))
}
