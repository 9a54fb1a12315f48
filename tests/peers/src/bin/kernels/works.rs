//! The data of the ten kernels, their launches, and what the host expects of them.
//!
//! The C kernels are sound as they are launched here: every size and index fits the buffers.

use crate::bench::{Bench, floats};
use crate::rust::{self, GROUP, SOFTENING, UNSEEN, line, square};
use cl_hl::{Buffer, Float3, Float4};
use peers::{Result, Results, ensure, random_words};
use std::hash::Hasher;

pub type Work = fn(&Bench<'_>) -> Result<Results>;

pub const WORKS: [(&str, Work); 10] = [
    ("axpy", axpy),
    ("stencil", stencil),
    ("transpose", transpose),
    ("matmul", matmul),
    ("reduce", reduce),
    ("histogram", histogram),
    ("nbody", nbody),
    ("spmv", spmv),
    ("bfs", bfs),
    ("hash", hash),
];

/// The elements that one work item takes in the reduction and the histogram.
const SHARE: usize = 64;

fn equal<T: PartialEq>(found: &[T], expected: &[T]) -> Result<()> {
    ensure!(found == expected, "the result differs from the host's");
    Ok(())
}

fn axpy(bench: &Bench<'_>) -> Result<Results> {
    let (queue, kernel, len) =
        (&bench.queue, bench.c.kernel("axpy")?, bench.size(1 << 26, 1 << 22));
    let (x, y) = (floats(len, 1), floats(len, 2));
    let expected = Vec::from_iter(x.iter().zip(&y).map(|(x, y)| y + 0.3 * x));
    let x = queue.upload(&x)?;
    bench.compare(
        &y,
        // SAFETY: see the top of the file.
        &|y| unsafe { queue.launch(&kernel, line(len), (0.3f32, &x, y)) },
        &|y| rust::axpy(queue, line(len), 0.3, &x, y),
        |found| equal(found, &expected),
    )
}

fn stencil(bench: &Bench<'_>) -> Result<Results> {
    let (queue, kernel, side) = (&bench.queue, bench.c.kernel("stencil")?, bench.size(8192, 2048));
    let from = floats(side * side, 3);
    let mut expected = from.clone();
    for i in (1..side - 1).flat_map(|y| y * side + 1..(y + 1) * side - 1) {
        let around = from[i - 1] + from[i + 1] + from[i - side] + from[i + side];
        expected[i] = 0.5 * from[i] + 0.125 * around;
    }
    let (input, n) = (queue.upload(&from)?, side as u32);
    bench.compare(
        &from,
        // SAFETY: see the top of the file.
        &|to| unsafe { queue.launch(&kernel, square(side), (&input, to, n, n)) },
        &|to| rust::stencil(queue, square(side), &input, to, side, side),
        |found| equal(found, &expected),
    )
}

fn transpose(bench: &Bench<'_>) -> Result<Results> {
    let (queue, kernel, side) =
        (&bench.queue, bench.c.kernel("transpose")?, bench.size(8192, 2048));
    let from = floats(side * side, 4);
    let expected = Vec::from_iter((0..side * side).map(|i| from[i % side * side + i / side]));
    let (input, n) = (queue.upload(&from)?, side as u32);
    bench.compare(
        &from,
        // SAFETY: see the top of the file.
        &|to| unsafe { queue.launch(&kernel, square(side), (&input, to, n, n)) },
        &|to| rust::transpose(queue, square(side), &input, to, side, side),
        |found| equal(found, &expected),
    )
}

fn matmul(bench: &Bench<'_>) -> Result<Results> {
    let (queue, kernel, side) = (&bench.queue, bench.c.kernel("matmul")?, bench.size(2048, 256));
    let (a, b) = (floats(side * side, 5), floats(side * side, 6));
    // One element of every row, each in another column.
    let places = Vec::from_iter((0..side).map(|row| (row, (7 * row + 3) % side)));
    let expected = Vec::from_iter(places.iter().map(|(row, column)| {
        (0..side).fold(0.0, |sum, k| a[row * side + k].mul_add(b[k * side + column], sum))
    }));
    let (a, b) = (queue.upload(&a)?, queue.upload(&b)?);
    bench.compare(
        &vec![0.0; side * side],
        // SAFETY: see the top of the file.
        &|out| unsafe { queue.launch(&kernel, square(side), (&a, &b, out, side as u32)) },
        &|out| rust::matmul(queue, square(side), &a, &b, out, side),
        |found| equal(&Vec::from_iter(places.iter().map(|(y, x)| found[y * side + x])), &expected),
    )
}

fn reduce(bench: &Bench<'_>) -> Result<Results> {
    let (queue, kernel, len) =
        (&bench.queue, bench.c.kernel("reduce")?, bench.size(1 << 27, 1 << 22));
    let (x, items) = (floats(len, 7), len / SHARE);
    let mut exact = vec![0.0; items / GROUP];
    for (number, part) in x.chunks(GROUP).enumerate() {
        exact[number % (items / GROUP)] += part.iter().copied().map(f64::from).sum::<f64>();
    }
    let x = queue.upload(&x)?;
    bench.compare(
        &vec![0.0; items / GROUP],
        // SAFETY: see the top of the file.
        &|sums| unsafe { queue.launch(&kernel, line(items), (&x, sums, len as u32)) },
        &|sums| rust::reduce(queue, line(items), &x, sums),
        |found| {
            for (&found, exact) in found.iter().zip(&exact) {
                ensure!((f64::from(found) - exact).abs() < 1e-6 * exact, "{found} is not {exact}");
            }
            Ok(())
        },
    )
}

fn histogram(bench: &Bench<'_>) -> Result<Results> {
    let (queue, kernel) = (&bench.queue, bench.c.kernel("histogram")?);
    let mut bytes = vec![0; bench.size(1 << 28, 1 << 21)];
    fastrand::Rng::with_seed(8).fill(&mut bytes);
    let mut expected = [0u32; 256];
    bytes.iter().for_each(|&byte| expected[usize::from(byte)] += 1);
    let (len, bytes) = (bytes.len(), queue.upload(&bytes)?);
    bench.compare(
        &[0; 256],
        // SAFETY: see the top of the file.
        &|bins| unsafe { queue.launch(&kernel, line(len / SHARE), (&bytes, bins, len as u32)) },
        &|bins| rust::histogram(queue, line(len / SHARE), &bytes, bins),
        |found| equal(found, &expected),
    )
}

fn nbody(bench: &Bench<'_>) -> Result<Results> {
    let (queue, kernel, len) =
        (&bench.queue, bench.c.kernel("nbody")?, bench.size(1 << 17, 1 << 11));
    let numbers = floats(4 * len, 9);
    let bodies = Vec::from_iter(numbers.as_chunks().0.iter().map(|&it| Float4::new(it)));
    let pull_on = |body: Float4| {
        bodies.iter().fold(Float3::splat(0.0), |pull, other| {
            let way = other.xyz() - body.xyz();
            let squared = way.dot(way) + SOFTENING;
            pull + way * (other.w() / (squared * squared.sqrt()))
        })
    };
    let samples = (0..len).step_by(len / 100);
    let expected = Vec::from_iter(samples.map(|i| (i, pull_on(bodies[i]))));
    let input = queue.upload(&bodies)?;
    bench.compare(
        &bodies,
        // SAFETY: see the top of the file.
        &|pulls| unsafe { queue.launch(&kernel, line(len), (&input, pulls, len as u32)) },
        &|pulls| rust::nbody(queue, line(len), &input, pulls),
        |found| {
            // Some devices round division and roots less well.
            for &(i, pull) in &expected {
                let error = (found[i].xyz() - pull).length();
                ensure!(error < 1e-4 * pull.length(), "{:?} is not {pull:?}", found[i]);
            }
            Ok(())
        },
    )
}

/// A graph, or the pattern of a square matrix, with 0 to 16 random entries in each row.
struct Rows {
    starts: Vec<u32>,
    columns: Vec<u32>,
}

impl Rows {
    fn random(len: usize, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut starts, mut columns) = (vec![0], Vec::new());
        for _ in 0..len {
            columns.extend((0..random.u32(..=16)).map(|_| random.u32(..len as u32)));
            starts.push(columns.len() as u32);
        }
        Self { starts, columns }
    }

    fn entries(&self, row: usize) -> impl Iterator<Item = (usize, usize)> {
        let places = self.starts[row] as usize..self.starts[row + 1] as usize;
        places.map(|at| (at, self.columns[at] as usize))
    }
}

