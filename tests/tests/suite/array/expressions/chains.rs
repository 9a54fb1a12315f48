//! Chains of the operations that have no model on the host. Planned as a whole, a chain must give what it
//! gives when each of its steps is stored.

use super::{noise, seeds};
use crate::array::{assert_same, is_simulated, queue};
use cl_hl::array::{Array, Complex, Expr, concatenate};
use cl_hl::{Error, ErrorKind, Result, f16};
use fastrand::Rng;

type Value<'a> = Expr<'a, 'static, f32>;

/// It gets the latest value, an earlier one and an axis, and gives whole numbers.
type Step = for<'a> fn(&Value<'a>, &Value<'a>, isize) -> Value<'a>;

macro_rules! steps {
    (|$x:ident, $y:ident, $axis:ident| $($step:expr,)*) => {
        #[allow(unused_variables)]
        const STEPS: &[(&str, Step)] = &[$((stringify!($step), |$x, $y, $axis| $step)),*];
    };
}

steps! { |x, y, axis|
    x + y,
    x.t(),
    x.flatten(),
    x.insert_axis(axis) - y.flatten().top_k(0, 3),
    x.sum_axis(axis),
    x * x.max_axis(axis).insert_axis(axis),
    x.mean_axis(axis).floor(),
    x.var_axis(axis).gt(1e-6).cast(),
    x.argmin_axis(axis).cast(),
    x.softmax(axis).gt(0.0).cast::<f32>() + x,
    x.signum().cumprod(axis),
    x.cumsum(axis),
    x.cast::<f16>().maximum(f16::ONE).min_axis(axis).cast(),
    (x.cast::<Complex<f32>>() * Complex::new(1.0, 2.0)).sum_axis(axis).im(),
    x.sort_descending(axis),
    x.take_along_axis(axis, x.argsort(axis)),
    x.top_k(axis, 2),
    x.histogram(8, 0.0..=16.0).cast(),
    x.histogram(16, 0.0..=16.0).take(0, y.abs().cast::<u8>() & 15).cast(),
    x.flatten().sort(0).searchsorted(y).cast(),
    x.is_in(y.flatten() * 2.0).cast(),
    x.vecdot(y),
    x.tensordot(y, axis, axis),
    concatenate(axis, [x, y]),
}

/// Each link is a step, the place of its earlier value, and its axis.
struct Chain<'a> {
    values: Vec<Value<'a>>,
    links: Vec<(usize, usize, isize)>,
}

fn apply<'a>((step, _, axis): (usize, usize, isize), x: &Value<'a>, y: &Value<'a>) -> Value<'a> {
    STEPS[step].1(x, y, axis) % 13.0
}

impl<'a> Chain<'a> {
    fn new(data: &'a Array<'static, f32>, seed: u64) -> Self {
        let (mut random, most) = (Rng::with_seed(seed), if is_simulated() { 2500 } else { 60_000 });
        let shapes: [&[usize]; 8] = [
            &[20_000],
            &[5000, 3],
            &[4, 9000],
            &[130, 70],
            &[17, 33, 4],
            &[600],
            &[3, 2, 5],
            &[0, 4],
        ];
        let fits = |shape: &[usize]| shape.iter().product::<usize>() <= most;
        let shape =
            random.choice(Vec::from_iter(shapes.into_iter().filter(|it| fits(it)))).unwrap();
        let first = data.slice(..shape.iter().product::<usize>()).reshape(shape);
        let (mut values, mut links, len) = (vec![first], Vec::new(), random.usize(2..6));
        while links.len() < len {
            let link =
                (random.usize(..STEPS.len()), random.usize(..values.len()), random.isize(-1..2));
            let next = apply(link, &values[links.len()], &values[link.1]);
            if next.shape().is_ok_and(fits) {
                values.push(next);
                links.push(link);
            }
        }
        Self { values, links }
    }

    fn whole(&self) -> &Value<'a> {
        &self.values[self.links.len()]
    }

    fn step_by_step(&self) -> Result<Vec<f32>> {
        let mut stored = vec![self.values[0].eval()?];
        for (at, &link) in self.links.iter().enumerate() {
            let next = apply(link, &stored[at].view(), &stored[link.1].view()).eval()?;
            stored.push(next);
        }
        stored[self.links.len()].to_vec()
    }

    fn text(&self) -> String {
        let link = |&(step, y, axis): &(usize, usize, isize)| {
            format!("; {} with y = {y}, axis {axis}", STEPS[step].0)
        };
        format!("{:?}{}", self.values[0], String::from_iter(self.links.iter().map(link)))
    }
}

/// A rare chain passes the stated limits of one kernel.
fn is_too_large(error: &Error) -> bool {
    error.kind() == ErrorKind::Unsupported && error.to_string().contains("a part of it first")
}

#[test]
fn a_chain_gives_what_its_steps_give() -> Result<()> {
    let (data, _) = noise(&queue())?;
    for seed in seeds(2, 0, 1) {
        let chain = Chain::new(&data, seed);
        println!("seed {seed}: {}", chain.text());
        if chain.whole().plan().is_err_and(|it| is_too_large(&it)) {
            continue;
        }
        // The mean of nothing is NaN.
        let bits =
            |all: Vec<f32>| Vec::from_iter(all.iter().map(|it| (!it.is_nan()).then_some(*it)));
        // The third time, the plan has been kept.
        let expected = bits(chain.step_by_step()?);
        for _ in 0..3 {
            assert_same(&bits(chain.whole().to_vec()?), &expected);
        }
    }
    Ok(())
}

#[test]
fn many_more_chains_have_a_plan() -> Result<()> {
    let (data, _) = noise(&queue())?;
    let (errors, refusals): (Vec<_>, String) = seeds(300, 0, 1)
        .filter_map(|seed| {
            let chain = Chain::new(&data, seed);
            let error = chain.whole().plan().err()?;
            let text = format!("seed {seed}, {}: {error}\n", chain.text());
            Some((error, text))
        })
        .unzip();
    let are_rare = errors.len() <= seeds(300, 0, 1).count().div_ceil(100);
    assert!(are_rare && errors.iter().all(is_too_large), "{refusals}");
    Ok(())
}
