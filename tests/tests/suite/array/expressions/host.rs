//! What ndarray has no call for, as plain loops.

use ndarray::{ArrayD, Axis, Dimension, IxDyn};

pub type Host = ArrayD<i64>;

pub fn reshaped(x: &Host, shape: &[usize]) -> Host {
    Host::from_shape_vec(shape, x.iter().copied().collect()).unwrap()
}

pub fn from_fn(shape: &[usize], element: impl Fn(&[usize]) -> i64) -> Host {
    Host::from_shape_fn(shape, |at: IxDyn| element(at.slice()))
}

/// Element by element, with broadcasting.
pub fn zip(a: &Host, b: &Host, combine: impl Fn(i64, i64) -> i64) -> Host {
    // ndarray broadcasts both sides only in its operators.
    let shape = (a & b).raw_dim();
    let [a, b] = [a, b].map(|it| it.broadcast(shape.clone()).unwrap());
    Host::from_shape_vec(shape, a.iter().zip(&b).map(|(&a, &b)| combine(a, b)).collect()).unwrap()
}

/// One value for the elements along these axes, which are in order.
pub fn reduce(x: &Host, axes: &[usize], reduce: impl Fn(&[i64]) -> i64) -> Host {
    let kept = Vec::from_iter((0..x.ndim()).filter(|axis| !axes.contains(axis)));
    let (shape, len) = (
        Vec::from_iter(kept.iter().map(|&it| x.shape()[it])),
        axes.iter().map(|&it| x.shape()[it]).product(),
    );
    let all = Vec::from_iter(x.view().permuted_axes([&kept, axes].concat()).iter().copied());
    let results = (0..shape.iter().product()).map(|row: usize| reduce(&all[row * len..][..len]));
    Host::from_shape_vec(shape.clone(), results.collect()).unwrap()
}

/// Each line along an axis, made into one of `len` elements.
pub fn lines(x: &Host, axis: usize, len: usize, change: impl Fn(Vec<i64>) -> Vec<i64>) -> Host {
    let mut shape = x.shape().to_vec();
    shape[axis] = len;
    let mut out = Host::zeros(shape);
    for (mut to, from) in out.lanes_mut(Axis(axis)).into_iter().zip(x.lanes(Axis(axis))) {
        to.iter_mut().zip(change(from.to_vec())).for_each(|(to, new)| *to = new);
    }
    out
}

/// The places of a line by a key, equal ones in their order.
pub fn order(line: &[i64], key: impl Fn(i64) -> i64) -> Vec<i64> {
    let mut places = Vec::from_iter(0..line.len() as i64);
    places.sort_by_key(|&at| key(line[at as usize]));
    places
}

/// The last axis of `a` with the first of `b`.
pub fn contract(a: &Host, b: &Host) -> Host {
    let (left, right) = (&a.shape()[..a.ndim() - 1], &b.shape()[1..]);
    let sides = [left.iter().product(), b.shape()[0], right.iter().product()];
    let [a, b] = [(a, &sides[..2]), (b, &sides[1..])]
        .map(|(it, shape)| reshaped(it, shape).into_dimensionality::<ndarray::Ix2>().unwrap());
    reshaped(&a.dot(&b).into_dyn(), &[left, right].concat())
}
