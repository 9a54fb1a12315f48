//! What the launcher itself costs: its time on the host, and its choice of groups.

use crate::bench::{Bench, floats};
use crate::rust;
use peers::raw::Raw;
use peers::{Contest, Result, Results, ensure, raw, set_args, timed};
use std::ptr::{null, null_mut};
use std::time::Duration;

const LEN: usize = 64;
/// Launches in one turn, and before it.
const LAUNCHES: u32 = 400;
const LEAD_IN: u32 = 40;
const ROUNDS: usize = 60;

/// Times `launch_and_finish`, which issues as many launches as it is told and waits for them.
fn turn(mut launch_and_finish: impl FnMut(u32) -> Result<()>) -> Result<Duration> {
    launch_and_finish(LEAD_IN)?;
    Ok(timed(|| launch_and_finish(LAUNCHES))? / LAUNCHES)
}

/// The raw calls use cl-hl's context and queue, and set every argument each time, as cl-hl must.
pub fn tiny_grid(bench: &Bench<'_>) -> Result<Results> {
    let (queue, c) = (&bench.queue, Raw::on(&bench.queue)?);
    let (x, mut y) = (floats(LEN, 1), floats(LEN, 2));
    let bits = |floats: &[f32]| Vec::from_iter(floats.iter().map(|it| it.to_bits()));
    let (rust_x, mut rust_y) = (queue.upload(&x)?, queue.upload(&y)?);
    let (c_x, c_y) = (c.upload(&bits(&x))?, c.upload(&bits(&y))?);
    let c_kernel = bench.c.as_core().create_kernel("axpy")?;

    let mut contest = Contest::new(format!("one launch of axpy on {LEN} items"));
    contest.add("raw calls", || {
        let (api, queue, kernel) = (c.api, c.queue.as_raw(), c_kernel.as_raw());
        let (x, y) = (c_x.as_raw(), c_y.as_raw());
        // SAFETY: the arguments fit, and each work item touches its own elements.
        turn(|count| unsafe {
            for a in (0..count).map(|n| n as f32) {
                set_args!(api, kernel, a, x, y);
                let (offset, local, event) = (null(), null(), null_mut());
                raw!(
                    api,
                    clEnqueueNDRangeKernel(queue, kernel, 1, offset, &LEN, local, 0, null(), event)
                );
            }
            raw!(api, clFinish(queue));
            Ok(())
        })
    });
    contest.add("Rust", || {
        turn(|count| {
            (0..count).try_for_each(|n| rust::axpy(queue, LEN, n as f32, &rust_x, &mut rust_y))?;
            Ok(queue.finish()?)
        })
    });
    let results = contest.run(ROUNDS)?;

    for n in (0..=ROUNDS).flat_map(|_| (0..LEAD_IN).chain(0..LAUNCHES)) {
        y.iter_mut().zip(&x).for_each(|(y, x)| *y += n as f32 * x);
    }
    ensure!(c.download(&c_y, LEN)? == bits(&y), "the raw calls computed something else");
    ensure!(queue.download(&rust_y)? == y, "the Rust kernel computed something else");
    Ok(results)
}

/// No group size divides a prime, so the library pads the grid.
pub fn prime_grid(bench: &Bench<'_>) -> Result<Results> {
    let (round, prime) = (bench.size(1 << 26, 1 << 22), bench.size((1 << 26) - 5, (1 << 22) - 3));
    let (queue, x, y) = (&bench.queue, floats(round, 1), floats(round, 2));
    let expected = Vec::from_iter(x.iter().zip(&y).map(|(x, y)| y + 0.3 * x));
    let x = queue.upload(&x)?;
    bench.contest(
        &y,
        [
            ("a round grid", &|y| rust::axpy(queue, round, 0.3, &x, y)),
            ("a prime grid", &|y| rust::axpy(queue, prime, 0.3, &x, y)),
        ],
        |found| {
            ensure!(found[..prime] == expected[..prime], "the result differs from the host's");
            Ok(())
        },
    )
}