fn spmv(bench: &Bench<'_>) -> Result<Results> {
    let (queue, kernel, len) =
        (&bench.queue, bench.c.kernel("spmv")?, bench.size(1 << 22, 1 << 17));
    let rows = Rows::random(len, 10);
    let (values, x) = (floats(rows.columns.len(), 11), floats(len, 12));
    let expected = Vec::from_iter((0..len).map(|row| {
        rows.entries(row).fold(0.0, |sum, (at, column)| values[at].mul_add(x[column], sum))
    }));
    let (starts, columns) = (queue.upload(&rows.starts)?, queue.upload(&rows.columns)?);
    let (values, x) = (queue.upload(&values)?, queue.upload(&x)?);
    bench.compare(
        &vec![-1.0; len],
        // SAFETY: see the top of the file.
        &|y| unsafe { queue.launch(&kernel, line(len), (&starts, &columns, &values, &x, y)) },
        &|y| rust::spmv(queue, line(len), &starts, &columns, &values, &x, y),
        |found| equal(found, &expected),
    )
}

/// A whole search: one launch for each level, whose number the host knows.
fn bfs<'ctx>(bench: &Bench<'ctx>) -> Result<Results> {
    let (queue, kernel, len) = (&bench.queue, bench.c.kernel("bfs")?, bench.size(1 << 22, 1 << 17));
    let (graph, mut start) = (Rows::random(len, 13), vec![UNSEEN; len]);
    let mut frontier = Vec::from_iter((0..len).find(|&node| graph.entries(node).count() > 4));
    start[frontier[0]] = 0;
    let (mut expected, mut depth) = (start.clone(), 0);
    while !frontier.is_empty() {
        depth += 1;
        for (_, next) in std::mem::take(&mut frontier).into_iter().flat_map(|it| graph.entries(it))
        {
            if expected[next] == UNSEEN {
                expected[next] = depth;
                frontier.push(next);
            }
        }
    }
    let (starts, edges) = (queue.upload(&graph.starts)?, queue.upload(&graph.columns)?);
    let fresh = queue.upload(&start)?;
    let search = |levels: &mut Buffer<'ctx, u32>,
                  step: &dyn Fn(&mut Buffer<'ctx, u32>, u32) -> _| {
        queue.copy(&mut *levels, &fresh)?;
        (0..depth).try_for_each(|level| step(levels, level))
    };
    bench.compare(
        &start,
        &|out| {
            // SAFETY: see the top of the file. Items that race write the same number.
            search(out, &|out, at| unsafe {
                queue.launch(&kernel, line(len), (&starts, &edges, out, at))
            })
        },
        &|out| search(out, &|out, at| rust::bfs(queue, line(len), &starts, &edges, out, at)),
        |found| equal(found, &expected),
    )
}

fn hash(bench: &Bench<'_>) -> Result<Results> {
    const WORDS: usize = 4;
    let (queue, kernel, len) =
        (&bench.queue, bench.c.kernel("hash")?, bench.size(1 << 24, 1 << 18));
    let spread = |word| u64::from(word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let words = Vec::from_iter(random_words(WORDS * len, 14).into_iter().map(spread));
    let expected = Vec::from_iter(words.chunks(WORDS).map(|message| {
        #[expect(deprecated, reason = "only this hasher is promised to be SipHash-2-4")]
        let mut hasher = std::hash::SipHasher::new();
        message.iter().for_each(|word| hasher.write(&word.to_le_bytes()));
        hasher.finish()
    }));
    let words = queue.upload(&words)?;
    bench.compare(
        &vec![0; len],
        // SAFETY: see the top of the file.
        &|out| unsafe { queue.launch(&kernel, line(len), (&words, out, WORDS as u32)) },
        &|out| rust::hash(queue, line(len), &words, out, WORDS),
        |found| equal(found, &expected),
    )
}
