//! Nodes that show another's elements in other places.

use super::linear::Linear;
use super::node::{Axes, Node, Rule, Shape, elements_in};
use crate::fusion::number::Type;

/// Where along one of its operand's axes a view finds an element.
pub(crate) enum Coordinate<'a> {
    /// A sum over the view's axes, which stays in range.
    Linear(Linear),
    /// An integer that broadcasts to the view's shape. One that is out of range counts as the last.
    Computed(Node<'a>),
}

impl<'a> Node<'a> {
    pub fn view(&self, shape: &[usize], coordinates: impl Iterator<Item = Coordinate<'a>>) -> Self {
        let (mut operands, mut sums) = (vec![self.clone()], Vec::new());
        for coordinate in coordinates {
            sums.push(match coordinate {
                Coordinate::Linear(sum) => Some(sum),
                Coordinate::Computed(index) => {
                    operands.push(index.cast(Type::INDEX));
                    None
                }
            });
        }
        let is_same = |(axis, it): (usize, &Option<Linear>)| *it == Some(Linear::of(axis));
        if *self.shape == *shape && sums.iter().enumerate().all(is_same) {
            return self.clone();
        }
        let all = || Vec::from_iter(sums.iter().flatten().cloned());
        match (&self.rule, operands.len()) {
            (Rule::Read(memory, it), 1) => {
                Self::read(*memory, self.ty, shape, it.substitute(&all()))
            }
            (Rule::Position(it), 1) => Self::position(shape, it.substitute(&all())),
            _ => Self::new(Rule::View(sums), self.ty, shape.into(), operands),
        }
    }

    pub fn linear_view(&self, shape: &[usize], sum_for: impl FnMut(usize) -> Linear) -> Self {
        self.view(shape, (0..self.rank()).map(sum_for).map(Coordinate::Linear))
    }

    /// It must stretch to the shape.
    pub fn broadcast(&self, shape: &[usize]) -> Self {
        let added = shape.len() - self.rank();
        self.linear_view(shape, |axis| match self.shape[axis] == shape[added + axis] {
            true => Linear::of(added + axis),
            false => Linear::default(),
        })
    }

    /// `order` has each of its axes once.
    pub fn permuted(&self, order: &[usize]) -> Self {
        let shape = Shape::from_iter(order.iter().map(|&axis| self.shape[axis]));
        self.linear_view(&shape, |axis| {
            Linear::of(order.iter().position(|&it| it == axis).unwrap_or(axis))
        })
    }

    pub fn with_axis_moved(&self, from: usize, to: usize) -> Self {
        let mut order = Shape::from_iter((0..self.rank()).filter(|&axis| axis != from));
        order.insert(to, from);
        self.permuted(&order)
    }

    /// With axes of length one in these places of the result.
    pub fn with_new_axes(&self, new: Axes) -> Self {
        let mut shape = self.shape.clone();
        new.iter().for_each(|axis| shape.insert(axis, 1));
        let mut places = Axes::all(shape.len()).without(new).iter();
        self.linear_view(&shape, |_| places.next().map(Linear::of).unwrap_or_default())
    }

    /// `len` elements along an axis, from `start` on.
    pub fn part(&self, along: usize, start: usize, len: usize, step: i64) -> Self {
        let mut shape = self.shape.clone();
        shape[along] = len;
        self.linear_view(&shape, |axis| match axis == along {
            true => Linear::constant(start as i64).plus(axis, step),
            false => Linear::of(axis),
        })
    }

    /// Each element from the place along an axis that `index` gives. The two have one rank, and broadcast
    /// along the other axes.
    pub fn gathered(&self, along: usize, index: &Self) -> Self {
        let len = |axis: usize| match axis == along || self.shape[axis] == 1 {
            true => index.shape[axis],
            false => self.shape[axis],
        };
        let shape = Shape::from_iter((0..self.rank()).map(len));
        let coordinate = |axis: usize| match self.shape[axis] {
            _ if axis == along => Coordinate::Computed(index.clone()),
            1 => Coordinate::Linear(Linear::default()),
            _ => Coordinate::Linear(Linear::of(axis)),
        };
        self.view(&shape, (0..self.rank()).map(coordinate))
    }

    /// Counts along one axis of a shape, and has length one along the others.
    pub fn counter(rank: usize, axis: usize, len: usize) -> Self {
        let shape = Shape::from_iter((0..rank).map(|it| if it == axis { len } else { 1 }));
        Self::position(&shape, Linear::of(axis))
    }

    /// The shape has as many elements.
    fn regrouped(&self, shape: &[usize]) -> Self {
        if self.len() == 0 || self.check().is_err() {
            return self.linear_view(shape, |_| Linear::default());
        }
        let mut coordinates = Vec::new();
        let (mut old, mut new) = (0, 0);
        // Runs of old and of new axes that have equally many elements stand for each other.
        while old < self.rank() {
            let (mut old_end, mut new_end) = (old + 1, new);
            loop {
                match elements_in(&self.shape[old..old_end]).cmp(&elements_in(&shape[new..new_end]))
                {
                    std::cmp::Ordering::Less if old_end < self.rank() => old_end += 1,
                    std::cmp::Ordering::Greater if new_end < shape.len() => new_end += 1,
                    _ => break,
                }
            }
            self.split(
                old..old_end,
                shape,
                Linear::counting(shape, new..new_end),
                &mut coordinates,
            );
            (old, new) = (old_end, new_end);
        }
        self.view(shape, coordinates.into_iter())
    }

    /// Adds the coordinates along a run of its axes, from the position in that run.
    fn split(
        &self,
        axes: std::ops::Range<usize>,
        shape: &[usize],
        position: Linear,
        coordinates: &mut Vec<Coordinate<'a>>,
    ) {
        let (strides, last) = (Linear::counting(&self.shape, axes.clone()), axes.end - 1);
        for axis in axes.clone() {
            let (len, stride) = (self.shape[axis], strides.factor(axis) as usize);
            coordinates.push(match axes.len() {
                1 => Coordinate::Linear(position.clone()),
                _ if len == 1 => Coordinate::Linear(Linear::default()),
                _ => {
                    let position = Self::position(shape, position.clone());
                    let rounds =
                        if axis == last { position } else { position / Self::size(stride) };
                    Coordinate::Computed(rounds % Self::size(len))
                }
            });
        }
    }

    /// The shape has as many elements. Memory stays memory wherever its strides allow.
    pub fn reshaped(&self, shape: &[usize]) -> Self {
        let (Rule::Read(_, address) | Rule::Position(address)) = &self.rule else {
            return if *self.shape == *shape { self.clone() } else { self.regrouped(shape) };
        };
        // First the axes that continue each other become one.
        let mut runs: Vec<(usize, i64)> = Vec::new();
        for (axis, &len) in self.shape.iter().enumerate().filter(|it| *it.1 != 1) {
            let stride = address.factor(axis);
            match runs.last_mut() {
                Some(run) if run.1 == stride.wrapping_mul(len as i64) => {
                    *run = (run.0 * len, stride)
                }
                _ => runs.push((len, stride)),
            }
        }
        let mut merged = Linear::constant(address.offset);
        runs.iter().enumerate().for_each(|(axis, run)| merged.add(axis, run.1));
        let lengths = Shape::from_iter(runs.iter().map(|run| run.0));
        match self.rule {
            Rule::Read(memory, _) => Self::read(memory, self.ty, &lengths, merged),
            _ => Self::position(&lengths, merged),
        }
        .regrouped(shape)
    }

    pub fn flattened(&self) -> Self {
        self.reshaped(&[self.len()])
    }
}
