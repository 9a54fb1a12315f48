//! Sums of multiples of variables. They say where elements lie, and what a view shows.

use smallvec::SmallVec;

/// Its arithmetic wraps. Whoever reaches memory through one checks its [`range`](Self::range).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Linear {
    pub offset: i64,
    /// In the order of their variables. None is zero.
    factors: SmallVec<[(u16, i64); 2]>,
}

impl Linear {
    pub fn constant(offset: i64) -> Self {
        Self { offset, factors: SmallVec::new() }
    }

    pub fn of(variable: usize) -> Self {
        Self::default().plus(variable, 1)
    }

    /// The position of an element among all of a shape, the last axis moving fastest.
    pub fn row_major(shape: &[usize]) -> Self {
        Self::counting(shape, 0..shape.len())
    }

    /// The same among some of its axes.
    pub fn counting(shape: &[usize], axes: impl DoubleEndedIterator<Item = usize>) -> Self {
        let (mut sum, mut stride) = (Self::default(), 1i64);
        for axis in axes.rev() {
            sum.add(axis, stride);
            stride = stride.wrapping_mul(shape[axis].max(1) as i64);
        }
        sum
    }

    pub fn plus(mut self, variable: usize, factor: i64) -> Self {
        self.add(variable, factor);
        self
    }

    pub fn times(&self, by: i64) -> Self {
        let factors = self.factors.iter().map(|&(variable, it)| (variable, it.wrapping_mul(by)));
        Self { offset: self.offset.wrapping_mul(by), factors: factors.collect() }
    }

    pub fn shifted(self, by: i64) -> Self {
        Self { offset: self.offset.wrapping_add(by), ..self }
    }

    pub fn add(&mut self, variable: usize, factor: i64) {
        match self.factors.binary_search_by_key(&(variable as u16), |it| it.0) {
            Ok(at) if self.factors[at].1.wrapping_add(factor) == 0 => _ = self.factors.remove(at),
            Ok(at) => self.factors[at].1 = self.factors[at].1.wrapping_add(factor),
            Err(at) if factor != 0 => self.factors.insert(at, (variable as u16, factor)),
            Err(_) => {}
        }
    }

    pub fn factor(&self, variable: usize) -> i64 {
        self.factors().find(|it| it.0 == variable).map_or(0, |it| it.1)
    }

    pub fn factors(&self) -> impl Iterator<Item = (usize, i64)> {
        self.factors.iter().map(|&(variable, factor)| (variable.into(), factor))
    }

    /// With each variable replaced by the sum in its place.
    pub fn substitute(&self, values: &[Self]) -> Self {
        let mut sum = Self::constant(self.offset);
        for (value, by) in self.factors().filter_map(|(at, by)| Some((values.get(at)?, by))) {
            sum.offset = sum.offset.wrapping_add(value.offset.wrapping_mul(by));
            value.factors().for_each(|(variable, it)| sum.add(variable, it.wrapping_mul(by)));
        }
        sum
    }

    /// The least and the greatest value, where each variable is below its `count`.
    pub fn range(&self, count: impl Fn(usize) -> usize) -> (i128, i128) {
        self.factors().fold((self.offset.into(), self.offset.into()), |(least, most), (at, by)| {
            let reach = count(at).saturating_sub(1) as i128 * i128::from(by);
            (least.saturating_add(reach.min(0)), most.saturating_add(reach.max(0)))
        })
    }

    /// Whether it steps through neighbours as a shape is counted off.
    pub fn is_dense(&self, shape: &[usize]) -> bool {
        let dense = Self::row_major(shape);
        let agrees = |axis: usize| shape[axis] == 1 || self.factor(axis) == dense.factor(axis);
        shape.contains(&0) || (0..shape.len()).all(agrees)
    }
}
