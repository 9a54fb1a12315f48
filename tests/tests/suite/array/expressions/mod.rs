//! Random expressions over random shapes, strides and types, beside ndarray and plain loops. The values are
//! small whole numbers, so every type gives exact results.
//!
//! `CL_TESTS_ARRAY_SEEDS=FIRST..END` makes another run. With `CL_TESTS_NUMPY_CASES=FILE` each expression is
//! also written to that file, as NumPy code with the device's result, for tests/compare_with_numpy.py.

mod chains;
mod generator;
mod host;
mod steps;

use super::{has_doubles, has_longs, is_simulated};
use cl_hl::array::{Array, step};
use cl_hl::{Queue, Result};
use cl_tests::{Driver, Vendor};
use generator::{Generator, NOISE, Sample};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Write;
use std::ops::Range;

/// Each driver and profile has seeds of its own, and each test every `of`-th of them.
fn seeds(count: u64, part: u64, of: u64) -> impl Iterator<Item = u64> {
    let own = format!("{:?} {:?}", Driver::current(), Vendor::current());
    let first = BuildHasherDefault::<DefaultHasher>::default().hash_one(own) % 1_000_000;
    let given = |text: String| {
        text.split_once("..")
            .map(|it| Range { start: it.0.parse().unwrap(), end: it.1.parse().unwrap() })
    };
    let range =
        std::env::var("CL_TESTS_ARRAY_SEEDS").ok().and_then(given).unwrap_or(first..first + count);
    range.filter(move |seed| seed % of == part)
}

struct ShownOnFailure(String);

impl Drop for ShownOnFailure {
    fn drop(&mut self) {
        if std::thread::panicking() {
            println!("{}", self.0);
        }
    }
}

fn noise<T: Sample>(queue: &Queue<'static>) -> Result<(Array<'static, T>, Vec<i64>)> {
    let values = Vec::from_iter((0..NOISE as i64).map(|at| (at * at + at / 7) % 1009 % 13 - 6));
    let elements = Vec::from_iter(values.iter().map(|&it| T::of(it)));
    Ok((Array::from_slice(queue, [NOISE], &elements)?, values))
}

fn run<T: Sample>(queue: &Queue<'static>, seed: u64) -> Result<()> {
    let (data, values) = noise::<T>(queue)?;
    let mut generator =
        Generator::new(seed, &data, &values, if is_simulated() { 2500 } else { 20_000 });
    let value = generator.expression();
    let plan = value.device.plan().unwrap_or_else(|error| panic!("{}: {error}", value.code));
    let _shown = ShownOnFailure(format!("{}: {}\n{plan}", T::NAME, value.code));
    // A driver that crashes leaves only this.
    println!("seed {seed}");
    let shape = value.device.shape()?;
    assert_eq!(shape, value.host.shape());
    let got = match shape.last() {
        // Into every second place, backwards, between elements that must stay.
        Some(&len) if seed.is_multiple_of(3) => {
            let (rows, frame) = (value.host.len() / len.max(1), T::of(77));
            let wider = [&shape[..shape.len() - 1], &[2 * len]].concat();
            let mut out = Array::from_slice(queue, wider, &vec![frame; 2 * len * rows])?;
            let mut slices = vec![step(.., 1); shape.len()];
            slices[shape.len() - 1] = step(.., -2);
            out.slice_mut(&slices[..])?.assign(&value.device)?;
            let all = out.to_vec()?;
            assert!(all.iter().step_by(2).all(|&it| it == frame), "written outside the view");
            all.chunks(2 * len.max(1))
                .flat_map(|row| row.iter().rev().step_by(2).copied())
                .collect()
        }
        _ => value.device.to_vec()?,
    };
    let got = Vec::from_iter(got.into_iter().map(T::whole));
    if let Some(path) = std::env::var_os("CL_TESTS_NUMPY_CASES") {
        let mut file = std::fs::File::options().create(true).append(true).open(path)?;
        file.write_all(format!("{}\t{}\t{shape:?}\t{got:?}\n", T::NAME, value.code).as_bytes())?;
    }
    super::assert_same(&got, &Vec::from_iter(value.host.iter().copied()));
    Ok(())
}

fn run_all(seeds: impl Iterator<Item = u64>) -> Result<()> {
    let queue = super::queue();
    seeds.into_iter().try_for_each(|seed| match seed / 2 % 7 {
        0 => run::<u8>(&queue, seed),
        1 => run::<i16>(&queue, seed),
        2 => run::<i32>(&queue, seed),
        3 if has_longs(&queue) => run::<i64>(&queue, seed),
        4 if has_doubles(&queue) => run::<f64>(&queue, seed),
        _ => run::<f32>(&queue, seed),
    })
}

#[test]
fn those_of_even_seeds_agree_with_the_host() -> Result<()> {
    run_all(seeds(12, 0, 2))
}

#[test]
fn those_of_odd_seeds_agree_with_the_host() -> Result<()> {
    run_all(seeds(12, 1, 2))
}

/// Planning builds nothing, so it can meet far more expressions. It checks each kernel's addresses.
#[test]
fn many_more_have_a_plan() -> Result<()> {
    let (data, values) = noise::<i32>(&super::queue())?;
    let refusals = Vec::from_iter(seeds(500, 0, 1).filter_map(|seed| {
        let value = Generator::new(seed, &data, &values, 20_000).expression();
        value.device.plan().err().map(|error| format!("seed {seed}, {}: {error}\n", value.code))
    }));
    assert!(refusals.is_empty(), "{}", refusals.concat());
    Ok(())
}
