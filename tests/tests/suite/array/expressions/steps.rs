//! One random operation on a value, in all three forms. Each gives `None` where it does not apply.

use super::generator::{Generator, NOISE, Sample, Value};
use super::host::{self, Host};
use cl_hl::array::{concatenate, stack, step};
use ndarray::{Axis, Slice};

type Step<'a, T> = Option<Value<'a, T>>;

impl<'a, T: Sample> Generator<'a, T> {
    pub fn expression(&mut self) -> Value<'a, T> {
        let rank = self.random.choice([0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 5, 7]).unwrap();
        let shape = self.shape(rank, self.most);
        let (mut x, mut steps) = (self.input(&shape), self.random.usize(1..6));
        while steps > 0 {
            let next = match self.random.u8(..10) {
                0..3 => self.with_other(&x),
                3..5 => self.reduced(&x, false),
                5 | 6 => self.moved(&x),
                7 | 8 => self.along_axis(&x),
                _ if self.random.u8(..3) == 0 => self.counted(&x),
                _ => self.multiplied(&x),
            };
            if let Some(next) = next.filter(|it| it.host.len() <= self.most && it.host.ndim() <= 8)
            {
                self.earlier.push(std::mem::replace(&mut x, next));
                steps -= 1;
            }
        }
        x
    }

    /// How often each remainder is there, or for each element how many have its remainder.
    fn counted(&mut self, x: &Value<'a, T>) -> Step<'a, T> {
        let bins = self.random.choice([1, 3, 16, 5000])?;
        let (places, mut counts) = (x.device.cast::<i32>().remainder(bins), vec![0; bins as usize]);
        let place = |it: i64| it.rem_euclid(bins.into()) as usize;
        x.host.iter().for_each(|&it| counts[place(it)] += 1);
        let device = places.flatten().bincount(bins as usize).cast();
        let code = |end| {
            let count = format!("np.bincount(a.ravel(), minlength={bins})");
            format!("(lambda a: {count}{end})(np.asarray({}).astype(int) % {bins})", x.code)
        };
        Some(match self.random.bool() {
            true => self.value(device, &ndarray::arr1(&counts).into_dyn(), code("")),
            false => self.value(
                device.take(0, places),
                &x.host.mapv(|it| counts[place(it)]),
                code("[a]"),
            ),
        })
    }

    fn axes(&mut self, rank: usize) -> Vec<usize> {
        let one = self.random.usize(..rank.max(1));
        (0..rank).filter(|&axis| axis == one || self.random.u8(..3) == 0).collect()
    }

    fn with_other(&mut self, x: &Value<'a, T>) -> Step<'a, T> {
        let shape = x.host.shape();
        let y = match self.random.u8(..5) {
            0 | 1 => self.reduced(x, true)?,
            2 => self
                .random
                .choice(&self.earlier)
                .filter(|it| it.device.broadcast(shape).shape().is_ok())?
                .clone(),
            // A reduction of nothing can be larger than the data.
            _ if shape.iter().filter(|&&it| it > 0).product::<usize>() > NOISE / 3 => return None,
            _ => {
                let last = &shape[self.random.usize(..=shape.len()) / 2..];
                let shape = Vec::from_iter(
                    last.iter().map(|&len| if self.random.u8(..4) == 0 { 1 } else { len }),
                );
                self.input(&shape)
            }
        };
        let (a, b) = (&x.device, &y.device);
        let (device, combine, code): (_, fn(_, _) -> _, _) = match self.random.u8(..6) {
            0 => (a + b, |a, b| a + b, "a + b"),
            1 => (a - b, |a, b| a - b, "a - b"),
            2 => (a * b, |a, b| a * b, "a * b"),
            3 => (a.maximum(b), i64::max, "np.maximum(a, b)"),
            4 => (
                a.lt(b).select(b, -a),
                |a: i64, b| if a < b { b } else { -a },
                "np.where(a < b, b, -a)",
            ),
            _ => (
                (a.eq(b) | b.gt(T::of(2))).cast() + a.abs().cast(),
                |a: i64, b| i64::from(a == b || b > 2) + a.abs(),
                "((a == b) | (b > 2)) + abs(a)",
            ),
        };
        Some(self.value(
            device,
            &host::zip(&x.host, &y.host, combine),
            format!("(lambda a, b: {code})({}, {})", x.code, y.code),
        ))
    }

    fn reduced(&mut self, x: &Value<'a, T>, keeps_axes: bool) -> Step<'a, T> {
        let (list, a) = (self.axes(x.host.ndim()), &x.device);
        let (axes, is_filled) = (&list[..], list.iter().all(|&axis| x.host.shape()[axis] > 0));
        let (mut device, reduce, name): (_, fn(&[i64]) -> i64, _) = match self.random.u8(..8) {
            0 if is_filled => (a.max_axis(axes), |it| *it.iter().max().unwrap(), "max"),
            1 if is_filled => (a.min_axis(axes), |it| *it.iter().min().unwrap(), "min"),
            2 if is_filled && (axes.len() == 1 || axes.len() == x.host.ndim()) => {
                (a.argmax_axis(axes).cast(), |it| host::order(it, |it| -it)[0], "argmax")
            }
            3 => (
                a.count_nonzero_axis(axes).cast(),
                |it| it.iter().filter(|&&it| it != 0).count() as i64,
                "count_nonzero",
            ),
            4 => (a.all_axis(axes).cast(), |it| it.iter().all(|&it| it != 0).into(), "all"),
            _ => (a.sum_axis(axes), |it| it.iter().sum(), "sum"),
        };
        let mut host = host::reduce(&x.host, axes, reduce);
        if keeps_axes {
            device = device.insert_axis(axes);
            host = axes.iter().fold(host, |host, &axis| host.insert_axis(Axis(axis)));
        }
        let axes = match axes {
            [one] => one.to_string(),
            all if all.len() == x.host.ndim() => "None".into(),
            some => format!("tuple({some:?})"),
        };
        Some(self.value(
            device,
            &host,
            format!("np.{name}({}, {axes}, keepdims={})", x.code, u8::from(keeps_axes)),
        ))
    }

    fn moved(&mut self, Value { device: a, host: x, code }: &Value<'a, T>) -> Step<'a, T> {
        let (shape, rank) = (x.shape(), x.ndim());
        let (device, host, code) = match self.random.u8(..6) {
            0 => {
                let mut order = Vec::from_iter(0..rank);
                self.random.shuffle(&mut order);
                (
                    a.permuted_axes(&order[..]),
                    x.clone().permuted_axes(order.clone()),
                    format!("{code}.transpose({order:?})"),
                )
            }
            1 | 2 => {
                let mut lengths = vec![1; self.random.usize(1..4)];
                let parts = shape
                    .iter()
                    .flat_map(|&len| if len % 2 == 0 { [2, len / 2] } else { [len, 1] });
                parts.for_each(|part| *self.random.choice(&mut lengths).unwrap() *= part);
                (
                    a.reshape(&lengths),
                    host::reshaped(x, &lengths),
                    format!("{code}.reshape({lengths:?})"),
                )
            }
            3 => {
                let wider = [&[self.random.usize(1..4)], shape].concat();
                (
                    a.broadcast(&wider),
                    x.broadcast(&wider[..])?.to_owned(),
                    format!("np.broadcast_to({code}, {wider:?})"),
                )
            }
            4 if rank >= 2 => {
                let diagonal = self.random.isize(-4..4);
                let element = |at: &[usize]| {
                    if at[rank - 1] as isize <= at[rank - 2] as isize + diagonal {
                        x[at]
                    } else {
                        0
                    }
                };
                (
                    a.tril(diagonal),
                    host::from_fn(shape, element),
                    format!("np.tril({code}, {diagonal})"),
                )
            }
            _ => {
                let (axis, y) = (self.random.usize(..=rank), self.input(shape));
                let host = ndarray::stack(Axis(axis), &[x.view(), y.host.view()]).ok()?;
                (
                    stack(axis, [a, &y.device]),
                    host,
                    format!("np.stack([{code}, {}], {axis})", y.code),
                )
            }
        };
        Some(self.value(device, &host, code))
    }

    fn along_axis(&mut self, Value { device: a, host: x, code }: &Value<'a, T>) -> Step<'a, T> {
        let axis = self.random.choice(0..x.ndim())?;
        let (len, whole) = (x.shape()[axis], ":, ".repeat(axis));
        let (some, by) = (self.random.usize(..=len), self.random.choice([-3, -1, 1, 2isize])?);
        let lines = |len, change: &dyn Fn(Vec<i64>) -> Vec<i64>| host::lines(x, axis, len, change);
        let picked = |line: &[i64], places: Vec<i64>| {
            Vec::from_iter(places.into_iter().map(|at| line[at as usize]))
        };
        let (device, host, code): (_, Host, _) = match self.random.u8(..13) {
            0 => {
                let host = x.slice_axis(Axis(axis), Slice::from(some / 2..).step_by(by)).to_owned();
                (
                    a.slice_axis(axis, step(some / 2.., by)),
                    host,
                    format!("{code}[{whole}{}:][{whole}::{by}]", some / 2),
                )
            }
            1 if some < len => (
                a.slice_axis(axis, some),
                x.index_axis(Axis(axis), some).to_owned(),
                format!("{code}[{whole}{some}]"),
            ),
            2 => {
                let rolled = |it: Vec<i64>| [&it[some..], &it[..some]].concat();
                (
                    a.roll(axis, -(some as isize)),
                    lines(len, &rolled),
                    format!("np.roll({code}, -{some}, {axis})"),
                )
            }
            3 => {
                let repeated = |it: Vec<i64>| it.into_iter().flat_map(|it| [it; 3]).collect();
                (
                    a.repeat(axis, 3),
                    lines(3 * len, &repeated),
                    format!("np.repeat({code}, 3, {axis})"),
                )
            }
            4 => {
                let times = [vec![2], vec![1; x.ndim() - 1 - axis]].concat();
                (
                    a.tile(&times),
                    lines(2 * len, &|it| it.repeat(2)),
                    format!("np.tile({code}, {times:?})"),
                )
            }
            5 => {
                let joined = |it: Vec<i64>| it.iter().chain(it.iter().rev()).copied().collect();
                let code =
                    format!("(lambda a: np.concatenate([a, np.flip(a, {axis})], {axis}))({code})");
                (concatenate(axis, [a.clone(), a.flip(axis)]), lines(2 * len, &joined), code)
            }
            6 => {
                let differences = |it: Vec<i64>| it.windows(2).map(|it| it[1] - it[0]).collect();
                (
                    a.diff(axis, 1),
                    lines(len.saturating_sub(1), &differences),
                    format!("np.diff({code}, 1, {axis})"),
                )
            }
            7 => (
                a.sort(axis),
                lines(len, &|it| picked(&it, host::order(&it, |it| it))),
                format!("np.sort({code}, {axis})"),
            ),
            8 => {
                let (k, code) =
                    (some.min(9), format!("np.argsort(-{code}.astype(int), {axis}, 'stable')"));
                (
                    a.argtop_k(axis, k).cast(),
                    lines(k, &|it| host::order(&it, |it| -it)),
                    format!("{code}[{whole}:{k}]"),
                )
            }
            9 if len > 0 => {
                let (given, len) = (self.input(&[some.min(40)]), len as i32);
                let places =
                    Vec::from_iter(given.host.iter().map(|it| (it * 37).rem_euclid(len.into())));
                let indices =
                    (given.device.cast::<i32>() * 37).remainder(len) - if by < 0 { len } else { 0 };
                let code =
                    format!("np.take({code}, {}.astype(int) * 37 % {len}, {axis})", given.code);
                (
                    a.take(axis, indices),
                    lines(places.len(), &|it| picked(&it, places.clone())),
                    code,
                )
            }
            _ => {
                let sums = |it: Vec<i64>| {
                    let add = |sum: &mut i64, it| {
                        *sum += it;
                        Some(*sum)
                    };
                    it.into_iter().scan(0, add).collect()
                };
                (a.cumsum(axis), lines(len, &sums), format!("np.cumsum({code}, {axis})"))
            }
        };
        Some(self.value(device, &host, code))
    }

    fn multiplied(&mut self, x: &Value<'a, T>) -> Step<'a, T> {
        let (&len, rank) = (x.host.shape().last()?, self.random.choice([0, 1, 1, 1, 2])?);
        let rows = x.host.shape().iter().rev().skip(1).product::<usize>();
        let shape =
            [vec![len], self.shape(rank, self.most / len.max(rows).max(x.host.len() / 20).max(1))]
                .concat();
        let y = self.input(&shape);
        let (device, code) = match rank {
            2 => (
                x.device.tensordot(&y.device, -1, 0),
                format!("np.tensordot({}, {}, 1)", x.code, y.code),
            ),
            _ => (x.device.matmul(&y.device), format!("{} @ {}", x.code, y.code)),
        };
        Some(self.value(device, &host::contract(&x.host, &y.host), code))
    }
}
