//! The floats here are small whole numbers, so that every order of adding them gives the same bits.

use super::{Verdict, holds, numbers, same};
use cl_hl::{DeviceType, Queue, ops};

/// Enough for many tiles, and for the last to be a part of one. A simulator, which claims to be
/// every kind of device, is too slow for that.
fn inputs(queue: &Queue) -> Verdict<Vec<u32>> {
    let is_simulated = queue.device().device_type()?.contains(DeviceType::CPU | DeviceType::GPU);
    Ok(numbers(if is_simulated { 1031 } else { 100_003 }))
}

pub fn expressions(queue: &Queue) -> Verdict {
    let values = Vec::from_iter(inputs(queue)?.iter().map(|n| (n % 100) as f32));
    let x = queue.upload(&values)?;
    let mut y = ops::eval(queue, &x * 2.0 + 1.0)?;
    ops::update(queue, &mut y, |y| y.clone().gt(50.0).select(y - &x, -1.0))?;
    let expected = values.iter().map(|x| if x * 2.0 + 1.0 > 50.0 { x + 1.0 } else { -1.0 });
    same("an expression", &queue.download(&y)?, &Vec::from_iter(expected))
}

pub fn doubles(queue: &Queue) -> Verdict {
    let values = Vec::from_iter(inputs(queue)?.into_iter().map(f64::from));
    let (x, mut y) = (queue.upload(&values)?, queue.zeros::<f64>(values.len())?);
    ops::assign(queue, &mut y, &x * 3.0 + 1.0)?;
    same(
        "an expression",
        &queue.download(&y)?,
        &Vec::from_iter(values.iter().map(|x| x * 3.0 + 1.0)),
    )
}

pub fn reductions(queue: &Queue) -> Verdict {
    let values = inputs(queue)?;
    let x = queue.upload(&values)?;
    same(
        "a sum",
        &[ops::sum(queue, &x)?],
        &[values.iter().fold(0, |sum: u32, &n| sum.wrapping_add(n))],
    )?;
    same("a minimum", &[ops::min(queue, &x)?], &[values.iter().copied().min()])?;
    same("a maximum", &[ops::max(queue, &x)?], &[values.iter().copied().max()])
}

pub fn scans(queue: &Queue) -> Verdict {
    let (values, mut sums) = (inputs(queue)?, vec![0u32]);
    values.iter().for_each(|&n| sums.push(sums[sums.len() - 1].wrapping_add(n)));
    let (x, mut y) = (queue.upload(&values)?, queue.zeros::<u32>(values.len())?);
    ops::inclusive_scan(queue, &mut y, &x)?;
    same("an inclusive scan", &queue.download(&y)?, &sums[1..])?;
    ops::exclusive_scan(queue, &mut y, &x)?;
    same("an exclusive scan", &queue.download(&y)?, &sums[..values.len()])
}

pub fn sorts(queue: &Queue) -> Verdict {
    let mut values = inputs(queue)?;
    let mut x = queue.upload(&values)?;
    // Keys come many times, so that a sort that is not stable shows.
    let key = |n: &u32| n & 0x8101_0183;
    let mut keys = queue.upload(&Vec::from_iter(values.iter().map(key)))?;
    ops::sort_by_key(queue, &mut keys, &mut x)?;
    values.sort_by_key(key);
    same("a sort by key", &queue.download(&x)?, &values)?;
    ops::sort(queue, &mut x)?;
    values.sort_unstable();
    same("a sort", &queue.download(&x)?, &values)
}

pub fn matmul(queue: &Queue) -> Verdict {
    let side = inputs(queue)?.len().isqrt() / 2;
    let [m, k, n] = [side + 1, side / 2 + 3, side - 3];
    let matrix =
        |len, modulus: u32| Vec::from_iter(numbers(len).iter().map(|n| (n % modulus) as f32));
    let (a, b, mut c) = (matrix(m * k, 7), matrix(k * n, 11), queue.zeros::<f32>(m * n)?);
    ops::matmul(queue, &mut c, &queue.upload(&a)?, &queue.upload(&b)?, [m, k, n])?;
    let element = |at: usize| (0..k).map(|i| a[at / n * k + i] * b[i * n + at % n]).sum::<f32>();
    same("a product", &queue.download(&c)?, &Vec::from_iter((0..m * n).map(element)))
}

pub fn random(queue: &Queue) -> Verdict {
    let len = inputs(queue)?.len();
    let (mut bits, mut normal) = (queue.zeros::<u32>(len)?, queue.zeros::<f32>(len)?);
    ops::fill_uniform(queue, &mut bits, 9)?;
    let expected = (0..len as u32).map(|at| philox(at, 9)[0]);
    same("a uniform fill", &queue.download(&bits)?, &Vec::from_iter(expected))?;

    ops::fill_normal(queue, &mut normal, 9)?;
    let sample = queue.download(&normal)?;
    let moment = |power| sample.iter().map(|&x| f64::from(x).powi(power)).sum::<f64>() / len as f64;
    let (mean, variance, error) = (moment(1), moment(2), 6.0 / (len as f64).sqrt());
    holds(
        mean.abs() < error && (variance - 1.0).abs() < error,
        format_args!("normal numbers have mean {mean} and variance {variance}"),
    )
}

/// Philox4x32-10.
fn philox(counter: u32, seed: u32) -> [u32; 4] {
    let (mut words, mut key) = ([counter, 0, 0, 0], [seed, 0]);
    for _ in 0..10 {
        let (p, q) = (0xD251_1F53 * u64::from(words[0]), 0xCD9E_8D57 * u64::from(words[2]));
        words = [
            (q >> 32) as u32 ^ words[1] ^ key[0],
            q as u32,
            (p >> 32) as u32 ^ words[3] ^ key[1],
            p as u32,
        ];
        key = [key[0].wrapping_add(0x9E37_79B9), key[1].wrapping_add(0xBB67_AE85)];
    }
    words
}
